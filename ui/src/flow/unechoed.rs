//! A parser for the flags whose values people type freely: names, room codes and addresses.

use std::{ffi::OsStr, fmt::Display, marker::PhantomData, str::FromStr};

use clap::{Arg, builder::TypedValueParser, error::ErrorKind};

/// Parses with `FromStr`. Unlike clap's own parser it does not repeat a refused value, which
/// may have been refused for its control characters.
pub fn unechoed<T: FromStr<Err: Display> + Clone + Send + Sync + 'static>()
-> impl TypedValueParser<Value = T> {
    Unechoed(PhantomData)
}

#[derive(Clone)]
struct Unechoed<T>(PhantomData<T>);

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
