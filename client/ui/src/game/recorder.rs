//! Keeps the player's record in step with a match.

use tictactoe_protocol::{
    files::FileError,
    rules::{BySeat, Score, Seat},
};

use crate::{
    record::{Entry, Opponent},
    services::Services,
    solver::Level,
    state::{Notice, Session},
};

pub(super) struct Recorder {
    services: Services,
    /// The computer's, if it is the opponent.
    level: Option<Level>,
    /// The match's score at the last look.
    seen: Option<Score>,
    has_warned: bool,
}

impl Recorder {
    pub(super) const fn new(services: Services, level: Option<Level>) -> Self {
        Self { services, level, seen: None, has_warned: false }
    }

    /// Call this after every event. A failure is told once, and never stops play.
    pub(super) fn follow(&mut self, session: &mut Session) -> Option<Notice> {
        let outcome = self.recall(session).and(self.save(session));
        let must_warn = outcome.is_err() && !self.has_warned;
        self.has_warned |= must_warn;
        must_warn.then_some(Notice::Unrecorded)
    }

    fn opponent(&self, session: &Session) -> Option<(Seat, Opponent)> {
        let players = session.players()?;
        let you = players.you()?;
        let opponent = match (self.level, players.opponent_key) {
            (Some(level), _) => Opponent::Computer(level),
            (_, Some(key)) if key.is_guest() => Opponent::Guests,
            (_, key) => Opponent::Player {
                key: key
                    .filter(|&key| self.services.network.player_id().is_ok_and(|own| own != key))?,
                server: session.server_key()?,
                name: players.own_names[you.other()].clone(),
            },
        };
        Some((you, opponent))
    }

    /// Tells the session what the two have played on other servers, or at the end of a match against
    /// the computer, its all-time score.
    fn recall(&self, session: &mut Session) -> Result<(), FileError> {
        let is_due = match self.level {
            Some(_) => session.is_finished(),
            None => session.players().is_some_and(|players| players.elsewhere.is_none()),
        };
        let Some((you, opponent)) = is_due.then(|| self.opponent(session)).flatten() else {
            return Ok(());
        };
        let record = self.services.memory.record();
        let counts = |entry: &&Entry| match (&entry.opponent, &opponent) {
            (
                Opponent::Player { key, server, .. },
                Opponent::Player { key: theirs, server: here, .. },
            ) => key == theirs && server != here,
            (stored, _) => *stored == opponent && opponent != Opponent::Guests,
        };
        let scores = record.iter().flatten().filter(counts).map(|entry| entry.score);
        let sum = seen_from(you, scores.fold(Score::default(), Score::saturating_add));
        match (session.players_mut(), self.level) {
            (Some(players), Some(_)) => {
                players.against_computer = Some(sum).filter(|sum| sum.rounds() > 0)
            }
            (Some(players), None) => players.elsewhere = Some(sum),
            (None, _) => {}
        }
        record.map(drop)
    }

    fn save(&mut self, session: &Session) -> Result<(), FileError> {
        let Some(now) = session.game().map(|game| game.score()) else { return Ok(()) };
        let before = self.seen.replace(now);
        if before == Some(now) || session.was_helped() {
            return Ok(());
        }
        let Some(((you, opponent), players)) = self.opponent(session).zip(session.players()) else {
            return Ok(());
        };
        let score = match opponent {
            Opponent::Player { .. } => players.rivalry.unwrap_or_default().saturating_add(now),
            _ => now.saturating_sub(before.unwrap_or(now)),
        };
        if score.rounds() == 0 {
            return Ok(());
        }
        self.services.memory.update_record(Entry { opponent, score: seen_from(you, score) })
    }
}

/// Swaps the seats if `you` are the second. That turns a match's score into the record's, and back.
fn seen_from(you: Seat, score: Score) -> Score {
    Score { wins: BySeat([score.wins[you], score.wins[you.other()]]), ..score }
}
