use tictactoe_protocol::{
    rules::{Ending, FirstMove, Seat},
    wire::Token,
};

use super::*;
use crate::player::{Player, Ticket};

fn database() -> Connection {
    let db = Connection::open_in_memory().unwrap();
    file::create_schema(&db).unwrap();
    db
}

fn key(number: u8) -> Fingerprint {
    Fingerprint([number; 32])
}

fn roster(id: u64, players: [(u8, &str); 2]) -> Arc<Roster> {
    let player = |(number, name): (u8, &str)| Player {
        ticket: Ticket { key: key(number), token: Token([number; 16]) },
        name: name.parse().unwrap(),
    };
    Arc::new(Roster { id, room: "otter".parse().ok(), players: BySeat(players.map(player)) })
}

fn scored(one: u32, two: u32, draws: u32) -> Match {
    let score = Score { wins: BySeat([one, two]), draws };
    Match::resume(FirstMove::Alternate, score, tictactoe_protocol::rules::Board::EMPTY).unwrap()
}

fn write(db: &Connection, roster: &Arc<Roster>, game: Match, to_the_move: bool) {
    matches::write(db, &Write { roster: Arc::clone(roster), game, to_the_move }).unwrap();
}

fn table(db: &Connection, top: u32, asker: u8) -> Vec<String> {
    let row = |s: Standing| format!("{} {} {}-{}-{}", s.rank, s.name, s.wins, s.draws, s.losses);
    players::leaderboard(db, top, key(asker)).unwrap().into_iter().map(row).collect()
}

#[test]
fn a_late_or_repeated_write_counts_once_and_the_end_removes_the_match() {
    let (mut db, roster) = (database(), roster(4, [(1, "Flor"), (2, "Karla")]));
    let mut over = scored(3, 1, 1);
    over.end(Ending::Abandoned);
    for game in [scored(1, 0, 0), scored(1, 0, 0), scored(3, 1, 1), over] {
        write(&db, &roster, game, false);
    }
    assert_eq!(table(&db, 9, 1), ["1 Flor 3-1-1", "2 Karla 1-1-3"]);
    assert_eq!((matches::take(&mut db).unwrap().len(), matches::last_id(&db)), (0, Ok(4)));
}

#[test]
fn a_rivalry_follows_the_keys_whatever_the_seats_and_names() {
    let db = database();
    write(&db, &roster(1, [(1, "Flor"), (2, "Karla")]), scored(2, 0, 0), false);
    write(&db, &roster(2, [(2, "Flor"), (1, "Florencia")]), scored(1, 0, 1), false);
    let wins =
        |one, two| players::rivalry(&db, BySeat([key(one), key(two)])).unwrap().map(|s| s.wins.0);
    assert_eq!([wins(1, 2), wins(2, 1), wins(1, 3)], [Some([2, 1]), Some([1, 2]), None]);
    assert_eq!(table(&db, 9, 1), ["1 Florencia 2-1-1", "2 Flor 1-1-2"]);
    assert_eq!(matches::read_all(&db).unwrap()[1].rivalry.map(|s| s.wins.0), Some([0, 2]));
}

#[test]
fn rounds_against_oneself_and_matches_without_a_round_leave_no_record() {
    let db = database();
    write(&db, &roster(1, [(1, "Flor"), (1, "Flor")]), scored(2, 0, 0), false);
    write(&db, &roster(2, [(1, "Flor"), (2, "Karla")]), scored(0, 0, 0), false);
    assert_eq!(table(&db, 9, 1), [""; 0]);
}

#[test]
fn the_leaderboard_goes_by_wins_then_fewest_losses_from_its_index_and_adds_the_asker() {
    let db = database();
    write(&db, &roster(1, [(1, "A"), (2, "B")]), scored(2, 3, 0), false);
    write(&db, &roster(2, [(3, "C"), (4, "D")]), scored(2, 0, 5), false);
    assert_eq!(table(&db, 9, 1), ["1 B 3-0-2", "2 C 2-5-0", "3 A 2-0-3", "4 D 0-5-2"]);
    assert_eq!(table(&db, 1, 1), ["1 B 3-0-2", "3 A 2-0-3"]);
    let mut explain = db.prepare(&format!("EXPLAIN QUERY PLAN {}", players::TOP)).unwrap();
    let plan: Vec<String> = explain.query_map([1], |row| row.get(3)).unwrap().flatten().collect();
    assert_eq!(plan, ["SCAN players USING INDEX leaderboard"]);
}

#[test]
fn a_suspended_match_returns_to_the_move_once_and_then_to_a_fresh_round() {
    let (mut db, roster) = (database(), roster(1, [(1, "Flor"), (2, "Karla")]));
    let mut game = scored(1, 0, 0);
    for number in [1, 4, 2, 5, 3] {
        game.play(game.to_move().unwrap(), number.try_into().unwrap()).unwrap();
    }
    game.rematch(Seat::Two).unwrap();
    write(&db, &roster, game, true);
    for expected in [game, scored(1, 1, 0)] {
        let restored = matches::take(&mut db).unwrap().remove(0);
        assert_eq!((&restored.roster, restored.game), (&roster, expected));
    }
}

#[tokio::test]
async fn a_leaderboard_that_is_slow_to_read_holds_up_no_result_and_no_pairing() {
    let dir = tempfile::tempdir().unwrap();
    let Opened { store, closer, .. } =
        Store::open(&DataDir::new(Some(dir.path().into())), &Config::default()).await.unwrap();
    let ((release, released), (began, has_begun)) =
        (std::sync::mpsc::sync_channel::<()>(0), oneshot::channel());
    let stuck = store.scans.ask(move |db| {
        let _snapshot = db.unchecked_transaction()?;
        players::check(db)?;
        began.send(()).unwrap();
        Ok(released.recv())
    });
    let save = async {
        has_begun.await.unwrap();
        assert!(store.commit(&roster(1, [(1, "A"), (2, "B")]), scored(1, 0, 0)).await.unwrap());
        assert_eq!(
            store.rivalry(BySeat([key(1), key(2)])).await.unwrap(),
            Some(scored(1, 0, 0).score())
        );
        assert!(store.has_record(key(2)).await.unwrap());
        assert!(!store.has_record(key(3)).await.unwrap());
        drop(release);
    };
    assert!(tokio::join!(stuck, save).0.is_ok());
    closer.close().await.unwrap();
}
