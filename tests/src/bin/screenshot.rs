//! Plays on a real server with real clients, and prints a match and the lobby as one SVG.

use std::{fmt::Write as _, io::Write as _, path::Path};

use anyhow::{Context, Result};
use tictactoe_tests::{
    programs,
    terminal::{CommandBuilder, Terminal},
};
use vt100::{Cell, Color, Screen};

const COLUMNS: u16 = 80;
const ROWS: u16 = 24;
const ROUNDS: [&str; 5] = ["123584697", "14253", "14253", "14253", "1593748"];
const BACKGROUND: &str = "#16181d";
/// One cell, in pixels.
const WIDTH: u16 = 10;
const HEIGHT: u16 = 20;
const WHOLE: [u16; 4] = [0, 0, WIDTH, HEIGHT];

fn main() -> Result<()> {
    let data = tempfile::tempdir()?;
    let listen = ["--listen", "127.0.0.1:0", "--turn-time", "0"];
    let mut server = start("tictactoe-server", &data.path().join("server"), &listen)?;
    server.wait_for("ssh -p")?;
    let greeting = server.screen().contents();
    let address = greeting.split_whitespace().find(|word| word.starts_with("127.0.0.1:"));
    let address = address.context("no address")?;
    let client = |name: &str, command: &[&str], sign: &str| {
        let args = [command, &[address, "--name", name]].concat();
        let mut client = start("tictactoe", &data.path().join(name), &args)?;
        client.wait_for(sign).map(|()| client)
    };
    let pair = |[one, two]: [&str; 2], rounds: &[&str]| {
        let mut pair = [client(one, &["join"], "Waiting")?, client(two, &["join"], "Round 1")?];
        play(&mut pair, rounds).map(|()| pair)
    };

    let _others = pair(["Jo", "Kim"], &ROUNDS[..3])?;
    let [mut flor, _karla] = pair(["Flor", "Karla"], &ROUNDS)?;
    flor.wait_for("q: quit")?;
    let _ana = client("Ana", &["join", "--wait"], "Waiting")?;
    let _ben = client("Ben", &["join", "--wait"], "Waiting")?;
    let mut sam = client("Sam", &["lobby"], "Ben")?;
    // The last card's last corner.
    sam.wait_for("╯\n Enter")?;
    Ok(std::io::stdout().write_all(svg([flor.screen(), sam.screen()])?.as_bytes())?)
}

fn start(program: &str, data_dir: &Path, args: &[&str]) -> Result<Terminal> {
    let mut command = CommandBuilder::new(programs::fresh(program)?);
    command.args(args);
    command.arg("--data-dir");
    command.arg(data_dir);
    command.env("RUST_LOG", "off");
    Terminal::start(command, COLUMNS, ROWS)
}

/// Leaves both players at the last round's `Play again?`.
fn play(players: &mut [Terminal; 2], rounds: &[&str]) -> Result<()> {
    for (round, moves) in (1..).zip(rounds) {
        for player in players.iter_mut() {
            player.wait_for(&format!("Round {round}"))?;
        }
        for (index, square) in moves.chars().enumerate() {
            let mover = &mut players[(round + 1 + index) % 2];
            mover.wait_for("Your turn.")?;
            mover.press(&square.to_string())?;
            mover.wait_for(if index + 1 == moves.len() { "Play again?" } else { "Waiting for" })?;
        }
        for player in players.iter_mut() {
            player.wait_for("Play again?")?;
            if round < rounds.len() {
                player.press("y")?;
            }
        }
    }
    Ok(())
}

/// The screens, one below the other.
fn svg(screens: [&Screen; 2]) -> Result<String> {
    let width = (COLUMNS + 2) * WIDTH;
    let height = (ROWS + 1) * HEIGHT;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {}' width='{width}' \
         font-family='DejaVu Sans Mono, Menlo, Consolas, monospace' font-size='16'>\n",
        2 * height + HEIGHT / 2
    );
    for (screen, top) in screens.into_iter().zip([0, height + HEIGHT / 2]) {
        writeln!(
            svg,
            "<rect y='{top}' width='{width}' height='{height}' rx='8' fill='{BACKGROUND}'/>"
        )?;
        for row in 0..ROWS {
            for column in 0..COLUMNS {
                let cell = screen.cell(row, column).context("no such cell")?;
                draw(&mut svg, cell, (column + 1) * WIDTH, top + row * HEIGHT + HEIGHT / 2)?;
            }
        }
    }
    Ok(svg + "</svg>\n")
}

