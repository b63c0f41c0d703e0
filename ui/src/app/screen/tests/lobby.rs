//! The lobby's page, waiting, and what players say.

use tictactoe_protocol::{
    rules::Ending,
    wire::{Phrase, Rejection, Wish},
};

use super::*;
use crate::{
    error::Error,
    testing::{TERMS, game},
};

const NAMES: [&str; 2] = ["Flor", "Karla"];

#[tokio::test(start_paused = true)]
async fn enter_at_the_start_plays_anyone_whatever_is_listed() {
    for rows in [&[][..], &[(1, "Jo Kim")], &[(1, "Ana"), (2, "Jo Kim")]] {
        let mut screen = Fixture::lobby(rows).await.after("\n").await;
        assert_eq!(screen.join().pick, Pick::Wish(Wish::Anyone));
    }
}

#[tokio::test(start_paused = true)]
async fn the_selection_stays_on_its_row_as_others_come_and_go() {
    let mut screen =
        Fixture::lobby(&[(1, "Ana"), (2, "Sam"), (3, "Jo Kim")]).await.after("↓↓").await;
    screen.shows("› Sam").list(&[(2, "Sam"), (4, "Lee"), (1, "Ana Bo")]).shows("› Sam");
    screen.list(&[(4, "Lee"), (1, "Ana Bo"), (2, "Sam Cy")]).shows("› Play");
}

#[tokio::test(start_paused = true)]
async fn a_click_takes_that_seat_and_one_who_comes_second_gets_another_opponent() {
    let mut screen = Fixture::lobby(&[(1, "Ana"), (2, "Sam")]).await;
    screen.click("Sam").await;
    assert_eq!(screen.join().pick, Pick::SeatOrAnyone(2));
    let mut screen =
        screen.learn(play::MatchEvent::Failed(Error::Rejected(Rejection::SeatTaken))).await;
    screen.shows("That seat is gone, so you get another opponent.");
    assert_eq!(screen.join().pick, Pick::Wish(Wish::Anyone));
}

#[tokio::test(start_paused = true)]
async fn a_name_that_is_changed_in_the_lobby_is_played_under_and_remembered() {
    let mut screen = Fixture::lobby(&[]).await;
    screen.shows("you are Flor");
    let mut screen = screen.after("nBo\x1bnAda\n").await;
    screen.list(&[]).shows("you are Ada");
    assert_eq!(screen.services.memory.settings().unwrap().name, "Ada".parse().ok());
    let mut screen = screen.after("\n").await;
    assert_eq!(screen.join().name, "Ada".parse().ok());
}

#[tokio::test(start_paused = true)]
async fn after_a_match_a_player_goes_back_to_the_lobby_and_a_watcher_on_to_the_next() {
    let mut over = game("14253");
    over.end(Ending::Left(Seat::Two));
    for (row, seat) in [("Karla", Some(Seat::One)), ("Flor Karla", None)] {
        let screen = Fixture::lobby(&[(1, row)]).await.after("↓\n").await;
        let screen = screen.hear(ServerMessage::Seated(MatchInfo { seat, ..info(NAMES) })).await;
        let mut screen = screen.hear(ServerMessage::View(over.into())).await;
        screen.shows("Champion: Flor");
        let change = screen.app.page.next_change().await;
        screen.app.follow(change).await;
        if seat.is_none() {
            assert!(matches!(screen.play().launcher.matchup, Matchup::Watch { id: None, .. }));
            screen =
                screen.learn(play::MatchEvent::Failed(Error::Rejected(Rejection::NoMatch))).await;
        }
        assert!(matches!(&screen.app.page, Page::Lobby(lobby) if lobby.note.is_none()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_phrase_is_shown_unless_muted() {
    let nice = || ServerMessage::Said(Seat::Two, Phrase::NiceMove);
    let mut screen = Fixture::seated(NAMES, game("51")).await.hear(nice()).await;
    screen.shows("Karla says: Nice move.");
    screen = screen.after("m").await.hear(nice()).await;
    assert_eq!(screen.shows("m: unmute").play().news.phrases, BySeat([None; 2]));
}

#[tokio::test(start_paused = true)]
async fn the_bell_rings_when_the_opponent_drops_or_leaves() {
    let mut left = game("51");
    left.forfeit(Ending::Left(Seat::Two));
    let away = View { away: BySeat([false, true]), ..game("51").into() };
    for (view, rings) in [(game("512").into(), false), (away, true), (left.into(), true)] {
        let mut screen = Fixture::seated(NAMES, game("51")).await;
        screen.app.bell = false;
        assert_eq!(screen.hear(ServerMessage::View(view)).await.app.bell, rings);
    }
}

#[tokio::test(start_paused = true)]
async fn enter_just_after_the_selected_seat_went_does_not_choose_another() {
    let mut screen = Fixture::lobby(&[(1, "Ana"), (2, "Sam")]).await.after("↓").await;
    screen.list(&[(2, "Sam")]);
    screen.after("\n").await.shows("› Play");
}

#[tokio::test(start_paused = true)]
async fn a_room_from_the_lobby_needs_a_code() {
    Fixture::lobby(&[(1, "Ana")]).await.after("r\n").await.shows("A room code needs");
}

#[tokio::test(start_paused = true)]
async fn a_host_is_told_of_wrong_codes_while_waiting_or_playing_and_loses_no_key() {
    const WARNING: &str = "Someone may be guessing your room code";
    for is_playing in [false, true] {
        let mut screen = Fixture::menu().await.after("1otter\n").await;
        screen = screen.hear(ServerMessage::Waiting(TERMS)).await;
        if is_playing {
            screen = screen.hear(ServerMessage::Seated(info(NAMES))).await;
            screen = screen.hear(ServerMessage::View(game("").into())).await;
        }
        screen.app.page.next_change().await.unwrap();
        screen.shows(WARNING);
        screen.after("?").await.shows(" Help ");
    }
}

#[tokio::test(start_paused = true)]
async fn during_a_match_a_host_finds_the_invitation_in_the_help_and_can_copy_it() {
    let screen = Fixture::menu().await.after("1otter\n").await;
    let screen = screen.hear(ServerMessage::Seated(info(NAMES))).await;
    let mut screen = screen.hear(ServerMessage::View(game("5").into())).await.after("?l").await;
    let line = screen.app.clipboard.take().unwrap();
    screen.shows(&line).shows("Copied").shows("l: copy the line");
    assert!(
        line.contains("otter") && !screen.app.draw(Rect::new(0, 0, 80, 24), COLOUR).takes_clicks
    );
}

#[tokio::test(start_paused = true)]
async fn the_watch_command_goes_on_to_the_next_match_by_itself() {
    let mut over = game("14253");
    over.end(Ending::Left(Seat::Two));
    let mut screen = Fixture::at("watch", MatchInfo { seat: None, ..info(NAMES) }, over).await;
    screen.shows("The next match is coming up.");
    screen.changed().await.shows("Connecting…");
}
