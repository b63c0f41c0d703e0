//! The layout that the profile's text files share: a `KEY = VALUE` on each line.

use std::{fmt::Write, fs::File};

use tictactoe_protocol::files::{DataDir, FileError};

const LOCK_FILE: &str = "client.lock";
const FORMAT_KEY: &str = "format";
const FORMAT: u32 = 1;

/// One file, as it was read. Changes keep its other lines, comments included.
pub(super) struct TextFile<'a> {
    dir: &'a DataDir,
    name: &'static str,
    text: String,
    changed: bool,
}

impl<'a> TextFile<'a> {
    pub(super) fn read(dir: &'a DataDir, name: &'static str) -> Result<Self, FileError> {
        // Windows cannot replace a file that is being read, so there a writer waits for the readers.
        let lock = dir.path(LOCK_FILE).ok().filter(|_| cfg!(windows));
        let _shared =
            lock.and_then(|path| File::open(path).ok()).filter(|lock| lock.lock_shared().is_ok());
        Self::read_without_lock(dir, name)
    }

    fn read_without_lock(dir: &'a DataDir, name: &'static str) -> Result<Self, FileError> {
        let text = match dir.read(name)? {
            Some(text) => text.replace("\r\n", "\n").replace('\r', "\n"),
            None => format!("{FORMAT_KEY} = {FORMAT}\n"),
        };
        Ok(Self { dir, name, text, changed: false })
    }

    /// Reads, edits and writes. Two programs that do so at once take turns, and lose nothing.
    pub(super) fn change(
        dir: &'a DataDir,
        name: &'static str,
        edit: impl Fn(&mut Self) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let edited = |mut file: Self| edit(&mut file).map(|()| file);
        // An edit that changes nothing takes no lock, so it works in a read-only folder.
        if !edited(Self::read(dir, name)?)?.changed {
            return Ok(());
        }
        let lock = dir.open(LOCK_FILE)?;
        lock.lock().map_err(FileError::access(&dir.path(LOCK_FILE)?))?;
        dir.replace(name, &edited(Self::read_without_lock(dir, name)?)?.text)
    }

    /// Calls `take` with each key and value, and again without a comment if it refuses the value.
    /// Its last error is reported with the file and line.
    pub(super) fn each(
        &self,
        mut take: impl FnMut(&str, &str) -> Result<(), String>,
    ) -> Result<(), FileError> {
        for (line, number) in self.text.lines().map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let taken = match split(line) {
                None => Err("expected KEY = VALUE".into()),
                Some((key, value)) if key == FORMAT_KEY => {
                    match without_comment(value, str::parse::<u32>) {
                        Ok(FORMAT) => Ok(()),
                        Ok(newer) if newer > FORMAT => {
                            return Err(FileError::Newer(self.dir.path(self.name)?));
                        }
                        _ => Err(format!("the format should be {FORMAT}")),
                    }
                }
                Some((key, value)) => without_comment(value, |value| take(&key, value)),
            };
            if let Err(problem) = taken {
                let problem = format!("line {number}: {problem}");
                return Err(FileError::Damaged { path: self.dir.path(self.name)?, problem });
            }
        }
        Ok(())
    }

    pub(super) fn set(&mut self, key: &str, value: &str) {
        let kept = self.text.lines().filter(|line| split(line).is_none_or(|(k, _)| k != key));
        self.text = kept.flat_map(|line| [line, "\n"]).collect();
        self.add(key, value);
    }

    pub(super) fn add(&mut self, key: &str, value: &str) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        let _ = writeln!(self.text, "{key} = {value}");
        self.changed = true;
    }
}

fn split(line: &str) -> Option<(String, &str)> {
    let (key, value) = line.split_once('=')?;
    Some((key.trim().to_ascii_lowercase(), value.trim()))
}

/// Parses the longest part of `value` that can be parsed: all of it, or else what comes before a
/// `#` that starts a word. So a name with a `#` in it keeps its meaning.
fn without_comment<T, E>(value: &str, mut parse: impl FnMut(&str) -> Result<T, E>) -> Result<T, E> {
    let mut outcome = parse(value);
    for (at, _) in value.rmatch_indices('#') {
        let before = &value[..at];
        if outcome.is_err() && (before.is_empty() || before.ends_with(char::is_whitespace)) {
            outcome = parse(before.trim_end());
        }
    }
    outcome
}
