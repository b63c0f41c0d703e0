//! Private rooms, watchers and the turn clock.

use tictactoe_protocol::{
    rules::Refusal,
    wire::{ClientMessage, Opening, Rejection, ServerMessage},
};

use crate::support::{Key, Person, Proxy, Raw, Server, play};

const WAITING: &str = "Waiting for an opponent.";
const WATCH: Opening = Opening::Watch { room: None, id: None };

#[test]
fn a_room_pairs_only_its_own_and_is_never_shown_or_logged() {
    let mut server = Server::start(&[]);
    let (other, address) = (Person::new("Other"), server.address.clone());
    let mut flor = server.flor.play(&["join", &address, "--room", "Otter"]);
    flor.expect(&[WAITING]);
    let mut public = other.join(&address);
    public.expect(&[WAITING]);
    let mut karla = server.karla.play(&["join", &address, "--room", " OTTER "]);
    karla.expect(&["Round 1: Flor [X] vs Karla [O]"]);
    other.play(&["join", &address, "--room", "otter"]).wait().fails_with(&["the room is full"]);
    other.run(&["watch", &address]).wait().fails_with(&["no match to watch"]);
    other.run(&["watch", &address, "--room", "otter"]).expect(&["Round 1: Flor [X] vs Karla [O]"]);
    flor.finish().ends_with(&["Champion: none"]);
    other.play(&["join", &address, "--room", "otter"]).expect(&[WAITING]);
    server.program.kill();
    assert!(!server.program.wait().err.to_lowercase().contains("otter"));
}

