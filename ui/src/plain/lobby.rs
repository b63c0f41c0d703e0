//! The lobby in lines: the list once, then what changes. A number always means the same row, so
//! one that was read a moment ago cannot choose another.

use std::mem::discriminant;

use tictactoe_protocol::{
    rules::Seat,
    wire::{Rejection, Wish},
};

use super::Console;
use crate::{
    error::Error,
    flow::{Kind, Launcher, Plan, Setup},
    online::{Listing, LobbyEvent, Row},
    platform::{Services, half_width},
    play::in_words,
};

const QUESTION: &str = "Type a number, w to wait here, r for a room, c for the computer, Enter for the list, or q to quit:";

/// Returns what the player has chosen, or `None` if there is nothing more to do.
pub(super) async fn choose(
    console: &mut Console<'_>,
    launcher: &Launcher,
    services: &Services,
) -> Result<Option<Setup>, Error> {
    let (lobby, mut link) = (&launcher.plan, launcher.follow_lobby());
    let mut shown: Option<Numbered> = None;
    loop {
        console.flush().await?;
        tokio::select! {
            biased;
            line = console.listen(shown.is_some()) => {
                let (Some(line), Some(shown)) = (line?, &shown) else { return Ok(None) };
                if let Some(plan) = shown.interpret(console, &line, lobby) {
                    return Ok(Some(Setup::from_lobby(plan, services, console.input_is_terminal)?));
                }
                console.say(QUESTION);
            }
            event = link.next() => match (event?, &mut shown) {
                (LobbyEvent::Lost, _) => console.say("Reconnecting."),
                (LobbyEvent::Listing(listing), _) if matches!(lobby, Plan::Lobby { json: true, .. }) => {
                    console.say(listing.json().map_err(|error| Error::Output(error.into()))?);
                    drop(link);
                    return check_scores(console, launcher).await.map(|()| None);
                }
                (LobbyEvent::Listing(listing), Some(shown)) => shown.update(listing).iter().for_each(|line| console.say(line)),
                (LobbyEvent::Listing(listing), None) => {
                    let numbered = shown.insert(Numbered::default());
                    numbered.update(listing);
                    console.say(format!("{}\n{QUESTION}", numbered.whole()));
                }
            },
        }
    }
}

/// `lobby --json` is the health check, so it fails while the server cannot save results.
async fn check_scores(console: &mut Console<'_>, launcher: &Launcher) -> Result<(), Error> {
    tokio::select! {
        scores = launcher.leaderboard(1) => match scores {
            Err(error @ Error::Rejected(Rejection::NoScores)) => Err(error),
            // Any other refusal says nothing of the store: a host in a room refuses all strangers.
            _ => Ok(()),
        },
        interrupt = console.listen(false) => interrupt.map(drop),
    }
}

#[derive(Default)]
struct Numbered {
    listing: Listing,
    /// One for each of its rows.
    numbers: Vec<u64>,
    last_number: u64,
}

impl Numbered {
    /// Returns the lines that say what has changed.
    fn update(&mut self, listing: Listing) -> Vec<String> {
        // An open seat that has become a match is another choice, and gets another number.
        let is_same = |one: &Row, other: &Row| {
            one.id() == other.id() && discriminant(one) == discriminant(other)
        };
        let before = || self.numbers.iter().zip(&self.listing.rows);
        let gone = before().filter(|(_, old)| !listing.rows.iter().any(|row| is_same(old, row)));
        let mut lines: Vec<_> =
            gone.map(|(number, old)| format!("  Gone: {number}, {}", old.action())).collect();
        let mut numbers = Vec::new();
        for row in &listing.rows {
            let known = before().find(|(_, old)| is_same(old, row));
            let number = known.map_or_else(
                || {
                    self.last_number += 1;
                    self.last_number
                },
                |(&number, _)| number,
            );
            if known.is_none_or(|(_, old)| line(number, old) != line(number, row)) {
                lines.push(line(number, row));
            }
            numbers.push(number);
        }
        if listing.status.players != self.listing.status.players {
            lines.push(format!("Lobby: {} here.", listing.status.players));
        }
        if listing.top != self.listing.top {
            lines.extend(leaderboard(&listing));
        }
        (self.listing, self.numbers) = (listing, numbers);
        lines
    }

    fn whole(&self) -> String {
        let (mut lines, mut heading) =
            (vec![format!("Lobby: {} here.", self.listing.status.players)], "");
        if self.listing.first_waiting().is_none() {
            lines.push("Nobody is waiting for an opponent.".into());
        }
        for (&number, row) in self.numbers.iter().zip(&self.listing.rows) {
            if heading != row.heading() {
                heading = row.heading();
                lines.push(format!("{heading}:"));
            }
            lines.push(line(number, row));
        }
        lines.extend(leaderboard(&self.listing));
        lines.join("\n")
    }

    /// The plan that `typed` chooses. Anything else is answered here.
    fn interpret(&self, console: &mut Console<'_>, typed: &str, lobby: &Plan) -> Option<Plan> {
        let typed = typed.chars().map(half_width).collect::<String>().to_ascii_lowercase();
        match (typed.as_str(), typed.parse::<u64>()) {
            ("w" | "wait", _) => return Some(lobby.for_lobby_wish(Wish::Wait)),
            ("r" | "room", _) => return Some(lobby.for_lobby_choice(Kind::Join)),
            ("c" | "computer", _) => return Some(lobby.for_lobby_choice(Kind::Computer)),
            ("" | "help" | "?", _) => console.say(self.whole()),
            (_, Ok(number)) => match self.numbers.iter().position(|&known| known == number) {
                Some(index) => {
                    return Some(lobby.for_lobby_row(&self.listing.rows[index]));
                }
                None if (1..=self.last_number).contains(&number) => {
                    console.say(format!("Number {number} is gone."))
                }
                None => console.say(format!("There is no number {number}.")),
            },
            _ => {}
        }
        None
    }
}

fn leaderboard(listing: &Listing) -> impl Iterator<Item = String> {
    let rows = listing.top.iter().map(|top| {
        format!("  {}: {}", top.name.shown(), in_words([top.wins, top.draws, top.losses]))
    });
    listing.top.first().map(|_| "Leaderboard:".into()).into_iter().chain(rows)
}

fn line(number: u64, row: &Row) -> String {
    let score = match row {
        Row::Live(live) => {
            format!("{} to {}, ", live.score.wins[Seat::One], live.score.wins[Seat::Two])
        }
        _ => String::new(),
    };
    format!("  {number}. {} ({score}{})", row.action(), row.detail())
}
