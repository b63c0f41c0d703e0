//! What the dedicated server gives its operator: its first lines, metrics and backups.

use std::{
    io::{Read, Write},
    net::TcpStream,
    time::Instant,
};

use rusqlite::Connection;
use tictactoe_tests::programs::PATIENCE;

use crate::support::{
    Person, Server, X_WINS, play,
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
        let dir = tempfile::TempDir::new().unwrap();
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
    let dir = tempfile::TempDir::new().unwrap();
    let args = ["--listen", "127.0.0.1:0", "--metrics", &first.address];
    Server::run_in(dir.path(), &args).wait().fails_with(&["--metrics", &first.address]);
}
