//! The server's end of a TLS connection, over rustls's unbuffered API.
//!
//! tokio-rustls, which the client uses, keeps a 4 KiB buffer for each connection: a third of all
//! that a player costs a server. Here a buffer exists only while there are bytes in it.

use std::{
    error::Error,
    future::poll_fn,
    io::{self, ErrorKind},
    mem::MaybeUninit,
    pin::Pin,
    task::{Context, Poll, ready},
};

use bytes::{Buf, BytesMut};
use rustls::{
    CommonState,
    server::{ServerConnectionData, UnbufferedServerConnection},
    unbuffered::{ConnectionState, EncodeError, EncodeTlsData, UnbufferedStatus},
};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::wire::Transport;

const READ_SIZE: usize = 4096;
/// The most that is held for a peer that is not reading.
const SEND_LIMIT: usize = 4096;
/// The most that is held of an unfinished record or handshake message.
const RECEIVE_LIMIT: usize = 64 * 1024;
/// Room for a record's header and tag, and for the key updates that may go before it.
const OVERHEAD: usize = 256;

pub(super) struct ServerStream<S> {
    socket: S,
    tls: UnbufferedServerConnection,
    /// From the socket, and not yet decrypted.
    incoming: BytesMut,
    /// Decrypted, and not yet read.
    plaintext: BytesMut,
    /// Encrypted, and not yet taken by the socket.
    outgoing: BytesMut,
    has_peer_closed: bool,
    has_closed: bool,
    has_failed: bool,
}

/// What to encrypt once the incoming records have been dealt with.
#[derive(Clone, Copy)]
enum Output<'a> {
    Nothing,
    Data(&'a [u8]),
    Close,
}

impl<S: Transport> ServerStream<S> {
    /// `received` is what has been taken from the socket already.
    pub(super) fn new(socket: S, tls: UnbufferedServerConnection, received: &[u8]) -> Self {
        Self {
            socket,
            tls,
            incoming: received.into(),
            plaintext: BytesMut::new(),
            outgoing: BytesMut::new(),
            has_peer_closed: false,
            has_closed: false,
            has_failed: false,
        }
    }

    pub(super) async fn handshake(&mut self) -> io::Result<&CommonState> {
        while self.tls.is_handshaking() {
            poll_fn(|cx| self.poll_receive(cx)).await?;
            poll_fn(|cx| Pin::new(&mut *self).poll_flush(cx)).await?;
        }
        Ok(&self.tls)
    }

    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.incoming.len() > RECEIVE_LIMIT {
            return Poll::Ready(Err(invalid("a TLS message is too large")));
        }
        let mut space = [MaybeUninit::uninit(); READ_SIZE];
        let mut read = ReadBuf::uninit(&mut space);
        ready!(Pin::new(&mut self.socket).poll_read(cx, &mut read))?;
        if read.filled().is_empty() || self.has_peer_closed {
            return Poll::Ready(Err(ErrorKind::UnexpectedEof.into()));
        }
        self.incoming.extend_from_slice(read.filled());
        Poll::Ready(self.process(cx, Output::Nothing))
    }

    fn poll_send(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.outgoing.is_empty() {
            match ready!(Pin::new(&mut self.socket).poll_write(cx, &self.outgoing))? {
                0 => return Poll::Ready(Err(ErrorKind::WriteZero.into())),
                count => consume(&mut self.outgoing, count),
            }
        }
        Poll::Ready(Ok(()))
    }

    /// An error is final. The peer is sent the alert that explains it, if the socket has room.
    fn process(&mut self, cx: &mut Context<'_>, output: Output<'_>) -> io::Result<()> {
        if self.has_failed {
            return Err(invalid("TLS has failed"));
        }
        let Err(error) = self.run_tls(output) else { return Ok(()) };
        self.has_failed = true;
        while self.tls.wants_write()
            && let Ok(ConnectionState::EncodeTlsData(alert)) =
                self.tls.process_tls_records(&mut self.incoming).state
        {
            encode(alert, &mut self.outgoing)?;
        }
        let _ = self.poll_send(cx);
        Err(error)
    }

    /// Does what rustls asks for, until it needs more input.
    fn run_tls(&mut self, output: Output<'_>) -> io::Result<()> {
        let mut is_done = false;
        while !is_done {
            let UnbufferedStatus { discard, state } =
                self.tls.process_tls_records(&mut self.incoming);
            match state.map_err(invalid)? {
                ConnectionState::ReadTraffic(mut records) => {
                    while let Some(record) = records.next_record() {
                        self.plaintext.extend_from_slice(record.map_err(invalid)?.payload);
                    }
                }
                ConnectionState::EncodeTlsData(data) => encode(data, &mut self.outgoing)?,
                ConnectionState::TransmitTlsData(data) => data.done(),
                ConnectionState::PeerClosed => self.has_peer_closed = true,
                ConnectionState::WriteTraffic(mut tls) => {
                    match output {
                        Output::Nothing => {}
                        Output::Data(data) => {
                            append(&mut self.outgoing, data.len() + OVERHEAD, |space| {
                                tls.encrypt(data, space)
                            })?;
                        }
                        Output::Close => {
                            append(&mut self.outgoing, OVERHEAD, |space| {
                                tls.queue_close_notify(space)
                            })?;
                        }
                    }
                    is_done = true;
                }
                // The handshake needs more input, or both ends have closed.
                _ => is_done = true,
            }
            consume(&mut self.incoming, discard);
        }
        Ok(())
    }
}

