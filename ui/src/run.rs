//! The ui from start to end.

use crate::{
    error::Error,
    flow::Plan,
    plain::{self, Console},
    platform::{Events, FrontEnd, Lines, Output, Services, Terminal},
    screen::{self, Theme},
};

/// Carries out `plan`, or without one opens the menu. Returns the exit status: 0, or 1 after an
/// error, which has then been written to the terminal.
pub async fn run(terminal: Terminal, plan: Option<Plan>, services: Services) -> u8 {
    let Terminal { input, output, errors, signals, front_end } = terminal;
    let is_terminal = !matches!(front_end, FrontEnd::Plain { output_is_terminal: false, .. });
    let mut output = Output::new(output, errors, signals, is_terminal);
    let outcome = match front_end {
        FrontEnd::Screen { window, colour, unicode } => {
            let theme = Theme { colour, unicode };
            screen::run(Events::new(input), &mut output, window, theme, plan, services).await
        }
        FrontEnd::Plain { input_is_terminal, output_is_terminal, in_words } => {
            let mut console =
                Console::new(Lines::new(input), &mut output, input_is_terminal, output_is_terminal);
            console.in_words = in_words;
            plain::run(console, plan, services).await
        }
    };
    let written = output.finish().await;
    match outcome.and(written) {
        Ok(()) | Err(Error::OutputClosed) => 0,
        Err(error) => {
            output.warn(&format!("error: {error}"));
            let _ = output.finish().await;
            1
        }
    }
}
