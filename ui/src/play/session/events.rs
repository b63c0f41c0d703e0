//! What the session makes of news from its match.

use tictactoe_protocol::{
    rules::{Match, Refusal},
    wire::{MatchInfo, ServerMessage, View, WireError},
};
use tokio::time::Instant;

use super::{MatchEvent, Participation, Session, SessionState, match_state::MatchState};
use crate::{
    error::Error,
    play::{Clocks, Mode, Notice, Players, changes},
};

const OUT_OF_PLACE: Error = Error::BadServer(WireError::OutOfPlace);

impl Session {
    pub(crate) fn handle(&mut self, event: MatchEvent, now: Instant) -> Vec<Notice> {
        if self.is_finished() {
            return vec![];
        }
        let outcome = match event {
            MatchEvent::Connected(key) => {
                self.server_key = Some(key);
                Ok(vec![Notice::Connected(key)])
            }
            MatchEvent::Message(message) => self.hear(message, now),
            MatchEvent::LinkLost if self.is_leaving() => Err(Error::Lost),
            MatchEvent::LinkLost => Ok(self.lose_link(now)),
            MatchEvent::Failed(error) => Err(error),
        };
        outcome.unwrap_or_else(|error| {
            // For a player who was leaving anyway, this is a normal end.
            self.participation = Participation::Finished(self.is_present().then_some(error));
            vec![]
        })
    }

    fn lose_link(&mut self, now: Instant) -> Vec<Notice> {
        if self.clocks.is_reconnecting() {
            return vec![];
        }
        let seat = self.match_state().zip(self.you());
        let own_grace_ms = seat.map(|(state, you)| state.view.grace_ms[you]);
        let left = self.clocks.lose_link(own_grace_ms, now);
        vec![Notice::Reconnecting, Notice::TimeToReturn(left.seconds(now))]
    }

    fn hear(&mut self, message: ServerMessage, now: Instant) -> Result<Vec<Notice>, Error> {
        match (message, &self.state) {
            (ServerMessage::Rejected(reason), _) => Err(Error::Rejected(reason)),
            (ServerMessage::Seated(info), _) => self.take_seat(&info).map(|()| vec![]),
            (message, SessionState::Waiting(_)) => self.hear_while_waiting(message),
            (message, SessionState::Seated(_) | SessionState::Playing(_)) => {
                self.hear_while_seated(message, now)
            }
        }
    }

    fn hear_while_waiting(&mut self, message: ServerMessage) -> Result<Vec<Notice>, Error> {
        let mut notices = Vec::new();
        match message {
            ServerMessage::Waiting(terms) => {
                if self.clocks.is_reconnecting() {
                    notices.push(Notice::Reconnected);
                }
                notices.push(Notice::Waiting);
                self.clocks = Clocks::stopped(terms);
            }
            ServerMessage::Status(status) => {
                // Only the first count is said. The screen shows the later counts.
                if self.status().is_none() && !status.is_host {
                    notices.push(Notice::Headcount(status.players));
                }
                self.state = SessionState::Waiting(Some(status));
            }
            _ => return Err(OUT_OF_PLACE),
        }
        Ok(notices)
    }

    /// Takes the seat, which a server gives once, and again after each lost connection.
    fn take_seat(&mut self, info: &MatchInfo) -> Result<(), Error> {
        if self.players().is_some() && !self.clocks.is_reconnecting() {
            return Err(OUT_OF_PLACE);
        }
        self.clocks.terms = info.terms;
        let players = Players::new(info, self.mode);
        match self.match_state_mut() {
            Some(state) => state.players = players,
            None => self.state = SessionState::Seated(Box::new(players)),
        }
        Ok(())
    }

