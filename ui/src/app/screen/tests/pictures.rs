//! Every screen, as a snapshot and in every window and theme.

use ratatui_core::style::{Color, Modifier};
use tictactoe_protocol::{
    rules::{Ending, Score},
    tls::Fingerprint,
};

use tictactoe_protocol::tournament::{Pairing, Stage};

use super::{tournament::running, *};
use crate::{
    app::screen::Popup,
    error::{ChangedKey, ConnectError, Error},
    online::Invitation,
    testing::{TERMS, game, own_addresses},
};

const NAMES: [&str; 2] = ["Flor", "Karla"];

pub(super) async fn screens() -> Vec<(&'static str, Fixture)> {
    let key = Fingerprint(std::array::from_fn(|index| 7 * index as u8));
    let mut hosting = Fixture::online("join").await.learn(play::MatchEvent::Connected(key)).await;
    hosting = hosting.hear(ServerMessage::Waiting(TERMS)).await;
    let changed =
        ChangedKey { address: "games.example".parse().unwrap(), key, file: "servers.txt".into() };
    let changed = play::MatchEvent::Failed(Error::ChangedKey(Box::new(changed)));
    let timed = |moves, ms| View {
        clock_ms: Some(ms),
        grace_ms: BySeat([60_000, 42_000]),
        ..game(moves).into()
    };
    let away = View { away: BySeat([false, true]), ..timed("5", 20_000) };
    let rivals =
        MatchInfo { rivalry: Some(Score { wins: BySeat([11, 14]), draws: 5 }), ..info(NAMES) };
    let watched = MatchInfo { seat: None, ..info(NAMES) };
    let own = own_addresses(&["192.168.1.5"]);
    hosting.play().launcher.matchup = Matchup::Host { name: None, config: Default::default() };
    hosting.play().invitation =
        Some(Invitation::new("[::]:7339".parse().unwrap(), "otter".parse().ok().as_ref(), &own));
    let hosting_via = Fixture::menu().await.after("1\tbore.pub\n").await;
    let refused = Error::Connect("games.example".parse().unwrap(), ConnectError::Refused);
    let (mut asked, mut left) = (game("14253"), game("51"));
    asked.rematch(Seat::Two).unwrap();
    left.forfeit(Ending::Left(Seat::Two));
    let mut warned = Fixture::menu().await;
    warned.app.popup = Some(Popup::Warning(vec!["Nothing is remembered for next time.".into()]));
    vec![
        ("menu", Fixture::menu().await),
        ("menu_after_a_match", Fixture::local("14253\x1by").await),
        ("warning", warned),
        ("host_form", Fixture::menu().await.after("1").await),
        ("computer_form", Fixture::menu().await.after("3→").await),
        ("local_form", Fixture::menu().await.after("4Flor\n\n").await),
        ("failed_join", Fixture::menu().await.after("2games.example\n").await.fail(refused).await),
        ("connecting", Fixture::online("join").await),
        ("hosting", hosting),
        ("relay_form", Fixture::menu().await.after("1\t").await),
        ("hosting_via", hosting_via.hear(ServerMessage::Waiting(TERMS)).await.after("l").await),
        (
            "lobby",
            Fixture::lobby(&[(8, "Ana"), (9, "Sam"), (5, "Flor Karla"), (6, "Jo Kim")]).await,
        ),
        ("lobby_empty", Fixture::lobby(&[]).await),
        ("phrases", Fixture::seated(NAMES, game("51")).await.after("s").await),
        ("your_turn", Fixture::seated(NAMES, timed("13", 112_000)).await),
        ("opponent_away", Fixture::seated(NAMES, away).await),
        (
            "reconnecting",
            Fixture::seated(NAMES, timed("13", 9_000))
                .await
                .learn(play::MatchEvent::LinkLost)
                .await,
        ),
        ("changed_key", Fixture::online("join").await.learn(changed).await),
        ("rivalry", Fixture::at("join", rivals, timed("14253 5", 112_000)).await),
        ("unsaved", Fixture::seated(NAMES, View { unsaved: true, ..game("14253").into() }).await),
        ("leaderboard", Fixture::scores(&["Karla", "Flor", "李小龍", "Karla"]).await),
        (
            "leaderboard_scrolled",
            Fixture::scores(&["Player"; 40]).await.after(&"j".repeat(30)).await,
        ),
        ("leaderboard_empty", Fixture::scores(&[]).await),
        ("join_form", Fixture::menu().await.after("2").await),
        ("tournament_gathering", Fixture::projector(Stage::Gathering, 12).await),
        ("tournament_empty", Fixture::projector(Stage::Gathering, 0).await),
        ("tournament_running", Fixture::projector(running(), 12).await),
        ("tournament_podium", Fixture::projector(Stage::Over, 12).await),
        ("entrant_waiting", Fixture::entrant(running(), Pairing::Free).await),
        ("entrant_paused", Fixture::entrant(running(), Pairing::Paused).await),
        ("entrant_podium", Fixture::entrant(Stage::Over, Pairing::Free).await),
        ("screen_reader", Fixture::menu().await.after("7").await),
        ("watching", Fixture::at("watch", watched, timed("513", 90_000)).await),
        ("their_turn", Fixture::seated(NAMES, game("5")).await.after("1").await),
        ("wide_names", Fixture::seated(["李小龍 🦀", "Zoe\u{308}\u{323}"], game("")).await),
        ("rematch_wanted", Fixture::seated(NAMES, asked).await),
        ("confirm_forfeit", Fixture::seated(NAMES, game("51")).await.after("q").await),
        ("opponent_left", Fixture::seated(NAMES, left).await),
        ("you_win", Fixture::seated(NAMES, game("14253")).await),
        ("turning_point", Fixture::local("14253←←←").await),
        ("undo", Fixture::local("152u").await),
        ("record", Fixture::menu().await.after("6").await),
        ("rounds", Fixture::local("14253y123584697y152397n").await),
        ("hint", Fixture::local("152t").await),
        ("help", Fixture::local("?").await),
        ("final_score", Fixture::local("123584697n").await),
    ]
}

