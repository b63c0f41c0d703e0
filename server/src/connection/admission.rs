//! Whom a host lets in. A dedicated server is open to everyone.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use tictactoe_protocol::{
    PlayerId,
    text::RoomCode,
    wire::{Opening, Rejection},
};
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use super::origin::Origin;
use crate::{
    Config,
    limits::{Allowance, GUESSERS, WRONG_CODE_BURST, WRONG_CODES},
    store::Store,
};

/// How often a connection that must wait for its try looks whether one is due.
const TRY_INTERVAL: Duration = Duration::from_millis(200);

pub(crate) struct Admission {
    config: Config,
    store: Store,
    guesses: Mutex<Guesses>,
    /// How many wrong codes there have been, once they are too many for typing errors.
    wrong_codes: watch::Sender<u64>,
}

impl Admission {
    pub(crate) fn new(config: Config, store: Store, wrong_codes: watch::Sender<u64>) -> Self {
        Self { config, store, guesses: Mutex::default(), wrong_codes }
    }

    /// This waits for as long as `origin` has no try left, so the caller sets a time limit.
    pub(crate) async fn check(
        &self,
        origin: Origin,
        key: PlayerId,
        opening: &Opening,
    ) -> Result<(), Rejection> {
        let Some(owner) = self.config.owner else { return Ok(()) };
        let may_be_guessing = self.config.invite_code().is_none() && key != PlayerId::Key(owner);
        self.check_origin(origin).await?;
        let (code, wants_to_play) = match opening {
            // The seat's token is proof enough.
            Opening::Resume(_) => return Ok(()),
            Opening::Seek { room, .. } => (room.as_ref(), true),
            Opening::Watch { room, .. } | Opening::Lobby { room } => (room.as_ref(), false),
            Opening::Scores { .. } => (None, false),
        };
        let is_welcome = match (&self.config.room, code) {
            (Some(room), Some(code)) if may_be_guessing => self.try_code(origin, room, code).await,
            (Some(room), Some(code)) => room == code,
            (Some(_), None) => !wants_to_play && self.may_visit(key).await,
            (None, Some(_)) => !wants_to_play,
            (None, None) => true,
        };
        if is_welcome { Ok(()) } else { Err(Rejection::WrongRoom) }
    }

    pub(crate) async fn check_origin(&self, origin: Origin) -> Result<(), Rejection> {
        let is_too_far = self.config.is_for_own_network() && !origin.is_nearby().await;
        if is_too_far { Err(Rejection::WrongRoom) } else { Ok(()) }
    }

    /// Whether `key` gets anything without a room code.
    pub(crate) async fn may_visit(&self, key: PlayerId) -> bool {
        self.config.room.is_none()
            || self.config.owner.map(PlayerId::Key) == Some(key)
            || self.store.has_record(key).await.unwrap_or(false)
    }

    /// The right code waits for its turn like a wrong one. Otherwise any delay would be the answer.
    async fn try_code(&self, origin: Origin, room: &RoomCode, code: &RoomCode) -> bool {
        let is_right = room == code;
        while !self.take_try(origin, is_right) {
            sleep(TRY_INTERVAL).await;
        }
        is_right
    }

    /// Returns whether `origin` had a try left. Only a wrong code uses one up.
    fn take_try(&self, origin: Origin, is_right: bool) -> bool {
        let now = Instant::now();
        let mut guesses = self.guesses.lock();
        let tries = guesses.tries_of(origin, now);
        if !tries.has(1, now) {
            return false;
        }
        if !is_right {
            tries.spend(now);
            guesses.wrong += 1;
            if guesses.wrong >= WRONG_CODE_BURST.into() {
                self.wrong_codes.send_replace(guesses.wrong);
            }
        }
        true
    }
}

/// The tries that each address has left.
#[derive(Default)]
struct Guesses {
    wrong: u64,
    /// When there are too many addresses to tell apart, the rest share the entry `None`.
    by_origin: HashMap<Option<Origin>, Allowance>,
}

impl Guesses {
    fn tries_of(&mut self, origin: Origin, now: Instant) -> &mut Allowance {
        if self.by_origin.len() >= GUESSERS {
            self.by_origin.retain(|_, tries| !tries.has(WRONG_CODE_BURST, now));
        }
        let has_room =
            self.by_origin.len() < GUESSERS || self.by_origin.contains_key(&Some(origin));
        self.by_origin.entry(has_room.then_some(origin)).or_insert(WRONG_CODES)
    }
}

#[cfg(test)]
mod tests {
    use tictactoe_protocol::tls::Fingerprint;

    use tictactoe_protocol::files::DataDir;

    use super::*;

    const STRANGER: PlayerId = PlayerId::Key(Fingerprint([9; 32]));

    async fn host(config: Config) -> (Admission, watch::Receiver<u64>) {
        let dir = tempfile::tempdir().unwrap();
        let dir = DataDir::new(Some(dir.path().into()));
        let store = Store::open(&dir, &Default::default()).await.unwrap().store;
        let (wrong_codes, told) = watch::channel(0);
        let config = Config { owner: Some(Fingerprint([1; 32])), ..config };
        (Admission::new(config, store, wrong_codes), told)
    }

    async fn look(admission: &Admission, ip: &str, code: &str) -> Result<(), Rejection> {
        let opening = Opening::Lobby { room: code.parse().ok() };
        admission.check(Origin::of(ip.parse().unwrap()), STRANGER, &opening).await
    }

    #[tokio::test]
    async fn a_host_without_a_room_takes_peers_from_elsewhere_only_if_asked_to() {
        let (nearby, _) = host(Config::default()).await;
        assert_eq!(look(&nearby, "192.168.1.6", "").await, Ok(()));
        assert_eq!(look(&nearby, "203.0.113.9", "").await, Err(Rejection::WrongRoom));
        let open = Config { listen: Some(Default::default()), ..Config::default() };
        assert_eq!(look(&host(open).await.0, "203.0.113.9", "").await, Ok(()));
    }

    #[tokio::test(start_paused = true)]
    async fn wrong_codes_slow_nobody_where_the_code_cannot_be_guessed() {
        let (admission, _) = host(Config {
            room: "otter".parse().ok(),
            ..Config::for_host("bore.pub".parse().ok())
        })
        .await;
        let began = Instant::now();
        for _ in 0..100 {
            assert_eq!(look(&admission, "127.0.0.1", "seal").await, Err(Rejection::WrongRoom));
        }
        assert_eq!(look(&admission, "127.0.0.1", "").await, Err(Rejection::WrongRoom));
        assert_eq!(look(&admission, "127.0.0.1", "otter").await, Ok(()));
        assert_eq!(began.elapsed(), Duration::ZERO);
    }

    #[tokio::test(start_paused = true)]
    async fn after_ten_wrong_codes_that_address_alone_gets_one_try_a_second_and_the_host_is_told() {
        let (admission, told) =
            host(Config { room: "otter".parse().ok(), ..Config::default() }).await;
        let began = Instant::now();
        for tries in 1..=15 {
            assert_eq!(look(&admission, "203.0.113.9", "seal").await, Err(Rejection::WrongRoom));
            assert_eq!(told.has_changed().unwrap(), tries >= 10);
        }
        assert_eq!(began.elapsed().as_secs(), 5);
        assert_eq!(look(&admission, "203.0.113.10", "otter").await, Ok(()));
        assert_eq!(began.elapsed().as_secs(), 5);
        assert_eq!(look(&admission, "203.0.113.9", "otter").await, Ok(()));
        assert_eq!((began.elapsed().as_secs(), *told.borrow()), (6, 15));
    }
}
