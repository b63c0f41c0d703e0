//! Where an entrant stands, what they are asked, and what is news to them.

use std::fmt;

use tictactoe_protocol::{
    tls::Fingerprint,
    tournament::{Pairing, Part, Placing, Stage, in_points},
};
use tokio::time::Instant;

use crate::tournament::time_left;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Situation {
    pub(crate) state: EntryState,
    /// Known once the tournament has let the entrant in.
    pub(crate) server_key: Option<Fingerprint>,
    pub(crate) stage: Stage<Instant>,
    pub(crate) part: Option<Part>,
    /// The top of the table, and at the end all of it.
    pub(crate) standings: Vec<Placing>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum EntryState {
    #[default]
    Connecting,
    /// The tournament wants to know whether the player is this entrant.
    Asked(Placing),
    Admitted,
    Reconnecting,
    /// The connection has ended after the tournament did.
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryQuestion<'a> {
    /// Whether the player is this entrant, who has their name. It takes a yes or a no.
    IsThatYou(&'a Placing),
    /// Whether the entrant is ready to be paired. It takes any answer for a yes.
    Ready,
}

/// A step in an entrant's way through the tournament. Each front end shows it in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryNotice {
    /// The server with this key has let the entrant in for the first time.
    Connected(Fingerprint),
    /// The entrant is in: at first, after a drop, or for the next tournament.
    Admitted,
    Reconnecting,
    Started,
    Over,
    /// The entrant has begun to wait for an opponent.
    Free,
    /// There is a new question.
    Asked,
    /// Someone has been taken off the list.
    Removal,
}

impl Situation {
    /// What has happened since `before`, in the order in which to tell it.
    pub(super) fn notices_since(&self, before: &Self) -> Vec<EntryNotice> {
        use EntryState::{Admitted, Reconnecting};

        let (was_over, is_over) = (before.stage == Stage::Over, self.stage == Stage::Over);
        let has_come =
            self.state == Admitted && (before.state != Admitted || (was_over && !is_over));
        let is_free = self.pairing() == Pairing::Free && !is_over;
        let entrants = |situation: &Self| situation.part.unwrap_or_default().entrants;
        let steps = [
            (EntryNotice::Admitted, has_come),
            (EntryNotice::Reconnecting, before.state == Admitted && self.state == Reconnecting),
            (EntryNotice::Started, self.is_under_way() && !before.is_under_way()),
            (EntryNotice::Over, is_over && !was_over),
            (EntryNotice::Free, is_free && (has_come || before.pairing() != Pairing::Free)),
            (EntryNotice::Asked, self.question().is_some() && self.question() != before.question()),
            (EntryNotice::Removal, entrants(self) < entrants(before)),
        ];
        let new_key = self.server_key.filter(|_| before.server_key.is_none());
        let steps = steps.into_iter().filter_map(|(notice, is_new)| is_new.then_some(notice));
        new_key.map(EntryNotice::Connected).into_iter().chain(steps).collect()
    }

    /// Whether play has begun. A first match may come ahead of the news of the start.
    fn is_under_way(&self) -> bool {
        matches!(self.stage, Stage::Running(_) | Stage::Finishing)
            || matches!(self.pairing(), Pairing::Paired(_))
    }
    pub(crate) fn pairing(&self) -> Pairing {
        self.part.unwrap_or_default().pairing
    }

    pub(crate) fn question(&self) -> Option<EntryQuestion<'_>> {
        match (&self.state, self.stage, self.pairing()) {
            (EntryState::Asked(entrant), ..) => Some(EntryQuestion::IsThatYou(entrant)),
            (EntryState::Admitted, Stage::Gathering | Stage::Running(_), Pairing::Paused) => {
                Some(EntryQuestion::Ready)
            }
            _ => None,
        }
    }

    /// `Place 2 of 12, 7 points`
    pub(crate) fn place(&self) -> String {
        let Part { rank, entrants, points, .. } = self.part.unwrap_or_default();
        format!("Place {rank} of {entrants}, {}", in_points(points))
    }

    /// The entrant's place, and how far the tournament has come.
    pub(crate) fn summary(&self) -> String {
        match self.stage {
            Stage::Gathering => "Waiting for the organiser to start.".into(),
            Stage::Running(_) => {
                format!("{}. {}.", self.place(), time_left(self.stage, Instant::now()))
            }
            Stage::Finishing => format!("{}. The last matches are being played.", self.place()),
            Stage::Over if self.state == EntryState::Closed => {
                "The organiser has gone. If they go on, run the same command.".into()
            }
            Stage::Over => "Stay, in case the organiser starts another.".into(),
        }
    }
}

impl fmt::Display for EntryQuestion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::IsThatYou(Placing { name, points, .. }) = self else {
            return f.write_str("Ready? Press Enter.");
        };
        let (name, points) = (name.shown(), in_points(*points));
        write!(f, "{name} is in this tournament already, with {points}.\nIs that you? (y/n)")
    }
}
