//! One task per match. It owns the board and both connections, and checks every move.

use std::{future::poll_fn, sync::Arc, task::Poll};

use tictactoe_protocol::{
    rules::{BySeat, Ending, Match, Refusal, Seat},
    wire::{ClientMessage, MatchInfo, ServerMessage},
};
use tracing::info;

use crate::{peer::Guest, server::Shared};

pub(crate) async fn run(mut guests: BySeat<Guest>, shared: Arc<Shared>) {
    let names = BySeat::from_fn(|seat| guests[seat].name.clone());
    info!(one = names[Seat::One].as_str(), two = names[Seat::Two].as_str(), "match started");
    let mut game = Match::new(shared.config.first_move);
    for seat in Seat::ALL {
        guests[seat].peer.send(&ServerMessage::Seated(MatchInfo { names: names.clone(), seat }));
        guests[seat].peer.send(&ServerMessage::View(game.into()));
    }
    let mut last = Seat::Two;
    while game.ending().is_none() {
        // The seats take turns to be heard first, so that neither can crowd out the other.
        let next = poll_fn(|cx| {
            for seat in [last.other(), last] {
                if let Poll::Ready(message) = guests[seat].peer.poll_message(cx) {
                    return Poll::Ready((seat, message));
                }
            }
            Poll::Pending
        });
        let (seat, message) = tokio::select! {
            biased;
            () = shared.stop.cancelled() => return,
            next = next => next,
        };
        last = seat;
        match judge(&mut game, seat, message.unwrap_or(ClientMessage::Leave)) {
            Ok(()) => {
                for guest in &mut guests.0 {
                    guest.peer.send(&ServerMessage::View(game.into()));
                }
            }
            Err(refusal) => guests[seat].peer.send(&ServerMessage::Refused(refusal)),
        }
    }
    info!(rounds = game.score().rounds(), "match ended");
    let [one, two] = guests.0;
    tokio::join!(one.peer.close(), two.peer.close());
}

fn judge(game: &mut Match, seat: Seat, message: ClientMessage) -> Result<(), Refusal> {
    match message {
        ClientMessage::Move { round, number, square }
            if (round, number) == (game.round(), game.board().move_number()) =>
        {
            game.play(seat, square)
        }
        ClientMessage::Rematch { round } if round == game.round() => game.rematch(seat),
        ClientMessage::Leave => {
            game.forfeit(Ending::Left(seat));
            Ok(())
        }
        _ => Err(Refusal::NotAsked),
    }
}
