//! The plain front end: whole lines, written as things happen, for screen readers, pipes and bots.

mod console;
mod figures;
mod lobby;
mod menu;
mod play;
mod reply;
mod scores;
mod setup;

use std::time::Duration;

use tictactoe_protocol::text::Name;

use crate::{
    error::{Error, sentence},
    flow::{Kind, Launcher, Plan, Setup, remember_screen_reader},
    platform::Services,
};
pub(crate) use console::Console;

/// Does one thing: what is planned, or else what is chosen from the menu.
pub(crate) async fn run(
    mut console: Console<'_>,
    plan: Option<Plan>,
    services: Services,
) -> Result<(), Error> {
    let memory = &*services.memory;
    let setup = match plan {
        Some(plan) => Setup::from_command(plan, &services, console.input_is_terminal)?,
        None => loop {
            let Some(setup) = menu::choose(&mut console, &services).await? else { return Ok(()) };
            if setup.plan.kind() != Kind::ScreenReader {
                break setup;
            }
            console.in_words = !console.in_words;
            if let Err(error) = remember_screen_reader(memory, console.in_words) {
                console.warn(&format!("warning: that is not remembered for next time: {error}"));
            }
            console.say(format!(
                "Screen reader mode is {}.",
                if console.in_words { "on" } else { "off" }
            ));
        },
    };
    if let Plan::Record { json } = setup.plan {
        return scores::print_record(&mut console, memory, json);
    }
    if setup.plan.kind() != Kind::Lobby {
        return carry_out(&mut console, setup, &services).await;
    }
    let Some(plan) = setup::complete(&mut console, setup, memory).await? else { return Ok(()) };
    let launcher = Launcher::open(plan, services.clone()).await?;
    while !console.has_quit {
        let chosen = match lobby::choose(&mut console, &launcher, &services).await {
            Err(Error::ChangedKey(changed)) => {
                setup::ask_to_trust(&mut console, changed, memory).await?;
                continue;
            }
            chosen => chosen?,
        };
        let Some(setup) = chosen else { break };
        match carry_out(&mut console, setup, &services).await {
            Err(error) if !error.ends_the_visit() => console.say(sentence(&error.to_string())),
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Asks what is missing from a plan, and then does it.
async fn carry_out(
    console: &mut Console<'_>,
    setup: Setup,
    services: &Services,
) -> Result<(), Error> {
    let (mode, memory) = (setup.plan.kind().mode(), &*services.memory);
    if mode.is_offline() {
        console.say(figures::instructions(mode));
    }
    let neutral_name = setup.neutral_name.clone();
    let Some(plan) = setup::complete(console, setup, memory).await? else { return Ok(()) };
    let mut launcher = Launcher::open(plan, services.clone()).await?;
    if let Some(warning) = launcher.warning() {
        console.warn(&format!("warning: {warning}"));
    }
    let outcome = loop {
        match run_once(console, &mut launcher, neutral_name.as_ref()).await {
            Err(Error::ChangedKey(changed)) => {
                setup::ask_to_trust(console, changed, memory).await?
            }
            outcome => break outcome,
        }
    };
    let plan = launcher.plan.clone();
    let Err(error) = outcome.and(launcher.close().await) else { return Ok(()) };
    match menu::instead_of(console, &plan, error, services).await? {
        Some(nearby) => Box::pin(carry_out(console, nearby, services)).await,
        None => Ok(()),
    }
}

async fn run_once(
    console: &mut Console<'_>,
    launcher: &mut Launcher,
    neutral_name: Option<&Name>,
) -> Result<(), Error> {
    if let Plan::Scores { top, json, .. } = launcher.plan {
        return scores::print(console, launcher, top, json).await;
    }
    let mut game = launcher.start_game(Duration::ZERO);
    let outcome = play::play(console, &mut game, launcher, neutral_name).await;
    game.close().await;
    outcome
}
