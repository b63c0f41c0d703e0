use fastrand::Rng;
use tictactoe_protocol::{rules::FirstMove, tls::Fingerprint, wire::Token};

use super::*;

const SECOND: Duration = Duration::from_secs(1);
const X_WINS: [u8; 5] = [1, 4, 2, 5, 3];
const DRAW: [u8; 9] = [1, 2, 3, 5, 4, 6, 8, 7, 9];

struct Room {
    arbiter: Arbiter,
    now: Instant,
}

fn keyed(key: u8, token: u8) -> Ticket {
    Ticket { key: Fingerprint([key; 32]), token: Token([token; 16]) }
}

fn guest(address: u8, token: u8) -> Ticket {
    Ticket { key: Fingerprint::guest_from([address; 32]), token: Token([token; 16]) }
}

/// A match that has ended after one round with these moves.
fn ended(moves: &[u8], ending: Ending) -> Match {
    let mut game = Match::new(FirstMove::Alternate);
    for &square in moves {
        game.play(game.to_move().unwrap(), square.try_into().unwrap()).unwrap();
    }
    game.forfeit(ending);
    game
}

impl Room {
    /// The entrants have the ids 1 to `count`, and the names `P1` and so on.
    fn of(count: u8) -> Self {
        let mut room = Self { arbiter: Arbiter::new(600 * SECOND), now: Instant::now() };
        for id in 1..=count {
            assert_eq!(room.enter(&format!("P{id}"), guest(1, id)), Verdict::Entered(id.into()));
        }
        room
    }

    fn started(count: u8) -> Self {
        let mut room = Self::of(count);
        room.obey(Order::Start);
        room
    }

    fn enter(&mut self, name: &str, ticket: Ticket) -> Verdict {
        self.arbiter.enter(&name.parse().unwrap(), ticket, self.now)
    }

    fn obey(&mut self, order: Order) {
        self.arbiter.obey(order, self.now);
        self.wait(Duration::ZERO);
    }

    fn wait(&mut self, time: Duration) -> Vec<EntrantId> {
        self.now += time;
        self.arbiter.advance(self.now)
    }

    fn see(&mut self, table: u64, game: Match) {
        self.arbiter.see(table, game, self.now);
        self.wait(Duration::ZERO);
    }

    fn begin(&mut self, table: u64) {
        self.see(table, Match::new(FirstMove::Alternate));
    }

    fn pairs(&self) -> Vec<[EntrantId; 2]> {
        self.arbiter.tables.values().map(|table| table.players.0).collect()
    }

    fn lines(&self) -> Vec<String> {
        self.arbiter.standings().iter().map(|listed| listed.placing.to_string()).collect()
    }
}

