//! What the room sees on the projector: the line to type, then the standings and boards, then the podium.

use std::time::Duration;

use ratatui_core::{
    layout::Rect,
    text::{Line, Span, Text},
};
use tictactoe_protocol::wire::{Pairing, Stage};

use super::{Projector, boards, podium, roll::Roll};
use crate::{
    online::{Commands, countdown, time_left},
    platform::{Listed, Theme},
    screen::widgets::{
        bar,
        canvas::{Canvas, cells, middle, row, wrapped},
        poster,
    },
};

const CLOSED: &str = "Entry is closed.";
const GAP: u16 = 4;
/// The smallest board, and the gap before it.
const BOARD_WIDTH: u16 = 17 + GAP;
/// From this many rows on, the clock is in large figures.
const ROOMY_HEIGHT: u16 = 36;
const CLOCK_SIZE: (u16, u16) = (44, 4);

impl Projector {
    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let overview = &self.organiser.overview;
        let count = overview.entrants.len();
        let state = match overview.stage {
            Stage::Gathering | Stage::Over => format!("{count} entered"),
            stage => {
                format!(
                    "{} · {} playing",
                    time_left(stage, canvas.now()),
                    2 * overview.boards.len()
                )
            }
        };
        let title = if self.organiser.is_over() { "Tournament over" } else { "Tournament" };
        let mut body = bar::header(canvas, area, title, &state);
        body.height -= 1;
        match overview.stage {
            Stage::Gathering => self.draw_gathering(canvas, body),
            Stage::Running(_) | Stage::Finishing => self.draw_play(canvas, body),
            Stage::Over => {
                podium::draw(canvas, body, &self.organiser.standings(), None, self.since)
            }
        }
        let note = match (&overview.unsaved, self.note(canvas.now())) {
            _ if self.is_choosing() => Line::styled("Who is to be removed?", canvas.theme.accent()),
            (Some(cause), _) => Line::styled(
                format!("The standings cannot be saved: {cause}."),
                canvas.theme.warning(),
            ),
            (None, Some(note)) if !self.organiser.is_over() => {
                Line::styled(note, canvas.theme.accent())
            }
            (None, _) => Line::default(),
        };
        canvas.put(Rect { y: body.bottom(), height: 1, ..body }, note);
    }

    /// Whether only those who have entered already can come, after a drop.
    fn is_closed(&self) -> bool {
        self.organiser.overview.is_closed || self.organiser.overview.stage == Stage::Finishing
    }

    /// The line to type, or else why there is none just now.
    fn way_in(&self) -> Result<Commands, &str> {
        let trouble = self.invitation.trouble.as_deref().unwrap_or("Connecting to the relay…");
        self.invitation.commands().into_iter().next().ok_or(trouble)
    }

    fn draw_gathering(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let (lines, is_large) = self.invitation_lines(canvas.theme, area);
        let height = cells(lines.len()).min(area.height);
        let spare = if self.organiser.overview.entrants.is_empty() {
            area.height
        } else {
            height + u16::from(area.height >= ROOMY_HEIGHT)
        };
        canvas.put(
            middle(
                Rect { height: spare.min(area.height), ..area },
                area.width.into(),
                height.into(),
            ),
            Text::from(lines).centered(),
        );

        let used = (spare + 1).min(area.height);
        let list = Rect { y: area.y + used, height: area.height - used, ..area };
        // The line matters most, so no name is larger.
        let roll = Roll { has_points: false, may_be_large: is_large, ..self.roll(canvas.theme) };
        let width = roll.width(canvas.theme, list);
        roll.draw(canvas, middle(list, width.into(), list.height.into()));
    }

    /// Also returns whether the line to type is in large letters.
    fn invitation_lines(&self, theme: Theme, area: Rect) -> (Vec<Line<'static>>, bool) {
        let Commands { ssh, join, reach } = match self.way_in() {
            Ok(commands) => commands,
            Err(why) => return (wrapped(why, theme.warning(), area.width), false),
        };
        let line = ssh.as_ref().unwrap_or(&join);
        let mut above = if self.is_closed() {
            wrapped(&format!("{CLOSED} To come back, type this:"), theme.warning(), area.width)
        } else {
            wrapped("To enter, type this in a terminal:", Theme::PLAIN, area.width)
        };
        if area.height >= ROOMY_HEIGHT {
            above.push(Line::default());
        }
        // The large letters cannot be copied.
        let mut lines = wrapped(line, Theme::STRONG, area.width);
        if ssh.is_some() {
            lines.extend(wrapped("Then answer yes, and give your name.", Theme::PLAIN, area.width));
        }
        if area.height > 20 {
            let others = self.invitation.commands().into_iter().skip(1);
            let others = others.map(|other| {
                format!(
                    "Or: {} ({})",
                    other.ssh.unwrap_or(other.join),
                    other.reach.unwrap_or_default()
                )
            });
            let installed = ssh.is_some().then(|| format!("With tictactoe installed: {join}"));
            let notes = reach
                .into_iter()
                .chain(installed)
                .chain(others.take(usize::from(area.height / 12)));
            lines.extend(notes.flat_map(|note| wrapped(&note, Theme::FAINT, area.width)));
        }
        // The large letters may have all but a quarter, which is for the names.
        let spare =
            (area.height - area.height / 4).saturating_sub(cells(above.len() + lines.len()));
        let large = poster::rows(line, area.width, spare).filter(|_| theme.unicode);
        let is_large = large.is_some();
        above.extend(large.into_iter().flatten().map(|row| Line::styled(row, theme.accent())));
        ([above, lines].concat(), is_large)
    }

    fn draw_play(&self, canvas: &mut Canvas<'_>, area: Rect) {
        let overview = &self.organiser.overview;
        let used = self.draw_top(canvas, area) + 1;
        let area = Rect { y: area.y + used, height: area.height.saturating_sub(used), ..area };

        // The standings come first, but leave room for some boards.
        let for_boards = if area.width >= 3 * BOARD_WIDTH { area.width * 2 / 5 } else { 0 };
        let list = Rect { width: area.width - for_boards, ..area };
        let roll = self.roll(canvas.theme);
        let width = if area.height >= ROOMY_HEIGHT {
            roll.draw_with_leaders(canvas, list)
        } else {
            roll.draw(canvas, list);
            roll.width(canvas.theme, list)
        };
        let used = (width + GAP).min(area.width);
        boards::draw(
            canvas,
            Rect { x: area.x + used, width: area.width - used, ..area },
            &overview.boards,
            overview.entrants.len() / 2,
        );
    }

    /// Draws the way in for latecomers, and on a large screen the clock. Returns the rows used.
    fn draw_top(&self, canvas: &mut Canvas<'_>, area: Rect) -> u16 {
        let theme = canvas.theme;
        let line = self.way_in().map(|Commands { ssh, join, .. }| ssh.unwrap_or(join));
        let small = match &line {
            Ok(line) if self.is_closed() => Line::from(vec![
                Span::styled(CLOSED, theme.warning()),
                " To come back:  ".into(),
                Span::styled(line.clone(), Theme::STRONG),
            ]),
            Ok(line) => {
                Line::from(vec!["Join:  ".into(), Span::styled(line.clone(), Theme::STRONG)])
            }
            Err(why) => Line::styled(why.to_string(), theme.warning()),
        };
        let (clock_width, height) = CLOCK_SIZE;
        if !theme.unicode || area.height < ROOMY_HEIGHT || area.width < 2 * clock_width {
            let rows = wrapped(&small.to_string(), Theme::STRONG, area.width);
            let height = cells(rows.len()).min(area.height);
            canvas.put(
                Rect { height, ..area },
                if height == 1 { Text::from(small) } else { Text::from(rows) },
            );
            return height;
        }
        let top = Rect { y: area.y + 1, height, ..area };
        let time = match self.organiser.overview.stage {
            Stage::Running(end) => end - canvas.now(),
            _ => Duration::ZERO,
        };
        let rows = poster::rows(&countdown(time), clock_width, height).unwrap_or_default();
        canvas.put(top, Text::from_iter(rows).style(Theme::STRONG).right_aligned());
        let left = Rect { width: area.width - clock_width, ..top };
        let (text, style) = match &line {
            _ if self.organiser.overview.stage == Stage::Finishing => {
                ("Last matches", theme.accent())
            }
            Ok(line) => (line.as_str(), theme.accent()),
            Err(why) => (*why, theme.warning()),
        };
        canvas.put(row(area, 0), small);
        if let Some(rows) = poster::rows(text, left.width, height) {
            canvas.put(left, Text::from_iter(rows).style(style));
        }
        height + 1
    }

    fn roll(&self, theme: Theme) -> Roll<'_> {
        let style = |entrant: &Listed| {
            if entrant.is_away || entrant.pairing == Pairing::Paused {
                Theme::FAINT
            } else if entrant.placing.rank == 1 && entrant.placing.points > 0 {
                theme.accent()
            } else {
                Theme::STRONG
            }
        };
        let entrants = self.organiser.overview.entrants.iter();
        let rows = entrants.map(|entrant| (&entrant.placing, style(entrant))).collect();
        Roll {
            rows,
            has_points: true,
            may_be_large: true,
            cursor: self.cursor(),
            since: self.since,
        }
    }
}
