//! The player's record. Each [`Tally`] has a line for its score, and one for the notes by which no
//! round counts twice:
//!
//! ```text
//! PLAYER at SERVER = 5-0-0 Karla
//! PLAYER at SERVER notes = 2-0-0, 6 3-0-0 over, 7 1-0-0 open
//! guests = 2-1-0
//! perfect = 0-0-1
//! ```
//!
//! A score is wins, draws and losses. The notes are the server's own count, and then the id, the
//! score and the state of each recent match. Format 1 is the same without notes.

use std::fmt::Write;

use clap::ValueEnum;
use tictactoe_protocol::{
    files::FileError,
    rules::{BySeat, Score},
    text::Name,
    tls::Fingerprint,
};
use tictactoe_ui::{Account, CountedMatch, Level, MatchReport, Opponent, RecordEntry, Tally};

use super::text_file::{self, FileKind, Mistake, TextFile};

pub(super) const RECORD: FileKind = FileKind {
    name: "record.txt",
    format: 2,
    check: |file| file.each(|key, value| parse_line(key, value).map(drop)),
};

const GUESTS: &str = "guests";
const NOTES: &str = " notes";
/// Stands for the last match of a tally without notes, whose end may not have been seen.
const UNKNOWN_MATCH: CountedMatch =
    CountedMatch { id: 0, score: Score { wins: BySeat([0, 0]), draws: 0 }, is_open: true };

struct RecordLine<'a> {
    opponent: Opponent,
    server: Option<Fingerprint>,
    content: LineValue<'a>,
}

enum LineValue<'a> {
    /// A score. Its name is checked only where it is used, since that is most of the work of
    /// reading a record.
    Score {
        played: Score,
        name: Option<&'a str>,
    },
    Notes {
        on_server: Score,
        matches: Vec<CountedMatch>,
    },
}

/// Counts a report into its opponent's lines.
pub(super) fn count(file: &mut TextFile, report: &MatchReport) -> Result<(), FileError> {
    let old = account(file, report.opponent)?;
    let mut new = old.clone();
    new.count(report);
    if new != old {
        file.upgrade();
        replace(file, report.opponent, &new);
    }
    Ok(())
}

/// The record's entries, with the one that changed last at the end.
pub(super) fn entries(file: &TextFile) -> Result<Vec<RecordEntry>, FileError> {
    let mut entries = Vec::new();
    file.each(|key, value| {
        let RecordLine { opponent, content, .. } = parse_line(key, value)?;
        if let LineValue::Score { played, name } = content {
            let name = name.map(str::parse).transpose()?;
            entries.push(RecordEntry { opponent, name, score: played });
        }
        Ok(())
    })?;
    Ok(entries)
}

/// Reads one opponent's account. A match waits for this, so the other lines are not parsed.
pub(super) fn account(file: &TextFile, opponent: Opponent) -> Result<Account, FileError> {
    let id = id_of(opponent);
    let mut account = Account::default();
    let mut noted = Vec::new();
    file.each_split_by(
        |line| is_about(line, &id).then(|| text_file::split(line)).transpose(),
        |key, value| {
            let RecordLine { server, content, .. } = parse_line(key, value)?;
            let tally = account.tally(server);
            match content {
                LineValue::Score { played, name } => {
                    let name = name.map(str::parse).transpose()?;
                    tally.played = tally.played.saturating_add(played);
                    account.name = name;
                }
                LineValue::Notes { on_server, matches } => {
                    tally.on_server = on_server;
                    tally.matches = matches;
                    noted.push(server);
                }
            }
            Ok(())
        },
    )?;
    // In format 1, a player's score was the server's own count.
    for tally in &mut account.tallies {
        if tally.server.is_some() && !noted.contains(&tally.server) {
            tally.on_server = tally.played;
            tally.matches = vec![UNKNOWN_MATCH];
        }
    }
    Ok(account)
}

