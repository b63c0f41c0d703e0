//! Running a tournament: what its organiser is asked and told.

use std::{future::pending, mem};

use tictactoe_protocol::{
    config::Config,
    text::Name,
    tournament::{
        Controls, EntrantId, Listed, MAX_ENTRANTS, Order, Overview, Pairing, Stage, in_points,
    },
};

use super::{STARTED, closing_lines};
use crate::{
    error::Error,
    online::{HostNews, Hosting, Invitation, Wording},
    platform::Services,
};

const WORDING: &Wording = &Wording {
    with_ssh: "To enter, everyone types one of these. ssh needs nothing installed.",
    without_ssh: "To enter, everyone types:",
    elsewhere: "For people who are elsewhere: tictactoe tournament --via RELAY",
};

pub(crate) struct Organiser {
    /// The tournament as it was last told.
    pub(crate) overview: Overview,
    pub(crate) invitation: Invitation,
    hosting: Hosting,
    controls: Controls,
}

pub(crate) enum OrganiserNews {
    Warning(String),
    /// The invitation may have changed.
    Invitation,
    /// The overview has changed, with these sentences to tell of it. The last matters most.
    Changed(Vec<String>),
}

/// Why an order would do nothing.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadOrder {
    #[error("it takes two entrants to start, and nobody is here yet")]
    Nobody,
    #[error("it takes two entrants to start, and only one is here")]
    OnlyOne,
    #[error("it takes two entrants to start, and these have yet to press Enter")]
    NotReady,
    #[error("the tournament is full, so remove someone else first")]
    Full,
    #[error("the tournament has started already")]
    Started,
    #[error("the tournament is not over yet")]
    NotOver,
    #[error("these standings must be saved before another tournament")]
    Unsaved,
}

impl Organiser {
    pub(crate) const QUIT: &str =
        "Quit? The tournament ends now, and open rounds do not count. (y/n)";

    /// Starts the tournament's server, which is announced nearby under `name`.
    pub(crate) async fn open(
        name: Option<Name>,
        config: Config,
        services: &Services,
    ) -> Result<Self, Error> {
        let name = name.or_else(|| "Tournament".parse().ok()).unwrap_or_default();
        let mut hosting = Hosting::start(services, name, config).await?;
        let controls = hosting.host.controls.take();
        let mut controls =
            controls.ok_or_else(|| Error::Host("a tournament cannot be run from here".into()))?;
        controls.overview.mark_changed();
        let mut invitation = Invitation::to_host(&hosting.host);
        invitation.wording = WORDING;
        Ok(Self { overview: Overview::default(), invitation, hosting, controls })
    }

    /// Waits for news. Fails if entrants can never come through the relay. Cancel safe.
    pub(crate) async fn next(&mut self) -> Result<OrganiserNews, Error> {
        tokio::select! {
            biased;
            news = self.hosting.next_news() => match news {
                HostNews::Warning(warning) => Ok(OrganiserNews::Warning(warning.text())),
                HostNews::Invitation(invitation) => {
                    self.hosting.host.reach.borrow().check_relay()?;
                    self.invitation = invitation;
                    self.invitation.wording = WORDING;
                    Ok(OrganiserNews::Invitation)
                }
            },
            Ok(()) = self.controls.overview.changed() => {
                let latest = self.controls.overview.borrow_and_update().clone();
                let before = mem::replace(&mut self.overview, latest);
                Ok(OrganiserNews::Changed(changes(&before, &self.overview)))
            }
            else => pending().await,
        }
    }

    /// What to ask a person before they give `order`, if a slip would cost someone.
    pub(crate) fn question(&self, order: Order) -> Option<String> {
        match order {
            Order::End => Some(
                "End the tournament early? The matches in progress finish and count. (y/n)".into(),
            ),
            Order::CallOff => {
                Some("Go to the podium now? The open rounds do not count. (y/n)".into())
            }
            Order::Remove(id) => {
                Some(format!("Remove {}? (y/n)", with_points(find(self.everyone(), id)?)))
            }
            _ => None,
        }
    }

    pub(crate) fn order(&self, order: Order) -> Result<(), BadOrder> {
        match (order, self.overview.stage, self.present()) {
            (Order::Start, Stage::Gathering, 0) => return Err(BadOrder::Nobody),
            (Order::Start, Stage::Gathering, 1) => return Err(BadOrder::OnlyOne),
            (Order::Start, Stage::Gathering, _) if self.ready() < 2 => {
                return Err(BadOrder::NotReady);
            }
            (Order::Restore(id), ..)
                if self.overview.entrants.len() >= MAX_ENTRANTS
                    && find(self.overview.removed.iter(), id).is_some() =>
            {
                return Err(BadOrder::Full);
            }
            (Order::Again, ..) if self.overview.unsaved.is_some() => return Err(BadOrder::Unsaved),
            (Order::Start, stage, _) if stage != Stage::Gathering => return Err(BadOrder::Started),
            (Order::Again, stage, _) if stage != Stage::Over => return Err(BadOrder::NotOver),
            _ => {}
        }
        // The queue has room for more orders than the tournament has entrants to remove.
        let _ = self.controls.orders.try_send(order);
        Ok(())
    }

