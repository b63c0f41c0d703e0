//! An offline match. It sends the same messages as a server, so the rest of the ui needs no special case.

use std::time::Duration;

use tictactoe_protocol::{
    rules::{Board, BySeat, Ending, FirstMove, Match, Seat},
    text::Name,
    wire::{ClientMessage, MatchInfo, ServerMessage, Terms},
};
use tokio::{sync::mpsc, time::sleep};

use super::{Channels, MatchEvent};
use crate::solver::Computer;

pub(super) struct Offline {
    pub(super) names: BySeat<Name>,
    pub(super) first_move: FirstMove,
    /// The computer, which takes seat two, and how long it lets the person's move stand.
    pub(super) computer: Option<(Computer, Duration)>,
    /// Earlier boards of the open round to go back to.
    pub(super) undo: mpsc::Receiver<Board>,
}

impl Offline {
    pub(super) async fn run(mut self, mut channels: Channels) {
        let info = MatchInfo {
            id: 0,
            names: self.names,
            seat: Some(Seat::One),
            terms: Terms::default(),
            rivalry: None,
        };
        channels.report(MatchEvent::Message(ServerMessage::Seated(info))).await;
        let mut game = Match::new(self.first_move);
        loop {
            channels.report(MatchEvent::Message(ServerMessage::View(game.into()))).await;
            if game.ending().is_some() {
                return;
            }
            let reply = computers_move(self.computer.as_mut(), game);
            let intent = tokio::select! {
                biased;
                Some(board) = self.undo.recv() => {
                    game = Match::resume(self.first_move, game.score(), board).unwrap_or(game);
                    continue;
                }
                intent = channels.intents.recv() => intent,
                Some(reply) = reply => Some(reply),
            };
            let judged = match (intent, game.to_move()) {
                (Some(ClientMessage::Move { square, .. }), Some(seat)) => game.play(seat, square),
                // Offline, one yes answers for both seats.
                (Some(ClientMessage::Rematch { .. }), _) => {
                    Seat::ALL.into_iter().try_for_each(|seat| game.rematch(seat))
                }
                _ => {
                    game.end(Ending::Left(Seat::One));
                    Ok(())
                }
            };
            if let Err(refusal) = judged {
                channels.report(MatchEvent::Message(ServerMessage::Refused(refusal))).await;
            }
        }
    }
}

/// The computer's move, once its pause is over. There is none if the computer is not to move.
async fn computers_move(
    computer: Option<&mut (Computer, Duration)>,
    game: Match,
) -> Option<ClientMessage> {
    let (computer, pause) = computer.filter(|_| game.to_move() == Some(Seat::Two))?;
    sleep(*pause).await;
    let square = computer.choose(game.board())?;
    Some(ClientMessage::Move { round: game.round(), number: game.board().move_number(), square })
}
