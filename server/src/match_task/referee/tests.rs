use std::time::Duration;

use tictactoe_protocol::rules::{
    FirstMove,
    Seat::{One, Two},
};

use super::*;

const X_WINS: &[u8] = &[1, 4, 2, 5, 3];

const TERMS: Terms = Terms { turn_seconds: 100, grace_seconds: 60 };

const FORMAT: Format = Format {
    first_move: FirstMove::Alternate,
    terms: TERMS,
    rounds: None,
    forfeits: Forfeits::OnceBegun,
};
const TWO_ROUNDS: Format = Format { rounds: Some(2), forfeits: Forfeits::Walkover, ..FORMAT };

fn after(moves: &[u8]) -> Referee {
    in_format(FORMAT, moves)
}

fn in_format(format: Format, moves: &[u8]) -> Referee {
    let mut referee = Referee::new(Match::new(FirstMove::Alternate), format, Instant::now());
    for &square in moves {
        referee.mark(square).unwrap();
    }
    if referee.is_saving() {
        referee.saved(true);
    }
    referee.take_save();
    referee.take_news();
    referee
}

impl Referee {
    fn mark(&mut self, square: u8) -> Result<(), Refusal> {
        let (round, number) = (self.game.round(), self.game.board().move_number());
        let intent = ClientMessage::Move { round, number, square: square.try_into().unwrap() };
        self.hear(self.game.to_move().unwrap_or(One), &intent)
    }

    fn again(&mut self, seat: Seat) -> Result<(), Refusal> {
        self.hear(seat, &ClientMessage::Rematch { round: self.game.round() })
    }

    fn wait(&mut self, millis: u64) {
        self.advance(self.time.now + Duration::from_millis(millis));
    }

    /// The ending and the wins, as the players are told them.
    fn told(&self) -> (Option<Ending>, [u32; 2]) {
        (self.view().game.ending(), self.view().game.score().wins.0)
    }
}

#[test]
fn a_move_just_before_the_deadline_stands_and_one_on_it_does_not() {
    let mut early = after(&[5, 1]);
    early.wait(99_999);
    assert_eq!((early.mark(2), early.view().clock_ms), (Ok(()), Some(100_000)));
    let mut late = after(&[5, 1]);
    late.wait(100_000);
    assert_eq!(late.mark(2), Err(Refusal::NotAsked));
    assert_eq!(late.told(), (Some(Ending::OutOfTime(One)), [0, 1]));
}

#[test]
fn the_clock_pauses_only_while_the_player_to_move_is_away() {
    for (away, left) in [(One, 100_000), (Two, 70_000)] {
        let mut referee = after(&[]);
        referee.disconnect(away);
        referee.wait(30_000);
        assert_eq!(referee.view().clock_ms, Some(left));
    }
}

#[test]
fn grace_is_a_budget_for_each_round() {
    let mut referee = after(X_WINS);
    for left in [35_000, 10_000] {
        referee.disconnect(Two);
        referee.wait(25_000);
        assert_eq!(
            (referee.view().away.0, referee.view().grace_ms.0),
            ([false, true], [60_000, left])
        );
        assert!(referee.reconnect(Two));
    }
    referee.again(One).unwrap();
    referee.again(Two).unwrap();
    referee.disconnect(Two);
    assert_eq!(referee.view().grace_ms[Two], 60_000);
}

#[test]
fn one_who_stays_away_loses_to_one_who_is_here_and_gets_no_seat() {
    let mut referee = after(&[5, 1]);
    referee.disconnect(One);
    referee.wait(30_000);
    referee.disconnect(Two);
    referee.wait(40_000);
    assert_eq!((referee.reconnect(One), referee.told()), (false, (None, [0, 0])));
    assert!(referee.reconnect(Two));
    assert_eq!(referee.told(), (Some(Ending::Left(One)), [0, 1]));
}

#[test]
fn leaving_loses_the_round_only_to_an_opponent_who_is_there() {
    for (is_away, wins) in [(false, [0, 1]), (true, [0, 0])] {
        let mut referee = after(&[5, 1]);
        if is_away {
            referee.disconnect(Two);
        }
        referee.leave(One);
        assert_eq!(referee.told(), (Some(Ending::Left(One)), wins));
    }
}

#[test]
fn if_neither_returns_the_round_is_not_counted() {
    let mut referee = after(&[5, 1]);
    referee.disconnect(One);
    referee.wait(10);
    referee.disconnect(Two);
    referee.wait(60_000);
    assert_eq!((referee.told(), referee.is_done()), ((Some(Ending::Abandoned), [0, 0]), true));
}

#[test]
fn silence_after_a_round_is_a_no_on_one_clock() {
    let mut referee = after(X_WINS);
    referee.wait(60_000);
    referee.again(One).unwrap();
    referee.wait(40_000);
    referee.hear(Two, &ClientMessage::Ping).unwrap();
    assert_eq!(referee.told(), (Some(Ending::OutOfTime(Two)), [1, 0]));
    let mut both = after(X_WINS);
    both.wait(100_000);
    both.hear(One, &ClientMessage::Ping).unwrap();
    assert_eq!(both.told(), (Some(Ending::Abandoned), [1, 0]));
}

#[test]
fn the_end_is_kept_for_a_player_until_they_confirm_it_or_their_grace_runs_out() {
    for confirms in [true, false] {
        let mut referee = after(&[5, 1]);
        referee.disconnect(Two);
        referee.leave(One);
        referee.wait(68_000);
        assert!(referee.reconnect(Two) && !referee.reconnect(One) && !referee.is_done());
        if confirms {
            referee.leave(Two)
        } else {
            referee.wait(1_000)
        }
        assert_eq!((referee.told(), referee.is_done()), ((Some(Ending::Left(One)), [0, 0]), true));
    }
}

