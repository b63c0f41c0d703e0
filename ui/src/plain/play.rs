//! A match, line by line.

use std::{mem, time::Duration};

use tictactoe_protocol::rules::{Match, Phase};

use super::{
    console::{Console, Response},
    figures,
    inviter::Inviter,
    reply::Reply,
};
use crate::{
    error::Error,
    flow::{Flow, Launcher, LauncherEvent, Leave, Matchup},
    online::{Handover, HostNews, Invitation},
    play::{Answer, Game, MatchLength, Mode, Notice, Question},
};

/// Plays a match to its end, unless the server offers something else.
pub(crate) async fn run(
    console: &mut Console<'_>,
    flow: &mut Flow,
    matchup: Matchup,
) -> Result<Option<Box<Handover>>, Error> {
    let mut launcher = Launcher::open(matchup, flow.services.clone()).await?;
    let mut play = MatchLines::new(console, flow, launcher.start_game(Duration::ZERO)?, None);
    let outcome = play.until_finished(&mut launcher).await;
    if let Err(Error::TerminalClosed) = outcome {
        play.game.abandon();
    }
    let failure = play.game.session.take_error();
    play.game.close().await;
    let closed = launcher.close().await;
    let handover = outcome?;
    failure.map_or(closed, Err)?;
    Ok(handover)
}

/// Plays one match of several, whose own failure is no error. `standing` says where the player stands in them all.
pub(crate) async fn run_one(
    console: &mut Console<'_>,
    flow: &mut Flow,
    launcher: &mut Launcher,
    game: Game,
    standing: &(dyn Fn() -> String + Sync),
) -> Result<(), Error> {
    MatchLines::new(console, flow, game, Some(standing)).until_finished(launcher).await.map(drop)
}

/// Says what a player should know before their first online match.
pub(crate) fn introduce(console: &mut Console<'_>, flow: &mut Flow, mode: Mode) {
    console.say(figures::instructions(mode));
    for notice in flow.take_notices(mode) {
        console.tell(notice, None);
    }
    if let Some(name) = flow.neutral_name() {
        console.say(format!(
            "You play as {name}. To choose a name, add --name NAME to a command such as join."
        ));
    }
}

struct MatchLines<'a, 'output> {
    standing: Option<&'a (dyn Fn() -> String + Sync)>,
    console: &'a mut Console<'output>,
    flow: &'a mut Flow,
    game: Game,
    is_introduced: bool,
    inviter: Inviter,
    asked: Asked,
}

/// The question that the next line answers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Asked {
    Nothing,
    Question(Question),
    /// Whether to leave and lose the round. This lapses when the match's question is no longer the same.
    Leave(Option<Question>),
}

impl<'a, 'output> MatchLines<'a, 'output> {
    fn new(
        console: &'a mut Console<'output>,
        flow: &'a mut Flow,
        game: Game,
        standing: Option<&'a (dyn Fn() -> String + Sync)>,
    ) -> Self {
        Self {
            // An offline match was introduced before its names were asked for, and a series at its start.
            is_introduced: game.session.mode.is_offline() || standing.is_some(),
            inviter: Inviter::default(),
            asked: Asked::Nothing,
            standing,
            console,
            flow,
            game,
        }
    }

    async fn until_finished(
        &mut self,
        launcher: &mut Launcher,
    ) -> Result<Option<Box<Handover>>, Error> {
        while !self.game.session.is_finished() {
            self.ask();
            self.console.flush().await?;
            let takes_any_line = self.console.is_live() && !self.mode().is_offline();
            let wants_line = self.asked != Asked::Nothing || takes_any_line;
            tokio::select! {
                biased;
                response = self.console.listen(wants_line) => {
                    let response = response?;
                    // The input also ends when a terminal closes, which only a write tells from Ctrl-D.
                    self.console.flush().await?;
                    self.hear(response);
                }
                event = launcher.next() => match event {
                    LauncherEvent::Host(news) => self.pass_on(news),
                    LauncherEvent::Handover(handover) => return Ok(Some(handover)),
                },
                notices = self.game.next() => self.report(&notices, launcher),
            }
        }
        if self.asked != Asked::Nothing {
            self.console.note_lapse();
        }
        self.conclude();
        Ok(None)
    }

    const fn mode(&self) -> Mode {
        self.game.session.mode
    }

    /// Puts the match's question, unless the player has it before them already.
    fn ask(&mut self) {
        let session = &self.game.session;
        let question = session.question();
        let standing = match self.asked {
            Asked::Nothing => None,
            Asked::Question(question) => Some(question),
            Asked::Leave(question) => question,
        };
        if question == standing {
            return;
        }
        self.asked = question.map_or(Asked::Nothing, Asked::Question);
        match question {
            Some(Question::Square { seat, .. }) => {
                if let Some((players, game)) = session.players().zip(session.game()) {
                    let player = players.with_mark(seat, game);
                    self.console.say(format!("{player}, choose a square (1-9):"));
                }
            }
            Some(Question::PlayAgain { .. }) => self.console.say("Play again? (y/n)"),
            None => {}
        }
    }

    fn hear(&mut self, response: Response) {
        let is_confirming = matches!(self.asked, Asked::Leave(_));
        self.asked = Asked::Nothing;
        match response {
            Response::Quit if !is_confirming && self.leave_question().is_some() => {
                self.ask_to_confirm()
            }
            Response::Quit | Response::Stop => self.quit(),
            Response::Line(line) if is_confirming => match Reply::from(line.as_str()) {
                Reply::Yes => self.quit(),
                Reply::No => {}
                _ => self.ask_to_confirm(),
            },
            Response::Line(line) => self.respond(Reply::from(line.as_str())),
        }
    }

