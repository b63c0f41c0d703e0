//! What one run of a client printed, and the match as those lines tell it.

use std::collections::{BTreeMap, HashMap};

use tictactoe_protocol::rules::{Board, BySeat, Score};
use tictactoe_ui::{Account, Opponent};

use crate::keys;

/// One run of one player's client.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Run {
    pub(crate) player: usize,
    /// Whether it follows one that was killed.
    pub(crate) is_second: bool,
    /// Whether the player comes by SSH, so that the ui runs beside the server.
    pub(crate) is_ssh: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Transcript {
    pub(crate) run: Run,
    pub(crate) lines: Vec<String>,
    /// Why its match ended early, if it did.
    pub(crate) error: String,
    /// Whether the player asked to leave.
    pub(crate) left: bool,
    pub(crate) was_killed: bool,
    /// How many faults their link had.
    pub(crate) faults: usize,
    /// The player's record when the run ended.
    pub(crate) record: HashMap<Opponent, Account>,

    /// Each round and board that was shown.
    pub(crate) positions: Vec<(u32, Board)>,
    pub(crate) final_score: Option<Score>,
    /// The last all-time score, unless a round has ended since.
    pub(crate) all_time: Option<Score>,
    /// The results that were announced: wins by name, and draws as `draws`.
    announced: BTreeMap<String, u32>,
    has_seen_score: bool,
}

impl Transcript {
    pub(crate) fn new(run: Run) -> Self {
        Self { run, ..Self::default() }
    }

    pub(crate) fn read(&mut self, line: String) {
        // Most lines are boards, which tell nothing new.
        if line.starts_with(|first: char| first.is_alphabetic()) {
            self.follow(&line);
        }
        self.lines.push(line);
    }

    fn follow(&mut self, line: &str) {
        // A client that is run again can meet its own dead self, as `P0 (2)`.
        let spaceless_names = line.replace(" (2)", "(2)");
        let words: Vec<_> = spaceless_names.trim_end_matches('.').split(' ').collect();
        match words[..] {
            ["Round", round, _, "[X]", "vs", _, "[O]"] => {
                self.positions.push((round.trim_end_matches(':').parse().unwrap(), Board::EMPTY));
            }
            [_, "plays", square] => {
                let (round, board) = *self.positions.last().unwrap();
                let square = square.parse::<u8>().unwrap().try_into().unwrap();
                self.positions.push((round, board.play(square).expect("a move told twice")));
            }
            [name, "wins"] | [name, "wins:", ..] => {
                *self.announced.entry(name.into()).or_default() += 1
            }
            ["Draw"] => *self.announced.entry("draws".into()).or_default() += 1,
            ["Score:", ref tally @ ..] => {
                self.check(tally);
                self.all_time = None;
            }
            ["All", "time:", ref tally @ ..] => {
                let [one, two, draws] =
                    [1, 3, 5].map(|at| tally[at].trim_end_matches(',').parse().unwrap());
                self.all_time = Some(Score { wins: BySeat([one, two]), draws });
            }
            ["Final", "score:", ref tally @ ..] => self.final_score = Some(self.check(tally)),
            ["Square", _, "is", "taken"] => panic!("the board that was shown is wrong"),
            _ => {}
        }
    }

    /// A score must be the sum of what was announced. Only a seat that is taken back starts with more.
    fn check(&mut self, tally: &[&str]) -> Score {
        let may_start_higher =
            self.run.is_second && !std::mem::replace(&mut self.has_seen_score, true);
        let [one, two, draws] = [0, 2, 4].map(|at| {
            let shown = tally[at + 1].trim_end_matches(',').parse().unwrap();
            let announced =
                std::mem::replace(self.announced.entry(tally[at].into()).or_default(), shown);
            assert!(
                shown == announced || (may_start_higher && shown > announced),
                "a score does not add up: {:#?}",
                self.lines
            );
            shown
        });
        Score { wins: BySeat([one, two]), draws }
    }

    pub(crate) fn record_against(&self, opponent: usize) -> Score {
        let opponent = Opponent::Player(keys::PLAYERS[opponent].id);
        self.record.get(&opponent).map(Account::total).unwrap_or_default()
    }

    pub(crate) fn count(&self, text: &str) -> usize {
        self.lines.iter().filter(|line| line.contains(text)).count()
    }
}
