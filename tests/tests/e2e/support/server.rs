use tempfile::TempDir;

use super::{Person, Program, X_WINS, play};

/// The dedicated server on a free loopback port, and two people to play on it.
pub(crate) struct Server {
    pub(crate) program: Program,
    pub(crate) address: String,
    pub(crate) flor: Person,
    pub(crate) karla: Person,
    pub(crate) dir: TempDir,
}

impl Server {
    pub(crate) fn start(args: &[&str]) -> Self {
        Self::listening_on("127.0.0.1:0", args)
    }

    pub(crate) fn listening_on(listen: &str, args: &[&str]) -> Self {
        let dir = TempDir::new().unwrap();
        let args = [args, &["--listen", listen]].concat();
        let mut program =
            Program::start(&mut Program::command("tictactoe-server", dir.path(), &args));
        let address = Self::address_of(&mut program);
        Self { program, address, flor: Person::new("Flor"), karla: Person::new("Karla"), dir }
    }

    /// Where a server or a host says that it listens.
    #[track_caller]
    pub(crate) fn address_of(program: &mut Program) -> String {
        program.out.containing("Listening on ").replace("Listening on ", "")
    }

    /// Flor and Karla, at the start of round 1.
    #[track_caller]
    pub(crate) fn pair(&self) -> (Program, Program) {
        self.pair_at([&self.address; 2])
    }

    #[track_caller]
    pub(crate) fn pair_at(&self, addresses: [&str; 2]) -> (Program, Program) {
        let mut flor = self.flor.join(addresses[0]);
        flor.expect(&["Waiting for an opponent."]);
        let mut karla = self.karla.join(addresses[1]);
        flor.expect(&["You are Flor.", "Round 1: Flor [X] vs Karla [O]"]);
        karla.expect(&["You are Karla.", "Round 1: Flor [X] vs Karla [O]"]);
        (flor, karla)
    }

    /// Asserts that two newcomers are paired with each other and can finish a round.
    #[track_caller]
    pub(crate) fn assert_playable(&self) {
        let (mut flor, mut karla) = self.pair();
        play(&mut flor, &mut karla, X_WINS);
        karla.expect(&["Flor wins."]);
    }

    #[track_caller]
    pub(crate) fn logs(&mut self, text: &str) -> String {
        self.program.err.containing(text)
    }
}
