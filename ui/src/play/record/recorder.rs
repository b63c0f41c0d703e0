//! Keeps the player's record in step with a match.

use tictactoe_protocol::{
    files::FileError,
    rules::{BySeat, Score, Seat},
};

use crate::{
    platform::Services,
    play::{Entry, Level, Notice, Opponent, Session},
};

pub(crate) struct Recorder {
    services: Services,
    /// The computer's, if it is the opponent.
    level: Option<Level>,
    /// The match's score at the last look.
    seen: Option<Score>,
    has_warned: bool,
}

impl Recorder {
    pub(crate) const fn new(services: Services, level: Option<Level>) -> Self {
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

    /// Tells the session what the record adds to this match's score.
    fn recall(&self, session: &mut Session) -> Result<(), FileError> {
        let is_due = match self.level {
            Some(_) => session.is_finished(),
            None => session.players().is_some_and(|players| players.elsewhere.is_none()),
        };
        if is_due
            && let Some((you, opponent)) = self.opponent(session)
            && let Some(players) = session.players_mut()
        {
            let record = self.services.memory.record();
            let sum =
                seen_from(you, earlier_rounds(record.as_deref().unwrap_or_default(), &opponent));
            match self.level {
                Some(_) => players.against_computer = (sum.rounds() > 0).then_some(sum),
                None => players.elsewhere = Some(sum),
            }
            record?;
        }
        Ok(())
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

/// All against a level of the computer. Against a person, only those on other servers, since this
/// server tells its own. Guests are not one person, so they have none.
fn earlier_rounds(record: &[Entry], opponent: &Opponent) -> Score {
    let counts = |entry: &&Entry| match (&entry.opponent, opponent) {
        (
            Opponent::Player { key, server, .. },
            Opponent::Player { key: theirs, server: here, .. },
        ) => key == theirs && server != here,
        (Opponent::Computer(level), Opponent::Computer(theirs)) => level == theirs,
        _ => false,
    };
    record
        .iter()
        .filter(counts)
        .map(|entry| entry.score)
        .fold(Score::default(), Score::saturating_add)
}

/// Swaps the seats if `you` are the second. That turns a match's score into the record's, and back.
fn seen_from(you: Seat, score: Score) -> Score {
    Score { wins: BySeat([score.wins[you], score.wins[you.other()]]), ..score }
}
