//! An entrant's page: their match if they have one, and otherwise where they stand.

use std::time::Duration;

use futures_util::future::OptionFuture;
use ratatui_core::{layout::Rect, text::Line};
use termina::event::KeyCode::{Char, Enter};
use tictactoe_protocol::{
    rules::Match,
    tournament::{Pairing, Part, Placing, Stage},
};
use tokio::time::{Instant, sleep_until};

use super::{podium, standings::Standings};
use crate::{
    error::Error,
    flow::{Flow, Join, Launcher, Matchup},
    online::Handover,
    platform::{Services, Theme},
    play::Countdown,
    screen::{
        canvas::Canvas,
        keys::{Action, Binding},
        layout::{take_bottom, wrapped},
        pages::{MatchPage, PageEvent},
        widgets::{TooSmall, bar, card},
    },
    tournament::{
        Entry, EntryNews, EntryNotice, EntryQuestion, EntryState, Situation, closing_lines,
        time_left,
    },
};

const RULES: &str = "Two rounds a match. A win is 3 points, and a draw 1.";
/// The fewest columns that get the header in its long form.
const WIDE_HEADER: u16 = 56;
/// How long a match's result stays up. The server rests its players a little longer.
const RESULT_TIME: Duration = Duration::from_millis(2500);

pub(crate) struct EntrantPage {
    pub(crate) entry: Entry,
    join: Join,
    services: Services,
    /// The latest match, until its result has been shown.
    play: Option<MatchPage>,
    /// When that match is to go, once it has finished.
    drop_at: Option<Instant>,
    /// When the podium was first shown.
    since: Instant,
}

impl EntrantPage {
    pub(crate) fn start(join: Join, handover: Handover, flow: &Flow) -> Result<Self, Error> {
        let (entry, services) = (Entry::start(&join, handover, flow)?, flow.services.clone());
        Ok(Self { entry, join, services, play: None, drop_at: None, since: Instant::now() })
    }

    /// The match that is on the screen.
    pub(crate) fn play(&self) -> Option<&MatchPage> {
        self.play.as_ref().filter(|play| play.session().game().is_some())
    }

    pub(crate) const fn play_mut(&mut self) -> Option<&mut MatchPage> {
        self.play.as_mut()
    }

    /// The final standings, once the tournament is over.
    pub(crate) fn closing_lines(&self) -> Vec<String> {
        let Situation { stage, standings, .. } = &self.entry.known;
        if *stage == Stage::Over { closing_lines(standings) } else { vec![] }
    }

