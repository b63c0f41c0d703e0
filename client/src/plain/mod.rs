//! The plain front end: whole lines, written as things happen, for screen readers, pipes and bots.

mod console;
mod figures;
mod lines;
mod play;
mod reply;
mod scores;
mod setup;

use std::time::Duration;

use crate::{
    error::Error,
    game::Launcher,
    profile::Profile,
    setup::{Kind, Plan, Setup},
};
pub(crate) use console::Console;

/// Does one thing: what is planned, or else what is chosen from the menu.
pub(crate) async fn run(
    mut console: Console,
    plan: Option<Plan>,
    profile: &Profile,
) -> Result<(), Error> {
    let setup = match plan {
        Some(plan) => Setup::from_command(plan, profile, console.at_terminal)?,
        None => match setup::menu(&mut console).await? {
            Some(kind) => Setup::from_menu(kind, profile)?,
            None => return Ok(()),
        },
    };
    if setup.plan.kind.mode().is_offline() {
        console.say(figures::instructions(setup.plan.kind.mode()))?;
    }
    let Some(plan) = setup::complete(&mut console, setup, profile).await? else { return Ok(()) };
    let launcher = Launcher::open(plan, profile.clone()).await?;
    let outcome = loop {
        match run_once(&mut console, &launcher).await {
            Err(Error::ChangedKey(changed)) if console.can_converse() => {
                if !setup::trusts(&mut console, &changed).await? {
                    break Err(Error::ChangedKey(changed));
                }
                profile.trust(&changed.address, changed.key)?;
            }
            outcome => break outcome,
        }
    };
    outcome.and(launcher.close().await)
}

async fn run_once(console: &mut Console, launcher: &Launcher) -> Result<(), Error> {
    if launcher.plan.kind == Kind::Scores {
        return scores::print(console, launcher).await;
    }
    let mut game = launcher.start_game(Duration::ZERO);
    let outcome = play::play(console, &mut game, launcher).await;
    game.close().await;
    outcome
}
