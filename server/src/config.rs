use tictactoe_protocol::{rules::FirstMove, text::Address};

/// How a [`Server`](crate::Server) runs. The default is the dedicated server's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// Where to listen. Without a host, on every interface.
    pub listen: Address,
    /// Who opens each round.
    pub first_move: FirstMove,
    /// Runs one match at a time and turns other players away, as `tictactoe host` does.
    pub single_match: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self { listen: Address::default(), first_move: FirstMove::Alternate, single_match: false }
    }
}
