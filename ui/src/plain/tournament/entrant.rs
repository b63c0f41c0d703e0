//! An entrant, who plays one match after another and is told where they stand in between.

use std::time::Duration;

use futures_util::future::OptionFuture;
use tictactoe_protocol::wire::{Pairing, Stage};
use tokio::time::{Instant, sleep_until};

use crate::{
    error::Error,
    flow::{EntryPlan, Flow, Leave, Organiser, closing_lines},
    online::{Entry, EntryNews, Table, time_left},
    plain::{
        console::{Console, Heard},
        figures, play,
        reply::Reply,
    },
    play::{Mode, Notice},
};

const READY: &str = "Ready? Press Enter.";
/// A match and the tournament have a connection each, so either may tell of the match's end first.
const LAST_VIEW_TIME: Duration = Duration::from_secs(2);

pub(in crate::plain) async fn run(
    console: &mut Console<'_>,
    flow: &mut Flow,
    plan: EntryPlan,
) -> Result<(), Error> {
    let mut entrant = Entrant {
        entry: plan.enter(&flow.services)?,
        give_up_at: None,
        table: None,
        is_asked: false,
    };
    let mut last_told = None;
    while entrant.entry.stage != Stage::Over && !flow.is_leaving() {
        match entrant.table.take() {
            Some(table) if last_told != Some(table.id) => {
                entrant.give_up_at = None;
                if play::run_paired(console, flow, plan.match_at(table), &mut entrant).await? {
                    last_told = Some(table.id);
                }
                // Otherwise the news of the match's end is yet to come, and brings the standing with it.
                if entrant.entry.pairing() == Pairing::Free && entrant.entry.stage != Stage::Over {
                    console.say(entrant.standing());
                }
            }
            _ => entrant.wait(console, flow).await?,
        }
    }
    if entrant.entry.stage == Stage::Over {
        for line in closing_lines(&entrant.entry.standings) {
            console.say(line);
        }
    }
    Ok(())
}

pub(in crate::plain) struct Entrant {
    entry: Entry,
    /// When to stop waiting for the last view of a match that the tournament has moved on from.
    give_up_at: Option<Instant>,
    /// The match to go to.
    table: Option<Table>,
    /// Whether the entrant has been asked if they are ready, and has not answered.
    is_asked: bool,
}

impl Entrant {
    /// Deals with one thing that happens between matches.
    async fn wait(&mut self, console: &mut Console<'_>, flow: &mut Flow) -> Result<(), Error> {
        if self.is_asked != self.entry.is_paused() {
            self.is_asked = !self.is_asked;
            if self.is_asked {
                console.ring();
                console.say(READY);
            }
        }
        console.flush().await?;
        let is_first = self.entry.part.is_none();
        let wants_line = self.is_asked || console.is_live();
        tokio::select! {
            biased;
            news = self.entry.next() => {
                let news = news?;
                if is_first && let Some(&EntryNews::Admitted(key)) = news.first() {
                    console.say(figures::instructions(Mode::Online));
                    if !console.in_words {
                        console.say(Notice::Connected(key).line(None).unwrap_or_default());
                    }
                    if let Some(name) = flow.neutral_name() {
                        console.say(figures::neutral_name(name));
                    }
                }
                self.take(console, &news);
                if news.contains(&EntryNews::Lost) {
                    console.say(Notice::Reconnecting.line(None).unwrap_or_default());
                } else if news.contains(&EntryNews::Unpaired) {
                    console.say(self.standing());
                }
            }
            heard = console.listen(wants_line) => match heard? {
                Heard::Quit | Heard::Stop => flow.leave(Leave::Quit),
                Heard::Line(_) if self.is_asked => self.entry.say_ready(),
                Heard::Line(line) if Reply::from(line.as_str()) == Reply::Empty => {}
                Heard::Line(_) => console.say(format!("{} Type q to leave.", self.standing())),
            },
        }
        Ok(())
    }

    /// Waits for news during a match. There is none once the match is not worth waiting for.
    /// Cancelling the wait loses nothing.
    pub(in crate::plain) async fn next_in_match(
        &mut self,
    ) -> Result<Option<Vec<EntryNews>>, Error> {
        let before = self.entry.pairing();
        let news = tokio::select! {
            biased;
            news = self.entry.next() => news?,
            Some(()) = OptionFuture::from(self.give_up_at.map(sleep_until)) => return Ok(None),
        };
        if self.entry.pairing() != before || self.entry.stage == Stage::Over {
            self.give_up_at.get_or_insert(Instant::now() + LAST_VIEW_TIME);
        }
        Ok(Some(news))
    }

    pub(in crate::plain) fn take(&mut self, console: &mut Console<'_>, news: &[EntryNews]) {
        for &news in news {
            match news {
                EntryNews::Admitted(_) => console.say("You are in the tournament."),
                EntryNews::Started => console.say(Organiser::STARTED),
                EntryNews::Paired(table) => self.table = Some(table),
                EntryNews::Unpaired | EntryNews::Paused => self.table = None,
                EntryNews::Lost | EntryNews::Over => {}
            }
        }
    }

    pub(in crate::plain) fn standing(&self) -> String {
        let place = self.entry.place().unwrap_or_default();
        match self.entry.stage {
            Stage::Gathering => "Waiting for the organiser to start.".into(),
            Stage::Running(_) => {
                format!("{place}. {}.", time_left(self.entry.stage, Instant::now()))
            }
            Stage::Finishing | Stage::Over => {
                format!("{place}. The last matches are being played.")
            }
        }
    }
}
