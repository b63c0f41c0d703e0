//! What keys and clicks do.

use ratatui_core::style::Modifier;
use termina::event::{KeyEvent, Modifiers};
use tictactoe_protocol::{
    rules::{Ending, Refusal},
    tls::Fingerprint,
};

use super::{
    super::{Confirmation, Popup},
    *,
};
use crate::{error::ChangedKey, screen::keys::Action, testing::game};

#[tokio::test(start_paused = true)]
async fn a_square_is_marked_by_digit_arrows_letters_or_click() {
    Fixture::local("3").await.shows("Flor plays 3.");
    Fixture::local("５").await.shows("Flor plays 5.");
    Fixture::local("↓←←\n").await.shows("Flor plays 7.");
    Fixture::local("kL ").await.shows("Flor plays 3.");
    let mut clicked = Fixture::local("").await;
    clicked.click("8").await;
    clicked.shows("Flor plays 8.").click("t: hint").await;
    clicked.shows("Hint: square");
}

#[tokio::test(start_paused = true)]
async fn a_stray_key_click_or_paste_changes_nothing_and_draws_nothing() {
    let mut screen = Fixture::local("5").await;
    for event in
        [Event::Key(KeyCode::Function(5).into()), Event::Click(0, 0), Event::Paste("1".into())]
    {
        assert!(!screen.send(event).await);
    }
    screen.shows("Karla, your turn.");
}

#[tokio::test(start_paused = true)]
async fn keys_that_mark_squares_do_not_answer_the_next_question() {
    let mut screen = Fixture::local("142536\n ").await;
    screen.shows("Play again? (y/n)").shows("Round 1");
    screen.after("y").await.shows("Round 2").shows("Flor, your turn.");
}

#[tokio::test(start_paused = true)]
async fn enter_and_space_say_yes_to_play_again_and_a_second_one_marks_nothing() {
    for keys in ["\n\n", "  "] {
        let screen = Fixture::local("14253").await.taken_in().await;
        screen.after(keys).await.shows("Round 2").shows("Flor, your turn.");
    }
}

#[tokio::test(start_paused = true)]
async fn quitting_asks_only_when_it_would_lose_a_round() {
    let mut early = Fixture::seated(["Flor", "Karla"], game("5")).await.after("q").await;
    assert!(early.app.popup.is_none() && early.play().game.session.is_leaving());
    let mut stays = Fixture::seated(["Flor", "Karla"], game("51")).await.after("q").await;
    assert!(matches!(stays.app.popup, Some(Popup::Question(Confirmation::Leave(..)))));
    stays = stays.after("n").await;
    assert!(!stays.play().game.session.is_leaving());
    stays.app.act(Action::Interrupt).await;
    assert!(stays.app.popup.is_none() && stays.play().game.session.is_leaving());
    assert!(Fixture::local("51q").await.app.outcome.is_some());
}

#[tokio::test(start_paused = true)]
async fn no_control_key_adds_text_to_a_field() {
    let control = |letter| Event::Key(KeyEvent::new(KeyCode::Char(letter), Modifiers::CONTROL));
    for letter in 'a'..='z' {
        let mut screen = Fixture::menu().await.after("3\t\tcut").await;
        screen.send(control('u')).await;
        let Page::Form(form) = &mut screen.app.page else { panic!("no form is up") };
        form.edit(&control(letter));
        screen.after("new").await.shows("› new ");
    }
}

#[tokio::test(start_paused = true)]
async fn a_popup_that_is_cut_off_says_so_in_its_corner() {
    let cells = Fixture::local("?").await.buffer(40, 12, COLOUR);
    let (x, y) = find(&cells, "… more");
    let is_marked = |x| cells[(x, y)].modifier.contains(Modifier::REVERSED);
    assert!(is_marked(x) && !is_marked(x - 1));
}

#[tokio::test(start_paused = true)]
async fn a_second_warning_is_shown_with_the_first() {
    let mut screen = Fixture::menu().await;
    screen.app.warn("one thing");
    screen.app.warn("another");
    screen.shows("One thing.").shows("Another.");
}

#[tokio::test(start_paused = true)]
async fn a_field_replaces_its_offer_edits_by_character_and_takes_a_paste() {
    let mut screen = Fixture::menu().await.after("3\t\tqe\u{301}x←⌫").await;
    screen.shows("› qx ");
    screen.send(Event::Paste(" u\x1b\u{202E}i\nsecond line".into())).await;
    screen = screen.after("\n").await;
    assert_eq!(screen.services.memory.settings().unwrap().name, "quix".parse().ok());
}

