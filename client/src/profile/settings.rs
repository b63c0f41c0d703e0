//! The name and the address that were used last.

use std::fmt::Display;

use tictactoe_protocol::{
    files::FileError,
    text::{Address, Name},
};

use super::{Profile, records::Records};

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

    pub(crate) fn remember_name(&self, name: &Name) -> Result<(), FileError> {
        self.remember(NAME, name)
    }

    fn remember(&self, key: &str, value: &dyn Display) -> Result<(), FileError> {
        let mut records = Records::read(&self.dir, FILE)?;
        // A damaged file is reported, never written over.
        parse(&records)?;
        records.remove(key);
        records.add(key, &value.to_string())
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
