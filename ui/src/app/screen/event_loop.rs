//! Waits for one event, and then updates the app or draws it.

use termina::event::{KeyCode::Char, KeyEvent, Modifiers};

use super::{
    App,
    tui::{FrameCause, Tui},
};
use crate::{
    error::Error,
    flow::Activity,
    platform::{Event, Events, Output, Services, Signal, Theme, Window},
    screen::{keys::Action, pages::PageEvent},
};

/// Runs the full screen. Afterwards the terminal is as it was, with the last match's final lines on it.
pub(crate) async fn run(
    events: Events,
    output: &mut Output,
    window: Box<dyn Window>,
    theme: Theme,
    command: Option<Activity>,
    services: Services,
) -> Result<(), Error> {
    let mut app = App::new(command, services).await?;
    let mut tui = Tui::new(output, window, theme);
    let shown = show(&mut app, &mut tui, events).await;
    tui.leave();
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

async fn show(app: &mut App, tui: &mut Tui<'_>, mut events: Events) -> Result<(), Error> {
    tui.enter()?;
    tui.draw(app);
    // A ui that was ended while suspended never gets its terminal back.
    while app.outcome.is_none() && tui.has_terminal {
        tokio::select! {
            biased;
            signal = tui.until_frame_or_signal() => match signal? {
                None => draw(app, tui).await,
                Some(signal) => obey(signal, app, tui).await?,
            },
            event = events.next(), if app.takes_input() => {
                take(event.ok_or(Error::TerminalClosed)?, app, tui).await?;
            }
            change = app.page.next_change() => follow(change, app, tui).await,
        }
    }
    Ok(())
}

/// Draws the frame that is due, once it has its turn. Keys gather meanwhile, and then cost one wake
/// together. News does not wait.
async fn draw(app: &mut App, tui: &mut Tui<'_>) {
    tokio::select! {
        biased;
        _ = tui.turn() => tui.draw(app),
        change = app.page.next_change() => follow(change, app, tui).await,
    }
}

async fn follow(change: Result<PageEvent, Error>, app: &mut App, tui: &mut Tui<'_>) {
    app.follow(change).await;
    tui.request_frame(FrameCause::News);
}

/// Acts on input, which in raw mode includes Ctrl-C, Ctrl-Z and Ctrl-L.
async fn take(event: Event, app: &mut App, tui: &mut Tui<'_>) -> Result<(), Error> {
    let is_ctrl = |letter| event == Event::Key(KeyEvent::new(Char(letter), Modifiers::CONTROL));
    match event {
        Event::Size(columns, rows) => tui.resize(Some((columns, rows))),
        _ if is_ctrl('c') => obey(Signal::Quit, app, tui).await,
        _ if is_ctrl('z') => obey(Signal::Suspend, app, tui).await,
        _ if is_ctrl('l') => tui.redraw(),
        _ => {
            if app.handle(event).await {
                tui.request_frame(FrameCause::Player);
            }
            Ok(())
        }
    }
}

async fn obey(signal: Signal, app: &mut App, tui: &mut Tui<'_>) -> Result<(), Error> {
    match signal {
        Signal::Redraw => return tui.resize(None),
        Signal::Suspend => tui.suspend().await?,
        Signal::Quit | Signal::Hangup | Signal::PipeClosed => {
            tui.output.interrupt();
            app.act(Action::Interrupt).await;
        }
    }
    tui.request_frame(FrameCause::Player);
    Ok(())
}
