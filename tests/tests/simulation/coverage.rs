//! How often each kind of thing happened, to show that the runs reach the hard cases.

use std::collections::BTreeMap;

use crate::transcript::Transcript;

/// Each kind, and the text that shows it to a player.
const KINDS: &[(&str, &str)] = &[
    ("rounds won on the board", " wins."),
    ("forfeits by leaving", "wins: P0 left."),
    ("forfeits on time", "wins: P0 ran out of time."),
    ("reconnections", "Reconnected."),
    ("lost answers", "did not reach the server"),
    ("rounds lost to a crash", "so it starts again"),
    ("opponents back", " is back."),
    ("silences at a rematch", "counts as a no"),
    ("failures", "error: "),
];

#[derive(Debug, Default)]
pub(crate) struct Coverage(BTreeMap<&'static str, usize>);

impl Coverage {
    pub(crate) fn add(&mut self, transcript: &Transcript) {
        for (kind, text) in KINDS {
            *self.0.entry(kind).or_default() +=
                transcript.count(text) + transcript.error.matches(text).count();
        }
    }

    pub(crate) fn assert_complete(&self) {
        assert!(self.0.values().all(|&count| count > 0), "{self:#?}");
    }
}
