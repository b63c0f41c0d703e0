//! The plain front end: whole lines, written as things happen, for screen readers, pipes and bots.

mod console;
mod figures;
mod lines;
mod play;
mod reply;
mod setup;

use crate::{
    failure::Failure,
    game::{Plan, Venue},
    profile::Profile,
};
pub(crate) use console::Console;

pub(crate) async fn run(
    mut console: Console,
    mut plan: Plan,
    profile: &Profile,
) -> Result<(), Failure> {
    if setup::ask_names(&mut console, &mut plan, profile).await?.is_none() {
        return Ok(());
    }
    let venue = Venue::open(plan).await?;
    let mut game = venue.start_game();
    let outcome = play::play(&mut console, &mut game, &venue).await;
    game.close().await;
    venue.close().await;
    outcome
}
