//! The bytes of every message. A released line here never changes.
#![cfg(test)]

use std::fmt::Debug;

use bytes::BytesMut;
use serde::{Serialize, de::DeserializeOwned};
use tictactoe_protocol::{rules::*, text::Name, tls::Fingerprint, wire::*};
use tokio_util::codec::{Decoder, Encoder};

/// One end writes `sent` as these bytes, and the other reads them as `received`.
#[track_caller]
fn pin_as<Out: Serialize + Debug, In: DeserializeOwned + PartialEq + Debug>(
    sent: &Out,
    received: In,
    hex: &str,
) {
    let mut codec = Codec::<In, Out>::default();
    let mut frame = BytesMut::new();
    codec.encode(sent, &mut frame).unwrap();
    assert_eq!(format!("{frame:x}"), hex.replace(' ', ""), "{sent:?}");
    assert_eq!(codec.decode(&mut frame).unwrap(), Some(received));
}

#[track_caller]
fn pin<T: Serialize + DeserializeOwned + Clone + PartialEq + Debug>(message: T, hex: &str) {
    pin_as(&message.clone(), message, hex);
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
    assert_eq!(preamble::encode(preamble::VERSION), b"TICTACTOE\n\x00\x02");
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
fn openings() {
    use Opening::*;

    let name: Name = "Flor".parse().unwrap();
    let token = Token([0xAB; 16]);
    let room = "otter".parse().ok();
    let seek = |wish| Seek { name: name.clone(), room: None, token, wish };
    let token_hex = "ab".repeat(16);
    let seek_hex = format!("08 04466c6f72 00 {token_hex}");
    let key_hex = "cd".repeat(32);
    for (opening, hex) in [
        (
            Seek { name: name.clone(), room: room.clone(), token, wish: Wish::Anyone },
            format!("001e 08 04466c6f72 01056f74746572 {token_hex} 00"),
        ),
        (Resume(token), format!("0011 05 {token_hex}")),
        (Watch { room: None, id: None }, "0003 06 00 00".into()),
        (Watch { room, id: Some(70_000) }, "000e 06 01056f74746572 01fc70110100".into()),
        (Scores { top: 20 }, "0002 07 14".into()),
        (seek(Wish::Anyone), format!("0018 {seek_hex} 00")),
        (seek(Wish::Wait), format!("0018 {seek_hex} 01")),
        (seek(Wish::Seat(7)), format!("0019 {seek_hex} 02 07")),
        (seek(Wish::Avoid(Fingerprint([0xCD; 32]))), format!("0038 {seek_hex} 03 {key_hex}")),
        (Lobby { room: None }, "0002 09 00".into()),
    ] {
        pin_as(&opening, FromClient::Opening(opening.clone()), &hex);
    }
}

#[test]
fn client_messages() {
    use ClientMessage::*;

    for (message, hex) in [
        (Move { round: 1, number: 2, square: square(5) }, "0004 01 01 02 05"),
        (Rematch { round: 300 }, "0004 02 fb2c01"),
        (Leave, "0001 03"),
        (Ping, "0001 04"),
        (Present, "0001 0a"),
        (Say(Phrase::Hello), "0002 0b 00"),
        (Say(Phrase::NiceMove), "0002 0b 01"),
        (Say(Phrase::Oops), "0002 0b 02"),
        (Say(Phrase::Thanks), "0002 0b 03"),
        (Say(Phrase::GoodGame), "0002 0b 04"),
    ] {
        pin_as(&message, FromClient::Message(message.clone()), hex);
    }
}

#[test]
fn server_messages() {
    use ServerMessage::{EndOfScores, Pong, Refused, Rejected, Seated, Waiting};

    let names = BySeat(["Flor", "Karla"].map(|name| name.parse().unwrap()));
    let terms = Terms { turn_seconds: 120, grace_seconds: 60 };
    let info = MatchInfo { id: 7, names, seat: Some(Seat::Two), terms, rivalry: None };
    let rivalry = Some(Score { wins: BySeat([3, 2]), draws: 1 });
    let (id, name) = (Fingerprint([0xCD; 32]), info.names[Seat::One].clone());
    let standing = Standing { rank: 1, id, name, wins: 3, draws: 1, losses: 2 };
    let calm = View::from(after(&[5], |_| ()));
    let tense = View {
        clock_ms: Some(30_000),
        grace_ms: BySeat([250, 200]),
        away: BySeat([false, true]),
        unsaved: true,
        ..calm
    };
    pin(Waiting(terms), "0003 00 783c");
    pin(Seated(info.clone()), "0012 01 07 04466c6f72 054b61726c61 0101 783c 00");
    pin(
        Seated(MatchInfo { seat: None, rivalry, ..info }),
        "0014 01 07 04466c6f72 054b61726c61 00 783c 01030201",
    );
    pin(ServerMessage::View(calm), "0010 02 00 01 0105 000000 00 00 0000 0000 00 00");
    pin(ServerMessage::View(tense), "0013 02 00 01 0105 000000 00 01fb3075 fac8 0001 01 00");
    pin(Refused(Refusal::Taken(square(5))), "0003 03 00 05");
    pin(Refused(Refusal::NotYourTurn), "0002 03 01");
    pin(Refused(Refusal::NotAsked), "0002 03 02");
    pin(Rejected(Rejection::BadMessage), "0002 04 00");
    pin(Rejected(Rejection::RoomFull), "0002 04 01");
    pin(Rejected(Rejection::ServerFull), "0002 04 02");
    pin(Rejected(Rejection::SeatGone), "0002 04 03");
    pin(Rejected(Rejection::NoMatch), "0002 04 04");
    pin(Rejected(Rejection::TooManyWatchers), "0002 04 05");
    pin(Rejected(Rejection::TooManyRefusals), "0002 04 06");
    pin(Rejected(Rejection::WrongRoom), "0002 04 07");
    pin(Rejected(Rejection::TooSlow), "0002 04 08");
    pin(Rejected(Rejection::NoScores), "0002 04 09");
    pin(Rejected(Rejection::SeatTaken), "0002 04 0a");
    pin(Rejected(Rejection::Removed), "0002 04 0b");
    pin(Pong, "0001 05");
    pin(
        ServerMessage::Standing(standing),
        &format!("002a 06 01 {} 04466c6f72 030102", "cd".repeat(32)),
    );
    pin(EndOfScores, "0001 07");
}

#[test]
fn server_messages_of_the_lobby_and_phrases() {
    use ServerMessage as Server;

    let [flor, karla] = ["Flor", "Karla"].map(|name| name.parse::<Name>().unwrap());
    let (names, score) =
        (BySeat([flor.clone(), karla.clone()]), Score { wins: BySeat([1, 0]), draws: 2 });
    let opponent = format!("0021 09 {}", "cd".repeat(32));
    for (message, hex) in [
        (Server::Probe, "0001 08"),
        (Server::Opponent(Fingerprint([0xCD; 32])), &opponent),
        (Server::Said(Seat::Two, Phrase::GoodGame), "0003 0a 01 04"),
        (Server::Unheard(Unheard::TooOften), "0002 0b 00"),
        (Server::Unheard(Unheard::Away), "0002 0b 01"),
        (
            Server::OwnSeat(OwnSeat { id: 6, name: flor.clone(), opponent: karla }),
            "000d 0c 06 04466c6f72 054b61726c61",
        ),
        (
            Server::OpenSeat(OpenSeat { id: 7, name: flor, wins: Some(3), seconds: 12 }),
            "000a 0d 07 04466c6f72 0103 0c",
        ),
        (
            Server::LiveMatch(LiveMatch { id: 6, names, score }),
            "0010 0e 06 04466c6f72 054b61726c61 010002",
        ),
        (Server::Status(Status { players: 3, is_host: false, has_ssh: true }), "0004 0f 03 00 01"),
    ] {
        pin(message, hex);
    }
}

#[test]
fn a_tournaments_messages() {
    use tictactoe_protocol::tournament::{Pairing, Part, Placing, Stage};

    let enter = ClientMessage::Enter { is_sure: true };
    for (message, hex) in [(enter, "0002 0f 01"), (ClientMessage::Ready, "0001 0d")] {
        pin_as(&message, FromClient::Message(message.clone()), hex);
    }

    let part = |stage, pairing| {
        ServerMessage::Part(stage, Part { pairing, points: 7, rank: 2, entrants: 12 })
    };
    pin(ServerMessage::Tournament, "0001 10");
    pin(part(Stage::Gathering, Pairing::Free), "0006 11 00 00 07 02 0c");
    pin(part(Stage::Running(1000), Pairing::Paired(5)), "000a 11 01fbe803 0205 07 02 0c");
    pin(part(Stage::Finishing, Pairing::Paused), "0006 11 02 01 07 02 0c");
    pin(part(Stage::Over, Pairing::Free), "0006 11 03 00 07 02 0c");
    let placing = Placing { rank: 1, name: "Flor".parse().unwrap(), points: 7 };
    pin(ServerMessage::Placing(placing.clone()), "0008 12 01 04466c6f72 07");
    pin(ServerMessage::IsThatYou(placing), "0008 13 01 04466c6f72 07");
    pin(ServerMessage::Rejected(Rejection::NameTaken), "0002 04 0c");
    pin(ServerMessage::Rejected(Rejection::EntryClosed), "0002 04 0d");
    pin(ServerMessage::Rejected(Rejection::TournamentFull), "0002 04 0e");
    pin(after(&[], |m| m.end(Ending::Completed)), "0008 00 01 00 000000 0203");
}
