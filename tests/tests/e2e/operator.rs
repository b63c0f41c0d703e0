//! What the dedicated server gives its operator: its first lines, metrics and backups.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    path::Path,
    time::Instant,
};

use rusqlite::Connection;
use tempfile::TempDir;
use tictactoe_tests::programs::PATIENCE;

use crate::support::{
    Person, Program, Server, X_WINS, play,
    ssh::{WAITING, log_in, run},
};

#[test]
fn the_first_lines_say_what_runs_and_both_ways_to_play() {
    let mut server = Server::start(&[]);
    let (version, dir) = (env!("CARGO_PKG_VERSION"), server.dir.path().display());
    server.program.expect(&[
        &format!("Version {version}, with its data in {dir}"),
        &format!("To play: tictactoe join {}", server.address),
    ]);
    server.program.out.containing("To play with nothing installed: ssh -p ");
}

#[test]
fn the_public_address_is_printed_and_offered_with_its_own_port_or_the_real_one() {
    for public in ["games.example", "games.example:80"] {
        let mut server = Server::start(&["--public-address", public]);
        let (_, port) = public.split_once(':').or(server.address.split_once(':')).unwrap();
        server.program.expect(&[
            &format!("To play: tictactoe join games.example:{port}"),
            &format!("To play with nothing installed: ssh -p {port} games.example"),
        ]);
        run(async {
            let karla = log_in(&server.address, "karla", None).await?;
            let mut karla = karla.run("join --name Karla --room otter").await?;
            karla.wait_for_line(&format!("  ssh -tp {port} games.example join --room otter")).await
        });
    }
}

/// Scrapes until the page has all of `samples`, and returns it.
#[track_caller]
fn scrape_until(address: &str, samples: &[&str]) -> String {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let mut stream = TcpStream::connect(address).unwrap();
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
        let mut page = String::new();
        stream.read_to_string(&mut page).unwrap();
        if samples.iter().all(|sample| page.contains(&format!("\ntictactoe_{sample}\n"))) {
            return page;
        }
        assert!(Instant::now() < deadline, "no {samples:?} in:\n{page}");
    }
}

/// A server, and the address of its metrics.
fn server_with_metrics() -> (Server, String) {
    // The exporter cannot say which port it was given, and a free one may be taken meanwhile.
    for _ in 0..10 {
        let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let dir = TempDir::new().unwrap();
        let args = ["--listen", "127.0.0.1:0", "--metrics", &free.to_string()];
        let mut program = Server::run_in(dir.path(), &args);
        if program
            .err
            .find("a start", |line| line.contains("status") || line.contains("error"))
            .contains("status")
        {
            let address = Server::address_of(&mut program);
            let [flor, karla] = ["Flor", "Karla"].map(Person::new);
            return (Server { program, address, flor, karla, dir }, free.to_string());
        }
    }
    panic!("no port was free");
}

#[test]
fn metrics_follow_the_players_and_name_nobody() {
    let (server, metrics) = server_with_metrics();
    scrape_until(&metrics, &["players 0", "ssh_sessions 0", "rounds_total 0", "saving_works 1"]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, X_WINS);
    Person::new("Ana").run(&["watch", &server.address, "--match", "99"]).wait();
    run(async {
        let jo = log_in(&server.address, "jo", None).await?;
        let mut jo = jo.run("join --name Jo --room otter").await?;
        jo.wait_for_line(WAITING).await?;
        let page = scrape_until(
            &metrics,
            &[
                "players 3",
                "waiting_players 1",
                "matches 1",
                "ssh_sessions 1",
                "rounds_total 1",
                r#"refusals_total{reason="NoMatch"} 1"#,
            ],
        );
        assert!(page.contains("tictactoe_save_duration_seconds_bucket"), "{page}");
        assert!(!["Flor", "otter", "127.0"].iter().any(|word| page.contains(word)), "{page}");
        Ok(())
    });
    flor.feed("n\n").wait();
    scrape_until(&metrics, &["players 0", "matches 0", "ssh_sessions 0", "rounds_total 1"]);
}

