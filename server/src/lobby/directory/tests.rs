use tictactoe_protocol::tls::Fingerprint;
use tictactoe_protocol::wire::{MAX_LISTED, Rejection, Token, Wish};

use super::{Placement::*, *};
use crate::player::Seek;

fn key(number: u8) -> PlayerId {
    PlayerId::Key(Fingerprint([number; 32]))
}

fn player(key_number: u8, token: u8) -> Player {
    Player {
        ticket: Ticket { key: key(key_number), token: Token([token; 16]) },
        id: key(key_number),
        name: Default::default(),
    }
}

fn join(who: u8, room: &str) -> Seek {
    Seek::new(player(who, who), room.parse().ok(), Wish::Anyone)
}

fn wishing(who: u8, wish: Wish) -> Seek {
    Seek { wish, ..join(who, "") }
}

impl Directory<()> {
    fn wait(&mut self, id: u64, who: u8, room: &str, avoids: Option<PlayerId>) {
        self.insert(
            id,
            (),
            room.parse().ok(),
            player(who, who),
            TaskState::Open { since: Instant::now(), avoids, last_id: key(who) },
        );
    }
}

/// Match `n` seats players `2n` and `2n + 1`.
fn playing(is_host: bool, rooms: &[&str]) -> Directory<()> {
    let mut directory = Directory::new(is_host.then_some(key(2)));
    for (id, room) in (1..).zip(rooms) {
        directory.wait(id.into(), 2 * id, room, None);
        directory.add_player(id.into(), player(2 * id + 1, 2 * id + 1));
        directory.set_state(id.into(), TaskState::Playing(Progress::default()));
    }
    directory
}

#[test]
fn a_waiting_player_meets_only_their_own_room_and_never_themselves() {
    let mut directory = Directory::new(None);
    directory.wait(1, 1, "otter", None);
    assert_eq!(directory.place(&join(2, " OTTER ")), Ok(Pair(1)));
    assert_eq!(directory.place(&join(2, "")), Ok(Open));
    assert_eq!(directory.place(&join(1, "otter")), Ok(Return(1)));
    assert_eq!(directory.watch(&"otter".parse().ok(), None), Err(Rejection::NoMatch));
}

#[test]
fn a_wish_takes_the_oldest_seat_that_one_seat_or_none() {
    let mut directory = Directory::new(None);
    directory.wait(1, 1, "", Some(key(8)));
    directory.wait(2, 2, "", None);
    for (who, wish, expected) in [
        (9, Wish::Anyone, Ok(Pair(1))),
        (9, Wish::Wait, Ok(Open)),
        (9, Wish::Seat(2), Ok(Pair(2))),
        (9, Wish::Seat(3), Err(Rejection::SeatTaken)),
        (9, Wish::Avoid(key(1).into()), Ok(Pair(2))),
        (8, Wish::Anyone, Ok(Pair(2))),
        (8, Wish::Avoid(key(2).into()), Ok(Open)),
        (8, Wish::Seat(1), Ok(Pair(1))),
    ] {
        assert_eq!(directory.place(&wishing(who, wish)), expected, "{who} {wish:?}");
    }
}

#[test]
fn a_room_is_counted_but_never_listed_entered_or_watched_without_its_code() {
    let mut directory = playing(false, &["otter"]);
    directory.set_state(
        1,
        TaskState::Playing(Progress {
            presence: BySeat([Presence::Away; 2]),
            ..Progress::default()
        }),
    );
    directory.wait(2, 9, "seal", None);
    assert_eq!(
        (directory.headcount().players(), directory.listing(&None)),
        (3, SeatList::default())
    );
    assert_eq!(directory.own_seat(key(2), None), None);
    for id in [1, 2] {
        let stranger = Seek { player: player(2, 99), ..wishing(2, Wish::Seat(id)) };
        assert_eq!(directory.place(&stranger), Err(Rejection::SeatTaken));
        assert_eq!(directory.watch(&None, Some(id)), Err(Rejection::NoMatch));
    }
    assert_eq!(directory.listing(&"seal".parse().ok()).open.len(), 1);
}

#[test]
fn the_list_keeps_to_the_newest_matches() {
    let listed = playing(false, &[""; 50]).listing(&None).live;
    assert_eq!((listed.len(), listed[0].id), (MAX_LISTED, 31));
}

