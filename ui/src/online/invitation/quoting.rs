//! Keeps a word whole on its way through a shell.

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
