//! The bytes of every message. A released line here never changes.
#![cfg(test)]

use std::fmt::Debug;

use bytes::BytesMut;
use serde::{Serialize, de::DeserializeOwned};
use tictactoe_protocol::{rules::*, wire::*};
use tokio_util::codec::{Decoder, Encoder};

#[track_caller]
fn pin<T: Serialize + DeserializeOwned + PartialEq + Debug>(message: T, hex: &str) {
    let (mut codec, mut frame) = (Codec::<T, T>::default(), BytesMut::new());
    codec.encode(&message, &mut frame).unwrap();
    assert_eq!(format!("{frame:x}"), hex.replace(' ', ""), "{message:?}");
    assert_eq!(codec.decode(&mut frame).unwrap(), Some(message));
}

fn square(number: u8) -> Square {
    number.try_into().unwrap()
}

fn after(moves: &[u8], then: impl FnOnce(&mut Match)) -> Match {
    let mut game = Match::new(FirstMove::Alternate);
    for &number in moves {
        game.play(game.to_move().unwrap(), square(number)).unwrap();
    }
    then(&mut game);
    game
}

#[test]
fn the_preamble() {
    assert_eq!(preamble::encode(preamble::VERSION), b"TICTACTOE\n\x00\x01");
}

#[test]
fn matches() {
    let won = [1, 4, 2, 5, 3];
    pin(Match::new(FirstMove::Fixed), "0007 01 01 00 000000 00");
    pin(after(&won, |_| ()), "000d 00 01 050104020503 010000 0100");
    pin(after(&won, |m| m.rematch(Seat::Two).unwrap()), "000e 00 01 050104020503 010000 010101");
    pin(after(&[5, 1], |m| m.forfeit(Ending::Left(Seat::One))), "000b 00 01 020501 000100 020000");
    pin(after(&[], |m| m.forfeit(Ending::OutOfTime(Seat::Two))), "0009 00 01 00 000000 020101");
    pin(after(&[], |m| m.end(Ending::Abandoned)), "0008 00 01 00 000000 0202");
}

#[test]
fn client_messages() {
    use ClientMessage::*;

    pin(Join { name: "Flor".parse().unwrap() }, "0006 00 04466c6f72");
    pin(Move { round: 1, number: 2, square: square(5) }, "0004 01 01 02 05");
    pin(Rematch { round: 300 }, "0004 02 fb2c01");
    pin(Leave, "0001 03");
}

#[test]
fn server_messages() {
    use ServerMessage::*;

    let names = BySeat(["Flor", "Karla"].map(|name| name.parse().unwrap()));
    pin(Waiting, "0001 00");
    pin(Seated(MatchInfo { names, seat: Seat::Two }), "000d 01 04466c6f72 054b61726c61 01");
    pin(View(after(&[5], |_| ()).into()), "0009 02 00 01 0105 000000 00");
    pin(Refused(Refusal::Taken(square(5))), "0003 03 00 05");
    pin(Refused(Refusal::NotYourTurn), "0002 03 01");
    pin(Refused(Refusal::NotAsked), "0002 03 02");
    pin(Rejected(Rejection::BadMessage), "0002 04 00");
    pin(Rejected(Rejection::RoomFull), "0002 04 01");
}
