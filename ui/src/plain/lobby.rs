//! The lobby in lines: the list once, and then what changes.

use std::mem;

use tictactoe_protocol::{
    rules::Seat,
    wire::{Rejection, Standing},
};

use super::{
    console::{Console, Response},
    numbered::{Numbered, Selectable},
    reply::normalised,
};
use crate::{
    error::Error,
    flow::{Flow, LobbyChoice, LobbyKey, LobbyVisit, Step},
    online::{Listing, LobbyEvent, LobbyLink, Row, fetch_scores},
    platform::Services,
    play::Mode,
    record::in_words,
    text::listed_name,
};

const QUESTION: &str = "Type a number, p to play anyone, w to wait here, r for a room, c for the computer, \
    o for one keyboard, s for scores, n to change your name, Enter for the list, or q to quit:";

pub(crate) async fn choose(
    console: &mut Console<'_>,
    flow: &mut Flow,
    visit: &LobbyVisit,
) -> Result<Step, Error> {
    let mut link = visit.follow(&flow.services);
    let listing = match first_listing(console, &mut link).await {
        Ok(Some(listing)) => listing,
        Ok(None) => return Ok(flow.quit()),
        Err(error) => return Ok(flow.finish(Err(error))),
    };
    if let Some(step) = flow.arrive(&listing) {
        return Ok(step);
    }
    for notice in flow.take_notices(Mode::Online) {
        console.tell(notice, None);
    }
    match follow(console, link, listing).await {
        Ok(Some(choice)) => flow.choose(visit, choice),
        Ok(None) => Ok(flow.quit()),
        Err(error) => Ok(flow.finish(Err(error))),
    }
}

/// Prints `lobby --json`. That is the health check, so it fails while the server cannot save results.
pub(crate) async fn print(
    console: &mut Console<'_>,
    services: &Services,
    visit: &LobbyVisit,
) -> Result<(), Error> {
    let Some(listing) = first_listing(console, &mut visit.follow(services)).await? else {
        return Ok(());
    };
    console.say(listing.json());
    match console.unless_interrupted(fetch_scores(visit.server.dialer(services), 1)).await? {
        Some(Err(error @ Error::Rejected(Rejection::NoScores))) => Err(error),
        // Any other refusal says nothing of the store: a host in a room refuses all strangers.
        _ => Ok(()),
    }
}

/// Tells the lobby's changes until the player chooses. Returns `None` if they quit instead.
async fn follow(
    console: &mut Console<'_>,
    mut link: LobbyLink,
    listing: Listing,
) -> Result<Option<LobbyChoice>, Error> {
    let in_words = console.in_words;
    let mut lobby = LobbyLines { listing: Listing::default(), rows: Numbered::after(0), in_words };
    lobby.update(listing);
    console.say(if lobby.in_words { lobby.seats() } else { lobby.whole() });
    console.say(QUESTION);
    loop {
        console.flush().await?;
        tokio::select! {
            biased;
            response = console.listen(true) => {
                let Response::Line(line) = response? else { return Ok(None) };
                if let Some(choice) = lobby.interpret(console, &line) {
                    return Ok(Some(choice));
                }
                console.say(QUESTION);
            }
            event = link.next() => match event? {
                LobbyEvent::Lost => console.say("Reconnecting."),
                LobbyEvent::Listing(listing) => console.say_all(lobby.update(listing)),
            },
        }
    }
}

/// Waits for the first list. Returns `None` if the player interrupts the wait.
async fn first_listing(
    console: &mut Console<'_>,
    link: &mut LobbyLink,
) -> Result<Option<Listing>, Error> {
    loop {
        console.flush().await?;
        let Some(event) = console.unless_interrupted(link.next()).await? else { return Ok(None) };
        match event? {
            LobbyEvent::Listing(listing) => return Ok(Some(listing)),
            LobbyEvent::Lost => console.say("Reconnecting."),
        }
    }
}

/// The lobby as the player has been told it.
struct LobbyLines {
    listing: Listing,
    rows: Numbered<Row>,
    /// Whether a screen reader listens. Speech is slow, so only the seats are then said unasked.
    in_words: bool,
}

impl LobbyLines {
    /// Takes a new listing, and returns the lines that say what has changed.
    fn update(&mut self, listing: Listing) -> Vec<String> {
        let mut lines = self.rows.update(listing.rows.clone());
        let before = mem::replace(&mut self.listing, listing);
        if before.status.players != self.listing.status.players {
            lines.push(self.headcount());
        }
        if before.top != self.listing.top {
            lines.extend(self.leaderboard());
        }
        if self.in_words {
            let is_new = |row: &Row| !before.rows.iter().any(|old| old.is_same(row));
            let new_seats = self.rows.lines().filter(|(row, _)| row.is_seat() && is_new(row));
            return new_seats.map(|(_, line)| line).collect();
        }
        lines
    }

    fn whole(&self) -> String {
        [self.list(|_| true), self.leaderboard()].concat().join("\n")
    }

    fn seats(&self) -> String {
        self.list(Row::is_seat).join("\n")
    }

    fn list(&self, is_wanted: fn(&Row) -> bool) -> Vec<String> {
        let mut lines = vec![self.headcount()];
        if self.listing.is_taken() {
            lines.push(Listing::TAKEN.into());
        } else if self.listing.first_waiting().is_none() {
            lines.push("Nobody is waiting for an opponent.".into());
        }
        let mut heading = "";
        for (row, line) in self.rows.lines().filter(|(row, _)| is_wanted(row)) {
            if heading != row.heading() {
                heading = row.heading();
                lines.push(format!("{heading}:"));
            }
            lines.push(line);
        }
        lines
    }

    fn headcount(&self) -> String {
        format!("Lobby: {} here.", self.listing.status.players)
    }

    fn leaderboard(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if !self.listing.top.is_empty() {
            lines.push("Leaderboard:".into());
        }
        for Standing { id, name, wins, draws, losses, .. } in &self.listing.top {
            let name = listed_name(name, *id);
            lines.push(format!("  {name}: {}", in_words([wins, draws, losses])));
        }
        lines
    }

    /// The choice that `line` makes. Any other line is answered here.
    fn interpret(&self, console: &mut Console<'_>, line: &str) -> Option<LobbyChoice> {
        let line = normalised(line);
        for (key, letter, word, _) in LobbyKey::ALL {
            if line == word || line.chars().eq([letter]) {
                return Some(LobbyChoice::Key(key));
            }
        }
        if let "" | "help" | "?" = line.as_str() {
            console.say(self.whole());
            return None;
        }
        let number = line.parse().ok()?;
        let row = self.rows.get(number).cloned();
        if row.is_none() {
            console.say(format!("There is no number {number}."));
        }
        row.map(LobbyChoice::Row)
    }
}

impl Selectable for Row {
    /// An open seat that has become a match is another choice, and gets another number.
    fn is_same(&self, other: &Self) -> bool {
        self.key() == other.key()
    }

    fn name(&self) -> String {
        self.action()
    }

    fn description(&self) -> String {
        let mut detail = self.detail();
        if let Self::Live(live) = self {
            let wins = live.score.wins;
            detail = format!("{} to {}, {detail}", wins[Seat::One], wins[Seat::Two]);
        }
        format!("{} ({detail})", self.action())
    }
}
