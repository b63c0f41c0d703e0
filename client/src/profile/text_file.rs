//! The layout that the profile's text files share: a `KEY = VALUE` on each line.

use std::{fmt::Write, path::PathBuf};

use tictactoe_protocol::{
    files::{DataDir, Decoded, FileError},
    text::{AddressError, TextError},
    tls::FingerprintError,
};

const FORMAT_KEY: &str = "format";
/// The most bytes of a value, which is a name and a score at most. A later `#` is inside a comment.
const MAX_VALUE: usize = 2048;
/// The most mistakes that are reported for one file.
const MAX_MISTAKES: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct FileKind {
    pub(super) name: &'static str,
    /// The number on the file's `format` line. Earlier formats are read too.
    pub(super) format: u32,
    /// Fails if the file is damaged, so that a damaged file is never written over.
    pub(super) check: fn(&TextFile) -> Result<(), FileError>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Mistake {
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("expected one of {}", .0.join(", "))]
    Unknown(Vec<&'static str>),
    #[error("the format should be {0}")]
    Format(u32),
    #[error("it is not valid {0}, so save the file as UTF-8")]
    Encoding(&'static str),
    #[error(transparent)]
    Name(#[from] TextError),
    #[error(transparent)]
    Address(#[from] AddressError),
    #[error(transparent)]
    Fingerprint(#[from] FingerprintError),
}

/// A file's text. Changes keep its other lines, comments included.
#[derive(Clone)]
pub(super) struct TextFile {
    kind: FileKind,
    pub(super) path: PathBuf,
    pub(super) text: String,
    broken_encoding: Option<&'static str>,
    pub(super) is_changed: bool,
}

impl TextFile {
    pub(super) fn read(dir: &DataDir, kind: FileKind) -> Result<Self, FileError> {
        let Decoded { mut text, broken_encoding } = dir.decode(kind.name)?.unwrap_or_else(|| {
            Decoded { text: format!("{FORMAT_KEY} = {}\n", kind.format), broken_encoding: None }
        });
        if text.contains('\r') {
            text = text.replace("\r\n", "\n");
            text = text.replace('\r', "\n");
        }
        // Without a home folder there is no file, and so no error that would show this path.
        let path = dir.path(kind.name).unwrap_or_default();
        Ok(Self { kind, path, text, broken_encoding, is_changed: false })
    }

    /// Calls `take` with each key and value, and again without a comment if it refuses the value.
    /// Lines after a mistake are still taken, and the first mistake is returned with its line.
    pub(super) fn each(
        &self,
        take: impl FnMut(&str, &str) -> Result<(), Mistake>,
    ) -> Result<(), FileError> {
        self.each_split_by(|line| split(line).map(Some), take)
    }

    /// Like [`each`](Self::each), with another way to find a line's key and value. A line in which
    /// `split` finds nothing is passed over.
    pub(super) fn each_split_by(
        &self,
        split: impl Fn(&str) -> Result<Option<(String, &str)>, Mistake>,
        take: impl FnMut(&str, &str) -> Result<(), Mistake>,
    ) -> Result<(), FileError> {
        let first = self.mistakes(split, take)?.into_iter().next();
        first.map_or(Ok(()), |problem| Err(self.damaged(problem)))
    }

    /// Like [`each_split_by`](Self::each_split_by), but a mistake is no failure. Returns the
    /// mistakes, each with its line.
    pub(super) fn mistakes(
        &self,
        split: impl Fn(&str) -> Result<Option<(String, &str)>, Mistake>,
        mut take: impl FnMut(&str, &str) -> Result<(), Mistake>,
    ) -> Result<Vec<String>, FileError> {
        let mut mistakes = Vec::new();
        for (line, number) in self.text.lines().zip(1..) {
            let taken = match self.content(line).map_or(Ok(None), &split) {
                Ok(Some((key, value))) if key == FORMAT_KEY => self.check_format(value)?,
                Ok(Some((key, value))) => without_comment(value, |value| take(&key, value)),
                Ok(None) => Ok(()),
                Err(mistake) => Err(mistake),
            };
            if let Err(mistake) = self.readable(line).and(taken)
                && mistakes.len() < MAX_MISTAKES
            {
                mistakes.push(format!("line {number}: {mistake}"));
            }
        }
        Ok(mistakes)
    }

    /// Fails if the text has lost some of the file's bytes, so that saving it would destroy them.
    pub(super) fn check_encoding(&self) -> Result<(), FileError> {
        self.readable(&self.text).map_err(|mistake| self.damaged(mistake.to_string()))
    }

    fn damaged(&self, problem: String) -> FileError {
        FileError::Damaged { path: self.path.clone(), problem }
    }

    fn readable(&self, text: &str) -> Result<(), Mistake> {
        if let Some(encoding) = self.broken_encoding
            && text.contains(char::REPLACEMENT_CHARACTER)
        {
            return Err(Mistake::Encoding(encoding));
        }
        // UTF-16 without its byte-order mark is valid UTF-8 in which every other byte is zero.
        if text.contains('\0') {
            return Err(Mistake::Encoding("UTF-8, nor UTF-16 with a byte-order mark"));
        }
        Ok(())
    }

    /// The line, trimmed, unless it is blank, a comment or unreadable. If only a comment at its end
    /// is unreadable, that is left off.
    fn content<'a>(&self, line: &'a str) -> Option<&'a str> {
        let line = if self.readable(line).is_ok() { line } else { line.split_once(" #")?.0 };
        self.readable(line).ok()?;
        let line = line.trim();
        (!line.is_empty() && !line.starts_with('#')).then_some(line)
    }

    /// Checks the `format` line. A newer format ends the reading, since its other lines may mean
    /// something else.
    fn check_format(&self, value: &str) -> Result<Result<(), Mistake>, FileError> {
        let newest = self.kind.format;
        let Ok(format @ 1..) = without_comment(value, str::parse::<u32>) else {
            return Ok(Err(Mistake::Format(newest)));
        };
        if format > newest { Err(FileError::Newer(self.path.clone())) } else { Ok(Ok(())) }
    }

    /// Makes the `format` line, or a new first line, name the newest format.
    pub(super) fn upgrade(&mut self) {
        let newest = self.kind.format.to_string();
        let has_key = |line: &str| split(line).is_ok_and(|(key, _)| key == FORMAT_KEY);
        let format_line = self.text.lines().find(|line| has_key(line));
        if format_line.is_some_and(|line| split(line).is_ok_and(|(_, value)| value == newest)) {
            return;
        }
        self.remove(has_key);
        self.text.insert_str(0, &format!("{FORMAT_KEY} = {newest}\n"));
    }

    pub(super) fn remove(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        let kept = self.text.lines().filter(|line| !is_unwanted(line.trim()));
        self.text = kept.flat_map(|line| [line, "\n"]).collect();
        self.is_changed = true;
    }

    pub(super) fn add(&mut self, key: &str, value: &str) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        let _ = writeln!(self.text, "{key} = {value}");
        self.is_changed = true;
    }
}

/// A line's key, in lower case, and its value.
pub(super) fn split(line: &str) -> Result<(String, &str), Mistake> {
    let (key, value) = line.split_once('=').ok_or(Mistake::Expected("KEY = VALUE"))?;
    // Text that has been through mail or a web page may have no-break spaces.
    Ok((key.trim().replace('\u{A0}', " ").to_ascii_lowercase(), value.trim()))
}

/// Parses the longest part of `value` that can be parsed: all of it, or else what comes before a
/// `#` that starts a word. So a name with a `#` in it keeps its meaning.
fn without_comment<T, E>(value: &str, mut parse: impl FnMut(&str) -> Result<T, E>) -> Result<T, E> {
    let mut outcome = parse(value);
    if outcome.is_ok() {
        return outcome;
    }
    let starts_word = |&at: &usize| at == 0 || value[..at].ends_with(char::is_whitespace);
    let mut ends = Vec::new();
    for at in value.match_indices('#').map(|(at, _)| at).filter(starts_word) {
        ends.push(at);
        if at > MAX_VALUE {
            break;
        }
    }
    for end in ends.into_iter().rev() {
        outcome = parse(value[..end].trim_end());
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}
