//! Files from version 1 of each format, which every release must open, and files that people damage.

use std::{fs, path::Path};

use tempfile::TempDir;
use tictactoe_protocol::{
    rules::{Phase, Seat},
    wire::{Opening, Token},
};

use crate::support::{Key, Person, Raw, Server};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/v1");
const CLIENT_FILES: [&str; 3] = ["player.key", "settings.txt", "servers.txt"];

fn fixture(name: &str) -> String {
    fs::read_to_string(Path::new(FIXTURES).join(name)).unwrap()
}

fn old_server() -> Server {
    let dir = TempDir::new().unwrap();
    for name in ["scores.db", "server.key"] {
        fs::copy(Path::new(FIXTURES).join(name), dir.path().join(name)).unwrap();
    }
    Server::in_folder(dir, "127.0.0.1:0", &[])
}

/// The fixtures' player. They met the server on the default port, and now it has another.
fn old_player(server: &Server, edit: impl Fn(String) -> String) -> Person {
    let person = Person::new("");
    for name in CLIENT_FILES {
        let text = fixture(name).replace("127.0.0.1:7339", &server.address);
        fs::write(person.dir().join(name), edit(text)).unwrap();
    }
    person
}

#[test]
fn a_version_1_store_opens_whole() {
    let server = old_server();
    assert_eq!(server.scores(), ["Flor 🦀 2-1-1", "O'Karla 1-1-2"]);
    let db = rusqlite::Connection::open(server.store()).unwrap();
    let token = Token(db.query_row("SELECT token_1 FROM matches", [], |row| row.get(0)).unwrap());
    let mut flor = Raw::opening(
        &server.address,
        &Key::from_pem(&fixture("player.key")),
        Opening::Resume(token),
    );
    let game = flor.game();
    assert_eq!((game.round(), game.phase(), game.board().moves().len()), (2, Phase::Playing, 3));
    assert_eq!((game.score().wins[Seat::One], game.score().rounds()), (1, 1));
    let mut watcher = server.flor.run(&["watch", &server.address, "--room", "otter"]);
    watcher.expect(&[
        "All time: Flor 🦀 2, O'Karla 1, draws 1",
        "Round 2: O'Karla [X] vs Flor 🦀 [O]",
    ]);
}

#[test]
fn version_1_client_files_open_as_written_and_as_editors_save_them() {
    let (server, stranger) = (old_server(), Server::start(&[]));
    let edits: [fn(String) -> String; 3] = [
        |text| text,
        |text| format!("\u{FEFF}\r\n{}", text.replace('\n', " \r\n\r\n")),
        |text| {
            if text.contains("KEY") {
                text
            } else {
                text.replace('\n', "\t# a note = #1, and a long one\n")
            }
        },
    ];
    for edit in edits {
        let flor = old_player(&server, edit);
        let table = flor.run(&["scores", &server.address]).wait().out;
        assert!(table[1].contains("Flor 🦀") && table[1].ends_with("(you)"), "{table:?}");
        let offer = format!("Address (Enter for {}):", server.address);
        flor.run(&[]).feed("2\n\n").expect(&["Your name (Enter for Flor 🦀):", &offer]);
        old_player(&stranger, edit)
            .run(&["scores", &stranger.address])
            .wait()
            .fails_with(&["different key"]);
    }
}

#[test]
fn a_damaged_or_newer_client_file_is_named_and_kept() {
    let server = Server::start(&[]);
    let key = fixture("player.key");
    for (name, content, reason) in [
        ("player.key", &b""[..], "private key"),
        ("player.key", &key.as_bytes()[..100], "private key"),
        ("settings.txt", b"name = Flor\ncolour: red\n", "line 2"),
        ("settings.txt", b"name = \x1b[2J\n", "control"),
        ("settings.txt", b"name = Jos\xe9\n", "UTF-8"),
        ("settings.txt", b"\xff\xfen\0\0\xd8", "not valid UTF-16LE"),
        ("settings.txt", b"n\0a\0m\0e\0=\0A\0", "UTF-16 with a byte-order mark"),
        ("settings.txt", b"format = 2\nname = Flor\n", "newer version"),
        ("servers.txt", b"games.example = 12ab\n", "64 hexadecimal digits"),
    ] {
        let flor = Person::new("Flor");
        let path = flor.dir().join(name);
        fs::write(&path, content).unwrap();
        flor.run(&["join", &server.address]).wait().fails_with(&[path.to_str().unwrap(), reason]);
        assert_eq!(fs::read(&path).unwrap(), content);
    }
}

