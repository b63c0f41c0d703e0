//! An entrant, who plays one match after another and is told where they stand in between.

use tictactoe_protocol::tournament::Stage;

use crate::{
    error::Error,
    flow::{Flow, Join, Launcher, Leave, Matchup},
    online::Handover,
    plain::{
        console::{Console, Response},
        play,
        reply::Reply,
    },
    play::{Mode, Notice},
    tournament::{
        Entry, EntryNews, EntryNotice, EntryQuestion, EntryState, STARTED, Situation, closing_lines,
    },
};

pub(crate) async fn run(
    console: &mut Console<'_>,
    flow: &mut Flow,
    join: Join,
    handover: Handover,
) -> Result<(), Error> {
    let mut entry = Entry::start(&join, handover, flow)?;
    let mut launcher = Launcher::new(Matchup::Join(join), flow.services.clone());
    while !flow.is_leaving() && !has_ended(&entry.known, flow) {
        console.flush().await?;
        let wants_line = entry.known.question().is_some() || console.is_live();
        tokio::select! {
            biased;
            news = entry.next() => match news? {
                EntryNews::Changed(notices) => {
                    for notice in notices {
                        tell(console, flow, notice, &entry.known);
                    }
                }
                EntryNews::Match(game) => {
                    let standing = || entry.latest.borrow().summary();
                    play::run_one(console, flow, &mut launcher, *game, &standing).await?;
                }
            },
            response = console.listen(wants_line) => match response? {
                Response::Quit | Response::Stop => flow.leave(Leave::Quit),
                Response::Line(line) => respond(console, &entry, Reply::from(line.as_str()))?,
            },
        }
    }
    Ok(())
}

/// Whether the entrant is done. Only a person stays for another tournament.
fn has_ended(situation: &Situation, flow: &Flow) -> bool {
    situation.state == EntryState::Closed
        || (situation.stage == Stage::Over && !flow.can_converse())
}

fn respond(console: &mut Console<'_>, entry: &Entry, reply: Reply) -> Result<(), Error> {
    match (entry.known.question(), reply) {
        (Some(EntryQuestion::Ready), _) | (Some(_), Reply::Yes) => return entry.answer(true),
        (Some(_), Reply::No) => return entry.answer(false),
        (Some(question), _) => console.say(question),
        (None, Reply::Empty) => {}
        (None, _) => console.say(format!("{} Type q to leave.", entry.known.summary())),
    }
    Ok(())
}

fn tell(console: &mut Console<'_>, flow: &mut Flow, notice: EntryNotice, situation: &Situation) {
    match notice {
        EntryNotice::Connected(key) => {
            play::introduce(console, flow, Mode::Online);
            console.tell(Notice::Connected(key), None);
        }
        EntryNotice::Admitted => console.say("You are in the tournament."),
        EntryNotice::Reconnecting => console.tell(Notice::Reconnecting, None),
        EntryNotice::Started => console.say(STARTED),
        EntryNotice::Over => {
            console.say_all(closing_lines(&situation.standings));
            if !has_ended(situation, flow) {
                console.say(format!("{} Type q to leave.", situation.summary()));
            }
        }
        EntryNotice::Free => console.say(situation.summary()),
        EntryNotice::Asked => {
            console.ring();
            console.say_all(situation.question());
        }
        EntryNotice::Removal => {}
    }
}
