//! An invitation as a shell's command line: quoting its words, and reading one that has been pasted.

use tictactoe_protocol::text::InviteCode;

/// The address and the room code in `text`, which is either command of an invitation, or an address
/// alone. What is missing is empty. An invitation's code stays in front of its address.
pub(crate) fn read_pasted(text: &str) -> (String, String) {
    let all = words(text);
    let all: Vec<_> = all.iter().map(String::as_str).collect();
    match &all[..] {
        ["ssh", rest @ ..] => read_ssh(rest),
        ["tictactoe", "join", rest @ ..] | rest => split_room(rest),
    }
}

fn read_ssh(mut rest: &[&str]) -> (String, String) {
    let mut port = "";
    loop {
        rest = match rest {
            ["-p" | "-tp", given, rest @ ..] => {
                port = given;
                rest
            }
            ["-t", rest @ ..] => rest,
            _ => break,
        };
    }
    let Some((target, command)) = rest.split_first() else {
        return ("ssh ?".into(), String::new());
    };
    let (user, host) = target.rsplit_once('@').unwrap_or(("", target));
    let mut address = if port.is_empty() {
        host.into()
    } else if host.contains(':') {
        format!("[{host}]:{port}")
    } else {
        format!("{host}:{port}")
    };
    if user.parse::<InviteCode>().is_ok() {
        address = format!("{user}@{address}");
    }
    // ssh joins the words of its command, and the server splits them again.
    let command = words(&command.join(" "));
    (address, split_room(&Vec::from_iter(command.iter().map(String::as_str))).1)
}

/// What comes before `--room`, and what comes after it.
fn split_room(words: &[&str]) -> (String, String) {
    let at = words.iter().position(|word| word.starts_with("--room")).unwrap_or(words.len());
    let room = words[at..].join(" ");
    let room = room.strip_prefix("--room").and_then(|room| room.get(1..)).unwrap_or_default();
    (words[..at].join(" "), room.into())
}

/// The words as a shell would split them. Text with a stray quote was typed by hand, and is taken
/// as it stands.
fn words(text: &str) -> Vec<String> {
    shlex::split(text).unwrap_or_else(|| text.split_whitespace().map(String::from).collect())
}

/// One word for the server's own splitting. Quoting fails only on a NUL, which no room code holds.
pub(super) fn quoted_for_server(word: &str) -> String {
    if word.chars().all(char::is_alphanumeric) {
        word.into()
    } else {
        shlex::try_quote(word).unwrap_or_default().into()
    }
}

/// One word for a shell. Double quotes are preferred, because Windows' cmd knows no others.
pub(super) fn quoted(word: &str) -> String {
    // PowerShell gives a leading `@` a meaning.
    if word.chars().all(|c| c.is_alphanumeric() || "-_.:@".contains(c)) && !word.starts_with('@') {
        word.into()
    } else if word.contains(['"', '$', '`', '\\', '!']) {
        format!("'{}'", word.replace('\'', r"'\''"))
    } else {
        format!("\"{word}\"")
    }
}
