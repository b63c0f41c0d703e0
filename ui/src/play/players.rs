//! Who plays a match, and what each of them is called.

use tictactoe_protocol::{
    rules::{BySeat, Match, Score, Seat},
    text::Name,
    tls::Fingerprint,
    wire::MatchInfo,
};
use unicode_width::UnicodeWidthStr;

use crate::text::fitted;

/// The kind of match, as this player takes part in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Online,
    Watch,
    OneKeyboard,
    Computer,
}

impl Mode {
    pub(crate) const fn is_offline(self) -> bool {
        matches!(self, Self::OneKeyboard | Self::Computer)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Players {
    pub(crate) match_id: u64,
    pub(crate) names: BySeat<String>,
    /// The seats that this keyboard plays.
    pub(crate) here: BySeat<bool>,
    /// The opponent's id. Only a player in an online match is told this.
    pub(crate) opponent_key: Option<Fingerprint>,
    /// The names as their players gave them.
    pub(crate) own_names: BySeat<Name>,
    /// What the two had played on this server before this match.
    pub(crate) rivalry: Option<Score>,
    /// What the two had played anywhere, by the record. Without a record, this is the rivalry.
    pub(crate) earlier: Option<Score>,
}

/// What follows the second of two names that look alike.
const SECOND: &str = " (2)";

pub(crate) fn distinct(names: &BySeat<Name>) -> BySeat<String> {
    let mut shown = BySeat::from_fn(|seat| names[seat].shown().to_owned());
    if names[Seat::One].looks_like(&names[Seat::Two]) {
        shown[Seat::Two].push_str(SECOND);
    }
    shown
}

impl Players {
    pub(crate) fn new(info: &MatchInfo, mode: Mode) -> Self {
        Self {
            rivalry: info.rivalry,
            opponent_key: None,
            earlier: info.rivalry,
            match_id: info.id,
            own_names: info.names.clone(),
            names: distinct(&info.names),
            here: BySeat::from_fn(|seat| info.seat == Some(seat) || mode == Mode::OneKeyboard),
        }
    }

    /// The one seat that this keyboard plays, if it plays exactly one.
    pub(crate) fn you(&self) -> Option<Seat> {
        Seat::ALL.into_iter().find(|&seat| self.here[seat] && !self.here[seat.other()])
    }

    /// This match's `score` and all before it, if the two have met before.
    pub(crate) fn all_time(&self, score: Score) -> Option<Score> {
        Some(self.earlier?.saturating_add(score))
    }

    /// A name in exactly `width` columns. One that is cut keeps what tells it from the other name.
    pub(crate) fn fitted_name(&self, seat: Seat, width: usize) -> String {
        let [one, two] = &self.own_names.0;
        let is_cut = self.names[seat].width() > width && width > SECOND.len();
        if is_cut && seat == Seat::Two && one.looks_like(two) {
            return fitted(two.shown(), width - SECOND.len()) + SECOND;
        }
        fitted(&self.names[seat], width)
    }

    /// `Flor [X]`
    pub(crate) fn with_mark(&self, seat: Seat, game: &Match) -> String {
        format!("{} [{}]", self.names[seat], game.mark_of(seat))
    }

    /// `Flor 0, Karla 1, draws 0`
    pub(crate) fn tally(&self, score: Score) -> String {
        let [one, two] = Seat::ALL.map(|seat| format!("{} {}", self.names[seat], score.wins[seat]));
        format!("{one}, {two}, draws {}", score.draws)
    }
}
