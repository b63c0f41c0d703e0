use std::cmp::Reverse;

use tictactoe_protocol::rules::{Board, Mark, Outcome, Square};

use super::{best_moves, threats, value};

/// A best square, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hint {
    pub(crate) square: Square,
    reason: Reason,
}

/// Why a square is best, in order of how plainly each reason shows on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Wins,
    Forks,
    Blocks,
    LeadsToFork,
    HoldsDraw,
    BlocksInVain,
    Delays,
}

impl Hint {
    pub(crate) fn on(board: Board) -> Option<Self> {
        let hints = best_moves(board).into_iter().filter_map(|square| Self::explain(board, square));
        // Among equals, a square on more lines gives the opponent more ways to go wrong.
        let lines = |square| Square::LINES.iter().filter(|line| line.contains(&square)).count();
        hints.min_by_key(|hint| (hint.reason, Reverse(lines(hint.square))))
    }

    fn explain(board: Board, square: Square) -> Option<Self> {
        let mark = board.to_move()?;
        let next = board.play(square).ok()?;
        let blocks = threats(board, mark.other()).contains(&square);
        let reason = match value(board) {
            1.. if next.outcome() == Some(Outcome::Won(mark)) => Reason::Wins,
            1.. if threats(next, mark).len() > 1 => Reason::Forks,
            0.. if blocks => Reason::Blocks,
            ..0 if blocks => Reason::BlocksInVain,
            1.. => Reason::LeadsToFork,
            0 => Reason::HoldsDraw,
            ..0 => Reason::Delays,
        };
        Some(Self { square, reason })
    }

    pub(crate) fn sentence(self) -> String {
        let why = match self.reason {
            Reason::Wins => "wins the round",
            Reason::Forks => "forks: it makes two threats at once",
            Reason::Blocks => "blocks a line",
            Reason::LeadsToFork => "sets up a fork that wins by force",
            Reason::HoldsDraw => "holds the draw",
            Reason::BlocksInVain => "blocks a line, but best play beats it",
            Reason::Delays => "holds out longest, but best play beats it",
        };
        format!("Hint: square {} {why}.", self.square)
    }
}

/// The loser's last move from a position that could still be held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TurningPoint {
    pub(crate) loser: Mark,
    pub(crate) played: Square,
    pub(crate) better: Square,
    was_winning: bool,
    /// Whether `better` would have blocked a line.
    was_threatened: bool,
}

impl TurningPoint {
    /// The turning point of a `finished` board. Every board that was won has one, since the empty
    /// board is a draw.
    pub(crate) fn of(finished: Board) -> Option<Self> {
        let Outcome::Won(winner) = finished.outcome()? else { return None };
        let loser = winner.other();
        let mut board = Board::EMPTY;
        let mut last_held = None;
        for &played in finished.moves() {
            if board.to_move() == Some(loser) && value(board) >= 0 {
                last_held = Some((board, played));
            }
            board = board.play(played).ok()?;
        }
        let (board, played) = last_held?;
        let better = Hint::on(board)?.square;
        Some(Self {
            loser,
            played,
            better,
            was_winning: value(board) > 0,
            was_threatened: threats(board, winner).contains(&better),
        })
    }

    /// What the loser did, to follow their name.
    pub(crate) fn describe(self) -> String {
        let Self { played, better, .. } = self;
        let would = match (self.was_winning, self.was_threatened) {
            (true, _) => "was the way to win",
            (_, true) => "was needed to block a line",
            _ => "would have saved the round",
        };
        format!("took square {played}, but square {better} {would}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::board;

    #[test]
    fn a_hint_gives_the_plainest_reason() {
        for (moves, square, reason) in [
            ("", 5, Reason::HoldsDraw),
            ("1425", 3, Reason::Wins),
            ("152", 3, Reason::Blocks),
            ("1593", 7, Reason::Forks),
            ("12", 5, Reason::LeadsToFork),
            ("15937", 4, Reason::BlocksInVain),
        ] {
            let hint = Hint::on(board(moves)).unwrap();
            assert_eq!((hint.square.number(), hint.reason), (square, reason), "{moves}");
        }
        assert_eq!(Hint::on(board("14253")), None);
    }

    #[test]
    fn the_turning_point_is_the_last_chance_and_not_the_first_slip() {
        // O's 4 is the first slip, but X loses the round by passing over the win at 3.
        let point = TurningPoint::of(board("142596")).unwrap();
        assert_eq!(point.loser, Mark::X);
        assert_eq!(point.describe(), "took square 9, but square 3 was the way to win");
        let point = TurningPoint::of(board("1593748")).unwrap();
        assert_eq!((point.loser, point.played.number()), (Mark::O, 3));
    }

    #[test]
    fn on_every_won_board_the_played_square_loses_and_the_better_one_holds() {
        let mut boards = vec![Board::EMPTY];
        while let Some(board) = boards.pop() {
            boards.extend(board.successors().map(|(_, next)| next));
            // One board in seven keeps the test quick.
            let sampled =
                board.moves().iter().map(|s| s.index()).fold(0, |a, i| a * 9 + i) % 7 == 0;
            if sampled && matches!(board.outcome(), Some(Outcome::Won(_))) {
                let point = TurningPoint::of(board).unwrap();
                let earlier = board.moves().iter().copied().take_while(|&s| s != point.played);
                let before = Board::try_from(Vec::from_iter(earlier)).unwrap();
                assert!(value(before.play(point.played).unwrap()) > 0);
                assert!(value(before.play(point.better).unwrap()) <= 0);
            }
        }
    }
}
