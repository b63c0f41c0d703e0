//! SSH players whose link goes silent or whose ssh dies, on servers that are short of room.

use std::io::{Read, Write};

use crate::support::{
    Person, Proxy, Raw, Server,
    ssh::{WAITING, log_in, run, waiting_flor},
};

#[test]
fn a_guest_with_a_silent_link_is_away_and_then_plays_on_in_the_same_window() {
    run(async {
        let flor = Person::new("Flor");
        let mut host = flor.play(&["host", "--listen", "127.0.0.1:0"]);
        let link = Proxy::to(&Server::address_of(&mut host));
        host.expect(&[WAITING]).feed("1\n2\n3\n");
        let session = log_in(&link.address, "karla", None).await?;
        let mut karla = session.run_at_terminal("join --name Karla").await?;
        karla.wait_for("Flor plays 1").await?;
        karla.press("4").await?;
        karla.wait_for("Flor plays 2").await?;
        link.stall();
        host.expect(&["Karla lost the connection."]);
        link.repair();
        host.expect(&["Karla is back."]);
        karla.wait_for("Reconnected.").await?;
        karla.press("5").await?;
        host.expect(&["Karla plays 5.", "Flor wins."]);
        Ok(())
    });
}

#[test]
fn a_silent_link_is_not_taken_for_a_slow_player() {
    run(async {
        let server = Server::start(&["--turn-time", "6"]);
        let mut flor = waiting_flor(&server);
        let link = Proxy::to(&server.address);
        let mut karla =
            log_in(&link.address, "k", Some("ed25519")).await?.run("join --name Karla").await?;
        flor.feed("1\n2\n3\n");
        karla.press("4\n").await?;
        karla.wait_for_line("Flor plays 2.").await?;
        link.stall();
        flor.expect(&["Karla lost the connection."]);
        link.repair();
        karla.wait_for_line("Reconnected.").await?;
        karla.press("5\n").await?;
        flor.expect(&["Karla plays 5.", "Flor wins."]);
        Ok(())
    });
}

#[test]
fn her_place_is_kept_and_unfinished_logins_give_way() {
    run(async {
        let server = Server::start(&[]);
        let small = Server::start(&["--max-connections", "2"]);
        for (server, is_full) in [(server, false), (small, true)] {
            let mut flor = waiting_flor(&server);
            let link = Proxy::to(&server.address);
            let mut old =
                log_in(&link.address, "k", Some("ed25519")).await?.run("join --name Karla").await?;
            old.wait_for_line("You are Karla.").await?;
            link.cut();
            flor.expect(&["Karla lost the connection."]);

            let unfinished = Vec::from_iter((0..200).map(|_| {
                let mut socket = Raw::socket(&server.address);
                socket.write_all(b"SSH-").unwrap();
                socket.read_exact(&mut [0]).unwrap();
                socket
            }));
            if is_full {
                server.karla.join(&server.address).wait().fails_with(&["the server is full"]);
            }
            let mut karla = log_in(&server.address, "k", Some("ed25519")).await?.run("").await?;
            karla.wait_for_line("  1. return to Flor (as Karla)").await?;
            karla.press("1\n").await?;
            flor.expect(&["Karla is back."]);
            (&unfinished[0]).read_to_end(&mut Vec::new())?;
        }
        Ok(())
    });
}

#[test]
fn dead_connections_give_way_to_live_ones() {
    run(async {
        let server = Server::start(&["--max-connections", "16"]);
        let link = Proxy::to(&server.address);
        let mut sessions = Vec::new();
        for _ in 0..16 {
            let mut session =
                log_in(&link.address, "k", None).await?.run("computer --name K").await?;
            session.wait_for_line("Round 1: K [X] vs Computer [O]").await?;
            sessions.push(session);
        }
        link.go_dead();
        while sessions.len() < 32 {
            let mut session =
                log_in(&server.address, "k", None).await?.run("computer --name K").await?;
            // The server is full until it has noticed the silence.
            if session.wait_for_line("Round 1: K [X] vs Computer [O]").await.is_ok() {
                sessions.push(session);
            } else {
                assert!(String::from_utf8_lossy(&session.err).contains("the server is full"));
                tokio::time::sleep(std::time::Duration::from_millis(500)).await;
            }
        }
        Ok(())
    });
}

#[test]
fn a_player_who_returns_after_the_end_is_told_the_result_once() {
    run(async {
        let server = Server::start(&[]);
        let mut flor = waiting_flor(&server);
        let link = Proxy::to(&server.address);
        let join = async |address| {
            log_in(address, "k", Some("ed25519")).await?.run("join --name Karla").await
        };
        let old = join(&link.address).await?;
        old.press("4\n5\n").await?;
        flor.feed("1\n2\n").expect(&["Karla plays 5."]);
        link.cut();
        flor.expect(&["Karla lost the connection."]).feed("3\nn\n").wait();

        let mut karla = join(&server.address).await?;
        karla.wait_for_line("Flor wins.").await?;
        karla.wait_for_line("Champion: Flor").await?;
        assert_eq!(karla.wait_for_exit().await?, 0);
        join(&server.address).await?.wait_for_line(WAITING).await
    });
}
