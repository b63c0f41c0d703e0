//! The plain front end: whole lines, written as things happen, for screen readers, pipes and bots.

mod console;
mod figures;
mod play;
mod reply;
mod scores;
mod setup;

use std::time::Duration;

use crate::{
    error::Error,
    game::Launcher,
    services::Services,
    setup::{Plan, Setup},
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
        Some(plan) => Setup::from_command(plan, memory, console.input_is_terminal)?,
        None => match setup::menu(&mut console).await? {
            Some(kind) => Setup::from_menu(kind, memory)?,
            None => return Ok(()),
        },
    };
    let mode = setup.plan.kind().mode();
    if mode.is_offline() {
        console.say(figures::instructions(mode));
    }
    let Some(plan) = setup::complete(&mut console, setup, memory).await? else { return Ok(()) };
    let launcher = Launcher::open(plan, services.clone()).await?;
    let outcome = loop {
        match run_once(&mut console, &launcher).await {
            Err(Error::ChangedKey(changed)) if console.can_converse() => {
                if !setup::trusts(&mut console, &changed).await? {
                    break Err(Error::ChangedKey(changed));
                }
                memory.trust(&changed.address, changed.key)?;
            }
            outcome => break outcome,
        }
    };
    outcome.and(launcher.close().await)
}

async fn run_once(console: &mut Console<'_>, launcher: &Launcher) -> Result<(), Error> {
    if let Plan::Scores { top, json, .. } = launcher.plan {
        return scores::print(console, launcher, top, json).await;
    }
    let mut game = launcher.start_game(Duration::ZERO);
    let outcome = play::play(console, &mut game, launcher).await;
    game.close().await;
    outcome
}
