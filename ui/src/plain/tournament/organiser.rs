//! The organiser, who types orders and is told who comes.

use std::time::Duration;

use tictactoe_protocol::{
    config::Config,
    text::Name,
    wire::{Placing, Stage},
};
use tokio::time::{Instant, timeout};

use crate::{
    error::Error,
    flow::{Audience, Flow, Organiser, OrganiserNews, closing_lines},
    online::{HostNews, Invitation, time_left},
    plain::{
        console::{Console, Response},
        inviter::Inviter,
        reply::Reply,
    },
    platform::Order,
    text::sentence,
};

const PODIUM_TIME: Duration = Duration::from_secs(30);
const HELP: &str = "Type start once everyone has entered. You can also type standings, end, \
                    remove NAME, close or open (for newcomers), or q to quit.";

pub(in crate::plain) async fn run(
    console: &mut Console<'_>,
    flow: &Flow,
    name: Option<Name>,
    config: Config,
) -> Result<(), Error> {
    let organiser = Organiser::open(name, config, &flow.services).await?;
    let inviter = Inviter::default();
    let mut dialogue =
        Dialogue { console, organiser, inviter, has_started: false, is_confirming: false };
    let outcome = dialogue.until_over().await;
    let Dialogue { organiser, .. } = dialogue;
    if outcome.is_ok() && organiser.is_over() {
        tell_standings(console, &organiser.standings());
        let shown = keep_podium_up(console, &organiser).await;
        return shown.and(organiser.close().await.1);
    }
    let (standings, closed) = organiser.close().await;
    outcome?;
    tell_standings(console, &standings);
    closed
}

fn tell_standings(console: &mut Console<'_>, standings: &[Placing]) {
    for line in closing_lines(standings) {
        console.say(line);
    }
}

/// Those who came by `ssh` see the podium only for as long as this program runs.
async fn keep_podium_up(console: &mut Console<'_>, organiser: &Organiser) -> Result<(), Error> {
    if !organiser.has_screens() {
        return Ok(());
    }
    if console.is_live() {
        let seconds = PODIUM_TIME.as_secs();
        console.note(format!(
            "the podium stays on entrants' screens for up to {seconds} s. Enter ends that"
        ));
    }
    console.flush().await?;
    tokio::select! {
        _ = timeout(PODIUM_TIME, organiser.until_no_screens()) => Ok(()),
        response = console.listen(console.is_live()) => response.map(drop),
    }
}

struct Dialogue<'a, 'output> {
    console: &'a mut Console<'output>,
    organiser: Organiser,
    inviter: Inviter,
    has_started: bool,
    /// Whether the next line says if the organiser really wants to quit.
    is_confirming: bool,
}

impl Dialogue<'_, '_> {
    async fn until_over(&mut self) -> Result<(), Error> {
        let invitation = self.organiser.invitation();
        if let Some(address) = invitation.listening {
            self.console.say(format!("Listening on {address}"));
        }
        self.invite(&invitation);
        self.console.say(HELP);
        while !self.organiser.is_over() {
            self.console.flush().await?;
            let wants_line = !self.console.has_input_ended();
            tokio::select! {
                biased;
                news = self.organiser.next() => self.tell(news?),
                response = self.console.listen(wants_line) => match response? {
                    // A script that has given its last order leaves the clock to end the tournament.
                    Response::Stop if wants_line && self.console.has_input_ended() && self.has_started => {}
                    Response::Quit if !self.is_confirming && self.console.audience() == Audience::Person => {
                        self.is_confirming = true;
                        self.console.say(Organiser::QUIT);
                    }
                    Response::Quit | Response::Stop => break,
                    Response::Line(line) if self.is_confirming => match Reply::from(line.as_str()) {
                        Reply::Yes => break,
                        Reply::No => self.is_confirming = false,
                        _ => self.console.say(Organiser::QUIT),
                    },
                    Response::Line(line) => self.obey(&line),
                },
            }
        }
        Ok(())
    }

    fn tell(&mut self, news: OrganiserNews) {
        match news {
            OrganiserNews::Changed(lines) => {
                lines.into_iter().for_each(|line| self.console.say(line))
            }
            OrganiserNews::Host(HostNews::Invitation(invitation)) => self.invite(&invitation),
            OrganiserNews::Host(HostNews::Warning(warning)) => {
                self.console.warn(warning.line(None).unwrap_or_default());
            }
        }
    }

    fn invite(&mut self, invitation: &Invitation) {
        // There is nothing to type while the relay is first being opened.
        if invitation.best_line().is_some() || invitation.trouble.is_some() {
            self.inviter.show(self.console, invitation);
        }
    }

    fn obey(&mut self, line: &str) {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match (&*word.to_lowercase(), rest) {
            ("", _) => {}
            ("start", "") => match self.organiser.start() {
                Ok(()) => self.has_started = true,
                Err(reason) => self.console.say(sentence(reason)),
            },
            ("end", "") => self.organiser.order(Order::End),
            ("open", "") => self.organiser.order(Order::Admit(true)),
            ("close", "") => self.organiser.order(Order::Admit(false)),
            ("standings", "") => self.list(),
            ("remove", name) if !name.is_empty() => self.remove(name),
            _ => self.console.say(HELP),
        }
    }

    fn list(&mut self) {
        let overview = &self.organiser.overview;
        self.console.say(match overview.stage {
            Stage::Gathering => format!("Entered so far: {}.", overview.entrants.len()),
            stage => format!("Standings ({}):", time_left(stage, Instant::now())),
        });
        for entrant in &overview.entrants {
            self.console.say(&entrant.placing);
        }
    }

    fn remove(&mut self, name: &str) {
        let name = name.parse::<Name>().ok();
        let mut entrants = self.organiser.overview.entrants.iter();
        match entrants
            .find(|entrant| name.as_ref().is_some_and(|name| name.is_same(&entrant.placing.name)))
        {
            Some(entrant) => {
                self.organiser.order(Order::Remove(entrant.id));
                self.console.say("Removed. To let newcomers in again, type open.");
            }
            None => self.console.say("Nobody has that name. Type standings to see the names."),
        }
    }
}
