//! Keeps the latest standings in a text file, so that a crash loses no result.

use std::{fs, io};

use tictactoe_protocol::files::{DataDir, FileError, sync_folder_of};
use tictactoe_ui::Overview;
use tokio::{
    sync::{mpsc, oneshot, watch},
    task::{JoinHandle, spawn_blocking},
};

const FILE: &str = "tournament.txt";
const PREVIOUS_FILE: &str = "tournament-previous.txt";
/// Each match has one result at a time waiting for the disk.
const RECEIPTS: usize = tictactoe_protocol::wire::MAX_ENTRANTS;

/// Told whether a result is on disk.
type Receipt = oneshot::Sender<bool>;

pub(super) struct Sheet {
    text: watch::Sender<String>,
    /// Each entry asks for a write.
    writes: mpsc::Sender<Option<Receipt>>,
    /// The last tournament's file stays in place until this one has a result.
    has_result: bool,
    task: JoinHandle<()>,
}

impl Sheet {
    /// Without a folder nothing is written. A failure is shown in the `overview`.
    pub(super) fn start(dir: Option<DataDir>, overview: watch::Sender<Overview>) -> Self {
        let (text, latest) = watch::channel(String::new());
        let (writes, asked) = mpsc::channel(RECEIPTS);
        let task = tokio::spawn(write_when_asked(dir, latest, asked, overview));
        Self { text, writes, has_result: false, task }
    }

    /// A result comes with a `receipt`. Any other change is written once there has been a result.
    pub(super) fn write(&mut self, text: String, receipt: Option<Receipt>) {
        self.has_result |= receipt.is_some();
        let has_changed = *self.text.borrow() != text;
        self.text.send_replace(text);
        if receipt.is_some() || (self.has_result && has_changed) {
            // If the queue is full, a write is due anyway, and the dropped receipt counts as unsaved.
            let _ = self.writes.try_send(receipt);
        }
    }

    pub(super) async fn close(self) {
        drop(self.writes);
        let _ = self.task.await;
    }
}

async fn write_when_asked(
    dir: Option<DataDir>,
    latest: watch::Receiver<String>,
    mut asked: mpsc::Receiver<Option<Receipt>>,
    overview: watch::Sender<Overview>,
) {
    let mut file = dir.map(|dir| File { dir, is_last_moved: false });
    let mut receipts = Vec::new();
    while asked.recv_many(&mut receipts, RECEIPTS).await > 0 {
        let mut failure = None;
        if let Some(mut writing) = file.take() {
            let text = latest.borrow().clone();
            let written = spawn_blocking(move || (writing.write(&text).err(), Some(writing)));
            let Ok(written) = written.await else { return };
            (failure, file) = written;
        }
        for receipt in receipts.drain(..).flatten() {
            let _ = receipt.send(failure.is_none());
        }
        overview.send_modify(|overview| overview.unsaved = failure.map(|error| error.to_string()));
    }
}

struct File {
    dir: DataDir,
    is_last_moved: bool,
}

impl File {
    fn write(&mut self, text: &str) -> Result<(), FileError> {
        if !self.is_last_moved {
            let previous = self.dir.path(PREVIOUS_FILE)?;
            match fs::rename(self.dir.path(FILE)?, &previous) {
                Ok(()) => sync_folder_of(&previous),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(FileError::access(&previous)(error)),
            }
            self.is_last_moved = true;
        }
        self.dir.replace(FILE, text)
    }
}
