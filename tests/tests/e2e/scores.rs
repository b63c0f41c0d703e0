//! Rivalries, the leaderboard, and forgetting a player.

use std::{fs, path::Path};

use rusqlite::Connection;
use tempfile::TempDir;
use tictactoe_protocol::{
    files::DataDir,
    tls::{Fingerprint, Identity},
    wire::{Opening, ServerMessage},
};

use crate::support::{Key, Person, Program, Raw, Server, X_WINS, play};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

fn key_of(person: &Person) -> Fingerprint {
    let dir = DataDir::new(Some(person.dir().into()));
    Identity::load_or_create(&dir, "player.key").unwrap().fingerprint()
}

/// The ids on the leaderboard, as a stranger sees them.
fn shown_ids(server: &Server) -> Vec<String> {
    server.scores_json().iter().map(|row| row["id"].as_str().unwrap().to_owned()).collect()
}

fn stored_keys(store: &Path) -> Vec<String> {
    let db = Connection::open(store).unwrap();
    let mut select = db.prepare("SELECT lower(hex(id)) FROM players").unwrap();
    select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn folder_with_store(version: &str) -> TempDir {
    let dir = TempDir::new().unwrap();
    fs::copy(format!("{FIXTURES}/{version}/scores.db"), dir.path().join("scores.db")).unwrap();
    dir
}

/// `winner` wins a match of one round.
fn beat(address: &str, winner: &Person, winners_name: &str, loser: &Person) -> Vec<String> {
    let mut first = winner.run(&["join", address, "--name", winners_name]);
    first.expect(&["Waiting for an opponent."]).feed("1\n2\n3\nn\n");
    let exit = loser.join(address).feed("4\n5\n").wait();
    assert_eq!(exit.count("Rounds played: 1"), 1);
    first.wait();
    exit.out
}

#[test]
fn players_who_meet_again_see_their_rivalry_and_a_stolen_name_gets_none() {
    let mut server = Server::start(&[]);
    let first = beat(&server.address, &server.karla, "Karla", &server.flor);
    server.crash(&[]);
    server.start_again(&[], &[]);
    let mut flor = server.flor.join(&server.address);
    flor.expect(&["Waiting for an opponent."]);
    let mut karla = server.karla.join(&server.address);
    for player in [&mut flor, &mut karla] {
        player.expect(&["All time: Flor 0, Karla 1, draws 0", "Round 1: Flor [X] vs Karla [O]"]);
    }
    play(&mut flor, &mut karla, X_WINS);
    karla.expect(&["  | Karla |   0 |", "All time: Flor 1, Karla 1, draws 0"]);
    let stolen = beat(&server.address, &Person::new(""), "Karla", &server.flor);
    assert!(![first, stolen].concat().iter().any(|line| line.starts_with("All time")));
    assert_eq!(server.scores(), ["Karla 1-0-0", "Karla 1-0-1", "Flor 1-0-2"]);
}

#[test]
fn a_host_keeps_scores_too() {
    let (flor, karla) = (Person::new("Flor"), Person::new("Karla"));
    for all_time in [0, 2] {
        let mut host = flor.play(&["host", "--listen", "127.0.0.1:0"]);
        let address = Server::address_of(&mut host);
        host.expect(&["Waiting for an opponent."]).feed("1\n2\n3\nn\n");
        let exit = karla.join(&address).feed("4\n5\n").wait();
        assert_eq!(exit.out.iter().filter(|line| line.starts_with("All time")).count(), all_time);
        host.wait();
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn the_table_marks_the_askers_row_even_below_the_top_and_json_has_only_the_top()
-> anyhow::Result<()> {
    let server = Server::start(&[]);
    let scores =
        |args: &[&str]| server.karla.run(&[&["scores", &server.address], args].concat()).wait();
    scores(&["--json"]).ends_with(&["[]"]);
    scores(&[]).ends_with(&["No one has finished a round on this server yet."]);
    beat(&server.address, &server.flor, "Flor", &server.karla);
    let ids = shown_ids(&server);
    scores(&["--top", "1"]).ends_with(&[
        "#  Name   Wins  Draws  Losses  ID",
        &format!("1  Flor      1      0       0  {:.8}", ids[0]),
        &format!("2  Karla     0      0       1  {:.8}  (you)", key_of(&server.karla)),
    ]);
    let json = format!(r#"[{{"id":"{}","name":"Flor","wins":1,"draws":0,"losses":0}}]"#, ids[0]);
    scores(&["--top", "1", "--json"]).ends_with(&[&json]);
    let mut menu = server.karla.at_terminal(&[]);
    menu.press("2\r")?;
    menu.wait_for("Leaderboard")?;
    menu.press("s")?;
    menu.wait_for("(you)")
}

#[test]
fn the_leaderboard_and_the_lobby_show_a_stranger_the_same_lasting_ids_and_no_key() {
    let mut server = Server::start(&[]);
    beat(&server.address, &server.flor, "Flor", &server.karla);
    let ids = shown_ids(&server);
    for player in [&server.flor, &server.karla] {
        assert!(!ids.contains(&key_of(player).to_string()));
    }
    server.crash(&[]);
    server.start_again(&[], &[]);
    let mut viewer = Raw::opening(&server.address, &Key::new(), Opening::Lobby { room: None });
    let mut in_lobby = vec![];
    while let Some(ServerMessage::Standing(row)) = viewer.receive() {
        in_lobby.push(row.id.to_string());
    }
    assert_eq!(in_lobby.len(), 2);
    assert_eq!(in_lobby, ids);
}

#[test]
fn older_stores_show_no_key_even_before_a_server_has_opened_them() {
    for version in ["v1", "v2"] {
        let dir = folder_with_store(version);
        let keys = stored_keys(&dir.path().join("scores.db"));
        let data_dir = DataDir::new(Some(dir.path().into()));
        let read = || tictactoe_server::stored_leaderboard(&data_dir, 9, Fingerprint([0; 32]));

        let older_server = data_dir.open("server.lock").unwrap();
        older_server.lock().unwrap();
        assert!(matches!(read(), Err(tictactoe_server::Error::UpgradeBlocked(_))));
        // Wine unlocks, and reports an error all the same.
        let _ = older_server.unlock();

        let ids: Vec<_> = read().unwrap().unwrap().iter().map(|row| row.id.to_string()).collect();
        assert_eq!(ids.len(), keys.len());
        assert!(ids.iter().all(|id| !keys.contains(id)), "{version}");
        let server = Server::in_folder(dir, "127.0.0.1:0", &[]);
        assert_eq!(shown_ids(&server), ids);
        forget(&server, &ids[0][..8]).wait().ends_with(&[&format!("Forgot {}.", ids[0])]);
        assert_eq!(shown_ids(&server), ids[1..]);
    }
}

#[test]
fn a_version_3_store_opens_whole_with_the_same_public_ids() {
    let server = Server::in_folder(folder_with_store("v3"), "127.0.0.1:0", &[]);
    assert_eq!(server.scores(), ["Flor 2-0-0", "Ana 0-0-1", "Karla 0-0-1"]);
    let starts: Vec<_> = shown_ids(&server).iter().map(|id| id[..8].to_owned()).collect();
    assert_eq!(starts, ["f6369d57", "0c8b85ca", "9b24328e"]);
    let mut watcher = server.flor.run(&["watch", &server.address, "--room", "otter"]);
    watcher.expect(&["Round 2: Karla [X] vs Flor [O]"]);
}

#[test]
fn names_with_quotes_sql_or_json_stay_text_in_scores_and_logs() {
    let mut server = Server::start(&["--log-format", "json"]);
    let names = ["';DROP TABLE players", r#"","wins":99,"x":"\"#, "%s {0} $1 ?1 `id`"];
    for name in names {
        beat(&server.address, &Person::new(""), name, &server.karla);
        assert!(server.scores().contains(&format!("{name} 1-0-0")));
    }
    server.logs("match ended");
    server.program.kill();
    let log = server.program.wait().err;
    let lines: Vec<serde_json::Value> =
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(names.iter().all(|name| lines.iter().any(|line| line["fields"]["name"] == *name)));
}

#[cfg(unix)]
#[test]
fn the_status_line_counts_players_matches_and_refusals() {
    let mut server = Server::start(&["--max-connections", "3"]);
    let (_pair, mut waiting) = (server.pair(), server.flor.join(&server.address));
    waiting.expect(&["Waiting for an opponent."]);
    server.karla.join(&server.address).wait().fails_with(&["full"]);
    server.program.signal(rustix::process::Signal::TERM);
    server.logs("status players=3 waiting=1 matches=1 refusals=1");
}

fn forget(server: &Server, id: &str) -> Program {
    Server::run_in(server.dir.path(), &["forget", id])
}

#[test]
fn forgetting_a_player_leaves_no_trace_of_them_and_the_others_whole() {
    let mut server = Server::start(&[]);
    for name in ["Rude the first", "Rude the second"] {
        beat(&server.address, &server.flor, name, &server.karla);
    }
    let _live = server.pair();
    let id = shown_ids(&server).remove(0);
    server.crash(&[]);
    forget(&server, "00000000").wait().fails_with(&["no player"]);
    assert_eq!(forget(&server, "Flor").wait().code, Some(2));
    forget(&server, &id[..8].to_uppercase()).wait().ends_with(&[&format!("Forgot {id}.")]);
    assert_no_trace(&server, [id.parse().unwrap(), key_of(&server.flor)]);
    server.start_again(&[], &[]);
    assert_eq!(server.scores(), ["Karla 0-0-2"]);
}

#[test]
fn forgetting_on_a_running_server_ends_their_connections_leaves_no_trace_and_spares_the_rest() {
    let (mut server, rude) = (Server::start(&[]), Person::new("Rude the last"));
    beat(&server.address, &rude, "Rude the first", &server.karla);
    let (mut flor, mut karla) = server.pair();
    let mut playing = rude.join(&server.address);
    playing.expect(&["Waiting for an opponent."]);
    let ana = Person::new("Ana");
    let mut opponent = ana.join(&server.address);
    play(&mut playing, &mut opponent, "51");
    let mut others = [
        (rude.play(&["join", &server.address, "--room", "a"]), "Waiting"),
        (rude.run(&["watch", &server.address, "--match", "2"]), "Round 1"),
        (rude.run(&["lobby", &server.address]), "Lobby:"),
    ];
    for (program, ready) in &mut others {
        program.out.containing(ready);
    }
    let id = shown_ids(&server).remove(0);
    forget(&server, "00000000").wait().fails_with(&["no player"]);
    forget(&server, &id[..8]).wait().ends_with(&[&format!("Forgot {id}.")]);

    for mut program in others.map(|(program, _)| program).into_iter().chain([playing]) {
        let exit = program.wait();
        exit.fails_with(&["has removed you"]);
        assert_eq!(exit.count("Reconnecting."), 0);
    }
    opponent.wait().ends_with(&["Rounds played: 0", "Champion: none"]);
    assert_no_trace(&server, [id.parse().unwrap(), key_of(&rude)]);
    play(&mut flor, &mut karla, X_WINS);
    assert_eq!(server.scores(), ["Flor 1-0-0", "Karla 0-0-2"]);
    assert!(!flor.out.seen.contains(&"Reconnecting.".into()));
    server.logs(&format!("forgot a player id={} player=", &id[..8]));
}

#[test]
fn a_player_with_no_record_yet_is_forgotten_by_the_id_in_the_log() {
    let mut server = Server::start(&[]);
    let mut flor = server.flor.join(&server.address);
    flor.expect(&["Waiting for an opponent."]);
    let id = server.logs("joining").split("player=").nth(1).unwrap()[..8].to_owned();
    assert_eq!(forget(&server, &id).wait().code, Some(0));
    flor.wait().fails_with(&["has removed you"]);
    assert_eq!(server.lobby_json()["players"], 0);
}

#[test]
fn an_id_that_fits_two_players_gets_both_whole_ids_whether_the_server_runs_or_not() {
    for is_running in [true, false] {
        let mut server = Server::start(&[]);
        beat(&server.address, &server.flor, "Flor", &server.karla);
        // As happens now and then among a million: Karla's public id starts like Flor's key.
        let flor = key_of(&server.flor);
        let mut karla = flor;
        karla.0[4] ^= 1;
        let update = "UPDATE players SET public_id = ? WHERE name = 'Karla'";
        Connection::open(server.store()).unwrap().execute(update, [karla.0]).unwrap();
        if !is_running {
            server.crash(&[]);
        }
        let exit = forget(&server, &format!("{flor:.8}")).wait();
        exit.fails_with(&[&format!("{flor} (Flor)"), &format!("{karla} (Karla)")]);
        forget(&server, &flor.to_string()).wait().ends_with(&[&format!("Forgot {flor}.")]);
        assert_eq!(stored_keys(&server.store()), [key_of(&server.karla).to_string()]);
    }
}

#[track_caller]
fn assert_no_trace(server: &Server, ids: [Fingerprint; 2]) {
    for file in fs::read_dir(server.dir.path()).unwrap().map(|file| file.unwrap().path()) {
        // Windows does not let a locked file be read, and these two hold no data.
        if file.ends_with("server.lock") || file.ends_with("scores.db-shm") {
            continue;
        }
        let bytes = fs::read(&file).unwrap();
        let holds = |trace: &[u8]| bytes.windows(trace.len()).any(|window| window == trace);
        assert!(!holds(b"Rude the"), "{file:?}");
        for id in ids {
            assert!(!holds(&id.0) && !holds(id.to_string().as_bytes()), "{file:?}");
        }
    }
}
