//! The questions before a match. `None` means that the player quit instead.

use super::{Console, reply::Reply};
use crate::{
    error::{ChangedKey, Error},
    flow::{Field, Plan, Setup},
    platform::Memory,
};

const NAME_HELP: &str =
    "Type the name to play under, 1 to 20 characters, and press Enter. Type q to quit.";

pub(super) async fn complete(
    console: &mut Console<'_>,
    mut setup: Setup,
    memory: &dyn Memory,
) -> Result<Option<Plan>, Error> {
    // A script's next line is its first move.
    setup.fields.retain(|(field, _)| *field != Field::FirstMove || console.input_is_terminal);
    for (field, offer) in &setup.fields {
        let accept = |line: &str| match field {
            Field::Name | Field::Player(_) if line.eq_ignore_ascii_case("help") => {
                Err(NAME_HELP.into())
            }
            _ => field.apply(if line.is_empty() { offer } else { line }, &mut setup.plan),
        };
        if console.ask(&question(*field, offer), accept).await?.is_none() {
            return Ok(None);
        }
    }
    if let Some(warning) = setup.remember(memory) {
        console.warn(&format!("warning: {warning}"));
    }
    Ok(Some(setup.plan))
}

/// Fails unless a person is there, and says yes.
pub(super) async fn ask_to_trust(
    console: &mut Console<'_>,
    changed: Box<ChangedKey>,
    memory: &dyn Memory,
) -> Result<(), Error> {
    if !console.can_converse() {
        return Err(Error::ChangedKey(changed));
    }
    console.say(format!("{}\n{}", changed.explanation(), changed.key));
    let yes_or_no = |line: &str| match Reply::from(line) {
        reply @ (Reply::Yes | Reply::No) => Ok(reply == Reply::Yes),
        _ => Err("Type y or n.".into()),
    };
    match console.ask(ChangedKey::QUESTION, yes_or_no).await? {
        Some(true) => Ok(memory.trust(&changed.address, changed.key)?),
        _ => Err(Error::ChangedKey(changed)),
    }
}

fn question(field: Field, offer: &str) -> String {
    let default = if offer.is_empty() { field.when_empty() } else { Some(offer) };
    match (field.options().join(", ").as_str(), default) {
        (_, None) => format!("{}:", field.label()),
        ("", Some(default)) => format!("{} (Enter for {default}):", field.label()),
        (options, Some(default)) => format!("{} ({options}; Enter for {default}):", field.label()),
    }
}
