//! The numbered menu, and after its entries the nearby games as they come and go. A number always
//! means the same game, so one that was read a moment ago cannot choose another.

use tokio::time::timeout;

use super::Console;
use crate::{
    error::Error,
    flow::{Kind, Plan, Setup},
    online::{NearbyGame, Search},
    platform::{Services, half_width},
};

/// Returns `None` if the player quits instead of choosing.
pub(super) async fn choose(
    console: &mut Console<'_>,
    services: &Services,
) -> Result<Option<Setup>, Error> {
    console.say("Tic-tac-toe");
    for (number, kind) in (1..).zip(Kind::ALL) {
        console.say(format!("  {number}. {}: {}", kind.title(), kind.summary()));
    }
    // A script's numbers must not depend on who else is on the network.
    let search = if console.can_converse() { Search::start(&*services.network) } else { None };
    let question = format!("Choose 1 to {}, or q to quit:", Kind::ALL.len());
    let menu = Menu { entries: &Kind::ALL, search, games: vec![], refused: None };
    menu.ask(console, &question, services).await
}

/// Offers nearby games in place of a `plan` that has failed. With none to offer, the `error` stands.
pub(super) async fn instead_of(
    console: &mut Console<'_>,
    plan: &Plan,
    error: Error,
    services: &Services,
) -> Result<Option<Setup>, Error> {
    if !console.can_converse() {
        return Err(error);
    }
    let Some(mut search) = Search::after(plan, &error, &*services.network) else {
        return Err(error);
    };
    console.say(Search::INSTEAD);
    console.flush().await?;
    let games = tokio::select! {
        games = timeout(NearbyGame::SEARCH_TIME, search.next()) => games.map_err(|_| error)?,
        interrupt = console.listen(false) => return interrupt.map(|_| None),
    };
    let mut menu = Menu { entries: &[], search: Some(search), games: vec![], refused: Some(plan) };
    menu.update(console, games);
    menu.ask(console, "Type a number, or q to quit:", services).await
}

struct Menu<'a> {
    entries: &'a [Kind],
    search: Option<Search>,
    games: Vec<NearbyGame>,
    /// The `join` that the games stand in for.
    refused: Option<&'a Plan>,
}

impl Menu<'_> {
    async fn ask(
        mut self,
        console: &mut Console<'_>,
        question: &str,
        services: &Services,
    ) -> Result<Option<Setup>, Error> {
        console.say(question);
        loop {
            console.flush().await?;
            let line = tokio::select! {
                biased;
                line = console.listen(true) => line?,
                Some(games) = async { Some(self.search.as_mut()?.next().await) } => {
                    self.update(console, games);
                    continue;
                }
            };
            let Some(line) = line else { return Ok(None) };
            let number = line.chars().map(half_width).collect::<String>().parse().unwrap_or(0);
            if let Some((_, &kind)) = (1..).zip(self.entries).find(|&(own, _)| own == number) {
                return Ok(Some(Setup::from_menu(kind, &*services.memory)?));
            }
            if let Some(game) = self.games.iter().find(|game| self.number(game) == number) {
                return Ok(Some(game.setup(self.refused, services)?));
            }
            if !line.is_empty() {
                console.say(self.refusal());
            }
            console.say(question);
        }
    }

    fn update(&mut self, console: &mut Console<'_>, games: Vec<NearbyGame>) {
        for old in self.games.iter().filter(|old| games.iter().all(|game| game.id != old.id)) {
            console.say(format!("  Gone: {}, {}", self.number(old), old.title()));
        }
        for game in games.iter().filter(|game| !self.games.contains(game)) {
            let (number, title) = (self.number(game), game.title());
            console.say(format!("  {number}. Nearby, {title}: {}", game.summary()));
        }
        self.games = games;
    }

    const fn number(&self, game: &NearbyGame) -> u64 {
        self.entries.len() as u64 + game.id
    }

    fn refusal(&self) -> String {
        if self.games.is_empty() && !self.entries.is_empty() {
            format!("Type 1 to {}.", self.entries.len())
        } else {
            "Type a number from the list.".into()
        }
    }
}
