//! A guest's SSH client, and the screen that a session draws in it.

use std::{num::NonZeroU16, sync::Arc, time::Duration};

use russh::{
    Channel, ChannelMsg, Error,
    client::{self, Config, Handle, Msg},
    keys::PublicKeyOrCertificate,
};
use tokio::{io::DuplexStream, time::timeout};

/// How long to wait for something that should happen.
const PATIENCE: Duration = Duration::from_secs(40);

struct Trusting;

impl client::Handler for Trusting {
    type Error = Error;

    async fn check_server_key(&mut self, _: &PublicKeyOrCertificate) -> Result<bool, Error> {
        Ok(true)
    }
}

/// A connection that has exchanged keys.
pub(super) struct Ssh(Handle<Trusting>);

impl Ssh {
    pub(super) async fn over(stream: DuplexStream) -> Self {
        Self(client::connect_stream(Arc::new(Config::default()), stream, Trusting).await.unwrap())
    }

    /// Logs in, and starts a game against the computer on an 80x24 xterm.
    pub(super) async fn start_game(mut self) -> Result<Session, Error> {
        self.0.authenticate_keyboard_interactive_start("flor", None).await?;
        let channel = self.0.channel_open_session().await?;
        channel.request_pty(false, "xterm", 80, 24, 0, 0, &[]).await?;
        channel.exec(false, "computer --name Flor").await?;
        let [rows, columns] = [24, 80].map(|length| NonZeroU16::new(length).unwrap());
        let parser = vt100::Parser::new(rows, columns, 0);
        Ok(Session { _connection: self.0, channel, parser })
    }
}

pub(super) struct Session {
    _connection: Handle<Trusting>,
    channel: Channel<Msg>,
    parser: vt100::Parser,
}

impl Session {
    pub(super) async fn press(&self, keys: &'static str) {
        self.channel.data_bytes(keys).await.unwrap();
    }

    /// The screen, as of the last wait.
    pub(super) fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub(super) async fn wait_for(&mut self, text: &str) {
        while !self.screen().contents().contains(text) {
            let is_open = matches!(timeout(PATIENCE, self.next()).await, Ok(Some(_)));
            assert!(is_open, "no {text:?} in:\n{}", self.screen().contents());
        }
    }

    pub(super) async fn wait_for_exit(&mut self) -> u32 {
        loop {
            if let ChannelMsg::ExitStatus { exit_status } = self.next().await.unwrap() {
                return exit_status;
            }
        }
    }

    async fn next(&mut self) -> Option<ChannelMsg> {
        let message = self.channel.wait().await?;
        if let ChannelMsg::Data { data } = &message {
            self.parser.process(data);
        }
        Some(message)
    }
}
