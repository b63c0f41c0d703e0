//! The games that have been heard of lately. A plain value, which is told the time.

use std::{
    net::{IpAddr, SocketAddr},
    time::Duration,
};

use tictactoe_protocol::wire::{Announcement, MAX_LISTED};
use tictactoe_ui::NearbyGame;
use tokio::time::Instant;

/// A little over two rounds, so that one round may be lost.
const LIFETIME: Duration = Duration::from_secs(22);

pub(super) struct Heard {
    /// In order of arrival.
    entries: Vec<HeardGame>,
    last_id: u64,
    /// Whether an address is in one of this machine's own networks.
    is_on_link: fn(IpAddr) -> bool,
}

struct HeardGame {
    id: u64,
    instance: String,
    announcement: Announcement,
    address: SocketAddr,
    /// When that address was last announced.
    at: Instant,
}

impl Heard {
    pub(super) fn new(is_on_link: fn(IpAddr) -> bool) -> Self {
        Self { entries: Vec::new(), last_id: 0, is_on_link }
    }

    /// A full list takes no new game, so a flood cannot push out the games that are listed.
    pub(super) fn add(
        &mut self,
        instance: &str,
        announcement: Announcement,
        addresses: impl Iterator<Item = SocketAddr>,
        now: Instant,
    ) {
        // A host may have addresses that this machine has no way to.
        let is_on_link = self.is_on_link;
        let rank = |address: SocketAddr| (!is_on_link(address.ip()), kind(address));
        let mut addresses: Vec<_> = addresses.filter(is_on_a_network).collect();
        addresses.sort_by_cached_key(|&address| (rank(address), address));
        let Some(&best) = addresses.first() else { return };
        // A host that has crashed and started again has a new instance at its old address.
        let is_same = |entry: &&mut HeardGame| {
            entry.instance == instance
                || (entry.address == best && entry.announcement.name == announcement.name)
        };
        if let Some(entry) = self.entries.iter_mut().find(is_same) {
            entry.instance = instance.into();
            entry.announcement = announcement;
            // Keys are remembered by address, so an answer that is still partial must not change the address.
            if rank(best) <= rank(entry.address) {
                entry.address = best;
                entry.at = now;
            }
        } else if self.entries.len() < MAX_LISTED {
            self.last_id += 1;
            let id = self.last_id;
            let instance = instance.into();
            self.entries.push(HeardGame { id, instance, announcement, address: best, at: now });
        }
    }

    pub(super) fn remove(&mut self, instance: &str) {
        self.entries.retain(|entry| entry.instance != instance);
    }

    /// Forgets the games that have gone silent, and returns the rest.
    pub(super) fn games(&mut self, now: Instant) -> Vec<NearbyGame> {
        self.entries.retain(|entry| now < entry.at + LIFETIME);
        let game = |entry: &HeardGame| {
            // A link-local address carries its interface only as text.
            let address = entry.address.to_string().parse().ok()?;
            Some(NearbyGame { id: entry.id, address, announcement: entry.announcement.clone() })
        };
        self.entries.iter().filter_map(game).collect()
    }
}

/// An announcement must not send the player to their own machine's private ports.
fn is_on_a_network(address: &SocketAddr) -> bool {
    let ip = address.ip().to_canonical();
    !(ip.is_loopback() || ip.is_unspecified() || ip.is_multicast())
}

/// Lower is better: shorter to read, and more likely to be the same next time.
const fn kind(address: SocketAddr) -> u8 {
    match address.ip() {
        IpAddr::V4(ip) if !ip.is_link_local() => 0,
        IpAddr::V6(ip) if !ip.is_unicast_link_local() => 1,
        IpAddr::V4(_) => 2,
        IpAddr::V6(_) => 3,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hear(heard: &mut Heard, name: &str, addresses: &[&str], now: Instant) {
        let addresses = addresses.iter().map(|address| address.parse().unwrap());
        heard.add(name, Announcement::new(name.parse().unwrap()), addresses, now);
    }

    fn listed(heard: &mut Heard, now: Instant) -> Vec<String> {
        let line = |game: NearbyGame| format!("{} {} {}", game.id, game.title(), game.address);
        heard.games(now).into_iter().map(line).collect()
    }

    #[test]
    fn a_silent_game_goes_and_comes_back_with_a_new_id() {
        let (mut heard, start) = (Heard::new(|_| true), Instant::now());
        let after = |seconds| start + Duration::from_secs(seconds);
        hear(&mut heard, "Flor", &["192.168.1.5:7339"], start);
        assert_eq!(listed(&mut heard, after(21)), ["1 Flor 192.168.1.5:7339"]);
        assert!(listed(&mut heard, after(23)).is_empty());
        hear(&mut heard, "Flor", &["192.168.1.5:7339"], after(30));
        assert_eq!(listed(&mut heard, after(30)), ["2 Flor 192.168.1.5:7339"]);
    }

    #[test]
    fn a_restarted_host_takes_over_its_row() {
        let (mut heard, now) = (Heard::new(|_| true), Instant::now());
        for instance in ["before", "after"] {
            let address = "192.168.1.5:7339".parse().into_iter();
            heard.add(instance, Announcement::new("Flor".parse().unwrap()), address, now);
        }
        heard.remove("before");
        assert_eq!(listed(&mut heard, now), ["1 Flor 192.168.1.5:7339"]);
    }

    #[test]
    fn a_partial_answer_does_not_replace_a_better_address() {
        let (mut heard, now) = (Heard::new(|_| true), Instant::now());
        hear(&mut heard, "Flor", &["[fe80::1%2]:7339"], now);
        assert_eq!(listed(&mut heard, now), ["1 Flor [fe80::1%2]:7339"]);
        hear(&mut heard, "Flor", &["[fe80::1%2]:7339", "192.168.1.5:7339"], now);
        hear(&mut heard, "Flor", &["[fe80::1%2]:7339"], now);
        assert_eq!(listed(&mut heard, now), ["1 Flor 192.168.1.5:7339"]);
    }

    #[test]
    fn of_several_addresses_the_one_on_this_machines_network_is_listed() {
        let mut heard = Heard::new(|ip| ip.to_string().starts_with("192.168.1."));
        let now = Instant::now();
        hear(&mut heard, "Flor", &["10.0.0.5:7339", "192.168.1.5:7339"], now);
        assert_eq!(listed(&mut heard, now), ["1 Flor 192.168.1.5:7339"]);
    }

    #[test]
    fn a_game_that_points_at_this_machine_is_left_out() {
        let (mut heard, now) = (Heard::new(|_| true), Instant::now());
        let addresses = ["127.0.0.1:22", "[::1]:22", "[::ffff:127.0.0.1]:22", "0.0.0.0:22"];
        hear(&mut heard, "Flor", &addresses, now);
        assert!(listed(&mut heard, now).is_empty());
    }

    #[test]
    fn a_flood_neither_grows_the_list_nor_pushes_a_game_out() {
        let (mut heard, now) = (Heard::new(|_| true), Instant::now());
        for number in 0..1000 {
            hear(&mut heard, &format!("P{number}"), &["192.168.1.5:7339"], now);
        }
        let games = listed(&mut heard, now);
        assert_eq!((games.len(), games[0].as_str()), (MAX_LISTED, "1 P0 192.168.1.5:7339"));
    }
}
