//! Asking a running server to forget a player, through files in its data folder. So only someone
//! who can write there can ask.
//!
//! The id is in the request's name, because the server may not be allowed to read a file that
//! root has made. The server takes a request by deleting it, and then leaves an answer.

use std::{
    fmt, fs, thread,
    time::{Duration, Instant},
};

use tictactoe_protocol::{
    files::{DataDir, FileError},
    tls::Fingerprint,
};
use tokio::{task::spawn_blocking, time::sleep};
use tracing::warn;

use crate::player_id::PlayerId;

const PREFIX: &str = "forget-";
const REQUEST: &str = ".request";
const ANSWER: &str = ".answer";

/// How often the server looks for requests.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);
/// A server that has not taken a request by then is too old to know of them.
const TAKE_TIME: Duration = Duration::from_secs(5);
const ANSWER_TIME: Duration = Duration::from_secs(30);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub(crate) enum Answer {
    Forgot(Fingerprint),
    Unknown,
    Ambiguous,
    Failed(String),
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forgot(key) => key.fmt(f),
            Self::Unknown => f.write_str("unknown"),
            Self::Ambiguous => f.write_str("ambiguous"),
            Self::Failed(reason) => f.write_str(reason),
        }
    }
}

impl From<String> for Answer {
    fn from(text: String) -> Self {
        match text.as_str() {
            "unknown" => Self::Unknown,
            "ambiguous" => Self::Ambiguous,
            _ => text.parse().map_or(Self::Failed(text), Self::Forgot),
        }
    }
}

/// The operator's side. Returns `None` if no server takes the request.
pub(super) fn ask(dir: &DataDir, id: &PlayerId) -> Result<Option<Answer>, FileError> {
    let [request, answer] = [REQUEST, ANSWER].map(|suffix| format!("{PREFIX}{id}{suffix}"));
    let remove = |name: &str| dir.path(name).is_ok_and(|path| fs::remove_file(path).is_ok());
    // An earlier run may have been interrupted before it read its answer.
    remove(&answer);
    dir.open(&request)?;
    let began = Instant::now();
    while began.elapsed() < ANSWER_TIME {
        thread::sleep(POLL_INTERVAL);
        if let Some(text) = dir.read(&answer)? {
            remove(&answer);
            return Ok(Some(text.into()));
        }
        if began.elapsed() > TAKE_TIME && remove(&request) {
            return Ok(None);
        }
    }
    Ok(Some(Answer::Failed("it has not answered; see its log".into())))
}

/// The server's side.
#[derive(Clone)]
pub(crate) struct Requests(pub(crate) DataDir);

impl Requests {
    pub(crate) async fn next(&self) -> PlayerId {
        loop {
            sleep(LOOK_INTERVAL).await;
            let requests = self.clone();
            if let Ok(Some(id)) = spawn_blocking(move || requests.take()).await {
                return id;
            }
        }
    }

    fn take(&self) -> Option<PlayerId> {
        fs::read_dir(self.0.path(".").ok()?).ok()?.flatten().find_map(|file| {
            let id = file
                .file_name()
                .to_str()?
                .strip_prefix(PREFIX)?
                .strip_suffix(REQUEST)?
                .parse()
                .ok()?;
            fs::remove_file(file.path()).ok().map(|()| id)
        })
    }

    pub(crate) async fn answer(&self, id: &PlayerId, answer: Answer) {
        let (dir, name) = (self.0.clone(), format!("{PREFIX}{id}{ANSWER}"));
        if let Ok(Err(error)) =
            spawn_blocking(move || dir.replace(&name, &answer.to_string())).await
        {
            warn!(%error, "cannot answer a request to forget a player");
        }
    }
}
