//! The numbered menu, and after its entries the nearby games as they come and go.

use futures_util::future::OptionFuture;

use super::{
    console::{Console, Response},
    numbered::{Numbered, Selectable},
    reply::{Reply, normalised},
};
use crate::{
    error::Error,
    flow::{Flow, MenuEntry, Step, remember_screen_reader, screen_reader_question},
    online::Search,
    platform::NearbyGame,
};

pub(crate) async fn choose(console: &mut Console<'_>, flow: &mut Flow) -> Result<Step, Error> {
    console.say("Tic-tac-toe");
    for (number, entry) in (1..).zip(MenuEntry::ALL) {
        let (title, summary) = entry.words();
        console.say(format!("  {number}. {title}: {summary}"));
    }
    let question = format!("Choose 1 to {}, or q to quit:", MenuEntry::ALL.len());
    let (games, search) = (Numbered::after(MenuEntry::ALL.len() as u64), flow.search());
    ask(console, flow, &question, &MenuEntry::ALL, games, search).await
}

/// Offers the nearby games alone, once there are any.
pub(crate) async fn choose_nearby(
    console: &mut Console<'_>,
    flow: &mut Flow,
    mut search: Search,
) -> Result<Step, Error> {
    console.say(Search::INSTEAD);
    console.flush().await?;
    let Some(found) = console.unless_interrupted(search.next()).await? else {
        return Ok(flow.quit());
    };
    let mut games = Numbered::after(0);
    console.say_all(games.update(found?));
    ask(console, flow, "Type a number, or q to quit:", &[], games, Some(search)).await
}

/// Asks for the number of an entry or of a game, while the `search` keeps the games up to date.
async fn ask(
    console: &mut Console<'_>,
    flow: &mut Flow,
    question: &str,
    entries: &[MenuEntry],
    mut games: Numbered<NearbyGame>,
    mut search: Option<Search>,
) -> Result<Step, Error> {
    console.say(question);
    loop {
        console.flush().await?;
        let response = tokio::select! {
            biased;
            response = console.listen(true) => response?,
            Some(found) = OptionFuture::from(search.as_mut().map(Search::next)) => {
                console.say_all(games.update(found?));
                continue;
            }
        };
        let Response::Line(line) = response else { return Ok(flow.quit()) };
        let number = normalised(&line).parse().unwrap_or(0);
        if let Some(game) = games.get(number) {
            return flow.pick(game);
        }
        match (1..).zip(entries).find(|&(own, _)| own == number) {
            Some((_, MenuEntry::ScreenReader)) => {
                let question = screen_reader_question(console.in_words);
                let Some(line) = console.ask(&question).await? else { return Ok(flow.quit()) };
                if Reply::from(line.as_str()) == Reply::Yes {
                    switch_screen_reader(console, flow);
                }
                return Ok(Step::Menu(None));
            }
            Some((_, &entry)) => return flow.open(entry),
            None if line.is_empty() => {}
            None => console.say("Type a number from the list."),
        }
        console.say(question);
    }
}

fn switch_screen_reader(console: &mut Console<'_>, flow: &Flow) {
    console.in_words = !console.in_words;
    if let Err(error) = remember_screen_reader(&*flow.services.memory, console.in_words) {
        console.warn(format!("that is not remembered for next time: {error}"));
    }
    let state = if console.in_words { "on" } else { "off" };
    console.say(format!("Screen reader mode is {state}."));
}

impl Selectable for NearbyGame {
    fn is_same(&self, other: &Self) -> bool {
        self.id == other.id
    }

    fn name(&self) -> String {
        self.title()
    }

    fn description(&self) -> String {
        format!("Nearby, {}: {}", self.title(), self.summary())
    }
}
