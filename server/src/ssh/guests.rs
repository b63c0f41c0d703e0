//! Guests are SSH players with no key. The server knows one by their address and user name.
//!
//! That does not tell apart the pupils of one school, say. So a guest's name is recalled from their
//! seat only if nobody else has been seen with the same address and user name.

use std::{
    collections::HashMap,
    future::ready,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tictactoe_protocol::{text::Name, tls::Fingerprint, wire::PROBE_TIME};
use tokio::time::{Instant, timeout};

use super::link::Link;
use crate::{connection::Origin, lobby::Seats, store::Secret};

/// How long a key counts as shared after two guests were last seen with it.
const SHARED_TIME: Duration = Duration::from_secs(60 * 60);
/// Past this many keys, those that nobody is using are forgotten.
const MAX_KEYS: usize = 10_000;

/// What stands in for a guest's key. Nobody can work out the address or the user name from it.
pub(super) fn key_of(origin: Origin, user: &str, secret: &Secret) -> Fingerprint {
    Fingerprint::guest_from(
        secret.derive("guest key", &[origin.to_string().as_bytes(), user.as_bytes()]),
    )
}

pub(crate) struct Guests {
    seats: Seats,
    by_key: Mutex<HashMap<Fingerprint, Users>>,
}

/// Those who have used one key.
#[derive(Default)]
struct Users {
    links: Vec<Weak<Link>>,
    shared_at: Option<Instant>,
}

impl Guests {
    pub(crate) fn new(seats: Seats) -> Self {
        Self { seats, by_key: Mutex::default() }
    }

    /// Notes a new session. Returns the name on the guest's seat, if that can only be their own.
    pub(super) async fn arrive(&self, key: Fingerprint, link: &Arc<Link>) -> Option<Name> {
        let (others, was_shared) = self.add(key, link);
        let mut names = self.seats.names_of(key);
        let is_shared = names.len() > 1 || is_anyone_there(others, was_shared).await;
        if is_shared {
            self.by_key().entry(key).or_default().shared_at = Some(Instant::now());
        }
        if is_shared || was_shared { None } else { names.pop() }
    }

    /// Returns the links of the other sessions with this key, and whether it is known to be shared.
    fn add(&self, key: Fingerprint, link: &Arc<Link>) -> (Vec<Arc<Link>>, bool) {
        let mut by_key = self.by_key();
        if by_key.len() >= MAX_KEYS {
            by_key.retain(|_, users| users.links.iter().any(|link| link.strong_count() > 0));
        }
        let users = by_key.entry(key).or_default();
        users.links.retain(|link| link.strong_count() > 0);
        let others = users.links.iter().filter_map(Weak::upgrade).collect();
        users.links.push(Arc::downgrade(link));
        (others, users.shared_at.is_some_and(|at| at.elapsed() < SHARED_TIME))
    }

    fn by_key(&self) -> MutexGuard<'_, HashMap<Fingerprint, Users>> {
        self.by_key.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An earlier session may be this guest's own, whose link has died unnoticed. So it is asked, unless
/// the key is known to be shared anyway.
async fn is_anyone_there(links: Vec<Arc<Link>>, is_known_shared: bool) -> bool {
    if links.is_empty() || is_known_shared {
        return !links.is_empty();
    }
    let answers = FuturesUnordered::from_iter(links.iter().map(|link| link.ask()));
    timeout(PROBE_TIME, answers.any(ready)).await.unwrap_or(false)
}
