//! What one run of a client printed, and the match as those lines tell it.

use tictactoe_protocol::rules::{Board, Score, Seat};

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    pub(crate) player: usize,
    pub(crate) lines: Vec<String>,
    /// Standard error, which is empty after a normal end.
    pub(crate) error: String,
    /// Whether the player asked to leave.
    pub(crate) left: bool,
    /// How many faults their link had.
    pub(crate) faults: usize,

    /// Each round and board that was shown.
    pub(crate) positions: Vec<(u32, Board)>,
    /// The sum of the results that were announced.
    pub(crate) announced: Score,
    /// The match's players, by seat.
    names: Option<[String; 2]>,
}

impl Transcript {
    pub(crate) fn new(player: usize) -> Self {
        Self { player, ..Self::default() }
    }

    pub(crate) fn read(&mut self, line: String) {
        let words: Vec<_> = line.trim_end_matches('.').split(' ').collect();
        match words[..] {
            ["Round", round, x, "[X]", "vs", o, "[O]"] => {
                // Player 1 is X in round 1, and no later round starts without a player's yes.
                self.names.get_or_insert([x, o].map(String::from));
                self.positions.push((round.trim_end_matches(':').parse().unwrap(), Board::EMPTY));
            }
            [_, "plays", square] => {
                let (round, board) = *self.positions.last().unwrap();
                let square = square.parse::<u8>().unwrap().try_into().unwrap();
                self.positions.push((round, board.play(square).expect("a move told twice")));
            }
            [name, "wins"] | [name, "wins:", ..] => {
                let seat =
                    if self.names.as_ref().unwrap()[0] == name { Seat::One } else { Seat::Two };
                self.announced.wins[seat] += 1;
            }
            ["Draw"] => self.announced.draws += 1,
            ["Final", "score:", _, one, _, two, "draws", draws] => {
                let shown = [one, two, draws]
                    .map(|count| count.trim_end_matches(',').parse::<u32>().unwrap());
                let Score { wins, draws } = self.announced;
                assert_eq!(shown, [wins[Seat::One], wins[Seat::Two], draws], "{:#?}", self.lines);
            }
            ["Square", _, "is", "taken"] => panic!("the board that was shown is wrong"),
            _ => {}
        }
        self.lines.push(line);
    }

    pub(crate) fn count(&self, text: &str) -> usize {
        self.lines.iter().filter(|line| line.contains(text)).count()
    }
}
