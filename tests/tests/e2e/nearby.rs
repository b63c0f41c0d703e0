//! `tictactoe nearby` with the search turned off. The rest needs a network: see `.ci/networks`.

use crate::support::Program;

#[test]
fn a_search_that_is_turned_off_says_so_and_succeeds() {
    let dir = tempfile::tempdir().unwrap();
    for (args, line) in [
        (&["nearby"][..], "Nearby games are turned off by TICTACTOE_NEARBY."),
        (&["nearby", "--json"], "[]"),
    ] {
        let ended = Program::start(&mut Program::command("tictactoe", dir.path(), args)).wait();
        assert_eq!((ended.code, ended.out), (Some(0), vec![line.to_owned()]));
    }
}
