//! What the client remembers between runs, in text files that people may edit.

mod keys;
mod settings;
mod text_file;

use tictactoe_protocol::{files::DataDir, text::Name};

pub(crate) use settings::Settings;

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    dir: DataDir,
}

impl Profile {
    pub(crate) const fn new(dir: DataDir) -> Self {
        Self { dir }
    }

    pub(crate) const fn dir(&self) -> &DataDir {
        &self.dir
    }
}

/// The name to offer someone who has not chosen one.
pub(crate) fn login_name() -> Name {
    let from_environment = ["USER", "USERNAME"].into_iter().flat_map(std::env::var);
    let mut candidates = from_environment.chain(whoami::username());
    candidates.find_map(|login| login.parse().ok()).unwrap_or_default()
}
