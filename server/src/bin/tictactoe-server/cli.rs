use clap::Parser;
use tictactoe_protocol::{rules::FirstMove, text::Address};
use tictactoe_server::Config;

/// The dedicated server for tictactoe. Players connect with `tictactoe join ADDRESS`.
#[derive(Debug, Parser)]
#[command(version, after_help = "Logs go to stderr. RUST_LOG sets their level.")]
pub(crate) struct Cli {
    /// Where to listen; port 0 picks a free one [default: every interface, port 7339]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<Address>,

    /// Whether the players take turns to open a round, or player 1 always does
    #[arg(long, value_name = "alternate|fixed", default_value_t = Config::default().first_move)]
    first_move: FirstMove,
}

impl Cli {
    pub(crate) fn config(self) -> Config {
        let mut config = Config::default();
        config.listen = self.listen.unwrap_or_default();
        config.first_move = self.first_move;
        config
    }
}
