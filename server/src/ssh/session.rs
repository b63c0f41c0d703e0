//! Runs the ui for one SSH player, and sees that every way out leaves their terminal in order.

use std::{
    future::pending, net::SocketAddr, panic::AssertUnwindSafe, pin::pin, sync::Arc, time::Duration,
};

use futures_util::FutureExt;
use russh::server::Handle;
use tictactoe_protocol::wire::{PING_INTERVAL, SILENCE_LIMIT};
use tictactoe_ui::{FrontEnd, Services, Signal, Terminal};
use tokio::{
    io::{DuplexStream, duplex},
    sync::{mpsc, watch},
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tracing::{error, info};

use super::{
    command::{self, Exit, Launch},
    game::Game,
    handler::{Activity, Client, GUEST_USER, Started},
    services::{Player, ping},
    terminal::{Output, RemoteWindow, edit_lines},
};
use crate::{config::Scope, limits::ssh::IDLE_TIME};

const PIPE_SIZE: usize = 4096;
/// When a host stops, a friend in plain mode ends by themselves within this time.
const HOST_STOP_TIME: Duration = Duration::from_millis(300);
const GUEST_NOTE: &str = "You were here as a guest. To keep your name and record, run ssh-keygen once, and connect again.\n";

pub(super) struct Session {
    pub(super) id: u64,
    pub(super) local: SocketAddr,
    pub(super) game: Arc<Game>,
    pub(super) handle: Handle,
    pub(super) stopping: CancellationToken,
}

/// Why the server ends a session.
enum Interruption {
    Stopping,
    Excess(&'static str),
    /// No one is left to tell.
    Gone,
}

impl Session {
    pub(super) async fn run(self, started: Started, has_room: bool) {
        let Started { client, channel, input, activity, typing } = started;
        let output = Output { channel, is_terminal: client.terminal.is_some() };
        let (status, text) = match command::interpret(&client, &self.game.scope, self.local) {
            _ if !has_room => self.refusal("the server is full. Try again later"),
            Ok(launch) => {
                match self.play(&client, launch, input, &output, activity, typing).await {
                    Some(exit) => exit,
                    None => return,
                }
            }
            Err((0, help)) => {
                let _ = output.write(help.as_bytes(), false).await;
                (0, String::new())
            }
            Err(exit) => exit,
        };
        if text.is_empty() || output.write(text.as_bytes(), true).await.is_ok() {
            output.close(status).await;
        }
    }

    /// Returns `None` if the client has gone.
    async fn play(
        &self,
        client: &Client,
        launch: Launch,
        keys: DuplexStream,
        output: &Output,
        activity: watch::Receiver<Activity>,
        typing: watch::Receiver<()>,
    ) -> Option<Exit> {
        let Launch { plan, is_plain, in_words, only_prints, may_idle, colour, unicode } = launch;
        let player =
            Player::new(self.id, client, Arc::clone(&self.game), self.handle.clone()).await.ok()?;
        // However this ends, a player with a key has only lost the connection. A guest has left.
        let cut = client.key.map(|_| player.cut.clone().drop_guard());

        let ((out, from_out), (errors, from_errors), (signals, received)) =
            (duplex(PIPE_SIZE), duplex(PIPE_SIZE), mpsc::channel(1));
        let (input, editor) = if is_plain && output.is_terminal {
            let (lines, input) = duplex(PIPE_SIZE);
            (input, Some(edit_lines(keys, lines, output, &signals)))
        } else {
            (keys, None)
        };
        let front_end = if is_plain {
            FrontEnd::Plain {
                input_is_terminal: output.is_terminal,
                output_is_terminal: output.is_terminal,
                in_words,
            }
        } else {
            FrontEnd::Screen { window: Box::new(RemoteWindow(activity.clone())), colour, unicode }
        };
        let terminal = Terminal {
            input: Box::new(input),
            output: Box::new(out),
            errors: Box::new(errors),
            signals: received,
            front_end,
        };
        let services =
            Services { network: Arc::new(player.clone()), memory: Arc::new(player.clone()) };
        let ui = AssertUnwindSafe(Box::pin(tictactoe_ui::run(terminal, Some(plan), services)))
            .catch_unwind();
        let mut shown = pin!(async {
            tokio::try_join!(async { Ok(ui.await) }, output.pass_on(from_out, from_errors))
        });
        let editing = async {
            if let Some(editor) = editor {
                editor.await;
            }
            pending().await
        };

        let (shown, interruption) = tokio::select! {
            biased;
            shown = &mut shown => (shown, None),
            () = editing => return None,
            interruption = self.watch(activity, &signals) => {
                if matches!(interruption, Interruption::Gone) {
                    return None;
                }
                drop(cut);
                (tokio::join!(shown, signals.send(Signal::Quit)).0, Some(interruption))
            }
            () = idle(typing, &player.busy), if !may_idle => {
                (tokio::join!(shown, signals.send(Signal::Quit)).0, Some(Interruption::Excess("no key was pressed for 15 minutes")))
            }
        };
        let Ok((status, ())) = shown else {
            info!("the SSH client has stopped reading");
            let _ = self
                .handle
                .disconnect(
                    russh::Disconnect::ByApplication,
                    "the output was left unread".into(),
                    String::new(),
                )
                .await;
            return None;
        };
        let (status, mut text) = match (status, interruption) {
            (Err(_), _) => {
                error!("an SSH session failed");
                let restore = if is_plain { "" } else { tictactoe_ui::LEAVE };
                (
                    1,
                    format!(
                        "{restore}error: the game has failed on the server. Run the same command again\n"
                    ),
                )
            }
            (Ok(_), Some(Interruption::Excess(excess))) => self.refusal(excess),
            (Ok(_), Some(_)) => self.farewell(client),
            (Ok(status), None) => (status, String::new()),
        };
        if client.key.is_none() && client.user != GUEST_USER && status == 0 && !only_prints {
            text += GUEST_NOTE;
        }
        Some((status, text))
    }

    /// Passes resizes on, until there is a reason to end the session.
    async fn watch(
        &self,
        mut activity: watch::Receiver<Activity>,
        signals: &mpsc::Sender<Signal>,
    ) -> Interruption {
        let stopped = async {
            self.stopping.cancelled().await;
            if self.game.scope != Scope::Dedicated {
                sleep(HOST_STOP_TIME).await;
            }
        };
        let changed = async {
            while activity.changed().await.is_ok() {
                match *activity.borrow_and_update() {
                    Activity { has_closed: true, .. } => break,
                    Activity { excess: Some(excess), .. } => return Interruption::Excess(excess),
                    // If one is queued already, it will find the new size too.
                    _ => drop(signals.try_send(Signal::Redraw)),
                }
            }
            Interruption::Gone
        };
        tokio::select! {
            () = stopped => Interruption::Stopping,
            interruption = changed => interruption,
            () = fall_silent(&self.handle) => Interruption::Excess("the connection was silent for too long. Run the same command again"),
        }
    }

    fn refusal(&self, reason: &str) -> Exit {
        if self.game.refusals.note() {
            info!(reason, "ended an SSH session");
        }
        (1, format!("error: {reason}\n"))
    }

    fn farewell(&self, client: &Client) -> Exit {
        if self.game.scope != Scope::Dedicated {
            return (
                0,
                "The host has closed the game. If they host again, run the same command.\n".into(),
            );
        }
        let more = if client.key.is_some() {
            ". An online match then goes on, unless it was against a guest"
        } else {
            ""
        };
        (1, format!("error: the server is stopping. Run the same command once it is back{more}\n"))
    }
}

/// Resolves once the client has stopped answering.
async fn fall_silent(handle: &Handle) {
    loop {
        sleep(PING_INTERVAL).await;
        if timeout(SILENCE_LIMIT - PING_INTERVAL, ping(handle)).await.is_err() {
            return;
        }
    }
}

/// Resolves once the player has pressed no key for `IDLE_TIME` while not busy with a match.
async fn idle(mut typing: watch::Receiver<()>, busy: &watch::Sender<()>) {
    loop {
        match timeout(IDLE_TIME, typing.changed()).await {
            Ok(Ok(())) => {}
            Ok(Err(_)) => pending().await,
            Err(_) if busy.is_closed() => return,
            Err(_) => busy.closed().await,
        }
    }
}
