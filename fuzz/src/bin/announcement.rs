#![no_main]
//! Names, and the record that announces a nearby game.

use tictactoe_protocol::{text::steers, wire::Announcement};

fn read(txt: &[(&str, &str)]) -> Option<Announcement> {
    Announcement::from_txt(|wanted| Some(txt.iter().find(|(key, _)| *key == wanted)?.1))
}

libfuzzer_sys::fuzz_target!(|values: [&str; 4]| {
    let txt = Vec::from_iter(["name", "host", "room", "full"].into_iter().zip(values));
    let Some(heard) = read(&txt) else { return };
    let name = &heard.name;
    assert!(!name.shown().contains(steers) && !name.shown().trim().is_empty());
    assert_eq!(name.as_str().parse().as_ref(), Ok(name));

    let txt = heard.to_txt();
    assert!(txt.iter().all(|(key, value)| key.len() + 1 + value.len() <= 255));
    if txt[0].1 == name.as_str() {
        assert_eq!(read(&txt).as_ref(), Some(&heard));
    }
});