    /// Waits for the page to change by itself. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<PageEvent, Error> {
        if let Some(session) = self.play.as_ref().map(MatchPage::session)
            && session.is_finished()
        {
            let has_result = |game: &Match| game.ending().is_some() && game.result().is_some();
            let time =
                if session.game().is_some_and(has_result) { RESULT_TIME } else { Duration::ZERO };
            self.drop_at.get_or_insert(Instant::now() + time);
        }
        tokio::select! {
            biased;
            Some(change) = OptionFuture::from(self.play.as_mut().map(MatchPage::next)) => Ok(change),
            Some(()) = OptionFuture::from(self.drop_at.map(sleep_until)) => {
                (self.play, self.drop_at, self.since) = (None, None, Instant::now());
                Ok(PageEvent::Shown)
            }
            news = self.entry.next() => Ok(self.take(news?)),
        }
    }

    pub(crate) fn take(&mut self, news: EntryNews) -> PageEvent {
        let notices = match news {
            EntryNews::Changed(notices) => notices,
            EntryNews::Match(game) => {
                let launcher =
                    Launcher::new(Matchup::Join(self.join.clone()), self.services.clone());
                (self.play, self.drop_at) = (Some(MatchPage::new(*game, launcher, false)), None);
                return PageEvent::Shown;
            }
        };
        if notices.contains(&EntryNotice::Removal) {
            // The result that is still up may name whoever has been removed.
            self.drop_at = self.drop_at.map(|_| Instant::now());
        }
        let has_ended = notices.contains(&EntryNotice::Over);
        if has_ended {
            self.since = Instant::now();
        }
        let rings = has_ended || notices.contains(&EntryNotice::Asked);
        if rings { PageEvent::Ring } else { PageEvent::Shown }
    }

    pub(crate) fn bindings(&self) -> Vec<Binding> {
        match self.entry.known.question() {
            Some(EntryQuestion::IsThatYou(_)) => {
                let full = "take that place and its points";
                let yes = Binding::key(Char('y'), Action::Confirm, "that is me", full);
                let no =
                    Binding::key(Char('n'), Action::Dismiss, "someone else", "give another name");
                vec![yes, no]
            }
            Some(EntryQuestion::Ready) => {
                vec![Binding::key(Enter, Action::Ready, "I am ready", "be paired").or(&[Char(' ')])]
            }
            None => self.play().map(MatchPage::bindings).unwrap_or_default(),
        }
    }

    /// Carries out `action`. Fails if the player needs another name.
    pub(crate) fn act(&mut self, action: Action) -> Result<(), Error> {
        match (action, &mut self.play) {
            (Action::Ready | Action::Confirm, _) => self.entry.answer(true)?,
            (Action::Dismiss, _) => self.entry.answer(false)?,
            (_, Some(play)) => play.act(action),
            (_, None) => {}
        }
        Ok(())
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas, area: Rect) -> Result<(), TooSmall> {
        let Situation { stage, standings, .. } = &self.entry.known;
        let state = self.state(area.width, canvas.now);
        if let Some(play) = self.play() {
            play.draw(canvas, area)?;
            bar::header(canvas, area, &play.title(), &state);
        } else if *stage == Stage::Over {
            let mut body = bar::header(canvas, area, "Tournament over", &state);
            let note = Line::styled(self.entry.known.summary(), canvas.theme.accent());
            if note.width() <= body.width.into() {
                canvas.put(note.centered(), take_bottom(&mut body, 1));
            }
            podium::draw(canvas, body, standings, Some(&self.entry.name), self.since);
        } else {
            let body = bar::header(canvas, area, "Tournament", &state);
            self.draw_interval(canvas, body);
        }
        // While a turn clock ticks, its frames serve the tournament's clock too.
        if let (&Stage::Running(end), None) = (stage, canvas.expires) {
            canvas.expire_at(Countdown::until(end, canvas.now).next_tick(canvas.now));
        }
        Ok(())
    }

    /// The entrant's rank and the time left, which the header always has.
    fn state(&self, width: u16, now: Instant) -> String {
        let situation = &self.entry.known;
        let Some(Part { rank, entrants, .. }) = situation.part else { return String::new() };
        let place =
            if width >= WIDE_HEADER { situation.place() } else { format!("#{rank} of {entrants}") };
        match situation.stage {
            Stage::Gathering => format!("{entrants} entered"),
            Stage::Over => place,
            stage => format!("{place} · {}", time_left(stage, now)),
        }
    }

    fn draw_interval(&self, canvas: &mut Canvas, area: Rect) {
        let situation = &self.entry.known;
        let status = match (&situation.state, situation.stage, situation.pairing()) {
            (EntryState::Reconnecting | EntryState::Closed, ..) => "Reconnecting.",
            (EntryState::Connecting, ..) => "Connecting…",
            (EntryState::Asked(_), ..) => "If you were here before, you get your place back.",
            (_, Stage::Gathering, Pairing::Paused) => "Another tournament is about to start.",
            (_, Stage::Gathering, _) => "You are in. Waiting for the organiser to start.",
            (_, Stage::Finishing | Stage::Over, _) => "The last matches are being played.",
            (_, _, Pairing::Paused) => "You get no match for now.",
            (_, _, Pairing::Free | Pairing::Paired(_)) => "Finding your next opponent…",
        };
        // A question is shown only once it takes its answers.
        let question = situation.question().filter(|_| canvas.held_keys.is_empty());
        let question = question.map(|question| question.to_string());
        let (room, accent) = (card::room(canvas, area), canvas.theme.accent());
        let width = card::WIDTH.min(room.width);
        let below = [
            vec![Line::default()],
            wrapped(status, accent, width),
            wrapped(&question.unwrap_or_default(), accent, width),
        ]
        .concat();
        let above = match (situation.stage, situation.part) {
            (Stage::Running(_) | Stage::Finishing, Some(part)) => {
                let height = usize::from(room.height).saturating_sub(below.len());
                self.table(canvas.theme, part, width, height)
            }
            _ => {
                let name = wrapped(self.entry.name.shown(), Theme::STRONG, width);
                [name, wrapped(RULES, Theme::PLAIN, width)].concat()
            }
        };
        let title = if situation.part.is_some() { "Next match" } else { "Entering" };
        card::with_text(canvas, area, title, [above, below].concat());
    }

    /// The top of the table, and the entrant's own row even if that is further down.
    fn table(&self, theme: Theme, part: Part, width: u16, height: usize) -> Vec<Line<'static>> {
        let is_own = |row: &Placing| row.name.is_confusable(&self.entry.name);
        let own = Placing { rank: part.rank, name: self.entry.name.clone(), points: part.points };
        let mut rows = Vec::from_iter(self.entry.known.standings.iter().take(height));
        if !rows.iter().any(|row| is_own(row)) {
            rows.truncate(height.saturating_sub(1));
            rows.push(&own);
        }
        let rows = rows
            .into_iter()
            .map(|row| (row, if is_own(row) { theme.highlight() } else { Theme::PLAIN }));
        Standings { rows: rows.collect(), has_points: true, cursor: None, since: self.since }
            .lines(width)
    }
}
