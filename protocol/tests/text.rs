//! Names, room codes and addresses.
#![cfg(test)]

use std::{
    collections::HashSet,
    net::{IpAddr, SocketAddr},
};

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use tictactoe_protocol::text::*;
use unicode_normalization::UnicodeNormalization;

fn name(text: &str) -> Result<String, String> {
    text.parse::<Name>().map(|name| name.to_string()).map_err(|error| error.to_string())
}

#[test]
fn names_may_be_in_any_script_with_spaces_punctuation_and_emoji() {
    let families = "👨‍👩‍👧‍👦".repeat(20);
    for text in ["Flor", "O'Brien, Jr.", "李小龍", "مريم", "می\u{200C}نا", "🦀 crab", &families]
    {
        assert_eq!(name(text).as_deref(), Ok(text));
    }
}

#[test]
fn names_are_trimmed_and_normalised() {
    assert_eq!(name("  Jose\u{301} ").as_deref(), Ok("José"));
}

#[test]
fn a_refused_name_gets_its_reason() {
    let heap = format!("a{}", "\u{301}".repeat(300));
    for (text, reason) in [
        ("", "visible"),
        (" \u{200B} \u{3164}\u{2800}", "visible"),
        ("abcdefghijklmnopqrstu", "at most 20 characters"),
        (&heap, "at most 512 bytes"),
        ("a\x1b[2J", "control"),
        ("a\nb", "control"),
        ("a\u{9B}b", "control"),
        ("a\u{202E}b", "direction"),
        ("a\u{2066}b", "direction"),
    ] {
        assert!(name(text).unwrap_err().contains(reason), "{text:?}");
    }
}

#[test]
fn a_name_with_invisible_parts_stays_valid_but_passes_for_no_other_and_not_for_none() {
    let name = |text: &str| text.parse::<Name>().unwrap();
    for text in [
        "Flor M\u{200B}",
        "Flor M\u{FFF9}\u{13430}",
        "Fl\u{AD}or M",
        "Flor  M\u{2800}",
        "\u{115F}Flor M \u{3164}",
    ] {
        assert!(name(text).looks_like(&name("Flor M")), "{text:?}");
        assert_eq!((name(text).as_str(), name(text).shown()), (text, text));
    }
    for text in ["\u{115F}\u{1160}", "\u{115F} \u{115F}\u{301}", "\u{1D159}"] {
        assert_eq!((name(text).as_str(), name(text).shown()), (text, "(blank)"));
        assert!(name(text).looks_like(&name("(blank)")));
    }
    assert!(!name("Flor").looks_like(&name("flor")));
}

#[test]
fn room_codes_ignore_case_and_space_and_stay_out_of_logs() {
    let code = |text: &str| text.parse::<RoomCode>().unwrap();
    for (one, other) in [
        (" Otter\t", "otter"),
        ("STRASSE", "straße"),
        ("ΟΔΟΣ", "οδοσ"),
        ("E\u{301}", "é"),
        ("KIRMIZI", "kırmızı"),
    ] {
        assert_eq!(code(one), code(other));
    }
    assert!(!format!("{:?}", code("otter")).contains("otter"));
    assert!(" ".parse::<RoomCode>().is_err());
}

#[test]
fn room_codes_that_look_alike_are_equal_and_keep_their_own_form() {
    let code = |text: &str| text.parse::<RoomCode>().unwrap();
    for (one, other) in [
        ("flor’s", "flor's"),
        ("flor´s “den”", "flor's \"den\""),
        ("blue  otter", "blue otter"),
        ("blue\u{A0}\u{200B} otter\u{3000}\u{AD}", "blue otter"),
        ("ｏｔｔｅｒ１", "otter1"),
        ("𝐎tter™", "ottertm"),
        ("❤\u{FE0F}", "❤"),
        ("e\u{200D}\u{301}", "é"),
    ] {
        assert_eq!(code(one), code(other), "{one}");
        assert!(HashSet::from([code(one)]).contains(&code(other)), "{one}");
        assert_eq!(code(one).as_str(), one.nfc().collect::<String>());
    }
    for (one, other) in [("blue otter", "blueotter"), ("é", "e"), ("flor's", "flors")] {
        assert_ne!(code(one), code(other), "{one}");
    }
}

#[test]
fn a_room_code_is_as_long_as_its_longest_spelling() {
    for (text, fits) in [
        ("a".repeat(64), true),
        ("a".repeat(65), false),
        ("ß".repeat(32), true),
        ("ß".repeat(33), false),
    ] {
        assert_eq!(text.parse::<RoomCode>().is_ok(), fits, "{text}");
    }
}

#[test]
fn addresses_have_one_spelling() {
    for (text, spelled) in [
        (" Games.Example ", "games.example:7339"),
        ("10.0.0.1:80", "10.0.0.1:80"),
        ("::1", "[::1]:7339"),
        ("[0:0::1]", "[::1]:7339"),
        ("[FD00::2]:0", "[fd00::2]:0"),
        ("fe80::1%eth0", "[fe80::1%eth0]:7339"),
        (":80", ":80"),
        ("80", ":80"),
    ] {
        assert_eq!(text.parse::<Address>().unwrap().to_string(), spelled);
    }
}

