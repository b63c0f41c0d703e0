//! An entrant's page: their match if they have one, and otherwise where they stand.

use futures_util::future::OptionFuture;
use ratatui_core::{layout::Rect, text::Line};
use termina::event::KeyCode::{Char, Enter};
use tictactoe_protocol::wire::{Pairing, Part, Stage};
use tokio::time::Instant;

use super::podium;
use crate::{
    error::Error,
    flow::Join,
    online::{Entry, EntryNews, is_called_off, time_left},
    platform::{Services, Theme},
    play::Countdown,
    screen::{
        canvas::Canvas,
        keys::{Action, Binding},
        layout::wrapped,
        pages::{Change, MatchPage},
        widgets::{TooSmall, bar, card},
    },
};

/// With fewer columns, the header is in short form.
const WIDE_HEADER: u16 = 56;

pub(crate) struct Entrant {
    pub(crate) entry: Entry,
    plan: Join,
    services: Services,
    /// The latest match, until its result has been shown.
    play: Option<MatchPage>,
    /// Whether the opponent has left the latest match, which then has no result to show.
    is_deserted: bool,
    /// When the podium was first shown.
    since: Instant,
}

impl Entrant {
    pub(crate) fn start(plan: Join, services: Services) -> Result<Self, Error> {
        let entry = plan.enter(&services)?;
        Ok(Self { entry, plan, services, play: None, is_deserted: false, since: Instant::now() })
    }

    /// The match that is on the screen.
    pub(crate) fn play(&self) -> Option<&MatchPage> {
        self.play.as_ref().filter(|play| play.session().game().is_some())
    }

    pub(crate) const fn play_mut(&mut self) -> Option<&mut MatchPage> {
        self.play.as_mut()
    }

    /// Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<Change, Error> {
        let change = tokio::select! {
            biased;
            Some(change) = OptionFuture::from(self.play.as_mut().map(MatchPage::next)) => change,
            news = self.entry.next() => return news.map(Change::Entry),
        };
        if let Some(play) = self.play.as_ref().filter(|play| play.session().is_finished()) {
            self.entry.stand_up(play.session());
            self.is_deserted = is_called_off(play.session());
        }
        Ok(change)
    }

    /// Returns whether the news is worth the bell.
    pub(crate) async fn take(&mut self, news: Vec<EntryNews>) -> Result<bool, Error> {
        for &news in &news {
            match news {
                EntryNews::Paired(table) => {
                    let plan = self.plan.match_at(table);
                    self.play = Some(MatchPage::start(plan, self.services.clone(), false).await?);
                    self.is_deserted = false;
                }
                EntryNews::Dropped => {
                    self.play = None;
                    self.since = Instant::now();
                }
                EntryNews::Over => self.since = Instant::now(),
                _ => {}
            }
        }
        Ok(news.contains(&EntryNews::Paused) || news.contains(&EntryNews::Over))
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        if self.entry.is_paused() {
            return vec![
                Binding::key(Enter, Action::Ready, "I am ready", "be paired again")
                    .or(&[Char(' ')]),
            ];
        }
        self.play().map(MatchPage::bindings).unwrap_or_default()
    }

    pub(crate) fn act(&mut self, action: Action) {
        if action == Action::Ready {
            self.entry.say_ready();
        } else if let Some(play) = self.play_mut() {
            play.act(action);
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) -> Result<(), TooSmall> {
        let state = self.state(area.width, canvas.now);
        if let Some(play) = self.play() {
            play.draw(canvas, area)?;
            bar::header(canvas, area, &play.title(), &state);
        } else if self.entry.stage == Stage::Over {
            let body = bar::header(canvas, area, "Tournament over", &state);
            podium::draw(canvas, body, &self.entry.standings, Some(&self.entry.name), self.since);
        } else {
            let body = bar::header(canvas, area, "Tournament", &state);
            self.draw_interval(canvas, body);
        }
        // While a turn clock ticks, its frames serve the tournament's clock too.
        if let (Stage::Running(end), None) = (self.entry.stage, canvas.expires) {
            canvas.expire_at(Countdown::until(end, canvas.now).next_tick(canvas.now));
        }
        Ok(())
    }

    /// The entrant's rank and the time left, which the header always has.
    fn state(&self, width: u16, now: Instant) -> String {
        let Some(Part { rank, entrants, .. }) = self.entry.part else { return String::new() };
        let place = if width >= WIDE_HEADER {
            self.entry.place().unwrap_or_default()
        } else {
            format!("#{rank} of {entrants}")
        };
        match self.entry.stage {
            Stage::Gathering => format!("{entrants} entered"),
            Stage::Over => place,
            stage => format!("{place} · {}", time_left(stage, now)),
        }
    }

    fn draw_interval(&self, canvas: &mut Canvas, area: Rect) {
        let entry = &self.entry;
        let status = match (entry.stage, entry.pairing()) {
            _ if entry.is_reconnecting => "Reconnecting.",
            _ if entry.part.is_none() => "Connecting…",
            (Stage::Gathering, _) => "You are in. Waiting for the organiser to start.",
            (Stage::Finishing | Stage::Over, _) => "The last matches are being played.",
            (_, Pairing::Paused) => "You ran out of time, and get no match for now.",
            _ if self.is_deserted => "Your opponent has left. Finding your next…",
            (_, Pairing::Free | Pairing::Paired(_)) => "Finding your next opponent…",
        };
        let detail = match (entry.stage, entry.part) {
            (Stage::Gathering, Some(_)) => {
                "Two rounds a match. A win is 3 points, and a draw 1.".into()
            }
            _ => entry.place().unwrap_or_default(),
        };
        let is_asked = entry.is_paused() && !canvas.held_keys.contains(&Enter);
        let (width, accent) =
            (card::WIDTH.min(card::room(canvas, area).width), canvas.theme.accent());
        let parts = [
            wrapped(entry.name.shown(), Theme::STRONG, width),
            wrapped(&detail, Theme::PLAIN, width),
            vec![Line::default()],
            wrapped(status, accent, width),
            wrapped(if is_asked { "Ready? Press Enter." } else { "" }, accent, width),
        ];
        card::with_text(canvas, area, "Next match", parts.concat());
    }
}
