//! The full-screen front end: draw, wait for one event, update.
//!
//! `app` is the state, with a file for each page; `keys` maps keys to actions; `draw` paints the
//! state; `terminal` takes over the terminal and gives it back.

mod app;
mod draw;
mod form;
mod keys;
mod play;
mod scores;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;

use std::io::{self, Write};

use tokio::time::{Instant, sleep_until};

use crate::{
    error::Error,
    platform::{Interrupt, Interrupts},
    profile::Profile,
    setup::Plan,
};
use app::App;
use terminal::Terminal;
use theme::Theme;

pub(crate) async fn run(
    mut interrupts: Interrupts,
    plan: Option<Plan>,
    profile: Profile,
) -> Result<(), Error> {
    let mut app = App::new(plan, profile).await?;
    let shown = show(&mut app, &mut interrupts).await;
    let (final_lines, outcome) = app.close().await;
    for line in final_lines.into_iter().flatten() {
        let _ = writeln!(io::stdout(), "{line}");
    }
    shown.and(outcome)
}

/// Returns with the terminal as it was.
async fn show(app: &mut App, interrupts: &mut Interrupts) -> Result<(), Error> {
    let theme = Theme::from_environment();
    let mut terminal = Terminal::take_over().map_err(Error::Output)?;
    let mut changed = true;
    while !app.is_done() {
        if changed {
            // Drawing fails only on a terminal that has gone.
            terminal.draw(app, theme, Instant::now()).map_err(|_| Error::OutputClosed)?;
        }
        changed = true;
        let tick = app.next_second(Instant::now());
        tokio::select! {
            biased;
            Some(interrupt) = interrupts.recv() => match interrupt {
                Interrupt::Quit => app.act(keys::Action::Interrupt).await,
                Interrupt::Hangup => return Err(Error::OutputClosed),
            },
            event = terminal.events.recv(), if app.takes_input() => {
                changed = app.handle(event.ok_or(Error::OutputClosed)?).await;
            }
            news = app.next_news() => app.take_news(news).await,
            () = sleep_until(tick.unwrap_or_else(Instant::now)), if tick.is_some() => {}
        }
    }
    Ok(())
}
