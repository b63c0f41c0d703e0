//! The full screen's state: the flow, the page that shows its step, and the popup over that page.
//! The `event_loop` feeds it, and the `tui` says when a frame is due.

mod draw;
mod event_loop;
mod guard;
mod input;
mod page;
mod popup;
#[cfg(test)]
mod tests;
mod tui;

use std::mem;

use tictactoe_protocol::wire::Rejection;
use tokio::time::Instant;

pub(crate) use event_loop::run;
use guard::InputGuard;
use page::Page;
use popup::{Confirmation, Popup};

use crate::{
    error::Error,
    flow::{Activity, Audience, Flow, Leave, Step},
    platform::Services,
    play::{MatchLength, Mode, Notice, Session},
    record::Record,
    screen::{
        canvas::Canvas,
        keys::Targets,
        pages::{Form, LobbyPage, MatchPage, MenuPage, PageEvent, TablePage, problem},
    },
    text::sentence,
    tournament::{
        Organiser,
        screen::{entrant::EntrantPage, projector::Projector},
    },
};

struct App {
    flow: Flow,
    page: Page,
    popup: Option<Popup>,
    /// The popup's lines that are scrolled out of sight.
    scroll: u16,
    targets: Targets,
    guard: InputGuard,
    /// Until when the top row says that the invitation has been copied.
    copied_until: Option<Instant>,
    bell: bool,
    /// Text that is to go to the clipboard with the next frame.
    clipboard: Option<String>,
    /// The last match's final lines, which stay in the terminal after the program has ended.
    final_lines: Option<[String; 3]>,
    caveats: Vec<&'static str>,
    /// The last tournament's standings, which also stay in the terminal.
    standings: Vec<String>,
    /// How the program ends, once that is known.
    outcome: Option<Result<(), Error>>,
}

impl App {
    async fn new(command: Option<Activity>, services: Services) -> Result<Self, Error> {
        let new_flow = if command.is_some() { Flow::new } else { Flow::with_menu };
        let mut app = Self {
            flow: new_flow(services, Audience::Person),
            page: Page::Blank,
            popup: None,
            scroll: 0,
            targets: Targets::default(),
            guard: InputGuard::default(),
            copied_until: None,
            bell: false,
            clipboard: None,
            final_lines: None,
            caveats: vec![],
            standings: vec![],
            outcome: None,
        };
        let step = app.flow.begin(command)?;
        app.go(step).await;
        app.outcome.take().transpose()?;
        if app.popup.is_none()
            && let Some(warning) = app.flow.services.memory.choices_warning()
        {
            app.warn(warning);
        }
        app.guard.set_keys(&app.bindings());
        Ok(app)
    }

    /// Shows `step`, or the first step after it that has something to show.
    async fn go(&mut self, step: Step) {
        let mut next = Some(step);
        while let Some(step) = next {
            next = self.show(step).await;
        }
    }

    /// Shows `step`. Returns the next step, if this one is over at once.
    async fn show(&mut self, step: Step) -> Option<Step> {
        if !matches!(step, Step::Trust(_) | Step::Exit(_))
            && let Err(error) = self.close_page().await
        {
            self.warn(error);
        }
        match step {
            Step::Menu(from) => self.page = Page::Menu(Box::new(MenuPage::new(&self.flow, from))),
            Step::Nearby(search) => self.page = Page::Menu(Box::new(MenuPage::nearby_only(search))),
            Step::Ask(setup, None) if setup.prompts.is_empty() => {
                return Some(self.flow.submit(setup));
            }
            // With no answer to put right, there is only the error to tell.
            Step::Ask(setup, Some(error)) if setup.prompts.is_empty() => {
                self.warn(problem(error));
                return Some(self.flow.finish(Ok(())));
            }
            Step::Ask(setup, error) => self.page = Page::Form(Box::new(Form::new(setup, error))),
            Step::Start(activity, warnings) => {
                for warning in warnings {
                    self.warn(warning);
                }
                match self.start(activity).await {
                    Ok(page) => self.page = page,
                    Err(error) => return Some(self.flow.finish(Err(error))),
                }
            }
            Step::Enter(join, handover) => match EntrantPage::start(join, *handover, &self.flow) {
                Ok(entrant) => self.page = Page::Entrant(Box::new(entrant)),
                Err(error) => return Some(self.flow.finish(Err(error))),
            },
            Step::ReturnToLobby(visit, error) => {
                let mut lobby = LobbyPage::start(visit, &self.flow.services);
                // That there is nothing to watch shows in the list.
                if !matches!(error, Error::Rejected(Rejection::NoMatch)) {
                    lobby.note = Some(sentence(problem(error)));
                }
                self.page = Page::Lobby(Box::new(lobby));
            }
            Step::Trust(changed) => self.ask(Confirmation::Trust(changed)),
            Step::Exit(outcome) => self.outcome = Some(outcome),
        }
        None
    }

    async fn start(&mut self, activity: Activity) -> Result<Page, Error> {
        let services = self.flow.services.clone();
        Ok(match activity {
            Activity::Play(matchup) => {
                let mut play =
                    MatchPage::start(matchup, services, self.flow.is_from_lobby()).await?;
                for notice in self.flow.take_notices(play.session().mode) {
                    play.news.note(notice, None);
                }
                Page::Play(Box::new(play))
            }
            Activity::Organise { name, config } => {
                let organiser = Organiser::open(name, *config, &services).await?;
                Page::Projector(Box::new(Projector::new(organiser)))
            }
            Activity::Lobby(visit) => Page::Lobby(Box::new(LobbyPage::start(visit, &services))),
            Activity::Scores(query) => {
                Page::Table(Box::new(TablePage::leaderboard(&query, &services)?))
            }
            Activity::Record { .. } => {
                Page::Table(Box::new(TablePage::record(Record::new(services.memory.record()?))))
            }
        })
    }