#[test]
fn time_that_the_server_slept_through_costs_no_one() {
    let mut referee = after(&[5, 1]);
    referee.skip_to(referee.time.now + Duration::from_secs(3600));
    referee.wait(1_000);
    assert_eq!(referee.view().clock_ms, Some(99_000));
}

#[test]
fn after_a_long_stall_the_round_counts_only_if_both_return() {
    for (does_return, told) in [(true, (None, [1, 0])), (false, (Some(Ending::Left(Two)), [0, 0]))]
    {
        let mut referee = after(&X_WINS[..4]);
        referee.restart();
        assert!(referee.reconnect(One));
        referee.mark(3).unwrap();
        referee.wait(59_000);
        if does_return {
            referee.reconnect(Two);
        }
        referee.wait(1_000);
        assert_eq!(referee.told(), told);
    }
}

#[test]
fn a_result_is_told_once_it_is_saved_and_the_wait_is_on_no_ones_clock() {
    let mut referee = after(&X_WINS[..4]);
    referee.mark(3).unwrap();
    referee.wait(4_999);
    assert_eq!((referee.take_save(), referee.take_news()), (Some(Save::Awaited), false));
    assert_eq!(referee.again(One), Err(Refusal::NotAsked));
    referee.saved(true);
    assert!(referee.take_news() && !referee.view().unsaved);
    assert_eq!(referee.view().clock_ms, Some(100_000));
}

#[test]
fn a_save_that_takes_five_seconds_is_told_as_doubtful() {
    let mut referee = after(&[5, 1]);
    referee.leave(One);
    referee.wait(5_000);
    assert!(referee.take_news() && referee.view().unsaved);
}

fn restored(moves: &[u8]) -> Referee {
    let before = after(moves);
    let mut referee = Referee::restored(before.game, FORMAT, before.time.now);
    assert!(referee.reconnect(One));
    referee
}

#[test]
fn after_a_restart_no_round_counts_unless_both_return() {
    let ways: [fn(&mut Referee); 3] = [|_| (), |r| r.leave(One), |r| r.mark(3).unwrap()];
    for way in ways {
        let mut referee = restored(&X_WINS[..4]);
        way(&mut referee);
        referee.wait(60_000);
        assert!(matches!(referee.told(), (Some(Ending::Left(_)), [0, 0])));
    }
}

#[test]
fn after_a_restart_a_winning_move_waits_for_the_other_player() {
    let mut referee = restored(&X_WINS[..4]);
    referee.mark(3).unwrap();
    assert_eq!((referee.told(), referee.view().held), ((None, [0, 0]), true));
    referee.reconnect(Two);
    assert_eq!((referee.told(), referee.take_save()), ((None, [1, 0]), Some(Save::Awaited)));
}

#[test]
fn a_link_that_dies_unnoticed_just_before_the_deadline_costs_no_time_but_only_once_a_turn() {
    let ways: [fn(&mut Referee); 2] = [|r| r.disconnect(One), |_| ()];
    for notice in ways {
        let mut referee = after(&[5, 1]);
        referee.wait(97_000);
        referee.hear(One, &ClientMessage::Ping).unwrap();
        for clock in [8_000, 0] {
            referee.wait(8_000);
            referee.hear(Two, &ClientMessage::Ping).unwrap();
            notice(&mut referee);
            referee.reconnect(One);
            assert_eq!((referee.told().0, referee.view().clock_ms), (None, Some(clock)));
        }
        assert_eq!(referee.mark(2), Err(Refusal::NotAsked));
    }
}

#[test]
fn a_walkover_wins_the_open_round_which_between_two_rounds_is_the_second() {
    let ways: [fn(&mut Referee); 2] = [|r| r.leave(One), |r| r.disconnect(One)];
    for (moves, wins) in [(&[][..], [0, 1]), (&[5], [0, 1]), (X_WINS, [1, 1])] {
        for way in ways {
            let mut referee = in_format(TWO_ROUNDS, moves);
            way(&mut referee);
            referee.wait(70_000);
            assert_eq!(
                (referee.told(), referee.is_done()),
                ((Some(Ending::Left(One)), wins), true)
            );
        }
    }
    let mut idle = in_format(TWO_ROUNDS, &[]);
    idle.wait(100_000);
    idle.hear(One, &ClientMessage::Ping).unwrap();
    assert_eq!(idle.told(), (Some(Ending::OutOfTime(One)), [0, 1]));
}

#[test]
fn there_is_no_walkover_if_both_are_gone_or_the_match_is_stopped() {
    let ways: [fn(&mut Referee); 3] = [|r| r.leave(One), |r| r.disconnect(One), Referee::stop];
    for way in ways {
        let mut referee = in_format(TWO_ROUNDS, &[5, 1]);
        referee.disconnect(Two);
        way(&mut referee);
        referee.wait(70_000);
        assert!(matches!(referee.told(), (Some(_), [0, 0])));
    }
}

#[test]
fn a_match_of_two_rounds_takes_no_rematch_and_starts_its_second_by_itself() {
    let mut referee = in_format(TWO_ROUNDS, X_WINS);
    assert_eq!((referee.again(One), referee.view().clock_ms), (Err(Refusal::NotAsked), None));
    referee.wait(2_000);
    X_WINS.iter().for_each(|&square| referee.mark(square).unwrap());
    assert_eq!(referee.told(), (Some(Ending::Completed), [1, 1]));
}
