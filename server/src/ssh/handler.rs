//! Answers an SSH client's requests. It lets anyone in, and grants one session and nothing else.

use std::{mem, time::Duration};

use russh::{
    Channel, ChannelId, ChannelWriteHalf, Disconnect, Error, MethodKind, MethodSet, Pty, SshId,
    keys::{Certificate, HashAlg, PrivateKey},
    server::{self, Auth, ChannelOpenHandle, Msg, Response, Session, VerifiedPublicKey},
};
use tictactoe_protocol::{text::Address, tls::Fingerprint};
use tictactoe_ui::Look;
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::Instant,
};

use super::{
    command::{self, Client, GUEST_USER, Launch},
    meter::Meter,
    session::{Interruption, Request},
    terminal::{self, InputKind, Keyboard, Overflow},
};
use crate::{
    Config,
    limits::{Allowance, ssh as limits},
};

pub(super) const VERSION: &str = "SSH-2.0-tictactoe";
const WRONG_USER: &str =
    "the code before the @ is wrong or missing. Paste the whole line that your host has now";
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

pub(super) fn config(key: PrivateKey) -> server::Config {
    let mut config = server::Config::default();
    config.server_id = SshId::Standard(VERSION.into());
    config.keys = vec![key];
    config.methods = methods();
    // Every client's first attempt is refused, and nothing here can be guessed.
    config.auth_rejection_time = Duration::ZERO;
    // Small buffers bound what is held for a client that does not read.
    config.window_size = 32 * 1024;
    config.channel_buffer_size = 4;
    config.event_buffer_size = 4;
    // The meter counts a packet of keys until all of it has come, so one must be well within its limit.
    config.maximum_packet_size = 8 * 1024;
    // russh's keepalives would also be sent during the login, which clients take for an error.
    config.keepalive_interval = None;
    config.inactivity_timeout = None;
    config
}

/// A key is tried first. Without one, keyboard-interactive succeeds with no question.
fn methods() -> MethodSet {
    MethodSet::from(&[MethodKind::PublicKey, MethodKind::KeyboardInteractive][..])
}

pub(super) struct Handler {
    client: Client,
    state: ChannelState,
    config: Config,
    /// The server's address, as this client is shown it.
    address: Address,
    window: watch::Sender<(u16, u16)>,
    input: Allowance,
    meter: Meter,
}

enum ChannelState {
    LoggingIn(oneshot::Sender<Request>),
    /// The client has a channel, and has yet to ask for a shell or a command.
    Open(oneshot::Sender<Request>, ChannelWriteHalf<Msg>),
    Running {
        keyboard: Keyboard,
        interruptions: mpsc::Sender<Interruption>,
    },
    Closed,
}

impl Handler {
    pub(super) fn new(
        config: Config,
        address: Address,
        meter: Meter,
        start: oneshot::Sender<Request>,
    ) -> Self {
        Self {
            client: Client::default(),
            state: ChannelState::LoggingIn(start),
            config,
            address,
            window: watch::Sender::default(),
            input: limits::INPUT,
            meter,
        }
    }

    fn accept(&mut self, user: &str, key: Option<Fingerprint>) -> Result<Auth, Error> {
        self.client.user = shortened(user);
        self.client.key = key;
        Ok(Auth::Accept)
    }

    fn is_wrong_user(&self, user: &str) -> bool {
        self.config.invite_code().is_some_and(|code| user.parse().as_ref() != Ok(code))
    }

    fn refuse_input(&mut self, session: &mut Session) -> Result<(), Error> {
        const EXCESS: &str = "too much input";
        // A running session ends itself, so that the terminal is restored.
        if let ChannelState::Running { interruptions, .. } = &self.state {
            let _ = interruptions.try_send(Interruption::Limit(EXCESS));
            return Ok(());
        }
        session.disconnect(Disconnect::ByApplication, EXCESS, "")
    }

    fn resize(&self, columns: u32, rows: u32) {
        // A size that no terminal has counts as unknown.
        self.window.send_replace((columns.try_into().unwrap_or(0), rows.try_into().unwrap_or(0)));
        if let ChannelState::Running { keyboard, .. } = &self.state {
            keyboard.redraw();
        }
    }

