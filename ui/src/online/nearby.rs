//! Games on the player's own network: how each is shown, and what choosing it does.

use std::time::Duration;

use serde::Serialize;
use tictactoe_protocol::{
    text::{Address, Name},
    wire::Announcement,
};

use crate::{
    error::Error,
    flow::{Kind, Plan, Setup},
    platform::Services,
};

/// A game that has been announced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NearbyGame {
    /// Counts from 1 in order of arrival, and is never used again in one search.
    pub id: u64,
    /// Where it says that it is.
    pub address: Address,
    /// What it says of itself.
    pub announcement: Announcement,
}

#[derive(Serialize)]
struct JsonRow<'a> {
    name: &'a Name,
    address: String,
    needs_room: bool,
    full: bool,
    dedicated: bool,
}

impl NearbyGame {
    /// How long it takes for all the games that are there to be heard.
    pub const SEARCH_TIME: Duration = Duration::from_secs(2);

    /// `Flor's game`
    pub fn title(&self) -> String {
        let Announcement { name, is_host, .. } = &self.announcement;
        let name = name.shown();
        if *is_host { format!("{name}'s game") } else { name.into() }
    }

    /// What choosing it does, and where: `join at 192.168.1.5`.
    pub fn summary(&self) -> String {
        let action = match self.kind() {
            Kind::Lobby => "server",
            Kind::Watch => "watch",
            _ => "join",
        };
        let code = if self.announcement.needs_room { " with a code" } else { "" };
        match self.address.host() {
            Some(host) if self.address.port() == Address::DEFAULT_PORT => {
                format!("{action}{code} at {host}")
            }
            _ => format!("{action}{code} at {}", self.address),
        }
    }

    /// What `nearby --json` prints.
    pub fn json(games: &[Self]) -> serde_json::Result<String> {
        let rows = games.iter().map(|Self { address, announcement, .. }| JsonRow {
            name: &announcement.name,
            address: address.to_string(),
            needs_room: announcement.needs_room,
            full: announcement.is_full,
            dedicated: !announcement.is_host,
        });
        serde_json::to_string(&Vec::from_iter(rows))
    }

    const fn kind(&self) -> Kind {
        match self.announcement {
            Announcement { is_host: false, .. } => Kind::Lobby,
            Announcement { is_full: true, .. } => Kind::Watch,
            _ => Kind::Join,
        }
    }

    /// The way there. If the game stands in for a `refused` join, that join's name is kept. Its room
    /// code is a secret, and goes only to a game that asks for a code.
    pub(crate) fn setup(
        &self,
        refused: Option<&Plan>,
        services: &Services,
    ) -> Result<Setup, Error> {
        let mut plan = match refused {
            Some(join) if !self.announcement.is_full => join.clone(),
            _ => Plan::new(self.kind()),
        };
        if let Some(address) = plan.address_mut() {
            *address = Some(self.address.clone());
        }
        if let Plan::Join { room, .. } | Plan::Watch { room, .. } = &mut plan {
            *room = refused.and_then(Plan::room).filter(|_| self.announcement.needs_room).cloned();
        }
        Setup::from_nearby(plan, self.announcement.needs_room, services)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{flow::Field, testing::services};

    #[test]
    fn a_room_code_goes_only_to_a_game_that_asks_for_one() {
        let mut join = Plan::new(Kind::Join);
        Field::Room.apply("otter", &mut join).unwrap();
        for (needs_room, is_full) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut announcement = Announcement::new(Name::default());
            announcement.is_host = true;
            announcement.needs_room = needs_room;
            announcement.is_full = is_full;
            let game = NearbyGame { id: 1, address: Address::default(), announcement };
            let setup = game.setup(Some(&join), &services()).unwrap();
            assert_eq!(setup.plan.room().is_some(), needs_room);
        }
    }
}
