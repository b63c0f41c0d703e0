//! A player's own server, and what it has to tell them.

use std::future::pending;

use futures_util::TryFutureExt;
use tictactoe_protocol::{config::Config, text::Name};

use super::Invitation;
use crate::{
    error::Error,
    platform::{Host, Services},
    play::Notice,
};

pub(crate) struct Hosting {
    pub(crate) host: Host,
    /// The count of wrong room codes that the host was last told.
    told_wrong_codes: u64,
}

/// What a host's server has to tell, apart from its matches.
pub(crate) enum HostNews {
    Warning(Notice),
    /// The ways to the server may have changed.
    Invitation(Invitation),
}

impl Hosting {
    pub(crate) async fn start(
        services: &Services,
        name: Name,
        options: Config,
    ) -> Result<Self, Error> {
        Ok(Self { host: services.network.host(name, options).await?, told_wrong_codes: 0 })
    }

    /// Waits for news. Wrong room codes are news at the first count, and whenever that has doubled,
    /// so that a guesser cannot fill the screen. Cancel safe.
    pub(crate) async fn next_news(&mut self) -> HostNews {
        let host = &mut self.host;
        let due = self.told_wrong_codes.saturating_mul(2).max(1);
        let guessed = host.wrong_codes.wait_for(|&count| count >= due).map_ok(|count| *count);
        tokio::select! {
            Ok(count) = guessed => {
                self.told_wrong_codes = count;
                HostNews::Warning(Notice::WrongCodes(count))
            }
            Ok(()) = host.reach.changed() => HostNews::Invitation(Invitation::to_host(host)),
            else => pending().await,
        }
    }
}
