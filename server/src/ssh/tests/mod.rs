//! The limits that take minutes or crowds to reach, on a paused clock.

mod client;

use std::{
    pin::Pin,
    task::{self, Poll},
};

use tempfile::TempDir;
use tictactoe_protocol::{files::DataDir, tls::Identity};
use tokio::{
    io::{AsyncRead, AsyncReadExt, DuplexStream, ReadBuf, copy_bidirectional, duplex, join, sink},
    task::JoinHandle,
    time::{Instant, sleep},
};

use super::*;
use crate::{
    Config,
    connection::{Greeter, Size},
    store::Store,
};
use client::{Session, Ssh};

type Login = JoinHandle<Result<(), GreetingError>>;

struct Fixture {
    endpoint: Arc<Endpoint>,
    _dir: TempDir,
}

impl Fixture {
    async fn new() -> Self {
        let dir = TempDir::new().unwrap();
        let config = Config::default();
        let store =
            Store::open(&DataDir::new(Some(dir.path().into())), &config).await.unwrap().store;
        let identity = Identity::generate().unwrap();
        let size = Size { slots: 9, reserved: 0, sockets: 999 };
        let backend = Backend {
            config,
            fingerprint: identity.fingerprint(),
            greeter: Greeter::without_lobby(store.clone(), size),
            store,
            host_state: tokio::sync::watch::Sender::default().subscribe(),
            stopped: CancellationToken::new(),
            turns: crate::turns::Turns::new(1),
            sessions: Arc::new(tokio::sync::Semaphore::new(1)),
            stopping: CancellationToken::new(),
        };
        let key = HostKey::of(&identity).unwrap();
        let endpoint = Endpoint::on(runtime::Handle::current(), key, backend);
        Self { endpoint: Arc::new(endpoint), _dir: dir }
    }

    fn accept(&self, stream: impl Transport) -> Login {
        let endpoint = Arc::clone(&self.endpoint);
        tokio::spawn(async move {
            let local = SocketAddr::from(([127, 0, 0, 1], 7339));
            let origin = Origin::of(local.ip());
            let socket = endpoint.backend.greeter.capacity.take_socket(origin).await.unwrap();
            endpoint
                .log_in(Incoming { id: 1, origin, local, stream: Box::new(stream), socket })
                .await
        })
    }

    fn dial(&self) -> (DuplexStream, Login) {
        let (near, far) = duplex(4096);
        (near, self.accept(far))
    }

    async fn local_game(&self) -> Session {
        Ssh::over(self.dial().0).await.start_game().await.unwrap()
    }
}

async fn assert_playing(session: &mut Session) {
    session.wait_for("Round 1").await;
}

#[tokio::test(start_paused = true)]
async fn a_newcomer_may_take_two_minutes_over_the_login_but_not_for_ever() {
    let fixture = Fixture::new().await;
    let slow = Ssh::over(fixture.dial().0).await;
    sleep(Duration::from_secs(125)).await;
    assert_playing(&mut slow.start_game().await.unwrap()).await;

    let ((stream, login), began) = (fixture.dial(), Instant::now());
    let stuck = Ssh::over(stream).await;
    assert_eq!(login.await.unwrap().unwrap_err().to_string(), "the SSH login took too long");
    assert_eq!(began.elapsed(), limits::LOGIN_TIME);
    assert!(stuck.start_game().await.is_err());
}

#[tokio::test(start_paused = true)]
async fn the_oldest_unfinished_login_gives_way() {
    let fixture = Fixture::new().await;
    let mut unfinished = Vec::from_iter((0..crate::limits::WITHOUT_SLOT).map(|_| fixture.dial()));
    assert_playing(&mut fixture.local_game().await).await;
    assert!(unfinished[1..].iter().all(|(_, login)| !login.is_finished()));
    let (mut stream, login) = unfinished.remove(0);
    assert!(matches!(login.await.unwrap(), Err(GreetingError::Evicted)));
    stream.read_to_end(&mut Vec::new()).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn one_session_too_many_is_refused() {
    let fixture = Fixture::new().await;
    let mut last = fixture.local_game().await;
    assert_playing(&mut last).await;
    let mut extra = fixture.local_game().await;
    assert_eq!(extra.wait_for_exit().await, 1);
    assert!(extra.screen().contents().contains("the server is full"));
}

#[tokio::test(start_paused = true)]
async fn a_player_who_presses_no_key_is_sent_home_with_the_terminal_restored() {
    let fixture = Fixture::new().await;
    let mut session = fixture.local_game().await;
    assert_playing(&mut session).await;
    sleep(limits::IDLE_TIME / 2).await;
    session.press("5").await;
    let began = Instant::now();
    session.wait_for_exit().await;
    assert_eq!(began.elapsed().as_secs(), limits::IDLE_TIME.as_secs());
    assert!(session.screen().contents().contains("no key was pressed for 15 minutes"));
    assert!(!session.screen().alternate_screen());
}

#[tokio::test(start_paused = true)]
async fn a_silent_link_frees_its_place_at_once_and_is_closed_after_the_grace_time() {
    let fixture = Fixture::new().await;
    let (mut from_server, login) = fixture.dial();
    let (near, mut from_client) = duplex(4096);
    let mut session = tokio::select! {
        _ = copy_bidirectional(&mut from_client, &mut from_server) => panic!("the link closed"),
        session = async { Ssh::over(near).await.start_game().await.unwrap() } => session,
    };
    tokio::select! {
        _ = copy_bidirectional(&mut from_client, &mut from_server) => panic!("the link closed"),
        () = assert_playing(&mut session) => login.await.unwrap().unwrap(),
    }

    let capacity = &fixture.endpoint.backend.greeter.capacity;
    assert_eq!(capacity.slots_in_use(), 1);
    sleep(Duration::from_secs(11)).await;
    assert_eq!((capacity.slots_in_use(), capacity.sockets_in_use()), (0, 1));
    sleep(Duration::from_secs(70) + 2 * LINGER_TIME).await;
    assert_eq!(capacity.sockets_in_use(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_panic_ends_only_its_own_connection() {
    struct Panicking;
    impl AsyncRead for Panicking {
        fn poll_read(
            self: Pin<&mut Self>,
            _: &mut task::Context<'_>,
            _: &mut ReadBuf<'_>,
        ) -> Poll<io::Result<()>> {
            panic!("planted")
        }
    }
    let fixture = Fixture::new().await;
    let mut other = fixture.local_game().await;
    assert!(fixture.accept(join(Panicking, sink())).await.unwrap().is_err());
    other.press("5").await;
    other.wait_for("Flor plays 5").await;
}

#[tokio::test]
async fn a_private_address_is_shown_only_to_someone_who_can_reach_it() {
    for (local, from, shown) in [
        ("172.17.0.2:80", "172.17.0.1", "172.17.0.2:80"),
        ("172.17.0.2:80", "203.0.113.9", "this-server:80"),
        ("198.51.100.7:80", "203.0.113.9", "198.51.100.7:80"),
    ] {
        let origin = Origin::of(from.parse().unwrap());
        assert_eq!(super::shown_address(local.parse().unwrap(), origin).await.to_string(), shown);
    }
}
