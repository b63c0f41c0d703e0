//! What a client says: one [`Opening`], and after it any number of [`ClientMessage`]s.

use std::{fmt, io};

use serde::{Deserialize, Serialize};

use super::Phrase;
use crate::{
    fingerprint::Fingerprint,
    rules::Square,
    text::{Name, RoomCode},
};

/// The first message on a connection, which says what the connection is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "Tagged")]
pub enum Opening {
    /// Asks for an opponent, or returns to the place that `token` has. It also takes back a seat
    /// with the same key, name and room, if that seat's player is away.
    Seek {
        /// What the opponent sees.
        name: Name,
        /// Where to look for an opponent. Without it, among the public seats.
        room: Option<RoomCode>,
        /// New for each match.
        token: Token,
        wish: Wish,
    },
    /// Returns to a seat.
    Resume(Token),
    Watch {
        /// Whose match to watch. Without it, a public one.
        room: Option<RoomCode>,
        /// Which match. Without it, the room's, or the newest public one.
        id: Option<u64>,
    },
    Scores {
        top: u32,
    },
    /// Asks for the lobby's list, now and whenever it changes.
    Lobby {
        /// Lists only this room. Without it, all that is public.
        room: Option<RoomCode>,
    },
}

/// Which opponent a player wants. A room or a host has one open seat at most, so there is no choice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wish {
    /// Whoever has waited longest, or else whoever comes next.
    #[default]
    Anyone,
    /// Whoever comes next. No open seat is taken.
    Wait,
    /// The seat with this id, and no other.
    Seat(u64),
    /// Anyone, but this player only if nobody else comes within 10 s.
    Avoid(Fingerprint),
}

/// Proves a seat, together with the key of the player who took it.
///
/// The client picks the token, so the server recognises a Seek that is repeated after its answer was
/// lost, and never pairs a player with their own dead connection.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Token(pub [u8; 16]);

impl Token {
    pub fn random() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(io::Error::other)?;
        Ok(Self(bytes))
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}

/// What a client says after its opening.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "Tagged")]
pub enum ClientMessage {
    /// Marks a square. The round and number keep a late move from landing on a later board.
    Move {
        round: u32,
        /// Its number in that round, from 1.
        number: u8,
        square: Square,
    },
    Rematch {
        /// The round that has just ended.
        round: u32,
    },
    /// Declines a rematch, quits, or confirms that the end of the match has arrived.
    Leave,
    /// Shows that the client is there, and asks the same of the server.
    Ping,
    /// The answer to a [`Probe`](super::ServerMessage::Probe). In a lobby, it says that a person is
    /// looking.
    Present,
    /// Says a phrase to the opponent and the watchers.
    Say(Phrase),
    /// The answer to [`Tournament`](super::ServerMessage::Tournament).
    Enter {
        /// Whether to skip the question [`IsThatYou`](super::ServerMessage::IsThatYou).
        is_sure: bool,
    },
    /// Ends an entrant's [pause](crate::tournament::Pairing::Paused).
    Ready,
}

/// A client's frame as a server reads it. Either kind can come at any time, in place or not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Tagged", into = "Tagged")]
pub enum FromClient {
    /// In place only as the first frame.
    Opening(Opening),
    /// In place only after the first frame.
    Message(ClientMessage),
}

/// On the wire, both kinds share one series of tags. The order of these variants and of their
/// fields is the format, so variants are only ever appended.
#[derive(Serialize, Deserialize)]
enum Tagged {
    Retired0(Retired),
    Move(u32, u8, Square),
    Rematch(u32),
    Leave,
    Ping,
    Resume(Token),
    Watch(Option<RoomCode>, Option<u64>),
    Scores(u32),
    Seek(Name, Option<RoomCode>, Token, Wish),
    Lobby(Option<RoomCode>),
    Present,
    Say(Phrase),
    Retired12(Retired),
    Ready,
    Retired14(Retired),
    Enter(bool),
}

/// Holds the place of a tag that is no longer in use. No such message can be decoded.
#[derive(Serialize, Deserialize)]
enum Retired {}

impl From<Tagged> for FromClient {
    fn from(tagged: Tagged) -> Self {
        match tagged {
            Tagged::Seek(name, room, token, wish) => {
                Self::Opening(Opening::Seek { name, room, token, wish })
            }
            Tagged::Resume(token) => Self::Opening(Opening::Resume(token)),
            Tagged::Watch(room, id) => Self::Opening(Opening::Watch { room, id }),
            Tagged::Scores(top) => Self::Opening(Opening::Scores { top }),
            Tagged::Lobby(room) => Self::Opening(Opening::Lobby { room }),
            Tagged::Move(round, number, square) => {
                Self::Message(ClientMessage::Move { round, number, square })
            }
            Tagged::Rematch(round) => Self::Message(ClientMessage::Rematch { round }),
            Tagged::Leave => Self::Message(ClientMessage::Leave),
            Tagged::Ping => Self::Message(ClientMessage::Ping),
            Tagged::Present => Self::Message(ClientMessage::Present),
            Tagged::Enter(is_sure) => Self::Message(ClientMessage::Enter { is_sure }),
            Tagged::Ready => Self::Message(ClientMessage::Ready),
            Tagged::Say(phrase) => Self::Message(ClientMessage::Say(phrase)),
        }
    }
}

impl From<Opening> for Tagged {
    fn from(opening: Opening) -> Self {
        match opening {
            Opening::Seek { name, room, token, wish } => Self::Seek(name, room, token, wish),
            Opening::Resume(token) => Self::Resume(token),
            Opening::Watch { room, id } => Self::Watch(room, id),
            Opening::Scores { top } => Self::Scores(top),
            Opening::Lobby { room } => Self::Lobby(room),
        }
    }
}

impl From<ClientMessage> for Tagged {
    fn from(message: ClientMessage) -> Self {
        match message {
            ClientMessage::Move { round, number, square } => Self::Move(round, number, square),
            ClientMessage::Rematch { round } => Self::Rematch(round),
            ClientMessage::Leave => Self::Leave,
            ClientMessage::Ping => Self::Ping,
            ClientMessage::Present => Self::Present,
            ClientMessage::Say(phrase) => Self::Say(phrase),
            ClientMessage::Enter { is_sure } => Self::Enter(is_sure),
            ClientMessage::Ready => Self::Ready,
        }
    }
}

impl From<FromClient> for Tagged {
    fn from(frame: FromClient) -> Self {
        match frame {
            FromClient::Opening(opening) => opening.into(),
            FromClient::Message(message) => message.into(),
        }
    }
}