#[test]
fn metrics_show_a_stuck_store_and_its_recovery() {
    let (server, metrics) = server_with_metrics();
    let other_program = Connection::open(server.store()).unwrap();
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    let _players = server.pair();
    scrape_until(&metrics, &["saving_works 0"]);
    drop(other_program);
    scrape_until(&metrics, &["saving_works 1"]);
}

#[test]
fn a_port_for_metrics_that_is_in_use_ends_the_server() {
    let first = Server::start(&[]);
    let dir = TempDir::new().unwrap();
    let args = ["--listen", "127.0.0.1:0", "--metrics", &first.address];
    Server::run_in(dir.path(), &args).wait().fails_with(&["--metrics", &first.address]);
}

fn backup(from: &Path, to: &Path) -> Program {
    Server::run_in(from, &["backup", to.to_str().unwrap()])
}

#[test]
fn a_backup_of_a_running_or_crashed_server_is_a_data_folder_with_its_key_and_scores() {
    let mut server = Server::start(&[]);
    let key = server.program.out.containing("Server fingerprint");
    let mut copy = TempDir::new().unwrap();
    for (has_crashed, scores) in [(false, "Flor 1-0-0"), (true, "Flor 2-0-0")] {
        let (mut flor, mut karla) = server.pair();
        play(&mut flor, &mut karla, X_WINS);
        flor.feed("n\n").wait();
        if has_crashed {
            server.crash(&[]);
        }
        backup(server.dir.path(), copy.path()).wait().ends_with(&[]);

        // What this server adds is left in a journal, which the next backup must not take over.
        let mut restored = Server::in_folder(copy, "127.0.0.1:0", &[]);
        restored.program.expect(&[&key]);
        assert_eq!(restored.scores()[0], scores);
        restored.assert_playable();
        restored.crash(&[]);
        copy = restored.dir;
    }
}

#[cfg(unix)]
#[test]
fn a_backup_is_private_and_leaves_an_older_store_in_its_version() {
    use std::os::unix::fs::PermissionsExt;

    use crate::support::ssh::FIXTURES;

    let [old, parent] = [(); 2].map(|()| TempDir::new().unwrap());
    for name in ["scores.db", "server.key"] {
        fs::copy(format!("{FIXTURES}/v1/{name}"), old.path().join(name)).unwrap();
    }
    let copy = parent.path().join("new");
    backup(old.path(), &copy).wait().ends_with(&[]);
    for name in [".", "scores.db", "server.key"] {
        assert_eq!(copy.join(name).metadata().unwrap().permissions().mode() & 0o077, 0, "{name}");
    }
    for dir in [old.path(), &copy] {
        let db = Connection::open(dir.join("scores.db")).unwrap();
        assert_eq!(db.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(1));
    }
}

#[test]
fn a_backup_that_is_refused_or_fails_keeps_the_last_one() {
    let (mut server, mut other) = (Server::start(&[]), Server::start(&[]));
    let [copy, empty] = [(); 2].map(|()| TempDir::new().unwrap());
    let (data, copy) = (server.dir.path().to_owned(), copy.path());
    backup(&data, copy).wait().ends_with(&[]);
    let files = || ["scores.db", "server.key"].map(|name| fs::read(copy.join(name)).unwrap());
    let last = files();

    backup(&data, &data.join(".")).wait().fails_with(&["the server's own store"]);
    backup(&data, other.dir.path()).wait().fails_with(&["is in use"]);
    backup(empty.path(), copy).wait().fails_with(&["there is no", "scores.db"]);
    other.crash(&[]);
    backup(other.dir.path(), copy).wait().fails_with(&["another server's key"]);
    fs::remove_file(other.dir.path().join("server.key")).unwrap();
    backup(&data, other.dir.path()).wait().fails_with(&["another server's key or store"]);
    server.crash(&[]);
    fs::write(data.join("scores.db-wal"), "").unwrap();
    for damage in ["", "no store"] {
        fs::write(server.store(), damage).unwrap();
        backup(&data, copy).wait().fails_with(&["scores.db is damaged"]);
    }
    assert!(files() == last);
    assert_eq!(fs::read_dir(copy).unwrap().count(), 3, "only those two and the lock");
}
