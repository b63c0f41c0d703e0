//! Splits input into trimmed lines, in bounded memory however long a line is.

use std::mem;

use tokio::io::{AsyncRead, AsyncReadExt, BufReader};

/// More than any name or address needs.
const KEPT_WHOLE: usize = 2048;

pub(crate) struct Lines {
    input: BufReader<Box<dyn AsyncRead + Send + Unpin>>,
    line: Vec<u8>,
    after_return: bool,
}

impl Lines {
    pub(crate) fn new(input: Box<dyn AsyncRead + Send + Unpin>) -> Self {
        Self { input: BufReader::new(input), line: Vec::new(), after_return: false }
    }

    /// The next line, or `None` once the input has ended or cannot be read. Cancelling the wait
    /// loses nothing.
    pub(crate) async fn next(&mut self) -> Option<String> {
        while let Ok(byte) = self.input.read_u8().await {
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
}

/// A very long line is refused anyway, but the reason depends on whether it is a number. So past
/// the limit, one byte is kept of each of the next few runs of digits, spaces or other text.
fn is_worth_keeping(line: &[u8], byte: u8) -> bool {
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_whitespace());
    match line.last() {
        None => !byte.is_ascii_whitespace(),
        Some(_) if line.len() < KEPT_WHOLE => true,
        Some(&last) => line.len() < KEPT_WHOLE + 4 && class(last) != class(byte),
    }
}

fn tidy(line: &[u8]) -> String {
    String::from_utf8_lossy(line).trim_start_matches('\u{FEFF}').trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    async fn lines(input: String) -> Vec<String> {
        let (mut lines, mut all) = (Lines::new(Box::new(std::io::Cursor::new(input))), vec![]);
        while let Some(line) = lines.next().await {
            all.push(line);
        }
        all
    }

    #[tokio::test]
    async fn any_line_ending_space_and_byte_order_mark_is_ignored() {
        assert_eq!(lines("\u{FEFF} 1\r\n2\r\t3 \n\n4".into()).await, ["1", "2", "3", "", "4"]);
    }

    #[tokio::test]
    async fn a_very_long_line_keeps_its_meaning_in_bounded_memory() {
        let (digits, space) = ("7".repeat(1 << 16), " ".repeat(1 << 16));
        let lines = lines(format!("{digits}\n{digits}x\n{space}5{space}\n5{space}5\n")).await;
        let (digits, space) = (&digits[..KEPT_WHOLE], &space[..KEPT_WHOLE - 1]);
        assert_eq!(lines, [digits.into(), format!("{digits}x"), "5".into(), format!("5{space}5")]);
    }
}
