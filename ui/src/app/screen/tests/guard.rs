//! Input that was meant for a screen does not act on the screen that has replaced it.

use std::time::Duration;

use tictactoe_protocol::{rules::Ending, wire::Status};

use super::*;
use crate::testing::{TERMS, game};

const NAMES: [&str; 2] = ["Flor", "Karla"];

#[tokio::test(start_paused = true)]
async fn a_click_where_a_row_has_just_been_chooses_nobody() {
    let mut screen = Fixture::lobby(&[(1, "Ann"), (2, "Ben"), (3, "Cleo")]).await;
    let (column, row) = find(&screen.buffer(80, 24, COLOUR), "Ben");
    screen.list(&[(2, "Ben"), (3, "Cleo")]).shows("Ben");
    sleep(Duration::from_millis(200)).await;
    assert!(!screen.send(Event::Click(column, row)).await);

    let mut screen = screen.taken_in().await;
    screen.send(Event::Click(column, row)).await;
    assert_eq!(screen.join().pick, Pick::SeatOrAnyone(3));
}

#[tokio::test(start_paused = true)]
async fn a_click_on_a_row_that_has_stayed_put_acts_at_once() {
    let mut screen = Fixture::lobby(&[(1, "Ann"), (2, "Ben")]).await;
    screen.shows("Ben").list(&[(1, "Ann")]).click("  Ann").await;
    assert_eq!(screen.join().pick, Pick::SeatOrAnyone(1));
}

#[tokio::test(start_paused = true)]
async fn an_opponent_who_ends_the_practice_is_named_before_any_key_counts() {
    let status = ServerMessage::Status(Status { players: 4, ..Status::default() });
    let screen = Fixture::lobby(&[]).await.after("w").await;
    let mut screen = screen.hear(ServerMessage::Waiting(TERMS)).await.hear(status).await;
    screen.shows("4 players are here.");
    screen = screen.after("c5").await;
    screen.shows("Computer plays").shows("still waiting");
    screen = screen.hear(ServerMessage::Seated(info(NAMES))).await;
    screen = screen.hear(ServerMessage::View(game("").into())).await;
    assert!(screen.app.bell);
    for _ in 0..2 {
        sleep(Duration::from_millis(700)).await;
        screen = screen.after("1\n").await;
        assert!(screen.shows("Karla is here.").play().session().question().is_some());
    }
    screen = screen.changed().await;
    screen.shows("Your turn.");
    assert!(screen.after("1").await.play().session().question().is_none());
}

#[tokio::test(start_paused = true)]
async fn a_yes_to_a_question_that_has_just_lapsed_does_not_answer_the_next() {
    let asking = Fixture::seated(NAMES, game("14259")).await.after("q").await;
    let mut ended = asking.hear(ServerMessage::View(game("142596").into())).await.after("y").await;
    assert!(!ended.backend(80, 24, COLOUR).to_string().contains("lay again"));
    ended.taken_in().await.shows("Play again?");
}

#[tokio::test(start_paused = true)]
async fn a_menu_number_works_as_soon_as_the_match_has_been_left() {
    let mut left = game("51");
    left.forfeit(Ending::Left(Seat::One));
    let leaving = Fixture::seated(NAMES, game("51")).await.after("\x1by").await;
    leaving.hear(ServerMessage::View(left.into())).await.after("3").await.shows("Level");
    Fixture::local("5\x1by3").await.shows("Level");
}

#[tokio::test(start_paused = true)]
async fn keys_for_a_final_score_that_has_just_gone_do_nothing_in_the_lobby() {
    let mut over = game("14253");
    over.end(Ending::Left(Seat::Two));
    let screen = Fixture::lobby(&[]).await.after("\n").await;
    let screen = screen.hear(ServerMessage::Seated(info(NAMES))).await;
    let screen = screen.hear(ServerMessage::View(over.into())).await.changed().await;
    let screen = screen.after("\n\x1b").await;
    assert!(matches!(screen.app.page, Page::Lobby(_)));
    assert!(screen.after("q").await.app.outcome.is_some());
}

#[tokio::test(start_paused = true)]
async fn what_the_players_own_keys_have_changed_is_no_surprise() {
    let mut screen = Fixture::lobby(&[(1, "Ann"), (2, "Ben"), (3, "Cleo")]).await;
    screen.list(&[(2, "Ben"), (3, "Cleo")]).shows("Ben");
    let mut screen = screen.after("jjk\n").await;
    assert_eq!(screen.join().pick, Pick::SeatOrAnyone(2));
}

#[tokio::test(start_paused = true)]
async fn the_help_gives_way_to_an_opponent_and_its_closing_key_does_not_leave_the_match() {
    for keys in ["?", "c?"] {
        let screen = Fixture::lobby(&[]).await.after("w").await;
        let mut screen = screen.hear(ServerMessage::Waiting(TERMS)).await.after(keys).await;
        screen.shows(" Help ");
        screen = screen.hear(ServerMessage::Seated(info(NAMES))).await;
        screen = screen.hear(ServerMessage::View(game("").into())).await.after("\x1b").await;
        assert!(!screen.shows("Karla is here.").play().session().is_leaving());
    }
}

#[tokio::test(start_paused = true)]
async fn a_note_leaves_the_match_in_sight() {
    let mut screen = Fixture::seated(NAMES, game("")).await;
    screen.app.popup =
        Some(crate::app::screen::Popup::Warning(vec!["Nothing is remembered.".into()]));
    screen.shows("Nothing is remembered.").shows("Your turn.");
}

const BOUNCE: Duration = Duration::from_millis(170);

#[tokio::test(start_paused = true)]
async fn an_enter_that_comes_again_makes_no_move_until_there_has_been_a_pause() {
    let online = Fixture::lobby(&[]).await.after("\n").await;
    let online = online.hear(ServerMessage::Seated(info(NAMES))).await;
    let online = online.hear(ServerMessage::View(game("").into())).await;
    assert_moves_only_after_a_pause(online).await;
    assert_moves_only_after_a_pause(Fixture::menu().await.after("3\n").await).await;
}

async fn assert_moves_only_after_a_pause(mut screen: Fixture) {
    let enter = || Event::Key(KeyCode::Enter.into());
    screen.shows("Your turn.");
    for _ in 0..3 {
        sleep(BOUNCE).await;
        assert!(!screen.send(enter()).await);
    }
    sleep(3 * BOUNCE).await;
    assert!(screen.send(enter()).await);
}

#[tokio::test(start_paused = true)]
async fn a_double_click_on_an_answer_does_not_mark_the_square_behind_it() {
    let mut screen = Fixture::local("1\x1b").await;
    let (column, row) = find(&screen.buffer(80, 24, COLOUR), "No");
    screen.send(Event::Click(column, row)).await;
    screen.shows("Karla, your turn.");
    sleep(BOUNCE).await;
    assert!(!screen.send(Event::Click(column + 1, row)).await);
    screen.click("9").await;
    screen.shows("Karla plays 9.");
}
