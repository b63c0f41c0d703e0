//! `kill -9` at random moments of play. `KILLS=2000` runs more.

use std::{env, sync::mpsc, thread};

use fastrand::Rng;
use rusqlite::Connection;
use tictactoe_protocol::{
    rules::Seat,
    wire::{ClientMessage, Opening, ServerMessage, Token, Wish},
};

use crate::support::{Key, Person, Raw, Server};

fn kills() -> u64 {
    env::var("KILLS").map_or(5, |kills| kills.parse().unwrap())
}

fn assert_sound(db: &Connection) {
    assert_eq!(db.query_row("PRAGMA integrity_check", [], |row| row.get(0)), Ok("ok".to_owned()));
}

/// Plays as fast as it can until the server dies. Returns the highest score that it saw.
fn play_until_killed(mut raw: Raw, seat: Seat, mut on_view: impl FnMut()) -> u64 {
    let mut rounds = 0;
    while let Some(message) = raw.receive() {
        let ServerMessage::View(view) = message else { continue };
        let (game, round) = (view.game, view.game.round());
        rounds = game.score().rounds();
        on_view();
        let intent = match game.board().successors().next() {
            Some((square, _)) => {
                ClientMessage::Move { round, number: game.board().move_number(), square }
            }
            None => ClientMessage::Rematch { round },
        };
        // Seat one asks first, so that no one asks twice.
        if game.awaits(seat) && (seat == Seat::One || !game.awaits(Seat::One)) {
            let _ = std::io::Write::write_all(&mut raw.stream, &Raw::frames(&[intent]));
        }
    }
    rounds
}

#[test]
fn after_kill_9_of_a_server_every_result_seen_is_stored_exactly_once() {
    let kills = kills();
    let mut server = Server::start(&[]);
    let mut players: Vec<_> =
        (0..4).flat_map(|_| <[Raw; 2]>::from(Raw::pair(&server.address))).collect();
    let tickets: Vec<_> = players.iter().map(|raw| (raw.key.clone(), raw.token)).collect();
    let mut known = [0; 4];
    for seed in 0..kills {
        let resume = |(key, token): &_| Raw::opening(&server.address, key, Opening::Resume(*token));
        players = tickets.iter().map(resume).collect();
        let (mut rng, (viewed, views)) = (Rng::with_seed(seed), mpsc::sync_channel(1));
        let seen: Vec<u64> = thread::scope(|scope| {
            let play = |(raw, seat): (Raw, &Seat)| {
                let (viewed, seat) = (viewed.clone(), *seat);
                scope.spawn(move || {
                    play_until_killed(raw, seat, || viewed.try_send(()).unwrap_or(()))
                })
            };
            let threads: Vec<_> =
                players.drain(..).zip(Seat::ALL.iter().cycle()).map(play).collect();
            views.iter().take(rng.usize(20..400)).for_each(drop);
            server.program.kill();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        server.start_again(&[], &[]);
        let db = Connection::open(server.store()).unwrap();
        assert_sound(&db);
        let counts = "SELECT wins_1 + wins_2 + m.draws,
                    (SELECT total(wins + draws + losses) FROM players WHERE id IN (player_1, player_2))
             FROM matches AS m ORDER BY id";
        let mut counts = db.prepare(counts).unwrap();
        let stored: Vec<(u64, f64)> =
            counts.query_map([], |row| row.try_into()).unwrap().flatten().collect();
        assert_eq!(stored.len(), 4, "seed {seed}");
        for ((&(rounds, in_totals), seen), before) in
            stored.iter().zip(seen.chunks(2)).zip(&mut known)
        {
            // One result may have been committed and not yet told.
            let told = seen[0].max(seen[1]).max(*before);
            assert!(
                (told..=told + 1).contains(&rounds),
                "seed {seed}: told {told}, stored {rounds}"
            );
            assert_eq!(in_totals, 2.0 * rounds as f64, "seed {seed}");
            *before = rounds;
        }
    }
    println!("{kills} kills, {} rounds", known.iter().sum::<u64>());
    assert!(known.iter().all(|&rounds| rounds > 0));
}

#[test]
fn after_kill_9_of_a_host_every_result_seen_is_stored_and_recorded_exactly_once() {
    let (flor, karla) = (Person::new("Flor"), Key::new());
    let start_host = || {
        let mut host = flor.play(&["host", "--listen", "127.0.0.1:0", "--first-move", "fixed"]);
        let address = Server::address_of(&mut host);
        host.expect(&["Waiting for an opponent."]);
        (host, address)
    };
    let ((mut host, mut address), mut earlier) = (start_host(), 0);
    for seed in 0..kills() {
        // Both take the first free square, so Flor wins every round.
        host.feed("1\n3\n5\n7\ny\n".repeat(1000));
        let (name, token) = ("Karla".parse().unwrap(), Token::random().unwrap());
        let friend = Raw::opening(
            &address,
            &karla,
            Opening::Seek { name, room: None, token, wish: Wish::Anyone },
        );
        let (viewed, views) = mpsc::sync_channel(1);
        let friend = thread::spawn(move || {
            play_until_killed(friend, Seat::Two, || viewed.try_send(()).unwrap_or(()))
        });
        views.iter().take(Rng::with_seed(seed).usize(1..60)).for_each(drop);
        host.kill();
        let told_host = host.wait().count("Flor wins.") as u64;
        let told = earlier + told_host.max(friend.join().unwrap());

        let record = flor.run(&["record", "--json"]).wait().out.concat();
        let record: serde_json::Value = serde_json::from_str(&record).unwrap();
        let recorded = record[0]["wins"].as_u64().unwrap_or(0);
        (host, address) = start_host();
        let db = Connection::open(flor.dir().join("scores.db")).unwrap();
        assert_sound(&db);
        let counts = "SELECT coalesce(sum(wins), 0), coalesce(sum(losses), 0),
            (SELECT coalesce(sum(low_wins + high_wins), 0) FROM rivalries),
            (SELECT count(*) FROM matches) FROM players";
        let stored: (u64, u64, u64, u64) = db.query_row(counts, [], |row| row.try_into()).unwrap();
        let rounds = stored.0;
        assert_eq!(stored, (rounds, rounds, rounds, 0), "seed {seed}");
        // One result may have been committed and not yet told.
        assert!((told..=told + 1).contains(&rounds), "seed {seed}: told {told}, stored {rounds}");
        // A result waits only briefly for the record, so on a busy disk the last may be missing there.
        let least = if told_host > 0 { earlier + told_host - 1 } else { 0 };
        assert!(
            (least..=rounds).contains(&recorded),
            "seed {seed}: {recorded} of {rounds} recorded"
        );
        earlier = rounds;
    }
    println!("{} kills, {earlier} rounds", kills());
    assert!(earlier > 0);
}
