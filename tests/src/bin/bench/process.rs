//! A process under measurement.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    net::SocketAddr,
    path::Path,
    process::{self, Child, Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use crate::report::progress;

/// The unit of CPU time in `/proc` on every Linux platform in use.
const TICK: Duration = Duration::from_millis(10);

/// It is killed when dropped.
pub(crate) struct Process {
    child: Child,
    pub(crate) address: SocketAddr,
}

impl Process {
    /// Starts a program that says where it listens, and gives it and this driver a core each.
    pub(crate) fn start(command: &mut Command, log: &Path) -> Result<Self> {
        let log_file = File::options().create(true).append(true).open(log)?;
        let child = command.stdout(Stdio::piped()).stderr(log_file).spawn()?;
        let mut process = Self { child, address: ([127, 0, 0, 1], 0).into() };
        let mut line = String::new();
        BufReader::new(process.child.stdout.as_mut().context("no stdout")?).read_line(&mut line)?;
        let address = line.trim().strip_prefix("Listening on ");
        process.address =
            address.with_context(|| fs::read_to_string(log).unwrap_or_default())?.parse()?;
        if !(pin(process.id(), "0") && pin(process::id(), "1")) {
            progress("warning: cannot pin to cores 0 and 1, so the figures are not comparable");
        }
        Ok(process)
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    pub(crate) fn type_line(&mut self, line: &str) -> Result<()> {
        Ok(writeln!(self.child.stdin.as_mut().context("no stdin")?, "{line}")?)
    }

    pub(crate) fn rss_kib(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id()))?;
        let line =
            status.lines().find_map(|line| line.strip_prefix("VmRSS:")).context("it has exited")?;
        Ok(line.trim_end_matches("kB").trim().parse()?)
    }

    pub(crate) fn open_files(&self) -> Result<f64> {
        Ok(fs::read_dir(format!("/proc/{}/fd", self.id()))?.count() as f64)
    }

    pub(crate) fn open_sockets(&self) -> Result<f64> {
        let files = fs::read_dir(format!("/proc/{}/fd", self.id()))?.flatten();
        let targets = files.flat_map(|file| fs::read_link(file.path()));
        Ok(targets.filter(|target| target.to_string_lossy().starts_with("socket:")).count() as f64)
    }

    /// Sends SIGTERM, and waits for a clean exit without holding up the driver.
    pub(crate) async fn stop(&mut self) -> Result<()> {
        Command::new("sh").args(["-c", &format!("kill {}", self.id())]).status()?;
        loop {
            if let Some(status) = self.child.try_wait()? {
                ensure!(status.success(), "the server stopped with {status}");
                return Ok(());
            }
            tokio::time::sleep(TICK).await;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// User and system time, of all its threads.
pub(crate) fn cpu_time(id: u32) -> Result<Duration> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat"))?;
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    Ok(TICK * fields.skip(11).take(2).map(str::parse::<u32>).sum::<Result<u32, _>>()?)
}

fn pin(id: u32, core: &str) -> bool {
    let pinned = Command::new("taskset").args(["-a", "-p", "-c", core, &id.to_string()]).output();
    pinned.is_ok_and(|output| output.status.success())
}
