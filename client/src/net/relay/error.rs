//! The steps at which a relay can fail, each with what to try.

use tictactoe_protocol::text::RelayAddress;
use tictactoe_ui::ConnectError;

use super::message::{ReadError, Remark};

#[derive(Debug, thiserror::Error)]
#[error("cannot host through {relay}: {failure}")]
pub(super) struct RelayError {
    pub(super) relay: RelayAddress,
    pub(super) failure: RelayFailure,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum RelayFailure {
    #[error(
        "no relay answers there ({}). Check the name and your network, and that `bore server` runs \
         there, or try another relay",
        brief(.0)
    )]
    NoRelay(ConnectError),
    #[error("what answers there is no working relay: {0}. Check the port, or try another relay")]
    NotARelay(ReadError),
    #[error(
        "that relay wants a secret, which tictactoe cannot give. Run `bore server` without \
         --secret, or try another relay"
    )]
    WantsSecret,
    #[error("the relay has no free port, and says {0}. Try again later, or try another relay")]
    NoPort(Remark),
    #[error(
        "the relay answers, but does not give port {0} back. If that lasts for the grace time, \
         there will be a new line"
    )]
    PortTaken(u16),
    #[error(
        "the relay gave port {0}, but nothing gets through it. Either the relay's firewall \
         does not let that port in, or yours does not let it out. Open it, or try another relay"
    )]
    Blocked(u16),
    #[error(
        "the relay's port {0} leads to another key than yours, so someone else may be in between. \
         Try another relay"
    )]
    AnotherKey(u16),
    #[error("the relay was lost: {0}")]
    Lost(ReadError),
}

/// The cause alone, since a [`ConnectError`]'s own advice is about game servers.
fn brief(error: &ConnectError) -> String {
    match error {
        ConnectError::UnknownHost => "unknown host".into(),
        ConnectError::Refused => "connection refused".into(),
        ConnectError::Unreachable(error) => error.kind().to_string(),
        _ => "timed out".into(),
    }
}
