//! Playing over SSH, through a client that needs no system package.

use std::{fs, path::Path};

use futures_util::FutureExt;
use russh::ChannelMsg;
use tempfile::TempDir;
use tictactoe_tests::ssh::Session;
use tictactoe_tests::ssh::Ssh;
use tokio::io::AsyncWriteExt;

use crate::support::{
    Person, Proxy, Server,
    ssh::{FIXTURES, WAITING, log_in, run, waiting_flor},
};

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

fn assert_restored(session: &Session) {
    let screen = session.screen();
    assert!(!(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste()));
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
}

#[test]
fn each_type_of_key_keeps_its_name_and_record_and_a_guest_keeps_none() {
    run(async {
        let server = Server::start(&[]);
        for kind in [Some("ed25519"), Some("ecdsa"), Some("rsa"), None] {
            let name = kind.unwrap_or("Visitor");
            for (wins, command) in [(1, format!("join --name {name}")), (2, "join".into())] {
                let mut flor = waiting_flor(&server);
                flor.feed("1\n2\n3\nn\n");
                let mut karla =
                    log_in(&server.address, "DOMAIN\\karla", kind).await?.run(&command).await?;
                karla.press("4\n5\n").await?;
                assert_eq!(karla.wait_for_exit().await?, 0);
                let out = text(&karla.out);
                if kind.is_none() && wins == 2 {
                    assert!(out.contains("Flor 1, Player ") && !out.contains("karla"), "{out}");
                    continue;
                }
                assert!(out.contains(&format!("Final score: Flor 1, {name} 0, draws 0\n")));
                if wins == 2 {
                    flor.expect(&[&format!("All time: Flor 1, {name} 0, draws 0")]);
                }
            }
        }
        let mut scores = server.scores();
        scores.sort();
        assert_eq!(scores, ["Flor 8-0-0", "ecdsa 0-0-2", "ed25519 0-0-2", "rsa 0-0-2"]);
        Ok(())
    });
}

#[test]
fn a_key_with_no_name_and_no_terminal_keeps_its_neutral_name() {
    run(async {
        let server = Server::start(&[]);
        let mut rounds = Vec::new();
        for _ in 0..2 {
            let mut flor = waiting_flor(&server);
            let mut karla =
                log_in(&server.address, "karla", Some("ed25519")).await?.run("join").await?;
            rounds.push(flor.out.containing("Round 1: Flor [X] vs Player "));
            flor.finish();
            karla.wait_for_exit().await?;
        }
        assert_eq!(rounds[0], rounds[1]);
        Ok(())
    });
}

#[test]
fn a_hosts_friend_is_asked_a_name_and_plays_on_the_full_screen() {
    run(async {
        let flor = Person::new("Flor");
        let mut host = flor.play(&["host", "--listen", "127.0.0.1:0"]);
        let address = Server::address_of(&mut host);
        host.out.containing(&format!("ssh -p {} 127.0.0.1", address.rsplit(':').next().unwrap()));
        host.expect(&[WAITING]).feed("1\n2\n3\n");
        let mut karla = log_in(&address, "karla", None).await?.run_at_terminal("").await?;
        karla.wait_for("Your name").await?;
        karla.press("\r").await?;
        for (seen, key) in [("Flor plays 1", "4"), ("Flor plays 2", "5"), ("Flor wins", "q")] {
            karla.wait_for(seen).await?;
            assert!(!karla.screen().contents().is_ascii(), "no locale means Unicode");
            karla.press(key).await?;
        }
        assert_eq!(karla.wait_for_exit().await?, 0);
        assert_restored(&karla);
        assert!(karla.screen().contents().contains("Final score: Flor 1, karla 0, draws 0"));
        Ok(())
    });
}

#[test]
fn a_hosts_room_needs_its_code_which_may_hold_a_quote() {
    run(async {
        let flor = Person::new("Flor");
        let mut host = flor.play(&["host", "--listen", "127.0.0.1:0", "--room", "it's on!"]);
        let address = Server::address_of(&mut host);
        host.expect(&[WAITING]);
        let mut piped = log_in(&address, "karla", None).await?.run("").await?;
        assert_eq!(piped.wait_for_exit().await?, 1);
        assert!(text(&piped.err).contains("--room"));
        let mut asked = log_in(&address, "karla", None).await?.run_at_terminal("").await?;
        asked.wait_for("Room code").await?;
        let _karla = log_in(&address, "karla", None).await?.run("join --room \"it's on!\"").await?;
        host.out.containing("Round 1: Flor [X] vs Player ");
        Ok(())
    });
}