impl<S: Transport> AsyncRead for ServerStream<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        while self.plaintext.is_empty() && !self.has_peer_closed {
            ready!(self.poll_receive(cx))?;
        }
        let count = self.plaintext.len().min(buffer.remaining());
        buffer.put_slice(&self.plaintext[..count]);
        consume(&mut self.plaintext, count);
        Poll::Ready(Ok(()))
    }
}

impl<S: Transport> AsyncWrite for ServerStream<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        if self.has_closed {
            return Poll::Ready(Err(ErrorKind::BrokenPipe.into()));
        }
        ready!(self.poll_send(cx))?;
        let taken = &data[..data.len().min(SEND_LIMIT)];
        self.process(cx, Output::Data(taken))?;
        // What the socket does not take now is left for the next write or flush.
        let _ = self.poll_send(cx)?;
        Poll::Ready(Ok(taken.len()))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_send(cx))?;
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if !self.has_closed {
            self.process(cx, Output::Close)?;
            self.has_closed = true;
        }
        ready!(self.poll_send(cx))?;
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}

fn encode(
    mut data: EncodeTlsData<'_, ServerConnectionData>,
    outgoing: &mut BytesMut,
) -> io::Result<()> {
    // Offering no room is how to ask for the size.
    match data.encode(&mut []) {
        Err(EncodeError::InsufficientSize(needs)) => {
            append(outgoing, needs.required_size, |space| data.encode(space))
        }
        outcome => outcome.map(drop).map_err(invalid),
    }
}

/// Adds what `write` puts into a space of `room` bytes.
fn append<E: Error + Send + Sync + 'static>(
    buffer: &mut BytesMut,
    room: usize,
    write: impl FnOnce(&mut [u8]) -> Result<usize, E>,
) -> io::Result<()> {
    let start = buffer.len();
    buffer.resize(start + room, 0);
    let written = write(&mut buffer[start..]);
    buffer.truncate(start + written.as_ref().unwrap_or(&0));
    written.map(drop).map_err(invalid)
}

/// Removes the first `count` bytes, and frees a buffer that is then empty.
fn consume(buffer: &mut BytesMut, count: usize) {
    if count < buffer.len() { buffer.advance(count) } else { *buffer = BytesMut::new() }
}

fn invalid(error: impl Into<Box<dyn Error + Send + Sync>>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, error)
}
