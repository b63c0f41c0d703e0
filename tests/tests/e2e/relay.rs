//! Hosting through a relay, which here is a fake on loopback.

use std::{fs, io::Write, net::TcpStream};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tictactoe_tests::programs::PATIENCE;
use tokio::{io::AsyncReadExt, time::timeout};

use crate::support::{
    ClosedPort, Conduct, Person, Program, Relay, Server, X_WINS, play,
    ssh::{FIXTURES, WAITING, log_in, run},
};

const ROUND_1: &str = "Round 1: Flor [X] vs Karla [O]";

/// What a host's `tictactoe join` line holds.
#[derive(Debug, PartialEq)]
struct Line {
    code: String,
    address: String,
}

impl Line {
    fn next(host: &mut Program) -> Self {
        Self::of(&host.out.containing("tictactoe join "))
    }

    fn of(text: &str) -> Self {
        let target = text.split_whitespace().last().unwrap();
        let (code, address) = target.split_once('@').unwrap();
        Self { code: code.into(), address: address.into() }
    }

    fn target(&self) -> String {
        format!("{}@{}", self.code, self.address)
    }
}

fn host(flor: &Person, relay: &Relay, flags: &[&str]) -> (Program, Line) {
    let mut host = flor.play(&[&["host", "--via", &relay.address], flags].concat());
    let line = Line::next(&mut host);
    host.expect(&[WAITING]);
    (host, line)
}

#[test]
fn an_installed_friend_plays_watches_and_never_touches_the_list_of_servers() {
    let [flor, karla] = ["Flor", "Karla"].map(Person::new);
    let relay = Relay::start(Conduct::Proper);
    let (mut host, line) = host(&flor, &relay, &[]);
    let port = line.address.rsplit(':').next().unwrap();
    let ssh = format!("  ssh -p {port} {}@127.0.0.1", line.code);
    assert!(host.out.seen.contains(&ssh), "{:#?}", host.out.seen);
    // Reading this would be an error.
    let servers = karla.dir().join("servers.txt");
    fs::write(&servers, "damaged").unwrap();

    let mut friend = karla.join(&line.target());
    play(&mut host, &mut friend, X_WINS);
    karla.run(&["watch", &line.target()]).out.containing("Flor [X] vs Karla [O]");
    assert!(karla.run(&["lobby", &line.target(), "--json"]).wait().out[0].contains("Flor"));
    host.feed("n\n").wait().ends_with(&["Champion: Flor"]);
    friend.wait().ends_with(&["Champion: Flor"]);
    assert_eq!(fs::read_to_string(servers).unwrap(), "damaged");
    assert!(!karla.dir().join("settings.txt").exists());
}

#[test]
fn a_restart_of_the_relay_keeps_the_line_and_the_round() {
    let [flor, karla] = ["Flor", "Karla"].map(Person::new);
    let mut relay = Relay::start(Conduct::Proper);
    let (mut host, line) = host(&flor, &relay, &[]);
    let mut friend = karla.join(&line.target());
    play(&mut host, &mut friend, "14");
    relay.stop();
    host.err.containing("the relay was lost");
    friend.expect(&["Reconnecting."]);
    relay.restart(Conduct::Proper);
    assert_eq!(Line::next(host.expect(&["The relay is back."])), line);
    friend.expect(&["Reconnected."]);
    play(&mut host, &mut friend, "253");
    friend.expect(&["Flor wins."]);
}

#[test]
fn whoever_types_the_line_is_asked_their_name_and_only_that_takes_a_guests_seat_back() {
    run(async {
        let flor = Person::new("Flor");
        let relay = Relay::start(Conduct::Proper);
        let (mut host, line) = host(&flor, &relay, &[]);
        let join = async |name: &str| {
            let session = log_in(&line.address, &line.code, None).await?;
            let mut session = session.run_at_terminal("--plain").await?;
            session.wait_for_line("Your name:").await?;
            session.press(&format!("{name}\r")).await?;
            anyhow::Ok(session)
        };
        join("Karla").await?.wait_for_line(ROUND_1).await?;
        host.expect(&["Karla lost the connection."]);

        let mut other = join("Sam").await?;
        assert_eq!(other.wait_for_exit().await?, 1);
        let told = String::from_utf8([other.out, other.err].concat())?;
        let told = Vec::from_iter(told.split_whitespace()).join(" ");
        assert!(told.contains("the same name") && !told.contains("network"), "{told}");
        assert!(!told.contains("Karla"), "{told}");
        let _karla = join("Karla").await?;
        host.expect(&["Karla is back."]);
        Ok(())
    });
}

