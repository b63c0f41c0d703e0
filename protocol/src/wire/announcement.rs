//! What a server tells its local network about itself, as the TXT record of a DNS-SD service.

use crate::text::Name;

/// A TXT entry holds 255 bytes, with its key.
const MAX_NAME_BYTES: usize = 250;

/// A game as it is announced. Anyone on the network can announce anything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Announcement {
    /// The host's name, or the one that a dedicated server's operator chose.
    pub name: Name,
    /// Whether the server runs inside a player's client, for one match at a time or a tournament.
    pub is_host: bool,
    /// Whether a room code is needed. The code itself is never announced.
    pub needs_room: bool,
    /// Whether the server is a host at which both players are present.
    pub is_full: bool,
}

impl Announcement {
    pub const SERVICE: &str = "_tictactoe._tcp.local.";

    /// The announcement of a dedicated server.
    pub const fn new(name: Name) -> Self {
        Self { name, is_host: false, needs_room: false, is_full: false }
    }

    /// The record's keys and values. A name that does not fit is cut.
    pub fn to_txt(&self) -> [(&'static str, &str); 4] {
        let name = self.name.as_str();
        let flag = |is_set| if is_set { "1" } else { "0" };
        [
            ("name", &name[..name.floor_char_boundary(MAX_NAME_BYTES)]),
            ("host", flag(self.is_host)),
            ("room", flag(self.needs_room)),
            ("full", flag(self.is_full)),
        ]
    }

    /// Reads a record, given the `value` of each key. A record without a valid name is ignored.
    pub fn from_txt<'a>(value: impl Fn(&str) -> Option<&'a str>) -> Option<Self> {
        let flag = |key| value(key) == Some("1");
        Some(Self {
            name: value("name")?.parse().ok()?,
            is_host: flag("host"),
            needs_room: flag("room"),
            is_full: flag("full"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(txt: &[(&str, &str)]) -> Option<Announcement> {
        Announcement::from_txt(|wanted| Some(txt.iter().find(|(key, _)| *key == wanted)?.1))
    }

    #[test]
    fn the_record_keeps_its_form() {
        let txt = [("name", "Flor"), ("host", "1"), ("room", "1"), ("full", "0")];
        let flor = read(&txt).unwrap();
        assert!(flor.is_host && flor.needs_room && !flor.is_full);
        assert_eq!(flor.to_txt(), txt);
    }

    #[test]
    fn a_record_without_a_valid_name_is_no_announcement() {
        assert_eq!(read(&[("host", "1")]), None);
        for name in ["", "\x1b[2JFlor", "Flor\nDraw.", "\u{202E}Flor", &"a".repeat(21)] {
            assert_eq!(read(&[("name", name)]), None, "{name:?}");
        }
    }

    #[test]
    fn the_largest_name_is_cut_to_fit() {
        let name = "👨‍👩‍👧‍👦".repeat(20);
        let announced = Announcement::new(name.parse().unwrap());
        assert_eq!(read(&announced.to_txt()).unwrap().name.as_str(), &name[..250]);
    }
}
