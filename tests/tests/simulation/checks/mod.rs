//! What must hold at the end of every run.

mod client;
mod lobby;
mod record;
mod referee;
mod store;
mod wire;

use crate::{
    history::History,
    network::Faults,
    report::Report,
    tap::{Connection, Stall},
    transcript::Transcript,
};

pub(crate) fn check(
    transcripts: &[Transcript],
    traffic: &[Connection],
    stalls: &[Stall],
    report: &Report,
    faults: Faults,
) {
    let matches = History::of_all(traffic, report);
    wire::check(traffic, stalls, report);
    lobby::check(traffic, &matches, faults);
    for history in &matches {
        referee::check(history, traffic, report);
    }
    store::check(&matches, report);
    record::check(transcripts, &matches, report);
    for transcript in transcripts {
        client::check(transcript, &matches, report, faults);
    }
}
