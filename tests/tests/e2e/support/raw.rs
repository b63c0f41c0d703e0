//! Either end of the wire, byte by byte.

use std::{
    io::{self, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
};

use bytes::BytesMut;
use tictactoe_protocol::{
    rules::Match,
    wire::{ClientMessage, Codec, Opening, ServerMessage, Token, Wish, preamble},
};
use tictactoe_tests::programs::PATIENCE;
use tokio_util::codec::{Decoder, Encoder};

use super::tls::{self, Key, Stream};

pub(crate) struct Raw {
    pub(crate) stream: Box<dyn Stream>,
    pub(crate) socket: TcpStream,
    pub(crate) key: Key,
    pub(crate) token: Token,
}

impl Raw {
    pub(crate) fn socket(address: &str) -> TcpStream {
        let socket = TcpStream::connect(address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.set_write_timeout(Some(PATIENCE)).unwrap();
        socket.set_nodelay(true).unwrap();
        socket
    }

    fn over(socket: TcpStream, key: Key, tls: impl FnOnce(TcpStream) -> Box<dyn Stream>) -> Self {
        Self { stream: tls(socket.try_clone().unwrap()), socket, key, token: Token([7; 16]) }
    }

    /// Ready for the preamble.
    pub(crate) fn connect_as(address: &str, key: Option<&Key>) -> Self {
        let own = key.cloned().unwrap_or_else(Key::new);
        Self::over(Self::socket(address), own, |socket| tls::client(socket, key))
    }

    /// Ready for the first frame.
    pub(crate) fn greeted(address: &str, key: &Key) -> Self {
        let mut raw = Self::connect_as(address, Some(key));
        assert_eq!(raw.swap_preambles(preamble::VERSION), preamble::encode(preamble::VERSION));
        raw
    }

    pub(crate) fn opening(address: &str, key: &Key, opening: Opening) -> Self {
        let mut raw = Self::greeted(address, key);
        raw.open(opening);
        raw
    }

    pub(crate) fn join(address: &str, name: &str) -> Self {
        let mut raw = Self::greeted(address, &Key::new());
        raw.token = Token::random().unwrap();
        raw.open(Opening::Seek {
            name: name.parse().unwrap(),
            room: None,
            token: raw.token,
            wish: Wish::Anyone,
        });
        raw
    }

    /// `x` wins a round.
    pub(crate) fn play_round(x: &mut Self, o: &mut Self, round: u32) {
        for (number, square) in (1..).zip([1, 4, 2, 5, 3]) {
            if number % 2 == 1 { &mut *x } else { &mut *o }.mark(round, number, square);
            assert_eq!(x.game(), o.game());
        }
    }

    pub(crate) fn rematch(one: &mut Self, two: &mut Self, round: u32) {
        let mut players = [one, two];
        players.iter_mut().for_each(|player| player.send(&[ClientMessage::Rematch { round }]));
        players.iter_mut().for_each(|player| while player.game().round() == round {});
    }

    /// Two players at the start of round 1.
    pub(crate) fn pair(address: &str) -> (Self, Self) {
        Self::pair_named(address, ["One", "Two"])
    }

    pub(crate) fn pair_named(address: &str, names: [&str; 2]) -> (Self, Self) {
        let mut one = Self::join(address, names[0]);
        assert!(matches!(one.receive(), Some(ServerMessage::Waiting(_))));
        let mut two = Self::join(address, names[1]);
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
        self.stream.write_all(bytes).and_then(|()| self.stream.flush()).unwrap();
    }

    pub(crate) fn frames<T: serde::Serialize>(messages: &[T]) -> BytesMut {
        let mut bytes = BytesMut::new();
        for message in messages {
            Codec::<(), T>::default().encode(message, &mut bytes).unwrap();
        }
        bytes
    }

    pub(crate) fn open(&mut self, opening: Opening) {
        self.write(&Self::frames(&[opening]));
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

    /// The match in the next view. A probe on the way is answered, as a real client answers it.
    #[track_caller]
    pub(crate) fn game(&mut self) -> Match {
        loop {
            match self.receive().expect("a view") {
                ServerMessage::View(view) => return view.game,
                ServerMessage::Probe => self.send(&[ClientMessage::Present]),
                _ => {}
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
        self.accept_as(&Key::new())
    }

    pub(crate) fn accept_as(&self, key: &Key) -> Raw {
        Raw::over(self.listener.accept().unwrap().0, key.clone(), |socket| {
            Box::new(tls::server(socket, key))
        })
    }

    /// Whether the next client shows its certificate to a server with this key.
    pub(crate) fn is_shown_a_certificate(&self, key: &Key) -> bool {
        let mut stream = tls::server(self.listener.accept().unwrap().0, key);
        let _ = stream.conn.complete_io(&mut stream.sock);
        stream.conn.peer_certificates().is_some()
    }
}

/// A port that refuses connections, and that no other test can take while this lives. It is the near
/// end of a connection, on which nothing listens.
pub(crate) struct ClosedPort {
    pub(crate) address: SocketAddr,
    _ends: (TcpStream, Mock),
}

impl ClosedPort {
    pub(crate) fn new() -> Self {
        let far = Mock::new();
        let near = Raw::socket(&far.address);
        Self { address: near.local_addr().unwrap(), _ends: (near, far) }
    }
}
