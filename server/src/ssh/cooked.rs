//! Echo and line editing for plain mode at an SSH terminal. Elsewhere the system does this.

use tictactoe_ui::Signal;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream},
    sync::mpsc,
};

use super::terminal::Output;

const CTRL_C: u8 = 0x03;
const CTRL_D: u8 = 0x04;
const BACKSPACE: u8 = 0x08;
const CTRL_U: u8 = 0x15;
const CTRL_W: u8 = 0x17;
const ESCAPE: u8 = 0x1B;
const DELETE: u8 = 0x7F;
const MAX_LINE: usize = 1024;

/// Turns `keys` into `lines`. Returning ends the ui's input.
pub(super) async fn edit_lines(
    mut keys: DuplexStream,
    mut lines: DuplexStream,
    output: &Output,
    signals: &mpsc::Sender<Signal>,
) -> Option<()> {
    let (mut line, mut is_after_escape) = (Vec::new(), false);
    loop {
        let key = keys.read_u8().await.ok()?;
        let was_after_escape = std::mem::replace(&mut is_after_escape, key == ESCAPE);
        match key {
            // An arrow or a function key, which ends with a letter or a tilde.
            b'[' | b'O' if was_after_escape => {
                while matches!(keys.read_u8().await.ok()?, b' '..=b'?') {}
            }
            CTRL_C => signals.send(Signal::Quit).await.ok()?,
            CTRL_D if line.is_empty() => return None,
            b'\r' | b'\n' => {
                output.write(b"\n", false).await.ok()?;
                line.push(b'\n');
                lines.write_all(&std::mem::take(&mut line)).await.ok()?;
            }
            BACKSPACE | DELETE | CTRL_U | CTRL_W => {
                let erased = line.split_off(kept_by(key, &line));
                let columns = String::from_utf8_lossy(&erased).chars().count();
                output.write(&b"\x08 \x08".repeat(columns), false).await.ok()?;
            }
            b' '.. if line.len() < MAX_LINE => {
                line.push(key);
                output.write(&[key], false).await.ok()?;
            }
            _ => {}
        }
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
        _ => line.iter().rposition(|byte| !matches!(byte, 0x80..=0xBF)).unwrap_or(0),
    }
}
