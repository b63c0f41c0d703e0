//! What the session makes of news from its match.

use tictactoe_protocol::{
    rules::Refusal,
    wire::{ServerMessage, View, WireError},
};
use tokio::time::Instant;

use super::{Event, Session};
use crate::{
    error::Error,
    play::{Clocks, Mode, Notice, Players, Question, changes},
};

impl Session {
    pub(crate) fn handle(&mut self, event: Event, now: Instant) -> Vec<Notice> {
        match event {
            _ if self.finished => vec![],
            Event::Connected(key) => {
                self.server_key = Some(key);
                vec![Notice::Connected(key)]
            }
            Event::Message(message) => self.hear(message, now).unwrap_or_else(|why| self.fail(why)),
            Event::LinkLost if self.is_leaving() => self.fail(Error::Lost),
            Event::LinkLost if self.clocks.link.is_some() => vec![],
            Event::LinkLost => {
                let own = self.view.zip(self.players().and_then(Players::you));
                self.clocks.lose_link(own.map(|(view, you)| view.grace_ms[you]), now);
                let left = self.clocks.link.map(|left| Notice::TimeToReturn(left.seconds(now)));
                [Notice::Reconnecting].into_iter().chain(left).collect()
            }
            Event::Failed(error) => self.fail(error),
        }
    }

    fn hear(&mut self, message: ServerMessage, now: Instant) -> Result<Vec<Notice>, Error> {
        let is_resuming = self.clocks.link.is_some();
        Ok(match (message, self.players.is_some()) {
            (ServerMessage::Waiting(terms), false) => {
                self.clocks = Clocks { terms, ..Clocks::default() };
                if is_resuming {
                    vec![Notice::Reconnected, Notice::Waiting]
                } else {
                    vec![Notice::Waiting]
                }
            }
            (ServerMessage::Seated(info), seated) if is_resuming || !seated => {
                self.clocks.terms = info.terms;
                self.players = Some(Players::new(&info, self.mode));
                vec![]
            }
            (ServerMessage::Status(status), false) => {
                // Only the first count is said. The screen shows the later ones.
                let is_first = self.status.replace(status).is_none();
                if is_first && !status.is_host {
                    vec![Notice::Headcount(status.players)]
                } else {
                    vec![]
                }
            }
            (ServerMessage::Opponent(key), true) => {
                if let Some(players) = &mut self.players {
                    players.opponent_key = Some(key);
                }
                vec![]
            }
            (ServerMessage::Said(seat, phrase), true) => vec![Notice::Said(seat, phrase)],
            (ServerMessage::Unheard(why), true) => vec![Notice::Unheard(why)],
            (ServerMessage::View(view), true) => self.see(view, now)?,
            (ServerMessage::Refused(refusal), true) => {
                // A refused answer reopens the question, unless the question itself has lapsed.
                if refusal != Refusal::NotAsked {
                    self.answered = false;
                }
                vec![Notice::Refused(refusal)]
            }
            (ServerMessage::Rejected(reason), _) => return Err(Error::Rejected(reason)),
            _ => return Err(Error::BadServer(WireError::OutOfPlace)),
        })
    }

    fn see(&mut self, view: View, now: Instant) -> Result<Vec<Notice>, Error> {
        let out_of_place = || Error::BadServer(WireError::OutOfPlace);
        let players = self.players.as_ref().ok_or_else(out_of_place)?;
        let resumed = self.clocks.link.take().is_some();
        if self.mode.is_offline()
            && let Some(notices) =
                self.game().and_then(|before| changes::taken_back(before, &view.game))
        {
            (self.view, self.answered) = (Some(view), false);
            return Ok(notices);
        }
        // Otherwise a match can only go backwards across a lost connection, if the server crashed meanwhile.
        if !resumed && self.game().is_some_and(|before| !changes::follows(before, &view.game)) {
            return Err(out_of_place());
        }
        let mut notices = Vec::from_iter(resumed.then_some(Notice::Reconnected));
        if self.view.is_none() && !self.mode.is_offline() {
            notices.push(Notice::Seated);
            // Someone who takes a seat back needs the score, which otherwise comes only with a result.
            if self.mode == Mode::Online && view.game.round() > 1 && view.game.result().is_none() {
                notices.push(Notice::Score(view.game.score()));
            }
            notices.extend(players.all_time(view.game.score()).map(Notice::AllTime));
            let seconds = self.clocks.terms.turn_seconds;
            notices.extend((seconds > 0).then_some(Notice::TurnTime(seconds)));
        }
        notices.extend(changes::between(self.view.as_ref(), &view, players));
        let has_agreed = self.game().is_none_or(|before| {
            before.result().is_some() && (self.answered || self.asking().is_none())
        });
        let is_later_round = self.game().is_some_and(|before| before.round() < view.game.round());
        if self.mode == Mode::Online && resumed && is_later_round && !has_agreed {
            self.is_unasked = view.game.ending().is_none();
            notices.extend(self.is_unasked.then_some(Notice::RoundUnasked));
        }
        // An answer that was lost on the way is not sent again: the question is asked again.
        let question = Question::of(&view.game, players);
        let is_same_question = question.is_some() && question == self.asking();
        let is_unheard = self.answered && is_same_question;
        self.answered = is_unheard && !resumed;
        self.finished = view.game.ending().is_some();
        self.clocks.show(&view, now);
        if resumed && !self.finished {
            notices.push(Notice::Position(view.game.board()));
            notices.extend(is_unheard.then_some(Notice::AnswerLost));
            let left = self.clocks.turn.map(|turn| turn.seconds(now));
            let is_low = |&left: &u32| question.is_some() && left <= self.clocks.low_mark();
            notices.extend(left.filter(is_low).map(Notice::TimeLeft));
        }
        self.history.see(view.game.score());
        self.view = Some(view);
        Ok(notices)
    }

    fn fail(&mut self, error: Error) -> Vec<Notice> {
        self.finished = true;
        // For a player who was leaving anyway, this is a normal end.
        if !self.is_leaving() {
            self.error = Some(error);
        }
        vec![]
    }
}
