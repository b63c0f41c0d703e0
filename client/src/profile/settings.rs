//! The name and the address that were used last.

use tictactoe_protocol::files::{DataDir, FileError};
use tictactoe_ui::Settings;

use super::text_file::TextFile;

const FILE: &str = "settings.txt";
const NAME: &str = "name";
const ADDRESS: &str = "address";

pub(super) fn read(dir: &DataDir) -> Result<Settings, FileError> {
    parse(&TextFile::read(dir, FILE)?)
}

/// Stores what `new` has, and keeps the rest.
pub(super) fn update(dir: &DataDir, new: &Settings) -> Result<(), FileError> {
    if *new == Settings::default() {
        return Ok(());
    }
    TextFile::change(dir, FILE, |file| {
        // Parsing first means that a damaged file is reported, and never written over.
        let old = parse(file)?;
        if let Some(name) = &new.name
            && new.name != old.name
        {
            file.set(NAME, name.as_str());
        }
        if let Some(address) = &new.address
            && new.address != old.address
        {
            file.set(ADDRESS, &address.to_string());
        }
        Ok(())
    })
}

fn parse(file: &TextFile<'_>) -> Result<Settings, FileError> {
    let mut settings = Settings::default();
    file.each(|key, value| {
        match key {
            NAME | ADDRESS if value.is_empty() => {}
            NAME => settings.name = Some(value.parse().map_err(|error| format!("{error}"))?),
            ADDRESS => settings.address = Some(value.parse().map_err(|error| format!("{error}"))?),
            _ => return Err(format!("the settings are {NAME} and {ADDRESS}")),
        }
        Ok(())
    })?;
    Ok(settings)
}
