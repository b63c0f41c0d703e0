//! SSH players with no key.

use anyhow::Result;
use serde_json::{Value, json};
use tictactoe_tests::ssh::{Session, Ssh};
use tokio::net::TcpSocket;

use crate::support::{
    Person, Program, Proxy, Server,
    ssh::{WAITING, log_in, run, waiting_flor},
};

/// Flor leads by a round, and Karla has opened the second.
async fn in_round_two(flor: &mut Program, address: &str) -> Result<Session> {
    let karla = log_in(address, "pupil", None).await?.run("join --name Karla").await?;
    karla.press("4\n5\ny\n9\n").await?;
    flor.feed("1\n2\n3\ny\n").expect(&["Karla plays 9."]);
    Ok(karla)
}

async fn assert_back(session: Session) -> Result<Session> {
    let mut karla = session.run_at_terminal("join --plain").await?;
    karla.wait_for("Your name (Enter for pupil)").await?;
    karla.press("karla\r").await?;
    for line in ["You are Karla.", "Score: Flor 1, Karla 0, draws 0", "Karla plays 9."] {
        karla.wait_for_line(line).await?;
    }
    Ok(karla)
}

#[test]
fn the_seat_waits_for_the_same_address_user_and_name_and_for_no_other() {
    run(async {
        for is_noticed in [true, false] {
            let server = Server::start(&[]);
            let mut flor = waiting_flor(&server);
            let link = Proxy::to(&server.address);
            let _old = in_round_two(&mut flor, &link.address).await?;
            if is_noticed {
                link.cut();
                flor.expect(&["Karla lost the connection."]);
            } else {
                link.go_dead();
            }

            let mut others = vec![log_in(&server.address, "teacher", None).await?];
            // Only Linux answers on all of 127.0.0.0/8.
            if cfg!(target_os = "linux") {
                let socket = TcpSocket::new_v4()?;
                socket.bind("127.0.0.2:0".parse()?)?;
                let stream = socket.connect(server.address.parse()?).await?;
                others.push(Ssh::over(stream).await?.log_in("pupil", None).await?);
            }
            for other in others {
                other.run("join --wait --name Karla").await?.wait_for_line(WAITING).await?;
            }

            let _karla = assert_back(log_in(&server.address, "pupil", None).await?).await?;
            flor.expect(&["Karla is back."]);
        }
        Ok(())
    });
}

/// A machine whose ssh has died in an outage resets the old connection when it next hears on it.
#[test]
fn an_old_connection_that_closes_when_it_is_probed_gives_up_its_seat() {
    run(async {
        let server = Server::start(&[]);
        let mut flor = waiting_flor(&server);
        let link = Proxy::to(&server.address);
        let mut old = in_round_two(&mut flor, &link.address).await?;
        old.wait_for_line("Karla plays 9.").await?;
        link.go_dead();

        let session = log_in(&server.address, "pupil", None).await?;
        let reset = std::thread::spawn(move || {
            link.wait_until_swallowed();
            link.close_server_ends();
        });
        let _karla = assert_back(session).await?;
        reset.join().unwrap();
        Ok(())
    });
}

#[cfg(unix)]
#[test]
fn the_seat_waits_through_a_restart_and_the_store_holds_no_address_or_user() {
    run(async {
        let mut server = Server::start(&[]);
        let link = Proxy::to(&server.address);
        let mut flor = server.flor.join(&link.address);
        flor.expect(&[WAITING]);
        let _old = in_round_two(&mut flor, &server.address).await?;
        server.stop(&[&link]);
        let stored = String::from_utf8_lossy(&std::fs::read(server.store())?).into_owned();
        assert!(stored.contains("Karla") && !stored.contains("pupil") && !stored.contains("127.0"));

        server.start_again(&[], &[&link]);
        let _karla = assert_back(log_in(&server.address, "pupil", None).await?).await?;
        flor.feed("1\n").expect(&["Flor plays 1."]);
        assert_eq!(server.scores(), ["Flor 1-0-0"]);
        Ok(())
    });
}

#[test]
fn guests_who_share_an_address_and_a_user_are_asked_their_names_and_offered_no_others() {
    run(async {
        let server = Server::start(&[]);
        let mut flor = waiting_flor(&server);
        let link = Proxy::to(&server.address);
        let _old = in_round_two(&mut flor, &link.address).await?;
        link.cut();
        flor.expect(&["Karla lost the connection."]);
        let mut sam = log_in(&server.address, "pupil", None).await?.run_at_terminal("join").await?;
        sam.wait_for("Your name").await?;
        assert!(!sam.screen().contents().contains("Karla"));

        let lobby = log_in(&server.address, "pupil", None).await?;
        let mut lobby = lobby.run("lobby --name Karla").await?;
        lobby.wait_for("watch Flor and Karla").await?;
        assert!(!String::from_utf8_lossy(&lobby.out).contains("return to"));
        let session = log_in(&server.address, "pupil", None).await?;
        let mut karla = session.run_at_terminal("join --plain").await?;
        karla.wait_for("Your name (Enter for pupil)").await?;
        karla.press("KARLA\r").await?;
        flor.expect(&["Karla is back."]);
        Ok(())
    });
}

