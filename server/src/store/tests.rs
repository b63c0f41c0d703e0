use std::{
    collections::BTreeMap,
    fs,
    io::{BufReader, Read, Seek, SeekFrom},
};
use tictactoe_protocol::tls::Fingerprint;

use tempfile::TempDir;
use tictactoe_protocol::{
    rules::{Board, BySeat, Ending, FirstMove, Seat},
    wire::Token,
};

use super::*;
use crate::player::{Player, Ticket};

fn database() -> Connection {
    let db = Connection::open_in_memory().unwrap();
    schema::create(&db).unwrap();
    db
}

fn folder() -> (TempDir, DataDir) {
    let temp = TempDir::new().unwrap();
    let dir = DataDir::new(Some(temp.path().into()));
    (temp, dir)
}

fn key(number: u8) -> PlayerId {
    PlayerId::Key(Fingerprint([number; 32]))
}

fn roster(id: u64, players: [(u8, &str); 2]) -> Arc<Roster> {
    let player = |(number, name): (u8, &str)| Player {
        ticket: Ticket { key: key(number), token: Token([number; 16]) },
        id: key(number),
        name: name.parse().unwrap(),
    };
    Arc::new(Roster { id, room: "otter".parse().ok(), players: BySeat(players.map(player)) })
}

fn scored(one: u32, two: u32, draws: u32) -> Match {
    let score = Score { wins: BySeat([one, two]), draws };
    Match::resume(FirstMove::Alternate, score, Board::EMPTY).unwrap()
}

fn ended(mut game: Match) -> Match {
    game.end(Ending::Abandoned);
    game
}

fn write_in_detail(db: &Connection, roster: &Arc<Roster>, game: Match, detail: Detail) {
    let batch = BTreeMap::from([(roster.id, Write { roster: Arc::clone(roster), game, detail })]);
    matches::write_all(db, &Secret::read(db).unwrap(), &batch).unwrap();
}

fn write(db: &Connection, roster: &Arc<Roster>, game: Match) {
    write_in_detail(db, roster, game, Detail::Score);
}

fn table(db: &Connection, top: u32, asker: u8) -> Vec<String> {
    let row = |s: Standing| format!("{} {} {}-{}-{}", s.rank, s.name, s.wins, s.draws, s.losses);
    leaderboard::as_seen_by(db, key(asker).into(), top).unwrap().into_iter().map(row).collect()
}

#[test]
fn forgetting_a_hosts_guest_removes_a_match_that_a_crash_left_behind() {
    let (mut db, mut roster) = (database(), roster(4, [(1, "Flor"), (2, "Karla")]));
    let id = PlayerId::hosts_guest([7; 32]);
    Arc::make_mut(&mut roster).players[Seat::Two].id = id;
    write(&db, &roster, scored(1, 0, 0));
    forget::erase(&mut db, id.into()).unwrap();
    assert!(matches::take(&mut db).unwrap().is_empty());
}

#[test]
fn a_late_or_repeated_write_counts_once_and_the_end_removes_the_match() {
    let mut db = database();
    let roster = roster(4, [(1, "Flor"), (2, "Karla")]);
    for game in [scored(1, 0, 0), scored(2, 1, 1), ended(scored(3, 1, 1))] {
        for _ in 0..3 {
            write(&db, &roster, game);
        }
    }
    assert_eq!(table(&db, 9, 1), ["1 Flor 3-1-1", "2 Karla 1-1-3"]);
    assert!(matches::take(&mut db).unwrap().is_empty());
    assert_eq!(matches::last_id(&db), Ok(4));
}

#[test]
fn matches_that_end_in_their_first_write_count_once_and_do_not_pile_up() {
    let db = database();
    for id in 1..=50 {
        for _ in 0..2 {
            write(&db, &roster(id, [(1, "Flor"), (2, "Karla")]), ended(scored(1, 0, 0)));
        }
    }
    assert_eq!(table(&db, 9, 1), ["1 Flor 50-0-0", "2 Karla 0-0-50"]);
    let rows = "SELECT (SELECT count(*) FROM matches) + (SELECT count(*) FROM ended_matches)";
    assert_eq!(db.query_row(rows, [], |row| row.get(0)), Ok(1));
}

