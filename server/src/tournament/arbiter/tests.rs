use tictactoe_protocol::tls::Fingerprint;
use tictactoe_protocol::{
    PlayerId,
    rules::FirstMove,
    tournament::MAX_ENTRANTS,
    wire::{Rejection, Token},
};

use super::*;

const SECOND: Duration = Duration::from_secs(1);
const X_WINS: [u8; 5] = [1, 4, 2, 5, 3];
const DRAW: [u8; 9] = [1, 2, 3, 5, 4, 6, 8, 7, 9];
const TAKEN: Verdict = Verdict::Refused(Rejection::NameTaken);

struct Room {
    arbiter: Arbiter,
    now: Instant,
}

fn keyed(key: u8, token: u8) -> Ticket {
    Ticket { key: PlayerId::Key(Fingerprint([key; 32])), token: Token([token; 16]) }
}

fn guest(address: u8, token: u8) -> Ticket {
    Ticket { key: PlayerId::passing_guest([address; 32]), token: Token([token; 16]) }
}

/// A match that has ended after one round with these moves.
fn ended(moves: &[u8], ending: Ending) -> Match {
    let mut game = Match::new(FirstMove::Alternate);
    for &square in moves {
        game.play(game.to_move().unwrap(), square.try_into().unwrap()).unwrap();
    }
    game.end(ending);
    game
}

impl Room {
    /// The entrants have the ids 1 to `count`, and the names `P1` and so on.
    fn of(count: u8) -> Self {
        let now = Instant::now();
        let mut room = Self { arbiter: Arbiter::new(600 * SECOND, vec![], now), now };
        for id in 1..=count {
            assert_eq!(room.apply(&format!("P{id}"), guest(1, id)), Verdict::Newcomer(id.into()));
        }
        room
    }

    fn started(count: u8) -> Self {
        let mut room = Self::of(count);
        room.arbiter.start(room.now);
        room.wait(0);
        room
    }

    fn apply(&mut self, name: &str, ticket: Ticket) -> Verdict {
        self.arbiter.apply(&name.parse().unwrap(), ticket, false, self.now)
    }

    fn wait(&mut self, seconds: u32) {
        self.now += seconds * SECOND;
        self.arbiter.advance(self.now, |_| true);
    }

    fn finish(&mut self, table: u64, game: Match) {
        self.arbiter.see(table, game);
        self.arbiter.close_table(table, self.now);
        self.wait(0);
    }

    fn pairs(&self) -> Vec<[EntrantId; 2]> {
        self.arbiter.tables.values().map(|table| table.players.0).collect()
    }

    fn lines(&self) -> Vec<String> {
        self.arbiter.overview().placings().iter().map(Placing::to_string).collect()
    }
}

#[test]
fn a_win_is_three_points_and_a_draw_one_however_often_they_are_reported() {
    let mut room = Room::started(5);
    for _ in 0..2 {
        room.arbiter.see(1, ended(&X_WINS, Ending::Completed));
        room.arbiter.see(2, ended(&DRAW, Ending::Completed));
    }
    let lines = [
        "1. P1: 3 points",
        "2. P3: 1 point",
        "2. P4: 1 point",
        "4. P2: 0 points",
        "4. P5: 0 points",
    ];
    assert_eq!(room.lines(), lines);
}

#[test]
fn the_clock_starts_only_with_two_entrants_who_are_here() {
    let mut room = Room::of(2);
    room.arbiter.set_away(2, true);
    room.arbiter.start(room.now);
    assert_eq!(room.arbiter.stage, Stage::Gathering);
    room.apply("P2", guest(1, 2));
    room.arbiter.start(room.now);
    room.wait(0);
    assert_eq!(room.pairs(), [[1, 3]]);
}

#[test]
fn two_alone_meet_again_after_a_rest_unless_someone_new_comes() {
    for is_joined in [false, true] {
        let mut room = Room::started(2);
        room.finish(1, ended(&DRAW, Ending::Completed));
        room.wait(2);
        assert!(room.pairs().is_empty());
        if is_joined {
            room.apply("P3", guest(1, 3));
        }
        room.wait(1);
        assert_eq!(room.pairs(), [[1, if is_joined { 3 } else { 2 }]]);
    }
}

#[test]
fn two_who_have_just_met_wait_ninety_seconds_for_those_who_still_play() {
    for (others_end, pairs) in [(true, [[1, 3], [2, 4]]), (false, [[3, 4], [1, 2]])] {
        let mut room = Room::started(4);
        room.finish(1, ended(&DRAW, Ending::Completed));
        room.wait(86);
        if others_end {
            room.finish(2, ended(&DRAW, Ending::Completed));
        }
        assert!(!room.pairs().contains(&[1, 2]));
        room.wait(4);
        assert_eq!(room.pairs(), pairs);
    }
}

