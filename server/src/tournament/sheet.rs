//! The file that has a tournament's standings, so that a crash loses no result.

use std::{fs, path::PathBuf, time::Duration};

use tictactoe_protocol::{
    files::{DataDir, FileError},
    tournament::{Overview, Placing, parse_standings},
};
use tokio::{
    task::{JoinHandle, spawn_blocking},
    time::Instant,
};

use crate::{error::Error, limits::SAVE_TIME};

const FILE: &str = "tournament.txt";
const PREVIOUS_FILE: &str = "tournament-previous.txt";
const RETRY_TIME: Duration = Duration::from_secs(1);

pub(super) struct Sheet {
    /// Without a folder, nothing is written.
    dir: Option<DataDir>,
    /// Whether the file is an earlier tournament's, and must be put aside first.
    is_taken: bool,
    saved: Option<Vec<Placing>>,
    write: Option<Saving>,
    /// Why the last write failed, and when to try again.
    failure: Option<(String, Instant)>,
}

struct Saving {
    standings: Vec<Placing>,
    began: Instant,
    task: JoinHandle<Result<(), FileError>>,
}

impl Sheet {
    pub(super) const NO_ANSWER: &str = "the disk does not answer";

    pub(super) const fn new(dir: Option<DataDir>, resumes: bool) -> Self {
        Self { dir, is_taken: !resumes, saved: None, write: None, failure: None }
    }

    pub(super) fn path(&self) -> Option<PathBuf> {
        self.dir.as_ref()?.path(FILE).ok()
    }

    pub(super) fn has(&self, overview: &Overview) -> bool {
        let latest = overview.entrants.iter().map(|entrant| &entrant.placing);
        self.dir.is_none() || self.saved.as_ref().is_some_and(|saved| saved.iter().eq(latest))
    }

    /// Returns false if the file has these standings, or if a write has failed just now.
    pub(super) fn start_writing(&mut self, overview: &Overview) -> bool {
        let is_too_soon =
            self.failure.as_ref().is_some_and(|(_, retry_at)| Instant::now() < *retry_at);
        let Some(dir) = self.dir.clone().filter(|_| !self.has(overview) && !is_too_soon) else {
            return false;
        };
        let (is_taken, standings) = (self.is_taken, overview.placings());
        let text: String = standings.iter().map(|placing| format!("{placing}\n")).collect();
        let task = spawn_blocking(move || {
            if is_taken {
                put_aside(&dir)?;
            }
            dir.replace(FILE, &text)
        });
        self.write = Some(Saving { standings, began: Instant::now(), task });
        true
    }

    /// Waits until a write has succeeded or failed. This is cancel safe.
    pub(super) async fn written(&mut self) {
        let Some(write) = &mut self.write else { return std::future::pending().await };
        let outcome = (&mut write.task).await;
        self.saved = self.write.take().map(|write| write.standings);
        let cause = match outcome {
            Ok(Ok(())) => {
                (self.is_taken, self.failure) = (false, None);
                return;
            }
            Ok(Err(error)) => error.to_string(),
            Err(error) => error.to_string(),
        };
        (self.saved, self.failure) = (None, Some((cause, Instant::now() + RETRY_TIME)));
    }

    /// Why the file lacks the latest standings, if a write has failed or hangs.
    pub(super) fn failure(&self) -> Option<String> {
        if self.write.as_ref().is_some_and(|write| write.began.elapsed() >= SAVE_TIME) {
            return Some(Self::NO_ANSWER.into());
        }
        self.failure.as_ref().map(|(cause, _)| cause.clone())
    }

    pub(super) fn retry_now(&mut self) {
        if let Some((_, retry_at)) = &mut self.failure {
            *retry_at = Instant::now();
        }
    }

    pub(super) fn begin_again(&mut self) {
        (self.is_taken, self.saved) = (true, None);
    }
}

/// Makes the file the previous one, and gives the one before that the next free number.
fn put_aside(dir: &DataDir) -> Result<(), FileError> {
    let (latest, previous) = (dir.path(FILE)?, dir.path(PREVIOUS_FILE)?);
    if !latest.metadata().is_ok_and(|file| file.len() > 0) {
        return Ok(());
    }
    if previous.exists() {
        let numbered =
            (1_u64..).map(|number| previous.with_file_name(format!("tournament-{number}.txt")));
        if let Some(free) = numbered.into_iter().find(|path| path.symlink_metadata().is_err()) {
            fs::rename(&previous, &free).map_err(FileError::access(&free))?;
        }
    }
    fs::rename(latest, &previous).map_err(FileError::access(&previous))
}

/// The standings to resume from.
pub(super) fn read(dir: &DataDir) -> Result<Vec<Placing>, Error> {
    let path = dir.path(FILE)?;
    let damaged = |problem| FileError::Damaged { path: path.clone(), problem };
    let standings = parse_standings(&dir.read(FILE)?.unwrap_or_default()).map_err(damaged)?;
    if standings.iter().all(|row| row.points == 0) {
        return Err(Error::NothingToResume(path));
    }
    Ok(standings)
}
