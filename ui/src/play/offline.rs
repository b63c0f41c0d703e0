//! An offline match. It sends the same messages as a server, so the rest of the ui needs no special case.

use std::time::Duration;

use tictactoe_protocol::{
    rules::{Board, BySeat, Ending, FirstMove, Match, Seat},
    text::Name,
    wire::{ClientMessage, MatchInfo, ServerMessage, Terms},
};
use tokio::{sync::mpsc, time::sleep};

use super::{Channels, Computer, Event};

pub(crate) struct Offline {
    pub(crate) names: BySeat<Name>,
    pub(crate) first_move: FirstMove,
    /// Takes seat two.
    pub(crate) computer: Option<Computer>,
    /// How long the computer lets the person's move stand before it answers.
    pub(crate) pause: Duration,
    /// Earlier boards of the open round to go back to.
    pub(crate) undo: mpsc::Receiver<Board>,
}

impl Offline {
    pub(crate) async fn run(mut self, mut channels: Channels) {
        let info = MatchInfo {
            id: 0,
            names: self.names,
            seat: Some(Seat::One),
            terms: Terms::default(),
            rivalry: None,
        };
        channels.report(Event::Message(ServerMessage::Seated(info))).await;
        let mut game = Match::new(self.first_move);
        loop {
            channels.report(Event::Message(ServerMessage::View(game.into()))).await;
            if game.ending().is_some() {
                return;
            }
            let reply = match &mut self.computer {
                Some(computer) if game.to_move() == Some(Seat::Two) => {
                    computer.choose(game.board())
                }
                _ => None,
            };
            let intent = tokio::select! {
                biased;
                Some(board) = self.undo.recv() => {
                    game = Match::resume(self.first_move, game.score(), board).unwrap_or(game);
                    continue;
                }
                intent = channels.intents.recv() => intent,
                () = sleep(self.pause), if reply.is_some() => reply.map(|square| {
                    let (round, number) = (game.round(), game.board().move_number());
                    ClientMessage::Move { round, number, square }
                }),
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
                channels.report(Event::Message(ServerMessage::Refused(refusal))).await;
            }
        }
    }
}
