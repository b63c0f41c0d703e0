//! The port that each relay gave last. A returning friend's ssh knows the host's key only there.

use tictactoe_protocol::{
    files::{DataDir, FileError},
    text::RelayAddress,
};

/// After the format, it has a line `RELAY = PORT` for each relay.
const FILE: &str = "relays.txt";

pub(super) fn last(dir: &DataDir, relay: &RelayAddress) -> Option<u16> {
    dir.read(FILE).ok()??.lines().find_map(|line| port_in(line, relay)?.parse().ok())
}

pub(super) fn remember(dir: &DataDir, relay: &RelayAddress, port: u16) -> Result<(), FileError> {
    let old = dir.read(FILE)?.unwrap_or_else(|| "format = 1".into());
    let others = old.lines().filter(|line| port_in(line, relay).is_none());
    let others: String = others.map(|line| format!("{line}\n")).collect();
    dir.replace(FILE, &format!("{others}{relay} = {port}\n"))
}

fn port_in<'a>(line: &'a str, relay: &RelayAddress) -> Option<&'a str> {
    let (name, port) = line.split_once('=')?;
    (name.trim() == relay.to_string()).then(|| port.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_file_has_a_port_for_each_relay_and_keeps_the_others() {
        let folder = tempfile::tempdir().unwrap();
        let dir = DataDir::new(Some(folder.path().into()));
        let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures/relays/relays.txt");
        std::fs::copy(fixture, folder.path().join(FILE)).unwrap();
        let relays =
            ["localhost", "127.0.0.1:7835", "127.0.0.1:80"].map(|text| text.parse().unwrap());
        let ports = || relays.each_ref().map(|relay| last(&dir, relay));
        assert_eq!(ports(), [Some(40012), Some(40077), None]);
        remember(&dir, &relays[0], 1).unwrap();
        remember(&dir, &relays[2], 2).unwrap();
        assert_eq!(ports(), [Some(1), Some(40077), Some(2)]);
    }
}
