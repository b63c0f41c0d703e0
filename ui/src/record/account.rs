//! What the record holds on one opponent, and what the news of a match adds to that.
//!
//! The record has the rounds that ended on this machine. A server's own count adds to that in two
//! cases only, since a server may have been restored, or have lost its store or its key:
//!
//! - The record has nothing on the opponent, and starts from that count.
//! - The last match there was left open, and the server now counts exactly one round more than all
//!   that it has been known to count. No store that is put back can do that with old rounds.
//!
//! In every score here, seat one is the record's owner.

use tictactoe_protocol::{rules::Score, text::Name, tls::Fingerprint};

use crate::solver::Level;

/// How many matches a tally remembers. A match matters only while a client may still be at it.
const MATCHES_KEPT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opponent {
    /// A player whose id is the same in every match.
    Player(Fingerprint),
    /// Everyone who has an id for one match only.
    Guests,
    Computer(Level),
}

/// Some of the rounds against one opponent. A record may have several entries for one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordEntry {
    pub opponent: Opponent,
    /// What a player was called then.
    pub name: Option<Name>,
    /// The rounds, with the record's owner in seat one.
    pub score: Score,
}

/// All that the record holds on one opponent.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Account {
    /// What a player was called last.
    pub name: Option<Name>,
    /// A tally for each server on which a player was met. Guests and the computer have one in all.
    pub tallies: Vec<Tally>,
}

/// The rounds against one opponent on one server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Where a player was met.
    pub server: Option<Fingerprint>,
    /// The rounds that count in the record. They never go down.
    pub played: Score,
    /// All that the server has been known to count. It stays when the server loses rounds.
    pub on_server: Score,
    /// The latest matches, oldest first.
    pub matches: Vec<CountedMatch>,
}

/// How much of a match is in the record already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountedMatch {
    /// Tells the match from the others of its tally.
    pub id: u64,
    pub score: Score,
    /// Whether the match was last seen in progress, so that one more round may have ended unseen.
    pub is_open: bool,
}

/// The state of a match, as one run of a client has just seen it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatchReport {
    pub opponent: Opponent,
    pub name: Option<Name>,
    /// Where the match is, if the opponent is a player.
    pub server: Option<Fingerprint>,
    /// Tells the match from others on that server.
    pub id: u64,
    /// The server's count of the two players' rounds before the match.
    pub rivalry: Score,
    /// The match's score when this run last saw it. There is none if the run has just been seated.
    pub before: Option<Score>,
    pub score: Score,
    pub is_over: bool,
}

impl Account {
    pub fn total(&self) -> Score {
        self.tallies.iter().map(|tally| tally.played).fold(Score::default(), Score::saturating_add)
    }

    /// The tally for `server`, which starts empty.
    pub fn tally(&mut self, server: Option<Fingerprint>) -> &mut Tally {
        let index = self.tallies.iter().position(|tally| tally.server == server);
        let index = index.unwrap_or_else(|| {
            self.tallies.push(Tally { server, ..Tally::default() });
            self.tallies.len() - 1
        });
        &mut self.tallies[index]
    }

    /// Adds the rounds that `report` shows and the account lacks.
    pub fn count(&mut self, report: &MatchReport) {
        self.name.clone_from(&report.name);
        let MatchReport { server, score, .. } = *report;
        match (report.opponent, report.before) {
            (Opponent::Computer(_), None) => {}
            (Opponent::Computer(_), Some(before)) => {
                self.tally(server).add(score.saturating_sub(before));
            }
            (_, Some(before)) => self.tally(server).follow(report, before),
            (Opponent::Guests, None) => {
                // No server keeps a rivalry with these guests, so only a known match can have news.
                let tally = self.tally(server);
                let counted = tally.counted(report.id).unwrap_or(score);
                tally.follow(report, counted);
            }
            (Opponent::Player(_), None) => self.meet(report),
        }
    }

    /// Whether the store had this very count under another key, in a match between its open one and
    /// this one. That is a key that has been put back, and its round is in the record.
    fn has_under_another_key(&self, report: &MatchReport, on_server: Score) -> bool {
        let own = self.tallies.iter().find(|tally| tally.server == report.server);
        let Some(last) = own.and_then(|tally| tally.matches.last()) else { return false };
        let is_between = |counted: &CountedMatch| last.id < counted.id && counted.id < report.id;
        self.tallies
            .iter()
            .any(|other| other.on_server == on_server && other.matches.iter().any(is_between))
    }

    /// Counts the report of a player who has just been seated with the opponent.
    fn meet(&mut self, report: &MatchReport) {
        let on_server = report.rivalry.saturating_add(report.score);
        let is_first_meeting = self.total().rounds() == 0;
        let is_counted = self.has_under_another_key(report, on_server);
        let tally = self.tally(report.server);
        let unseen = if is_first_meeting {
            on_server
        } else {
            tally.missed_round(report, on_server).filter(|_| !is_counted).unwrap_or_default()
        };
        tally.add(unseen);
        tally.on_server = highest(on_server, tally.on_server.saturating_add(unseen));
        if let Some(open) = tally.matches.iter_mut().rfind(|counted| counted.is_open) {
            open.score = open.score.saturating_add(unseen);
        }
        for counted in &mut tally.matches {
            counted.is_open = false;
        }
        let is_open = !report.is_over;
        tally.note(CountedMatch { id: report.id, score: report.score, is_open });
    }
}

impl Tally {
    /// The round that ended while the player was away. There is at most one, since the next round
    /// would not count without a move of theirs.
    fn missed_round(&self, report: &MatchReport, on_server: Score) -> Option<Score> {
        let open = self.matches.iter().rfind(|counted| counted.is_open)?;
        // A seat that is taken back shows the round in its own score, whatever the server has lost.
        let in_match = (open.id == report.id).then(|| report.score.saturating_sub(open.score));
        let round = highest(in_match.unwrap_or_default(), on_server.saturating_sub(self.on_server));
        (round.rounds() == 1).then_some(round)
    }

    fn add(&mut self, rounds: Score) {
        self.played = self.played.saturating_add(rounds);
    }

    /// Counts the rounds since `before`, unless another run of the client has counted them.
    fn follow(&mut self, report: &MatchReport, before: Score) {
        let counted = highest(before, self.counted(report.id).unwrap_or_default());
        let new = report.score.saturating_sub(counted);
        self.add(new);
        self.on_server = self.on_server.saturating_add(new);
        // A run that has lost its seat to another may still be reading old news.
        if includes(report.score, counted) {
            let is_open = !report.is_over;
            self.note(CountedMatch { id: report.id, score: report.score, is_open });
        }
    }

    fn counted(&self, id: u64) -> Option<Score> {
        self.matches.iter().find(|counted| counted.id == id).map(|counted| counted.score)
    }

    fn note(&mut self, latest: CountedMatch) {
        self.matches.retain(|counted| counted.id != latest.id);
        self.matches.push(latest);
        self.matches.drain(..self.matches.len().saturating_sub(MATCHES_KEPT));
    }
}

/// Whether `whole` has at least the wins, the draws and the losses of `part`.
pub(crate) fn includes(whole: Score, part: Score) -> bool {
    part.saturating_sub(whole).rounds() == 0
}

/// The higher count of wins, of draws and of losses.
fn highest(one: Score, other: Score) -> Score {
    one.saturating_add(other.saturating_sub(one))
}
