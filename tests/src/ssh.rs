//! An SSH client, and the screen that a session draws in it.

use std::{num::NonZeroU16, sync::Arc};

use anyhow::{Context, Result, ensure};
use russh::{
    Channel, ChannelMsg,
    client::{self, Config, Handle, KeyboardInteractiveAuthResponse, Msg},
    keys::{HashAlg, PrivateKey, PrivateKeyWithHashAlg, PublicKeyOrCertificate},
};
use tictactoe_protocol::wire::Transport;
use tokio::{net::TcpStream, time::timeout};

use crate::programs::PATIENCE;

/// Columns and rows.
pub type Size = (u16, u16);

/// Trusts every server, as it is only ever pointed at one that the caller has started.
pub struct Trusting;

impl client::Handler for Trusting {
    type Error = russh::Error;

    async fn check_server_key(&mut self, _: &PublicKeyOrCertificate) -> Result<bool, Self::Error> {
        Ok(true)
    }
}

/// A connection that has exchanged keys.
pub struct Ssh(pub Handle<Trusting>);

impl Ssh {
    /// Connects over TCP.
    pub async fn connect(address: &str) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        Self::over(stream).await
    }

    /// Connects over any stream.
    pub async fn over(stream: impl Transport) -> Result<Self> {
        Ok(Self(client::connect_stream(Arc::new(Config::default()), stream, Trusting).await?))
    }

    /// Logs in with a key, or else as a guest, and opens the session's channel.
    pub async fn log_in(mut self, user: &str, key: Option<&PrivateKey>) -> Result<Session> {
        let is_in = if let Some(key) = key {
            let key = PrivateKeyWithHashAlg::new(Arc::new(key.clone()), Some(HashAlg::Sha256));
            self.0.authenticate_publickey(user, key).await?.success()
        } else {
            let answer = self.0.authenticate_keyboard_interactive_start(user, None).await?;
            matches!(answer, KeyboardInteractiveAuthResponse::Success)
        };
        ensure!(is_in, "the login was refused");
        Ok(Session {
            channel: self.0.channel_open_session().await?,
            connection: self.0,
            parser: parser((80, 24)),
            out: Vec::new(),
            err: Vec::new(),
            status: None,
        })
    }
}

/// The connection closes when this is dropped.
pub struct Session {
    /// For requests other than the channel's.
    pub connection: Handle<Trusting>,
    /// For the requests that have no method here.
    pub channel: Channel<Msg>,
    parser: vt100::Parser,
    /// The output, as of the last wait.
    pub out: Vec<u8>,
    /// What has come apart from it, as errors.
    pub err: Vec<u8>,
    status: Option<u32>,
}

impl Session {
    /// Runs `command` with no terminal. An empty one asks for a shell.
    pub async fn run(self, command: &str) -> Result<Self> {
        if command.is_empty() {
            self.channel.request_shell(false).await?;
        } else {
            self.channel.exec(false, command).await?;
        }
        Ok(self)
    }

    /// Runs `command` on an 80x24 xterm.
    pub async fn run_at_terminal(self, command: &str) -> Result<Self> {
        self.run_in_window(command, (80, 24)).await
    }

    /// Runs `command` on an xterm of that size.
    pub async fn run_in_window(mut self, command: &str, (columns, rows): Size) -> Result<Self> {
        self.parser = parser((columns, rows));
        self.channel.request_pty(false, "xterm", columns.into(), rows.into(), 0, 0, &[]).await?;
        self.run(command).await
    }

    /// Types `keys`.
    pub async fn press(&self, keys: &str) -> Result<()> {
        Ok(self.channel.data_bytes(keys.to_owned()).await?)
    }

    /// The screen, as of the last wait.
    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    /// Waits until `text` is on the screen.
    pub async fn wait_for(&mut self, text: &str) -> Result<()> {
        self.wait_until(text, |session| session.screen().contents().contains(text)).await
    }

    /// Waits until the output holds `line`, which suits a session with no terminal.
    pub async fn wait_for_line(&mut self, line: &str) -> Result<()> {
        let has_it =
            |session: &Self| String::from_utf8_lossy(&session.out).lines().any(|seen| seen == line);
        self.wait_until(line, has_it).await
    }

    /// Waits for the exit status.
    pub async fn wait_for_exit(&mut self) -> Result<u32> {
        self.wait_until("the exit", |session| session.status.is_some()).await?;
        self.status.context("no status")
    }

    /// Takes in the next message, and returns it. There is none once the channel has closed.
    pub async fn next(&mut self) -> Option<ChannelMsg> {
        let message = self.channel.wait().await?;
        match &message {
            ChannelMsg::Data { data } => {
                self.parser.process(data);
                self.out.extend_from_slice(data);
            }
            ChannelMsg::ExtendedData { data, .. } => self.err.extend_from_slice(data),
            ChannelMsg::ExitStatus { exit_status } => self.status = Some(*exit_status),
            _ => {}
        }
        Some(message)
    }

    async fn wait_until(&mut self, what: &str, is_met: impl Fn(&Self) -> bool) -> Result<()> {
        let _ = timeout(PATIENCE, async { while !is_met(self) && self.next().await.is_some() {} })
            .await;
        let errors = String::from_utf8_lossy(&self.err);
        ensure!(is_met(self), "no {what:?} in:\n{}\n{errors}", self.screen().contents());
        Ok(())
    }
}

fn parser((columns, rows): Size) -> vt100::Parser {
    let [rows, columns] = [rows, columns].map(|n| NonZeroU16::new(n).unwrap_or(NonZeroU16::MIN));
    vt100::Parser::new(rows, columns, 0)
}
