//! Echo and line editing for plain mode at an SSH terminal. Elsewhere the system does this.

use std::mem;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

const CTRL_C: u8 = 0x03;
const CTRL_D: u8 = 0x04;
const BACKSPACE: u8 = 0x08;
const CTRL_U: u8 = 0x15;
const CTRL_W: u8 = 0x17;
const ESCAPE: u8 = 0x1B;
const DELETE: u8 = 0x7F;
const MAX_LINE: usize = 1024;

#[derive(Default)]
pub(super) struct LineEditor {
    line: Vec<u8>,
    state: ParseState,
}

#[derive(Clone, Copy, Default)]
enum ParseState {
    #[default]
    Text,
    /// Some phones send Enter as CR LF.
    AfterReturn,
    AfterEscape,
    /// In an arrow or a function key, which ends with a letter or a tilde.
    InSequence,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Edit {
    Echo(Vec<u8>),
    /// A finished line, with its line feed.
    Line(Vec<u8>),
    Interrupt,
    EndOfInput,
}

impl LineEditor {
    pub(super) fn press(&mut self, key: u8) -> Option<Edit> {
        match (mem::take(&mut self.state), key) {
            (_, ESCAPE) => self.state = ParseState::AfterEscape,
            (ParseState::AfterEscape, b'[' | b'O') | (ParseState::InSequence, b' '..=b'?') => {
                self.state = ParseState::InSequence;
            }
            (ParseState::InSequence, b'@'..=b'~') | (ParseState::AfterReturn, b'\n') => {}
            (_, CTRL_C) => return Some(Edit::Interrupt),
            (_, CTRL_D) if self.line.is_empty() => return Some(Edit::EndOfInput),
            (_, b'\r' | b'\n') => {
                if key == b'\r' {
                    self.state = ParseState::AfterReturn;
                }
                self.line.push(b'\n');
                return Some(Edit::Line(mem::take(&mut self.line)));
            }
            (_, BACKSPACE | DELETE | CTRL_U | CTRL_W) => {
                let erased = self.line.split_off(kept_by(key, &self.line));
                let columns = String::from_utf8_lossy(&erased).width();
                return Some(Edit::Echo(b"\x08 \x08".repeat(columns)));
            }
            (_, b' '..) if self.line.len() < MAX_LINE => {
                self.line.push(key);
                return Some(Edit::Echo(vec![key]));
            }
            _ => {}
        }
        None
    }
}

/// How many bytes of `line` an erasing `key` leaves.
fn kept_by(key: u8, line: &[u8]) -> usize {
    match key {
        CTRL_U => 0,
        CTRL_W => line
            .trim_ascii_end()
            .iter()
            .rposition(|&byte| byte == b' ')
            .map_or(0, |space| space + 1),
        _ => {
            let Some(tail) = line.utf8_chunks().last() else { return 0 };
            // What shows as one character goes as a whole. Bytes that are no text go first.
            let last = tail.valid().graphemes(true).next_back().unwrap_or_default();
            line.len() - if tail.invalid().is_empty() { last.len() } else { tail.invalid().len() }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_sequence_swallows_neither_ctrl_c_nor_enter() {
        for (keys, edit) in
            [(b"5\x1b[\x03", Edit::Interrupt), (b"5\x1b[\r", Edit::Line(b"5\n".into()))]
        {
            let mut editor = LineEditor::default();
            assert_eq!(keys.map(|key| editor.press(key))[3], Some(edit));
        }
    }
}
