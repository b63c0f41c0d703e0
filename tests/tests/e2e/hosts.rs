//! What a stranger gets from a host.

use tictactoe_protocol::wire::{Opening, Rejection, ServerMessage};

use crate::support::{
    Key, Person, Program, Raw, Server, X_WINS, play,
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
