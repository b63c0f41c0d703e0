//! The questions before a match.

use super::{console::Console, figures, reply::Reply};
use crate::{
    error::{ChangedKey, Error},
    flow::{Field, Flow, Prompt, Setup, Step},
    text::sentence,
};

const NAME_HELP: &str =
    "Type the name to play under, 1 to 20 characters, and press Enter. Type q to quit.";

pub(crate) async fn ask(
    console: &mut Console<'_>,
    flow: &mut Flow,
    mut setup: Setup,
) -> Result<Step, Error> {
    console.say_all(setup.activity.offline_mode().map(figures::instructions));
    console.say_all(setup.greeting());
    for (index, prompt) in setup.prompts.clone().iter().enumerate() {
        let is_name = matches!(prompt.field, Field::Name | Field::Player(_));
        loop {
            let Some(line) = console.ask(&question(prompt)).await? else { return Ok(flow.quit()) };
            if is_name && line.eq_ignore_ascii_case("help") {
                console.say(NAME_HELP);
                continue;
            }
            let answer = if line.is_empty() { &prompt.text } else { &line };
            match setup.answer(index, answer) {
                Ok(()) => break,
                Err(_) if answer.is_empty() => {}
                Err(reason) => console.say(sentence(reason)),
            }
        }
    }
    Ok(flow.submit(setup))
}

pub(crate) async fn ask_to_trust(
    console: &mut Console<'_>,
    flow: &mut Flow,
    changed: Box<ChangedKey>,
) -> Result<Step, Error> {
    console.say(format!("{}\n{}", changed.explanation(), changed.key));
    while let Some(line) = console.ask(ChangedKey::QUESTION).await? {
        match Reply::from(line.as_str()) {
            Reply::Yes => return Ok(flow.trust(changed, true)),
            Reply::No => return Ok(flow.trust(changed, false)),
            Reply::Empty => {}
            _ => console.say("Type y or n."),
        }
    }
    Err(Error::ChangedKey(changed))
}

fn question(Prompt { field, text, .. }: &Prompt) -> String {
    let label = field.label();
    let default = if text.is_empty() { field.when_empty() } else { Some(text.as_str()) };
    let Some(default) = default else { return format!("{label}:") };
    let options = field.options().join(", ");
    if field.is_extra() && !text.is_empty() {
        format!("{label} (Enter for {default}, or type {}):", Field::NONE)
    } else if options.is_empty() {
        format!("{label} (Enter for {default}):")
    } else {
        format!("{label} ({options}; Enter for {default}):")
    }
}
