//! A match that a server runs: the task that carries its messages between a link and the game.

use std::time::Duration;

use tictactoe_protocol::wire::{ClientMessage, Opening, ServerMessage};
use tokio::sync::mpsc;

use super::{Link, LinkEvent};
use crate::{
    error::Error,
    play::{Channels, MatchEvent},
};

/// A link whose server has offered something other than a match, such as entry to a tournament.
pub(crate) struct Handover {
    pub(crate) link: Link,
    pub(crate) offer: ServerMessage,
}

pub(crate) async fn run_match(
    mut link: Link,
    mut channels: Channels,
    handovers: mpsc::Sender<Box<Handover>>,
) {
    match carry(&mut link, &mut channels).await {
        Ok(None) => link.leave().await,
        Ok(Some(offer)) => {
            let _ = handovers.try_send(Box::new(Handover { link, offer }));
            // To the game, the end of this task would be a lost connection.
            channels.events.closed().await;
        }
        Err(error) => channels.report(MatchEvent::Failed(error)).await,
    }
}

/// Carries messages until the game has nothing more to say or hear. If the server's first answer is
/// not about a match, that answer is returned.
async fn carry(link: &mut Link, channels: &mut Channels) -> Result<Option<ServerMessage>, Error> {
    link.reconnect_time = Some(Duration::ZERO);
    let mut has_connected = false;
    loop {
        let event = tokio::select! {
            biased;
            intent = channels.intents.recv() => {
                match intent {
                    Some(ClientMessage::Leave) if !link.is_connected() => return Ok(None),
                    Some(message) => link.send(&message),
                    None => return Ok(None),
                }
                continue;
            }
            event = link.next() => event,
        };
        let LinkEvent::Message(message) = event? else {
            channels.report(MatchEvent::LinkLost).await;
            continue;
        };
        if !has_connected && let Some(key) = link.server_key() {
            if !matches!(message, ServerMessage::Waiting(_) | ServerMessage::Seated(_)) {
                return Ok(Some(message));
            }
            has_connected = true;
            channels.report(MatchEvent::Connected(key)).await;
        }
        prepare_to_return(link, &message);
        let is_over = matches!(message, ServerMessage::View(view) if view.game.ending().is_some());
        channels.report(MatchEvent::Message(message)).await;
        if is_over {
            return Ok(None);
        }
    }
}

/// Notes what `message` says about where to reconnect to, and for how long.
fn prepare_to_return(link: &mut Link, message: &ServerMessage) {
    match message {
        ServerMessage::Waiting(terms) => link.reconnect_time = Some(terms.grace()),
        ServerMessage::Seated(info) => {
            link.reconnect_time = Some(info.terms.grace());
            match &mut link.opening {
                // From here on, a server that has forgotten the seat must not start a new match.
                &mut Opening::Seek { token, .. } => link.opening = Opening::Resume(token),
                Opening::Watch { id, .. } => *id = Some(info.id),
                _ => {}
            }
        }
        _ => {}
    }
}
