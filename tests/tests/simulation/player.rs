//! Someone at a real client, who dawdles, sleeps and quits at random.

use std::time::Duration;

use fastrand::Rng;
use tictactoe_protocol::{
    rules::{Match, Seat},
    wire::Terms,
};
use tokio::time::{Instant, sleep_until};

use super::network::millis;
use crate::{
    error::Error,
    game::Game,
    state::{Answer, Notice, Question},
};

/// What a player was told and did.
#[derive(Debug, Default)]
pub(super) struct Record {
    pub(super) seat: Option<Seat>,
    pub(super) notices: Vec<Notice>,
    /// Each state that the client held.
    pub(super) states: Vec<Match>,
    pub(super) left: bool,
    pub(super) error: Option<Error>,
}

pub(super) async fn play(mut game: Game, terms: Terms, mut rng: Rng) -> Record {
    let mut record = Record::default();
    let patience =
        if rng.u8(..5) == 0 { millis(&mut rng, 30_000) } else { Duration::from_secs(400) };
    let quit_at = Instant::now() + patience;
    let (mut asked, mut answer_at) = (None, quit_at);
    while !game.session.is_finished() {
        if asked != game.session.question() {
            asked = game.session.question();
            answer_at = Instant::now() + thinking_time(terms, &mut rng);
        }
        tokio::select! {
            biased;
            notices = game.next() => {
                record.notices.extend(notices);
                record.states.extend(game.session.game());
            }
            () = sleep_until(quit_at), if !game.session.is_leaving() => game.leave(),
            () = sleep_until(answer_at), if asked.is_some() => match asked.take() {
                Some(Question::PlayAgain { .. }) if rng.u8(..4) == 0 => game.leave(),
                Some(Question::PlayAgain { .. }) => assert_eq!(game.answer(Answer::PlayAgain), None),
                _ => {
                    let free: Vec<_> = game.session.game().unwrap().board().successors().collect();
                    assert_eq!(game.answer(Answer::Square(rng.choice(free).unwrap().0)), None);
                }
            },
        }
    }
    record.seat = game.session.players().and_then(|players| players.you());
    record.left = game.session.is_leaving();
    record.error = game.session.take_error();
    game.close().await;
    record
}

fn thinking_time(terms: Terms, rng: &mut Rng) -> Duration {
    let turn = Duration::from_secs(terms.turn_seconds.into());
    match rng.u8(..40) {
        // Give or take the network, this lands on the deadline.
        0 | 1 => turn.saturating_sub(millis(rng, 130)),
        2 => turn * 2,
        _ => millis(rng, 1_000),
    }
}
