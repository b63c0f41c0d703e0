//! How many clients met each kind of thing, to show that the runs reach the hard cases.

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
    ("results on a full disk", "may not be saved"),
    ("opponents back", " is back."),
    ("silences at a rematch", "counts as a no"),
    ("failures", "error: "),
    ("full rooms", "the room is full"),
    ("races for a seat", "That seat is gone"),
    ("own seats in the lobby", ". return to "),
];

#[derive(Debug, Default)]
pub(crate) struct Coverage(BTreeMap<&'static str, usize>);

impl Coverage {
    pub(crate) fn add_run(&mut self, transcripts: &[Transcript]) {
        transcripts.iter().for_each(|transcript| self.add(transcript));
        for [killed, again] in transcripts.array_windows() {
            let left_at = killed.positions.last().filter(|(_, board)| !board.moves().is_empty());
            let goes_on = left_at.is_some_and(|position| again.positions.contains(position));
            *self.0.entry("seats taken back").or_default() +=
                usize::from(again.run.is_second && goes_on);
        }
    }

    fn add(&mut self, transcript: &Transcript) {
        *self.0.entry("SSH players back from a silence").or_default() +=
            usize::from(transcript.run.is_ssh && transcript.count("Reconnected.") > 0);
        // One long text is much quicker to search than many short ones.
        let shown = transcript.lines.join("\n") + &transcript.error;
        for (kind, text) in KINDS {
            *self.0.entry(kind).or_default() += usize::from(shown.contains(text));
        }
    }

    pub(crate) fn assert_complete(&self) {
        assert!(self.0.values().all(|&count| count > 0), "{self:#?}");
    }
}
