//! Runs the ui for one SSH player, and sees that every way out leaves their terminal in order.

use std::{future::pending, panic::AssertUnwindSafe, pin::pin, sync::Arc, time::Duration};

use futures_util::FutureExt;
use russh::server::Handle;
use tictactoe_protocol::wire::{HANDSHAKE_TIME, Opening, Rejection};
use tictactoe_ui::{Error, FrontEnd, Look, Services, Signal, Terminal};
use tokio::{
    sync::{mpsc, watch},
    time::{Instant, sleep, timeout},
};
use tokio_util::task::TaskTracker;
use tracing::{error, info};

use super::{
    command::{Client, Exit, Launch},
    link::Liveness,
    meter::Meter,
    services::{Backend, SshPlayer},
    terminal::{RemoteOutput, RemoteTerminal, RemoteWindow, Stream},
};
use crate::{
    connection::{Evictee, Origin},
    limits::ssh::IDLE_TIME,
    metrics,
    turns::Turns,
};

pub(super) const TOO_MANY_REQUESTS: &str = "too many requests";
const RESTARTING: &str =
    "error: the server is restarting. In a moment, run the same command again\n";
/// When a host stops, a friend in plain mode ends by themselves within this time.
const HOST_STOP_TIME: Duration = Duration::from_millis(300);
/// How much longer than the grace time a silent link is kept, so that the ui gives up first.
const GRACE_MARGIN: Duration = Duration::from_secs(5);

/// A session that has been asked for.
pub(super) struct Request {
    pub(super) client: Client,
    pub(super) launch: Result<Launch, Exit>,
    pub(super) terminal: RemoteTerminal,
    pub(super) interruptions: mpsc::Receiver<Interruption>,
}

/// Why the server ends a session.
pub(super) enum Interruption {
    Stopping,
    /// The client has gone past this limit.
    Limit(&'static str),
    /// Nobody is left to tell.
    Gone,
}

pub(super) struct SshSession {
    pub(super) id: u64,
    pub(super) origin: Origin,
    pub(super) backend: Arc<Backend>,
    pub(super) handle: Handle,
    pub(super) meter: Meter,
}

impl SshSession {
    /// Returns the last words and the exit status, unless the client has gone.
    pub(super) async fn run(&self, request: Request) -> Option<Exit> {
        let Request { client, launch, terminal, mut interruptions } = request;
        let launch = match launch {
            Ok(launch) => launch,
            Err(exit) => return Some(exit),
        };
        let _counted = metrics::OpenSession::count();
        let link = Liveness::new(self.handle.clone(), terminal.typed_at.clone());
        let player = SshPlayer::new(self.id, self.origin, &client, &self.backend, link).await;
        if let Err(reason) = self.admit(&player, &launch).await {
            return Some(
                self.refusal(&format!("{reason:?}"), &Error::Rejected(reason).to_string()),
            );
        }

        let signaller = terminal.signaller.clone();
        let idle = until_idle(terminal.typed_at.clone(), &player.busy);
        // Unless the ui ends by itself, the player has only lost the connection.
        let cut = player.cut.clone().drop_guard();
        let mut ui = pin!(run_ui(&launch, terminal, self.backend.turns.clone(), &player));
        let is_host = self.backend.config.is_host();
        let interruption = tokio::select! {
            biased;
            // From here on the ui is not run, so it does not take the stop for a lost connection.
            () = self.backend.stopping.cancelled(), if !is_host => Interruption::Stopping,
            exit = &mut ui => {
                cut.disarm();
                return Some(exit);
            }
            Some(interruption) = interruptions.recv() => interruption,
            // Input that has been refused counts on the meter too, but is the better reason to give.
            () = self.meter.exceeded.cancelled() => {
                interruptions.try_recv().unwrap_or(Interruption::Limit(TOO_MANY_REQUESTS))
            }
            () = self.until_host_has_stopped() => Interruption::Stopping,
            interruption = self.supervise(&player) => interruption,
            () = idle, if !launch.may_idle => Interruption::Limit("no key was pressed for 15 minutes"),
        };
        // A host's match is over when it stops. Any other may go on, so no final score is shown.
        let (exit, signal) = match interruption {
            Interruption::Gone => return None,
            Interruption::Stopping if is_host => (self.farewell(), Signal::Quit),
            Interruption::Stopping => {
                self.backend.stopped.cancelled().await;
                ((1, RESTARTING.into()), Signal::Hangup)
            }
            Interruption::Limit(limit) => (self.refusal("SshLimit", limit), Signal::Hangup),
        };
        drop(cut);
        // The ui restores the terminal.
        let _ = tokio::join!(biased; signaller.send(signal), ui);
        Some(exit)
    }

