//! The player's record. A line is `OPPONENT = WINS-DRAWS-LOSSES`, and for a person then their name.

use clap::ValueEnum;
use tictactoe_protocol::{
    files::{DataDir, FileError},
    rules::{BySeat, Score},
};
use tictactoe_ui::{Entry, Level, Opponent};

use super::text_file::TextFile;

const FILE: &str = "record.txt";

pub(super) fn read(dir: &DataDir) -> Result<Vec<Entry>, FileError> {
    parse(&TextFile::read(dir, FILE)?)
}

pub(super) fn update(dir: &DataDir, new: &Entry) -> Result<(), FileError> {
    TextFile::change(dir, FILE, |file| {
        // Parsing first means that a damaged file is reported, and never written over.
        let (entries, key) = (parse(file)?, key_of(&new.opponent));
        let (score, name) = match &new.opponent {
            Opponent::Player { .. } if entries.contains(new) => return Ok(()),
            Opponent::Player { name, .. } => (new.score, name.as_str()),
            opponent => {
                let earlier = entries.iter().filter(|entry| entry.opponent == *opponent);
                (earlier.fold(new.score, |sum, entry| sum.saturating_add(entry.score)), "")
            }
        };
        let Score { wins: BySeat([wins, losses]), draws } = score;
        file.set(&key, format!("{wins}-{draws}-{losses} {name}").trim_end());
        Ok(())
    })
}

fn key_of(opponent: &Opponent) -> String {
    match opponent {
        Opponent::Player { key, server, .. } => format!("{key} at {server}"),
        Opponent::Guests => "guests".into(),
        Opponent::Computer(level) => level.name().into(),
    }
}

fn parse(file: &TextFile<'_>) -> Result<Vec<Entry>, FileError> {
    let mut entries = Vec::new();
    file.each(|key, value| {
        entries.push(parse_entry(key, value).ok_or("expected OPPONENT = WINS-DRAWS-LOSSES")?);
        Ok(())
    })?;
    Ok(entries)
}

fn parse_entry(key: &str, value: &str) -> Option<Entry> {
    let (counts, name) = value.split_once(char::is_whitespace).unwrap_or((value, ""));
    let counts: Option<Vec<u32>> = counts.split('-').map(|count| count.parse().ok()).collect();
    let [wins, draws, losses] = counts?.try_into().ok()?;
    let opponent = match key.split_once(" at ") {
        Some((key, server)) => Opponent::Player {
            key: key.parse().ok()?,
            server: server.parse().ok()?,
            name: name.parse().ok()?,
        },
        None if !name.is_empty() => return None,
        None if key == "guests" => Opponent::Guests,
        None => Opponent::Computer(Level::from_str(key, true).ok()?),
    };
    Some(Entry { opponent, score: Score { wins: BySeat([wins, losses]), draws } })
}