#[test]
fn on_a_host_a_guest_is_known_by_name_and_never_gets_a_keys_record() {
    run(async {
        let flor = Person::new("Flor");
        let days = [
            ("anna", None, "Karla", None),
            ("berta", Some("ed25519"), "Karla", None),
            ("clara", None, "karla", Some("All time: Flor 2, karla 0, draws 0")),
        ];
        for (user, key, name, all_time) in days {
            let mut host = flor.play(&["host", "--listen", "127.0.0.1:0"]);
            let address = Server::address_of(&mut host);
            host.expect(&[WAITING]).feed("1\n2\n3\nn\n");
            let mut karla =
                log_in(&address, user, key).await?.run(&format!("join --name {name}")).await?;
            karla.press("4\n5\n").await?;
            karla.wait_for_exit().await?;
            for seen in [host.wait().out.join("\n"), String::from_utf8(karla.out)?] {
                assert_eq!(seen.lines().rfind(|line| line.starts_with("All time")), all_time);
            }
        }

        let record: Value = serde_json::from_str(&flor.run(&["record", "--json"]).wait().out[0])?;
        let row = |name, wins| json!({"opponent": name, "wins": wins, "draws": 0, "losses": 0});
        assert_eq!(record, json!([row("karla (guest)", 2), row("Karla", 1)]));
        let mut host = flor.play(&["host", "--listen", "127.0.0.1:0"]);
        let table = flor.run(&["scores", &Server::address_of(&mut host)]).wait().out;
        assert!(table[3].contains("karla (guest)") && !table[2].contains("guest"), "{table:?}");
        Ok(())
    });
}

#[test]
fn a_hosts_guest_is_told_who_waits_and_must_type_a_name_in_place_of_guest() {
    run(async {
        let flor = Person::new("Flor");
        let mut host = flor.play(&["host", "--listen", "127.0.0.1:0", "--room", "otter"]);
        let address = Server::address_of(&mut host);
        host.expect(&[WAITING]);
        let enter =
            async |command| log_in(&address, "guest", None).await?.run_at_terminal(command).await;

        let mut stranger = enter("").await?;
        stranger.wait_for("Your name keeps your seat").await?;
        assert!(!stranger.screen().contents().contains("Flor"));
        enter("join --room otter").await?.wait_for("Flor is waiting for you.").await?;

        let mut karla = enter("join --room otter --plain").await?;
        karla
            .wait_for_line(
                "Flor is waiting for you. Your name keeps your seat and your score here.",
            )
            .await?;
        karla.wait_for_line("Your name:").await?;
        karla.press("\rKarla\r").await?;
        host.expect(&["Round 1: Flor [X] vs Karla [O]"]);
        Ok(())
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_guest_who_returns_from_a_new_address_is_told_why_the_seat_is_not_given() {
    run(async {
        let flor = Person::new("Flor");
        let mut host = flor.play(&["host", "--listen", "127.0.0.1:0"]);
        let address = Server::address_of(&mut host);
        host.expect(&[WAITING]);
        drop(in_round_two(&mut host, &address).await?);
        host.expect(&["Karla lost the connection."]);

        let socket = TcpSocket::new_v4()?;
        socket.bind("127.0.0.2:0".parse()?)?;
        let moved = Ssh::over(socket.connect(address.parse()?).await?).await?;
        let mut karla = moved.log_in("pupil", None).await?.run("join --name Karla").await?;
        assert_eq!(karla.wait_for_exit().await?, 1);
        assert!(String::from_utf8(karla.err)?.contains("on the same network"));
        Ok(())
    });
}

#[test]
fn a_client_that_insists_on_a_password_is_let_in() {
    run(async {
        let server = Server::start(&[]);
        let Ssh(mut connection) = Ssh::connect(&server.address).await?;
        assert!(connection.authenticate_password("karla", "").await?.success());
        Ok(())
    });
}

#[test]
fn a_terminals_own_start_up_script_is_no_command() {
    run(async {
        let server = Server::start(&[]);
        let script =
            format!("\nexport TERM_PROGRAM='WarpTerminal'\n{}", "test -n \"$x\n".repeat(500));
        let mut session =
            log_in(&server.address, "k", None).await?.run_at_terminal(&script).await?;
        session.wait_for("Lobby").await
    });
}
