//! An entrant, who plays one match after another and is told where they stand in between.

use tictactoe_protocol::wire::{Pairing, Stage};
use tokio::time::Instant;

use crate::{
    error::Error,
    flow::{Flow, Join, Leave, Organiser, closing_lines},
    online::{Entry, EntryNews, Table, time_left},
    plain::{
        console::{Console, Response},
        figures, play,
        reply::Reply,
    },
    play::{Mode, Notice},
};

const READY: &str = "Ready? Press Enter.";

pub(in crate::plain) async fn run(
    console: &mut Console<'_>,
    flow: &mut Flow,
    plan: Join,
) -> Result<(), Error> {
    let mut entrant = Entrant { entry: plan.enter(&flow.services)?, is_asked: false };
    while entrant.entry.stage != Stage::Over && !flow.is_leaving() {
        if let Some(table) = entrant.wait(console, flow).await? {
            play::run_paired(console, flow, plan.match_at(table), &mut entrant).await?;
            // Otherwise the news of the match's end is yet to come, and brings the standing with it.
            if entrant.entry.pairing() == Pairing::Free && entrant.entry.stage != Stage::Over {
                console.say(entrant.standing());
            }
        }
    }
    if entrant.entry.stage == Stage::Over {
        for line in closing_lines(&entrant.entry.standings) {
            console.say(line);
        }
    }
    entrant.entry.leave().await;
    Ok(())
}

pub(in crate::plain) struct Entrant {
    pub(in crate::plain) entry: Entry,
    /// Whether the entrant has been asked if they are ready, and has not answered.
    is_asked: bool,
}

impl Entrant {
    /// Deals with one thing that happens between matches. Returns the match to go to, if that is it.
    async fn wait(
        &mut self,
        console: &mut Console<'_>,
        flow: &mut Flow,
    ) -> Result<Option<Table>, Error> {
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
                if let [EntryNews::Paired(table)] = news[..] {
                    return Ok(Some(table));
                }
                if is_first && let Some(&EntryNews::Admitted(key)) = news.first() {
                    console.say(figures::instructions(Mode::Online));
                    if !console.in_words {
                        console.say(Notice::Connected(key).line(None).unwrap_or_default());
                    }
                    if let Some(name) = flow.neutral_name() {
                        console.say(figures::neutral_name(name));
                    }
                }
                Self::tell(console, &news);
                if news.contains(&EntryNews::Lost) {
                    console.say(Notice::Reconnecting.line(None).unwrap_or_default());
                } else if news.contains(&EntryNews::Unpaired) {
                    console.say(self.standing());
                }
            }
            response = console.listen(wants_line) => match response? {
                Response::Quit | Response::Stop => flow.leave(Leave::Quit),
                Response::Line(_) if self.is_asked => self.entry.say_ready(),
                Response::Line(line) if Reply::from(line.as_str()) == Reply::Empty => {}
                Response::Line(_) => console.say(format!("{} Type q to leave.", self.standing())),
            },
        }
        Ok(None)
    }

    /// Says what is worth saying even during a match.
    pub(in crate::plain) fn tell(console: &mut Console<'_>, news: &[EntryNews]) {
        for news in news {
            match news {
                EntryNews::Admitted(_) => console.say("You are in the tournament."),
                EntryNews::Started => console.say(Organiser::STARTED),
                _ => {}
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