#[test]
fn colour_and_unicode_follow_the_players_terminal() {
    run(async {
        let server = Server::start(&[]);
        for (variable, value, has_colour, is_ascii) in [
            ("LANG", "de_DE.UTF-8", true, false),
            ("LANG", "C", true, true),
            ("NO_COLOR", "1", false, false),
        ] {
            let session = log_in(&server.address, "karla", None).await?;
            session.channel.set_env(false, variable, value).await?;
            let mut karla = session.run_at_terminal("computer --name K").await?;
            karla.press("5").await?;
            karla.wait_for("Computer plays").await?;
            let cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
            let mut colours =
                cells.filter_map(|(row, column)| Some(karla.screen().cell(row, column)?.fgcolor()));
            assert_eq!(colours.any(|colour| colour != vt100::Color::Default), has_colour);
            assert_eq!(karla.out.is_ascii(), is_ascii);
        }
        Ok(())
    });
}

#[test]
fn anything_but_the_game_gets_a_usage_message_in_which_it_stays_text() {
    run(async {
        let (server, long) = (Server::start(&[]), "x".repeat(2049));
        for command in [
            "host",
            "join 127.0.0.1:1",
            "scores --data-dir x",
            "ls; id",
            "record",
            "join 'open",
            "\x1b[2J",
            &long,
        ] {
            let mut session =
                log_in(&server.address, "\x1b\u{202e}", None).await?.run(command).await?;
            assert_eq!(session.wait_for_exit().await?, 2, "{command}");
            let error = text(&session.err);
            assert!(error.contains("Usage:") && !error.contains('\x1b'), "{error}");
        }
        let mut flor = waiting_flor(&server);
        let _nameless = log_in(&server.address, "\x1b\u{202e}", None).await?.run("join").await?;
        flor.out.containing("Round 1: Flor [X] vs Player ");
        Ok(())
    });
}

#[test]
fn every_other_request_is_answered_with_a_no() {
    run(async {
        let server = Server::start(&[]);
        let mut session = log_in(&server.address, "karla", None).await?;
        session.channel.request_subsystem(true, "sftp").await?;
        session.channel.request_x11(true, false, "", "", 0).await?;
        session.channel.set_env(true, "PATH", "/").await?;
        session.channel.agent_forward(true).await?;
        for request in 0..4 {
            assert!(matches!(session.next().await, Some(ChannelMsg::Failure)), "{request}");
        }
        let (connection, port) =
            (&session.connection, server.address.rsplit(':').next().unwrap().parse()?);
        assert!(connection.channel_open_session().await.is_err());
        assert!(connection.channel_open_direct_tcpip("127.0.0.1", port, "", 0).await.is_err());
        assert!(connection.tcpip_forward("127.0.0.1", 0).await.is_err());
        assert_eq!(session.run("scores").await?.wait_for_exit().await?, 0);
        Ok(())
    });
}

#[test]
fn requests_and_key_exchanges_that_ssh_answers_itself_are_limited_too() {
    run(async {
        let server = Server::start(&[]);
        for is_key_exchange in [false, true] {
            let session = log_in(&server.address, "k", None).await?;
            let mut session = session.run_at_terminal("computer --name K").await?;
            session.wait_for("Round 1").await?;
            for _ in 0..400 {
                session.connection.send_keepalive(true).await?;
            }
            session.press("5").await?;
            session.wait_for("Computer plays").await?;

            // The flood goes on while the session ends, so it takes the connection's handle along.
            let spare = Ssh::connect(&server.address).await?.0;
            let connection = std::mem::replace(&mut session.connection, spare);
            let flood = tokio::spawn(async move {
                for _ in 0..1500 {
                    if is_key_exchange {
                        let _ = connection.rekey_soon().await;
                    }
                    let _ = connection.send_ping().await;
                }
            });
            assert_eq!(session.wait_for_exit().await?, 1, "{is_key_exchange}");
            flood.abort();
            assert!(session.screen().contents().contains("too many requests"));
        }
        Ok(())
    });
}