    /// The entrant whose name is `name`, or else looks like it. Those who have been removed count too,
    /// so the answer does not depend on which orders have been carried out yet.
    pub(crate) fn named(&self, name: &str) -> Option<EntrantId> {
        let name = name.parse::<Name>().ok()?;
        let alike = self.everyone().filter(|entrant| entrant.placing.name.is_confusable(&name));
        alike.min_by_key(|entrant| entrant.placing.name != name).map(|entrant| entrant.id)
    }

    fn everyone(&self) -> impl Iterator<Item = &Listed> {
        self.overview.entrants.iter().chain(&self.overview.removed)
    }

    /// Those who have been removed, and those whose place waits for one machine alone.
    pub(crate) fn restorable(&self) -> impl Iterator<Item = &Listed> {
        let is_shut_out = |entrant: &&Listed| entrant.is_away && !entrant.is_unclaimed;
        self.overview.removed.iter().chain(self.overview.entrants.iter().filter(is_shut_out))
    }

    /// How many entrants have a connection.
    pub(crate) fn present(&self) -> usize {
        self.overview.entrants.iter().filter(|entrant| !entrant.is_away).count()
    }

    /// How many of those can be paired.
    pub(crate) fn ready(&self) -> usize {
        let is_ready = |entrant: &&Listed| !entrant.is_away && entrant.pairing != Pairing::Paused;
        self.overview.entrants.iter().filter(is_ready).count()
    }

    pub(crate) fn is_over(&self) -> bool {
        self.overview.stage == Stage::Over
    }

    /// Where the standings are kept, and then the standings.
    pub(crate) fn closing_lines(&self) -> Vec<String> {
        lines_to_close(&self.overview)
    }

    /// Ends the tournament at once if it is not over, and returns the closing lines. Fails if the
    /// standings are not saved.
    pub(crate) async fn close(self) -> (Vec<String>, Result<(), Error>) {
        let stopped = self.hosting.host.stop().await;
        (lines_to_close(&self.controls.overview.borrow()), stopped)
    }
}

fn lines_to_close(overview: &Overview) -> Vec<String> {
    let is_saved = overview.unsaved.is_none() && !overview.entrants.is_empty();
    let file = overview.file.iter().filter(|_| is_saved);
    let saved = file.map(|file| format!("The standings are saved in {}", file.display()));
    saved.chain(closing_lines(&overview.placings())).collect()
}

fn find<'a>(entrants: impl IntoIterator<Item = &'a Listed>, id: EntrantId) -> Option<&'a Listed> {
    entrants.into_iter().find(|entrant| entrant.id == id)
}

/// `Flor, with 7 points`
fn with_points(entrant: &Listed) -> String {
    format!("{}, with {}", entrant.placing.name.shown(), in_points(entrant.placing.points))
}

fn changes(before: &Overview, now: &Overview) -> Vec<String> {
    let mut lines = Vec::new();
    if before.is_closed != now.is_closed {
        lines.push(if now.is_closed { "Entry is closed." } else { "Entry is open." }.into());
    }
    let mut entrants = Vec::from_iter(&now.entrants);
    entrants.sort_by_key(|entrant| entrant.id);
    lines.extend(entrants.iter().filter_map(|now| arrival(find(&before.entrants, now.id), now)));
    match (before.stage, now.stage) {
        (Stage::Gathering, Stage::Running(_)) => lines.push(STARTED.into()),
        (Stage::Running(_), Stage::Finishing) => {
            lines.push("The last matches are being played.".into())
        }
        (Stage::Over, Stage::Gathering) => lines.push("The next tournament is gathering.".into()),
        _ => {}
    }
    let removed = now.removed.iter().filter(|entrant| find(&before.removed, entrant.id).is_none());
    lines.extend(removed.map(|entrant| format!("Removed {}.", with_points(entrant))));
    if let (None, Some(cause)) = (&before.unsaved, &now.unsaved) {
        lines.push(format!("The standings cannot be saved: {cause}."));
    }
    lines
}

/// The news of an entrant's place, if there is any.
fn arrival(before: Option<&Listed>, now: &Listed) -> Option<String> {
    let name = now.placing.name.shown();
    match (before.map(|before| before.is_unclaimed), now.is_unclaimed) {
        (None | Some(false), true) => Some(format!(
            "There is a place for {}. It goes to the next of that name.",
            with_points(now)
        )),
        (Some(true), false) => {
            Some(format!("The place of {}, has been claimed.", with_points(now)))
        }
        (None, false) => Some(format!("{name} entered.")),
        _ => (before?.returns != now.returns).then(|| format!("{name} is back.")),
    }
}
