//! What the room sees on the projector: the line to type, then the standings and boards, then the podium.

use ratatui_core::{
    layout::{Rect, Size},
    text::{Line, Text},
};
use tictactoe_protocol::tournament::{Listed, Order, Overview, Pairing, Stage};

use super::{Projector, boards};
use crate::{
    online::JoinCommands,
    platform::Theme,
    play::Countdown,
    screen::{
        canvas::Canvas,
        layout::{cells, middle, take_bottom, take_left, take_top, wrapped},
        widgets::{Large, bar},
    },
    tournament::{
        screen::{podium, standings::Standings},
        time_left,
    },
};

const CLOSED: &str = "Entry is closed. To come back, type this:";
const GAP: u16 = 4;
/// The columns of the smallest board, and of the gap before it.
const BOARD_WIDTH: u16 = 17 + GAP;
/// The fewest rows in which the clock and the line to type stay large while matches are played.
const ROOMY_HEIGHT: u16 = 36;
const CLOCK_SIZE: Size = Size::new(44, 4);

impl Projector {
    pub(crate) fn draw(&self, canvas: &mut Canvas, mut area: Rect) {
        canvas.takes_clicks = false;
        let foot = take_bottom(&mut area, 1);
        let note = self.note(canvas);
        canvas.put(note, foot);
        let overview = &self.organiser.overview;
        let mut entered = format!("{} entered", overview.entrants.len());
        if self.is_next {
            entered += &format!(", {} ready", self.organiser.ready());
        }
        match overview.stage {
            Stage::Gathering => {
                let body = bar::header(canvas, area, "Tournament", &entered);
                self.draw_gathering(canvas, body);
            }
            Stage::Running(_) | Stage::Finishing => self.draw_play(canvas, area),
            Stage::Over => {
                let body = bar::header(canvas, area, "Tournament over", &entered);
                match self.choice {
                    Some(_) => self.standings(canvas.theme).draw(canvas, body),
                    None => podium::draw(canvas, body, &overview.placings(), None, self.since),
                }
            }
        }
    }