#[test]
fn only_the_askers_own_row_shows_a_key_and_each_store_has_its_own_ids() {
    let ids_seen_by = |db: &Connection, asker, top| -> Vec<_> {
        leaderboard::as_seen_by(db, key(asker).into(), top)
            .unwrap()
            .iter()
            .map(|row| row.id.into())
            .collect()
    };
    let [db, other_db] = [database(), database()];
    for db in [&db, &other_db] {
        write(db, &roster(1, [(1, "Flor"), (2, "Karla")]), scored(1, 0, 0));
    }
    let [flor, karla] = [1, 2].map(|number| Secret::read(&db).unwrap().public_id(key(number)));
    assert_eq!(ids_seen_by(&db, 9, 9), [flor, karla]);
    assert_eq!(ids_seen_by(&db, 1, 9), [key(1), karla]);
    assert_eq!(ids_seen_by(&db, 2, 1), [flor, key(2)]);
    assert_eq!(leaderboard::top(&db, 1).unwrap()[0].id, flor.into());
    assert!(!ids_seen_by(&other_db, 9, 9).contains(&flor));
}

#[test]
fn equal_records_go_by_name_and_then_by_public_id_and_never_by_key() {
    let db = database();
    write(&db, &roster(1, [(1, "Zoe"), (99, "Ana")]), scored(0, 0, 1));
    for number in (2..40).step_by(2) {
        write(&db, &roster(number.into(), [(number, "Sam"), (number + 1, "Sam")]), scored(0, 0, 1));
    }
    let rows = leaderboard::top(&db, 99).unwrap();
    assert_eq!(rows.len(), 40);
    assert!(rows.is_sorted_by_key(|row| (row.name.as_str(), row.id)));
    let secret = Secret::read(&db).unwrap();
    for number in 1..40 {
        let own = leaderboard::as_seen_by(&db, key(number).into(), 0).unwrap().remove(0);
        assert_eq!(rows[own.rank as usize - 1].id, secret.public_id(key(number)).into());
    }
}

#[test]
fn an_upgrade_clears_what_an_early_release_left_in_free_pages() {
    let (temp, dir) = folder();
    let path = temp.path().join(file::NAME);
    let old = Connection::open(&path).unwrap();
    old.execute_batch(include_str!("version_1.sql")).unwrap();
    old.pragma_update(None, "application_id", schema::APPLICATION_ID).unwrap();
    old.execute_batch(
        "PRAGMA user_version = 1;
         PRAGMA secure_delete = OFF;
         WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up LIMIT 2000)
         INSERT INTO players SELECT randomblob(32), 'Old name', n, 0, 0 FROM up;
         DELETE FROM players",
    )
    .unwrap();
    drop(old);
    let has_old_name = || String::from_utf8_lossy(&fs::read(&path).unwrap()).contains("Old name");
    assert!(has_old_name());
    assert_eq!(stored_leaderboard(&dir, 9, key(1).into()).unwrap(), Some(vec![]));
    assert!(!has_old_name());
}

#[tokio::test]
async fn the_secret_outlasts_a_restart() {
    let (_temp, dir) = folder();
    let mut values = vec![];
    for _ in 0..2 {
        let Opened { store, closer, .. } = Store::open(&dir, &Config::default()).await.unwrap();
        values.push(store.secret().derive("test", &[]));
        closer.close().await.unwrap();
    }
    assert_eq!(values[0], values[1]);
}

#[tokio::test(start_paused = true)]
async fn a_write_that_hangs_counts_as_failing_before_its_players_are_told() {
    let queue = Queue::default();
    queue.take();
    assert!(queue.is_healthy());
    tokio::time::sleep(crate::limits::SAVE_TIME * 9 / 10).await;
    assert!(!queue.is_healthy());
    queue.succeeded();
    assert!(queue.is_healthy());
}

#[test]
fn a_rivalry_follows_the_keys_whatever_the_seats_and_names() {
    let db = database();
    write(&db, &roster(1, [(1, "Flor"), (2, "Karla")]), scored(2, 0, 0));
    write(&db, &roster(2, [(2, "Flor"), (1, "Florencia")]), scored(1, 0, 1));
    let wins =
        |one, two| players::rivalry(&db, BySeat([key(one), key(two)])).unwrap().map(|s| s.wins.0);
    assert_eq!([wins(1, 2), wins(2, 1), wins(1, 3)], [Some([2, 1]), Some([1, 2]), None]);
    assert_eq!(table(&db, 9, 1), ["1 Florencia 2-1-1", "2 Flor 1-1-2"]);
    assert_eq!(matches::read_all(&db).unwrap()[1].rivalry.map(|s| s.wins.0), Some([0, 2]));
}

