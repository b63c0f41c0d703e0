#![no_main]
//! Room codes, and an invitation that is pasted into the menu.

#[path = "../../../ui/src/online/invitation/shell.rs"]
#[expect(dead_code, reason = "quoting is reached through `Invitation`")]
mod shell;

use tictactoe_protocol::text::{Address, RoomCode};
use tictactoe_ui::Invitation;

libfuzzer_sys::fuzz_target!(|text: &str| {
    shell::read_pasted(text);

    // Both commands lead back to the room, whatever its code.
    let Ok(room) = text.parse::<RoomCode>() else { return };
    let address = "[fd00::2]:80";
    let mut invitation = Invitation::new(address.parse().unwrap(), Some(&room), &[]);
    invitation.has_ssh = true;
    let commands = invitation.commands().remove(0);
    for command in [commands.join, commands.ssh.unwrap()] {
        let (pasted_address, pasted_room) = shell::read_pasted(&command);
        assert_eq!(pasted_address.parse::<Address>(), address.parse(), "{command}");
        assert_eq!(pasted_room.parse::<RoomCode>().unwrap(), room, "{command}");
    }
});
