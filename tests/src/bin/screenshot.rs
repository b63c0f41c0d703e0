//! Plays five rounds between two real clients, and prints one's screen as SVG.

use std::{fmt::Write as _, io::Write as _, path::Path};

use anyhow::{Context, Result};
use tictactoe_tests::{
    programs,
    terminal::{CommandBuilder, Terminal},
};
use vt100::{Cell, Color, Screen};

const COLUMNS: u16 = 80;
const ROWS: u16 = 22;
const BACKGROUND: &str = "#16181d";
/// One cell, in pixels.
const WIDTH: u16 = 10;
const HEIGHT: u16 = 20;

fn main() -> Result<()> {
    let data = tempfile::tempdir()?;
    let mut flor =
        client(&data.path().join("flor"), &["host", "--listen", "127.0.0.1:0", "--name", "Flor"])?;
    flor.wait_for("this machine only")?;
    let lobby = flor.screen().contents();
    let address = lobby
        .split_whitespace()
        .find(|word| word.starts_with("127.0.0.1:"))
        .context("no address")?;
    let mut karla = client(&data.path().join("karla"), &["join", address, "--name", "Karla"])?;
    let mut players = [&mut flor, &mut karla];
    for (round, moves) in (1..).zip(["123584697", "14253", "14253", "14253", "1593748"]) {
        for player in &mut players {
            player.wait_for(&format!("Round {round}"))?;
        }
        for (index, square) in moves.chars().enumerate() {
            let mover = (round + 1 + index) % 2;
            players[mover].wait_for("Your turn.")?;
            players[mover].press(&square.to_string())?;
            players[mover].wait_for(if index + 1 == moves.len() {
                "Play again?"
            } else {
                "Waiting for"
            })?;
        }
        for player in players.iter_mut().filter(|_| round < 5) {
            player.wait_for("Play again?")?;
            player.press("y")?;
        }
    }
    flor.wait_for("q: quit")?;
    Ok(std::io::stdout().write_all(svg(flor.screen())?.as_bytes())?)
}

fn client(data_dir: &Path, args: &[&str]) -> Result<Terminal> {
    let mut command = CommandBuilder::new(programs::fresh("tictactoe")?);
    command.args(args);
    command.env("TICTACTOE_DATA_DIR", data_dir);
    Terminal::start(command, COLUMNS, ROWS)
}

fn svg(screen: &Screen) -> Result<String> {
    let (width, height) = ((COLUMNS + 2) * WIDTH, (ROWS + 1) * HEIGHT);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}' \
         font-family='DejaVu Sans Mono, Menlo, Consolas, monospace' font-size='16'>\n\
         <rect width='100%' height='100%' rx='8' fill='{BACKGROUND}'/>\n"
    );
    for (row, column) in (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (row, column))) {
        let cell = screen.cell(row, column).context("no such cell")?;
        let (x, y) = ((column + 1) * WIDTH, row * HEIGHT + HEIGHT / 2);
        let (fill, shapes) =
            (if cell.inverse() { BACKGROUND } else { colour(cell) }, shapes(cell.contents()));
        let behind = self::shapes(if cell.inverse() { "█" } else { "" })
            .iter()
            .map(|shape| (shape, colour(cell)));
        for ([left, top, width, height], fill) in
            behind.chain(shapes.iter().map(|shape| (shape, fill)))
        {
            let (x, y) = (x + left, y + top);
            let opacity = if cell.contents() == "░" { " opacity='0.25'" } else { "" };
            let style = format!("fill='{fill}'{opacity} shape-rendering='crispEdges'");
            writeln!(svg, "<rect x='{x}' y='{y}' width='{width}' height='{height}' {style}/>")?;
        }
        if shapes.is_empty() && !cell.contents().trim().is_empty() {
            let text = cell.contents().replace('&', "&amp;").replace('<', "&lt;");
            let weight = if cell.bold() { " font-weight='bold'" } else { "" };
            writeln!(svg, "<text x='{x}' y='{}' fill='{fill}'{weight}>{text}</text>", y + 15)?;
        }
    }
    Ok(svg + "</svg>\n")
}

/// Terminals draw these edge to edge, which a browser's font would not.
fn shapes(symbol: &str) -> &'static [[u16; 4]] {
    const ACROSS: [u16; 4] = [0, HEIGHT / 2, WIDTH, 1];
    const DOWN: [u16; 4] = [WIDTH / 2, 0, 1, HEIGHT];
    match symbol {
        "█" | "░" => &[[0, 0, WIDTH, HEIGHT]],
        "▀" => &[[0, 0, WIDTH, HEIGHT / 2]],
        "▄" => &[[0, HEIGHT / 2, WIDTH, HEIGHT / 2]],
        "─" => &[ACROSS],
        "━" => &[[0, HEIGHT / 2 - 2, WIDTH, 4]],
        "│" => &[DOWN],
        "┼" => &[ACROSS, DOWN],
        _ => &[],
    }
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
