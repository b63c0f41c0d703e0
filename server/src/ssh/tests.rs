//! The limits that take minutes or crowds to reach, on a paused clock.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use tempfile::TempDir;
use tictactoe_protocol::{files::DataDir, tls::Identity};
use tictactoe_tests::ssh::{Session, Ssh};
use tokio::{
    io::{AsyncRead, AsyncReadExt, DuplexStream, ReadBuf, duplex, join, sink},
    sync::mpsc,
    task::JoinHandle,
    time::{Instant, sleep},
};

use super::*;
use crate::{
    config::Scope,
    connection::capacity::Capacity,
    connection::refusals::Refusals,
    store::{Opened, Store},
};

type Login = JoinHandle<Result<(), HandshakeError>>;

struct Fixture {
    endpoint: Arc<Endpoint>,
    _dir: TempDir,
}

impl Fixture {
    async fn new() -> Self {
        let (dir, identity) = (TempDir::new().unwrap(), Identity::generate().unwrap());
        let Opened { store, .. } =
            Store::open(&DataDir::new(Some(dir.path().into())), &Default::default()).await.unwrap();
        let game = Game {
            scope: Scope::Dedicated,
            fingerprint: identity.fingerprint(),
            lobby: mpsc::channel(1).0,
            store,
            capacity: Capacity::new(2 * limits::CONNECTIONS),
            refusals: Arc::new(Refusals::new()),
        };
        let endpoint =
            Endpoint::new(runtime::Handle::current(), HostKey::of(&identity).unwrap(), game);
        Self { endpoint: Arc::new(endpoint), _dir: dir }
    }

    fn accept(&self, stream: impl Transport) -> Login {
        let endpoint = Arc::clone(&self.endpoint);
        let (local, socket) =
            (([127, 0, 0, 1], 7339).into(), endpoint.game.capacity.nothing().unwrap());
        tokio::spawn(async move { endpoint.log_in(1, Box::new(stream), local, socket).await })
    }

    fn dial(&self) -> (DuplexStream, Login) {
        let (near, far) = duplex(4096);
        (near, self.accept(far))
    }

    async fn local_game(&self) -> Session {
        start_game(Ssh::over(self.dial().0).await.unwrap()).await
    }
}

async fn start_game(ssh: Ssh) -> Session {
    let session = ssh.log_in("flor", None).await.unwrap();
    session.run_at_terminal("computer --name Flor").await.unwrap()
}

async fn assert_playing(session: &mut Session) {
    session.wait_for("Round 1").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_newcomer_may_take_two_minutes_over_the_login_but_not_for_ever() {
    let fixture = Fixture::new().await;
    let slow = Ssh::over(fixture.dial().0).await.unwrap();
    sleep(Duration::from_secs(125)).await;
    assert_playing(&mut start_game(slow).await).await;

    let ((stream, login), began) = (fixture.dial(), Instant::now());
    let stuck = Ssh::over(stream).await.unwrap();
    assert_eq!(login.await.unwrap().unwrap_err().to_string(), "the SSH login took too long");
    assert_eq!(began.elapsed(), limits::LOGIN_TIME);
    assert!(stuck.log_in("flor", None).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn one_login_too_many_is_refused_until_another_ends() {
    let fixture = Fixture::new().await;
    let mut unfinished: Vec<_> = (0..limits::LOGINS).map(|_| fixture.dial()).collect();
    let mut refusal = Vec::new();
    fixture.dial().0.read_to_end(&mut refusal).await.unwrap();
    assert!(String::from_utf8_lossy(&refusal).contains("too many people are logging in"));

    let (stream, login) = unfinished.remove(0);
    drop(stream);
    assert!(login.await.unwrap().is_err());
    assert_playing(&mut fixture.local_game().await).await;
}

#[tokio::test(start_paused = true)]
async fn one_connection_too_many_is_refused() {
    let fixture = Fixture::new().await;
    fixture.endpoint.sessions.forget_permits(limits::CONNECTIONS - 1);
    let mut last = fixture.local_game().await;
    assert_playing(&mut last).await;
    let mut extra = fixture.local_game().await;
    assert_eq!(extra.wait_for_exit().await.unwrap(), 1);
    assert!(extra.screen().contents().contains("the server is full"));
}

#[tokio::test(start_paused = true)]
async fn a_player_who_presses_no_key_is_sent_home_with_the_terminal_restored() {
    let fixture = Fixture::new().await;
    let mut session = fixture.local_game().await;
    assert_playing(&mut session).await;
    sleep(limits::IDLE_TIME / 2).await;
    session.press("5").await.unwrap();
    let began = Instant::now();
    while session.next().await.is_some() {}
    assert_eq!(began.elapsed().as_secs(), limits::IDLE_TIME.as_secs());
    assert!(session.screen().contents().contains("no key was pressed for 15 minutes"));
    assert!(!session.screen().alternate_screen());
}

#[tokio::test(start_paused = true)]
async fn a_client_that_stops_reading_is_dropped() {
    let fixture = Fixture::new().await;
    let session = fixture.local_game().await;
    let began = Instant::now();
    // Each Ctrl-L draws the whole screen, which is never read.
    while fixture.endpoint.game.capacity.in_use().1 == 1 || began.elapsed().is_zero() {
        let _ = timeout(Duration::from_secs(1), session.press("\x0c")).await;
        sleep(Duration::from_millis(20)).await;
        assert!(began.elapsed() < 2 * limits::OUTPUT_TIME);
    }
    assert!(began.elapsed() > limits::OUTPUT_TIME / 2);
}

#[tokio::test(start_paused = true)]
async fn a_panic_ends_only_its_own_connection() {
    struct Panicking;
    impl AsyncRead for Panicking {
        fn poll_read(
            self: Pin<&mut Self>,
            _: &mut Context<'_>,
            _: &mut ReadBuf<'_>,
        ) -> Poll<io::Result<()>> {
            panic!("planted")
        }
    }
    let fixture = Fixture::new().await;
    let mut other = fixture.local_game().await;
    assert!(fixture.accept(join(Panicking, sink())).await.unwrap().is_err());
    other.press("5").await.unwrap();
    other.wait_for("Flor plays 5").await.unwrap();
}
