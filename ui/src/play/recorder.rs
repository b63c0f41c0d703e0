//! Keeps the player's record in step with a match.

use tictactoe_protocol::{
    PlayerId,
    files::FileError,
    rules::{BySeat, Match, Score, Seat},
};

use crate::{
    platform::Services,
    play::{Notice, Session},
    record::{Account, MatchReport, Opponent, includes},
    solver::Level,
};

pub(crate) struct Recorder {
    services: Services,
    /// The computer's level, if the computer is the opponent.
    level: Option<Level>,
    last: Option<MatchReport>,
    /// The stored account as it was when the match began, with this match counted into it.
    account: Account,
    has_warned: bool,
}

impl Recorder {
    pub(crate) fn new(services: Services, level: Option<Level>) -> Self {
        Self { services, level, last: None, account: Account::default(), has_warned: false }
    }

    /// Counts what is new in `game`, and gives the session its all-time score. So the session must
    /// be shown `game` after this. A failure is told once, and never stops play.
    pub(crate) fn see(&mut self, game: &Match, session: &mut Session) -> Option<Notice> {
        let you = session.players()?.you()?;
        let report = self.report(game, session, you)?;
        let opponent = report.opponent;
        let outcome = self.count(report, session.was_helped());

        if let Opponent::Player(_) = opponent {
            let earlier = seen_from(you, self.account.total()).saturating_sub(game.score());
            session.players_mut()?.earlier = (earlier.rounds() > 0).then_some(earlier);
        }

        if outcome.is_ok() || self.has_warned {
            return None;
        }
        self.has_warned = true;
        Some(Notice::Unrecorded)
    }

    /// What to tell the record. There is nothing for a match that stays out of it, such as one
    /// against oneself.
    fn report(&self, game: &Match, session: &Session, you: Seat) -> Option<MatchReport> {
        let players = session.players()?;
        let rivalry = seen_from(you, players.rivalry.unwrap_or_default());
        let score = seen_from(you, game.score());
        // A server that has restarted with fewer rounds is met as if for the first time.
        let last = self.last.as_ref();
        let last = last.filter(|last| last.rivalry == rivalry && includes(score, last.score));
        let against = |opponent, id| MatchReport {
            opponent,
            name: None,
            server: None,
            id,
            rivalry,
            before: last.map(|last| last.score),
            score,
            is_over: game.ending().is_some(),
        };
        if let Some(level) = self.level {
            return Some(against(Opponent::Computer(level), players.match_id));
        }
        let key = players.opponent_key?;
        if !PlayerId::from(key).is_lasting() {
            // All servers' guests share a tally, where the servers' own match numbers would clash.
            return Some(against(Opponent::Guests, u64::from_be_bytes(*key.0.first_chunk()?)));
        }
        if key == self.services.network.player_id().ok()? {
            return None;
        }
        Some(MatchReport {
            name: Some(players.own_names[you.other()].clone()),
            server: Some(session.server_key?),
            ..against(Opponent::Player(key), players.match_id)
        })
    }

    fn count(&mut self, report: MatchReport, was_helped: bool) -> Result<(), FileError> {
        let memory = &self.services.memory;
        let last = self.last.replace(report.clone());
        let recalled = match last {
            None => memory.account(report.opponent).map(|account| self.account = account),
            Some(_) => Ok(()),
        };
        let has_new_round = report.before.is_some_and(|before| before != report.score);
        let is_news = match report.opponent {
            Opponent::Computer(_) => has_new_round && !was_helped,
            _ => has_new_round || report.before.is_none() || report.is_over,
        };
        if !is_news {
            return recalled;
        }
        self.account.count(&report);
        recalled.and(memory.count(report))
    }
}

/// Swaps the seats if `you` are the second. That turns a match's score into the record's, and back.
fn seen_from(you: Seat, score: Score) -> Score {
    Score { wins: BySeat([score.wins[you], score.wins[you.other()]]), ..score }
}
