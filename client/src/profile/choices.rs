//! What was chosen last in the menu.

use clap::ValueEnum;
use tictactoe_protocol::{
    files::{DataDir, FileError},
    rules::{BySeat, FirstMove, Seat},
};
use tictactoe_ui::{Choices, Level};

use super::text_file::TextFile;

const FILE: &str = "choices.txt";
const PLAYERS: BySeat<&str> = BySeat(["player 1", "player 2"]);
const LEVEL: &str = "level";
const FIRST_MOVE: &str = "first move";
const SCREEN_READER: &str = "screen reader";

pub(super) fn read(dir: &DataDir) -> Result<Choices, FileError> {
    parse(&TextFile::read(dir, FILE)?)
}

/// Stores what `new` has, and keeps the rest.
pub(super) fn update(dir: &DataDir, new: &Choices) -> Result<(), FileError> {
    if *new == Choices::default() {
        return Ok(());
    }
    TextFile::change(dir, FILE, |file| {
        for ((key, new), (_, old)) in values(new).into_iter().zip(values(&parse(file)?)) {
            if let Some(value) = new.filter(|&new| Some(new) != old) {
                file.set(key, value);
            }
        }
        Ok(())
    })
}

fn values(choices: &Choices) -> [(&'static str, Option<&str>); 5] {
    let player = |seat| (PLAYERS[seat], choices.players[seat].as_ref().map(|name| name.as_str()));
    [
        player(Seat::One),
        player(Seat::Two),
        (LEVEL, choices.level.map(Level::name)),
        (
            FIRST_MOVE,
            choices
                .first_move
                .map(|rule| if rule == FirstMove::Fixed { "fixed" } else { "alternate" }),
        ),
        (SCREEN_READER, choices.screen_reader.map(|is_on| if is_on { "on" } else { "off" })),
    ]
}

fn parse(file: &TextFile<'_>) -> Result<Choices, FileError> {
    let mut choices = Choices::default();
    file.each(|key, value| {
        match (key, value.to_lowercase().as_str()) {
            (_, "") => {}
            (LEVEL, level) => {
                choices.level =
                    Some(Level::from_str(level, true).map_err(|_| "there is no such level")?)
            }
            (FIRST_MOVE, rule) => {
                choices.first_move = Some(rule.parse().map_err(|_| "expected fixed or alternate")?)
            }
            (SCREEN_READER, switch @ ("on" | "off")) => {
                choices.screen_reader = Some(switch == "on")
            }
            (SCREEN_READER, _) => return Err("expected on or off".into()),
            _ => {
                let seat = Seat::ALL
                    .into_iter()
                    .find(|&seat| PLAYERS[seat] == key)
                    .ok_or("there is no such choice")?;
                choices.players[seat] = Some(value.parse().map_err(|error| format!("{error}"))?);
            }
        }
        Ok(())
    })?;
    Ok(choices)
}