#[test]
fn a_flood_of_input_or_requests_ends_that_session_alone() {
    run(async {
        let server = Server::start(&[]);
        let (mut flor, mut karla) = server.pair();
        for excess in ["too much input", "too many requests"] {
            let mut session = log_in(&server.address, "k", None)
                .await?
                .run_at_terminal("computer --name K")
                .await?;
            session.wait_for("Round 1").await?;
            // Sending stalls or fails once the server has had enough.
            if excess.contains("input") {
                let mut keyboard = session.channel.make_writer();
                tokio::spawn(async move { keyboard.write_all(&vec![b'z'; 200_000]).await });
            } else {
                for _ in 0..1000 {
                    let _ = session.channel.set_env(false, "LANG", "C").await;
                    session.next().now_or_never();
                }
            }
            assert_eq!(session.wait_for_exit().await?, 1);
            let screen = session.screen().contents();
            assert!(screen.contains(excess), "no {excess:?} in: {screen}");
            assert_restored(&session);
        }
        crate::support::play(&mut flor, &mut karla, "14");
        Ok(())
    });
}

#[test]
fn a_large_window_is_drawn_in_its_middle_and_one_of_no_size_is_80_by_24() {
    run(async {
        let server = Server::start(&[]);
        for (columns, rows, (last_row, left)) in [
            (0, 0, (24, 2)),
            (100, 30, (30, 2)),
            (250, 80, (58, 77)),
            (65535, 65535, (32786, 32720)),
            (u32::MAX, u32::MAX, (24, 2)),
        ] {
            let session = log_in(&server.address, "k", None).await?;
            session.channel.request_pty(false, "xterm", columns, rows, 0, 0, &[]).await?;
            let mut session = session.run("computer --name K").await?;
            session.press("q").await?;
            assert_eq!(session.wait_for_exit().await?, 0);
            let reaches = |row| text(&session.out).contains(&format!("\x1b[{row};{left}H"));
            assert!(reaches(last_row) && !reaches(last_row + 1), "{columns}x{rows}");
        }
        Ok(())
    });
}

#[test]
fn a_key_takes_its_seat_back_from_a_dead_connection_even_one_that_closes_when_it_is_probed() {
    run(async {
        for closes in [false, true] {
            let server = Server::start(&[]);
            let (mut flor, link) = (waiting_flor(&server), Proxy::to(&server.address));
            let mut old =
                log_in(&link.address, "karla", Some("ed25519")).await?.run("join").await?;
            flor.feed("1\n2\n3\n");
            old.press("4\n").await?;
            old.wait_for_line("Flor plays 2.").await?;
            link.go_dead();
            let karla =
                log_in(&server.address, "karla", Some("ed25519")).await?.run("join").await?;
            if closes {
                link.wait_until_swallowed();
                link.close_server_ends();
            }
            karla.press("5\n").await?;
            flor.expect(&["Flor wins."]);
        }
        Ok(())
    });
}

#[cfg(unix)]
#[test]
fn a_stopping_server_restores_the_terminal_and_the_match_goes_on_after_the_restart() {
    run(async {
        let mut server = Server::start(&[]);
        let link = Proxy::to(&server.address);
        let mut flor = server.flor.join(&link.address);
        flor.expect(&[WAITING]).feed("1\n2\n3\n");
        for (seen, square) in [("Flor plays 1", "4"), ("Flor plays 2", "5")] {
            let session = log_in(&server.address, "karla", Some("ed25519")).await?;
            let mut karla = session.run_at_terminal("join --name Karla").await?;
            karla.wait_for(seen).await?;
            karla.press(square).await?;
            flor.expect(&[&format!("Karla plays {square}.")]);
            karla.wait_for(if square == "4" { "Flor plays 2" } else { "Flor wins" }).await?;
            server.stop(&[&link]);
            assert_eq!(karla.wait_for_exit().await?, 1);
            assert_restored(&karla);
            let screen = karla.screen().contents();
            assert!(screen.trim().starts_with("error: the server is restarting."), "{screen}");
            assert!(
                screen.contains("run the same command") && !screen.contains("Final"),
                "{screen}"
            );
            server.start_again(&[], &[&link]);
        }
        assert_eq!(server.scores(), ["Flor 1-0-0", "Karla 0-0-1"]);
        Ok(())
    });
}

