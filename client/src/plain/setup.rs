//! The questions before a match.

use tictactoe_protocol::text::Name;

use super::Console;
use crate::{
    failure::{Failure, sentence},
    game::Plan,
    profile::{Profile, login_name},
};

/// Completes the plan's names. Returns `None` if the player quits instead.
pub(super) async fn ask_names(
    console: &mut Console,
    plan: &mut Plan,
    profile: &Profile,
) -> Result<Option<()>, Failure> {
    if plan.names.is_empty() {
        let Some(name) = own_name(console, profile).await? else { return Ok(None) };
        plan.names.push(name);
    }
    Ok(Some(()))
}

async fn own_name(console: &mut Console, profile: &Profile) -> Result<Option<Name>, Failure> {
    if let Some(remembered) = profile.settings()?.name {
        return Ok(Some(remembered));
    }
    let login = login_name();
    if !console.at_terminal {
        return Ok(Some(login));
    }
    let question = format!("Your name (Enter for {login}):");
    let or_login = |line: &str| if line.is_empty() { Ok(login.clone()) } else { parse_name(line) };
    let name = console.ask(&question, or_login).await?;
    if let Some(Err(error)) = name.as_ref().map(|name| profile.remember_name(name)) {
        console.say(sentence(&format!("the name is not remembered: {error}")))?;
    }
    Ok(name)
}

fn parse_name(line: &str) -> Result<Name, String> {
    if line.contains(char::REPLACEMENT_CHARACTER) {
        return Err("that is not UTF-8 text".into());
    }
    line.parse().map_err(|error| format!("{error}"))
}