#[test]
fn rounds_against_oneself_and_matches_without_a_round_leave_no_record() {
    let db = database();
    write(&db, &roster(1, [(1, "Flor"), (1, "Flor")]), scored(2, 0, 0));
    write(&db, &roster(2, [(1, "Flor"), (2, "Karla")]), scored(0, 0, 0));
    assert_eq!(table(&db, 9, 1), [""; 0]);
}

#[test]
fn the_leaderboard_goes_by_wins_then_fewest_losses_from_its_index_and_adds_the_asker() {
    let db = database();
    write(&db, &roster(1, [(1, "A"), (2, "B")]), scored(2, 3, 0));
    write(&db, &roster(2, [(3, "C"), (4, "D")]), scored(2, 0, 5));
    assert_eq!(table(&db, 9, 1), ["1 B 3-0-2", "2 C 2-5-0", "3 A 2-0-3", "4 D 0-5-2"]);
    assert_eq!(table(&db, 1, 1), ["1 B 3-0-2", "3 A 2-0-3"]);
    let mut explain = db.prepare(&format!("EXPLAIN QUERY PLAN {}", leaderboard::TOP)).unwrap();
    let plan: Vec<String> = explain.query_map([1], |row| row.get(3)).unwrap().flatten().collect();
    assert_eq!(plan, ["SCAN players USING INDEX leaderboard"]);
}

#[test]
fn a_suspended_match_returns_to_the_move_once_and_then_to_a_fresh_round() {
    let mut db = database();
    let roster = roster(1, [(1, "Flor"), (2, "Karla")]);
    let mut game = scored(1, 0, 0);
    for number in [1, 4, 2, 5, 3] {
        game.play(game.to_move().unwrap(), number.try_into().unwrap()).unwrap();
    }
    game.rematch(Seat::Two).unwrap();
    write_in_detail(&db, &roster, game, Detail::Moves);
    for expected in [game, scored(1, 1, 0)] {
        let restored = matches::take(&mut db).unwrap().remove(0);
        assert_eq!((&restored.roster, restored.game), (&roster, expected));
    }
}

#[tokio::test]
async fn a_leaderboard_that_is_slow_to_read_holds_up_no_result_and_no_pairing() {
    let (_temp, dir) = folder();
    let Opened { store, closer, .. } = Store::open(&dir, &Config::default()).await.unwrap();
    let (release, released) = std::sync::mpsc::sync_channel::<()>(0);
    let (began, has_begun) = oneshot::channel();
    let stuck = store.0.scans.query(move |db| {
        let _snapshot = db.unchecked_transaction()?;
        leaderboard::top(db, 1)?;
        began.send(()).unwrap();
        Ok(released.recv())
    });
    let save = async {
        has_begun.await.unwrap();
        let (roster, (receipt, is_saved)) = (roster(1, [(1, "A"), (2, "B")]), oneshot::channel());
        store.record(&roster, scored(1, 0, 0), Change::Result(receipt));
        assert!(is_saved.await.unwrap());
        assert_eq!(store.rivalry(&roster).await, Some(scored(1, 0, 0).score()));
        assert!(store.has_record(key(2)).await.unwrap());
        assert!(!store.has_record(key(3)).await.unwrap());
        drop(release);
    };
    assert!(tokio::join!(stuck, save).0.is_ok());
    closer.close().await.unwrap();
}

/// A journal that has its next content each time that it is read from the start.
struct Rewritten {
    content: &'static [u8],
    next: std::array::IntoIter<&'static [u8], 2>,
}

impl Read for Rewritten {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.content.read(buffer)
    }
}

impl Seek for Rewritten {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        self.content = self.next.next().unwrap();
        Ok(0)
    }
}

#[test]
fn a_journal_that_a_server_empties_or_rewrites_during_the_check_is_not_damaged() {
    let is_sound = |contents: [&'static [u8]; 2]| {
        let journal = Rewritten { content: &[], next: contents.into_iter() };
        file::is_journal_sound(BufReader::new(journal)).unwrap()
    };
    let (torn, whole) = (&[1; 99], &[2; 99]);
    assert!(is_sound([&[], whole]) && is_sound([torn, whole]) && is_sound([torn, &[]]));
    assert!(!is_sound([torn, torn]));
}
