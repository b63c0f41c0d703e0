use std::{
    io::{BufRead, BufReader, Read, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Instant,
};

use tictactoe_tests::programs::{self, PATIENCE};

/// A running program with all three streams piped. It is killed when dropped.
pub(crate) struct Program {
    child: Child,
    pub(crate) out: Stream,
    pub(crate) err: Stream,
}

pub(crate) struct Stream {
    lines: mpsc::Receiver<String>,
    pub(crate) seen: Vec<String>,
}

pub(crate) struct Exit {
    pub(crate) code: Option<i32>,
    pub(crate) out: Vec<String>,
    pub(crate) err: String,
}

impl Program {
    pub(crate) fn command(name: &str, data_dir: &Path, args: &[&str]) -> Command {
        let mut command = programs::command(programs::path(name).unwrap());
        command.args(args).env("TICTACTOE_DATA_DIR", data_dir).env_remove("RUST_LOG");
        command
    }

    pub(crate) fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let out = Stream::new(child.stdout.take().unwrap());
        let err = Stream::new(child.stderr.take().unwrap());
        Self { child, out, err }
    }

    pub(crate) fn feed(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        // The program may have ended without needing all of it.
        let _ = self.child.stdin.as_mut().unwrap().write_all(bytes.as_ref());
        self
    }

    /// Waits for these whole lines, in this order, with any others between them.
    #[track_caller]
    pub(crate) fn expect(&mut self, lines: &[&str]) -> &mut Self {
        for wanted in lines {
            self.out.find(wanted, |line| line == *wanted);
        }
        self
    }

    #[cfg(unix)]
    pub(crate) fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal)
            .unwrap();
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn kill(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Ends the input, and waits for the exit.
    #[track_caller]
    pub(crate) fn finish(&mut self) -> Exit {
        self.child.stdin = None;
        self.wait()
    }

    #[track_caller]
    pub(crate) fn wait(&mut self) -> Exit {
        let (out, err) = (self.out.all(), self.err.all().join("\n"));
        assert!(!err.contains("panicked"), "{err}");
        Exit { code: self.child.wait().unwrap().code(), out, err }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Stream {
    fn new(pipe: impl Read + Send + 'static) -> Self {
        let (sender, lines) = mpsc::sync_channel(100_000);
        thread::spawn(move || {
            BufReader::new(pipe).lines().try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { lines, seen: vec![] }
    }

    /// Whether a line that holds `text` has come since the last look.
    pub(crate) fn has_said(&mut self, text: &str) -> bool {
        self.lines.try_iter().any(|line| line.contains(text))
    }

    /// Waits for a line that holds `text`, and returns it.
    #[track_caller]
    pub(crate) fn containing(&mut self, text: &str) -> String {
        self.find(text, |line| line.contains(text))
    }

    #[track_caller]
    pub(crate) fn find(&mut self, what: &str, wanted: impl Fn(&str) -> bool) -> String {
        let found = self.read_until(wanted);
        assert!(found.is_ok(), "no {what:?} in:\n{}", self.seen.join("\n"));
        found.unwrap()
    }

    #[track_caller]
    fn all(&mut self) -> Vec<String> {
        let ended = self.read_until(|_| false) == Err(RecvTimeoutError::Disconnected);
        assert!(ended, "still running after:\n{}", self.seen.join("\n"));
        self.seen.clone()
    }

    fn read_until(&mut self, wanted: impl Fn(&str) -> bool) -> Result<String, RecvTimeoutError> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let line =
                self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()))?;
            self.seen.push(line.clone());
            if wanted(&line) {
                return Ok(line);
            }
        }
    }
}

impl Exit {
    /// Asserts a normal end whose output closes with these lines.
    #[track_caller]
    pub(crate) fn ends_with(&self, lines: &[&str]) {
        assert_eq!((self.code, self.err.as_str()), (Some(0), ""), "{:#?}", self.out);
        assert_eq!(self.out[self.out.len().saturating_sub(lines.len())..], *lines);
    }

    /// Asserts exit status 1, with all of these in the message.
    #[track_caller]
    pub(crate) fn fails_with(&self, parts: &[&str]) {
        assert_eq!(self.code, Some(1), "{}", self.err);
        assert!(parts.iter().all(|part| self.err.contains(part)), "{parts:?} in {:?}", self.err);
    }

    pub(crate) fn count(&self, line: &str) -> usize {
        self.out.iter().filter(|seen| *seen == line).count()
    }
}
