//! The command line. Having a test here also makes `cargo test` build the program for the
//! end-to-end tests.
#![cfg(test)]

use std::process::Command;

#[test]
fn bad_usage_exits_2_and_names_the_flag() {
    for [flag, value] in [["--listen", "a:b"], ["--first-move", "random"]] {
        let server = env!("CARGO_BIN_EXE_tictactoe-server");
        let output = Command::new(server).args([flag, value]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(flag));
    }
}

#[test]
fn completions_know_the_commands_and_flags() {
    let output =
        Command::new(env!("CARGO_BIN_EXE_tictactoe-server")).args(["completions", "bash"]).output();
    let script = String::from_utf8(output.unwrap().stdout).unwrap();
    assert!(script.contains("forget") && script.contains("--max-connections"));
}
