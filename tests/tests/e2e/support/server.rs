use std::path::{Path, PathBuf};

use serde_json::Value;
use tempfile::TempDir;

use super::{Person, Program, Proxy, X_WINS, play};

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
        Self::in_folder(TempDir::new().unwrap(), listen, args)
    }

    pub(crate) fn in_folder(dir: TempDir, listen: &str, args: &[&str]) -> Self {
        let mut program = Self::run_in(dir.path(), &[args, &["--listen", listen]].concat());
        let address = Self::address_of(&mut program);
        Self { program, address, flor: Person::new("Flor"), karla: Person::new("Karla"), dir }
    }

    pub(crate) fn run_in(dir: &Path, args: &[&str]) -> Program {
        Program::start(&mut Program::command("tictactoe-server", dir, args))
    }

    /// Starts it again on the same folder, once it has stopped, and leads `links` to its new port.
    pub(crate) fn start_again(&mut self, args: &[&str], links: &[&Proxy]) {
        self.program =
            Self::run_in(self.dir.path(), &[args, &["--listen", "127.0.0.1:0"]].concat());
        self.address = Self::address_of(&mut self.program);
        links.iter().for_each(|link| link.lead_to(&self.address));
    }

    /// Stops it with SIGTERM. Its port may go to another test, so `links` lead nowhere meanwhile.
    #[cfg(unix)]
    pub(crate) fn stop(&mut self, links: &[&Proxy]) {
        links.iter().for_each(|link| link.lead_to(""));
        self.program.signal(rustix::process::Signal::TERM);
        assert_eq!(self.program.wait().code, Some(0));
    }

    pub(crate) fn crash(&mut self, links: &[&Proxy]) {
        links.iter().for_each(|link| link.lead_to(""));
        self.program.kill();
    }

    /// `NAME WINS-DRAWS-LOSSES` for each row of the leaderboard.
    pub(crate) fn scores(&self) -> Vec<String> {
        let row = |row: &Value| {
            format!(
                "{} {}-{}-{}",
                row["name"].as_str().unwrap(),
                row["wins"],
                row["draws"],
                row["losses"]
            )
        };
        self.scores_json().iter().map(row).collect()
    }

    pub(crate) fn scores_json(&self) -> Vec<Value> {
        let exit =
            Person::new("Reader").run(&["scores", &self.address, "--json", "--top", "999"]).wait();
        serde_json::from_str(&exit.out.concat()).unwrap()
    }

    pub(crate) fn lobby_json(&self) -> Value {
        let exit = Person::new("Reader").run(&["lobby", &self.address, "--json"]).wait();
        serde_json::from_str(&exit.out.concat()).unwrap()
    }

    pub(crate) fn store(&self) -> PathBuf {
        self.dir.path().join("scores.db")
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
