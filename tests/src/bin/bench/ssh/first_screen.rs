//! How long OpenSSH takes to show something.

use std::{
    io::Read,
    net::{SocketAddr, TcpListener},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::milliseconds;
use crate::{compare::median, report::Report, target::Target};

const STARTS: usize = 21;
/// Of the first screen's bottom line. The lobby's list comes later.
const LAST_WORD: &str = "quit";

/// Times OpenSSH's `ssh` to its first screen, and to its error at a port that refuses.
pub(crate) fn run() -> Result<Report> {
    let (target, dir, mut report) = (Target::start()?, TempDir::new()?, Report::default());
    let closed = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let time = |address: SocketAddr| {
        let (began, known) =
            (Instant::now(), format!("UserKnownHostsFile={}/hosts", dir.path().display()));
        let mut ssh = Command::new("ssh")
            .args([
                "-F",
                "/dev/null",
                "-o",
                "IdentityAgent=none",
                "-o",
                "IdentityFile=none",
                "-o",
                &known,
            ])
            .args([
                "-o",
                "StrictHostKeyChecking=accept-new",
                "-ttp",
                &address.port().to_string(),
                "127.0.0.1",
            ])
            .env("TERM", "xterm")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot run ssh")?;
        let (mut out, mut drawn, mut piece) =
            (ssh.stdout.take().context("no stdout")?, String::new(), [0; 4096]);
        while !drawn.contains(LAST_WORD)
            && let count @ 1.. = out.read(&mut piece)?
        {
            drawn += &String::from_utf8_lossy(&piece[..count]);
        }
        let elapsed = began.elapsed();
        ssh.kill()?;
        ssh.wait()?;
        ensure!(drawn.contains(LAST_WORD) == (address != closed), "ssh showed {drawn:?}");
        Ok(milliseconds(elapsed))
    };
    for (name, address) in [("first_screen_ms", target.process.address), ("refused_ms", closed)] {
        report.add(name, median((0..STARTS).map(|_| time(address)).collect::<Result<_>>()?));
    }
    Ok(report)
}
