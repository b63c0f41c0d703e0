//! Answers an SSH client's requests. It lets anyone in, and grants one session and nothing else.

use std::{collections::BTreeMap, time::Duration};

use futures_util::FutureExt;
use russh::{
    Channel, ChannelId, ChannelWriteHalf, Disconnect, Error, MethodKind, MethodSet, Pty, SshId,
    keys::HashAlg,
    server::{Auth, ChannelOpenHandle, Config, Msg, Response, Session, VerifiedPublicKey},
};
use tictactoe_protocol::tls::Fingerprint;
use tokio::{
    io::{AsyncWriteExt, DuplexStream, duplex},
    sync::{oneshot, watch},
    task::unconstrained,
    time::Instant,
};

use super::host_key::HostKey;
use crate::limits::{Allowance, ssh as limits};

pub(super) const VERSION: &str = "SSH-2.0-tictactoe";
/// This user is let in unasked, which suits scripts and skips a key's passphrase.
pub(super) const GUEST_USER: &str = "guest";
const VARIABLES: [&str; 7] = [
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "NO_COLOR",
    "TICTACTOE_ASCII",
    "TICTACTOE_PLAIN",
    "TICTACTOE_SCREEN_READER",
];
/// The most characters kept of a user name, a terminal's name or a variable.
const TEXT_LENGTH: usize = 256;

pub(super) fn config(key: HostKey) -> Config {
    Config {
        server_id: SshId::Standard(VERSION.into()),
        keys: vec![key.0],
        methods: methods(),
        // Every client's first attempt is refused, and nothing here can be guessed.
        auth_rejection_time: Duration::ZERO,
        // Small buffers bound what is held for a client that does not read.
        window_size: 32 * 1024,
        maximum_packet_size: 16 * 1024,
        channel_buffer_size: 4,
        event_buffer_size: 4,
        // russh's keepalives would also be sent during the login, which clients take for an error.
        keepalive_interval: None,
        inactivity_timeout: None,
        ..Config::default()
    }
}

/// A key is tried first. Without one, keyboard-interactive succeeds with no question.
fn methods() -> MethodSet {
    MethodSet::from(&[MethodKind::PublicKey, MethodKind::KeyboardInteractive][..])
}

/// What the client has said of itself. All of it is untrusted.
#[derive(Clone, Debug, Default)]
pub(super) struct Client {
    pub(super) user: String,
    /// A guest has none.
    pub(super) key: Option<Fingerprint>,
    /// Its `TERM`, if it has asked for a terminal.
    pub(super) terminal: Option<String>,
    pub(super) variables: BTreeMap<&'static str, String>,
    /// It is empty for a shell.
    pub(super) command: Vec<u8>,
}

/// What the client goes on to do during its session, besides typing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Activity {
    pub(super) size: (u16, u16),
    /// It has gone past this limit.
    pub(super) excess: Option<&'static str>,
    pub(super) has_closed: bool,
}

/// A session that has been asked for.
pub(super) struct Started {
    pub(super) client: Client,
    pub(super) channel: ChannelWriteHalf<Msg>,
    pub(super) input: DuplexStream,
    pub(super) activity: watch::Receiver<Activity>,
    /// Changes whenever input comes.
    pub(super) typing: watch::Receiver<()>,
}

pub(super) struct Handler {
    client: Client,
    /// From when the channel is opened until its session starts.
    channel: Option<(ChannelWriteHalf<Msg>, DuplexStream)>,
    /// Until the client ends its input.
    keyboard: Option<DuplexStream>,
    start: Option<oneshot::Sender<Started>>,
    activity: watch::Sender<Activity>,
    typing: watch::Sender<()>,
    input: Allowance,
    requests: Allowance,
}

impl Handler {
    pub(super) fn new(start: oneshot::Sender<Started>) -> Self {
        let (client, activity, typing) = Default::default();
        Self {
            client,
            channel: None,
            keyboard: None,
            start: Some(start),
            activity,
            typing,
            input: limits::INPUT,
            requests: limits::REQUESTS,
        }
    }

    fn accept(&mut self, user: &str, key: Option<Fingerprint>) -> Result<Auth, Error> {
        (self.client.user, self.client.key) = (shortened(user), key);
        Ok(Auth::Accept)
    }

    fn count_request(&mut self, session: &mut Session) -> Result<(), Error> {
        if self.requests.spend(Instant::now()) {
            Ok(())
        } else {
            self.refuse("too many resizes or other requests", session)
        }
    }

    /// A running session ends itself, so that the terminal is restored.
    fn refuse(&mut self, excess: &'static str, session: &mut Session) -> Result<(), Error> {
        if self.start.is_some() {
            return session.disconnect(Disconnect::ByApplication, excess, "");
        }
        self.activity.send_if_modified(|activity| activity.excess.replace(excess).is_none());
        Ok(())
    }