    fn note(&self, canvas: &mut Canvas) -> Line<'_> {
        let theme = canvas.theme;
        match (&self.organiser.overview.unsaved, &self.note) {
            _ if matches!(self.choice, Some(Order::Remove(_))) => {
                Line::styled("Who is to be removed?", theme.accent())
            }
            _ if self.choice.is_some() => Line::styled("Who is to be restored?", theme.accent()),
            (Some(cause), _) => {
                Line::styled(format!("The standings cannot be saved: {cause}."), theme.warning())
            }
            (None, Some((note, end))) if canvas.now < *end => {
                canvas.expire_at(*end);
                Line::styled(note, theme.accent())
            }
            (None, _) => Line::default(),
        }
    }

    /// Whether only those who have entered already can come, after a drop.
    fn is_closed(&self) -> bool {
        self.organiser.overview.is_closed || self.organiser.overview.stage == Stage::Finishing
    }

    /// What stands above the line to type, or else why there is no line just now.
    fn lead_in(&self, theme: Theme, width: u16) -> Vec<Line<'static>> {
        let trouble =
            self.organiser.invitation.trouble.as_deref().unwrap_or("Connecting to the relay…");
        match self.organiser.invitation.best_line() {
            None => wrapped(trouble, theme.warning(), width),
            Some(_) if self.is_closed() => wrapped(CLOSED, theme.warning(), width),
            Some(_) => wrapped("To enter, type this in a terminal:", Theme::PLAIN, width),
        }
    }

    fn draw_gathering(&self, canvas: &mut Canvas, mut area: Rect) {
        let theme = canvas.theme;
        let (above, below) = (self.lead_in(theme, area.width), self.ways_in(area));
        let (rows_above, rows_below) = (cells(above.len()), cells(below.len()));
        // The large letters may have all but a quarter, which is for the names.
        let spare = (area.height - area.height / 4).saturating_sub(rows_above + rows_below);
        let room = Size::new(area.width, spare);
        let large =
            self.organiser.invitation.best_line().and_then(|line| Large::fit(theme, &line, room));
        let large_rows = large.as_ref().map_or(0, |large| spare.min(large.size.height + 2));
        if self.organiser.overview.entrants.is_empty() {
            area = middle(area, area.width, rows_above + large_rows + rows_below);
        }
        canvas.put(Text::from(above).centered(), take_top(&mut area, rows_above));
        if let Some(large) = large {
            large.draw(canvas, theme.accent(), take_top(&mut area, large_rows));
        }
        canvas.put(Text::from(below).centered(), take_top(&mut area, rows_below));
        take_top(&mut area, 1);
        self.standings(theme).draw(canvas, area);
    }

    /// The line to type in ordinary letters, which can be copied, and as many other ways as fit.
    fn ways_in(&self, area: Rect) -> Vec<Line<'static>> {
        let mut commands = self.organiser.invitation.commands().into_iter();
        let Some(JoinCommands { ssh, join, reach }) = commands.next() else { return vec![] };
        let mut lines = wrapped(ssh.as_ref().unwrap_or(&join), Theme::STRONG, area.width);
        if ssh.is_some() {
            lines.extend(wrapped("Then answer yes, and give your name.", Theme::PLAIN, area.width));
        }
        if area.height > 20 {
            let installed = ssh.map(|_| format!("With tictactoe installed: {join}"));
            let others = commands.take((area.height / 12).into()).map(|other| {
                let reach = other.reach.unwrap_or_default();
                format!("Or: {} ({reach})", other.ssh.unwrap_or(other.join))
            });
            let notes = reach.into_iter().chain(installed).chain(others);
            lines.extend(notes.flat_map(|note| wrapped(&note, Theme::FAINT, area.width)));
        }
        lines
    }

    fn draw_play(&self, canvas: &mut Canvas, area: Rect) {
        let overview = &self.organiser.overview;
        let is_roomy = area.height >= ROOMY_HEIGHT && area.width >= 2 * CLOCK_SIZE.width;
        let clock = match overview.stage {
            Stage::Running(end) => {
                let time = canvas.clock(Countdown::until(end, canvas.now));
                Large::fit(canvas.theme, &time, CLOCK_SIZE).filter(|_| is_roomy)
            }
            _ => None,
        };
        let mut state = format!("{} playing", 2 * overview.boards.len());
        if clock.is_none() {
            state = format!("{} · {state}", time_left(overview.stage, canvas.now));
        }
        let mut rest = bar::header(canvas, area, "Tournament", &state);
        self.draw_top(canvas, &mut rest, clock, is_roomy);
        take_top(&mut rest, 1);

        // The standings come first, but leave room for some boards.
        let for_boards = if rest.width >= 3 * BOARD_WIDTH { rest.width * 2 / 5 } else { 0 };
        let standings = self.standings(canvas.theme);
        let width = standings.width(Rect { width: rest.width - for_boards, ..rest });
        standings.draw(canvas, take_left(&mut rest, width));
        take_left(&mut rest, GAP);
        boards::draw(canvas, rest, &overview.boards, overview.entrants.len() / 2);
    }

    /// Takes the top of `area` for the way in, and for the `clock` if that is large.
    fn draw_top(&self, canvas: &mut Canvas, area: &mut Rect, clock: Option<Large>, is_roomy: bool) {
        let theme = canvas.theme;
        let lead_in = self.lead_in(theme, area.width);
        let rows = cells(lead_in.len());
        canvas.put(lead_in, take_top(area, rows));
        let line = self.organiser.invitation.best_line().unwrap_or_default();
        let width = area.width - clock.as_ref().map_or(0, |_| CLOCK_SIZE.width);
        let small = wrapped(&line, Theme::STRONG, width);
        let mut top = take_top(area, if is_roomy { CLOCK_SIZE.height } else { cells(small.len()) });
        let left = take_left(&mut top, width);
        match Large::fit(theme, &line, left.as_size()).filter(|_| is_roomy) {
            Some(large) => {
                let own = Rect { width: large.size.width, ..left };
                large.draw(canvas, theme.accent(), own);
            }
            None => canvas.put(small, left),
        }
        if let Some(clock) = clock {
            clock.draw(canvas, Theme::STRONG, top);
        }
    }

    fn standings(&self, theme: Theme) -> Standings<'_> {
        let style = |entrant: &Listed| {
            if entrant.is_away || entrant.pairing == Pairing::Paused {
                Theme::FAINT
            } else if entrant.placing.rank == 1 && entrant.placing.points > 0 {
                theme.accent()
            } else {
                Theme::STRONG
            }
        };
        let rows =
            self.listed().into_iter().map(|entrant| (&entrant.placing, style(entrant))).collect();
        let Overview { stage, entrants, .. } = &self.organiser.overview;
        let has_begun =
            *stage != Stage::Gathering || entrants.iter().any(|entrant| entrant.placing.points > 0);
        // Whoever has been removed has no rank.
        let has_points = has_begun && !matches!(self.choice, Some(Order::Restore(_)));
        Standings { rows, has_points, cursor: self.cursor(), since: self.since }
    }
}
