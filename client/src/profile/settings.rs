//! The name and the address that were used last.

use tictactoe_protocol::{
    files::FileError,
    text::{Address, Name},
};

use super::{Profile, text_file::TextFile};

const FILE: &str = "settings.txt";
const NAME: &str = "name";
const ADDRESS: &str = "address";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Settings {
    pub(crate) name: Option<Name>,
    pub(crate) address: Option<Address>,
}

impl Profile {
    pub(crate) fn settings(&self) -> Result<Settings, FileError> {
        parse(&TextFile::read(&self.dir, FILE)?)
    }

    /// Stores what `new` has, and keeps the rest.
    pub(crate) fn remember(&self, new: Settings) -> Result<(), FileError> {
        if new == Settings::default() {
            return Ok(());
        }
        TextFile::change(&self.dir, FILE, |file| {
            // A damaged file is reported, never written over.
            let old = parse(file)?;
            if let Some(name) = new.name.as_ref().filter(|_| new.name != old.name) {
                file.set(NAME, name.as_str());
            }
            if let Some(address) = new.address.as_ref().filter(|_| new.address != old.address) {
                file.set(ADDRESS, &address.to_string());
            }
            Ok(())
        })
    }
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
