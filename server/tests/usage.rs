//! The command line. Having a test here also makes `cargo test` build the program for the
//! end-to-end tests.
#![cfg(test)]

use std::process::Command;

#[test]
fn bad_usage_exits_2_and_names_the_flag() {
    for [flag, value] in [
        ["--listen", "a:b"],
        ["--first-move", "random"],
        ["--public-address", "80"],
        ["--metrics", "on"],
    ] {
        let server = env!("CARGO_BIN_EXE_tictactoe-server");
        let output = Command::new(server).args([flag, value]).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(flag));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_flags_their_values_and_subcommands() {
    let script = r#"source <("$0" completions bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _tictactoe__server "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}""#;
    for (typed, offered) in [
        (&["--max"][..], "--max-connections"),
        (&["--first-move", ""], "alternate fixed"),
        (&["forget", "--d"], "--data-dir"),
    ] {
        let mut bash = Command::new("bash");
        bash.args(["-c", script, env!("CARGO_BIN_EXE_tictactoe-server"), "tictactoe-server"]);
        assert_eq!(
            String::from_utf8_lossy(&bash.args(typed).output().unwrap().stdout).trim(),
            offered
        );
    }
}
