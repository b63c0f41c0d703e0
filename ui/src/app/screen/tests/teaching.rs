//! What the game teaches after a round, and the reasons that it gives to go on.

use super::*;
use crate::{solver::Level, testing::game};

const NAMES: [&str; 2] = ["Flor", "Karla"];

impl Fixture {
    /// Plays one round against the computer as well as can be, by its own hints.
    async fn play_a_round(mut self) -> Self {
        while self.play().session().game().unwrap().result().is_none() {
            self = self.after("t\n").await;
        }
        self
    }

    async fn against(level: Level) -> Self {
        let mut fixture = Self::menu().await;
        fixture.app.begin(command(&format!("computer --level {} --seed 1", level.name()))).await;
        fixture.changed().await.changed().await
    }
}

#[tokio::test(start_paused = true)]
async fn a_player_or_a_watcher_steps_through_a_finished_round_until_the_next_begins() {
    for (activity, seat) in [("join", Some(Seat::One)), ("watch", None)] {
        let mut screen =
            Fixture::at(activity, MatchInfo { seat, ..info(NAMES) }, game("14253")).await;
        for (keys, seen) in [
            ("←", "Move 4 of 5"),
            ("←←←←←←", "Move 0 of 5"),
            ("→", "Move 1 of 5"),
            ("→→→→→→", "Round 1"),
            ("←", "Move 4 of 5"),
        ] {
            screen = screen.after(keys).await;
            screen.shows(seen);
        }
        let mut next = screen.hear(ServerMessage::View(game("14253 ").into())).await;
        assert!(!next.text(80, 24).contains('█'));
    }
}

#[tokio::test(start_paused = true)]
async fn the_better_square_is_shown_only_on_the_board_as_it_was_then() {
    let mut screen = Fixture::local("14253").await;
    for labels in [[true, false], [true, false], [true, false], [true, true], [false, false]] {
        let text = screen.text(80, 24);
        assert_eq!(["4 oops", "5 better"].map(|label| text.contains(label)), labels, "{text}");
        screen = screen.after("←").await;
    }
}

#[tokio::test(start_paused = true)]
async fn three_wins_in_a_row_bring_the_offer_of_the_next_level() {
    let (mut screen, mut streak) = (Fixture::against(Level::Easy).await, 0);
    while streak < 3 {
        screen = screen.after("y").await.play_a_round().await;
        streak = if screen.text(80, 24).contains("Flor wins.") { streak + 1 } else { 0 };
        assert_eq!(screen.text(80, 24).contains("+: next level"), streak == 3);
    }
    screen.shows("Three wins in a row!");
    screen.after("+").await.shows("computer · medium").shows("Round 1");
}

#[tokio::test(start_paused = true)]
async fn a_draw_is_the_best_result_only_against_perfect() {
    Fixture::against(Level::Perfect).await.play_a_round().await.shows("a draw is the best");
    assert!(!Fixture::local("123584697").await.shows("Draw.").text(80, 24).contains("best"));
}

#[tokio::test(start_paused = true)]
async fn the_rules_go_after_the_first_round() {
    for (keys, has_rules) in [("1", true), ("14253y", false), ("14253na", false)] {
        let text = Fixture::local(keys).await.text(80, 24);
        assert_eq!(text.contains("Three in a row"), has_rules, "{text}");
    }
}
