//! A server that stops or crashes under its players.

use rustix::process::{Pid, Signal, kill_process};
use tictactoe_protocol::wire::Opening;
use tictactoe_tests::{
    programs,
    terminal::{CommandBuilder, Terminal},
};

use crate::support::{Person, Proxy, Raw, Server, X_WINS, play};

#[test]
fn after_sigterm_two_full_screens_go_on_from_the_same_move() -> anyhow::Result<()> {
    let mut server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let mut flor =
        server.flor.at_terminal(&["join", &link.address, "--name", "Flor", "--room", "a"]);
    flor.wait_for("Waiting for an opponent.")?;
    let karla =
        server.karla.at_terminal(&["join", &link.address, "--name", "Karla", "--room", "a"]);
    let mut players = [flor, karla];
    for (index, square) in X_WINS.chars().enumerate() {
        if index == 3 {
            server.stop(&[&link]);
            players.iter_mut().try_for_each(|player| player.wait_for("Reconnecting."))?;
            server.start_again(&[], &[&link]);
        }
        players[index % 2].wait_for("Your turn.")?;
        players[index % 2].press(&square.to_string())?;
        let told = if index == 4 { "Flor wins.".into() } else { format!("plays {square}.") };
        players.iter_mut().try_for_each(|player| player.wait_for(&told))?;
    }
    server.flor.play(&["join", &server.address, "--room", "a"]).wait().fails_with(&["full"]);
    Ok(())
}

#[test]
fn after_a_crash_the_match_keeps_its_score_and_starts_a_fresh_round_unasked() {
    let mut server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let (mut flor, mut karla) = server.pair_at([&link.address; 2]);
    play(&mut flor, &mut karla, X_WINS);
    server.crash(&[&link]);
    server.start_again(&[], &[&link]);
    for player in [&mut flor, &mut karla] {
        player.expect(&["Reconnected.", "Round 2: Karla [X] vs Flor [O]"]);
    }
    play(&mut karla, &mut flor, X_WINS);
    flor.expect(&["Score: Flor 1, Karla 1, draws 0"]);
    assert_eq!(server.scores().iter().filter(|row| row.ends_with("1-0-1")).count(), 2);
}

#[test]
fn a_round_that_a_crash_began_can_be_left_at_no_cost() {
    let mut server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let (mut flor, mut karla) = server.pair_at([&link.address; 2]);
    play(&mut flor, &mut karla, X_WINS);
    flor.expect(&["Play again? (y/n)"]);
    server.crash(&[&link]);
    server.start_again(&[], &[&link]);
    for player in [&mut flor, &mut karla] {
        player.expect(&["Round 2: Karla [X] vs Flor [O]"]);
    }
    play(&mut karla, &mut flor, "5");
    flor.feed("q\n").wait().ends_with(&["Rounds played: 1", "Champion: Flor"]);
    assert_eq!(server.scores(), ["Flor 1-0-0", "Karla 0-0-1"]);
}

#[test]
fn a_player_who_quits_while_reconnecting_is_told_that_the_round_may_count() {
    let server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let (mut flor, mut karla) = server.pair_at([&link.address, &server.address]);
    play(&mut flor, &mut karla, "51");
    link.cut();
    flor.expect(&["Reconnecting."]).signal(Signal::INT);
    flor.wait().ends_with(&[
        "The server was out of reach. The open round may count as a loss, though never at a host.",
        "Final score: Flor 0, Karla 0, draws 0",
        "Rounds played: 0",
        "Champion: none",
    ]);
}

#[cfg(target_os = "linux")]
#[test]
fn results_that_a_full_disk_has_lost_are_counted_for_everyone() {
    use rlimit::{INFINITY, Resource, prlimit};

    let mut server = Server::start(&["--first-move", "fixed"]);
    let link = Proxy::to(&server.address);
    let (mut flor, mut karla) = server.pair_at([&link.address; 2]);
    play(&mut flor, &mut karla, X_WINS);
    prlimit(server.program.id().cast_signed(), Resource::FSIZE, Some((0, INFINITY)), None).unwrap();
    for _ in 0..3 {
        play(flor.feed("y\n"), karla.feed("y\n"), X_WINS);
    }
    link.lead_to("");
    server.program.signal(Signal::TERM);
    server.program.wait().fails_with(&["3 results were lost"]);
    server.start_again(&[], &[&link]);
    for player in [&mut flor, &mut karla] {
        player.expect(&[
            "The server could not save 3 results, which are lost.",
            "Score: Flor 1, Karla 0, draws 0",
        ]);
    }
}