#[test]
fn only_whoever_goes_before_the_start_is_off_the_list() {
    let mut room = Room::of(3);
    room.arbiter.set_away(1, true);
    room.arbiter.start(room.now);
    room.arbiter.set_away(2, true);
    assert_eq!(room.lines(), ["1. P2: 0 points", "1. P3: 0 points"]);
}

#[test]
fn whoever_ran_out_of_time_is_not_paired_until_they_are_ready() {
    let mut room = Room::started(2);
    room.finish(1, ended(&[], Ending::OutOfTime(Seat::One)));
    room.arbiter.welcome_back(1, guest(1, 1), room.now);
    room.wait(100);
    assert!(room.pairs().is_empty());
    assert!(room.arbiter.ready(1, room.now));
    room.wait(0);
    assert_eq!(room.pairs(), [[2, 1]]);
}

#[test]
fn a_name_is_given_back_only_to_whoever_may_be_its_owner() {
    let mut room = Room::started(2);
    room.apply("Flor", keyed(7, 7));
    room.arbiter.is_closed = true;
    for (name, ticket) in
        [("P1", keyed(8, 9)), ("p1", guest(2, 9)), ("FLOR", guest(1, 9)), ("Flor", keyed(8, 9))]
    {
        assert_eq!(room.apply(name, ticket), TAKEN, "{name}");
    }
    assert_eq!(room.apply("Flor", keyed(7, 8)), Verdict::Returner(3));
    assert!(
        matches!(room.apply("p1", guest(1, 9)), Verdict::Unsure(row) if row.name.as_str() == "P1")
    );
    let sure = room.arbiter.apply(&"p1".parse().unwrap(), guest(1, 9), true, room.now);
    assert_eq!(sure, Verdict::Returner(1));
}

#[test]
fn a_name_that_looks_like_an_entrants_is_taken() {
    let mut room = Room::of(0);
    room.apply("Ana", keyed(1, 1));
    assert_eq!(room.apply("\u{410}na", keyed(2, 2)), TAKEN);
    assert_eq!(room.apply("Anna", keyed(2, 2)), Verdict::Newcomer(2));
}

#[test]
fn a_removal_closes_entry_and_a_restoration_gives_the_place_to_the_next_of_that_name() {
    let mut room = Room::started(2);
    room.arbiter.see(1, Match::new(FirstMove::Alternate));
    room.arbiter.remove(1);
    assert!(room.arbiter.boards().is_empty());
    room.finish(1, ended(&X_WINS, Ending::Left(Seat::One)));
    assert_eq!(room.lines(), ["1. P2: 0 points"]);
    assert_eq!(room.apply("P1", guest(1, 1)), Verdict::Refused(Rejection::Removed));
    assert_eq!(room.apply("P3", guest(1, 1)), Verdict::Refused(Rejection::EntryClosed));

    room.arbiter.is_closed = false;
    room.arbiter.remove(1);
    assert!(!room.arbiter.is_closed);
    assert_eq!(room.apply("\u{420}1", keyed(5, 5)), TAKEN);
    room.arbiter.restore(1);
    assert_eq!(room.lines(), ["1. P1: 3 points", "2. P2: 0 points"]);
    assert!(matches!(room.apply("P1", keyed(5, 5)), Verdict::Unsure(row) if row.points == 3));
}

#[test]
fn a_restoration_leaves_the_seat_to_its_key_and_ends_with_the_first_return() {
    let mut room = Room::started(2);
    room.arbiter.set_away(1, true);
    room.arbiter.restore(1);
    assert_eq!(room.arbiter.seat_for(1, guest(1, 9).key), Some((1, Seat::One)));
    room.arbiter.welcome_back(1, guest(1, 9), room.now);
    assert_eq!(room.apply("P1", keyed(5, 5)), TAKEN);
}

#[test]
fn at_the_end_no_match_starts_and_those_in_progress_count() {
    let mut room = Room::started(3);
    room.arbiter.end();
    room.apply("P4", guest(1, 4));
    room.wait(100);
    assert_eq!((room.arbiter.stage, room.pairs()), (Stage::Finishing, vec![[1, 2]]));
    room.finish(1, ended(&X_WINS, Ending::Completed));
    assert_eq!((room.arbiter.stage, &*room.lines()[0]), (Stage::Over, "1. P1: 3 points"));

    room.arbiter.set_away(3, true);
    room.arbiter.begin_again();
    assert_eq!(room.lines(), ["1. P1: 0 points", "1. P2: 0 points"]);
}

#[test]
fn the_entrant_after_the_last_is_refused() {
    let mut room = Room::of(MAX_ENTRANTS as u8);
    assert_eq!(room.apply("Late", guest(2, 0)), Verdict::Refused(Rejection::TournamentFull));
}
