//! Painting only what has changed must leave a terminal as painting everything does.

use std::{num::NonZeroU16, time::Duration};

use super::{pictures::screens, *};
use crate::screen::{
    canvas::Canvas,
    painter::{LEAVE, paint},
};

const WINDOWS: [Rect; 2] = [Rect::new(0, 0, 80, 24), Rect::new(0, 0, 40, 12)];

fn frame_with(text: &str, window: Rect) -> Canvas {
    let mut canvas = Canvas::new(window, COLOUR);
    canvas.put(text, window);
    canvas
}

fn in_turn([first, second]: [Canvas; 2]) -> String {
    paint(None, &first) + &paint(Some(first), &second)
}

/// The characters and styles that a terminal has after `output`.
fn seen(window: Rect, output: &str) -> Vec<String> {
    let [rows, columns] = [window.height, window.width].map(|n| NonZeroU16::new(n).unwrap());
    let mut terminal = vt100::Parser::new(rows, columns, 0);
    terminal.process(output.as_bytes());
    let look = |cell: &vt100::Cell| match cell.contents().trim() {
        "" if !cell.inverse() => String::new(),
        text => format!("{text} {:?}", (cell.fgcolor(), cell.bold(), cell.dim(), cell.inverse())),
    };
    window.positions().map(|at| look(terminal.screen().cell(at.y, at.x).unwrap())).collect()
}

#[tokio::test(start_paused = true)]
async fn each_screen_can_be_painted_over_the_one_before() {
    let screens = screens().await;
    for (window, pair) in WINDOWS.into_iter().flat_map(|w| screens.windows(2).map(move |p| (w, p)))
    {
        let frames = [0, 1].map(|index| pair[index].1.app.draw(window, COLOUR));
        let at_once = paint(None, &frames[1]);
        assert!(seen(window, &in_turn(frames)) == seen(window, &at_once), "{}", pair[1].0);
    }
}

#[test]
fn text_keeps_its_columns_whether_a_terminal_draws_an_emoji_narrow_or_wide() {
    let (window, heart) = (Rect::new(0, 0, 8, 2), "❤\u{FE0F}");
    let output = in_turn(["Karla", &format!("{heart}Ana")].map(|name| frame_with(name, window)));
    for (drawn, expected) in [("*", "* Ana"), ("心", "心Ana")] {
        assert_eq!(seen(window, &output.replace(heart, drawn)), seen(window, expected));
    }
}

#[test]
fn a_flag_leaves_nothing_behind_on_a_terminal_that_keeps_it_as_two_letters() {
    let (window, flag) = (Rect::new(0, 0, 8, 2), "🇧🇷");
    let output = in_turn([&format!("Ana{flag}"), "Ana"].map(|name| frame_with(name, window)));
    assert_eq!(seen(window, &output.replace(flag, "BR")), seen(window, "Ana"));
}

#[test]
fn text_that_is_cut_ends_in_an_ellipsis_whatever_its_characters_widths() {
    let window = Rect::new(0, 0, 4, 2);
    for (text, shown) in [("Karla", "Kar…"), ("李小龍", "李…"), ("a李小", "a李…"), ("Flor", "Flor")]
    {
        let frame = frame_with(text, window);
        assert_eq!(seen(window, &paint(None, &frame)), seen(window, shown));
    }
}

#[tokio::test(start_paused = true)]
async fn a_turn_clock_shows_its_limit_and_ticks_only_in_its_last_half_minute() {
    let view = View { clock_ms: Some(112_000), ..crate::testing::game("13").into() };
    let mut screen = Fixture::seated(["Flor", "Karla"], view).await;
    for (shown, lasts) in [("2 min", 82), ("0:30", 1), ("0:29", 1)] {
        let expires = screen.shows(shown).app.draw(WINDOWS[0], COLOUR).expires;
        let time = Duration::from_secs(lasts);
        assert_eq!(expires, Some(Instant::now() + time));
        sleep(time).await;
    }
}

#[tokio::test(start_paused = true)]
async fn no_screen_changes_before_its_frame_expires() {
    let screens = screens().await;
    for _ in 0..3 {
        let frames =
            Vec::from_iter(screens.iter().map(|(_, own)| own.app.draw(WINDOWS[0], COLOUR)));
        sleep(Duration::from_secs(2)).await;
        for ((name, screen), frame) in screens.iter().zip(frames) {
            let has_expired = frame.expires.is_some_and(|at| at <= Instant::now());
            assert!(
                has_expired || screen.app.draw(WINDOWS[0], COLOUR).buffer == frame.buffer,
                "{name}"
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_screen_looks_the_same_in_the_middle_of_a_larger_window() {
    for (name, screen) in screens().await {
        let [corner, middle] = [Rect::new(0, 0, 100, 36), Rect::new(75, 22, 100, 36)]
            .map(|area| screen.app.draw(area, COLOUR).buffer.content);
        assert!(corner == middle, "{name}");
    }
}

#[test]
fn leaving_clears_a_terminal_that_has_no_alternate_screen() {
    let output =
        paint(None, &frame_with("the board", WINDOWS[1])) + &LEAVE.replace("\x1b[?1049l", "");
    assert_eq!(seen(WINDOWS[1], &(output + "$")), seen(WINDOWS[1], "$"));
}