#[tokio::test(start_paused = true)]
async fn a_level_can_be_clicked_and_the_computer_answers() {
    let mut screen = Fixture::menu().await.after("3").await;
    screen.click("perfect ").await;
    screen.after("\n1").await.shows("computer · perfect").shows("Computer plays 5.");
}

#[tokio::test(start_paused = true)]
async fn another_match_starts_from_nothing() {
    let mut screen = Fixture::local("14253na").await;
    screen.shows("Round 1").shows("Flor   X   0");
}

#[tokio::test(start_paused = true)]
async fn the_question_about_a_forfeit_goes_with_its_round() {
    let asking = Fixture::seated(["Flor", "Karla"], game("14259")).await.after("q").await;
    let mut ended = asking.hear(ServerMessage::View(game("142596").into())).await;
    assert_eq!(ended.shows("Karla wins.").app.popup, None);
}

#[tokio::test(start_paused = true)]
async fn nothing_is_played_behind_the_notice_of_a_small_window() {
    let mut screen = Fixture::local("").await;
    screen.buffer(20, 5, COLOUR);
    screen.after("5").await.shows("Flor, your turn.");
}

#[tokio::test(start_paused = true)]
async fn the_smallest_window_keeps_the_result_and_the_question() {
    let names = format!("4{}\n{}\n14253", "龍".repeat(20), "k".repeat(20));
    let mut screen = Fixture::menu().await.after(&names).await;
    find(&screen.buffer(24, 12, COLOUR), "wins.");
    find(&screen.buffer(24, 12, COLOUR), "Play again?");
    screen.buffer(80, 24, COLOUR);
    find(&screen.after("n").await.buffer(24, 12, COLOUR), "Champion");
}

#[tokio::test(start_paused = true)]
async fn a_match_in_which_no_round_counted_leaves_the_last_score_standing() {
    let mut screen = Fixture::local("14253na5").await;
    screen.play().game.leave();
    let change = screen.app.page.next_change().await;
    screen.app.follow(change).await;
    screen.shows("No round counted.");
    screen.taken_in().await.after("\x1b").await.shows("Final score: Flor 1, Karla 0");
}

#[tokio::test(start_paused = true)]
async fn the_board_grows_with_the_window() {
    let mut screen = Fixture::local("").await;
    let [small, large] = [(80, 24), (200, 56)].map(|(width, height)| {
        screen
            .buffer(width, height, COLOUR)
            .content
            .iter()
            .filter(|cell| cell.symbol() == "│")
            .count()
            / 2
    });
    assert_eq!((small, large), (15, 45));
}

#[tokio::test(start_paused = true)]
async fn word_of_lost_results_stays_up_until_the_players_own_move() {
    let names = ["Flor", "Karla"];
    let view = |moves| ServerMessage::View(game(moves).into());
    let screen =
        Fixture::seated(names, game("14253 14253 ")).await.learn(play::MatchEvent::LinkLost).await;
    let away = View { away: BySeat([false, true]), ..game("14253 ").into() };
    let mut screen =
        screen.hear(ServerMessage::Seated(info(names))).await.hear(ServerMessage::View(away)).await;
    for moves in ["14253 ", "14253 5"] {
        screen = screen.hear(view(moves)).await;
        screen.shows("could not save 1 result");
    }
    assert_eq!(screen.hear(view("14253 51")).await.play().news.warnings, []);
}

#[tokio::test(start_paused = true)]
async fn the_result_card_does_not_say_that_a_lost_round_starts_again() {
    let (names, mut left) = (["Flor", "Karla"], game(""));
    left.end(Ending::Left(Seat::Two));
    let screen = Fixture::seated(names, game("51")).await.learn(play::MatchEvent::LinkLost).await;
    let screen = screen.hear(ServerMessage::Seated(info(names))).await;
    let mut screen = screen.hear(ServerMessage::View(game("").into())).await;
    screen.shows("lost the open round");
    assert_eq!(screen.hear(ServerMessage::View(left.into())).await.play().news.warnings, []);
}

