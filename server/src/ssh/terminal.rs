//! An SSH channel as the ui's terminal.

use russh::{ChannelWriteHalf, server::Msg};
use tictactoe_ui::{Signal, Window};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream},
    sync::{mpsc, watch},
    time::timeout,
};

use super::{
    handler::Activity,
    line_editor::{Edit, LineEditor},
};
use crate::limits::ssh::OUTPUT_TIME;

const STDERR: u32 = 1;
const PIECE_SIZE: usize = 4096;

/// The client has left its output unread for too long, or has gone.
pub(super) struct NotReading;

pub(super) struct Output {
    pub(super) channel: ChannelWriteHalf<Msg>,
    /// The client's terminal is in raw mode, and has one stream for everything.
    pub(super) is_terminal: bool,
}

impl Output {
    pub(super) async fn write(&self, bytes: &[u8], is_error: bool) -> Result<(), NotReading> {
        let sending = async {
            match (self.is_terminal, is_error) {
                (true, _) => {
                    let lines: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
                    self.channel.data_bytes(lines.join(&b"\r\n"[..])).await
                }
                (false, false) => self.channel.data_bytes(bytes.to_vec()).await,
                (false, true) => self.channel.extended_data_bytes(STDERR, bytes.to_vec()).await,
            }
        };
        if matches!(timeout(OUTPUT_TIME, sending).await, Ok(Ok(()))) {
            Ok(())
        } else {
            Err(NotReading)
        }
    }

    /// Passes on the ui's two streams until both have ended.
    pub(super) async fn pass_on(
        &self,
        mut out: DuplexStream,
        mut errors: DuplexStream,
    ) -> Result<(), NotReading> {
        let (mut piece, mut error_piece) = (Vec::with_capacity(PIECE_SIZE), Vec::new());
        loop {
            tokio::select! {
                biased;
                Ok(1..) = out.read_buf(&mut piece) => self.write(&piece, false).await?,
                Ok(1..) = errors.read_buf(&mut error_piece) => self.write(&error_piece, true).await?,
                else => return Ok(()),
            }
            piece.clear();
            error_piece.clear();
        }
    }

    /// Without a status, ssh would exit with 255.
    pub(super) async fn close(&self, status: u8) {
        let closing = async {
            self.channel.exit_status(status.into()).await?;
            self.channel.eof().await?;
            self.channel.close().await
        };
        let _ = timeout(OUTPUT_TIME, closing).await;
    }
}

/// Turns `keys` into `lines`, for plain mode. Returning ends the ui's input.
pub(super) async fn edit_lines(
    mut keys: DuplexStream,
    mut lines: DuplexStream,
    output: &Output,
    signals: &mpsc::Sender<Signal>,
) -> Option<()> {
    let mut editor = LineEditor::default();
    loop {
        match editor.press(keys.read_u8().await.ok()?) {
            Some(Edit::Echo(bytes)) => output.write(&bytes, false).await.ok()?,
            Some(Edit::Line(line)) => {
                output.write(b"\n", false).await.ok()?;
                lines.write_all(&line).await.ok()?;
            }
            Some(Edit::Interrupt) => signals.send(Signal::Quit).await.ok()?,
            Some(Edit::EndOfInput) => return None,
            None => {}
        }
    }
}

pub(super) struct RemoteWindow(pub(super) watch::Receiver<Activity>);

impl Window for RemoteWindow {
    fn size(&self) -> (u16, u16) {
        self.0.borrow().size
    }
}
