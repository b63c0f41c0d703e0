#![no_main]
//! The client's four text files. Each save is synced, so this is quickest with `TMPDIR` in memory.

#[path = "../../../client/src/profile/mod.rs"]
mod profile;

use std::{fmt::Debug, fs, path::Path};

use tictactoe_protocol::{
    files::{DataDir, FileError},
    rules::Score,
    text::{Address, Name},
    tls::Fingerprint,
};
use tictactoe_ui::{Choices, Level, MatchReport, Memory, Opponent, Settings};

/// A file is either refused and left as it was, or takes the change.
fn check<T: Debug>(
    path: &Path,
    text: &[u8],
    change: impl FnOnce() -> Result<(), FileError>,
    read: impl FnOnce() -> T,
    has_change: impl FnOnce(&T) -> bool,
) {
    fs::write(path, text).unwrap();
    if let Err(error) = change() {
        assert!(!error.to_string().contains(char::is_control), "{error:?}");
        return assert_eq!(fs::read(path).unwrap(), text);
    }
    let found = read();
    assert!(has_change(&found), "{found:?}");
}

thread_local!(static DIR: tempfile::TempDir = tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [which, text @ ..] = data else { return };
    let dir = DIR.with(|dir| dir.path().to_owned());
    let profile = profile::Profile::new(DataDir::new(Some(dir.clone()))).unwrap();
    let name: Name = "Flor #1".parse().unwrap();
    let address = Address::default().or_this_machine();
    let key = Fingerprint([7; 32]);
    let opponent = Opponent::Player(key);
    let report = MatchReport {
        opponent,
        name: Some(name.clone()),
        server: Some(key),
        id: 1,
        rivalry: Score::default(),
        before: Some(Score::default()),
        score: Score { draws: u32::MAX, ..Score::default() },
        is_over: false,
    };
    // A slow write reports its failure only at the end.
    let saved =
        |outcome: Result<(), FileError>| outcome.and(profile.finish().pop().map_or(Ok(()), Err));
    match which % 4 {
        0 => check(
            &dir.join("settings.txt"),
            text,
            || saved(profile.remember(Settings { name: Some(name.clone()), address: None })),
            || profile.settings().unwrap(),
            |settings| settings.name.as_ref() == Some(&name),
        ),
        1 => check(
            &dir.join("choices.txt"),
            text,
            || saved(profile.choose(Choices { level: Some(Level::Hard), ..Choices::default() })),
            || (profile.choices().unwrap(), profile.choices_warning().unwrap_or_default()),
            |(choices, warning)| {
                choices.level == Some(Level::Hard) && !warning.contains(char::is_control)
            },
        ),
        2 => check(
            &dir.join("record.txt"),
            text,
            || saved(profile.count(report)),
            || (profile.record(), profile.account(opponent).unwrap()),
            // Another opponent's name may be damaged, which only a listing of the record finds.
            |(_, account)| account.total().draws > 0,
        ),
        _ => check(
            &dir.join("servers.txt"),
            text,
            || saved(profile.trust(&address, key)),
            || [key, Fingerprint([8; 32])].map(|key| profile.check_key(&address, key).is_ok()),
            |trusted| *trusted == [true, false],
        ),
    }
});