#[test]
fn a_refused_address_names_the_part_at_fault() {
    for text in ["", "a b", "http://a", "[::1", "[::1]80", "[a]", "1:2:3", "192.168.1", "a..b"] {
        assert_eq!(text.parse::<Address>(), Err(AddressError::Host), "{text:?}");
    }
    for text in ["a:", "a:b", "a:65536", "a:+1", "[::1]:", "99999"] {
        assert_eq!(text.parse::<Address>(), Err(AddressError::Port), "{text:?}");
    }
}

/// Characters as people count them: one way to type each, and its normal form.
const CHARACTERS: &[(&str, &str)] = &[
    ("a", "a"),
    ("Z", "Z"),
    ("'", "'"),
    ("e\u{301}", "é"),
    ("\u{212B}", "Å"),
    ("\u{1112}\u{1161}\u{11AB}", "한"),
    ("李", "李"),
    ("🦀", "🦀"),
    ("👨‍👩‍👧‍👦", "👨‍👩‍👧‍👦"),
];

/// Each row has the spellings of one letter, and no two rows are the same letter.
const LETTERS: &[&[&str]] = &[
    &["o", "O", "ｏ", "𝐎"],
    &["e", "E"],
    &["é", "É", "e\u{301}", "E\u{301}"],
    &["ß", "ss", "SS", "ẞ"],
    &["σ", "ς", "Σ"],
    &["i", "I", "ı"],
    &["'", "’", "´"],
];

/// The characters that docs/protocol.md bans.
const BANNED: &str =
    "[\\x00-\\x1F\\x7F-\\x9F\u{61C}\u{200E}\u{200F}\u{2028}-\u{202E}\u{2066}-\u{206F}]";

/// A word as rows of `LETTERS`, and one of the ways to type it.
fn spelled_word() -> impl Strategy<Value = (Vec<usize>, String)> {
    vec((0..LETTERS.len(), any::<Index>()), 1..=2).prop_map(|letters| {
        let typed = letters.iter().map(|(row, spelling)| *spelling.get(LETTERS[*row])).collect();
        (letters.into_iter().map(|(row, _)| row).collect(), typed)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

    #[test]
    fn a_name_of_up_to_twenty_characters_is_kept_in_normal_form(
        characters in vec(select(CHARACTERS), 0..=24),
        margin in "[ \u{A0}\u{3000}]{0,2}",
    ) {
        let (typed, normal): (String, String) = characters.iter().copied().unzip();
        let expected = (1..=20).contains(&characters.len()).then_some(normal);
        prop_assert_eq!(name(&format!("{margin}{typed}{margin}")).ok(), expected);
    }

    #[test]
    fn one_banned_character_spoils_a_good_name(banned in BANNED, at in 0..=4_usize) {
        let mut text = String::from("Flor");
        prop_assert!(name(&text).is_ok());
        text.insert_str(at, &banned);
        prop_assert!(name(&text).unwrap_err().contains("control"));
    }

    #[test]
    fn room_codes_meet_on_the_server_exactly_if_they_spell_the_same_word(
        (word, typed) in spelled_word(),
        (other_word, other_typed) in spelled_word(),
    ) {
        let received = |typed: &str| typed.parse::<RoomCode>()?.as_str().parse::<RoomCode>();
        prop_assert_eq!(received(&typed)? == received(&other_typed)?, word == other_word);
    }

    #[test]
    fn no_invisible_character_changes_a_room(c in "[\\p{Default_Ignorable_Code_Point}&&\\p{Assigned}]") {
        let is_banned = c.contains(['\u{61C}', '\u{200E}', '\u{200F}'])
            || c.contains(|c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{206F}'));
        let expected = if is_banned { None } else { Some("otter".parse()?) };
        prop_assert_eq!(format!("ot{c}ter").parse::<RoomCode>().ok(), expected);
    }

    #[test]
    fn an_ip_address_is_read_as_the_standard_library_writes_it(ip: IpAddr, port: u16) {
        let text = SocketAddr::new(ip, port).to_string();
        let address: Address = text.parse()?;
        prop_assert_eq!(address.host().map(str::parse), Some(Ok(ip)));
        prop_assert_eq!(address.port(), port);
        prop_assert_eq!(address.to_string(), text);
        prop_assert_eq!(ip.to_string().parse::<Address>()?.port(), 7339);
    }

    #[test]
    fn a_host_name_takes_any_port_that_exists(
        host in "[a-cA-C][a-c0-9-]{0,4}(\\.[a-cA-C0-9]{1,4}){0,2}",
        port in 0..100_000_u32,
    ) {
        let read = format!("{host}:{port}").parse::<Address>().map(|address| address.to_string());
        let spelled = format!("{}:{port}", host.to_lowercase());
        prop_assert_eq!(read, if port <= 65_535 { Ok(spelled) } else { Err(AddressError::Port) });
    }
}