#[cfg(unix)]
#[test]
fn in_plain_mode_too_a_stopping_server_says_only_that_it_restarts() {
    run(async {
        let mut server = Server::start(&["--grace", "0"]);
        let mut flor = server.flor.join(&server.address);
        flor.expect(&[WAITING]).feed("1\n");
        let mut karla =
            log_in(&server.address, "karla", None).await?.run("join --name Karla").await?;
        karla.wait_for_line("Karla [O], choose a square (1-9):").await?;
        let shown = karla.out.clone();
        server.stop(&[]);
        assert_eq!(karla.wait_for_exit().await?, 1);
        assert_eq!(String::from_utf8(karla.out)?, String::from_utf8(shown)?);
        let told = "error: the server is restarting. In a moment, run the same command again\n";
        assert_eq!(String::from_utf8(karla.err)?, told);
        Ok(())
    });
}

#[test]
fn no_ssh_turns_it_off() {
    run(async {
        let server = Server::start(&["--no-ssh"]);
        assert!(log_in(&server.address, "karla", None).await.is_err());
        server.assert_playable();
        Ok(())
    });
}

#[test]
fn a_version_2_store_opens_whole_and_a_stored_key_gives_the_same_host_key() {
    run(async {
        let dir = TempDir::new()?;
        for (version, name) in [("v2", "scores.db"), ("v1", "server.key")] {
            fs::copy(Path::new(FIXTURES).join(version).join(name), dir.path().join(name))?;
        }
        let mut server = Server::in_folder(dir, "127.0.0.1:0", &[]);
        server
            .program
            .expect(&["SSH fingerprint: SHA256:YXnFDuYIHwnGK06LpHfEoiwSznZAiDX/JOhB809GWnk"]);
        assert_eq!(server.scores(), ["ana 1-0-0"]);
        let _flor = waiting_flor(&server);
        let mut ana = log_in(&server.address, "other", Some("ed25519")).await?.run("join").await?;
        ana.wait_for_line("You are ana.").await
    });
}

#[test]
fn plain_mode_at_a_terminal_edits_lines_as_a_terminal_does() {
    run(async {
        let server = Server::start(&[]);
        let mut session =
            log_in(&server.address, "k", None).await?.run_at_terminal("local --plain").await?;
        session.press("no\x15\x1b[AFlor x \x17\x7f\rKé\x7f\x1bOParla\r").await?;
        session.wait_for("Round 1: Flor [X] vs Karla [O]").await
    });
}

#[test]
fn erasing_takes_whole_characters_off_the_line_and_cr_lf_is_one_enter() {
    run(async {
        let server = Server::start(&[]);
        let session = log_in(&server.address, "k", None).await?;
        let mut session = session.run_at_terminal("local --plain").await?;
        session.wait_for("Name of player 1:").await?;
        session.press("世蓮蓮e\u{301}\x7f\x7f\x7f\x7fAl\r\n").await?;
        session.wait_for("Name of player 2:").await?;
        assert!(session.screen().contents().lines().any(|line| line.trim() == "Al"));
        session.press("Bo\r\n").await?;
        session.wait_for("\nName of player 2:\nBo\nRound 1: Al [X]").await
    });
}

#[test]
fn play_goes_on_while_the_window_is_dragged() {
    run(async {
        let server = Server::start(&[]);
        let session = log_in(&server.address, "k", None).await?;
        let mut session = session.run_at_terminal("local --name A --name B").await?;
        session.wait_for("Round 1").await?;
        for step in 0..3000 {
            session.channel.window_change(79 + step % 2, 24, 0, 0).await?;
            session.next().now_or_never();
        }
        session.press("5").await?;
        session.wait_for("A plays 5.").await
    });
}
