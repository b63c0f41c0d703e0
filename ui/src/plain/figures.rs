//! Text of several lines. Lines that start with a name are indented, so that no name can pass
//! for one of the fixed lines.

use tictactoe_protocol::rules::{Board, Score, Seat, Square};
use unicode_width::UnicodeWidthStr;

use crate::{
    play::{Mode, Notice, Players},
    solver::Hint,
    text::{fitted, place},
};

pub(crate) fn instructions(mode: Mode) -> String {
    if mode == Mode::Watch {
        return "You are watching. At a terminal you can type score, board, mute or q to quit."
            .into();
    }
    let (hint, phrases) = if mode.is_offline() {
        ("hint, undo, ", "")
    } else {
        (
            "",
            "\nTo say something, type hi, nice, oops, thanks or gg. Type mute to hear no more, or unmute.",
        )
    };
    format!(
        "Tic-tac-toe: get three of your marks in a row, a column or a diagonal. X opens.\n\
         To mark a square, type its number and press Enter.\n\
         During a round you can also type {hint}help, score, board (the position in words) or q to quit.{phrases}"
    )
}

pub(crate) fn board(board: Board) -> String {
    let rows = rows(|square| match board.mark_at(square) {
        Some(mark) => mark.to_string(),
        None => square.to_string(),
    });
    let rows = rows.map(|row| format!("   {}\n", row.join(" | ")));
    format!("\n{}", rows.join("  ---+---+---\n"))
}

pub(crate) fn board_in_words(board: Board) -> String {
    let [top, middle, bottom] = rows(|square| match board.mark_at(square) {
        Some(mark) => format!("{square} is {mark}"),
        None => format!("{square} is free"),
    })
    .map(|row| row.join(", "));
    format!("Top row: {top}.\nMiddle row: {middle}.\nBottom row: {bottom}.")
}

/// `Three in a line: the top row, 1, 2 and 3.`
fn winning_lines(board: Board) -> impl Iterator<Item = String> {
    board.winning_lines().map(|[first, second, third]| {
        let name = match [first, third].map(Square::index) {
            [0, 2] => "the top row",
            [3, 5] => "the middle row",
            [6, 8] => "the bottom row",
            [0, 6] => "the left column",
            [1, 7] => "the middle column",
            [2, 8] => "the right column",
            _ => "a diagonal",
        };
        format!("Three in a line: {name}, {first}, {second} and {third}.")
    })
}

fn rows(describe: impl Fn(Square) -> String) -> [[String; 3]; 3] {
    [0, 3, 6].map(|first| [0, 1, 2].map(|column| describe(Square::ALL[first + column])))
}

pub(crate) fn scoreboard(players: &Players, score: Score) -> String {
    let [one, two] = Seat::ALL.map(|seat| (players.names[seat].as_str(), score.wins[seat]));
    let rows = [one, two, ("Draws", score.draws)];
    let width = rows.iter().map(|(label, _)| label.width()).max().unwrap_or(0);
    let rows = rows.map(|(label, count)| format!("  | {} | {count:>3} |\n", fitted(label, width)));
    let rule = format!("  +-{}-+-----+\n", "-".repeat(width));
    format!("\n{rule}{}{rule}", rows.concat())
}

/// A notice's `line` for a screen reader, which is spared the fingerprint, and is told where each
/// square is. That takes a line of its own, so that the fixed lines stay as they are.
pub(crate) fn for_the_ear(notice: Notice, line: String) -> Vec<String> {
    let (mut lines, that_is) = (vec![line], |square| format!("That is {}.", place(square)));
    match notice {
        Notice::Connected(_) => lines.clear(),
        Notice::Played(_, square, board) => {
            lines.push(that_is(square));
            lines.extend(winning_lines(board));
        }
        Notice::TakenBack(_, square) | Notice::Hint(Hint { square, .. }) => {
            lines.push(that_is(square))
        }
        Notice::TurningPoint(_, point) => lines.extend([point.played, point.better].map(that_is)),
        _ => {}
    }
    lines
}
