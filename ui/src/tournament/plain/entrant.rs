//! An entrant, who plays one match after another and is told where they stand in between.

use tictactoe_protocol::tournament::{Pairing, Stage};

use crate::{
    error::Error,
    flow::{Flow, Join, Launcher, Leave, Matchup},
    online::Handover,
    plain::{
        console::{Console, Response},
        figures, play,
        reply::Reply,
    },
    play::{Mode, Notice},
    tournament::{Entry, EntryNews, EntryState, STARTED, Situation, closing_lines},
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
                EntryNews::Changed(before) => tell(console, flow, &before, &entry.known),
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

/// Only a person stays for another tournament.
fn has_ended(situation: &Situation, flow: &Flow) -> bool {
    situation.state == EntryState::Closed
        || (situation.stage == Stage::Over && !flow.can_converse())
}

/// A first match may come ahead of the news of the start.
fn is_under_way(situation: &Situation) -> bool {
    matches!(
        (situation.stage, situation.pairing()),
        (Stage::Running(_) | Stage::Finishing, _) | (_, Pairing::Paired(_))
    )
}

fn respond(console: &mut Console<'_>, entry: &Entry, reply: Reply) -> Result<(), Error> {
    let is_yes_or_no = matches!(entry.known.state, EntryState::Asked(_));
    match (entry.known.question(), reply) {
        (Some(_), Reply::No) if is_yes_or_no => return entry.answer(false),
        (Some(question), reply) if is_yes_or_no && reply != Reply::Yes => console.say(question),
        (Some(_), _) => return entry.answer(true),
        (None, Reply::Empty) => {}
        (None, _) => console.say(format!("{} Type q to leave.", entry.known.summary())),
    }
    Ok(())
}

fn tell(console: &mut Console<'_>, flow: &Flow, before: &Situation, now: &Situation) {
    if let (None, Some(key)) = (before.server_key, now.server_key) {
        console.say(figures::instructions(Mode::Online));
        if !console.in_words {
            console.say(Notice::Connected(key).line(None).unwrap_or_default());
        }
        if let Some(name) = flow.neutral_name() {
            console.say(figures::neutral_name(name));
        }
    }
    let is_next = before.stage == Stage::Over && now.stage != Stage::Over;
    let has_come =
        now.state == EntryState::Admitted && (before.state != EntryState::Admitted || is_next);
    if has_come {
        console.say("You are in the tournament.");
    } else if now.state == EntryState::Reconnecting && before.state == EntryState::Admitted {
        console.say(Notice::Reconnecting.line(None).unwrap_or_default());
    }
    if is_under_way(now) && !is_under_way(before) {
        console.say(STARTED);
    }
    if now.stage == Stage::Over && before.stage != Stage::Over {
        closing_lines(&now.standings).into_iter().for_each(|line| console.say(line));
        if !has_ended(now, flow) {
            console.say(format!("{} Type q to leave.", now.summary()));
        }
    }
    let is_free = now.pairing() == Pairing::Free && now.stage != Stage::Over;
    if is_free && (has_come || before.pairing() != Pairing::Free) {
        console.say(now.summary());
    }
    if let Some(question) = now.question().filter(|_| before.question() != now.question()) {
        console.ring();
        console.say(question);
    }
}
