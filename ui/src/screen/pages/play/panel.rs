//! What stands beside the board: the banner, the scoreboard, the news and the open question. At the
//! end of a match, they make its result card.

use ratatui_core::{layout::Rect, style::Style, text::Line};
use termina::event::KeyCode::{Char, Enter};
use tictactoe_protocol::rules::{Match, Phase, RoundResult, Seat};

use super::MatchPage;
use crate::{
    online::Invitation,
    platform::Theme,
    play::{Mode, Notice, Players, Question, Session},
    screen::{
        canvas::Canvas,
        keys::Action,
        layout::{cells, squeeze, take_bottom, take_left, take_top, wrapped},
        widgets::{Banner, buttons, scoreboard},
    },
    solver::Level,
};

const INSTRUCTIONS: &str = "Three in a row, a column or a diagonal win the round. \
    Press a square's number, or click it.";
const REPLAY: &str = "Left and Right replay the round.";
const PLAY_AGAIN: &str = "Play again? (y/n)";

pub(super) struct Panel<'a> {
    pub(super) play: &'a MatchPage,
    pub(super) session: &'a Session,
    pub(super) game: &'a Match,
    pub(super) players: &'a Players,
    pub(super) theme: Theme,
    pub(super) area: Rect,
}

type Lines = Vec<Line<'static>>;

