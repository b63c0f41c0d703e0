//! A disk that fails, and a store or a folder that cannot be used.

use std::{fs, path::Path, process::Command};

use rusqlite::Connection;
use tictactoe_protocol::{
    files::DataDir,
    tls::Fingerprint,
    wire::{Opening, Rejection, ServerMessage},
};

use crate::support::{Key, Person, Program, Raw, Server, X_WINS, play};

const DOUBT: &str = "This result may not be saved: the server has trouble writing.";

/// The server must answer a request for its scores with reason 9, and still show its lobby.
#[track_caller]
fn assert_unhealthy(server: &Server) {
    let ask = |opening| Raw::opening(&server.address, &Key::new(), opening).receive();
    let refusal = Some(ServerMessage::Rejected(Rejection::NoScores));
    assert_eq!(ask(Opening::Scores { top: 1 }), refusal);
    server.flor.run(&["lobby", &server.address]).out.containing("Lobby:");
}

fn next_round(flor: &mut Program, karla: &mut Program) {
    flor.feed("y\n");
    karla.feed("y\n");
    play(flor, karla, X_WINS);
}

#[cfg(target_os = "linux")]
#[test]
fn when_writes_fail_play_goes_on_everyone_is_told_and_saving_resumes() {
    use rlimit::{INFINITY, Resource, prlimit};

    let mut server = Server::start(&["--first-move", "fixed"]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    let pid = server.program.id().cast_signed();
    prlimit(pid, Resource::FSIZE, Some((0, INFINITY)), None).unwrap();
    next_round(&mut flor, &mut karla);
    flor.expect(&["Score: Flor 2, Karla 0, draws 0", DOUBT]);
    karla.expect(&[DOUBT]);
    server.logs("cannot save scores");
    assert_unhealthy(&server);
    prlimit(pid, Resource::FSIZE, Some((INFINITY, INFINITY)), None).unwrap();
    server.logs("being saved again");
    assert_eq!(server.scores(), ["Flor 2-0-0", "Karla 0-0-2"]);
    next_round(&mut flor, &mut karla);
    flor.expect(&["The server is saving results again."]);
    assert_eq!(server.scores(), ["Flor 3-0-0", "Karla 0-0-3"]);
}

#[test]
fn a_locked_file_holds_up_one_result_but_no_move_and_the_late_write_counts_once() {
    let server = Server::start(&["--first-move", "fixed"]);
    let (mut flor, mut karla) = server.pair();
    let backup = Connection::open(server.store()).unwrap();
    backup.execute_batch("BEGIN IMMEDIATE").unwrap();
    play(&mut flor, &mut karla, "1425");
    flor.feed("3\n");
    let (mut other_flor, mut other_karla) = server.pair();
    play(&mut other_flor, &mut other_karla, "5");
    flor.expect(&["Flor wins.", DOUBT]);
    assert_unhealthy(&server);
    drop(backup);
    next_round(&mut flor, &mut karla);
    assert_eq!(server.scores(), ["Flor 2-0-0", "Karla 0-0-2"]);
}

/// Both a server and a host must refuse `dir`, and leave its store as it is.
#[track_caller]
fn assert_refused(dir: &Path, reasons: &[&str]) {
    let contents = || {
        ["scores.db", "scores.db-wal", "server.key"]
            .map(|name| fs::read(dir.join(name)).unwrap_or_default())
    };
    let (before, path, listen) = (contents(), dir.to_str().unwrap(), ["--listen", "127.0.0.1:0"]);
    let said = [&[path], reasons].concat();
    Server::run_in(dir, &listen).wait().fails_with(&said);
    Person::new("Flor")
        .play(&[&["host", "--data-dir", path], &listen[..]].concat())
        .wait()
        .fails_with(&said);
    assert!(contents() == before, "a file was changed");
}

#[test]
fn a_damaged_or_newer_store_is_named_and_left_untouched() {
    let mut server = Server::start(&[]);
    server.assert_playable();
    server.stop(&[]);
    let sound = fs::read(server.store()).unwrap();
    let mut scribbled = sound.clone();
    scribbled[4096..8192].fill(0xA5);
    for bytes in [b"not a database".repeat(99), vec![], sound[..5000].to_vec(), scribbled] {
        fs::write(server.store(), bytes).unwrap();
        assert_refused(server.dir.path(), &["scores.db is damaged", "backup"]);
    }
    for (change, reason) in [
        ("PRAGMA user_version = 4", "newer version"),
        ("PRAGMA application_id = 7", "no tictactoe store"),
        ("DROP TABLE rivalries", "damaged"),
        ("DELETE FROM secret", "damaged"),
        ("UPDATE players SET public_id = NULL", "damaged"),
        ("UPDATE players SET name = char(27)", "control"),
    ] {
        fs::write(server.store(), &sound).unwrap();
        Connection::open(server.store()).unwrap().execute_batch(change).unwrap();
        assert_refused(server.dir.path(), &[reason]);
    }
}

#[test]
fn a_bad_journal_a_journal_without_its_store_or_a_dead_link_is_no_fresh_start() {
    let mut server = Server::start(&[]);
    server.stop(&[]);
    let journal = server.dir.path().join("scores.db-wal");
    fs::write(&journal, [b'X'; 5000]).unwrap();
    assert_refused(server.dir.path(), &["damaged", "journal"]);
    fs::remove_file(server.store()).unwrap();
    assert_refused(server.dir.path(), &["scores.db-wal", "missing"]);
    fs::remove_file(journal).unwrap();
    std::os::unix::fs::symlink("unmounted/scores.db", server.store()).unwrap();
    assert_refused(server.dir.path(), &["cannot use"]);
}

#[test]
fn a_folder_or_a_store_that_cannot_be_written_is_named() {
    use std::os::unix::{fs::PermissionsExt, process::CommandExt};

    let mut server = Server::start(&[]);
    server.stop(&[]);
    // Permissions do not stop root, so root runs a copy of the program as nobody.
    let (dir, program) = (server.dir.path(), server.flor.dir().join("server"));
    let original = tictactoe_tests::programs::path("tictactoe-server").unwrap();
    assert!(Command::new("cp").arg(original).arg(&program).status().unwrap().success());
    let allow =
        |path: &Path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    allow(server.flor.dir(), 0o755);
    for (folder_mode, file_mode) in [(0o555, 0o666), (0o777, 0o444)] {
        allow(dir, folder_mode);
        ["server.key", "server.lock"].iter().for_each(|name| allow(&dir.join(name), 0o666));
        allow(&server.store(), file_mode);
        let mut command = tictactoe_tests::programs::command(&program);
        command.args(["--listen", "127.0.0.1:0", "--data-dir"]).arg(dir);
        if rustix::process::geteuid().is_root() {
            command.uid(65_534);
        }
        Program::start(&mut command).wait().fails_with(&[dir.to_str().unwrap(), "permissions"]);
    }
}

#[test]
fn forget_fails_while_a_reader_keeps_the_old_bytes_and_a_second_run_finishes() {
    let mut server = Server::start(&[]);
    server.assert_playable();
    let id = server.scores_json()[0]["id"].as_str().unwrap().to_owned();
    server.stop(&[]);
    let backup = Connection::open(server.store()).unwrap();
    backup.execute_batch("BEGIN").unwrap();
    assert_eq!(backup.query_row("SELECT count(*) FROM players", [], |row| row.get(0)), Ok(2));
    let forget = || Server::run_in(server.dir.path(), &["forget", &id]).wait();
    forget().fails_with(&["another program is reading"]);
    backup.execute_batch("COMMIT").unwrap();
    forget().fails_with(&["no player"]);
    assert!(!String::from_utf8_lossy(&fs::read(server.store()).unwrap()).contains("Flor"));
}

#[test]
fn a_damaged_server_key_is_named_and_kept() {
    let mut server = Server::start(&[]);
    server.stop(&[]);
    fs::write(server.dir.path().join("server.key"), "").unwrap();
    assert_refused(server.dir.path(), &["server.key is damaged"]);
}

#[test]
fn a_second_server_on_one_folder_is_refused_and_the_first_plays_on() {
    let server = Server::start(&[]);
    assert_refused(server.dir.path(), &["in use", "--data-dir"]);
    server.assert_playable();
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    // Below a file, since permissions do not stop root.
    let file = tempfile::NamedTempFile::new().unwrap();
    assert_refused(&file.path().join("data"), &["cannot use", "--data-dir"]);
}

#[test]
fn without_a_home_the_remedy_is_given_and_offline_play_still_works() {
    let flor = Person::new("Flor");
    let homeless = |program, args: &[&str]| {
        let mut command = Program::command(program, flor.dir(), args);
        command.current_dir(flor.dir()).env("HOME", "no-such-home");
        Program::start(command.env_remove("TICTACTOE_DATA_DIR").env_remove("XDG_DATA_HOME"))
            .finish()
    };
    let listen = ["host", "--listen", "127.0.0.1:0"];
    homeless("tictactoe-server", &listen[1..]).fails_with(&["no home folder", "--data-dir"]);
    homeless("tictactoe", &listen).fails_with(&["no home folder", "--data-dir"]);
    homeless("tictactoe", &["computer"]).ends_with(&["Champion: none"]);
}

const ONE_ROUND: [&str; 2] = ["Flor 1-0-0", "Karla 0-0-1"];

fn stopped_after_one_round() -> Server {
    let mut server = Server::start(&[]);
    server.assert_playable();
    server.stop(&[]);
    server
}

#[test]
fn a_flipped_bit_anywhere_in_a_journals_header_is_damage_and_nothing_is_touched() {
    // A reader keeps the result in the journal, however long the test takes to kill the server.
    let mut server = Server::start(&[]);
    let reader = Connection::open(server.store()).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM players").unwrap();
    server.assert_playable();
    server.crash(&[]);
    let copy = || {
        let dir = tempfile::tempdir().unwrap();
        for name in ["scores.db", "scores.db-wal", "server.key"] {
            fs::copy(server.dir.path().join(name), dir.path().join(name)).unwrap();
        }
        dir
    };
    for byte in 0..32 {
        let dir = copy();
        let journal = dir.path().join("scores.db-wal");
        let mut bytes = fs::read(&journal).unwrap();
        bytes[byte] ^= 1 << (byte % 8);
        fs::write(journal, bytes).unwrap();
        assert_refused(dir.path(), &["damaged", "journal"]);
    }
    assert_eq!(Server::in_folder(copy(), "127.0.0.1:0", &[]).scores(), ONE_ROUND);
}

#[test]
fn no_command_touches_a_store_with_a_bad_journal_or_an_empty_file() {
    let (server, copy) = (stopped_after_one_round(), tempfile::tempdir().unwrap());
    let (dir, journal) = (server.dir.path(), server.dir.path().join("scores.db-wal"));
    for store in [fs::read(server.store()).unwrap(), vec![]] {
        fs::write(server.store(), &store).unwrap();
        fs::write(&journal, [b'X'; 5000]).unwrap();
        let data_dir = DataDir::new(Some(dir.into()));
        let scores = tictactoe_server::stored_leaderboard(&data_dir, 9, Fingerprint([0; 32]));
        assert!(scores.unwrap_err().to_string().contains("scores.db is damaged"));
        for command in [["forget", "3fa85f64"], ["backup", copy.path().to_str().unwrap()]] {
            Server::run_in(dir, &command).wait().fails_with(&["scores.db is damaged"]);
        }
        assert!(fs::read(server.store()).unwrap() == store);
        assert!(fs::read(&journal).unwrap() == [b'X'; 5000]);
    }
}

#[test]
fn a_journal_of_zeros_holds_nothing_and_does_not_stop_the_start() {
    let mut server = stopped_after_one_round();
    for length in [32, 5000] {
        fs::write(server.dir.path().join("scores.db-wal"), vec![0; length]).unwrap();
        server.start_again(&[], &[]);
        assert_eq!(server.scores(), ONE_ROUND);
        server.stop(&[]);
    }
}

#[test]
fn the_journal_of_a_linked_store_is_the_one_beside_the_real_file() {
    let (mut server, volume) = (stopped_after_one_round(), tempfile::tempdir().unwrap());
    let (real, journal) = (volume.path().join("real.db"), volume.path().join("real.db-wal"));
    fs::rename(server.store(), &real).unwrap();
    std::os::unix::fs::symlink(&real, server.store()).unwrap();
    fs::write(&journal, [b'X'; 5000]).unwrap();
    assert_refused(server.dir.path(), &["damaged", "real.db-wal"]);
    fs::rename(journal, server.dir.path().join("scores.db-wal")).unwrap();
    server.start_again(&[], &[]);
    assert_eq!(server.scores(), ONE_ROUND);
}

#[test]
fn a_folder_whose_name_looks_like_a_uri_is_a_folder() {
    let dir = tempfile::tempdir().unwrap();
    let args = ["--listen", "127.0.0.1:0", "--data-dir", "file:x?mode=ro"];
    let mut command = Program::command("tictactoe-server", dir.path(), &args);
    let mut server = Program::start(command.current_dir(&dir));
    Server::address_of(&mut server);
    assert!(dir.path().join("file:x?mode=ro/scores.db-wal").exists());
}

#[test]
fn while_the_store_is_gone_everyone_is_told_and_its_return_loses_nothing() {
    let mut server = Server::start(&["--first-move", "fixed"]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    // A reader that has been used would go on reading the moved file.
    assert_eq!(server.scores(), ONE_ROUND);
    let elsewhere = server.dir.path().join("elsewhere");
    fs::rename(server.store(), &elsewhere).unwrap();
    assert_unhealthy(&server);
    next_round(&mut flor, &mut karla);
    flor.expect(&[DOUBT]);
    server.logs("deleted or replaced");
    assert_unhealthy(&server);
    fs::rename(elsewhere, server.store()).unwrap();
    server.logs("being saved again");
    assert_eq!(server.scores(), ["Flor 2-0-0", "Karla 0-0-2"]);
    server.crash(&[]);
    server.start_again(&[], &[]);
    assert_eq!(server.scores(), ["Flor 2-0-0", "Karla 0-0-2"]);
}

#[test]
fn a_backup_put_in_place_of_a_running_store_is_reported_and_opens_whole() {
    let mut server = Server::start(&["--first-move", "fixed"]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    let backup = server.dir.path().join("backup.db");
    Connection::open(server.store()).unwrap().execute("VACUUM INTO ?", [backup.to_str()]).unwrap();
    next_round(&mut flor, &mut karla);
    fs::rename(backup, server.store()).unwrap();
    next_round(&mut flor, &mut karla);
    flor.expect(&[DOUBT]);
    server.program.signal(rustix::process::Signal::TERM);
    server.program.wait().fails_with(&[
        "deleted or replaced",
        "that the new file lacks are lost. Next time, stop the server",
    ]);
    server.start_again(&[], &[]);
    assert_eq!(server.scores(), ONE_ROUND);
}

#[test]
fn a_store_that_another_program_writes_to_gets_a_warning() {
    let mut server = Server::start(&[]);
    let store = fs::File::options().write(true).open(server.store()).unwrap();
    store.set_modified(std::time::UNIX_EPOCH).unwrap();
    server.assert_playable();
    server.logs("another program has written");
}

#[test]
fn results_outlast_a_crash_though_the_journal_was_deleted() {
    let mut server = Server::start(&[]);
    fs::remove_file(server.dir.path().join("scores.db-wal")).unwrap();
    server.assert_playable();
    server.crash(&[]);
    server.start_again(&[], &[]);
    assert_eq!(server.scores(), ONE_ROUND);
}

#[test]
fn the_last_write_of_a_match_counts_once_though_it_is_repeated_after_it_has_committed() {
    let mut server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    karla.expect(&["Flor wins."]);
    // Without its journal a commit is not safe until it is in the file, which this reader prevents.
    let reader = Connection::open(server.store()).unwrap();
    reader.execute_batch("BEGIN").unwrap();
    assert_eq!(reader.query_row("SELECT count(*) FROM players", [], |row| row.get(0)), Ok(2));
    fs::remove_file(server.dir.path().join("scores.db-wal")).unwrap();
    karla.feed("n\n");
    server.logs("cannot save scores");
    reader.execute_batch("COMMIT").unwrap();
    server.logs("being saved again");
    assert_eq!(server.scores(), ONE_ROUND);
}

#[test]
fn a_key_that_is_lost_or_open_to_others_gets_a_warning_and_a_first_one_does_not() {
    use std::os::unix::fs::PermissionsExt;

    let mut server = Server::start(&[]);
    server.stop(&[]);
    assert!(!server.program.err.seen.concat().contains("WARN"));
    let key = server.dir.path().join("server.key");
    fs::set_permissions(&key, fs::Permissions::from_mode(0o644)).unwrap();
    server.start_again(&[], &[]);
    assert!(server.logs("WARN").contains("server.key is open to other users"));
    server.stop(&[]);
    fs::remove_file(key).unwrap();
    server.start_again(&[], &[]);
    assert!(server.logs("WARN").contains("warned of a different key"));
}

#[test]
fn a_log_level_that_is_none_gets_a_warning_and_the_usual_log() {
    let dir = tempfile::tempdir().unwrap();
    for (level, is_usable) in
        [("warning", false), ("a=b=c", false), ("WARN", true), ("x, off", true)]
    {
        let mut command =
            Program::command("tictactoe-server", dir.path(), &["--listen", "127.0.0.1:0"]);
        let mut server = Program::start(command.env("RUST_LOG", level));
        Server::address_of(&mut server);
        server.signal(rustix::process::Signal::TERM);
        let log = server.wait().err;
        assert_eq!([log.contains("RUST_LOG"), log.contains("stopped")], [!is_usable; 2], "{level}");
    }
}

#[test]
fn a_long_check_of_the_store_is_logged_and_obeys_sigterm() {
    let server = stopped_after_one_round();
    let endless = "DROP TABLE players;
        CREATE VIEW players (id, name, wins, draws, losses) AS
        WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up)
        SELECT n, n, n, n, n FROM up WHERE n < 0";
    Connection::open(server.store()).unwrap().execute_batch(endless).unwrap();
    let before = fs::read(server.store()).unwrap();
    let mut checking = Server::run_in(server.dir.path(), &["--listen", "127.0.0.1:0"]);
    checking.err.containing("checking the store");
    checking.signal(rustix::process::Signal::TERM);
    let exit = checking.wait();
    assert_eq!((exit.code, exit.out), (Some(0), vec![]));
    assert!(fs::read(server.store()).unwrap() == before);
}