#[tokio::test(start_paused = true)]
async fn every_screen_is_as_it_was_approved() {
    for (name, mut screen) in screens().await {
        insta::assert_snapshot!(name, screen.backend(80, 24, COLOUR));
    }
}

#[tokio::test(start_paused = true)]
async fn a_smaller_window_gets_a_smaller_board_and_at_last_a_notice() {
    let mut screen = Fixture::local("152t").await;
    for (width, height) in [(60, 15), (56, 9), (26, 13), (23, 8)] {
        insta::assert_snapshot!(
            format!("window_{width}x{height}"),
            screen.backend(width, height, COLOUR)
        );
    }
    insta::assert_snapshot!("ascii", screen.backend(80, 24, Theme { unicode: false, ..COLOUR }));
}

#[tokio::test(start_paused = true)]
async fn every_screen_takes_any_window_size_and_is_the_same_afterwards() {
    for (name, mut screen) in screens().await {
        let before = screen.buffer(80, 24, COLOUR);
        for width in [0, 1, 2, 23, 24, 25, 37, 49, 50, 56, 59, 68, 200] {
            for height in [0, 1, 8, 9, 10, 12, 13, 18, 19, 60] {
                screen.buffer(width, height, COLOUR);
            }
        }
        assert_eq!(screen.buffer(80, 24, COLOUR), before, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn themes_change_the_look_and_lose_nothing() {
    let readable = [Color::Reset, Color::LightRed, Color::LightBlue, Color::Magenta];
    for (name, mut screen) in screens().await {
        let coloured = screen.buffer(80, 24, COLOUR).content;
        let bare = screen.buffer(80, 24, Theme { colour: false, ..COLOUR }).content;
        for (coloured, bare) in coloured.iter().zip(&bare) {
            let is_filled = coloured.modifier.contains(Modifier::REVERSED);
            assert!(
                is_filled || (readable.contains(&coloured.fg) && coloured.bg == Color::Reset),
                "{name}"
            );
            assert_eq!((bare.fg, bare.bg), (Color::Reset, Color::Reset), "{name}");
            assert_eq!((bare.symbol(), bare.modifier), (coloured.symbol(), coloured.modifier));
        }
        for (width, height) in [(80, 24), (60, 15), (26, 13)] {
            let ascii = screen.buffer(width, height, Theme { unicode: false, ..COLOUR }).content;
            assert!(ascii.iter().all(|cell| cell.symbol().is_ascii()), "{name}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn marks_do_not_take_on_the_faintness_of_the_grid() {
    let buffer = Fixture::local("1").await.buffer(80, 24, COLOUR);
    let mark = &buffer[find(&buffer, "███")];
    assert_eq!((mark.fg, mark.modifier), (Color::LightRed, Modifier::BOLD));
}

#[tokio::test(start_paused = true)]
async fn any_name_keeps_the_columns_straight() {
    for name in ["李小龍", "👨‍👩‍👧‍👦 family", "Zoe\u{323}\u{308}", "❤️", &"龍".repeat(20)]
    {
        let buffer = Fixture::seated([name, "Karla"], game("")).await.buffer(80, 24, COLOUR);
        assert_eq!(find(&buffer, "X   0").0, find(&buffer, "O   0").0, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_second_of_two_equal_names_keeps_its_number_when_it_is_cut() {
    Fixture::seated(["Abcdefghijklmnopqrst"; 2], game("")).await.shows("… (2)  O");
}

#[tokio::test(start_paused = true)]
async fn a_phone_keeps_the_way_to_play_and_the_way_back_in_the_bottom_line() {
    let screens = [
        (Fixture::local("").await, ["1-9/click: mark", "Esc: menu"]),
        (Fixture::local("14253").await, ["y: play again  n: stop", "Esc: menu"]),
        (Fixture::lobby(&[(1, "Ana")]).await, ["Enter: play", "Esc: menu"]),
        (Fixture::menu().await.after("3").await, ["Enter: start", "Esc: menu"]),
    ];
    for (mut screen, hints) in screens {
        for (width, height) in [(45, 20), (40, 12)] {
            let buffer = screen.buffer(width, height, COLOUR);
            assert_eq!(hints.map(|hint| find(&buffer, hint).1), [height - 1; 2]);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn on_a_phone_a_name_outlasts_its_id_and_columns_keep_their_headings() {
    let mut screen = Fixture::scores(&["Maximiliane Roth", "Flor"]).await;
    let text = screen.backend(40, 12, COLOUR).to_string();
    for part in ["Maximiliane Roth", "Flor (you)", "Name", "Wins Draws Losses"] {
        assert!(text.contains(part), "{text}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_smallest_window_shows_the_choice_and_every_column_and_marks_what_it_cuts() {
    let mut screens = screens().await;
    for (name, wanted) in [
        ("menu", "Play the computer \""),
        ("leaderboard", "W D L"),
        ("lobby", "Waiting for an opp…"),
        ("hosting", "elsewhere: tictactoe …"),
    ] {
        let (_, screen) = screens.iter_mut().find(|(own, _)| *own == name).unwrap();
        let text = screen.backend(24, 12, COLOUR).to_string();
        assert!(text.contains(wanted), "{text}");
    }
    let mut form = Fixture::menu().await.after("3→→").await;
    assert!(form.backend(24, 12, COLOUR).to_string().contains("hard [perfect]"));
    let mut form = Fixture::menu().await.after("2abcdefghijklmnopqrstuvwxyz←←").await;
    assert!(form.backend(24, 12, COLOUR).to_string().contains("vwxy \""));
}

#[tokio::test(start_paused = true)]
async fn on_a_phone_a_popup_says_that_it_goes_on_and_scrolls_to_its_end() {
    let mut screens = screens().await;
    screens.retain(|(name, _)| ["hosting", "lobby", "changed_key"].contains(name));
    for (name, mut screen) in screens {
        let wanted: &[&str] = match name {
            "hosting" => &["--screen-reader", "a8afb6bdc4cbd2d9", "one."],
            "lobby" => &["arrows", "two at one keyboard", "one."],
            _ => &["a8afb6bdc4cbd2d9", "(y/n)"],
        };
        if name == "hosting" {
            screen.play().invitation.as_mut().unwrap().has_ssh = true;
        }
        screen = screen.taken_in().await.after("?").await;
        let mut pages = vec![screen.backend(32, 12, COLOUR).to_string()];
        while pages.len() < 50 && pages.last().unwrap().contains("… more") {
            screen.send(Event::Key(KeyCode::PageDown.into())).await;
            pages.push(screen.backend(32, 12, COLOUR).to_string());
        }
        assert!((2..50).contains(&pages.len()), "{}", pages[0]);
        let seen = pages.concat();
        assert!(wanted.iter().all(|text| seen.contains(text)), "{seen}");
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_button_that_enter_presses_stands_out() {
    let is_yes_lit = |screen: &mut Fixture| {
        let buffer = screen.buffer(80, 24, COLOUR);
        buffer[find(&buffer, "Yes")].style() != buffer[find(&buffer, "No")].style()
    };
    let mut over = Fixture::local("14253").await;
    assert!(!is_yes_lit(&mut over) && is_yes_lit(&mut over.taken_in().await));
    assert!(!is_yes_lit(&mut Fixture::local("1\x1b").await.taken_in().await));
    let form = Fixture::menu().await.after("3").await.buffer(80, 24, COLOUR);
    assert_eq!(form[find(&form, "Start")].fg, Color::Magenta);
}

#[tokio::test(start_paused = true)]
async fn a_loser_is_told_so_and_a_winner_is_large_only_if_the_font_can_spell_them() {
    Fixture::seated(NAMES, game("915243")).await.shows("Karla wins. You lose.");
    for (name, large, is_large) in [("Chloé", "Chloé", true), ("Ana 李", "Ana", false)] {
        let watched = MatchInfo { seat: None, ..info([name, "Karla"]) };
        let mut screen = Fixture::at("watch", watched, game("14253")).await;
        assert_eq!(screen.shows(" wins.").has_large((80, 24), large), is_large);
    }
}
