use std::time::Duration;

use tictactoe_protocol::{
    rules::{BySeat, Ending, Match, Seat},
    wire::{MatchInfo, Rejection, ServerMessage, Terms, View},
};
use tokio::time::Instant;

use super::*;
use crate::{
    error::Error,
    testing::{game, info, square},
};

/// Flor's client, with the lines that it says.
struct Client {
    session: Session,
    now: Instant,
    terms: Terms,
}

impl Client {
    fn at(turn_seconds: u32, view: impl Into<View>) -> Self {
        let terms = Terms { turn_seconds, grace_seconds: 60 };
        let mut client = Self { session: Session::new(Mode::Online), now: Instant::now(), terms };
        client.seat(view);
        client
    }

    fn seat(&mut self, view: impl Into<View>) -> Vec<String> {
        let info = MatchInfo { terms: self.terms, ..info(["Flor", "Karla"]) };
        self.session.handle(MatchEvent::Message(ServerMessage::Seated(info)), self.now);
        self.see(view)
    }

    fn see(&mut self, view: impl Into<View>) -> Vec<String> {
        let notices =
            self.session.handle(MatchEvent::Message(ServerMessage::View(view.into())), self.now);
        self.lines(notices)
    }

    fn resume(&mut self, game: Match) -> Vec<String> {
        self.session.handle(MatchEvent::LinkLost, self.now);
        assert_eq!(self.session.question(), None);
        self.seat(game)
    }

    /// Each line that time alone brings, after how many seconds.
    fn wait(&mut self) -> Vec<(u64, String)> {
        let mut said = vec![];
        while let Some(deadline) = self.session.deadline() {
            let notices = self.session.tick(deadline);
            said.extend(
                self.lines(notices).into_iter().map(|line| ((deadline - self.now).as_secs(), line)),
            );
        }
        said
    }

    fn lines(&self, notices: Vec<Notice>) -> Vec<String> {
        notices.into_iter().filter_map(|notice| notice.line(self.session.players())).collect()
    }
}

fn timed(moves: &str, seconds: u32) -> View {
    View { clock_ms: Some(seconds * 1000), ..game(moves).into() }
}

#[test]
fn a_low_clock_is_told_once_and_only_to_the_player_who_is_awaited() {
    assert_eq!(Client::at(120, timed("", 120)).wait(), [(90, "30 seconds left.".into())]);
    assert_eq!(Client::at(120, timed("5", 120)).wait(), []);
    assert_eq!(Client::at(10, timed("14253", 10)).wait(), [(5, "5 seconds left.".into())]);
}

#[test]
fn while_the_player_to_move_is_away_their_grace_counts_down_and_the_clock_does_not() {
    let mut client = Client::at(120, timed("5", 120));
    let away =
        View { away: BySeat([false, true]), grace_ms: BySeat([60_000; 2]), ..timed("5", 100) };
    assert_eq!(client.see(away), ["Karla lost the connection.", "Karla has 60 s to return."]);
    let clocks = client.session.clocks;
    let ticks = [clocks.away[Seat::Two], clocks.turn].map(|own| own.unwrap().next_tick(client.now));
    assert_eq!(ticks, [Some(client.now + Duration::from_secs(1)), None]);
    assert_eq!(client.see(timed("5", 100)), ["Karla is back."]);
}

#[test]
fn an_answer_that_was_lost_is_asked_again_and_one_that_arrived_is_not() {
    for (found, line, is_asked) in
        [("", "Your last answer did not reach the server.", true), ("5", "Flor plays 5.", false)]
    {
        let mut client = Client::at(0, game(""));
        client.session.answer(Answer::Square(square('5'))).unwrap();
        assert_eq!(client.resume(game(found)), ["Reconnected.", line]);
        assert_eq!(client.session.question().is_some(), is_asked);
    }
}

#[test]
fn a_result_whose_board_was_missed_is_read_from_the_score() {
    let told = Client::at(0, game("1425")).resume(game("14253 5"));
    let expected = [
        "Flor wins.",
        "Score: Flor 1, Karla 0, draws 0",
        "Round 2: Karla [X] vs Flor [O]",
        "Karla plays 5.",
    ];
    assert_eq!(told[1..], expected);
}

#[test]
fn a_match_may_go_backwards_only_across_a_lost_connection() {
    let mut client = Client::at(0, game("14253 51"));
    assert!(client.resume(game("14253 "))[1].contains("starts again"));
    client.see(game(""));
    assert!(matches!(client.session.take_error(), Some(Error::BadServer(_))));
    assert_eq!(client.session.final_lines().unwrap()[1], "Rounds played: 1");
}

#[test]
fn each_ending_has_its_lines() {
    let score = "Score: Flor 1, Karla 0, draws 0";
    for (moves, ending, lines) in [
        ("5", Ending::OutOfTime(Seat::Two), &["Karla ran out of time."][..]),
        ("512", Ending::OutOfTime(Seat::Two), &["Flor wins: Karla ran out of time.", score]),
        ("512", Ending::Left(Seat::Two), &["Flor wins: Karla left.", score, "Karla left."]),
        ("14253", Ending::OutOfTime(Seat::Two), &["Karla left."]),
        ("14253", Ending::Abandoned, &["Time is up, and that counts as a no.", "Karla left."]),
        ("14253", Ending::Left(Seat::One), &[]),
    ] {
        let mut ended = game(moves);
        ended.forfeit(ending);
        assert_eq!(Client::at(0, game(moves)).see(ended), lines, "{moves} {ending:?}");
    }
}

#[test]
fn a_player_who_leaves_waits_briefly_and_not_at_all_without_a_link() {
    let mut client = Client::at(0, game("51"));
    client.session.leave(client.now);
    assert!(!client.session.is_finished());
    client.session.tick(client.session.deadline().unwrap());
    assert!(client.session.is_finished());
    let mut cut_off = Client::at(0, game("51"));
    cut_off.session.handle(MatchEvent::LinkLost, cut_off.now);
    cut_off.session.leave(cut_off.now);
    assert!(cut_off.session.is_finished() && cut_off.session.take_error().is_none());
}

#[test]
fn a_second_drop_counts_down_from_the_grace_that_is_left() {
    let mut client = Client::at(0, View { grace_ms: BySeat([4_000, 60_000]), ..game("").into() });
    let notices = client.session.handle(MatchEvent::LinkLost, client.now);
    assert_eq!(client.lines(notices), ["Reconnecting.", "You have 4 s to return."]);
}

#[test]
fn a_move_that_is_on_its_way_decides_whether_leaving_loses_the_round() {
    for (moves, sent, before, after) in [("14253 5", '1', false, true), ("1425", '3', true, false)]
    {
        let mut client = Client::at(0, game(moves));
        assert_eq!(client.session.would_forfeit(), before, "{moves}");
        client.session.answer(Answer::Square(square(sent))).unwrap();
        assert_eq!(client.session.would_forfeit(), after, "{moves}");
    }
}

#[test]
fn a_seat_that_is_gone_on_return_comes_with_what_the_score_may_lack() {
    for (moves, unsaved, caveat) in
        [("51", false, "never at a host."), ("14253", true, "of this match.")]
    {
        let mut client = Client::at(0, View { unsaved, ..game(moves).into() });
        client.session.handle(MatchEvent::LinkLost, client.now);
        client.session.handle(MatchEvent::Failed(Error::Rejected(Rejection::SeatGone)), client.now);
        assert!(
            matches!(client.session.caveats()[..], [line] if line.ends_with(caveat)),
            "{moves}"
        );
    }
}
