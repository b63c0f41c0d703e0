//! What was chosen last in the menu.
//!
//! Someone who plays by ear may have to write this file by hand, and without help. So whatever is
//! plain is honoured, and a mistake on one line does not cost the others.

use clap::ValueEnum;
use tictactoe_protocol::{
    files::FileError,
    rules::{FirstMove, Seat},
};
use tictactoe_ui::{Choices, Level};

use super::{
    shared_file::Change,
    text_file::{self, Kind, Mistake, TextFile},
};

const ENTRY: &str = "menu";
const PLAYER_1: &str = "player 1";
const PLAYER_2: &str = "player 2";
const LEVEL: &str = "level";
const FIRST_MOVE: &str = "first move";
const SCREEN_READER: &str = "screen reader";
const RELAY: &str = "relay";
const KEYS: [&str; 7] = [ENTRY, PLAYER_1, PLAYER_2, LEVEL, FIRST_MOVE, RELAY, SCREEN_READER];

/// Stores what the choices have, and keeps the rest, lines with mistakes included.
impl Change for Choices {
    const FILE: Kind = Kind { name: "choices.txt", format: 1 };

    fn apply(changes: &[Self], file: &mut TextFile) -> Result<(), FileError> {
        for new in changes {
            let mut old = Self::default();
            parse(file, &mut old)?;
            for key in KEYS {
                if let Some(value) = value_of(new, key)
                    && value_of(&old, key).unwrap_or_default() != value
                {
                    file.check_encoding()?;
                    file.remove(|line| split(line).is_ok_and(|(other, _)| other == key));
                    file.add(key, &value);
                }
            }
        }
        Ok(())
    }
}

/// Puts every sound line into `choices`, and returns what is wrong with the others.
pub(super) fn parse(file: &TextFile, choices: &mut Choices) -> Result<Vec<String>, FileError> {
    file.mistakes(|line| split(line).map(Some), |key, value| take(choices, key, value))
}

pub(super) fn warning(file: &TextFile) -> Result<Option<String>, FileError> {
    let mistakes = parse(file, &mut Choices::default())?;
    let (path, list) = (file.path().display(), mistakes.join("; "));
    Ok((!mistakes.is_empty()).then(|| format!("{path}, {list}. The other lines still count")))
}

/// A known key may be spelt as its flag is or as one word, and may have a colon or nothing in place
/// of its `=`.
fn split(line: &str) -> Result<(String, &str), Mistake> {
    let spellings =
        KEYS.into_iter().flat_map(|key| [(key, key.into()), (key, key.replace(' ', ""))]);
    for (key, spelling) in spellings {
        if let Some((start, rest)) = line.split_at_checked(spelling.len())
            && start.replace(['-', '_'], " ").eq_ignore_ascii_case(&spelling)
            && rest.starts_with(|next: char| next.is_whitespace() || next == '=' || next == ':')
        {
            let rest = rest.trim_start();
            return Ok((key.into(), rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start()));
        }
    }
    text_file::split(line)
}

fn take(choices: &mut Choices, key: &str, value: &str) -> Result<(), Mistake> {
    // Any other choice is simply offered without a default.
    if value.is_empty() && key != SCREEN_READER {
        return Ok(());
    }
    // Quotes around a name are part of the name.
    let unquoted = value.trim_matches(['"', '\'', '“', '”']);
    let word = unquoted.to_lowercase();
    match key {
        // No title has a `#`, so this value is offered again without its comment.
        ENTRY if value.contains('#') => return Err(Mistake::Expected("an entry of the menu")),
        ENTRY => choices.entry = Some(unquoted.into()),
        PLAYER_1 => choices.players[Seat::One] = Some(value.parse()?),
        PLAYER_2 => choices.players[Seat::Two] = Some(value.parse()?),
        LEVEL => {
            let expected = Mistake::Expected("easy, medium, hard or perfect");
            choices.level = Some(Level::from_str(&word, true).or(Err(expected))?);
        }
        FIRST_MOVE => {
            let expected = Mistake::Expected("fixed or alternate");
            choices.first_move = Some(word.parse::<FirstMove>().or(Err(expected))?);
        }
        RELAY => {
            let expected = Mistake::Expected("a relay's name or address");
            choices.relay = Some(Some(word.parse().or(Err(expected))?));
        }
        SCREEN_READER => choices.screen_reader = Some(switch(&word)?),
        _ => {
            let keys = "menu, player 1, player 2, level, first move, relay or screen reader";
            return Err(Mistake::Expected(keys));
        }
    }
    Ok(())
}

fn switch(word: &str) -> Result<bool, Mistake> {
    match word {
        "on" | "true" | "yes" | "1" => Ok(true),
        "off" | "false" | "no" | "0" => Ok(false),
        _ => Err(Mistake::Expected("on or off")),
    }
}

fn value_of(choices: &Choices, key: &str) -> Option<String> {
    Some(match key {
        ENTRY => choices.entry.clone()?,
        PLAYER_1 => choices.players[Seat::One].as_ref()?.as_str().into(),
        PLAYER_2 => choices.players[Seat::Two].as_ref()?.as_str().into(),
        LEVEL => choices.level?.name().into(),
        FIRST_MOVE => choices.first_move?.to_string(),
        RELAY => choices.relay.as_ref()?.iter().map(ToString::to_string).collect(),
        SCREEN_READER => if choices.screen_reader? { "on" } else { "off" }.into(),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use tictactoe_protocol::files::DataDir;
    use tictactoe_ui::Memory;

    use super::*;
    use crate::profile::Profile;

    #[test]
    fn a_relay_is_remembered_until_the_player_hosts_without_it() {
        let dir = tempfile::tempdir().unwrap();
        let open = || Profile::new(DataDir::new(Some(dir.path().into())));
        for relay in ["bore.pub".parse().ok(), None] {
            let profile = open();
            profile.choose(Choices { relay: Some(relay.clone()), ..Choices::default() }).unwrap();
            assert!(profile.finish().is_empty());
            assert_eq!(open().choices().unwrap().relay.flatten(), relay);
            assert_eq!(open().choices_warning(), None);
        }
    }
}
