//! Painting only what has changed must leave a terminal as painting everything does.

use std::{num::NonZeroU16, time::Duration};

use super::{pictures::screens, *};
use crate::screen::{
    frame::{Frame, Ink},
    painter::{paint, paint_over},
};

const WINDOWS: [Rect; 2] = [Rect::new(0, 0, 80, 24), Rect::new(0, 0, 40, 12)];

fn frame(screen: &Fixture, window: Rect, now: Instant) -> Frame {
    draw(&screen.app, window, COLOUR, now).0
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
        let [first, second] = [0, 1].map(|index| frame(&pair[index].1, window, Instant::now()));
        let in_turn = paint(None, &first) + &paint(Some(&first), &second);
        assert!(seen(window, &in_turn) == seen(window, &paint(None, &second)), "{}", pair[1].0);
    }
}

#[test]
fn text_keeps_its_columns_whether_a_terminal_draws_an_emoji_narrow_or_wide() {
    let (window, heart) = (Rect::new(0, 0, 8, 2), "❤\u{FE0F}");
    let [before, after] = ["Karla".to_owned(), format!("{heart}Ana")].map(|name| {
        let mut frame = Frame::new(window, true);
        frame.add(window, Ink::Span(name.into()));
        frame
    });
    let output = paint(None, &before) + &paint(Some(&before), &after);
    for (drawn, expected) in [("*", "* Ana"), ("心", "心Ana")] {
        assert_eq!(seen(window, &output.replace(heart, drawn)), seen(window, expected));
    }
}

#[test]
fn a_flag_leaves_nothing_behind_on_a_terminal_that_keeps_it_as_two_letters() {
    let (window, flag) = (Rect::new(0, 0, 8, 2), "🇧🇷");
    let [before, after] = [format!("Ana{flag}"), "Ana".to_owned()].map(|name| {
        let mut frame = Frame::new(window, true);
        frame.add(window, Ink::Span(name.into()));
        frame
    });
    let output = paint(None, &before) + &paint(Some(&before), &after);
    assert_eq!(seen(window, &output.replace(flag, "BR")), seen(window, "Ana"));
}

#[test]
fn text_that_is_cut_ends_in_an_ellipsis_whatever_its_characters_widths() {
    let window = Rect::new(0, 0, 4, 2);
    for (text, shown) in
        [("Karla", "Kar…"), ("李小龍", "李…"), ("a李小", "a李…"), ("Flor  ", "Flor")]
    {
        let mut frame = Frame::new(window, true);
        frame.add(window, Ink::Span(text.into()));
        assert_eq!(seen(window, &paint(None, &frame)), seen(window, shown));
    }
}

#[tokio::test(start_paused = true)]
async fn a_turn_clock_ticks_without_a_frame_unless_more_has_changed() {
    let mut ticking = Vec::new();
    for (name, screen) in screens().await {
        for window in WINDOWS {
            // By then the clocks are low, and so have another style.
            let (now, later) = (Instant::now(), Instant::now() + Duration::from_secs(85));
            let mut shown = frame(&screen, window, now);
            let first = paint(None, &shown);
            let changes = shown.tick(later);
            if changes.is_empty() {
                continue;
            }
            let whole = frame(&screen, window, later);
            let ticked = first + &paint_over(&changes);
            assert!(seen(window, &ticked) == seen(window, &paint(None, &whole)), "{name}");
            assert_eq!(paint(Some(&shown), &whole), "", "{name}");
            ticking.push(name);
        }
    }
    ticking.dedup();
    assert_eq!(ticking, ["your_turn", "rivalry", "watching"]);
}

#[tokio::test(start_paused = true)]
async fn a_clock_under_a_popup_takes_a_frame() {
    let view = View { clock_ms: Some(112_000), ..crate::testing::game("13").into() };
    let screen = Fixture::seated(["Flor", "Karla"], view).await.after("?").await;
    assert!(frame(&screen, WINDOWS[0], Instant::now()).tick(Instant::now()).is_empty());
}
