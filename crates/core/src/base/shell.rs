//! The user's text within a command that a message suggests.

/// A name in single quotes, as one word of a POSIX shell's command.
pub fn quoted(name: &str) -> String {
    format!("'{}'", name.replace('\'', r"'\''"))
}

/// A path as one word of a command. It is quoted only if it needs to be, and never looks like a flag.
pub fn path(path: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_-./+,:@".contains(letter);
    let path = format!("{}{path}", if path.starts_with('-') { "./" } else { "" });
    if path.chars().all(is_plain) { path } else { quoted(&path) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_would_run_nothing_in_a_name() {
        assert_eq!(quoted("it's $(x)"), r"'it'\''s $(x)'");
        assert_eq!(["out/a.metakin", "my model", "-a"].map(path), ["out/a.metakin", "'my model'", "./-a"]);
    }
}