    /// Closes the page. Fails if a hosted server could not save its last results.
    async fn close_page(&mut self) -> Result<(), Error> {
        self.popup.take_if(|popup| !matches!(popup, Popup::Warning(_)));
        match mem::replace(&mut self.page, Page::Blank) {
            Page::Play(play) => play.close().await,
            Page::Projector(projector) => {
                let stopped;
                (self.standings, stopped) = projector.organiser.close().await;
                stopped
            }
            Page::Entrant(entrant) => {
                self.standings = entrant.closing_lines();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Shows a warning, under any that has not been dismissed yet.
    fn warn(&mut self, text: impl ToString) {
        let text = sentence(text);
        match &mut self.popup {
            Some(Popup::Warning(shown)) if shown.contains(&text) => {}
            Some(Popup::Warning(shown)) => shown.push(text),
            popup => *popup = Some(Popup::Warning(vec![text])),
        }
    }

    fn ask(&mut self, question: Confirmation) {
        self.popup = Some(Popup::Question(question));
    }

    async fn finish(&mut self, outcome: Result<(), Error>) {
        let step = self.flow.finish(outcome);
        self.go(step).await;
    }

    /// Takes note of what can be clicked in the frame that has been drawn.
    fn note_frame(&mut self, canvas: &Canvas) {
        self.targets.clone_from(&canvas.targets);
        self.guard.set_clicks(&self.targets.hotspots);
    }

    async fn follow(&mut self, change: Result<PageEvent, Error>) {
        match change {
            Ok(PageEvent::Shown) => {}
            Ok(PageEvent::Ring) => self.bell = true,
            Ok(PageEvent::Listed) => {
                if let Page::Lobby(lobby) = &self.page
                    && let Some(step) =
                        lobby.listing().and_then(|listing| self.flow.arrive(listing))
                {
                    self.go(step).await;
                }
            }
            Ok(PageEvent::Game(notices)) => self.follow_game(notices).await,
            Ok(PageEvent::MoveOn)
                if self.session().is_some_and(|session| session.mode == Mode::Watch) =>
            {
                self.start_another().await;
            }
            Ok(PageEvent::MoveOn) => self.finish(Ok(())).await,
            Ok(PageEvent::Handover(handover)) => {
                let step = self.flow.hand_over(handover);
                self.go(step).await;
            }
            Err(error) => self.finish(Err(error)).await,
        }
        self.guard.set_keys(&self.bindings());
    }

    async fn follow_game(&mut self, mut notices: Vec<Notice>) {
        let Some(play) = self.page.play_mut() else { return };
        self.bell |= notices.iter().any(|&notice| play.game.session.rings_for(notice));
        notices.retain(|&notice| !self.flow.mutes(notice, &play.game.session));
        let has_begun = notices.contains(&Notice::Seated);
        play.take(notices);

        let session = &mut play.game.session;
        self.popup.take_if(|popup| match popup {
            &mut Popup::Question(Confirmation::Leave(leave, _)) => {
                self.flow.leave_question(session, leave).is_none()
            }
            Popup::Phrases => session.is_finished(),
            // The help would hide the opponent who has come, and the turn clock.
            Popup::Help => has_begun,
            _ => false,
        });
        if !session.is_finished() {
            return;
        }
        // A tournament goes on, whatever has become of one of its matches.
        if session.length == MatchLength::Fixed {
            if self.flow.is_leaving() {
                self.finish(Ok(())).await;
            }
            return;
        }
        // The caveats are always about this match, even when an earlier match's final lines stay.
        if session.final_lines().is_some() {
            self.caveats = session.caveats();
        }
        // A match in which no round counted must not hide the match before it.
        let has_counted = session.game().is_some_and(|game| game.score().rounds() > 0);
        if has_counted || self.final_lines.is_none() {
            self.final_lines = session.final_lines();
        }
        // The final score stays up until the player moves on.
        if let Some(error) = session.take_error() {
            self.finish(Err(error)).await;
        } else if self.flow.is_leaving() {
            self.finish(Ok(())).await;
        }
    }

    async fn start_another(&mut self) {
        if let Page::Play(play) = &mut self.page
            && let Err(error) = play.start_another().await
        {
            self.finish(Err(error)).await;
        }
    }

    async fn leave(&mut self, leave: Leave) {
        self.flow.leave(leave);
        match self.page.play_mut() {
            Some(play) if !play.game.session.is_finished() => {
                play.game.leave();
                self.follow_game(vec![]).await;
            }
            _ => self.finish(Ok(())).await,
        }
    }

    /// Closes the last page. Returns the lines to leave in the terminal, and how the program ends.
    async fn close(mut self) -> (Vec<String>, Result<(), Error>) {
        let closed = self.close_page().await;
        let caveats = self.caveats.into_iter().map(String::from);
        let mut lines = Vec::from_iter(caveats.chain(self.final_lines.into_iter().flatten()));
        lines.extend(self.standings);
        (lines, self.outcome.unwrap_or(Ok(())).and(closed))
    }

    /// The session that is on the screen.
    fn session(&self) -> Option<&Session> {
        self.page.play().map(MatchPage::session)
    }
}