fn replace(file: &mut TextFile, opponent: Opponent, account: &Account) {
    let id = id_of(opponent);
    file.remove(|line| is_about(line, &id));
    let name = account.name.as_ref().map_or("", Name::as_str);
    for tally in &account.tallies {
        let key = match tally.server {
            Some(server) => format!("{id} at {server}"),
            None => id.clone(),
        };
        if tally.played.rounds() > 0 {
            file.add(&key, format!("{} {name}", show_score(tally.played)).trim_end());
        }
        if !tally.matches.is_empty() {
            file.add(&format!("{key}{NOTES}"), &show_notes(tally));
        }
    }
}

/// How the opponent's lines begin. No id is the beginning of another.
fn id_of(opponent: Opponent) -> String {
    match opponent {
        Opponent::Player(key) => key.to_string(),
        Opponent::Guests => GUESTS.into(),
        Opponent::Computer(level) => level.name().into(),
    }
}

fn is_about(line: &str, id: &str) -> bool {
    line.get(..id.len()).is_some_and(|start| start.eq_ignore_ascii_case(id))
}

fn show_score(Score { wins: BySeat([wins, losses]), draws }: Score) -> String {
    format!("{wins}-{draws}-{losses}")
}

fn show_notes(tally: &Tally) -> String {
    let mut notes = show_score(tally.on_server);
    for CountedMatch { id, score, is_open } in &tally.matches {
        let state = if *is_open { "open" } else { "over" };
        let _ = write!(notes, ", {id} {} {state}", show_score(*score));
    }
    notes
}

fn parse_line<'a>(key: &str, value: &'a str) -> Result<RecordLine<'a>, Mistake> {
    let bad_score = || Mistake::Expected("OPPONENT = WINS-DRAWS-LOSSES");
    if let Some(key) = key.strip_suffix(NOTES) {
        let bad_notes = || Mistake::Expected("notes as tictactoe writes them. They can be deleted");
        let (opponent, server) = parse_key(key).ok_or_else(bad_notes)?;
        let content = parse_notes(value).ok_or_else(bad_notes)?;
        return Ok(RecordLine { opponent, server, content });
    }
    let (opponent, server) = parse_key(key).ok_or_else(bad_score)?;
    let (score, name) = value.split_once(char::is_whitespace).unwrap_or((value, ""));
    let played = parse_score(score).ok_or_else(bad_score)?;
    let name = match opponent {
        Opponent::Player(_) => Some(name),
        Opponent::Guests | Opponent::Computer(_) if name.is_empty() => None,
        Opponent::Guests | Opponent::Computer(_) => return Err(bad_score()),
    };
    Ok(RecordLine { opponent, server, content: LineValue::Score { played, name } })
}

fn parse_key(key: &str) -> Option<(Opponent, Option<Fingerprint>)> {
    if let Some((player, server)) = key.split_once(" at ") {
        Some((Opponent::Player(player.parse().ok()?), Some(server.parse().ok()?)))
    } else if key == GUESTS {
        Some((Opponent::Guests, None))
    } else {
        Some((Opponent::Computer(Level::from_str(key, true).ok()?), None))
    }
}

fn parse_score(text: &str) -> Option<Score> {
    let mut counts = text.splitn(3, '-').map(|count| count.parse().ok());
    let wins = counts.next()??;
    let draws = counts.next()??;
    let losses = counts.next()??;
    Some(Score { wins: BySeat([wins, losses]), draws })
}

fn parse_notes(text: &str) -> Option<LineValue<'_>> {
    let mut parts = text.split(',').map(str::trim);
    let on_server = parse_score(parts.next()?)?;
    Some(LineValue::Notes { on_server, matches: parts.map(parse_match).collect::<Option<_>>()? })
}

fn parse_match(text: &str) -> Option<CountedMatch> {
    let (id, rest) = text.split_once(char::is_whitespace)?;
    let (score, state) = rest.split_once(char::is_whitespace)?;
    let is_open = match state {
        "open" => true,
        "over" => false,
        _ => return None,
    };
    Some(CountedMatch { id: id.parse().ok()?, score: parse_score(score)?, is_open })
}
