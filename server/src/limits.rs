//! The server's own limits; those that both ends know are in the protocol's `wire`. None of them
//! slows legal play, and only wrong room codes count by address, so a whole class can share one.

use std::time::Duration;

use tokio::time::Instant;

/// The most unfinished handshakes, however many files the system allows.
pub(crate) const HANDSHAKES: usize = 20_000;
/// How many handshake steps may run before the live matches get the thread again.
pub(crate) const HANDSHAKE_STEPS: usize = 16;
/// Sockets beyond the connection limit, so that a full server can still take a returning player,
/// and tell a new one that it is full.
pub(crate) const SPARE_SOCKETS: usize = 12;
/// The most unfinished SSH logins, with the clients that a full server has let in without a slot.
pub(crate) const WITHOUT_SLOT: usize = 200;
/// A host serves one match, and whoever wants to watch it.
pub(crate) const HOST_SLOTS: usize = 32;
/// How many of those slots are for players alone: two for this match, and two for the one before.
pub(crate) const HOST_RESERVED: usize = 4;
/// Enough that a friend's login is not evicted by a few others.
pub(crate) const HOST_SOCKETS: usize = 200;
/// Beyond its entrants, a tournament has room for people who are still typing their names. That is
/// less than a relay lets through, so a newcomer can always get in to evict a stranger.
pub(crate) const TOURNAMENT_SLOTS: usize = 300;
/// The spare sockets, and the server's own files.
const RESERVED_FILES: usize = 32;
pub(crate) const WATCHERS: usize = 64;
/// Leaderboards that are held in memory at once. Other requests wait.
pub(crate) const LEADERBOARDS: usize = 16;
pub(crate) const LEADERBOARD_TIME: Duration = Duration::from_secs(10);
/// How long a viewer of the lobby may leave its list unread.
pub(crate) const VIEWER_TIME: Duration = Duration::from_secs(5);
/// How long a result waits for the disk before it is told anyway.
pub(crate) const SAVE_TIME: Duration = Duration::from_secs(5);
/// How long a client has to take its last messages.
pub(crate) const CLOSE_TIME: Duration = Duration::from_secs(1);

/// Pings and refused messages, for each connection.
pub(crate) const USELESS_MESSAGES: Allowance = Allowance::new(100, Duration::from_millis(250));
/// Phrases, for each seat.
pub(crate) const PHRASES: Allowance = Allowance::new(5, Duration::from_secs(3));
/// A host's wrong room codes, for each address.
pub(crate) const WRONG_CODES: Allowance = Allowance::new(WRONG_CODE_BURST, Duration::from_secs(1));
pub(crate) const WRONG_CODE_BURST: u32 = 10;
/// How many addresses with wrong codes a host tells apart.
pub(crate) const GUESSERS: usize = 1024;
/// Log lines that strangers can cause, for the whole server.
pub(crate) const STRANGER_LOGS: Allowance = Allowance::new(30, Duration::from_secs(1));

/// The limits of the SSH endpoint.
pub(crate) mod ssh {
    use super::{Allowance, Duration};

    pub(crate) const SESSIONS: usize = 1000;
    /// A newcomer may need two minutes for ssh's question about the host key, or for a passphrase.
    pub(crate) const LOGIN_TIME: Duration = Duration::from_secs(150);
    pub(crate) const COMMAND_BYTES: usize = 2048;
    /// Input that the game has not asked for yet.
    pub(crate) const UNREAD_INPUT: usize = 64 * 1024;
    /// Bytes of input. A resize counts as one.
    pub(crate) const INPUT: Allowance = Allowance::new(64 * 1024, Duration::from_millis(1));
    /// Bytes of all else that the client sends. A request takes about 64, so this is 500 requests at
    /// once and then 50 a second.
    pub(crate) const REQUEST_BYTES: Allowance =
        Allowance::new(32_000, Duration::from_nanos(312_500));
    /// How long a player who is neither waiting, playing online nor watching may press no key.
    pub(crate) const IDLE_TIME: Duration = Duration::from_secs(15 * 60);
    /// The columns and rows that are drawn on. Each cell takes time and memory.
    pub(crate) const WINDOW: (u16, u16) = (100, 36);
}

/// The most connections that the open-file limit allows.
pub(crate) fn connections_allowed() -> usize {
    #[cfg(unix)]
    let files = rlimit::Resource::NOFILE.get_soft().unwrap_or(1024);
    #[cfg(not(unix))]
    let files = 16_384_u64;
    (files.min(1 << 24) as usize).saturating_sub(RESERVED_FILES).max(2)
}

/// A rate limit: `burst` at once, and then one per `interval`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    burst: u32,
    interval: Duration,
    /// When all that was spent will have been earned back.
    even_at: Option<Instant>,
}

impl Allowance {
    pub(crate) const fn new(burst: u32, interval: Duration) -> Self {
        Self { burst, interval, even_at: None }
    }

    /// Returns whether there was one to spend.
    pub(crate) fn spend(&mut self, now: Instant) -> bool {
        self.spend_many(1, now)
    }

    /// Whether `count` could be spent.
    pub(crate) fn has(mut self, count: u32, now: Instant) -> bool {
        self.spend_many(count, now)
    }

    pub(crate) fn refund(&mut self, count: u32) {
        self.even_at = self.even_at.and_then(|at| at.checked_sub(self.interval * count));
    }

    pub(crate) fn spend_many(&mut self, count: u32, now: Instant) -> bool {
        let even_at = self.even_at.map_or(now, |at| at.max(now)) + self.interval * count;
        let allowed = even_at - now <= self.interval * self.burst;
        if allowed {
            self.even_at = Some(even_at);
        }
        allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_gives_its_burst_then_its_rate_and_saves_up_no_more() {
        let (start, second) = (Instant::now(), Duration::from_secs(1));
        let mut allowance = Allowance::new(3, second);
        let mut spent = |at| (0..9).filter(|_| allowance.spend(at)).count();
        assert_eq!([start, start + second, start + 99 * second].map(&mut spent), [3, 1, 3]);
    }
}
