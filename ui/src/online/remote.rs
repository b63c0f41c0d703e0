//! A match that a server runs: the task that carries its messages between a link and the game.

use std::time::Duration;

use tictactoe_protocol::wire::{ClientMessage, Opening, ServerMessage};

use super::{Link, LinkEvent};
use crate::{
    error::Error,
    play::{Channels, MatchEvent},
};

pub(crate) async fn run_match(mut link: Link, mut channels: Channels) {
    match carry(&mut link, &mut channels).await {
        Ok(()) => link.leave().await,
        Err(error) => channels.report(MatchEvent::Failed(error)).await,
    }
}

/// Returns `Ok` once the game has nothing more to say or hear.
async fn carry(link: &mut Link, channels: &mut Channels) -> Result<(), Error> {
    link.reconnect_time = Some(Duration::ZERO);
    let mut has_connected = false;
    loop {
        let event = tokio::select! {
            biased;
            intent = channels.intents.recv() => {
                match intent {
                    Some(ClientMessage::Leave) if !link.is_connected() => return Ok(()),
                    Some(message) => link.send(&message),
                    None => return Ok(()),
                }
                continue;
            }
            event = link.next() => event,
        };
        let LinkEvent::Message(message) = event? else {
            channels.report(MatchEvent::LinkLost).await;
            continue;
        };
        if message == ServerMessage::Tournament && !has_connected {
            return Err(Error::Tournament);
        }
        if !has_connected && let Some(key) = link.server_key() {
            has_connected = true;
            channels.report(MatchEvent::Connected(key)).await;
        }
        prepare_to_return(link, &message);
        let is_over = matches!(message, ServerMessage::View(view) if view.game.ending().is_some());
        channels.report(MatchEvent::Message(message)).await;
        if is_over {
            return Ok(());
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