#[test]
fn a_seat_that_no_one_reclaims_is_freed_and_forfeits_nothing() {
    let mut server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let (mut flor, mut karla) = server.pair_at([&link.address; 2]);
    play(&mut flor, &mut karla, "51");
    server.stop(&[&link]);
    karla.kill();
    server.start_again(&["--grace", "5"], &[&link]);
    flor.expect(&["Reconnected.", "Karla left."])
        .wait()
        .ends_with(&["Rounds played: 0", "Champion: none"]);
    server.stop(&[]);
    let db = rusqlite::Connection::open(server.store()).unwrap();
    let rows = "SELECT (SELECT count(*) FROM matches) + (SELECT count(*) FROM players)";
    assert_eq!(db.query_row(rows, [], |row| row.get(0)), Ok(0));
}

#[test]
fn a_server_that_has_lost_its_store_tells_the_players_that_the_seat_is_gone() {
    let mut server = Server::start(&[]);
    let link = Proxy::to(&server.address);
    let (mut flor, mut karla) = server.pair_at([&link.address; 2]);
    play(&mut flor, &mut karla, X_WINS);
    server.stop(&[&link]);
    std::fs::remove_file(server.store()).unwrap();
    server.start_again(&[], &[&link]);
    flor.expect(&["Final score: Flor 1, Karla 0, draws 0"])
        .wait()
        .fails_with(&["the seat is gone"]);
}

#[test]
fn a_host_that_sleeps_until_the_friend_gives_up_wins_nothing() {
    let (flor, karla) = (Person::new("Flor"), Person::new("Karla"));
    let mut host = flor.play(&["host", "--listen", "127.0.0.1:0", "--grace", "2"]);
    let address = Server::address_of(&mut host);
    let mut friend = karla.join(&address);
    play(&mut host, &mut friend, "51");
    host.signal(Signal::STOP);
    assert_eq!(friend.wait().code, Some(1));
    host.signal(Signal::CONT);
    host.expect(&["Karla left."]).wait().ends_with(&["Rounds played: 0", "Champion: none"]);
}

#[test]
fn a_host_clears_its_match_from_before_a_crash_and_keeps_the_results_and_other_matches() {
    let mut server = Server::start(&[]);
    let _others = Raw::pair(&server.address);
    server.stop(&[]);
    let dir = server.dir.path().to_str().unwrap();
    let start_host = || server.flor.play(&["host", "--listen", "127.0.0.1:0", "--data-dir", dir]);
    let mut host = start_host();
    let mut friend = server.karla.join(&Server::address_of(&mut host));
    play(&mut host, &mut friend, X_WINS);
    host.kill();
    friend.kill();
    start_host().expect(&["Waiting for an opponent."]);
    let db = rusqlite::Connection::open(server.store()).unwrap();
    let left = "SELECT group_concat(name_1), (SELECT sum(wins) FROM players) FROM matches";
    assert_eq!(db.query_row(left, [], |row| row.try_into()), Ok(("One".to_owned(), 1)));
}

#[test]
fn sighup_does_not_stop_a_server_without_a_terminal() {
    let mut server = Server::start(&[]);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, "1425");
    server.program.signal(Signal::HUP);
    server.logs("ignoring SIGHUP");
    play(&mut flor, &mut karla, "3");
    karla.expect(&["Flor wins."]);
}

#[test]
fn sighup_stops_a_server_at_a_terminal_and_keeps_the_round() -> anyhow::Result<()> {
    let dir = tempfile::tempdir()?;
    let mut command = CommandBuilder::new(programs::path("tictactoe-server")?);
    command.args(["--listen", "127.0.0.1:0"]);
    command.env("TICTACTOE_DATA_DIR", dir.path());
    let mut server = Terminal::start(command, 200, 24)?;
    server.wait_for("Server fingerprint")?;
    let screen = server.screen().contents();
    let address = screen.lines().find_map(|line| line.strip_prefix("Listening on ")).unwrap();
    let (mut one, _two) = Raw::pair(address);
    one.mark(1, 1, 5);
    let game = one.game();
    kill_process(Pid::from_raw(server.process_id().unwrap().cast_signed()).unwrap(), Signal::HUP)?;
    assert!(server.wait_for_exit()?.success());
    let server = Server::in_folder(dir, "127.0.0.1:0", &[]);
    assert_eq!(Raw::opening(&server.address, &one.key, Opening::Resume(one.token)).game(), game);
    Ok(())
}
