//! The name and the address that were used last.

use tictactoe_protocol::files::FileError;
use tictactoe_ui::Settings;

use super::{
    shared_file::Change,
    text_file::{Kind, Mistake, TextFile},
};

const NAME: &str = "name";
const ADDRESS: &str = "address";

/// Stores what the settings have, and keeps the rest.
impl Change for Settings {
    const FILE: Kind = Kind { name: "settings.txt", format: 1 };

    fn apply(changes: &[Self], file: &mut TextFile) -> Result<(), FileError> {
        let old = parse(file)?;
        if let Some(name) = changes.iter().rev().find_map(|new| new.name.as_ref())
            && old.name.as_ref() != Some(name)
        {
            file.set(NAME, name.as_str());
        }
        if let Some(address) = changes.iter().rev().find_map(|new| new.address.as_ref())
            && old.address.as_ref() != Some(address)
        {
            file.set(ADDRESS, &address.to_string());
        }
        Ok(())
    }
}

pub(super) fn parse(file: &TextFile) -> Result<Settings, FileError> {
    let mut settings = Settings::default();
    file.each(|key, value| {
        match key {
            NAME | ADDRESS if value.is_empty() => {}
            NAME => settings.name = Some(value.parse()?),
            ADDRESS => settings.address = Some(value.parse()?),
            _ => return Err(Mistake::Expected("name or address")),
        }
        Ok(())
    })?;
    Ok(settings)
}
