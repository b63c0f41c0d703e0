//! Waits for one event, and then updates the app or draws it.

use termina::event::{KeyCode::Char, KeyEvent, Modifiers};

use super::{
    App,
    display::{Cause, Display},
};
use crate::{
    error::Error,
    flow::Activity,
    platform::{Event, Events, Output, Services, Signal, Theme, Window},
    screen::{keys::Action, pages::Change},
};

/// Leaves the terminal as it was, with the last match's final lines on it.
pub(crate) async fn run(
    events: Events,
    output: &mut Output,
    window: Box<dyn Window>,
    theme: Theme,
    command: Option<Activity>,
    services: Services,
) -> Result<(), Error> {
    let mut app = App::new(command, services).await?;
    let mut display = Display::new(output, window, theme);
    let shown = show(&mut app, &mut display, events).await;
    display.leave();
    let is_cut_off = matches!(shown, Err(Error::TerminalClosed));
    if is_cut_off && let Some(play) = app.page.play() {
        play.game.abandon();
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
    while app.outcome.is_none() && display.has_terminal {
        tokio::select! {
            biased;
            signal = display.until_frame_or_signal() => match signal? {
                None => draw(app, display).await,
                Some(signal) => obey(signal, app, display).await?,
            },
            event = events.next(), if app.takes_input() => {
                take(event.ok_or(Error::TerminalClosed)?, app, display).await?;
            }
            change = app.page.next_change() => follow(change, app, display).await,
        }
    }
    Ok(())
}

/// Keys gather while the frame waits for its turn, and then cost one wake together. News does not wait.
async fn draw(app: &mut App, display: &mut Display<'_>) {
    tokio::select! {
        biased;
        _ = display.turn() => display.draw(app),
        change = app.page.next_change() => follow(change, app, display).await,
    }
}

async fn follow(change: Result<Change, Error>, app: &mut App, display: &mut Display<'_>) {
    app.follow(change).await;
    display.request_frame(Cause::News);
}

/// Acts on input, which in raw mode includes Ctrl-C, Ctrl-Z and Ctrl-L.
async fn take(event: Event, app: &mut App, display: &mut Display<'_>) -> Result<(), Error> {
    let is_ctrl = |letter| event == Event::Key(KeyEvent::new(Char(letter), Modifiers::CONTROL));
    match event {
        Event::Size(columns, rows) => display.resize(Some((columns, rows))),
        _ if is_ctrl('c') => obey(Signal::Quit, app, display).await,
        _ if is_ctrl('z') => obey(Signal::Suspend, app, display).await,
        _ if is_ctrl('l') => display.redraw(),
        _ => {
            if app.handle(event).await {
                display.request_frame(Cause::Player);
            }
            Ok(())
        }
    }
}

async fn obey(signal: Signal, app: &mut App, display: &mut Display<'_>) -> Result<(), Error> {
    match signal {
        Signal::Redraw => return display.resize(None),
        Signal::Suspend => display.suspend().await?,
        Signal::Quit | Signal::Hangup | Signal::PipeClosed => {
            display.output.interrupt();
            app.act(Action::Interrupt).await;
        }
    }
    display.request_frame(Cause::Player);
    Ok(())
}
