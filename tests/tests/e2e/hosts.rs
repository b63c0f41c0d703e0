//! What a stranger gets from a host.

use tictactoe_protocol::wire::{Opening, Rejection, ServerMessage};

use crate::support::{
    Key, Person, Program, Proxy, Raw, Server, X_WINS, play,
    ssh::{WAITING, log_in, run},
};

fn host(flor: &Person, flags: &[&str]) -> (Program, String) {
    let mut host = flor.play(&[&["host", "--listen", "127.0.0.1:0"], flags].concat());
    let address = Server::address_of(&mut host);
    host.expect(&[WAITING]);
    (host, address)
}

#[test]
fn in_a_room_only_the_code_or_a_record_gets_anything() {
    run(async {
        let [flor, karla, stranger] = ["Flor", "Karla", "Stranger"].map(Person::new);
        let (mut host, address) = host(&flor, &["--room", "otter"]);
        let mut friend = karla.play(&["join", &address, "--room", "otter"]);
        play(&mut host, &mut friend, X_WINS);
        for command in ["scores", "lobby", "watch"] {
            stranger.run(&[command, &address]).wait().fails_with(&["not in that room"]);
        }
        for command in ["scores", "lobby", "computer", "local"] {
            let mut session = log_in(&address, "stranger", None).await?.run(command).await?;
            assert_eq!(session.wait_for_exit().await?, 1, "{command}");
            assert!(!String::from_utf8_lossy(&session.out).contains("Flor"));
        }
        for known in [&flor, &karla] {
            assert!(known.run(&["scores", &address]).wait().out[1].contains("Flor"));
        }
        Ok(())
    });
}

#[test]
fn a_host_takes_few_visitors_and_keeps_room_for_the_friend() {
    run(async {
        let [flor, karla] = ["Flor", "Karla"].map(Person::new);
        let (_host, address) = host(&flor, &[]);
        let mut visitors = Vec::new();
        loop {
            let mut visitor = log_in(&address, "v", None).await?.run("computer --name V").await?;
            if visitor.wait_for_line("Round 1: V [X] vs Computer [O]").await.is_err() {
                assert!(String::from_utf8_lossy(&visitor.err).contains("the server is full"));
                break;
            }
            visitors.push(visitor);
        }
        assert_eq!(visitors.len(), 27);
        let viewer = Raw::opening(&address, &Key::new(), Opening::Lobby { room: None }).receive();
        assert_eq!(viewer, Some(ServerMessage::Rejected(Rejection::ServerFull)));
        karla.join(&address).expect(&["Round 1: Flor [X] vs Karla [O]"]);
        Ok(())
    });
}

#[test]
fn the_host_is_told_of_ten_wrong_codes() {
    let flor = Person::new("Flor");
    let (mut host, address) = host(&flor, &["--room", "otter"]);
    for _ in 0..10 {
        let guess = Opening::Lobby { room: "seal".parse().ok() };
        let answer = Raw::opening(&address, &Key::new(), guess).receive();
        assert_eq!(answer, Some(ServerMessage::Rejected(Rejection::WrongRoom)));
    }
    host.err.containing("guessing your room code: 10 or more");
}

#[test]
fn a_lost_connection_never_loses_a_round_at_a_host_and_quitting_does() {
    for is_cut in [true, false] {
        let [flor, karla] = ["Flor", "Karla"].map(Person::new);
        let (mut host, address) = host(&flor, &["--grace", "0"]);
        let link = Proxy::to(&address);
        let mut friend = karla.join(&link.address);
        play(&mut host, &mut friend, "142");
        if is_cut {
            link.cut()
        } else {
            drop(friend.finish())
        }

        let rounds = u8::from(!is_cut);
        let exit = host.wait();
        assert_eq!(exit.count(&format!("Rounds played: {rounds}")), 1, "{:#?}", exit.out);
        assert_eq!(exit.count("Flor wins: Karla left."), usize::from(rounds));
        for command in ["scores", "record"] {
            let rows = flor.run(&[command, "--json"]).wait().out;
            assert_eq!(rows == ["[]"], is_cut, "{rows:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_visitor_who_comes_between_matches_waits_for_the_host_and_not_for_another() -> anyhow::Result<()>
{
    let [flor, karla, ana, bo] = ["Flor", "Karla", "Ana", "Bo"].map(Person::new);
    let mut host = flor.at_terminal(&["host", "--listen", "127.0.0.1:0", "--name", "Flor"]);
    host.wait_for("tictactoe join 127.0.0.1:")?;
    let screen = host.screen().contents();
    let address = screen.split_whitespace().find(|word| word.starts_with("127.0.0.1:")).unwrap();
    let mut friend = karla.join(address);
    friend.expect(&["Round 1: Flor [X] vs Karla [O]"]).signal(rustix::process::Signal::TERM);
    host.wait_for("Karla left")?;

    let mut first = ana.join(address);
    first.expect(&[WAITING]);
    host.wait_for("Ana")?;
    bo.join(address).wait().fails_with(&["the room is full", "someone is waiting for the host"]);
    let mut lobby = bo.at_terminal(&["lobby", address]);
    lobby.wait_for("No seat is free.")?;
    let shown = lobby.screen().contents();
    assert!(
        !["Ana", "Play", "Enter", "w: wait"].iter().any(|word| shown.contains(word)),
        "{shown}"
    );
    host.press("a")?;
    first.expect(&["Round 1: Ana [X] vs Flor [O]"]);
    Ok(())
}

#[test]
fn a_visitor_sees_only_the_hosts_row_and_their_own() {
    let [flor, karla, ana, stranger] = ["Flor", "Karla", "Ana", "Stranger"].map(Person::new);
    for friend in [&karla, &ana] {
        let (mut host, address) = host(&flor, &[]);
        let mut friend = friend.join(&address);
        play(&mut host, &mut friend, X_WINS);
        friend.finish();
        host.finish();
    }
    let (_host, address) = host(&flor, &[]);
    let views = [
        (&flor, &["Flor", "Ana", "Karla"][..]),
        (&karla, &["Flor", "Karla"]),
        (&stranger, &["Flor"]),
    ];
    for (asker, expected) in views {
        let scores = asker.run(&["scores", &address]).wait().out.join("\n");
        let mut lobby = asker.run(&["lobby", &address]);
        lobby.out.containing("Type a number");
        for text in [scores, lobby.out.seen.join("\n")] {
            let names = ["Flor", "Ana", "Karla"].into_iter().filter(|name| text.contains(name));
            assert_eq!(Vec::from_iter(names), expected, "{text}");
        }
    }
}

#[test]
fn nothing_is_stored_of_a_stranger_with_a_key_and_a_wrong_code() {
    run(async {
        let flor = Person::new("Flor");
        let (mut host, address) = host(&flor, &["--room", "otter"]);
        for (command, keys) in [
            ("join --plain", "Mallory\r"),
            ("join --room seal --name Mallory", ""),
            ("--plain", "Mallory\rseal\r"),
        ] {
            let session = log_in(&address, "m", Some("ed25519")).await?;
            let mut session = session.run_at_terminal(command).await?;
            session.press(keys).await?;
            assert_eq!(session.wait_for_exit().await?, 1, "{command}");
        }
        host.feed("1\n");
        let friend = Person::new("Karla");
        friend.play(&["join", &address, "--room", "otter"]).expect(&["You are Karla."]).finish();
        host.finish();
        let db = rusqlite::Connection::open(flor.dir().join("scores.db"))?;
        assert_eq!(db.query_row("SELECT count(*) FROM ssh_names", [], |row| row.get(0)), Ok(0));
        Ok(())
    });
}