impl Panel<'_> {
    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let Self { play, session, game, players, theme, mut area } = *self;
        let banner = Banner::of(theme, area.as_size(), session, game, players);
        let top = take_top(&mut area, banner.height());
        banner.draw(canvas, top);

        let is_asking = matches!(session.question(), Some(Question::PlayAgain { .. }))
            && !canvas.held_keys.contains(&Char('y'));
        let mut now = [self.status(canvas), self.outlook()].concat();
        now.extend(is_asking.then(|| Line::styled(PLAY_AGAIN, theme.accent())));
        let score = scoreboard::lines(canvas, area.width.into(), session, game, players);
        let lines = fit(area.height, score, self.news(), now);
        let used = take_top(&mut area, cells(lines.len()));
        canvas.put(lines, used);
        if is_asking {
            let mut line = take_bottom(&mut { used }, 1);
            take_left(&mut line, cells(PLAY_AGAIN.len() + 2));
            let on_enter = (!canvas.held_keys.contains(&Enter)).then_some(Action::Yes);
            buttons(canvas, line, &[("Yes", Action::Yes), ("No", Action::No)], on_enter);
        }

        // The instructions stand at the foot, so that they do not move with the news.
        let is_new = play.is_first_match && game.round() == 1 && session.mode != Mode::Watch;
        let instructions = self.text(INSTRUCTIONS, Theme::FAINT);
        let rows = cells(instructions.len());
        if is_new && game.phase() == Phase::Playing && rows < area.height {
            canvas.put(instructions, take_bottom(&mut area, rows));
        }
    }

    fn text(&self, text: &str, style: Style) -> Lines {
        wrapped(text, style, self.area.width)
    }

    fn line(&self, notice: Notice) -> String {
        notice.line(Some(self.players)).unwrap_or_default()
    }

    /// A notice in the panel's words, and in its own style.
    fn tell(&self, notice: Notice) -> Lines {
        let names = &self.players.names;
        let words = match (notice, self.players.you()) {
            (Notice::Seated, Some(you)) => format!("{} is here.", names[you.other()]),
            // Until the match is over, the banner says how the round ended.
            (Notice::RoundEnded(..), _) if !self.session.is_finished() => return vec![],
            (Notice::RoundEnded(RoundResult::Won(_) | RoundResult::Draw, _), _) => {
                format!("Last round: {}", self.line(notice))
            }
            _ => self.line(notice),
        };
        let style = match notice {
            Notice::Hint(_) | Notice::Said(..) | Notice::WantsRematch(_) => Theme::STRONG,
            Notice::Refused(_)
            | Notice::AnswerLost
            | Notice::RoundVoided
            | Notice::WrongCodes(_)
            | Notice::ResultsLost(_)
            | Notice::Unsaved => self.theme.warning(),
            _ => Theme::PLAIN,
        };
        self.text(&words, style)
    }

    /// What has happened since the last move, as paragraphs of which the last matters least.
    fn news(&self) -> Vec<Lines> {
        let news = &self.play.news;
        let said =
            Seat::ALL.into_iter().filter_map(|seat| Some(Notice::Said(seat, news.phrases[seat]?)));
        let replay = self.play.finished_board().map(|_| self.text(REPLAY, Theme::FAINT));
        news.latest
            .iter()
            .copied()
            .chain(said)
            .map(|notice| self.tell(notice))
            .chain(replay)
            .collect()
    }

    /// What has gone wrong, and what the match is waiting for or how it ended.
    fn status(&self, canvas: &mut Canvas) -> Lines {
        let Self { play, session, game, players, theme, .. } = *self;
        let notices = play.news.remark.iter().chain(&play.news.warnings);
        let mut lines = Vec::from_iter(notices.flat_map(|&notice| self.tell(notice)));
        if let Some([_, rounds, _]) = session.final_lines().filter(|_| session.is_finished()) {
            return [lines, self.text(&rounds, Theme::PLAIN)].concat();
        }
        if let Some(line) = reconnecting(canvas, session) {
            return [lines, self.text(&line, theme.warning())].concat();
        }
        let mut awaited = Vec::new();
        for seat in Seat::ALL.into_iter().filter(|&seat| !players.here[seat]) {
            if let Some(left) = session.clocks.away[seat] {
                let absence = format!("{} {}", self.line(Notice::Away(seat)), canvas.clock(left));
                lines.extend(self.text(&absence, theme.warning()));
            }
            // During a round, the banner says whose move it is.
            match game.phase() {
                Phase::Asking { .. } if game.awaits(seat) => {
                    awaited.push(players.names[seat].as_str())
                }
                Phase::Asking { .. } => lines.extend(self.tell(Notice::WantsRematch(seat))),
                Phase::Playing | Phase::Over(_) => {}
            }
        }
        if session.is_leaving() {
            lines.push("Leaving…".into());
        } else if session.question().is_none() && !awaited.is_empty() {
            lines.extend(
                self.text(&format!("Waiting for {}.", awaited.join(" and ")), Theme::PLAIN),
            );
        }
        lines
    }

    /// What comes after this round or this match.
    fn outlook(&self) -> Lines {
        let play = self.play;
        let is_best = self.game.result() == Some(RoundResult::Draw)
            && play.launcher.level() == Some(Level::Perfect);
        let paragraphs = [
            play.harder_level().map(|level| {
                format!("Three wins in a row! Press + for the next level: {}.", level.name())
            }),
            is_best.then(|| "Against perfect, a draw is the best result there is.".into()),
            play.what_follows(),
        ];
        let lost = format!("The relay is lost. {}", Invitation::RETRYING);
        let mut lines =
            play.relay_trouble().map_or(vec![], |_| self.text(&lost, self.theme.warning()));
        lines.extend(paragraphs.iter().flatten().flat_map(|text| self.text(text, Theme::STRONG)));
        lines
    }
}

/// What `height` rows show. What is asked `now` has first claim on them, then the score's rows, the
/// `news`, the score's heading, and last the gaps between them.
fn fit(
    height: u16,
    (heading, mut score): (Line<'static>, Lines),
    mut news: Vec<Lines>,
    mut now: Lines,
) -> Lines {
    now.drain(..now.len().saturating_sub(height.into()));
    if now.len() + score.len() > height.into() {
        score.clear();
    }
    let room = usize::from(height) - now.len() - score.len();
    while news.iter().map(Vec::len).sum::<usize>() > room {
        news.pop();
    }
    let news = news.concat();
    if !score.is_empty() && news.len() < room {
        score.insert(0, heading);
    }
    let parts = [score, news, now].into_iter().filter(|part| !part.is_empty());
    let mut lines = parts.flat_map(|part| [Line::default()].into_iter().chain(part)).collect();
    squeeze(&mut lines, height);
    lines
}

pub(super) fn reconnecting(canvas: &mut Canvas, session: &Session) -> Option<String> {
    Some(format!("Reconnecting. {}", canvas.clock(session.clocks.time_to_return?)))
}
