#![no_main]
//! `tournament.txt`, which a tournament resumes from.

use tictactoe_protocol::tournament::parse_standings;

libfuzzer_sys::fuzz_target!(|text: &str| {
    match parse_standings(text) {
        Ok(standings) => {
            let written: String = standings.iter().map(|row| format!("{row}\n")).collect();
            let again = parse_standings(&written).unwrap();
            assert_eq!(written, again.iter().map(|row| format!("{row}\n")).collect::<String>());
        }
        Err(problem) => {
            assert!(
                problem.starts_with("line ") && !problem.contains(char::is_control),
                "{problem:?}"
            );
        }
    }
});
