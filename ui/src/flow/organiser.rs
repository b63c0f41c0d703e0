//! Running a tournament, as both front ends do it.

use std::{future::pending, mem};

use tictactoe_protocol::{
    config::Config,
    text::Name,
    wire::{Placing, Stage},
};

use crate::{
    error::Error,
    online::{HostNews, Hosting, Invitation},
    platform::{Desk, Order, Overview, Services},
};

pub(crate) struct Organiser {
    /// The tournament as it was last told.
    pub(crate) overview: Overview,
    hosting: Hosting,
    desk: Desk,
}

pub(crate) enum OrganiserNews {
    Host(HostNews),
    /// The overview has changed, with these sentences to tell of it.
    Changed(Vec<String>),
}

/// Why the clock cannot start.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CannotStart {
    #[error("it takes two entrants to start, and nobody is here yet")]
    Nobody,
    #[error("it takes two entrants to start, and only one is here")]
    OnlyOne,
    #[error("the tournament has started already")]
    Started,
}

impl Organiser {
    pub(crate) const STARTED: &str = "Tournament started.";
    pub(crate) const QUIT: &str =
        "Quit? The tournament ends now, and open rounds do not count. (y/n)";

    /// The tournament is announced nearby under `name`.
    pub(crate) async fn open(
        name: Option<Name>,
        config: Config,
        services: &Services,
    ) -> Result<Self, Error> {
        let name = name.or_else(|| "Tournament".parse().ok()).unwrap_or_default();
        let mut hosting = Hosting::start(services, name, config).await?;
        let desk = hosting.host.desk.take();
        let desk =
            desk.ok_or_else(|| Error::Host("a tournament cannot be run from here".into()))?;
        Ok(Self { overview: Overview::default(), hosting, desk })
    }

    pub(crate) fn invitation(&self) -> Invitation {
        Invitation::to_host(&self.hosting.host)
    }

    /// Fails if entrants can never come through the relay. Cancelling the wait loses nothing.
    pub(crate) async fn next(&mut self) -> Result<OrganiserNews, Error> {
        tokio::select! {
            biased;
            news = self.hosting.next_news() => {
                self.hosting.host.reach.borrow().check_relay()?;
                Ok(OrganiserNews::Host(news))
            }
            Ok(()) = self.desk.overview.changed() => {
                let latest = self.desk.overview.borrow_and_update().clone();
                let before = mem::replace(&mut self.overview, latest);
                Ok(OrganiserNews::Changed(changes(&before, &self.overview)))
            }
            else => pending().await,
        }
    }

    pub(crate) fn start(&self) -> Result<(), CannotStart> {
        if self.overview.stage != Stage::Gathering {
            return Err(CannotStart::Started);
        }
        match self.present() {
            0 => Err(CannotStart::Nobody),
            1 => Err(CannotStart::OnlyOne),
            _ => {
                self.order(Order::Start);
                Ok(())
            }
        }
    }

    pub(crate) fn order(&self, order: Order) {
        // The queue has room for more orders than the tournament has entrants to remove.
        let _ = self.desk.orders.try_send(order);
    }

    /// How many entrants have a connection.
    pub(crate) fn present(&self) -> usize {
        self.overview.entrants.iter().filter(|entrant| !entrant.is_away).count()
    }

    pub(crate) fn is_over(&self) -> bool {
        self.overview.stage == Stage::Over
    }

    pub(crate) fn standings(&self) -> Vec<Placing> {
        placings(&self.overview)
    }

    /// Whether anyone has a full screen over SSH, which closing the tournament would end.
    pub(crate) fn has_screens(&self) -> bool {
        !self.desk.screens.is_closed()
    }

    pub(crate) async fn until_no_screens(&self) {
        self.desk.screens.closed().await;
    }

    /// Ends the tournament at once if it is not over, and returns the final standings.
    pub(crate) async fn close(self) -> (Vec<Placing>, Result<(), Error>) {
        let stopped = self.hosting.host.stop().await;
        (placings(&self.desk.overview.borrow()), stopped)
    }
}

fn placings(overview: &Overview) -> Vec<Placing> {
    overview.entrants.iter().map(|entrant| entrant.placing.clone()).collect()
}

/// The fixed lines that close a tournament.
pub(crate) fn closing_lines(standings: &[Placing]) -> Vec<String> {
    ["Tournament over.".into()]
        .into_iter()
        .chain(standings.iter().map(Placing::to_string))
        .collect()
}

fn changes(before: &Overview, now: &Overview) -> Vec<String> {
    let mut entrants = Vec::from_iter(&now.entrants);
    entrants.sort_by_key(|entrant| entrant.id);
    let mut lines = Vec::new();
    for entrant in entrants {
        let name = entrant.placing.name.shown();
        match before.entrants.iter().find(|known| known.id == entrant.id) {
            None => lines.push(format!("{name} entered.")),
            Some(known) if known.returns != entrant.returns => {
                lines.push(format!("{name} is back."))
            }
            Some(_) => {}
        }
    }
    if before.is_closed != now.is_closed {
        lines.push(if now.is_closed { "Entry is closed." } else { "Entry is open." }.into());
    }
    match (before.stage, now.stage) {
        (Stage::Gathering, Stage::Running(_)) => lines.push(Organiser::STARTED.into()),
        (Stage::Running(_), Stage::Finishing) => {
            lines.push("The last matches are being played.".into())
        }
        _ => {}
    }
    if let (None, Some(cause)) = (&before.unsaved, &now.unsaved) {
        lines.push(format!("The standings cannot be saved: {cause}."));
    }
    lines
}