#[test]
fn after_a_restart_of_the_relay_the_same_ssh_line_takes_the_seat_back() {
    run(async {
        for key in [None, Some("ed25519")] {
            let flor = Person::new("Flor");
            let mut relay = Relay::start(Conduct::Proper);
            let (mut host, line) = host(&flor, &relay, &[]);
            let join = async || {
                log_in(&line.address, &line.code, key).await?.run("join --name Karla").await
            };
            let mut karla = join().await?;
            karla.wait_for_line(ROUND_1).await?;
            host.feed("1\n2\n3\n");
            karla.press("4\n").await?;
            karla.wait_for_line("Flor plays 2.").await?;

            relay.stop();
            host.expect(&["Karla lost the connection."]);
            relay.restart(Conduct::Proper);
            host.expect(&["The relay is back."]);
            let karla = join().await?;
            karla.press("5\n").await?;
            host.expect(&["Karla is back.", "Karla plays 5.", "Flor wins."]);
        }
        Ok(())
    });
}

#[test]
fn a_port_that_is_not_given_back_within_the_grace_time_makes_a_new_line() {
    let [flor, karla] = ["Flor", "Karla"].map(Person::new);
    let mut relay = Relay::start(Conduct::Proper);
    let (mut host, old) = host(&flor, &relay, &["--grace", "1"]);
    relay.restart(Conduct::PortsTaken);
    host.expect(&["The relay is back."]);
    host.out.containing("The old line no longer works");
    let new = Line::next(&mut host);
    assert!(new.code == old.code && new.address != old.address);
    karla.join(&new.target()).expect(&[ROUND_1]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn a_host_who_waits_for_the_old_port_is_told_that_the_relay_is_back() -> anyhow::Result<()> {
    let flor = Person::new("Flor");
    let mut relay = Relay::start(Conduct::Proper);
    let mut host = flor.at_terminal(&["host", "--name", "Flor", "--via", &relay.address]);
    host.wait_for("tictactoe join")?;
    relay.restart(Conduct::PortsTaken);
    host.wait_for("the relay answers")
}

#[test]
fn an_ssh_friend_whose_host_has_closed_is_told_that_the_line_will_change() {
    run(async {
        let flor = Person::new("Flor");
        let relay = Relay::start(Conduct::Proper);
        let (mut host, line) = host(&flor, &relay, &[]);
        let karla = log_in(&line.address, &line.code, None).await?;
        let mut karla = karla.run_at_terminal("join --name Karla").await?;
        karla.wait_for("Round 1").await?;
        host.feed("q\n");
        karla.wait_for("they will have a new line").await?;
        assert_eq!(karla.wait_for_exit().await?, 0);
        Ok(())
    });
}

#[test]
fn the_next_game_has_the_same_port_and_a_new_code() {
    let [flor, karla] = ["Flor", "Karla"].map(Person::new);
    let relay = Relay::start(Conduct::Proper);
    let (mut first, old) = host(&flor, &relay, &[]);
    first.kill();
    let (_second, new) = host(&flor, &relay, &[]);
    assert!(new.address == old.address && new.code != old.code);
    karla.join(&old.target()).wait().fails_with(&["Ask for the exact command"]);
}

#[test]
fn the_next_game_asks_for_the_port_that_the_relay_chose() {
    let flor = Person::new("Flor");
    let mut relay = Relay::start(Conduct::PortsTaken);
    let (mut first, old) = host(&flor, &relay, &[]);
    first.kill();
    relay.restart(Conduct::Proper);
    assert_eq!(host(&flor, &relay, &[]).1.address, old.address);
}

#[test]
fn a_stranger_at_the_port_is_sent_nothing() {
    let [flor, karla] = ["Flor", "Karla"].map(Person::new);
    let relay = Relay::start(Conduct::Proper);
    let (_host, line) = host(&flor, &relay, &[]);
    let mut stranger = Server::start(&[]);
    let misled = Line { address: stranger.address.clone(), ..line };
    karla.join(&misled.target()).wait().fails_with(&["does not fit the code"]);
    stranger.program.err.containing("handshake failed");
}

#[test]
fn a_friend_whose_host_has_gone_is_not_sent_to_their_own_network() {
    let [flor, karla] = ["Flor", "Karla"].map(Person::new);
    let relay = Relay::start(Conduct::Proper);
    let (relayed, line) = host(&flor, &relay, &["--grace", "2"]);
    let ana = Person::new("Ana");
    let mut direct = ana.play(&["host", "--listen", "127.0.0.1:0", "--grace", "2"]);
    let address = Server::address_of(&mut direct);
    let friends = [(relayed, line.target()), (direct, address)].map(|(mut host, target)| {
        let mut friend = karla.join(&target);
        friend.out.containing("Round 1");
        host.kill();
        friend
    });
    for mut friend in friends {
        friend.wait().fails_with(&["host or server still runs"]);
    }
    karla.join(&line.target()).wait().fails_with(&["nobody is hosting", "new line"]);
}

#[test]
fn each_failure_names_its_step_and_shows_no_line() {
    let closed = ClosedPort::new();
    let stranger = Server::start(&[]);
    let strangers_port = stranger.address.rsplit(':').next().unwrap().parse().unwrap();
    let says = |text: &str| Conduct::Says(text.into());
    let relays = [
        (says("{\"Challenge\":\"1\"}\0"), "wants a secret"),
        (
            says("{\"Error\":\"\\u001b[2J\\u202efull\\n\"}\0"),
            "no free port, and says \"?[2J?full?\"",
        ),
        (says("HTTP/1.1 400 Bad Request\0"), "not bore's protocol"),
        (says("{\"Hello\":0}\0"), "not bore's protocol"),
        (says(&" ".repeat(100_000)), "more than 256 bytes"),
        (says("{\"Hel"), "went silent"),
        (Conduct::Promises(closed.address.port()), "nothing gets through"),
        (Conduct::Promises(strangers_port), "leads to another key"),
    ]
    .map(|(conduct, step)| (Relay::start(conduct), step));
    let mut cases =
        vec![(closed.address.to_string(), "no relay answers there (connection refused)")];
    cases.extend(relays.iter().map(|(relay, step)| (relay.address.clone(), *step)));

    let hosts = Vec::from_iter(cases.into_iter().map(|(address, step)| {
        let flor = Person::new("Flor");
        (flor.play(&["host", "--via", &address]), address, step, flor)
    }));
    for (mut host, address, step, _flor) in hosts {
        let exit = host.wait();
        exit.fails_with(&[&format!("cannot host through {address}: "), step, "another relay"]);
        assert_eq!(exit.out, [""; 0]);
    }
}

#[test]
fn a_flood_of_visitors_is_cut_down_and_neither_ends_the_match_nor_shuts_out_the_friend() {
    // More than the host carries at once. Each takes four files here, with the relay's.
    const FLOOD: usize = 600;
    // A host has 200 sockets, and a few to spare.
    const KEPT: usize = 220;
    assert!(rlimit::increase_nofile_limit(8192).unwrap() > 5 * FLOOD as u64);
    let [flor, karla, ana] = ["Flor", "Karla", "Ana"].map(Person::new);
    let relay = Relay::start(Conduct::Proper);
    let (mut host, line) = host(&flor, &relay, &[]);
    let mut friend = karla.join(&line.target());
    play(&mut host, &mut friend, "14");

    // These never hang up, and SSH gives a login minutes.
    let flood = Vec::from_iter((0..FLOOD).map(|_| {
        let mut visitor = TcpStream::connect(&line.address).unwrap();
        visitor.write_all(b"SSH-2.0-flood\r\n").unwrap();
        visitor
    }));
    // A newcomer in the middle of the flood may give way like any other, so let it arrive first.
    run(async {
        let ends = flood.iter().map(async |visitor| {
            visitor.set_nonblocking(true)?;
            let mut visitor = tokio::net::TcpStream::from_std(visitor.try_clone()?)?;
            visitor.read_to_end(&mut Vec::new()).await
        });
        let cut_down = FuturesUnordered::from_iter(ends).take(FLOOD - KEPT).count();
        timeout(PATIENCE, cut_down).await?;
        Ok(())
    });
    ana.run(&["watch", &line.target()]).out.containing("Flor [X] vs Karla [O]");
    play(&mut host, &mut friend, "253");
    assert!(!friend.out.seen.contains(&"Reconnecting.".into()));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn the_menu_hosts_remembers_the_relay_copies_the_line_and_takes_it_back() -> anyhow::Result<()> {
    let [flor, karla] = ["Flor", "Karla"].map(Person::new);
    let mut relay = Relay::start(Conduct::Proper);
    let mut host = flor.at_terminal(&[]);
    host.wait_for("Host a match")?;
    host.press(&format!("1\t{}\r", relay.address))?;
    host.wait_for("tictactoe join")?;
    host.press("q")?;
    host.wait_for_exit()?;

    let mut host = flor.at_terminal(&[]);
    host.wait_for("Host a match")?;
    host.press("\r\r")?;
    host.wait_for("tictactoe join")?;
    relay.stop();
    host.wait_for("the relay was lost")?;
    relay.restart(Conduct::Proper);
    host.wait_for("passes the game on")?;
    host.press("l")?;
    // The clipboard gets "ssh -p", in base64.
    host.wait_for_bytes(b"\x1b]52;c;c3NoIC1w")?;

    let screen = host.screen().contents();
    let line = screen.lines().find(|line| line.contains("ssh -p")).unwrap();
    let mut friend = karla.at_terminal(&[]);
    friend.wait_for("Join")?;
    friend.press(&format!("2{line}\r"))?;
    host.wait_for("Karla")
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix pseudo-terminal")]
fn a_stored_relay_is_offered_in_the_hosts_form() -> anyhow::Result<()> {
    let flor = Person::new("Flor");
    let stored = fs::read_to_string(format!("{FIXTURES}/v3/choices.txt"))?;
    fs::write(flor.dir().join("choices.txt"), stored + "menu = Host via a relay\n")?;
    let mut menu = flor.at_terminal(&[]);
    menu.wait_for("› 1  Host a match")?;
    menu.press("\r")?;
    menu.wait_for("127.0.0.1:7000")?;
    drop(menu);

    let mut plain = flor.at_terminal(&["--plain"]);
    plain.press("1\rFlor\r\r")?;
    plain.wait_for("(Enter for 127.0.0.1:7000, or type none)")
}
