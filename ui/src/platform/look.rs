//! The choice of front end, colours and characters, from flags and a terminal's variables.

use clap::Args;

// Not a doc comment, since clap would show that as the program's description. The variables are not
// clap's to read: an SSH player's are not this process's.
#[derive(Clone, Copy, Debug, Default, Args)]
pub struct LookFlags {
    /// Write whole lines instead of drawing a screen: for pipes and bots [env: TICTACTOE_PLAIN]
    #[arg(long, global = true, display_order = 50)]
    pub plain: bool,

    /// Write short sentences, with no drawn board or table [env: TICTACTOE_SCREEN_READER]
    #[arg(long, global = true, display_order = 50)]
    pub screen_reader: bool,

    /// Draw with ASCII alone: the cure for a grid whose lines do not meet [env: TICTACTOE_ASCII]
    #[arg(long, global = true, display_order = 50)]
    pub ascii: bool,
}

/// The system on which the player's terminal runs, which decides what its locale is worth.
#[derive(Clone, Copy, Debug)]
pub enum System {
    /// A terminal with Unicode says so in its locale.
    Unix,
    /// Every console has Unicode.
    Windows,
    /// The far end of `ssh`, which sends no locale from Windows.
    Remote,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Screen(Theme),
    Plain {
        /// Whether to leave out all that is drawn, for a screen reader.
        in_words: bool,
    },
}

/// What the full screen may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    pub colour: bool,
    pub unicode: bool,
}

impl Look {
    /// The best look that the flags and variables allow. `may_draw` says whether there is a
    /// terminal at both ends, and a command that does more than print.
    pub fn choose(
        flags: LookFlags,
        may_draw: bool,
        system: System,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let value = |name| variable(name).unwrap_or_default().to_lowercase();
        let is_on = |name| !matches!(&*value(name), "" | "0" | "n" | "no" | "f" | "false" | "off");
        let term = value("TERM");
        let in_words = flags.screen_reader || is_on("TICTACTOE_SCREEN_READER");
        if flags.plain || is_on("TICTACTOE_PLAIN") || in_words || !may_draw || term == "dumb" {
            return Self::Plain { in_words };
        }
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().map(value).find(|v| !v.is_empty());
        let has_unicode = match (system, locale) {
            (System::Windows, _) => true,
            (_, Some(locale)) => locale.replace('-', "").contains("utf8"),
            (System::Unix, None) => false,
            (System::Remote, None) => !is_monochrome(&term),
        };
        Self::Screen(Theme {
            colour: value("NO_COLOR").is_empty() && !is_monochrome(&term),
            unicode: has_unicode && !flags.ascii && !is_on("TICTACTOE_ASCII"),
        })
    }
}

/// Whether `term` names one of DEC's terminals, such as `vt100` or `vt220`, and no colour variant.
fn is_monochrome(term: &str) -> bool {
    let model = term.strip_prefix("vt").unwrap_or_default();
    model.starts_with(|c: char| c.is_ascii_digit()) && !model.contains("color")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The look for variables such as `TERM=vt100 LANG=C`.
    fn look(system: System, variables: &str) -> Look {
        Look::choose(LookFlags::default(), true, system, |name| {
            let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|&(own, _)| own == name).map(|(_, value)| value.into())
        })
    }

    #[test]
    fn colours_and_unicode_follow_the_terminal_and_its_locale() {
        for (system, variables, colour, unicode) in [
            (System::Remote, "TERM=vte-256color", true, true),
            (System::Remote, "TERM=vt100", false, false),
            (System::Remote, "TERM=vt220-color LANG=de_DE.utf8", true, true),
            (System::Remote, "TERM=xterm LANG=C", true, false),
            (System::Unix, "TERM=xterm", true, false),
            (System::Unix, "LC_ALL= LANG=C.UTF-8 NO_COLOR=1", false, true),
            (System::Unix, "LC_ALL=C LANG=C.UTF-8 NO_COLOR=", true, false),
            (System::Windows, "LANG=C", true, true),
            (System::Windows, "TICTACTOE_ASCII=1 TICTACTOE_PLAIN=Off", true, false),
        ] {
            assert_eq!(
                look(system, variables),
                Look::Screen(Theme { colour, unicode }),
                "{variables}"
            );
        }
    }

    #[test]
    fn lines_are_for_a_dumb_terminal_and_for_whoever_asks() {
        for (variables, in_words) in [
            ("TERM=dumb", false),
            ("TICTACTOE_PLAIN=1", false),
            ("TICTACTOE_SCREEN_READER=yes", true),
        ] {
            assert_eq!(look(System::Unix, variables), Look::Plain { in_words }, "{variables}");
        }
    }
}
