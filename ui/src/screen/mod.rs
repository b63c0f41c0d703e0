//! The full-screen front end: draw, wait for one event, update.
//!
//! The `app` shows the flow's steps as `pages`, which each hold their state and draw it with the
//! `widgets` into a `frame`. `keys` maps keys to actions, and `display` and `painter` put frames on
//! the terminal. Countdowns change on the `beat`.

mod app;
mod beat;
mod display;
mod frame;
mod keys;
mod pages;
mod painter;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep_until};

use crate::{
    error::Error,
    flow::Draft,
    platform::{Events, Output, Services, Signal, Theme, Window},
};
use app::App;
use display::{Cause, Display};
use keys::{Action, Control};

pub use painter::LEAVE;

/// The least time between two frames.
const FRAME_TIME: Duration = Duration::from_millis(10);
/// The same after a resize, for which all is drawn anew. The resizes within this time are merged.
const RESIZE_TIME: Duration = Duration::from_millis(50);

/// Leaves the terminal as it was, with the last match's final lines on it.
pub(crate) async fn run(
    events: Events,
    output: &mut Output,
    window: Box<dyn Window>,
    theme: Theme,
    command: Option<Draft>,
    services: Services,
) -> Result<(), Error> {
    let mut app = App::new(command, services).await?;
    let mut display = Display::new(output, window, theme);
    let shown = show(&mut app, &mut display, events).await;
    display.leave();
    if let Err(Error::TerminalClosed) = shown {
        app.page.abandon();
    }
    let (final_lines, outcome) = app.close().await;
    for line in final_lines {
        output.write(&format!("{line}\n"));
    }
    shown.and(outcome)
}

async fn show(app: &mut App, display: &mut Display<'_>, mut events: Events) -> Result<(), Error> {
    display.enter()?;
    display.draw(app);
    // Why the terminal no longer shows the app as it is.
    let mut stale = None;
    let mut last_frame = Instant::now();
    let mut next_frame = last_frame;
    let mut turn = None;
    // A ui that was ended while suspended never gets its terminal back. Closing the app leaves the match.
    while !app.is_done() && display.has_terminal() {
        // Frames are skipped for a slow terminal or a flood of keys, so neither output nor work piles up.
        let wanted = stale.filter(|_| turn.is_none() && display.output.is_idle());
        let is_due = Instant::now() >= next_frame;
        if let Some(cause) = wanted
            && is_due
        {
            turn = Some(display.turn(cause));
        }
        let pause = (wanted.is_some() && !is_due).then_some(next_frame);
        let tick = app.page.next_second(display.drawn_at()).filter(|_| stale.is_none());
        let mut control = None;
        tokio::select! {
            biased;
            signal = display.output.next() => match signal? {
                Some(Signal::Redraw) => control = Some(Control::Resize(None)),
                Some(Signal::Suspend) => control = Some(Control::Suspend),
                Some(_) => control = Some(Control::Interrupt),
                None => {}
            },
            Some(()) = OptionFuture::from(turn.as_mut()) => {
                turn = None;
                stale = None;
                last_frame = Instant::now();
                next_frame = last_frame + FRAME_TIME;
                display.draw(app);
            }
            // Keys gather while a frame waits for its turn, and then cost one wake together.
            event = events.next(), if app.takes_input() && turn.is_none() => {
                let event = event.ok_or(Error::TerminalClosed)?;
                control = Control::of(&event);
                if control.is_none() && app.handle(event).await {
                    stale.get_or_insert(Cause::Player);
                }
            }
            change = app.next_change() => {
                app.follow(change).await;
                (stale, turn) = (Some(Cause::News), None);
            }
            Some(()) = OptionFuture::from(tick.map(beat::round_up).map(sleep_until)) => {
                if !display.tick() {
                    stale = Some(Cause::News);
                }
            }
            Some(()) = OptionFuture::from(pause.map(sleep_until)) => {}
        }
        match control {
            Some(Control::Interrupt) => {
                display.output.interrupt();
                app.act(Action::Interrupt).await;
            }
            Some(Control::Redraw) => {
                display.ask_for_size();
                display.reset()?;
            }
            Some(Control::Resize(size)) => {
                if let Some((columns, rows)) = size {
                    display.correct_size(columns, rows);
                }
                display.reset()?;
                next_frame = last_frame + RESIZE_TIME;
            }
            Some(Control::Suspend) => display.suspend().await?,
            None => continue,
        }
        stale.get_or_insert(Cause::Player);
    }
    Ok(())
}
