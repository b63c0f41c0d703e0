//! Either end of the wire, byte by byte.

use std::{
    io::{self, Read, Write},
    net::{TcpListener, TcpStream},
};

use bytes::BytesMut;
use tictactoe_protocol::{
    rules::Match,
    wire::{ClientMessage, Codec, ServerMessage, preamble},
};
use tictactoe_tests::programs::PATIENCE;
use tokio_util::codec::{Decoder, Encoder};

pub(crate) struct Raw {
    pub(crate) stream: TcpStream,
}

impl Raw {
    pub(crate) fn socket(address: &str) -> TcpStream {
        let socket = TcpStream::connect(address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_write_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        socket
    }

    /// Ready for the preamble.
    pub(crate) fn connect(address: &str) -> Self {
        Self { stream: Self::socket(address) }
    }

    /// Ready for the first frame.
    pub(crate) fn greeted(address: &str) -> Self {
        let mut raw = Self::connect(address);
        assert_eq!(raw.swap_preambles(preamble::VERSION), preamble::encode(preamble::VERSION));
        raw
    }

    pub(crate) fn join(address: &str, name: &str) -> Self {
        let mut raw = Self::greeted(address);
        raw.send(&[ClientMessage::Join { name: name.parse().unwrap() }]);
        raw
    }

    /// Two players at the start of round 1.
    pub(crate) fn pair(address: &str) -> (Self, Self) {
        let mut one = Self::join(address, "One");
        assert!(matches!(one.receive(), Some(ServerMessage::Waiting)));
        let mut two = Self::join(address, "Two");
        assert_eq!(one.game(), two.game());
        (one, two)
    }

    pub(crate) fn swap_preambles(&mut self, version: u16) -> Vec<u8> {
        let mut bytes = preamble::encode(version);
        self.write(&bytes);
        self.stream.read_exact(&mut bytes).unwrap();
        bytes
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) {
        self.stream.write_all(bytes).unwrap();
    }

    pub(crate) fn frames<T: serde::Serialize>(messages: &[T]) -> BytesMut {
        let mut bytes = BytesMut::new();
        for message in messages {
            Codec::<(), T>::default().encode(message, &mut bytes).unwrap();
        }
        bytes
    }

    pub(crate) fn send(&mut self, messages: &[ClientMessage]) {
        self.write(&Self::frames(messages));
    }

    pub(crate) fn mark(&mut self, round: u32, number: u8, square: u8) {
        self.send(&[ClientMessage::Move { round, number, square: square.try_into().unwrap() }]);
    }

    /// The server's next message, or `None` once it has closed the connection.
    pub(crate) fn receive(&mut self) -> Option<ServerMessage> {
        let mut frame = BytesMut::zeroed(2);
        if let Err(error) = self.stream.read_exact(&mut frame) {
            assert!(!matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut));
            return None;
        }
        frame.resize(2 + usize::from(u16::from_be_bytes([frame[0], frame[1]])), 0);
        self.stream.read_exact(&mut frame[2..]).unwrap();
        Codec::<ServerMessage, ()>::default().decode(&mut frame).unwrap()
    }

    /// The match in the next view.
    #[track_caller]
    pub(crate) fn game(&mut self) -> Match {
        loop {
            if let ServerMessage::View(view) = self.receive().expect("a view") {
                return view.game;
            }
        }
    }
}

/// Something that listens where a client expects a server.
pub(crate) struct Mock {
    pub(crate) listener: TcpListener,
    pub(crate) address: String,
}

impl Mock {
    pub(crate) fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        Self { address: listener.local_addr().unwrap().to_string(), listener }
    }

    /// The next client, ready for the preamble.
    pub(crate) fn accept(&self) -> Raw {
        Raw { stream: self.listener.accept().unwrap().0 }
    }
}