#[test]
fn a_win_is_three_points_and_a_draw_one_however_often_they_are_reported() {
    let mut room = Room::started(5);
    for _ in 0..2 {
        room.see(1, ended(&X_WINS, Ending::Completed));
        room.see(2, ended(&DRAW, Ending::Completed));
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
    room.arbiter.disconnect(2);
    room.obey(Order::Start);
    assert_eq!(room.arbiter.stage(), Stage::Gathering);
    room.enter("P2", guest(1, 2));
    room.obey(Order::Start);
    assert_eq!(room.pairs(), [[1, 2]]);
}

#[test]
fn two_alone_meet_again_after_five_seconds_unless_someone_new_comes() {
    for is_joined in [false, true] {
        let mut room = Room::started(2);
        room.see(1, ended(&DRAW, Ending::Completed));
        room.wait(4 * SECOND);
        assert!(room.pairs().is_empty());
        if is_joined {
            room.enter("P3", guest(1, 3));
        }
        room.wait(SECOND);
        assert_eq!(room.pairs(), [[1, if is_joined { 3 } else { 2 }]]);
    }
}

#[test]
fn two_who_are_out_of_step_wait_longer_for_those_who_still_play() {
    for (others_end, pairs) in [(true, [[1, 3], [2, 4]]), (false, [[3, 4], [1, 2]])] {
        let mut room = Room::started(4);
        room.begin(2);
        room.see(1, ended(&DRAW, Ending::Completed));
        room.wait(8 * SECOND);
        assert_eq!(room.pairs(), [[3, 4]]);
        if others_end {
            room.see(2, ended(&DRAW, Ending::Completed));
        }
        room.wait(SECOND);
        assert_eq!(room.pairs(), pairs);
    }
}

#[test]
fn only_whoever_quits_before_the_start_is_gone() {
    let mut room = Room::of(4);
    room.arbiter.leave(1);
    room.arbiter.disconnect(2);
    room.obey(Order::Start);
    room.arbiter.leave(3);
    assert_eq!(room.lines(), ["1. P2: 0 points", "1. P3: 0 points", "1. P4: 0 points"]);
}

#[test]
fn whoever_ran_out_of_time_is_not_paired_until_they_are_ready() {
    let mut room = Room::started(2);
    room.see(1, ended(&[], Ending::OutOfTime(Seat::One)));
    room.arbiter.disconnect(1);
    room.enter("P1", guest(1, 1));
    room.wait(60 * SECOND);
    assert!(room.pairs().is_empty());
    assert_eq!(room.lines(), ["1. P1: 0 points", "1. P2: 0 points"]);
    room.arbiter.ready(1, room.now);
    room.wait(Duration::ZERO);
    assert_eq!(room.pairs(), [[2, 1]]);
}

#[test]
fn whoever_does_not_sit_down_is_away_and_the_second_time_paused() {
    let mut room = Room::started(2);
    for table in [1, 2] {
        assert!(room.arbiter.sit(table, 1).is_some());
        assert_eq!(room.wait(SITTING_TIME), [2]);
        room.enter("P2", guest(1, 2));
        room.wait(Duration::ZERO);
    }
    assert!(room.pairs().is_empty());
    assert_eq!(room.arbiter.standings()[1].pairing, Pairing::Paused);
}

#[test]
fn a_name_is_given_back_only_to_whoever_may_be_its_owner() {
    let mut room = Room::of(1);
    room.enter("Flor", keyed(7, 7));
    let taken = Verdict::Refused(Rejection::NameTaken);
    assert_eq!(room.enter("p1", guest(1, 9)), Verdict::Contested(1));
    room.arbiter.disconnect(1);
    room.arbiter.disconnect(2);
    assert_eq!(room.enter("P1", keyed(8, 9)), taken);
    assert_eq!(room.enter("FLOR", guest(1, 9)), taken);
    assert_eq!(room.enter("Flor", keyed(8, 9)), taken);

    room.obey(Order::Admit(false));
    assert_eq!(room.enter("P1", guest(2, 9)), Verdict::Refused(Rejection::EntryClosed));
    assert_eq!(room.enter("Flor", keyed(7, 8)), Verdict::Entered(2));
    room.obey(Order::Admit(true));
    assert_eq!(room.enter("P1", guest(2, 9)), Verdict::Entered(1));
}

#[test]
fn a_removal_closes_entry_and_leaves_the_opponent_their_points() {
    let mut room = Room::started(2);
    room.begin(1);
    room.obey(Order::Remove(2));
    assert!(room.arbiter.boards().is_empty());
    room.see(1, ended(&X_WINS, Ending::Left(Seat::Two)));
    assert_eq!(room.lines(), ["1. P1: 3 points"]);
    assert_eq!(room.enter("P2", guest(1, 2)), Verdict::Refused(Rejection::EntryClosed));
}

#[test]
fn at_the_end_no_match_starts_and_those_in_progress_count() {
    let mut room = Room::started(4);
    room.begin(1);
    room.obey(Order::End);
    assert_eq!((room.arbiter.stage(), room.pairs()), (Stage::Finishing, vec![[1, 2]]));
    room.see(1, ended(&X_WINS, Ending::Completed));
    assert_eq!((room.arbiter.stage(), &*room.lines()[0]), (Stage::Over, "1. P1: 3 points"));
}

#[test]
fn the_entrant_after_the_last_is_refused() {
    let mut room = Room::of(MAX_ENTRANTS as u8);
    assert_eq!(room.enter("Late", guest(2, 0)), Verdict::Refused(Rejection::TournamentFull));
}

/// The arbiter is woken only by its own deadlines and by the ends of matches.
#[test]
fn nobody_waits_ten_seconds_beside_a_free_player_or_repeats_beside_a_new_one() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let mut room = Room::started(rng.u8(2..12));
        let mut ends: BTreeMap<u64, Instant> = BTreeMap::new();
        let mut two_free_since: BTreeMap<[EntrantId; 2], Instant> = BTreeMap::new();
        while room.arbiter.stage() != Stage::Over {
            let entrants = &room.arbiter.entrants;
            let free = entrants.iter().filter(|(_, entrant)| entrant.pairing == Pairing::Free);
            let free = Vec::from_iter(free.map(|(&id, _)| id));
            let tables = Vec::from_iter(
                room.arbiter.tables.iter().map(|(&id, table)| (id, table.players.0)),
            );
            for (table, [one, two]) in tables {
                if ends.contains_key(&table) {
                    continue;
                }
                let is_repeat = room.arbiter.entrants[&one].opponents.last() == Some(&two);
                assert!(
                    !is_repeat || free.is_empty(),
                    "seed {seed}: {one} repeats beside {free:?}"
                );
                room.arbiter.see(table, Match::new(FirstMove::Alternate), room.now);
                ends.insert(table, room.now + Duration::from_millis(rng.u64(500..20_000)));
            }
            let pairs = free.iter().flat_map(|&one| free.iter().map(move |&two| [one, two]));
            let since = |pair| (pair, two_free_since.get(&pair).copied().unwrap_or(room.now));
            two_free_since = pairs.filter(|[one, two]| one < two).map(since).collect();

            let next = ends.values().copied().chain(room.arbiter.deadline(room.now)).min().unwrap();
            if let Stage::Running(_) = room.arbiter.stage() {
                assert!(
                    two_free_since.values().all(|&since| next - since < 10 * SECOND),
                    "seed {seed}"
                );
            }
            room.now = next;
            for (table, _) in ends.extract_if(.., |_, &mut end| end <= next) {
                room.arbiter.see(table, ended(&DRAW, Ending::Completed), next);
            }
            room.wait(Duration::ZERO);
        }
    }
}
