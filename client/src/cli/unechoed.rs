use std::{ffi::OsStr, fmt::Display, marker::PhantomData, str::FromStr};

use clap::{Arg, builder::TypedValueParser, error::ErrorKind};

/// Parses with `FromStr`. Unlike clap's own parser it does not repeat a refused value, which
/// may have been refused for its control characters.
#[derive(Clone)]
pub(super) struct Unechoed<T>(PhantomData<T>);

pub(super) fn unechoed<T>() -> Unechoed<T> {
    Unechoed(PhantomData)
}

impl<T: FromStr<Err: Display> + Clone + Send + Sync + 'static> TypedValueParser for Unechoed<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        let refuse = |reason: &dyn Display| {
            let arg = arg.map(Arg::to_string).unwrap_or_default();
            command.clone().error(ErrorKind::InvalidValue, format!("invalid '{arg}': {reason}"))
        };
        let text = value.to_str().ok_or_else(|| refuse(&"it is not UTF-8"))?;
        text.parse().map_err(|error| refuse(&error))
    }
}
