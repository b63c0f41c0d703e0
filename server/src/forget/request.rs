//! Asking a running server to forget a player. It goes through files in the data folder, so only
//! someone who can write there can ask.
//!
//! The id is in the request's name, because the server may not be allowed to read a file that
//! root has made. The server takes a request by deleting it, and then leaves an answer.

use std::{
    fmt, fs, thread,
    time::{Duration, Instant},
};

use tictactoe_protocol::{files::DataDir, tls::Fingerprint};
use tokio::{task::spawn_blocking, time::sleep};
use tracing::warn;

use super::{ForgetError, IdPrefix};
use crate::store::Candidate;

const PREFIX: &str = "forget-";
const REQUEST: &str = ".request";
const ANSWER: &str = ".answer";

/// How often the server looks for requests.
const REQUEST_INTERVAL: Duration = Duration::from_millis(500);
/// How often the command looks for its answer.
const ANSWER_INTERVAL: Duration = Duration::from_millis(20);
/// The command withdraws a request that no server has taken by then.
const TAKE_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(30);

/// How a request has ended.
pub(crate) enum ForgetOutcome {
    /// The whole of the id that was given.
    Forgot(Fingerprint),
    Unknown,
    /// The whole id and the name of each player who may be meant.
    Ambiguous(Vec<String>),
    /// The reason, in the server's words.
    Failed(String),
}

impl ForgetOutcome {
    /// The answer after a search, whose player has been erased if there was just one.
    pub(crate) fn about(found: &[Candidate]) -> Self {
        let describe = |player: &Candidate| match &player.name {
            Some(name) => format!("{} ({})", player.id, name.shown()),
            None => player.id.to_string(),
        };
        match found {
            [] => Self::Unknown,
            [player] => Self::Forgot(player.id),
            players => Self::Ambiguous(players.iter().map(describe).collect()),
        }
    }

    /// Reads what `Display` has written.
    fn parse(text: String) -> Self {
        let mut lines = text.lines();
        match lines.next() {
            Some("unknown") => Self::Unknown,
            Some("ambiguous") => Self::Ambiguous(lines.map(String::from).collect()),
            _ => text.parse().map_or(Self::Failed(text), Self::Forgot),
        }
    }
}

impl fmt::Display for ForgetOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forgot(id) => id.fmt(f),
            Self::Unknown => f.write_str("unknown"),
            Self::Ambiguous(players) => write!(f, "ambiguous\n{}", players.join("\n")),
            Self::Failed(reason) => f.write_str(reason),
        }
    }
}

fn file_name(id: &IdPrefix, suffix: &str) -> String {
    format!("{PREFIX}{id}{suffix}")
}

/// The command's side.
pub(super) fn ask(dir: &DataDir, id: &IdPrefix) -> Result<ForgetOutcome, ForgetError> {
    let request = file_name(id, REQUEST);
    let answer = file_name(id, ANSWER);
    // An earlier run may have been interrupted before it read its answer.
    let _ = fs::remove_file(dir.path(&answer)?);
    dir.open(&request)?;
    let began = Instant::now();
    while began.elapsed() < ANSWER_TIME {
        thread::sleep(ANSWER_INTERVAL);
        if let Some(text) = dir.read(&answer)? {
            let _ = fs::remove_file(dir.path(&answer)?);
            return Ok(ForgetOutcome::parse(text));
        }
        // Only one side can delete the request, so a withdrawn one is never carried out.
        if began.elapsed() > TAKE_TIME && fs::remove_file(dir.path(&request)?).is_ok() {
            return Err(ForgetError::NotTaken(dir.create()?.to_owned()));
        }
    }
    Err(ForgetError::NoAnswer)
}

/// The server's side.
pub(crate) struct Requests(pub(crate) DataDir);

impl Requests {
    pub(crate) async fn next(&self) -> IdPrefix {
        loop {
            sleep(REQUEST_INTERVAL).await;
            let dir = self.0.clone();
            if let Ok(Some(id)) = spawn_blocking(move || take_request(&dir)).await {
                return id;
            }
        }
    }

    pub(crate) async fn answer(&self, id: &IdPrefix, answer: ForgetOutcome) {
        let dir = self.0.clone();
        let name = file_name(id, ANSWER);
        let writing = spawn_blocking(move || dir.replace(&name, &answer.to_string()));
        if let Ok(Err(error)) = writing.await {
            warn!(%error, "cannot answer a request to forget a player");
        }
    }
}

/// A folder that cannot be listed is not logged twice a second: the command reports that its
/// request was not taken.
fn take_request(dir: &DataDir) -> Option<IdPrefix> {
    let files = fs::read_dir(dir.path(".").ok()?).ok()?;
    for file in files.flatten() {
        if let Some(id) = file.file_name().to_str().and_then(requested_id)
            && fs::remove_file(file.path()).is_ok()
        {
            return Some(id);
        }
    }
    None
}

fn requested_id(file_name: &str) -> Option<IdPrefix> {
    file_name.strip_prefix(PREFIX)?.strip_suffix(REQUEST)?.parse().ok()
}
