//! Splits input into trimmed lines, in bounded memory however long a line is. The input is UTF-8,
//! or UTF-16 with a byte-order mark, as Windows PowerShell writes it.

use std::{collections::VecDeque, mem};

use encoding_rs::{Decoder, UTF_8};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

/// The most bytes of a line that are kept as they are. No name or address needs more.
const KEPT_WHOLE: usize = 2048;

pub(crate) struct LineReader {
    input: BufReader<Box<dyn AsyncRead + Send + Unpin>>,
    decoder: Decoder,
    /// Input that is not in a line yet, as UTF-8.
    decoded: VecDeque<u8>,
    line: Vec<u8>,
    after_return: bool,
}

impl LineReader {
    pub(crate) fn new(input: Box<dyn AsyncRead + Send + Unpin>) -> Self {
        Self {
            input: BufReader::new(input),
            decoder: UTF_8.new_decoder(),
            decoded: VecDeque::new(),
            line: Vec::new(),
            after_return: false,
        }
    }

    /// The next line, or `None` once the input has ended or cannot be read. Cancelling the wait
    /// loses nothing.
    pub(crate) async fn next(&mut self) -> Option<String> {
        while let Some(byte) = self.next_byte().await {
            let after_return = mem::replace(&mut self.after_return, byte == b'\r');
            match byte {
                b'\n' if after_return => {}
                b'\n' | b'\r' => return Some(tidy(&mem::take(&mut self.line))),
                _ if is_worth_keeping(&self.line, byte) => self.line.push(byte),
                _ => {}
            }
        }
        if self.line.is_empty() { None } else { Some(tidy(&mem::take(&mut self.line))) }
    }

    async fn next_byte(&mut self) -> Option<u8> {
        while self.decoded.is_empty() {
            let bytes = self.input.fill_buf().await.unwrap_or_default();
            let has_ended = bytes.is_empty();
            let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len())?);
            let (_, count, _) = self.decoder.decode_to_string(bytes, &mut text, has_ended);
            self.input.consume(count);
            self.decoded = text.into_bytes().into();
            if has_ended {
                // A decoder cannot be used past the end, and a terminal can be read past it.
                self.decoder = UTF_8.new_decoder();
                break;
            }
        }
        self.decoded.pop_front()
    }
}

/// Whether to add `byte` to `line`. Past the limit, only one byte is kept of each of the next few
/// runs of digits, spaces or other text, which is enough to refuse the line for the right reason.
fn is_worth_keeping(line: &[u8], byte: u8) -> bool {
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_whitespace());
    match line.last() {
        None => !byte.is_ascii_whitespace(),
        Some(_) if line.len() < KEPT_WHOLE => true,
        Some(&last) => line.len() < KEPT_WHOLE + 4 && class(last) != class(byte),
    }
}

/// A warning, if `line` came in an encoding that cannot be read. Without its byte-order mark, UTF-16
/// is valid UTF-8 in which every other byte is zero.
pub(crate) fn encoding_warning(line: &str) -> Option<&'static str> {
    line.contains(['\0', char::REPLACEMENT_CHARACTER])
        .then_some("That line is not valid UTF-8, nor UTF-16 with a byte-order mark.")
}

fn tidy(line: &[u8]) -> String {
    String::from_utf8_lossy(line).trim_start_matches('\u{FEFF}').trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn lines(input: impl AsRef<[u8]> + Send + Unpin + 'static) -> Vec<String> {
        let (mut lines, mut all) = (LineReader::new(Box::new(std::io::Cursor::new(input))), vec![]);
        while let Some(line) = lines.next().await {
            all.push(line);
        }
        all
    }

    #[tokio::test]
    async fn any_line_ending_space_and_byte_order_mark_is_ignored() {
        assert_eq!(lines("\u{FEFF} 1\r\n2\r\t3 \n\n4").await, ["1", "2", "3", "", "4"]);
    }

    #[tokio::test]
    async fn utf_16_with_its_mark_gives_the_same_lines() {
        // In UTF-16, one byte of `Ċ` is that of a line feed.
        let text = "\u{FEFF}Ċensu 🦀\r\n5\r\n";
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes = Vec::from_iter(text.encode_utf16().flat_map(to_bytes));
            assert_eq!(lines(bytes).await, ["Ċensu 🦀", "5"]);
        }
    }

    #[tokio::test]
    async fn only_a_line_in_another_encoding_gets_a_warning() {
        let lines = lines(b"Jos\xe9\nJos\xc3\xa9\n5\0\nJos\xc3").await;
        let warned = Vec::from_iter(lines.iter().map(|line| encoding_warning(line).is_some()));
        assert_eq!(warned, [true, false, true, true]);
    }

    #[tokio::test]
    async fn a_very_long_line_keeps_its_meaning_in_bounded_memory() {
        let (digits, space) = ("7".repeat(1 << 16), " ".repeat(1 << 16));
        let lines = lines(format!("{digits}\n{digits}x\n{space}5{space}\n5{space}5\n")).await;
        let (digits, space) = (&digits[..KEPT_WHOLE], &space[..KEPT_WHOLE - 1]);
        assert_eq!(lines, [digits.into(), format!("{digits}x"), "5".into(), format!("5{space}5")]);
    }
}
