//! Splits input into trimmed lines, in bounded memory however long a line is.

use std::io::{BufRead, Bytes};

/// More than any name or address needs.
const KEPT_WHOLE: usize = 2048;

pub(super) struct Lines<R> {
    bytes: Bytes<R>,
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        Self { bytes: input.bytes(), after_return: false }
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = String;

    /// Input that cannot be read has ended.
    fn next(&mut self) -> Option<String> {
        let mut line = Vec::new();
        loop {
            let Some(Ok(byte)) = self.bytes.next() else {
                return (!line.is_empty()).then(|| tidy(&line));
            };
            let after_return = std::mem::replace(&mut self.after_return, byte == b'\r');
            match byte {
                b'\n' if after_return => {}
                b'\n' | b'\r' => return Some(tidy(&line)),
                _ if is_worth_keeping(&line, byte) => line.push(byte),
                _ => {}
            }
        }
    }
}

/// Of a very long line, all that matters is whether it is a number. So each run of digits, of
/// space or of other text is kept as its first byte, and a few runs settle that.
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
    use crate::plain::reply::Reply;

    fn lines(input: &[u8]) -> Vec<String> {
        Lines::new(input).collect()
    }

    #[test]
    fn any_line_ending_space_and_byte_order_mark_is_ignored() {
        assert_eq!(lines("\u{FEFF} 1\r\n2\r\t3 \n\n4".as_bytes()), ["1", "2", "3", "", "4"]);
    }

    #[test]
    fn a_megabyte_line_keeps_its_meaning_in_bounded_memory() {
        let (digits, space) = ("7".repeat(1 << 20), " ".repeat(1 << 20));
        let input = format!("{digits}\n{digits}x\n{space}5{space}\n5{space}5\n");
        let lines = lines(input.as_bytes());
        assert!(lines.iter().all(|line| line.len() <= KEPT_WHOLE + 4));
        let replies: Vec<_> = lines.iter().map(|line| Reply::from(line.as_str())).collect();
        assert_eq!(replies, [Reply::OutOfRange, Reply::Other, Reply::from("5"), Reply::Other]);
    }
}
