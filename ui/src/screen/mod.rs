//! The full-screen front end: wait for one event, and then update the app or draw it.
//!
//! The `app` shows the flow's steps as `pages`, which each hold their state and draw it on a
//! `canvas` with ratatui's widgets and our own `widgets`. `keys` maps keys to actions. The `display`
//! says when a frame is due, and the `painter` turns it into escape sequences.

mod app;
mod canvas;
mod display;
mod keys;
mod layout;
mod pages;
mod painter;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

use crate::{
    error::Error,
    flow::Draft,
    platform::{Events, Output, Services, Theme, Window},
};
use app::App;
use display::{Cause, Display};
use keys::{Action, Control};

pub use painter::LEAVE;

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
    let is_cut_off = matches!(shown, Err(Error::TerminalClosed));
    if is_cut_off {
        app.page.abandon();
    }
    let (final_lines, outcome) = app.close().await;
    // The seat of a player who is cut off waits, so their score is not final.
    for line in final_lines.iter().filter(|_| !is_cut_off) {
        output.write(&format!("{line}\n"));
    }
    shown.and(outcome)
}

async fn show(app: &mut App, display: &mut Display<'_>, mut events: Events) -> Result<(), Error> {
    display.enter()?;
    display.draw(app);
    // A ui that was ended while suspended never gets its terminal back.
    while !app.is_done() && display.has_terminal() {
        tokio::select! {
            biased;
            signal = display.until_frame_or_signal() => match signal? {
                None => display.draw(app),
                Some(signal) => obey(signal.into(), app, display).await?,
            },
            event = events.next(), if app.takes_input() => {
                let event = event.ok_or(Error::TerminalClosed)?;
                if let Some(control) = Control::of(&event) {
                    obey(control, app, display).await?;
                } else if app.handle(event).await {
                    display.request_frame(Cause::Player);
                }
            }
            change = app.page.next_change() => {
                app.follow(change).await;
                display.request_frame(Cause::News);
            }
        }
    }
    Ok(())
}

async fn obey(control: Control, app: &mut App, display: &mut Display<'_>) -> Result<(), Error> {
    match control {
        Control::Interrupt => {
            display.output.interrupt();
            app.act(Action::Interrupt).await;
        }
        Control::Redraw => display.redraw()?,
        Control::Resize(size) => return display.resize(size),
        Control::Suspend => display.suspend().await?,
    }
    display.request_frame(Cause::Player);
    Ok(())
}
