//! Frames: whatever is sent arrives, and whatever arrives is checked.
#![cfg(test)]

use std::task::{Context, Poll, Waker};

use bytes::BytesMut;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use tictactoe_protocol::{rules::*, text::Name, wire::*};
use tokio_util::codec::{Decoder, Encoder};

fn decode<T: serde::de::DeserializeOwned>(payload: &[u8]) -> Result<T, WireError> {
    let frame = [&(payload.len() as u16).to_be_bytes(), payload].concat();
    Codec::<T, ()>::default().decode(&mut BytesMut::from(&frame[..])).map(Option::unwrap)
}

fn fault(payload: &[u8]) -> String {
    decode::<FromClient>(payload).unwrap_err().to_string()
}

#[test]
fn a_huge_frame_is_refused_by_its_header() {
    let decoded = Codec::<FromClient, ()>::default().decode(&mut BytesMut::from(&[8, 1][..]));
    assert!(matches!(decoded, Err(WireError::FrameTooLarge)));
}

#[test]
fn a_stream_that_ends_inside_a_frame_is_cut_off() {
    for start in [&[0][..], &[0, 9], &[0, 9, 0]] {
        let decoded = Codec::<FromClient, ()>::default().decode_eof(&mut start.into());
        assert!(matches!(decoded, Err(WireError::CutOff)), "{start:?}");
    }
}

#[test]
fn a_malformed_message_gets_its_reason() {
    assert!(fault(&[8, 253, 0, 0, 0, 0, 0, 0, 0, 16]).contains("claims more bytes"));
    assert!(fault(&[]).contains("claims more bytes"));
    assert!(fault(&[3, 0]).contains("bytes follow"));
    assert!(fault(&[8, 1, 0xFF]).contains("UTF-8"));
    assert!(fault(&[8, 1, 0x1B]).contains("control"));
    assert!(fault(&[1, 1, 1, 10]).contains("1 to 9"));
    assert!(fault(&[99]).contains("variant"));
}

#[test]
fn an_illegal_position_cannot_be_decoded() {
    assert!(decode::<Match>(&[0, 1, 5, 1, 4, 2, 5, 3, 1, 0, 0, 1, 0]).is_ok());
    for (why, bytes) in [
        ("a square twice", &[0, 1, 2, 5, 5, 0, 0, 0, 0][..]),
        ("a move after the win", &[0, 1, 6, 1, 4, 2, 5, 3, 6, 1, 0, 0, 1, 0]),
        ("round 0", &[0, 0, 0, 0, 0, 0, 0]),
        ("round 2 with no score", &[0, 2, 0, 0, 0, 0, 0]),
        ("play on a finished board", &[0, 1, 5, 1, 4, 2, 5, 3, 1, 0, 0, 0]),
        ("a win for the loser", &[0, 1, 5, 1, 4, 2, 5, 3, 0, 1, 0, 1, 0]),
        ("a rematch in mid-round", &[0, 1, 0, 0, 0, 0, 1, 0]),
        ("a forfeit to whoever left", &[0, 1, 1, 5, 1, 0, 0, 2, 0, 0]),
        ("a forfeit by no one", &[0, 1, 2, 5, 1, 0, 1, 0, 2, 2]),
    ] {
        assert!(decode::<Match>(bytes).is_err(), "{why}");
    }
}

#[test]
fn the_largest_message_fits_a_frame() {
    let name = format!("aa{}", "\u{20D0}".repeat(170)).parse::<Name>().unwrap();
    assert_eq!(name.as_str().len(), 512);
    let terms = Terms { turn_seconds: u32::MAX, grace_seconds: u32::MAX };
    let info = MatchInfo {
        id: u64::MAX,
        names: BySeat([name.clone(), name]),
        seat: Some(Seat::Two),
        terms,
        rivalry: Some(Score { wins: BySeat([u32::MAX; 2]), draws: u32::MAX }),
    };
    let (message, mut frame) = (ServerMessage::Seated(info), BytesMut::new());
    Codec::<(), ServerMessage>::default().encode(&message, &mut frame).unwrap();
    assert_eq!(decode::<ServerMessage>(&frame[2..]).unwrap(), message);
}

#[tokio::test]
async fn output_that_is_never_read_is_bounded_and_never_waited_for() {
    let (near, _far) = tokio::io::duplex(1024);
    let mut connection = ToClient::new(Box::new(near));
    let mut sent = 0;
    let failure = loop {
        connection.send(&ServerMessage::Pong);
        sent += 3;
        if let Poll::Ready(outcome) =
            connection.poll_receive(&mut Context::from_waker(Waker::noop()))
        {
            break outcome;
        }
    };
    assert!(matches!(failure, Err(WireError::NotReading)) && (16_384..18_000).contains(&sent));
}

/// Every state that a match passes through under these steps, legal or not.
fn states(first_move: FirstMove, steps: &[(bool, u8)]) -> Vec<Match> {
    let mut game = Match::new(first_move);
    let step = |&(first, action): &(bool, u8)| {
        let seat = if first { Seat::One } else { Seat::Two };
        match action {
            0 => game.forfeit(Ending::OutOfTime(seat)),
            1 => game.end(Ending::Left(seat)),
            _ => drop(match Square::try_from(action % 10) {
                Ok(square) => game.play(seat, square),
                Err(_) => game.rematch(seat),
            }),
        }
        game
    };
    steps.iter().map(step).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_reachable_view_survives_any_split_of_the_stream(
        fixed: bool,
        steps in vec(any::<(bool, u8)>(), 0..300),
        chunk in 1..40_usize,
    ) {
        let first_move = if fixed { FirstMove::Fixed } else { FirstMove::Alternate };
        let view = |game: Match| ServerMessage::View(game.into());
        let sent: Vec<_> = states(first_move, &steps).into_iter().map(view).collect();
        let mut codec = Codec::<ServerMessage, ServerMessage>::default();
        let (mut stream, mut buffer, mut received) = (BytesMut::new(), BytesMut::new(), vec![]);
        for message in &sent {
            codec.encode(message, &mut stream)?;
        }
        for piece in stream.chunks(chunk) {
            buffer.extend_from_slice(piece);
            while let Some(message) = codec.decode(&mut buffer)? {
                received.push(message);
            }
        }
        prop_assert_eq!(received, sent);
    }

    #[test]
    fn arbitrary_bytes_are_a_violation_or_a_stable_message(payload in vec(0..12_u8, 0..6)) {
        match decode::<FromClient>(&payload) {
            Ok(message) => {
                let mut frame = BytesMut::new();
                Codec::<(), FromClient>::default().encode(&message, &mut frame)?;
                prop_assert_eq!(&frame[2..], payload);
            }
            Err(error) => prop_assert!(error.is_violation()),
        }
    }
}
