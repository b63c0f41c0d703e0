//! The load generator, at a size that only shows that it runs and that its own checks pass.

use std::process::Command;

fn figures(args: &[&str]) -> serde_json::Value {
    let mut bench = Command::new(env!("CARGO_BIN_EXE_bench"));
    let output = bench.args(args).arg("--json").env_remove("CARGO").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn it_compares_the_server_with_the_floor() {
    let figures = figures(&[
        "compare",
        "--passes=1",
        "--matches=2",
        "--seconds=2",
        "--warmup=0",
        "--pace=20",
    ]);
    for name in ["ours.moves_per_s", "floor.moves_per_s"] {
        assert!(figures[name].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn a_crowd_is_seated_and_resumes() {
    assert_eq!(figures(&["crowd", "--players=60"])["matches_resumed_and_finished"], 30.0);
}

#[test]
fn short_matches_come_and_go() {
    let figures = figures(&["churn", "--matches=30"]);
    let counts = ["rounds_stored", "matches_left_in_store", "sockets_left_open"];
    // One of the matches is between guests.
    assert_eq!(counts.map(|name| figures[name].as_f64().unwrap()), [29.0, 0.0, 0.0]);
}

#[test]
fn viewers_of_the_lobby_are_sent_lists_while_matches_play() {
    let figures = figures(&[
        "lobby",
        "--viewers=3",
        "--passes=1",
        "--matches=2",
        "--seconds=2",
        "--warmup=0",
        "--pace=20",
    ]);
    assert!(figures["lists_per_viewer_per_s"].as_f64().unwrap() > 0.0);
}

#[test]
fn idle_ssh_players_are_drawn_nothing() {
    let figures =
        figures(&["ssh", "--players=4", "--matches=1", "--seconds=1", "--warmup=0", "--pace=20"]);
    assert_eq!(figures["bytes_drawn_while_idle"], 0.0);
}

#[test]
fn bystanders_play_beside_clocks_and_redraws() {
    // On a busy machine, an unoptimised build draws the largest window so slowly that a probe times out.
    let figures = figures(&[
        "clocks",
        "--players=4",
        "--redrawing=2",
        "--columns=80",
        "--rows=24",
        "--seconds=1",
    ]);
    assert!(figures["beside_redraws.p50_ms"].as_f64().unwrap() > 0.0);
}

#[test]
fn entrants_play_a_tournament() {
    let figures = figures(&["tournament", "--entrants=4", "--seconds=6"]);
    assert!(figures["all.moves"].as_f64().unwrap() > 0.0);
}
