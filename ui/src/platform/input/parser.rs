//! Splits a terminal's bytes into whole characters and escape sequences, which termina decodes.
//!
//! termina's own splitting has no bound and no timeout, and hands on the rest of a sequence that
//! it does not know as keys. In this game those would be moves.

use std::{collections::VecDeque, mem, time::Duration};

use termina::{
    escape::csi::{Csi, Cursor},
    event::{KeyCode, KeyEvent, KeyEventKind, MouseButton, MouseEventKind},
};

const ESC: u8 = 0x1B;
const BELL: u8 = 0x07;
const CTRL_C: u8 = 0x03;
const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";

/// How long an Esc must stand alone to be the Esc key, and not the first byte of a sequence.
const ESC_TIME: Duration = Duration::from_millis(50);
/// The pause after which a sequence or a paste has stalled, and may never be finished.
const STALL_TIME: Duration = Duration::from_millis(500);
/// The pause after which a stalled sequence is dropped. By then its connection would count as dead.
const GIVE_UP_TIME: Duration = Duration::from_secs(10);

/// What the player did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Pressed a key.
    Key(KeyEvent),
    /// Pressed the left button at this column and row, counted from 0.
    Click(u16, u16),
    /// Pasted this text.
    Paste(String),
    /// Pressed Ctrl-L, after which the terminal has said that it has these columns and rows.
    Size(u16, u16),
}

/// Turns bytes into [`Event`]s. How the bytes are split matters only after a pause.
#[derive(Debug, Default)]
pub struct Parser {
    /// The character or sequence that has begun.
    pending: Vec<u8>,
    /// Whether there has been a pause in `pending`. A lone Esc there has been reported as a key.
    is_stalled: bool,
    after_return: bool,
    events: VecDeque<Event>,
}

impl Parser {
    /// The most that is kept of one sequence. A longer paste loses the rest of its text.
    const MAX_PENDING: usize = 2048;

    /// Takes more bytes. The caller bounds the events by popping them all before the next call.
    pub fn feed(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() && mem::take(&mut self.is_stalled) && !resumes(&self.pending, bytes) {
            self.pending.clear();
        }
        for &byte in bytes {
            self.push(byte);
        }
    }