#[test]
fn damaged_settings_that_a_command_can_do_without_get_a_warning() {
    let server = Server::start(&[]);
    fs::write(server.flor.dir().join("settings.txt"), "junk").unwrap();
    let exit = server.flor.run(&["scores", &server.address, "--json"]).wait();
    assert_eq!((exit.code, exit.out), (Some(0), vec!["[]".into()]));
    assert!(exit.err.contains("settings.txt is damaged"));
}

#[test]
fn remembering_something_keeps_the_rest_of_an_edited_file() {
    let server = Server::start(&[]);
    let path = server.flor.dir().join("settings.txt");
    fs::write(&path, "# Mine\nName=A = #1").unwrap();
    server.flor.run(&["scores", &server.address]).wait();
    assert_eq!(
        fs::read_to_string(path).unwrap(),
        format!("# Mine\nName=A = #1\naddress = {}\n", server.address)
    );
}

/// Runs a command for which every write to a file fails.
#[cfg(unix)]
fn without_space(person: &Person, args: &[&str]) -> crate::support::Program {
    under_limit("-f 0", person, args)
}

#[cfg(unix)]
fn under_limit(limit: &str, person: &Person, args: &[&str]) -> crate::support::Program {
    let mut shell = tictactoe_tests::programs::command("sh");
    let script = format!(r#"ulimit {limit}; exec "$@""#);
    shell.args(["-c", &script, "sh"]).arg(person.command(&[]).get_program());
    crate::support::Program::start(shell.args(args).env("TICTACTOE_DATA_DIR", person.dir()))
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_replaced_whole_or_not_at_all_and_stays_a_link() {
    let (known, new) = (Server::start(&[]), Server::start(&[]));
    let (flor, dir) = (&known.flor, known.flor.dir());
    let (link, target) = (dir.join("servers.txt"), dir.join("dotfiles/servers"));
    fs::create_dir(dir.join("dotfiles")).unwrap();
    std::os::unix::fs::symlink("dotfiles/servers", &link).unwrap();
    flor.run(&["scores", &known.address]).wait();
    let before = fs::read_to_string(&target).unwrap();
    assert!(before.contains(&known.address));

    let exit = without_space(flor, &["scores", &new.address]).wait();
    assert!(exit.code.is_some() && exit.err.contains("servers.txt"), "{}", exit.err);
    assert_eq!(fs::read_to_string(&target).unwrap(), before);
    assert_eq!(fs::read_dir(dir.join("dotfiles")).unwrap().count(), 1);

    flor.run(&["scores", &new.address]).wait();
    let after = fs::read_to_string(&target).unwrap();
    assert!(link.is_symlink() && after.starts_with(&before) && after.contains(&new.address));
}

#[cfg(unix)]
#[test]
fn a_host_under_a_file_size_limit_ends_with_a_message() {
    without_space(&Person::new("Flor"), &["host", "--listen", "127.0.0.1:0", "--name", "Flor"])
        .wait()
        .fails_with(&["cannot use", "too large"]);
}

#[test]
fn a_hash_that_can_be_part_of_a_name_is_part_of_it() {
    let flor = Person::new("");
    for (value, name) in
        [("Flor #1", "Flor #1"), ("#1", "#1"), ("Flor #1 # as my friends say", "Flor #1")]
    {
        fs::write(flor.dir().join("settings.txt"), format!("name = {value}\naddress = # none"))
            .unwrap();
        flor.run(&[]).feed("2\n").expect(&[&format!("Your name (Enter for {name}):")]);
    }
}

#[cfg(unix)]
#[test]
fn a_host_is_warned_of_an_exposed_key_and_of_a_lost_one() -> anyhow::Result<()> {
    use std::os::unix::fs::PermissionsExt;

    let flor = Person::new("Flor");
    for (name, mode) in [("player.key", 0o644), ("scores.db", 0o600)] {
        fs::copy(Path::new(FIXTURES).join(name), flor.dir().join(name))?;
        fs::set_permissions(flor.dir().join(name), fs::Permissions::from_mode(mode))?;
    }
    let mut host = flor.at_terminal(&["host", "--listen", "127.0.0.1:0", "--name", "Flor"]);
    host.wait_for("a new key")?;
    assert!(String::from_utf8_lossy(&host.written).contains("player.key is open to other users"));
    drop(host);
    fs::remove_file(flor.dir().join("server.key"))?;
    flor.play(&["host", "--listen", "127.0.0.1:0"]).err.containing("server.key is missing");
    Ok(())
}

#[test]
fn files_in_utf_16_open_as_those_in_utf_8_do() {
    let server = old_server();
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let flor = old_player(&server, |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")));
        for path in CLIENT_FILES.map(|name| flor.dir().join(name)) {
            let text = fs::read_to_string(&path).unwrap();
            fs::write(path, Vec::from_iter(text.encode_utf16().flat_map(to_bytes))).unwrap();
        }
        let table = flor.run(&["scores", &server.address]).wait().out;
        assert!(table[1].contains("Flor 🦀") && table[1].ends_with("(you)"), "{table:?}");
        flor.run(&[]).feed("2\n").expect(&["Your name (Enter for Flor 🦀):"]);
    }
}

#[test]
fn a_comment_of_a_million_hashes_is_only_a_comment() {
    let flor = Person::new("");
    let text = format!("address = games.example:1 {}\n", "# ".repeat(1_000_000));
    fs::write(flor.dir().join("settings.txt"), text).unwrap();
    flor.run(&[]).feed("2\nFlor\n").expect(&["Address (Enter for games.example:1):"]);
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let flor = Person::new("Flor");
    fs::File::create(flor.dir().join("record.txt")).unwrap().set_len((128 << 20) + 1).unwrap();
    flor.run(&["record"]).wait().fails_with(&["record.txt is too large", "128 MiB"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_largest_file_of_invalid_bytes_is_named_as_damaged_within_512_mib() {
    let flor = Person::new("Flor");
    fs::write(flor.dir().join("record.txt"), vec![0x80; 127 << 20]).unwrap();
    let exit = under_limit("-v 524288", &flor, &["record"]).wait();
    exit.fails_with(&["record.txt is damaged", "not valid UTF-8"]);
}

#[test]
fn the_next_write_clears_the_draft_that_a_kill_has_left() {
    let server = Server::start(&[]);
    let draft = server.flor.dir().join(".servers.txt.new");
    fs::write(&draft, "half a li").unwrap();
    assert_eq!(server.flor.run(&["scores", &server.address]).wait().err, "");
    assert!(!draft.exists() && server.flor.dir().join("servers.txt").exists());
}

#[test]
fn piped_moves_in_utf_16_are_played_and_without_its_mark_the_encoding_is_named() {
    let pipe = |text: &str| {
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        Person::new("").run(&["local"]).feed(bytes).finish()
    };
    let moves = "José\r\nBo\r\n1\r\n4\r\n2\r\n5\r\n3\r\nn\r\n";
    pipe(&format!("\u{FEFF}{moves}")).ends_with(&["Champion: José"]);
    let unmarked = pipe(moves);
    assert!(unmarked.count("That line is not valid UTF-8, nor UTF-16 with a byte-order mark.") > 0);
    assert!(!unmarked.out.iter().any(|line| line.contains(" plays ")));
}