    fn start(&mut self, command: &[u8], id: ChannelId, session: &mut Session) -> Result<(), Error> {
        let (start, channel) = match mem::replace(&mut self.state, ChannelState::Closed) {
            ChannelState::Open(start, channel) => (start, channel),
            other => {
                self.state = other;
                return answer(false, id, session);
            }
        };
        self.meter.exempt(command.len());
        self.client.command = command.into();
        let launch = command::interpret(&self.client, &self.config, &self.address);
        let client = mem::take(&mut self.client);
        let mode = match (&client.terminal, &launch) {
            (None, _) => InputKind::Pipe,
            (Some(_), Ok(Launch { look: Look::Plain { .. }, .. })) => InputKind::Lines,
            _ => InputKind::Keys,
        };
        let (keyboard, terminal) = terminal::open(channel, mode, self.window.subscribe());
        let (sender, interruptions) = mpsc::channel(1);
        self.state = ChannelState::Running { keyboard, interruptions: sender };
        let _ = start.send(Request { client, launch, terminal, interruptions });
        answer(true, id, session)
    }
}

/// Every request that wants an answer must get one, or the client hangs.
fn answer(is_granted: bool, channel: ChannelId, session: &mut Session) -> Result<(), Error> {
    if is_granted { session.channel_success(channel) } else { session.channel_failure(channel) }
}

fn shortened(text: &str) -> String {
    text.chars().take(TEXT_LENGTH).collect()
}

/// What is not here, such as forwarding and agents, russh refuses by default.
impl russh::server::Handler for Handler {
    type Error = Error;

    async fn auth_none(&mut self, user: &str) -> Result<Auth, Error> {
        // A wrong user gets this far only to be told why it goes no further.
        if user == GUEST_USER || self.is_wrong_user(user) {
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

    /// Whoever signed the certificate, the player is the key in it.
    async fn auth_openssh_certificate(
        &mut self,
        user: &str,
        certificate: &Certificate,
    ) -> Result<Auth, Error> {
        self.accept(
            user,
            certificate.public_key().fingerprint(HashAlg::Sha256).sha256().map(Fingerprint),
        )
    }

    /// No password is asked for, but some clients with no key send one all the same.
    async fn auth_password(&mut self, user: &str, _: &str) -> Result<Auth, Error> {
        self.accept(user, None)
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
        if self.is_wrong_user(&self.client.user) {
            self.state = ChannelState::Closed;
            return session.disconnect(Disconnect::IllegalUserName, WRONG_USER, "");
        }
        match mem::replace(&mut self.state, ChannelState::Closed) {
            ChannelState::LoggingIn(start) => {
                // Input comes through `data`. A reading half that is never read would block the connection.
                self.state = ChannelState::Open(start, channel.split().1);
                reply.accept().await;
            }
            // Dropping `reply` refuses the channel.
            other => self.state = other,
        }
        Ok(())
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
        answer(matches!(self.state, ChannelState::Open(..)), channel, session)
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
        // A dragged window sends hundreds, which are merged. So each costs no more than a key.
        if !self.input.spend(Instant::now()) {
            return self.refuse_input(session);
        }
        self.meter.exempt(0);
        self.resize(columns, rows);
        session.channel_success(channel)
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
        answer(known.is_some(), channel, session)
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
        answer(false, channel, session)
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
        answer(false, channel, session)
    }

    async fn signal(
        &mut self,
        channel: ChannelId,
        _: russh::Sig,
        session: &mut Session,
    ) -> Result<(), Error> {
        answer(false, channel, session)
    }

    async fn data(
        &mut self,
        channel: ChannelId,
        data: &[u8],
        session: &mut Session,
    ) -> Result<(), Error> {
        let count = data.len().try_into().unwrap_or(u32::MAX);
        if !self.input.spend_many(count, Instant::now()) {
            return self.refuse_input(session);
        }
        if count > 0 {
            self.meter.exempt(data.len());
        }
        let ChannelState::Running { keyboard, .. } = &mut self.state else { return Ok(()) };
        match keyboard.press(data) {
            // Echo is not queued for a client that has stopped reading.
            Ok(echo) if echo.is_empty() || session.has_pending_data(channel) => Ok(()),
            Ok(echo) => session.data(channel, echo),
            Err(Overflow) => self.refuse_input(session),
        }
    }

    async fn channel_eof(&mut self, _: ChannelId, _: &mut Session) -> Result<(), Error> {
        if let ChannelState::Running { keyboard, .. } = &mut self.state {
            keyboard.end_of_pipe();
        }
        Ok(())
    }

    async fn channel_close(&mut self, _: ChannelId, _: &mut Session) -> Result<(), Error> {
        if let ChannelState::Running { interruptions, .. } = &self.state {
            let _ = interruptions.try_send(Interruption::Gone);
        }
        Ok(())
    }
}