    /// The oldest event that is complete.
    pub fn pop(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// How long after the last byte to call [`time_out`](Self::time_out), if at all.
    pub fn patience(&self) -> Option<Duration> {
        match self.pending[..] {
            [] => None,
            _ if self.is_stalled => Some(GIVE_UP_TIME),
            // A lone Esc, or Alt with a key that also starts a sequence.
            [ESC] | [ESC, _] => Some(ESC_TIME),
            _ => Some(STALL_TIME),
        }
    }

    /// The first call reports a lone Esc. The second drops what is unfinished.
    pub fn time_out(&mut self) {
        if self.is_stalled {
            self.pending.clear();
        } else if self.pending == [ESC] {
            self.events.push_back(Event::Key(KeyCode::Escape.into()));
        }
        self.is_stalled = !self.pending.is_empty();
    }

    fn push(&mut self, byte: u8) {
        // Some phones send Enter as CR LF. In a paste, both are text.
        let after_return = mem::replace(&mut self.after_return, byte == b'\r');
        if after_return && byte == b'\n' && self.pending.is_empty() {
            return;
        }
        if self.pending == [ESC] && byte == ESC {
            self.events.push_back(Event::Key(KeyCode::Escape.into()));
            return;
        }
        if breaks_off(&self.pending, byte) {
            self.pending.clear();
        }
        if self.pending.len() == Self::MAX_PENDING {
            // The last bytes stay, because they show where the sequence ends.
            self.pending.remove(Self::MAX_PENDING - PASTE_END.len());
        }
        self.pending.push(byte);
        if is_complete(&self.pending) {
            self.events.extend(decode(&mem::take(&mut self.pending)));
        }
    }
}

/// Whether the bytes that come after a pause are the rest of what had begun. A stalled link delivers
/// the rest in one piece, while a person presses one key at a time.
fn resumes(begun: &[u8], bytes: &[u8]) -> bool {
    match (begun, bytes) {
        ([ESC], [b'[' | b'O', ..] | [b']' | b'P' | b'_', _, ..]) => true,
        ([ESC], _) => false,
        // The rest of a character, a parameter's separator or a final letter is no key of this game's.
        (_, [0x80..=0xBF, ..]) | ([ESC, b'[' | b'O', ..], [b';' | b'<' | b'A'..=b'Z' | b'~']) => {
            true
        }
        _ => bytes.starts_with(PASTE_END) || !is_complete(bytes) || is_several_keys(bytes),
    }
}

fn is_several_keys(bytes: &[u8]) -> bool {
    (1..bytes.len()).any(|length| is_complete(&bytes[..length]))
}

/// Whether `byte` cannot belong to what has begun, and so starts something new.
fn breaks_off(begun: &[u8], byte: u8) -> bool {
    match begun {
        // Whatever has gone wrong, Ctrl-C must work.
        _ if byte == CTRL_C => true,
        _ if begun.starts_with(PASTE_START) => false,
        [] | [ESC] => false,
        [ESC, b']' | b'P' | b'_', ..] => false,
        [ESC, b'[' | b'O', ..] => byte < b' ',
        // Inside a UTF-8 character, only its further bytes can follow.
        _ => !matches!(byte, 0x80..=0xBF),
    }
}

fn is_complete(bytes: &[u8]) -> bool {
    match bytes {
        _ if bytes.starts_with(PASTE_START) => bytes.ends_with(PASTE_END),
        [ESC] | [ESC, b'[' | b'O'] => false,
        // A function key on the Linux console has one more byte.
        [ESC, b'[', b'[', rest @ ..] => rest.len() == 1,
        // A mouse report in the old encoding has three more.
        [ESC, b'[', b'M', rest @ ..] => rest.len() == 3,
        // rxvt ends some keys with a character that is not a final one elsewhere.
        [ESC, b'[', b'0'..=b'9', b'$'] => true,
        [ESC, b'[' | b'O', .., last] => matches!(last, b'@'..=b'~'),
        // A terminal's reply to another program's question.
        [ESC, b']' | b'P' | b'_', ..] => matches!(bytes, [.., BELL] | [.., ESC, b'\\']),
        // A character, with Alt or without.
        [ESC, character @ ..] | character => match str::from_utf8(character) {
            Ok(_) => true,
            Err(error) => error.error_len().is_some(),
        },
    }
}

fn decode(sequence: &[u8]) -> Option<Event> {
    let key = |code: KeyCode| Some(Event::Key(code.into()));
    match *sequence {
        // The keypad in application mode, which termina does not know.
        [ESC, b'O', digit @ b'p'..=b'y'] => {
            return key(KeyCode::Char((digit - b'p' + b'0').into()));
        }
        [ESC, b'O', b'M'] => return key(KeyCode::Enter),
        // Keys that were typed before the terminal was in raw mode have Enter as a line feed.
        [b'\n'] => return key(KeyCode::Enter),
        // termina would turn the tail of these sequences, which it does not know, into keys.
        [ESC, b']' | b'P' | b'_', ..] | [ESC, b'O', _, _, ..] => return None,
        [ESC, b'[', first, _, ..] if !matches!(first, b'0'..=b'9' | b'<' | b'M') => return None,
        _ => {}
    }
    let mut decoder = termina::Parser::default();
    decoder.parse(sequence, false);
    match decoder.pop()? {
        termina::Event::Key(key) if key.kind != KeyEventKind::Release => Some(Event::Key(key)),
        termina::Event::Mouse(mouse) if mouse.kind == MouseEventKind::Down(MouseButton::Left) => {
            Some(Event::Click(mouse.column, mouse.row))
        }
        // The cursor was sent to the far corner. A report from row 1 is F3 with a modifier.
        termina::Event::Csi(Csi::Cursor(Cursor::ActivePositionReport { line, col }))
            if line.get() > 1 =>
        {
            Some(Event::Size(col.get(), line.get()))
        }
        termina::Event::Paste(text) => Some(Event::Paste(text)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use termina::event::Modifiers;

    use super::*;

    /// The events for these pieces. An empty piece is a pause long enough for one timeout.
    fn events(pieces: &[&[u8]]) -> Vec<Event> {
        let mut parser = Parser::default();
        for piece in pieces {
            if piece.is_empty() {
                parser.time_out()
            } else {
                parser.feed(piece)
            }
            assert!(parser.pending.len() <= Parser::MAX_PENDING);
        }
        std::iter::from_fn(|| parser.pop()).collect()
    }

    fn key(code: KeyCode) -> Event {
        Event::Key(code.into())
    }

    fn typed(c: char) -> Event {
        key(KeyCode::Char(c))
    }

    #[test]
    fn bytes_mean_the_same_wherever_they_are_split() {
        let bytes =
            "5\x1b[<35;40;12M\x1bOw\x1b[A\x1b[<0;6;7M\x1b[200~a\x1b[B\x1b[201~é\x1bOM".as_bytes();
        let expected = [
            typed('5'),
            typed('7'),
            key(KeyCode::Up),
            Event::Click(5, 6),
            Event::Paste("a\x1b[B".into()),
            typed('é'),
            key(KeyCode::Enter),
        ];
        for at in 1..bytes.len() {
            assert_eq!(events(&[&bytes[..at], &bytes[at..]]), expected, "split at {at}");
        }
    }

    #[test]
    fn enter_is_one_key_in_any_form() {
        for enter in [&[&b"\r"[..]][..], &[b"\n"], &[b"\r\n"], &[b"\r", b"\n"]] {
            assert_eq!(
                events(&[enter, enter].concat()),
                [key(KeyCode::Enter), key(KeyCode::Enter)]
            );
        }
    }

    #[test]
    fn no_part_of_an_unknown_sequence_becomes_a_key() {
        for unknown in [
            "\x1b[=15h",
            "\x1b[?62;22c",
            "\x1b[>1;95;0c",
            "\x1b[<35;1x",
            "\x1b[ 5q",
            "\x1bO5P",
            "\x1b[[A",
            "\x1b[MC55",
            "\x1b]11;rgb:1/2/3\x07",
            "\x1bP1$r5m\x1b\\",
            "\x1b_Gi=1\x1b\\",
            "\x1b[8;24;80t",
            "\x1b[3$",
            "\x1b[1;2R",
        ] {
            assert_eq!(events(&[unknown.as_bytes(), b"7"]), [typed('7')], "{unknown:?}");
        }
    }

    #[test]
    fn a_lone_esc_is_a_key_and_a_sequence_that_follows_it_late_is_still_no_move() {
        let esc = || key(KeyCode::Escape);
        assert_eq!(events(&[b"\x1b", b"", b"5"]), [esc(), typed('5')]);
        assert_eq!(events(&[b"\x1b", b"", b"[<35;40;12M"]), [esc()]);
        assert_eq!(events(&[b"\x1b\x1b", b""]), [esc(), esc()]);
        assert_eq!(events(&[b"\x1b", b"", b"", b"["]), [esc(), typed('[')]);
    }

    #[test]
    fn nothing_unfinished_swallows_ctrl_c_or_the_keys_after_a_pause() {
        let ctrl_c = Event::Key(KeyEvent::new(KeyCode::Char('c'), Modifiers::CONTROL));
        for begun in
            [&b"\x1b[200~abc"[..], b"\x1b]", b"\x1bP", b"\x1b[<", b"\x1b[M", b"\x1bO", b"\xe2\x82"]
        {
            assert_eq!(events(&[begun, b"\x03"]), std::slice::from_ref(&ctrl_c), "{begun:?}");
            assert_eq!(events(&[begun, b"", b"5"]), [typed('5')], "{begun:?}");
        }
    }

    #[test]
    fn a_link_that_stalls_anywhere_inside_a_sequence_plays_no_square() {
        for bytes in
            [&b"\x1b[<35;40;12M"[..], b"\x1b[200~call 555\x1b[201~", b"\x1b]11;rgb:1/2/3\x07"]
        {
            for at in 1..bytes.len() {
                let events = events(&[&bytes[..at], b"", &bytes[at..]]);
                assert!(
                    ('1'..='9').all(|digit| !events.contains(&typed(digit))),
                    "{bytes:?} at {at}"
                );
            }
        }
    }

    #[test]
    fn a_huge_paste_is_cut_and_none_of_it_becomes_keys() {
        let events = events(&[PASTE_START, &[b'5'; 100_000], PASTE_END, b"7"]);
        assert_eq!(events, [Event::Paste("5".repeat(2036)), typed('7')]);
    }
}