    fn hear_while_seated(
        &mut self,
        message: ServerMessage,
        now: Instant,
    ) -> Result<Vec<Notice>, Error> {
        match message {
            ServerMessage::View(view) => self.see(view, now),
            ServerMessage::Opponent(key) => {
                if let Some(players) = self.players_mut() {
                    players.opponent_key = Some(key);
                }
                Ok(vec![])
            }
            ServerMessage::Said(seat, phrase) => Ok(vec![Notice::Said(seat, phrase)]),
            ServerMessage::Unheard(why) => Ok(vec![Notice::Unheard(why)]),
            ServerMessage::Refused(refusal) => {
                match self.match_state_mut() {
                    Some(state) if refusal == Refusal::NotAsked => state.lapse(),
                    Some(state) => state.reopen(),
                    None => {}
                }
                Ok(vec![Notice::Refused(refusal)])
            }
            _ => Err(OUT_OF_PLACE),
        }
    }

    fn see(&mut self, view: View, now: Instant) -> Result<Vec<Notice>, Error> {
        let notices = if self.clocks.is_reconnecting() {
            self.see_on_return(view, now)?
        } else {
            self.check_order(&view.game)?;
            self.show(view, now)?
        };
        if view.game.ending().is_some() {
            self.participation = Participation::Finished(None);
        }
        Ok(notices)
    }

    /// Fails if the match has gone backwards, which on one connection only an offline undo can do.
    fn check_order(&self, next: &Match) -> Result<(), Error> {
        let is_skewed = self.game().is_some_and(|before| !changes::follows(before, next));
        if is_skewed && !self.mode.is_offline() { Err(OUT_OF_PLACE) } else { Ok(()) }
    }

    /// Takes `view` as the latest, and returns what has happened since the view before.
    fn show(&mut self, view: View, now: Instant) -> Result<Vec<Notice>, Error> {
        let notices = match &mut self.state {
            SessionState::Waiting(_) => return Err(OUT_OF_PLACE),
            SessionState::Seated(players) => {
                let mut notices =
                    introduction(self.mode, players, &view.game, self.clocks.terms.turn_seconds);
                notices.extend(changes::between(None, &view, players));
                self.state =
                    SessionState::Playing(Box::new(MatchState::new(Players::clone(players), view)));
                notices
            }
            SessionState::Playing(state) => {
                let notices = match changes::taken_back(state.game(), &view.game) {
                    Some(undone) if self.mode.is_offline() => undone,
                    _ => changes::between(Some(&state.view), &view, &state.players),
                };
                state.advance(view);
                notices
            }
        };
        let is_awaited = self.match_state().and_then(MatchState::question).is_some();
        self.clocks.show(&view, is_awaited, now);
        Ok(notices)
    }

    /// The first view after a lost connection.
    fn see_on_return(&mut self, view: View, now: Instant) -> Result<Vec<Notice>, Error> {
        let is_answer_lost =
            self.match_state().is_some_and(|before| before.is_unheard_in(&view.game));
        let mut notices = vec![Notice::Reconnected];
        notices.extend(self.show(view, now)?);
        let (SessionState::Playing(state), None) = (&mut self.state, view.game.ending()) else {
            return Ok(notices);
        };
        // An answer that was lost on the way is not sent again: the question is asked again.
        state.reopen();
        notices.push(Notice::Position(view.game.board()));
        if is_answer_lost {
            notices.push(Notice::AnswerLost);
        }
        if state.open_question().is_some()
            && let Some(seconds) = self.clocks.turn.map(|turn| turn.seconds(now))
            && seconds <= self.clocks.low_mark()
        {
            notices.push(Notice::TimeLeft(seconds));
        }
        Ok(notices)
    }
}

/// What someone is told on coming to an online match.
fn introduction(mode: Mode, players: &Players, game: &Match, turn_seconds: u32) -> Vec<Notice> {
    if mode.is_offline() {
        return vec![];
    }
    let mut notices = vec![Notice::Seated];
    // Someone who takes a seat back needs the score, which otherwise comes only with a result.
    if mode == Mode::Online && game.round() > 1 && game.result().is_none() {
        notices.push(Notice::Score(game.score()));
    }
    notices.extend(players.all_time(game.score()).map(Notice::AllTime));
    if turn_seconds > 0 {
        notices.push(Notice::TurnTime(turn_seconds));
    }
    notices
}