    /// Every request that wants an answer must get one, or the client hangs.
    fn answer(
        &mut self,
        is_granted: bool,
        channel: ChannelId,
        session: &mut Session,
    ) -> Result<(), Error> {
        if is_granted {
            session.channel_success(channel)?
        } else {
            session.channel_failure(channel)?
        }
        self.count_request(session)
    }

    fn resize(&self, columns: u32, rows: u32) {
        let clamp = |asked: u32, most: u16| asked.try_into().unwrap_or(most).min(most);
        self.activity.send_modify(|activity| {
            activity.size = (clamp(columns, limits::WINDOW.0), clamp(rows, limits::WINDOW.1))
        });
    }

    fn start(&mut self, command: &[u8], id: ChannelId, session: &mut Session) -> Result<(), Error> {
        let Some(((channel, input), start)) = self.channel.take().zip(self.start.take()) else {
            return self.answer(false, id, session);
        };
        // One byte more than the limit is enough to show that it is too long.
        self.client.command = command[..command.len().min(limits::COMMAND_BYTES + 1)].into();
        let (activity, typing) = (self.activity.subscribe(), self.typing.subscribe());
        let _ =
            start.send(Started { client: self.client.clone(), channel, input, activity, typing });
        self.answer(true, id, session)
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(TEXT_LENGTH).collect()
}

/// What is not here, such as forwarding and agents, russh refuses by default.
impl russh::server::Handler for Handler {
    type Error = Error;

    async fn auth_none(&mut self, user: &str) -> Result<Auth, Error> {
        if user == GUEST_USER {
            return self.accept(user, None);
        }
        // Accepting would keep the client from ever offering its key.
        Ok(Auth::Reject { proceed_with_methods: Some(methods()), partial_success: false })
    }

    async fn auth_publickey(
        &mut self,
        user: &str,
        key: VerifiedPublicKey<'_>,
    ) -> Result<Auth, Error> {
        self.accept(user, key.public_key.fingerprint(HashAlg::Sha256).sha256().map(Fingerprint))
    }

    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        user: &str,
        _: &str,
        _: Option<Response<'a>>,
    ) -> Result<Auth, Error> {
        self.accept(user, None)
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        session: &mut Session,
    ) -> Result<(), Error> {
        // Dropping `reply` refuses the channel.
        if self.channel.is_none() && self.start.is_some() {
            let (keyboard, input) = duplex(limits::UNREAD_INPUT);
            // Input comes through `data`. A reading half that was kept but not read would block the connection.
            (self.channel, self.keyboard) = (Some((channel.split().1, input)), Some(keyboard));
            reply.accept().await;
        }
        self.count_request(session)
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        term: &str,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Error> {
        self.client.terminal = Some(shortened(term));
        self.resize(columns, rows);
        self.answer(self.start.is_some(), channel, session)
    }

    async fn window_change_request(
        &mut self,
        channel: ChannelId,
        columns: u32,
        rows: u32,
        _: u32,
        _: u32,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.resize(columns, rows);
        self.answer(true, channel, session)
    }

    async fn env_request(
        &mut self,
        channel: ChannelId,
        name: &str,
        value: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        let known = VARIABLES.into_iter().find(|known| *known == name);
        self.client.variables.extend(known.map(|name| (name, shortened(value))));
        self.answer(known.is_some(), channel, session)
    }

    async fn shell_request(
        &mut self,
        channel: ChannelId,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.start(b"", channel, session)
    }

    async fn exec_request(
        &mut self,
        channel: ChannelId,
        command: &[u8],
        session: &mut Session,
    ) -> Result<(), Error> {
        self.start(command, channel, session)
    }

    async fn subsystem_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.answer(false, channel, session)
    }

    async fn x11_request(
        &mut self,
        channel: ChannelId,
        _: bool,
        _: &str,
        _: &str,
        _: u32,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.answer(false, channel, session)
    }

    async fn signal(
        &mut self,
        channel: ChannelId,
        _: russh::Sig,
        session: &mut Session,
    ) -> Result<(), Error> {
        self.answer(false, channel, session)
    }

    /// It never waits, because that would hold up this connection's output too.
    async fn data(
        &mut self,
        _: ChannelId,
        data: &[u8],
        session: &mut Session,
    ) -> Result<(), Error> {
        let is_allowed =
            self.input.spend_many(data.len().try_into().unwrap_or(u32::MAX), Instant::now());
        let Some(keyboard) = &mut self.keyboard else { return Ok(()) };
        self.typing.send_replace(());
        if is_allowed && unconstrained(keyboard.write_all(data)).now_or_never().is_some() {
            return Ok(());
        }
        self.refuse("too much input", session)
    }

    async fn channel_eof(&mut self, _: ChannelId, _: &mut Session) -> Result<(), Error> {
        // At a terminal, only a key quits. The end of the input there is ssh on its way out.
        if self.client.terminal.is_none() {
            self.keyboard = None;
        }
        Ok(())
    }

    async fn channel_close(&mut self, _: ChannelId, _: &mut Session) -> Result<(), Error> {
        self.activity.send_modify(|activity| activity.has_closed = true);
        Ok(())
    }
}
