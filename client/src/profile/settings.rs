//! The name and the address that were used last.

use tictactoe_protocol::{
    files::FileError,
    text::{Address, Name},
};

use super::{Profile, text_file::Records};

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
        parse(&Records::read(&self.dir, FILE)?)
    }

    /// Stores what `new` has, and keeps the rest.
    pub(crate) fn remember(&self, new: Settings) -> Result<(), FileError> {
        if new == Settings::default() {
            return Ok(());
        }
        Records::change(&self.dir, FILE, |records| {
            // A damaged file is reported, never written over.
            let old = parse(records)?;
            if let Some(name) = new.name.as_ref().filter(|_| new.name != old.name) {
                records.set(NAME, name.as_str());
            }
            if let Some(address) = new.address.as_ref().filter(|_| new.address != old.address) {
                records.set(ADDRESS, &address.to_string());
            }
            Ok(())
        })
    }
}

fn parse(records: &Records<'_>) -> Result<Settings, FileError> {
    let mut settings = Settings::default();
    records.each(|key, value| {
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
