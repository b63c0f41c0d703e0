//! The games that are announced just now, each at the best of its addresses.

use std::net::{IpAddr, SocketAddr};

use tictactoe_protocol::wire::{Announcement, MAX_LISTED};
use tictactoe_ui::NearbyGame;

pub(super) struct GameList {
    /// Each game under the name of its DNS-SD instance, in order of arrival.
    entries: Vec<(String, NearbyGame)>,
    last_id: u64,
    /// Whether an address is in one of this machine's own networks.
    is_on_link: fn(IpAddr) -> bool,
}

impl GameList {
    pub(super) fn new(is_on_link: fn(IpAddr) -> bool) -> Self {
        Self { entries: Vec::new(), last_id: 0, is_on_link }
    }

    /// Adds or updates a game. A full list takes no new one, so a flood cannot push any out.
    pub(super) fn add(
        &mut self,
        instance: &str,
        announcement: Announcement,
        addresses: impl Iterator<Item = SocketAddr>,
    ) {
        // A host may have addresses that this machine has no way to.
        let rank =
            |&address: &SocketAddr| (!(self.is_on_link)(address.ip()), kind(address), address);
        let Some(best) = addresses.filter(is_on_a_network).min_by_key(rank) else { return };
        // A link-local address carries its interface only as text.
        let Ok(address) = best.to_string().parse() else { return };
        // A host that has crashed and started again has a new instance at its old address.
        let known = self.entries.iter().position(|(own, game)| {
            own == instance
                || (game.address == address && game.announcement.name == announcement.name)
        });
        let entry = |id| (instance.into(), NearbyGame { id, address, announcement });
        match known {
            Some(at) => self.entries[at] = entry(self.entries[at].1.id),
            None if self.entries.len() < MAX_LISTED => {
                self.last_id += 1;
                self.entries.push(entry(self.last_id));
            }
            None => {}
        }
    }

    pub(super) fn remove(&mut self, instance: &str) {
        self.entries.retain(|(own, _)| own != instance);
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
    }

    pub(super) fn games(&self) -> Vec<NearbyGame> {
        self.entries.iter().map(|(_, game)| game.clone()).collect()
    }
}

/// Whether `address` is on a network. An announcement must not send the player to their own
/// machine's private ports.
fn is_on_a_network(address: &SocketAddr) -> bool {
    let ip = address.ip().to_canonical();
    !(ip.is_loopback() || ip.is_unspecified() || ip.is_multicast())
}

/// Ranks the kinds of address. Lower is better: shorter to read, and more likely to be the same
/// next time.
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

    fn hear(list: &mut GameList, name: &str, addresses: &[&str]) {
        let addresses = addresses.iter().map(|address| address.parse().unwrap());
        list.add(name, Announcement::new(name.parse().unwrap()), addresses);
    }

    fn listed(list: &GameList) -> Vec<String> {
        let line = |game: NearbyGame| format!("{} {} {}", game.id, game.title(), game.address);
        list.games().into_iter().map(line).collect()
    }

    #[test]
    fn a_game_that_has_gone_comes_back_with_a_new_id() {
        let mut list = GameList::new(|_| true);
        hear(&mut list, "Flor", &["192.168.1.5:7339"]);
        list.remove("Flor");
        assert!(listed(&list).is_empty());
        hear(&mut list, "Flor", &["192.168.1.5:7339"]);
        assert_eq!(listed(&list), ["2 Flor 192.168.1.5:7339"]);
    }

    #[test]
    fn a_restarted_host_takes_over_its_row() {
        let mut list = GameList::new(|_| true);
        for instance in ["before", "after"] {
            let address = "192.168.1.5:7339".parse().into_iter();
            list.add(instance, Announcement::new("Flor".parse().unwrap()), address);
        }
        list.remove("before");
        assert_eq!(listed(&list), ["1 Flor 192.168.1.5:7339"]);
    }

    #[test]
    fn a_better_address_replaces_that_of_a_partial_answer() {
        let mut list = GameList::new(|_| true);
        hear(&mut list, "Flor", &["[fe80::1%2]:7339"]);
        assert_eq!(listed(&list), ["1 Flor [fe80::1%2]:7339"]);
        hear(&mut list, "Flor", &["[fe80::1%2]:7339", "192.168.1.5:7339"]);
        assert_eq!(listed(&list), ["1 Flor 192.168.1.5:7339"]);
    }

    #[test]
    fn of_several_addresses_the_one_on_this_machines_network_is_listed() {
        let mut list = GameList::new(|ip| ip.to_string().starts_with("192.168.1."));
        hear(&mut list, "Flor", &["10.0.0.5:7339", "192.168.1.5:7339"]);
        assert_eq!(listed(&list), ["1 Flor 192.168.1.5:7339"]);
    }

    #[test]
    fn a_game_that_points_at_this_machine_is_left_out() {
        let mut list = GameList::new(|_| true);
        let addresses = ["127.0.0.1:22", "[::1]:22", "[::ffff:127.0.0.1]:22", "0.0.0.0:22"];
        hear(&mut list, "Flor", &addresses);
        assert!(listed(&list).is_empty());
    }

    #[test]
    fn a_flood_neither_grows_the_list_nor_pushes_a_game_out() {
        let mut list = GameList::new(|_| true);
        for number in 0..1000 {
            hear(&mut list, &format!("P{number}"), &["192.168.1.5:7339"]);
        }
        let games = listed(&list);
        assert_eq!((games.len(), games[0].as_str()), (MAX_LISTED, "1 P0 192.168.1.5:7339"));
    }
}
