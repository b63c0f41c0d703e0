#![no_main]
//! Plain mode's input, through the line editor that SSH players have and without it.

#[path = "../../../server/src/ssh/line_editor.rs"]
mod line_editor;
#[path = "../../../ui/src/platform/input/lines.rs"]
mod lines;

use std::io::Cursor;

use futures_util::FutureExt;
use line_editor::{Edit, LineEditor};

libfuzzer_sys::fuzz_target!(|keys: &[u8]| {
    let mut editor = LineEditor::default();
    for &key in keys {
        if let Some(Edit::Line(line)) = editor.press(key) {
            assert!(line.len() <= 1025);
            assert_eq!(line.iter().position(u8::is_ascii_control), Some(line.len() - 1));
        }
    }
    assert_eq!(editor.press(0x03), Some(Edit::Interrupt));

    // Whatever came before, the next line is read as it is, unless a mark made it all UTF-16.
    let mut lines = lines::LineReader::new(Box::new(Cursor::new([keys, b"\n5\n"].concat())));
    let lines = std::iter::from_fn(|| lines.next().now_or_never().expect("a slice never waits"));
    let last = lines.inspect(|line| assert!(line.chars().count() <= 2052)).last();
    if !matches!(keys, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        assert_eq!(last.as_deref(), Some("5"));
        assert_eq!(last.as_deref().and_then(lines::encoding_warning), None);
    }
});
