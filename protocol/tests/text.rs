//! Names and addresses.
#![cfg(test)]

use proptest::{prelude::*, test_runner::RngSeed};
use tictactoe_protocol::text::*;
use unicode_segmentation::UnicodeSegmentation;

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
    for (one, other) in
        [(" Otter\t", "otter"), ("STRASSE", "straße"), ("ΟΔΟΣ", "οδοσ"), ("E\u{301}", "é")]
    {
        assert_eq!(code(one), code(other));
    }
    assert!(!format!("{:?}", code("otter")).contains("otter"));
    assert!(" ".parse::<RoomCode>().is_err());
}

#[test]
fn room_codes_that_look_alike_have_one_key_and_keep_their_own_form() {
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
        assert_eq!(code(one).key(), code(other).key(), "{one}");
        assert_ne!(code(one).as_str(), code(other).as_str());
    }
    for (one, other) in [("blue otter", "blueotter"), ("é", "e"), ("flor's", "flors")] {
        assert_ne!(code(one).key(), code(other).key(), "{one}");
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

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

    #[test]
    fn an_accepted_name_is_short_harmless_and_stable(text in "(\\PC|\\pM|\\s|\\p{Cf}|\\x1b){0,24}") {
        if let Ok(accepted) = name(&text) {
            prop_assert!((1..=20).contains(&accepted.graphemes(true).count()));
            let steers = |c: char| c.is_control() || ('\u{202A}'..='\u{202E}').contains(&c);
            prop_assert!(!accepted.contains(steers));
            prop_assert_eq!(name(&accepted), Ok(accepted));
        }
    }

    #[test]
    fn a_room_code_means_the_same_on_the_server(text in "(\\p{Greek}|\\p{Latin}|\\pM| ){1,6}") {
        if let Ok(code) = text.parse::<RoomCode>() {
            prop_assert_eq!(code.as_str().parse::<RoomCode>()?, code);
        }
    }

    #[test]
    fn no_invisible_character_changes_a_room(c in "[\\p{Default_Ignorable_Code_Point}&&\\p{Assigned}]") {
        if let Ok(code) = format!("ot{c}ter").parse::<RoomCode>() {
            prop_assert_eq!(code.key(), "otter".parse::<RoomCode>()?.key());
        }
    }

    #[test]
    fn an_accepted_address_reads_back_the_same(text in "\\[?[a-cA0-9.:%]{0,9}\\]?(:[0-9]{0,6})?") {
        if let Ok(address) = text.parse::<Address>() {
            prop_assert_eq!(address.to_string().parse(), Ok(address));
        }
    }
}
