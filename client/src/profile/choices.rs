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
const ENTRY: &str = "menu";
const LEVEL: &str = "level";
const FIRST_MOVE: &str = "first move";
const SCREEN_READER: &str = "screen reader";

/// A mistake on one line must not turn a screen reader off, so it is reported only by `update`.
pub(super) fn read(dir: &DataDir) -> Result<Choices, FileError> {
    let mut choices = Choices::default();
    let _ = TextFile::read(dir, FILE)?.each(|key, value| {
        // A value that is refused may be offered again without its comment.
        take(&mut choices, key, value)
            .or_else(|problem| if value.contains('#') { Err(problem) } else { Ok(()) })
    });
    Ok(choices)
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

fn values(choices: &Choices) -> [(&'static str, Option<&str>); 6] {
    let player = |seat| (PLAYERS[seat], choices.players[seat].as_ref().map(|name| name.as_str()));
    [
        player(Seat::One),
        player(Seat::Two),
        (ENTRY, choices.entry.as_deref()),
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
    file.each(|key, value| take(&mut choices, key, value))?;
    Ok(choices)
}

fn take(choices: &mut Choices, key: &str, value: &str) -> Result<(), String> {
    match (key, value.to_lowercase().as_str()) {
        (_, "") => {}
        // Refused, so that it is offered again without its comment.
        (ENTRY, title) if title.contains('#') => return Err("there is no such entry".into()),
        (ENTRY, _) => choices.entry = Some(value.into()),
        (LEVEL, level) => {
            choices.level =
                Some(Level::from_str(level, true).map_err(|_| "there is no such level")?)
        }
        (FIRST_MOVE, rule) => {
            choices.first_move = Some(rule.parse().map_err(|_| "expected fixed or alternate")?)
        }
        (SCREEN_READER, switch @ ("on" | "off")) => choices.screen_reader = Some(switch == "on"),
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
}