    /// Lets the player in, unless they have yet to give a room's code.
    async fn admit(&self, player: &SshPlayer, launch: &Launch) -> Result<(), Rejection> {
        let greeter = &self.backend.greeter;
        greeter.admission.check_origin(self.origin).await?;
        let has_given_code = self.backend.config.invite_code().is_some();
        let may_visit = match &launch.room {
            _ if has_given_code => true,
            // A wrong code is refused before the player is asked anything.
            room @ Some(_) => {
                let opening = Opening::Lobby { room: room.clone() };
                let check = greeter.admission.check(self.origin, player.key, &opening);
                timeout(HANDSHAKE_TIME, check).await.unwrap_or(Err(Rejection::TooSlow))?;
                true
            }
            None => greeter.admission.may_visit(player.key).await,
        };
        if may_visit {
            player.admit();
        } else if launch.activity.is_offline() {
            return Err(Rejection::WrongRoom);
        }
        // Online, a full server is for the lobby to report, since the player may have a seat there.
        if launch.activity.is_offline() && !player.take_slot() {
            return Err(Rejection::ServerFull);
        }
        Ok(())
    }

    async fn until_host_has_stopped(&self) {
        self.backend.stopped.cancelled().await;
        sleep(HOST_STOP_TIME).await;
    }

    /// Keeps a slot for a session whose link is alive. Any other session can be evicted.
    async fn supervise(&self, player: &SshPlayer) -> Interruption {
        let evictable = &self.backend.greeter.capacity.evictable;
        loop {
            let is_alive = if player.take_slot() {
                player.link.check().await
            } else {
                match evictable
                    .join(self.origin, Evictee::WithoutSlot)
                    .run(player.link.check())
                    .await
                {
                    Some(is_alive) => is_alive,
                    None if player.take_slot() => continue,
                    None => return Interruption::Limit("the server is full. Try again later"),
                }
            };
            if !is_alive && let Err(interruption) = self.wait_for_link(player).await {
                return interruption;
            }
        }
    }

    async fn wait_for_link(&self, player: &SshPlayer) -> Result<(), Interruption> {
        player.give_up_slot();
        let patience = self.backend.config.return_time() + GRACE_MARGIN;
        let dead = self.backend.greeter.capacity.evictable.join(self.origin, Evictee::Dead);
        match dead.run(timeout(patience, player.link.confirm())).await {
            Some(Ok(())) => Ok(()),
            Some(Err(_)) => Err(Interruption::Limit(
                "the connection was silent for too long. Run the same command again",
            )),
            None => Err(Interruption::Gone),
        }
    }

    fn refusal(&self, label: &str, reason: &str) -> Exit {
        if self.backend.greeter.refusals.note(label) {
            info!(reason, "ended an SSH session");
        }
        (1, format!("error: {reason}\n"))
    }

    fn farewell(&self) -> Exit {
        // An entrant's last lines are the standings.
        if self.backend.config.tournament.is_some() {
            return (0, String::new());
        }
        let next = match self.backend.config.invite_code() {
            Some(_) => "they will have a new line for you",
            None => "run the same command",
        };
        (0, format!("The host has closed the game. If they host again, {next}.\n"))
    }
}

/// A panic in the ui ends only this session.
async fn run_ui(
    launch: &Launch,
    terminal: RemoteTerminal,
    turns: Turns,
    player: &Arc<SshPlayer>,
) -> Exit {
    let RemoteTerminal { input, output, size, signals, .. } = terminal;
    let error_width = if output.is_terminal { size.borrow().0 } else { 0 };
    let front_end = match launch.look {
        Look::Plain { in_words } => FrontEnd::Plain {
            input_is_terminal: output.is_terminal,
            output_is_terminal: output.is_terminal,
            in_words,
        },
        Look::Screen(theme) => {
            FrontEnd::Screen { window: Box::new(RemoteWindow { size, turns }), theme }
        }
    };
    let terminal = Terminal {
        input: Box::new(input),
        output: output.writer(Stream::Out),
        errors: output.writer(Stream::Errors),
        error_width,
        signals,
        front_end,
    };
    let services = Services { network: player.clone(), memory: player.clone() };
    let ui = Box::pin(tictactoe_ui::run(terminal, Some(launch.activity.clone()), services));
    if let Ok(status) = AssertUnwindSafe(ui).catch_unwind().await {
        return (status, String::new());
    }
    error!("an SSH session failed");
    let restore = if let Look::Plain { .. } = launch.look { "" } else { tictactoe_ui::LEAVE };
    (1, format!("{restore}error: the game has failed on the server. Run the same command again\n"))
}

/// Resolves once the player has pressed no key for `IDLE_TIME` while not busy with a match.
async fn until_idle(mut typed_at: watch::Receiver<Instant>, busy: &TaskTracker) {
    loop {
        match timeout(IDLE_TIME, typed_at.changed()).await {
            Ok(Ok(())) => {}
            Ok(Err(_)) => pending().await,
            Err(_) if busy.is_empty() => return,
            Err(_) => busy.wait().await,
        }
    }
}

/// Writes the session's last words, and ends it. Help is output, and all else is for standard error.
pub(super) async fn finish(
    output: &RemoteOutput,
    exit: Exit,
    is_help: bool,
) -> Result<(), russh::Error> {
    let (status, text) = exit;
    if !text.is_empty() {
        output.write(if is_help { Stream::Out } else { Stream::Errors }, text.into()).await?;
    }
    output.close(status).await
}
