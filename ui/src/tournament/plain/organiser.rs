//! The organiser, who types orders and is told who comes.

use std::time::Duration;

use tictactoe_protocol::{
    config::Config,
    text::Name,
    tournament::{Order, Stage},
};
use tokio::time::{Instant, timeout};

use crate::{
    error::Error,
    flow::Flow,
    plain::{
        console::{Console, Response},
        inviter::Inviter,
        reply::Reply,
    },
    text::sentence,
    tournament::{Organiser, OrganiserNews, time_left},
};

const PODIUM_TIME: Duration = Duration::from_secs(30);
const HELP: &str = "Type start once everyone has entered. You can also type standings, end, \
                    remove NAME, restore NAME, close or open (for newcomers), or q to quit.";
const HELP_AT_THE_END: &str =
    "Type again for another tournament, remove NAME, restore NAME, or q to quit.";
const NO_SUCH_NAME: &str = "Nobody has that name. Type standings to see the names.";
const REMOVED: &str =
    "To undo that, type restore and the name. To let newcomers in again, type open.";
const RESTORED: &str = "If they are not here, they can now come back under that name.";

pub(crate) async fn run(
    console: &mut Console<'_>,
    flow: &Flow,
    name: Option<Name>,
    config: Config,
) -> Result<(), Error> {
    let mut dialogue = Dialogue {
        console,
        organiser: Organiser::open(name, config, &flow.services).await?,
        inviter: Inviter::default(),
        is_person: flow.can_converse(),
        has_started: false,
        has_ended: false,
        asked: None,
    };
    let outcome = dialogue.run().await;
    let was_over = dialogue.organiser.is_over();
    let (closing_lines, closed) = dialogue.organiser.close().await;
    outcome?;
    if !was_over {
        console.say_all(closing_lines);
    }
    closed
}

struct Dialogue<'a, 'output> {
    console: &'a mut Console<'output>,
    organiser: Organiser,
    inviter: Inviter,
    /// Whether a person gives the orders. A script is asked nothing, and runs one tournament.
    is_person: bool,
    /// Whether `start` has been typed, and `end`.
    has_started: bool,
    has_ended: bool,
    /// The question that the next line answers, and the order that a yes gives. Without one, a yes quits.
    asked: Option<(String, Option<Order>)>,
}

impl Dialogue<'_, '_> {
    async fn run(&mut self) -> Result<(), Error> {
        self.inviter.show(self.console, &self.organiser.invitation);
        self.console.say(HELP);
        while self.is_person || !self.organiser.is_over() {
            self.console.flush().await?;
            let wants_line = !self.console.has_input_ended();
            let was_over = self.organiser.is_over();
            tokio::select! {
                biased;
                news = self.organiser.next() => self.tell(news?, was_over),
                response = self.console.listen(wants_line) => match response? {
                    // Whoever has given their last order leaves the clock to end the tournament.
                    Response::Stop if wants_line && self.console.has_input_ended() && self.has_started => {
                        self.is_person = false;
                    }
                    Response::Quit if self.is_person && self.asked.is_none() && !was_over => {
                        self.ask(Organiser::QUIT.into(), None);
                    }
                    Response::Quit | Response::Stop => return Ok(()),
                    Response::Line(line) => match (self.asked.take(), Reply::from(line.as_str())) {
                        (None, _) => self.obey(&line),
                        (Some((_, None)), Reply::Yes) => return Ok(()),
                        (Some((_, Some(order))), Reply::Yes) => self.order(order),
                        (Some(_), Reply::No) => {}
                        (Some((question, order)), _) => self.ask(question, order),
                    },
                },
            }
        }
        self.keep_podium_up().await
    }

    /// Waits for the entrants to go, since those who came by `ssh` see the podium only while this runs.
    async fn keep_podium_up(&mut self) -> Result<(), Error> {
        self.console.flush().await?;
        let all_gone =
            async { while self.organiser.present() > 0 && self.organiser.next().await.is_ok() {} };
        tokio::select! {
            biased;
            _ = timeout(PODIUM_TIME, all_gone) => Ok(()),
            response = self.console.listen(self.console.is_live() && !self.console.has_input_ended()) => response.map(drop),
        }
    }

    fn tell(&mut self, news: OrganiserNews, was_over: bool) {
        match news {
            OrganiserNews::Changed(lines) => self.console.say_all(lines),
            OrganiserNews::Invitation => {
                self.inviter.show(self.console, &self.organiser.invitation)
            }
            OrganiserNews::Warning(warning) => self.console.warn(warning),
        }
        if self.organiser.is_over() && !was_over {
            self.console.say_all(self.organiser.closing_lines());
            (self.has_started, self.has_ended, self.asked) = (false, false, None);
            if self.is_person {
                self.console.say(HELP_AT_THE_END);
            }
        }
    }

    fn obey(&mut self, line: &str) {
        let overview = &self.organiser.overview;
        let (word, name) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let entrant = self.organiser.named(name).ok_or(NO_SUCH_NAME);
        let order = match (&*word.to_lowercase(), name) {
            ("", _) => return,
            ("standings", "") => return self.list(),
            ("start", "") => Ok(Order::Start),
            ("again", "") => Ok(Order::Again),
            ("open", "") => Ok(Order::Admit(true)),
            ("close", "") => Ok(Order::Admit(false)),
            ("end", "") if !self.organiser.is_over() => {
                // A script cannot know whether the clock has just run out.
                let is_ending = self.is_person && overview.stage == Stage::Finishing;
                Ok(if self.has_ended || is_ending { Order::CallOff } else { Order::End })
            }
            ("remove", name) if !name.is_empty() => entrant.map(Order::Remove),
            ("restore", name) if !name.is_empty() => entrant.map(Order::Restore),
            _ => Err(if self.organiser.is_over() { HELP_AT_THE_END } else { HELP }),
        };
        match order.map(|order| (order, self.organiser.question(order))) {
            Ok((order, Some(question))) if self.is_person => self.ask(question, Some(order)),
            Ok((order, _)) => self.order(order),
            Err(problem) => self.console.say(problem),
        }
    }

    fn ask(&mut self, question: String, order: Option<Order>) {
        self.console.say(&question);
        self.asked = Some((question, order));
    }

    fn order(&mut self, order: Order) {
        match (self.organiser.order(order), order) {
            (Err(reason), _) => self.console.say(sentence(reason)),
            (Ok(()), Order::Start) => self.has_started = true,
            (Ok(()), Order::End) => self.has_ended = true,
            (Ok(()), Order::Remove(_)) => self.console.say(REMOVED),
            (Ok(()), Order::Restore(_)) => self.console.say(RESTORED),
            (Ok(()), _) => {}
        }
    }

    fn list(&mut self) {
        let overview = &self.organiser.overview;
        self.console.say(match overview.stage {
            Stage::Gathering => format!("Entered so far: {}.", overview.entrants.len()),
            stage => format!("Standings ({}):", time_left(stage, Instant::now())),
        });
        self.console.say_all(overview.placings());
    }
}
