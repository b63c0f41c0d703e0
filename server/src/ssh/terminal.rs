//! An SSH channel as the ui's terminal.

use std::{io, sync::Arc};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture, sink};
use russh::{ChannelWriteHalf, server::Msg};
use tictactoe_ui::{Signal, Window};
use tokio::{
    io::{AsyncWrite, AsyncWriteExt, DuplexStream, duplex},
    sync::{mpsc, watch},
    task::unconstrained,
    time::Instant,
};
use tokio_util::io::{CopyToBytes, SinkWriter};

use super::line_editor::{Edit, LineEditor};
use crate::{
    limits::ssh::{UNREAD_INPUT, WINDOW},
    turns::Turns,
};

const STDERR: u32 = 1;
/// Room for a redraw, and for a quit behind it.
const SIGNALS: usize = 2;

/// What the client sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InputKind {
    /// Whatever is piped into an `ssh` that has no terminal.
    Pipe,
    /// Keys, for the full screen.
    Keys,
    /// Keys, which the server must echo and make into lines for plain mode.
    Lines,
}

/// The ui's end of the terminal.
pub(super) struct RemoteTerminal {
    pub(super) input: DuplexStream,
    pub(super) output: RemoteOutput,
    pub(super) size: watch::Receiver<(u16, u16)>,
    pub(super) signals: mpsc::Receiver<Signal>,
    pub(super) signaller: mpsc::Sender<Signal>,
    /// When input last came.
    pub(super) typed_at: watch::Receiver<Instant>,
}

/// The client's end of the terminal.
pub(super) struct Keyboard {
    mode: InputKind,
    editor: LineEditor,
    /// There is none once the input has ended.
    input: Option<DuplexStream>,
    signaller: mpsc::Sender<Signal>,
    typed_at: watch::Sender<Instant>,
}

/// The ui has left too much input unread.
pub(super) struct Overflow;

pub(super) fn open(
    channel: ChannelWriteHalf<Msg>,
    mode: InputKind,
    size: watch::Receiver<(u16, u16)>,
) -> (Keyboard, RemoteTerminal) {
    let (to_ui, input) = duplex(UNREAD_INPUT);
    let (signaller, signals) = mpsc::channel(SIGNALS);
    let typed_at = watch::Sender::new(Instant::now());
    let terminal = RemoteTerminal {
        input,
        output: RemoteOutput { channel: Arc::new(channel), is_terminal: mode != InputKind::Pipe },
        size,
        signals,
        signaller: signaller.clone(),
        typed_at: typed_at.subscribe(),
    };
    let editor = LineEditor::default();
    (Keyboard { mode, editor, input: Some(to_ui), signaller, typed_at }, terminal)
}

impl Keyboard {
    /// Passes input on to the ui, and returns its echo.
    pub(super) fn press(&mut self, keys: &[u8]) -> Result<Vec<u8>, Overflow> {
        self.typed_at.send_replace(Instant::now());
        let mut echo = Vec::new();
        if self.mode != InputKind::Lines {
            self.pass_on(keys)?;
            return Ok(echo);
        }
        for &key in keys {
            match self.editor.press(key) {
                Some(Edit::Echo(bytes)) => echo.extend(bytes),
                Some(Edit::Line(line)) => {
                    echo.extend(b"\r\n");
                    self.pass_on(&line)?;
                }
                Some(Edit::Interrupt) => drop(self.signaller.try_send(Signal::Quit)),
                Some(Edit::EndOfInput) => self.input = None,
                None => {}
            }
        }
        Ok(echo)
    }

    /// At a terminal only a key quits, and the end of the input is ssh on its way out.
    pub(super) fn end_of_pipe(&mut self) {
        if self.mode == InputKind::Pipe {
            self.input = None;
        }
    }

    /// A redraw that is queued already will find the newest size too.
    pub(super) fn redraw(&self) {
        if self.signaller.capacity() == SIGNALS {
            let _ = self.signaller.try_send(Signal::Redraw);
        }
    }

    /// Never waits, because that would hold up this connection's output too.
    fn pass_on(&mut self, bytes: &[u8]) -> Result<(), Overflow> {
        let Some(input) = &mut self.input else { return Ok(()) };
        unconstrained(input.write_all(bytes)).now_or_never().map(drop).ok_or(Overflow)
    }
}

#[derive(Clone)]
pub(super) struct RemoteOutput {
    channel: Arc<ChannelWriteHalf<Msg>>,
    /// The client's terminal is in raw mode, and has one stream for everything.
    pub(super) is_terminal: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Out,
    Errors,
}

impl RemoteOutput {
    pub(super) async fn write(&self, stream: Stream, bytes: Bytes) -> Result<(), russh::Error> {
        if self.is_terminal {
            let lines = Vec::from_iter(bytes.split(|&byte| byte == b'\n'));
            return self.channel.data_bytes(lines.join(&b"\r\n"[..])).await;
        }
        match stream {
            Stream::Out => self.channel.data_bytes(bytes).await,
            Stream::Errors => self.channel.extended_data_bytes(STDERR, bytes).await,
        }
    }

    pub(super) fn writer(&self, stream: Stream) -> Box<dyn AsyncWrite + Send + Unpin> {
        let pieces = sink::unfold(self.clone(), move |output, bytes| async move {
            // A sink must not be used after it has failed, and the session hears of a closed channel anyway.
            let _ = output.write(stream, bytes).await;
            io::Result::Ok(output)
        });
        Box::new(SinkWriter::new(CopyToBytes::new(Box::pin(pieces))))
    }

    /// Without a status, ssh would exit with 255.
    pub(super) async fn close(&self, status: u8) -> Result<(), russh::Error> {
        self.channel.exit_status(status.into()).await?;
        self.channel.eof().await?;
        self.channel.close().await
    }
}

pub(super) struct RemoteWindow {
    pub(super) size: watch::Receiver<(u16, u16)>,
    pub(super) turns: Turns,
}

impl Window for RemoteWindow {
    fn size(&self) -> (u16, u16) {
        *self.size.borrow()
    }

    fn largest(&self) -> (u16, u16) {
        WINDOW
    }

    fn turn_to_draw(&self) -> BoxFuture<'static, ()> {
        let turns = self.turns.clone();
        Box::pin(async move { turns.wait().await })
    }
}