#[tokio::test(start_paused = true)]
async fn a_click_answers_play_again() {
    for (button, next) in [("Yes", "Round 2"), ("No", "Champion")] {
        let mut screen = Fixture::local("14253").await.taken_in().await;
        screen.click(button).await;
        screen.shows(next);
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_is_in_ordinary_text_once() {
    for (moves, result) in [("14293", "Flor wins"), ("915243", "Karla wins")] {
        let mut screen = Fixture::seated(["Flor", "Karla"], game(moves)).await;
        for (width, height) in [(80, 24), (200, 56), (60, 15)] {
            let text = screen.backend(width, height, COLOUR).to_string();
            assert_eq!(text.matches(result).count(), 1, "{text}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_cursor_shows_only_on_the_players_turn() {
    for (moves, has_cursor) in [("13", true), ("1", false)] {
        let mut screen = Fixture::seated(["Flor", "Karla"], game(moves)).await;
        assert_eq!(screen.backend(40, 12, COLOUR).to_string().contains("[ 5 ]"), has_cursor);
    }
}

#[tokio::test(start_paused = true)]
async fn esc_asks_before_it_ends_an_offline_match_that_has_begun() {
    Fixture::local("\x1b").await.shows("Host a match");
    let mut screen = Fixture::local("5\x1b").await;
    screen.shows("That ends this match.");
    let mut screen = screen.after("\x1b").await;
    screen.shows("Karla, your turn.");
    screen.after("\x1by").await.shows("Host a match");
}

#[tokio::test(start_paused = true)]
async fn screen_reader_mode_is_switched_only_by_a_yes() {
    let mut screen = Fixture::menu().await.after("77\n").await;
    screen.shows("Screen reader mode uses words alone");
    let screen = screen.after("n").await;
    assert_eq!(screen.app.popup, None);
    screen.after("7y").await.shows("Screen reader mode is on");
}

#[tokio::test(start_paused = true)]
async fn an_error_with_no_answer_to_put_right_is_told_at_the_menu() {
    let mut screen = Fixture::online("watch").await.fail(Error::Lost).await;
    screen.shows("Lost the connection").shows(" Note ");
    screen.after("\x1b").await.shows("Host a match");
}

#[tokio::test(start_paused = true)]
async fn the_players_own_mark_shows_at_once_with_no_result_and_goes_if_it_is_refused_or_lost() {
    let small = |screen: &mut Fixture| screen.backend(40, 12, COLOUR).to_string();
    let refused = |refusal| play::MatchEvent::Message(ServerMessage::Refused(refusal));
    for event in
        [refused(Refusal::NotYourTurn), refused(Refusal::NotAsked), play::MatchEvent::LinkLost]
    {
        let mut screen = Fixture::seated(["Flor", "Karla"], game("1425")).await.after("3").await;
        let sent = small(&mut screen);
        assert!(sent.contains("X  │  X  │ (X)") && !sent.contains("win"), "{sent}");
        assert!(sent.contains("Waiting for Karla.") && !sent.contains("Your turn"), "{sent}");
        let gone = small(&mut screen.learn(event).await);
        assert!(gone.contains(" 3 ") && !gone.contains("(X)"), "{gone}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_form_opens_on_its_first_empty_field_and_one_enter_starts_when_all_is_remembered() {
    Fixture::menu().await.after("2games.example").await.shows("› games.example").shows("  Flor");
    Fixture::menu().await.after("3\n").await.shows("computer · medium");
    Fixture::menu().await.after("1\n").await.shows("hosting");
}

#[tokio::test(start_paused = true)]
async fn a_host_has_a_room_code_or_a_relay() {
    Fixture::menu().await.after("1\tbore.pub\n").await.shows("hosting via bore.pub");
    let mut both = Fixture::menu().await.after("1otter\tbore.pub\n").await;
    both.shows("A relay brings a code");
    both.after("⌫⌫⌫⌫⌫⌫⌫⌫\n").await.shows("hosting · room otter");
}

#[tokio::test(start_paused = true)]
async fn a_key_that_is_declined_is_not_offered_as_a_broken_line_to_copy() {
    let (address, key) = ("games.example".parse().unwrap(), Fingerprint([0xab; 32]));
    let changed =
        Error::ChangedKey(Box::new(ChangedKey { address, key, file: "servers.txt".into() }));
    let mut screen = Fixture::menu().await.after("2games.example\n").await.fail(changed).await;
    // In the lobby that was opening, n had another meaning.
    assert!(!screen.text(80, 24).contains("(y/n)"));
    let text = screen.taken_in().await.after("n").await.shows("different key").text(80, 24);
    assert!(!text.contains("abab"), "{text}");
}