#[test]
fn resuming_needs_both_the_key_and_the_current_token() {
    let mut directory = playing(false, &[""]);
    assert_eq!(directory.resume(player(2, 2).ticket), Ok(1));
    directory.replace_ticket(1, Seat::One, player(2, 7).ticket);
    assert_eq!(directory.resume(player(2, 7).ticket), Ok(1));
    for wrong in [player(2, 2), player(2, 3), player(3, 7)] {
        assert_eq!(directory.resume(wrong.ticket), Err(Rejection::SeatGone));
    }
    directory.remove(1);
    assert_eq!(directory.size(), 0);
}

#[test]
fn a_seat_is_tried_once_and_only_by_a_seek_with_its_key_name_and_room() {
    let directory = playing(false, &["otter"]);
    let again = Seek { player: player(3, 99), ..join(3, "otter") };
    assert_eq!(directory.place(&again), Ok(Return(1)));
    let renamed = Player { name: "Other".parse().unwrap(), ..player(3, 99) };
    for other in
        [Seek { is_newcomer: true, ..again.clone() }, Seek { player: renamed, ..again.clone() }]
    {
        assert_eq!(directory.place(&other), Err(Rejection::RoomFull));
    }
    assert_eq!(directory.place(&Seek { room: None, ..again }), Ok(Open));
}

#[test]
fn a_player_whose_match_is_starting_is_not_queued_a_second_time() {
    let mut directory = playing(false, &[""]);
    directory.set_state(1, TaskState::Starting);
    let again = |who| Seek { player: player(who, 99), ..join(who, "") };
    assert_eq!(
        [2, 3, 4].map(|who| directory.place(&again(who))),
        [Return(1), Return(1), Open].map(Ok)
    );
}

#[test]
fn a_watcher_gets_the_newest_public_match_and_a_private_one_by_its_code() {
    let directory = playing(false, &["", "", "otter"]);
    assert_eq!(directory.watch(&None, None), Ok(2));
    assert_eq!(directory.watch(&None, Some(1)), Ok(1));
    assert_eq!(directory.watch(&"otter".parse().ok(), None), Ok(3));
}

#[test]
fn a_room_is_free_once_its_match_is_over_and_the_old_task_cannot_take_it_back() {
    let mut directory = playing(false, &["otter"]);
    assert_eq!(directory.place(&join(8, "otter")), Err(Rejection::RoomFull));
    directory.set_state(1, TaskState::GONE);
    directory.wait(2, 8, "otter", None);
    directory.remove(1);
    assert_eq!(directory.place(&join(9, "otter")), Ok(Pair(2)));
    directory.set_state(2, TaskState::Starting);
    assert_eq!(directory.place(&join(7, "otter")), Ok(Return(2)));
    directory.remove(2);
    assert_eq!(directory.size(), 0);
}

#[test]
fn one_whose_match_ended_before_they_heard_of_it_is_queued_again() {
    let mut directory = playing(false, &[""]);
    directory.set_state(1, TaskState::GONE);
    assert_eq!(directory.resume(player(3, 3).ticket), Ok(1));
    assert_eq!(directory.place(&join(2, "")), Ok(Open));
    directory.wait(2, 2, "", None);
    directory.remove(1);
    assert_eq!(directory.place(&join(2, "")), Ok(Return(2)));
}

#[test]
fn a_host_runs_one_match() {
    let directory = playing(true, &[""]);
    assert_eq!(directory.place(&join(8, "")), Err(Rejection::RoomFull));
}

#[test]
fn stored_matches_whose_codes_now_compare_equal_both_go_on() {
    let mut directory = playing(false, &["flor's", "flor’s"]);
    assert_eq!([2, 4].map(|who| directory.resume(player(who, who).ticket)), [Ok(1), Ok(2)]);
    assert_eq!(directory.watch(&"flor's".parse().ok(), Some(1)), Ok(1));
    directory.remove(1);
    assert_eq!(directory.place(&join(9, "flor's")), Err(Rejection::RoomFull));
    directory.remove(2);
    assert_eq!(directory.size(), 0);
}

#[test]
fn the_seat_in_a_match_that_is_over_is_given_back_until_its_player_has_had_the_result() {
    let mut directory = playing(false, &[""]);
    directory.set_state(1, TaskState::Over(BySeat([Presence::Gone, Presence::Away])));
    let again = |who| Seek { player: player(who, 99), ..join(who, "") };
    assert_eq!(directory.place(&again(3)), Ok(Return(1)));
    assert_eq!(directory.own_seat(key(3), None).map(|seat| seat.id), Some(1));
    assert_eq!(directory.place(&again(2)), Ok(Open));
}
