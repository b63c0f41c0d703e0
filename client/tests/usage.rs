//! The command line. Having a test here also makes `cargo test` build the program for the
//! end-to-end tests.
#![cfg(test)]

use std::process::{Command, Output};

fn run(args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tictactoe"));
    command.env("TICTACTOE_NEARBY", "off").args(args).output().unwrap()
}

fn refusal(args: &[&str]) -> String {
    let output = run(args);
    assert_eq!(output.status.code(), Some(2), "{args:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn bad_usage_exits_2_with_the_reason() {
    assert!(refusal(&["join", "a:b"]).contains("a port is a number"));
    assert!(refusal(&["join", "--name", " "]).contains("visible character"));
    assert!(refusal(&["host", "--first-move", "random"]).contains("alternate, fixed"));
    assert!(refusal(&["host", "--via", "7835"]).contains("a relay is a machine"));
    assert!(
        refusal(&["host", "--via", "127.0.0.1:0", "--room", "a"]).contains("cannot be used with")
    );
    assert!(refusal(&["join", "k7mq@127.0.0.1:0"]).contains("20 letters and digits"));
}

#[test]
fn a_name_with_control_characters_is_never_echoed() {
    for name in ["Eve\x1b[2J", "Eve\u{202E}", "Eve\n"] {
        let said = refusal(&["join", "--name", name]);
        assert!(said.contains("control") && !said.contains("Eve"), "{said:?}");
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let output = run(&["completions", shell]);
        let script = String::from_utf8(output.stdout).unwrap();
        assert!(script.contains("computer") && script.contains("turn-time"), "{shell}");
    }
}

#[test]
fn a_host_has_no_turn_clock_unless_it_asks_for_one() {
    let output = run(&["host", "-h"]);
    let help = String::from_utf8(output.stdout).unwrap();
    let words = Vec::from_iter(help.split_whitespace()).join(" ");
    assert!(words.contains("0 turns the clock off [default: 0]"), "{help}");
}