#[test]
fn a_host_with_a_room_invites_to_it_and_admits_no_one_else() {
    let (flor, karla) = (Person::new("Flor"), Person::new("Karla"));
    let mut host = flor.play(&["host", "--listen", "127.0.0.1:0", "--room", "Sea Otter"]);
    let address = Server::address_of(&mut host);
    host.expect(&[&format!(r#"  tictactoe join {address} --room "Sea Otter""#), WAITING]);
    karla.join(&address).wait().fails_with(&["not in that room", "--room"]);
    karla.play(&["join", &address, "--room", "sea otter"]).expect(&["You are Karla."]);
}

#[test]
fn codes_that_a_person_would_call_the_same_meet_on_a_server_and_at_a_host() {
    let (server, typed, retyped) = (Server::start(&[]), "Flor’s  otter\u{200B}", "flor's otter");
    let mut host = server.flor.play(&["host", "--listen", "127.0.0.1:0", "--room", typed]);
    let mut flor = server.flor.play(&["join", &server.address, "--room", typed]);
    for (address, first) in
        [(Server::address_of(&mut host), &mut host), (server.address.clone(), &mut flor)]
    {
        first.expect(&[WAITING]);
        let mut karla = server.karla.play(&["join", &address, "--room", retyped]);
        karla.expect(&["Round 1: Flor [X] vs Karla [O]"]);
        server
            .karla
            .run(&["watch", &address, "--room", retyped])
            .expect(&["Round 1: Flor [X] vs Karla [O]"]);
    }
}

#[test]
fn a_watcher_gets_the_newest_match_as_it_stands_and_follows_it_across_a_drop() {
    let server = Server::start(&[]);
    let _older = Raw::pair(&server.address);
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, "14");
    let link = Proxy::to(&server.address);
    let mut watcher = server.flor.run(&["watch", &link.address]);
    watcher.expect(&["Round 1: Flor [X] vs Karla [O]", "   X | 2 | 3", "   O | 5 | 6"]);
    let _newer = Raw::pair(&server.address);
    link.cut();
    play(&mut flor, &mut karla, "2");
    link.repair();
    watcher.expect(&["Reconnected.", "Flor plays 2."]);
    play(&mut karla, &mut flor, "53");
    karla.feed("n\n");
    let exit = watcher.expect(&["Flor wins.", "Karla left."]).finish();
    exit.ends_with(&["Rounds played: 1", "Champion: Flor"]);
    assert!(!exit.out.iter().any(|line| line.ends_with("(1-9):") || line.ends_with("(y/n)")));
    assert_eq!(exit.count("Flor plays 1."), 0);
}

#[test]
fn a_watcher_can_change_nothing() {
    let server = Server::start(&[]);
    let (mut one, _two) = Raw::pair(&server.address);
    let mut watcher = Raw::opening(&server.address, &one.key, WATCH);
    watcher.game();
    watcher.mark(1, 1, 5);
    assert_eq!(watcher.receive(), Some(ServerMessage::Refused(Refusal::NotAsked)));
    watcher.send(&[ClientMessage::Leave]);
    assert_eq!(watcher.receive(), None);
    one.mark(1, 1, 9);
    assert_eq!(one.game().board().moves(), [9.try_into().unwrap()]);
}

#[test]
fn a_watcher_who_does_not_read_is_dropped_while_play_goes_on() {
    let mut server = Server::start(&["--first-move", "fixed"]);
    let (mut one, mut two) = Raw::pair(&server.address);
    let mut watcher = Raw::opening(&server.address, &Key::new(), WATCH);
    watcher.game();
    socket2::SockRef::from(&watcher.socket).set_recv_buffer_size(1024).unwrap();
    let mut pinged = std::time::Instant::now();
    let dropped = (1..20_000).any(|round| {
        // It must go for not reading, and not for silence.
        if pinged.elapsed().as_secs() >= 1 {
            watcher.send(&[ClientMessage::Ping]);
            pinged = std::time::Instant::now();
        }
        Raw::play_round(&mut one, &mut two, round);
        Raw::rematch(&mut one, &mut two, round);
        server.program.err.has_said("stopped reading")
    });
    assert!(dropped);
}

#[test]
fn a_match_takes_64_watchers_and_only_those_are_logged_as_watching() {
    let (mut server, key) = (Server::start(&[]), Key::new());
    let _players = Raw::pair(&server.address);
    let watch = || Raw::opening(&server.address, &key, WATCH);
    let mut watchers: Vec<Raw> = vec![];
    for _ in 0..64 {
        watchers.push_mut(watch()).game();
        // On a busy machine, the first would otherwise be dropped for silence before the last has come.
        watchers.iter_mut().for_each(|watcher| watcher.send(&[ClientMessage::Ping]));
    }
    assert_eq!(watch().receive(), Some(ServerMessage::Rejected(Rejection::TooManyWatchers)));
    let elsewhere = Opening::Watch { room: "otter".parse().ok(), id: None };
    let refused = Raw::opening(&server.address, &key, elsewhere).receive();
    assert_eq!(refused, Some(ServerMessage::Rejected(Rejection::NoMatch)));
    server.logs("no match to watch");
    assert_eq!(server.program.err.seen.iter().filter(|line| line.contains("watching")).count(), 64);
}

#[test]
fn the_clock_ends_a_match_the_same_way_on_both_screens() {
    let server = Server::start(&["--turn-time", "4"]);
    let (mut idle, mut idlers_opponent) = server.pair();
    let (mut flor, mut karla) = server.pair();
    play(&mut flor, &mut karla, "51");
    flor.expect(&["2 seconds left."]);
    for player in [&mut flor, &mut karla] {
        player.expect(&["Karla wins: Flor ran out of time.", "Score: Flor 0, Karla 1, draws 0"]);
        player.wait().ends_with(&["Champion: Karla"]);
    }
    for player in [&mut idle, &mut idlers_opponent] {
        player
            .expect(&["Flor ran out of time."])
            .wait()
            .ends_with(&["Rounds played: 0", "Champion: none"]);
    }
}

#[test]
fn an_invisible_character_does_not_avoid_the_number_and_a_blank_name_is_shown() {
    let server = Server::start(&[]);
    for (name, shown) in [("Flor\u{200B}", "Flor\u{200B} (2)"), ("\u{115F}\u{1160}", "(blank)")] {
        let mut flor = server.flor.join(&server.address);
        flor.expect(&[WAITING]);
        let _other = Raw::join(&server.address, name);
        flor.expect(&[&format!("Round 1: Flor [X] vs {shown} [O]")]).finish();
    }
}
