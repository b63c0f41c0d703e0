use std::{io, sync::Arc};

use tictactoe_protocol::{config::Config, text::Destination};

use super::*;
use crate::testing::{CODE, host, own_addresses};

fn invite(listening: &str, own: &[&str]) -> Vec<String> {
    lines(&Invitation::new(listening.parse().unwrap(), None, &own_addresses(own)))
}

fn lines(invitation: &Invitation) -> Vec<String> {
    let line = |JoinCommands { join, reach, .. }| format!("{join} / {}", reach.unwrap_or_default());
    invitation.commands().into_iter().map(line).collect()
}

fn relayed(listen: Option<&str>, state: RelayState) -> Invitation {
    let listen = listen.map(|address| address.parse().unwrap());
    let options = Config { via: "bore.pub".parse().ok(), listen, ..Config::for_host(None) };
    Invitation::to_host(&host(options, Some(state)))
}

fn open(address: &str) -> RelayState {
    RelayState::Open(address.parse().unwrap())
}

#[test]
fn every_interface_lists_each_useful_address_with_its_name_and_reach() {
    let own = ["127.0.0.1", "::1", "fe80::1", "fd00::2", "fd00::3", "10.0.0.5", "203.0.113.9"];
    assert_eq!(
        invite("[::]:7339", &own),
        [
            "tictactoe join 203.0.113.9 / eth6, if the firewall allows it",
            "tictactoe join 10.0.0.5 / eth5, same network only",
            "tictactoe join fd00::2 / eth3, same network only",
        ]
    );
    assert_eq!(invite("0.0.0.0:7339", &own).len(), 2);
}

#[tokio::test]
async fn a_host_that_takes_only_its_own_network_offers_no_address_to_the_internet() {
    let invitation = Invitation::to_host(&host(Config::for_host(None), None));
    assert_eq!(lines(&invitation), ["tictactoe join 203.0.113.9 / eth0, same network only"]);
}

#[test]
fn the_machines_best_address_comes_first() {
    let lines = invite("[::]:7339", &["192.168.1.5", "172.17.0.1", "203.0.113.9"]);
    assert_eq!(lines[0], "tictactoe join 192.168.1.5 / eth0, same network only");
}

#[test]
fn another_port_is_shown_in_a_form_that_shells_accept() {
    assert_eq!(invite("[::1]:80", &[]), [r#"tictactoe join "[::1]:80" / this machine only"#]);
    assert_eq!(quoted("it's $5"), r"'it'\''s $5'");
}

#[test]
fn either_command_can_be_pasted_back_whatever_the_room() {
    for room in [
        "",
        "otter",
        "blue otter",
        "it's on!",
        "-x",
        "a\"b\\c $d `e` #f",
        "#1",
        "~ *",
        "a --room b",
        "李 ü",
    ] {
        for address in ["games.example:7339", "[fd00::2]:80"] {
            let mut invitation = Invitation::to_server(address.parse().unwrap(), room.parse().ok());
            invitation.has_ssh = true;
            let JoinCommands { ssh, join, .. } = invitation.commands().remove(0);
            for command in [ssh.unwrap(), join] {
                let (pasted_address, pasted_room) = read_pasted(&command);
                assert_eq!(pasted_address.parse::<Address>(), address.parse(), "{command}");
                assert_eq!(pasted_room, room, "{command}");
            }
        }
    }
    assert_eq!(read_pasted("host --room it's on"), ("host".into(), "it's on".into()));
    assert_eq!(read_pasted("ssh -p 80 karla@host"), ("host:80".into(), String::new()));
}

#[tokio::test]
async fn either_of_a_relays_lines_can_be_pasted_back_with_its_code() {
    for address in ["bore.pub:41234", "[2001:db8::9]:41234", "bore.pub:7339"] {
        let JoinCommands { ssh, join, .. } = relayed(None, open(address)).commands().remove(0);
        for command in [ssh.unwrap(), join] {
            let pasted = read_pasted(&command).0.parse::<Destination>();
            assert_eq!(pasted.unwrap(), format!("{CODE}@{address}").parse().unwrap(), "{command}");
        }
    }
}

#[tokio::test]
async fn a_relays_line_is_offered_only_while_it_works_and_ahead_of_the_direct_ones() {
    assert_eq!(relayed(None, RelayState::Opening).best_line(), None);
    let lost = relayed(None, RelayState::Lost(Arc::new(io::Error::other("it went silent"))));
    assert_eq!(lost.best_line(), None);
    assert_eq!(
        lost.trouble.unwrap(),
        "It went silent. Trying again. If a friend's ssh has ended, they type `reset`, and then their line."
    );
    assert_eq!(
        lines(&relayed(Some("7339"), open("bore.pub:41234"))),
        [
            format!("tictactoe join {CODE}@bore.pub:41234 / "),
            format!("tictactoe join {CODE}@203.0.113.9 / eth0, if the firewall allows it"),
        ]
    );
}

#[test]
fn a_screen_readers_command_asks_for_a_terminal_and_hands_its_flag_to_the_game() {
    for (room, command) in [
        (None, "ssh -tp 7339 192.168.1.5 -- --screen-reader"),
        ("otter".parse().ok(), "ssh -tp 7339 192.168.1.5 join --room otter --screen-reader"),
    ] {
        let mut invitation =
            Invitation::new("192.168.1.5:7339".parse().unwrap(), room.as_ref(), &[]);
        invitation.has_ssh = true;
        assert!(invitation.screen_reader_lines().unwrap().ends_with(command));
    }
}

#[tokio::test]
async fn a_relay_on_this_machine_is_marked_as_for_this_machine_only() {
    for address in ["localhost:41234", "127.0.0.1:41234"] {
        let line = format!("tictactoe join {CODE}@{address} / this machine only");
        assert_eq!(lines(&relayed(None, open(address))), [line]);
    }
}

#[test]
fn a_server_that_does_not_know_its_address_says_what_to_put_there() {
    let invitation = Invitation::to_server(Invitation::UNKNOWN_HOST.parse().unwrap(), None);
    let line = "tictactoe join this-server / replace this-server with the address that you used";
    assert_eq!(lines(&invitation), [line]);
}
