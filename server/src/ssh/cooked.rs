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
const DELETE: u8 = 0x7F;
const MAX_LINE: usize = 1024;

/// Turns `keys` into `lines`. Returning ends the ui's input.
pub(super) async fn edit_lines(
    mut keys: DuplexStream,
    mut lines: DuplexStream,
    output: &Output,
    signals: &mpsc::Sender<Signal>,
) -> Option<()> {
    let mut line = Vec::new();
    loop {
        let key = keys.read_u8().await.ok()?;
        match key {
            CTRL_C => signals.send(Signal::Quit).await.ok()?,
            CTRL_D if line.is_empty() => return None,
            b'\r' | b'\n' => {
                output.write(b"\n", false).await.ok()?;
                line.push(b'\n');
                lines.write_all(&std::mem::take(&mut line)).await.ok()?;
            }
            BACKSPACE | DELETE => {
                let is_first_byte = |byte: &u8| !matches!(byte, 0x80..=0xBF);
                if let Some(last_character) = line.iter().rposition(is_first_byte) {
                    line.truncate(last_character);
                    output.write(b"\x08 \x08", false).await.ok()?;
                }
            }
            b' '.. if line.len() < MAX_LINE => {
                line.push(key);
                output.write(&[key], false).await.ok()?;
            }
            _ => {}
        }
    }
}