fn draw(svg: &mut String, cell: &Cell, x: u16, y: u16) -> Result<()> {
    let symbol = cell.contents();
    let fill = if cell.inverse() { BACKGROUND } else { colour(cell) };
    let behind = cell.inverse().then_some((WHOLE, colour(cell)));
    for ([left, top, width, height], fill) in
        behind.into_iter().chain(shapes(symbol).into_iter().map(|shape| (shape, fill)))
    {
        let place = format!("x='{}' y='{}' width='{width}' height='{height}'", x + left, y + top);
        let opacity = if symbol == "░" { " opacity='0.25'" } else { "" };
        writeln!(svg, "<rect {place} fill='{fill}'{opacity} shape-rendering='crispEdges'/>")?;
    }
    if shapes(symbol).is_empty() && !symbol.trim().is_empty() {
        let text = symbol.replace('&', "&amp;").replace('<', "&lt;");
        let weight = if cell.bold() { " font-weight='bold'" } else { "" };
        writeln!(svg, "<text x='{x}' y='{}' fill='{fill}'{weight}>{text}</text>", y + 15)?;
    }
    Ok(())
}

/// Terminals draw these edge to edge, which a browser's font would not.
fn shapes(symbol: &str) -> Vec<[u16; 4]> {
    const ACROSS: [u16; 4] = [0, HEIGHT / 2, WIDTH, 1];
    const DOWN: [u16; 4] = [WIDTH / 2, 0, 1, HEIGHT];
    const LEFT: [u16; 4] = [0, HEIGHT / 2, WIDTH / 2, 1];
    const RIGHT: [u16; 4] = [WIDTH / 2 + 1, HEIGHT / 2, WIDTH / 2 - 1, 1];
    const ABOVE: [u16; 4] = [WIDTH / 2, 0, 1, HEIGHT / 2];
    const BELOW: [u16; 4] = [WIDTH / 2, HEIGHT / 2 + 1, 1, HEIGHT / 2 - 1];
    let lines: &[_] = match symbol {
        "█" | "░" => &[WHOLE],
        "▀" => &[[0, 0, WIDTH, HEIGHT / 2]],
        "▄" => &[[0, HEIGHT / 2, WIDTH, HEIGHT / 2]],
        "─" => &[ACROSS],
        "━" => &[[0, HEIGHT / 2 - 2, WIDTH, 4]],
        "│" => &[DOWN],
        "┼" => &[ACROSS, DOWN],
        "╭" => &[RIGHT, BELOW],
        "╮" => &[LEFT, BELOW],
        "╰" => &[RIGHT, ABOVE],
        "╯" => &[LEFT, ABOVE],
        _ => return quarters(symbol),
    };
    lines.into()
}

/// The parts of a cell that large text fills.
fn quarters(symbol: &str) -> Vec<[u16; 4]> {
    // A character's place here has a bit for each of its quarters, in reading order.
    let bits = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█".chars().position(|own| symbol.starts_with(own)).unwrap_or(0);
    let (width, height) = (WIDTH / 2, HEIGHT / 2);
    let filled = (0..4).filter(|at| bits >> at & 1 == 1);
    filled.map(|at| [at % 2 * width, at / 2 * height, width, height]).collect()
}

fn colour(cell: &Cell) -> &'static str {
    match cell.fgcolor() {
        Color::Idx(2) => "#7ddc8c",
        Color::Idx(5) => "#d68ce8",
        Color::Idx(9) => "#ff6e6e",
        Color::Idx(12) => "#6cb2ff",
        _ if cell.dim() => "#8a909c",
        _ => "#e4e6eb",
    }
}
