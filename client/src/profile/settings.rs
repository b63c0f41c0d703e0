//! What the menu offers again: the name and address in `settings.txt`, and all else in `choices.txt`.
//!
//! Someone who plays by ear may have to write `choices.txt` by hand, and without help. So whatever
//! is plain there is honoured, and a mistake on one line does not cost the others.

use clap::ValueEnum;
use tictactoe_protocol::{files::FileError, rules::Seat};
use tictactoe_ui::{Choices, Level, Settings};

use super::text_file::{self, FileKind, Mistake, TextFile};

pub(super) const SETTINGS: FileKind =
    FileKind { name: "settings.txt", format: 1, check: |file| settings(file).map(drop) };
pub(super) const CHOICES: FileKind =
    FileKind { name: "choices.txt", format: 1, check: TextFile::check_encoding };

/// One line of a file that holds a `T`.
struct Setting<T> {
    name: &'static str,
    parse: fn(&mut T, &str) -> Result<(), Mistake>,
    show: fn(&T) -> Option<String>,
}

const SETTINGS_FIELDS: [Setting<Settings>; 2] = [
    Setting {
        name: "name",
        parse: |settings, value| set(&mut settings.name, value.parse()?),
        show: |settings| shown(&settings.name),
    },
    Setting {
        name: "address",
        parse: |settings, value| set(&mut settings.address, value.parse()?),
        show: |settings| shown(&settings.address),
    },
];

const SCREEN_READER: &str = "screen reader";
const CHOICES_FIELDS: [Setting<Choices>; 7] = [
    Setting {
        name: "menu",
        parse: |choices, value| set(&mut choices.entry, menu_entry(value)?),
        show: |choices| choices.entry.clone(),
    },
    Setting {
        name: "player 1",
        parse: |choices, value| set(&mut choices.players[Seat::One], value.parse()?),
        show: |choices| shown(&choices.players[Seat::One]),
    },
    Setting {
        name: "player 2",
        parse: |choices, value| set(&mut choices.players[Seat::Two], value.parse()?),
        show: |choices| shown(&choices.players[Seat::Two]),
    },
    Setting {
        name: "level",
        parse: |choices, value| {
            let expected = Mistake::Expected("easy, medium, hard or perfect");
            set(&mut choices.level, Level::from_str(&word(value), true).or(Err(expected))?)
        },
        show: |choices| Some(choices.level?.name().into()),
    },
    Setting {
        name: "first move",
        parse: |choices, value| {
            let expected = Mistake::Expected("fixed or alternate");
            set(&mut choices.first_move, word(value).parse().or(Err(expected))?)
        },
        show: |choices| shown(&choices.first_move),
    },
    Setting {
        name: "relay",
        parse: |choices, value| {
            let expected = Mistake::Expected("a relay's name or address");
            set(&mut choices.relay, Some(word(value).parse().or(Err(expected))?))
        },
        show: |choices| Some(shown(choices.relay.as_ref()?).unwrap_or_default()),
    },
    Setting {
        name: SCREEN_READER,
        parse: |choices, value| match &*word(value) {
            "on" | "true" | "yes" | "1" => set(&mut choices.screen_reader, true),
            "off" | "false" | "no" | "0" => set(&mut choices.screen_reader, false),
            _ => Err(Mistake::Expected("on or off")),
        },
        show: |choices| Some(if choices.screen_reader? { "on" } else { "off" }.into()),
    },
];

pub(super) fn settings(file: &TextFile) -> Result<Settings, FileError> {
    let mut settings = Settings::default();
    file.each(|name, value| take(&SETTINGS_FIELDS, &mut settings, name, value))?;
    Ok(settings)
}

/// The choices on the sound lines, and what is wrong with the others.
pub(super) fn choices(file: &TextFile) -> Result<(Choices, Vec<String>), FileError> {
    let mut choices = Choices::default();
    let mistakes = file.mistakes(
        |line| split_loosely(line).map(Some),
        |name, value| take(&CHOICES_FIELDS, &mut choices, name, value),
    )?;
    Ok((choices, mistakes))
}

pub(super) fn store_settings(file: &mut TextFile, new: &Settings) -> Result<(), FileError> {
    store(&SETTINGS_FIELDS, &settings(file)?, new, file);
    Ok(())
}

pub(super) fn store_choices(file: &mut TextFile, new: &Choices) -> Result<(), FileError> {
    store(&CHOICES_FIELDS, &choices(file)?.0, new, file);
    Ok(())
}

fn take<T>(fields: &[Setting<T>], into: &mut T, name: &str, value: &str) -> Result<(), Mistake> {
    let Some(field) = fields.iter().find(|field| field.name == name) else {
        return Err(Mistake::Unknown(fields.iter().map(|field| field.name).collect()));
    };
    // An empty value offers nothing. But whoever wrote this switch meant to turn it on or off.
    if value.is_empty() && name != SCREEN_READER { Ok(()) } else { (field.parse)(into, value) }
}

/// Writes the values that `new` has and `old` lacks. All other lines stay, even those with mistakes.
fn store<T>(fields: &[Setting<T>], old: &T, new: &T, file: &mut TextFile) {
    for Setting { name, show, .. } in fields {
        if let Some(value) = show(new)
            && show(old).unwrap_or_default() != value
        {
            file.remove(|line| split_loosely(line).is_ok_and(|(other, _)| other == *name));
            file.add(name, &value);
        }
    }
}

/// A line's key and value. A choice may be spelt as its flag is or as one word, and may have a
/// colon or nothing in place of its `=`.
fn split_loosely(line: &str) -> Result<(String, &str), Mistake> {
    for Setting { name, .. } in CHOICES_FIELDS {
        for spelling in [name.into(), name.replace(' ', "")] {
            if let Some((start, rest)) = line.split_at_checked(spelling.len())
                && start.replace(['-', '_'], " ").eq_ignore_ascii_case(&spelling)
                && rest.starts_with(|next: char| next.is_whitespace() || next == '=' || next == ':')
            {
                let rest = rest.trim_start();
                let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start();
                return Ok((name.into(), value));
            }
        }
    }
    text_file::split(line)
}

/// The title of a menu's entry. None has a `#`, so a value with one is refused, and then read
/// without its comment.
fn menu_entry(value: &str) -> Result<String, Mistake> {
    if value.contains('#') {
        return Err(Mistake::Expected("an entry of the menu"));
    }
    Ok(unquoted(value).into())
}

/// Takes the quotes off a value. It is not for names, whose quotes are part of them.
fn unquoted(value: &str) -> &str {
    value.trim_matches(['"', '\'', '“', '”'])
}

fn word(value: &str) -> String {
    unquoted(value).to_lowercase()
}

fn set<T>(field: &mut Option<T>, value: T) -> Result<(), Mistake> {
    *field = Some(value);
    Ok(())
}

fn shown(field: &Option<impl ToString>) -> Option<String> {
    field.as_ref().map(ToString::to_string)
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
        let open = || Profile::new(DataDir::new(Some(dir.path().into()))).unwrap();
        for relay in ["bore.pub".parse().ok(), None] {
            let profile = open();
            profile.choose(Choices { relay: Some(relay.clone()), ..Choices::default() }).unwrap();
            assert!(profile.finish().is_empty());
            assert_eq!(open().choices().unwrap().relay.flatten(), relay);
            assert_eq!(open().choices_warning(), None);
        }
    }
}
