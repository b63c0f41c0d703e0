//! The menu, and the questions before a match. `None` means that the player quit instead.

use super::Console;
use crate::{
    failure::Failure,
    profile::Profile,
    setup::{Field, Kind, Plan, Setup},
};

pub(super) async fn menu(console: &mut Console) -> Result<Option<Kind>, Failure> {
    console.say("Tic-tac-toe")?;
    for (number, kind) in (1..).zip(Kind::ALL) {
        console.say(format!("  {number}. {}: {}", kind.title(), kind.summary()))?;
    }
    let last = Kind::ALL.len();
    let chosen = |line: &str| Kind::ALL.get(line.parse::<usize>().ok()?.checked_sub(1)?).copied();
    let question = format!("Choose 1 to {last}, or q to quit:");
    console.ask(&question, |line| chosen(line).ok_or(format!("Type 1 to {last}."))).await
}

pub(super) async fn complete(
    console: &mut Console,
    mut setup: Setup,
    profile: &Profile,
) -> Result<Option<Plan>, Failure> {
    for (field, offer) in &setup.fields {
        let accept =
            |line: &str| field.apply(if line.is_empty() { offer } else { line }, &mut setup.plan);
        if console.ask(&question(*field, offer), accept).await?.is_none() {
            return Ok(None);
        }
    }
    if (console.at_terminal || !setup.fields.is_empty())
        && let Some(warning) = setup.remember(profile)
    {
        console.say(warning)?;
    }
    Ok(Some(setup.plan))
}

fn question(field: Field, offer: &str) -> String {
    let default = Some(offer).filter(|offer| !offer.is_empty()).or(field.when_empty());
    match (field.options().join(", ").as_str(), default) {
        (_, None) => format!("{}:", field.label()),
        ("", Some(default)) => format!("{} (Enter for {default}):", field.label()),
        (options, Some(default)) => format!("{} ({options}; Enter for {default}):", field.label()),
    }
}
