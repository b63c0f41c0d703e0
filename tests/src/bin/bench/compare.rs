//! Single runs vary a lot, so the subjects take turns and the medians are compared.

use std::{collections::BTreeMap, process::Command};

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use serde_json::{Map, Value};

use crate::{
    play::{self, Load, Subject},
    report::{Report, progress},
};

const CPU: &str = "server_cpu_us_per_move";
const FIGURES: [&str; 7] =
    [CPU, "moves_per_s", "p50_ms", "p99_ms", "kib_per_player", "server_busy", "driver_busy"];
/// What a peer gets for installing and starting, beyond its time of play.
const PEER_SETUP_SECONDS: u64 = 300;

#[derive(Args)]
pub(crate) struct Options {
    #[command(flatten)]
    load: Load,
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..=25))]
    passes: u32,
    /// A shell command that takes --matches, --seconds, --warmup and --pace, and prints these figures as JSON
    #[arg(long, value_name = "NAME=COMMAND")]
    peer: Vec<String>,
}

pub(crate) async fn run(Options { load, passes, peer }: Options) -> Result<Report> {
    let peers = peer.iter().map(|peer| peer.split_once('=').context("--peer takes NAME=COMMAND"));
    let peers = peers.collect::<Result<Vec<_>>>()?;
    let mut samples = BTreeMap::<(&str, String), Vec<f64>>::new();
    for pass in 1..=passes {
        let mut note = |name, figures: Vec<(String, f64)>| {
            for (figure, value) in figures {
                if figure == CPU {
                    progress(format_args!("pass {pass} of {passes}: {name} {value:.1} µs a move"));
                }
                samples.entry((name, figure)).or_default().push(value);
            }
        };
        note("ours", play::run(Subject::Ours, load).await?.figures());
        note("floor", play::run(Subject::Floor, load).await?.figures());
        for &(name, command) in &peers {
            note(name, run_peer(command, load)?);
        }
    }
    let median = |name, figure: &str| {
        let values = samples
            .get(&(name, figure.into()))
            .with_context(|| format!("{name} has no {figure}"))?;
        anyhow::Ok(median(values.clone()))
    };
    let mut report = Report::default();
    for name in ["ours", "floor"].into_iter().chain(peers.iter().map(|peer| peer.0)) {
        for figure in FIGURES {
            report.add(format!("{name}.{figure}"), median(name, figure)?);
        }
        report.add(format!("{name}.cpu_against_ours"), median(name, CPU)? / median("ours", CPU)?);
    }
    Ok(report)
}

/// Public matches, with and without `viewers` in turn.
pub(crate) async fn lobby(load: Load, viewers: u32, passes: u32) -> Result<Report> {
    let (mut without, mut with, mut lists) = (vec![], vec![], vec![]);
    for _ in 0..passes {
        without.push(play::run(Subject::Lobby(0), load).await?.get("server_busy")?);
        let figures = play::run(Subject::Lobby(viewers), load).await?;
        with.push(figures.get("server_busy")?);
        lists.push(figures.get("lists_per_s")?);
    }
    let ([without, with, lists], mut report) =
        ([without, with, lists].map(median), Report::default());
    report.add("cpu_ms_per_s_without_viewers", without * 1e3);
    report.add("cpu_ms_per_s_added", (with - without) * 1e3);
    report.add("cpu_added_percent", (with / without - 1.0) * 100.0);
    report.add("lists_per_viewer_per_s", lists / f64::from(viewers));
    Ok(report)
}

pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2].midpoint(values[(values.len() - 1) / 2])
}

fn run_peer(
    command: &str,
    Load { matches, seconds, warmup, pace }: Load,
) -> Result<Vec<(String, f64)>> {
    let pace = pace.map_or(String::new(), |pace| format!(" --pace {pace}"));
    let line = format!("{command} --matches {matches} --seconds {seconds} --warmup {warmup}{pace}");
    let limit = (PEER_SETUP_SECONDS + warmup + seconds).to_string();
    let output = Command::new("timeout").args([&limit, "sh", "-c", &line]).output()?;
    ensure!(output.status.success(), "{line} failed: {}", String::from_utf8_lossy(&output.stderr));
    let figures: Map<String, Value> = serde_json::from_slice(&output.stdout)?;
    Ok(figures.into_iter().filter_map(|(name, value)| Some((name, value.as_f64()?))).collect())
}