    fn leave_question(&self) -> Option<&'static str> {
        self.flow.leave_question(&self.game.session, Leave::Quit)
    }

    fn ask_to_confirm(&mut self) {
        if let Some(question) = self.leave_question() {
            self.asked = Asked::Leave(self.game.session.question());
            self.console.say(question);
        }
    }

    fn quit(&mut self) {
        self.flow.leave(Leave::Quit);
        self.game.leave();
    }

    /// Deals with the replies that mean something even before the match has started.
    fn respond(&mut self, reply: Reply) {
        let session = &self.game.session;
        let game = session.game().copied();
        let is_between_rounds = matches!(game.map(|game| game.phase()), Some(Phase::Asking { .. }))
            && session.length == MatchLength::Open;
        match reply {
            Reply::No if is_between_rounds => self.game.leave(),
            Reply::Empty => {}
            Reply::Help => {
                self.console.say(figures::instructions(self.mode()));
                self.console
                    .say_all(self.inviter.shown().and_then(Invitation::screen_reader_lines));
            }
            Reply::Mute(is_muted) if !self.mode().is_offline() => {
                self.flow.is_muted = is_muted;
                let state = if is_muted { "muted" } else { "shown again" };
                self.console.say(format!("Phrases are {state}."));
            }
            _ => match game {
                Some(game) => self.respond_in_match(reply, &game),
                None => self.console.say("The match has not started. Type q to leave."),
            },
        }
    }

    fn respond_in_match(&mut self, reply: Reply, game: &Match) {
        let question = self.game.session.question();
        let is_play_again = matches!(question, Some(Question::PlayAgain { .. }));
        let notice = match reply {
            Reply::Score => {
                self.console.say_all(self.standing.map(|standing| standing()));
                Some(Notice::Score(game.score()))
            }
            Reply::Board => return self.console.say(figures::board_in_words(game.board())),
            Reply::Hint | Reply::Undo if !self.mode().is_offline() => {
                return self.console.say("Hints and undo are for offline games.");
            }
            Reply::Hint => self.game.session.hint().map(Notice::Hint),
            Reply::Undo => self.game.undo(),
            Reply::Say(phrase) if self.mode() == Mode::Online => self.game.say(phrase),
            Reply::Yes if is_play_again => self.game.answer(Answer::PlayAgain),
            Reply::Square(square) if !is_play_again && self.mode() != Mode::Watch => {
                self.game.answer(Answer::Square(square))
            }
            _ => return self.refuse(reply, question),
        };
        if let Some(notice) = notice {
            self.tell(notice);
            self.illustrate(notice);
        }
    }

    fn refuse(&mut self, reply: Reply, question: Option<Question>) {
        match question {
            // The question is asked again, which says enough.
            Some(Question::PlayAgain { .. }) => {}
            Some(Question::Square { .. }) if reply == Reply::OutOfRange => {
                self.console.say("Out of range: type 1 to 9.");
            }
            Some(Question::Square { .. }) => self.console.say("Numbers only: type 1 to 9."),
            None => self.console.say("Nothing is asked of you right now. Type q to leave."),
        }
    }

    fn report(&mut self, notices: &[Notice], launcher: &Launcher) {
        if notices.is_empty() {
            return;
        }
        // This waits for the server's answer, so that a failed join prints only its reason.
        if !mem::replace(&mut self.is_introduced, true) {
            introduce(self.console, self.flow, self.game.session.mode);
        }
        self.invite(launcher);
        // A position follows the moves that were missed, and is then the only board worth showing.
        let has_position = notices.iter().any(|notice| matches!(notice, Notice::Position(_)));
        for &notice in notices {
            self.tell(notice);
            if !(has_position && matches!(notice, Notice::Played(..) | Notice::RoundStarted(..))) {
                self.illustrate(notice);
            }
        }
    }

    /// Shows the invitation, once. In a room, only the player who waits gets a status, and needs it.
    fn invite(&mut self, launcher: &Launcher) {
        if self.inviter.shown().is_none()
            && let Some(invitation) = launcher.invitation(self.game.session.status())
        {
            self.inviter.show(self.console, &invitation);
            self.console.say_all(invitation.ssh_key_line().filter(|_| !self.console.in_words));
        }
    }

    fn pass_on(&mut self, news: HostNews) {
        match news {
            HostNews::Warning(warning) => self.console.warn(warning.text()),
            HostNews::Invitation(_) if self.inviter.shown().is_none() => {}
            HostNews::Invitation(new) => self.inviter.show(self.console, &new),
        }
    }

    fn tell(&mut self, notice: Notice) {
        let session = &self.game.session;
        if self.flow.mutes(notice, session) {
            return;
        }
        if session.rings_for(notice) {
            self.console.ring();
        }
        self.console.tell(notice, session.players());
    }

    /// Shows the figure that goes with `notice`, if there is one.
    fn illustrate(&mut self, notice: Notice) {
        if self.console.in_words {
            return;
        }
        match notice {
            Notice::RoundStarted(_, board)
            | Notice::Played(_, _, board)
            | Notice::Position(board) => {
                self.console.say(figures::board(board));
            }
            Notice::Score(score) => {
                if let Some(players) = self.game.session.players() {
                    self.console.say(figures::scoreboard(players, score));
                }
            }
            _ => {}
        }
    }

    fn conclude(&mut self) {
        if self.mode() == Mode::OneKeyboard
            && let Some(game) = self.game.session.game()
        {
            self.illustrate(Notice::Score(game.score()));
        }
        self.console.say_all(self.game.session.caveats());
        self.console.say_all(self.game.session.final_lines().into_iter().flatten());
    }
}
