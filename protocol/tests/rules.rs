//! The rules of a round and a match.
#![cfg(test)]

use std::collections::HashSet;

use tictactoe_protocol::rules::*;

fn square(number: u8) -> Square {
    number.try_into().unwrap()
}

fn play(game: &mut Match, moves: &[u8]) {
    for &number in moves {
        game.play(game.to_move().unwrap(), square(number)).unwrap();
    }
}

fn after(first_move: FirstMove, moves: &[u8]) -> Match {
    let mut game = Match::new(first_move);
    play(&mut game, moves);
    game
}

const X_WINS: &[u8] = &[1, 4, 2, 5, 3];

#[test]
fn the_game_tree_has_the_known_size() {
    let (mut x_wins, mut o_wins, mut draws) = (0, 0, 0);
    let mut positions = HashSet::new();
    let mut boards = vec![Board::EMPTY];
    while let Some(board) = boards.pop() {
        positions.insert(Square::ALL.map(|square| board.mark_at(square).map(|mark| mark as u8)));
        boards.extend(board.successors().map(|(_, next)| next));
        match board.outcome() {
            Some(Outcome::Won(Mark::X)) => x_wins += 1,
            Some(Outcome::Won(Mark::O)) => o_wins += 1,
            Some(Outcome::Draw) => draws += 1,
            None => {}
        }
    }
    assert_eq!((x_wins, o_wins, draws), (131_184, 77_904, 46_080));
    assert_eq!(x_wins + o_wins + draws, 255_168);
    assert_eq!(positions.len(), 5_478);
}

#[test]
fn a_win_on_the_ninth_move_is_a_win_and_may_complete_two_lines() {
    let game = after(FirstMove::Fixed, &[1, 2, 3, 4, 7, 6, 9, 8, 5]);
    assert_eq!(game.result(), Some(RoundResult::Won(Seat::One)));
    assert_eq!(game.board().winning_lines().count(), 2);
}

#[test]
fn a_refused_move_changes_nothing() {
    let before = after(FirstMove::Fixed, &[5]);
    let mut game = before;
    assert_eq!(game.play(Seat::Two, square(5)), Err(Refusal::Taken(square(5))));
    assert_eq!(game.play(Seat::One, square(1)), Err(Refusal::NotYourTurn));
    assert_eq!(game.rematch(Seat::One), Err(Refusal::NotAsked));
    assert_eq!(game, before);
    assert_eq!(after(FirstMove::Fixed, X_WINS).play(Seat::Two, square(9)), Err(Refusal::NotAsked));
}

#[test]
fn scores_follow_the_person_when_the_marks_swap() {
    for (first_move, wins) in [(FirstMove::Alternate, [1, 1]), (FirstMove::Fixed, [2, 0])] {
        let mut game = after(first_move, X_WINS);
        game.rematch(Seat::Two).unwrap();
        game.rematch(Seat::One).unwrap();
        play(&mut game, X_WINS);
        assert_eq!((game.round(), game.score().wins), (2, BySeat(wins)));
    }
}

#[test]
fn asking_twice_is_not_two_votes() {
    let mut game = after(FirstMove::Fixed, X_WINS);
    game.rematch(Seat::One).unwrap();
    assert_eq!(game.rematch(Seat::One), Err(Refusal::NotAsked));
    assert_eq!(game.phase(), Phase::Asking { ready: Some(Seat::One) });
}

#[test]
fn leaving_loses_a_round_only_once_both_have_moved_in_it() {
    for (moves, wins) in [(&[][..], [0, 0]), (&[5], [0, 0]), (&[5, 1], [0, 1]), (X_WINS, [1, 0])] {
        let mut game = after(FirstMove::Fixed, moves);
        game.forfeit(Ending::Left(Seat::One));
        game.forfeit(Ending::Left(Seat::Two));
        assert_eq!(
            (game.score().wins, game.ending()),
            (BySeat(wins), Some(Ending::Left(Seat::One)))
        );
    }
}
