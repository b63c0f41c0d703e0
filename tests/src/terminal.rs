//! A program in a pseudo-terminal, and the screen that it draws there.

use std::{
    io::{Read, Write},
    num::NonZeroU16,
    sync::mpsc,
    thread,
    time::Instant,
};

use anyhow::{Result, bail};
pub use portable_pty::CommandBuilder;
use portable_pty::{Child, ExitStatus, MasterPty, PtySize, native_pty_system};

use crate::programs::PATIENCE;

/// The program is killed when this is dropped.
pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: mpsc::Receiver<Vec<u8>>,
    parser: vt100::Parser,
    settings_at_start: String,
    /// Everything that the program has written, as of the last wait.
    pub written: Vec<u8>,
}

impl Terminal {
    /// Runs `command` in a UTF-8 colour terminal of this size, unless it sets those variables.
    /// Nearby games are off, so that nothing is sent to this machine's network.
    pub fn start(mut command: CommandBuilder, columns: u16, rows: u16) -> Result<Self> {
        let own: Vec<String> = command.iter_extra_env_as_str().map(|(k, _)| k.into()).collect();
        for (key, value) in [("TERM", "xterm"), ("LC_ALL", "C.UTF-8"), ("NO_COLOR", "")] {
            if !own.iter().any(|set| set == key) {
                command.env(key, value);
            }
        }
        command.env_remove("TICTACTOE_PLAIN");
        command.env("TICTACTOE_NEARBY", "off");
        let pair = native_pty_system().openpty(size(columns, rows))?;
        let settings_at_start = settings(&*pair.master);
        let child = pair.slave.spawn_command(command)?;
        let mut reader = pair.master.try_clone_reader()?;
        let (sender, output) = mpsc::sync_channel(1024);
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        let parser = vt100::Parser::new(at_least_one(rows), at_least_one(columns), 0);
        Ok(Self {
            child,
            keyboard: pair.master.take_writer()?,
            master: pair.master,
            output,
            parser,
            settings_at_start,
            written: vec![],
        })
    }

    /// Types `keys`.
    pub fn press(&mut self, keys: &str) -> Result<()> {
        Ok(self.keyboard.write_all(keys.as_bytes())?)
    }

    /// Changes the window's size.
    pub fn resize(&mut self, columns: u16, rows: u16) -> Result<()> {
        self.parser.screen_mut().set_size(at_least_one(rows), at_least_one(columns));
        self.master.resize(size(columns, rows))
    }

    /// The screen, as of the last wait.
    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    /// Waits until `text` is on the screen.
    pub fn wait_for(&mut self, text: &str) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while !self.screen().contents().contains(text) {
            if self.take_output(deadline).is_err() {
                bail!("{text:?} did not appear on this screen:\n{}", self.screen().contents());
            }
        }
        Ok(())
    }

    /// Waits until the program has written `bytes`, which need not show on the screen.
    pub fn wait_for_bytes(&mut self, bytes: &[u8]) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        while !self.written.windows(bytes.len()).any(|window| window == bytes) {
            self.take_output(deadline)?;
        }
        Ok(())
    }

    /// Waits for the program to exit, and takes in the rest of its output.
    pub fn wait_for_exit(&mut self) -> Result<ExitStatus> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            match self.take_output(deadline) {
                Ok(()) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(self.child.wait()?),
                Err(_) => bail!("the program is still running:\n{}", self.screen().contents()),
            }
        }
    }

    /// The program's process id.
    pub fn process_id(&self) -> Option<u32> {
        self.child.process_id()
    }

    /// Whether settings, cursor, mouse reporting, paste mode and screen are as they were at first.
    pub fn is_as_it_was(&self) -> bool {
        let screen = self.screen();
        settings(&*self.master) == self.settings_at_start
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
            && !(screen.hide_cursor() || screen.bracketed_paste() || screen.alternate_screen())
    }

    fn take_output(&mut self, deadline: Instant) -> Result<(), mpsc::RecvTimeoutError> {
        let bytes = self.output.recv_timeout(deadline.saturating_duration_since(Instant::now()))?;
        self.parser.process(&bytes);
        self.written.extend(bytes);
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

#[cfg(unix)]
fn settings(master: &dyn MasterPty) -> String {
    format!("{:?}", master.get_termios())
}

#[cfg(not(unix))]
fn settings(_: &dyn MasterPty) -> String {
    String::new()
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

fn at_least_one(length: u16) -> NonZeroU16 {
    NonZeroU16::new(length).unwrap_or(NonZeroU16::MIN)
}
