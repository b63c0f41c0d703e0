//! What a player's client remembers between its runs: only the record, in memory.

use std::{collections::HashMap, sync::Mutex};

use tictactoe_protocol::{files::FileError, text::Name};
use tictactoe_ui::{Account, MatchReport, Memory, Opponent, Settings};

#[derive(Default)]
pub(crate) struct Profile(Mutex<HashMap<Opponent, Account>>);

impl Profile {
    pub(crate) fn accounts(&self) -> HashMap<Opponent, Account> {
        self.0.lock().unwrap().clone()
    }
}

impl Memory for Profile {
    fn settings(&self) -> Result<Settings, FileError> {
        Ok(Settings::default())
    }

    fn remember(&self, _: Settings) -> Result<(), FileError> {
        Ok(())
    }

    fn login_name(&self) -> Option<Name> {
        None
    }

    fn account(&self, opponent: Opponent) -> Result<Account, FileError> {
        Ok(self.accounts().remove(&opponent).unwrap_or_default())
    }

    fn count(&self, report: MatchReport) -> Result<(), FileError> {
        self.0.lock().unwrap().entry(report.opponent).or_default().count(&report);
        Ok(())
    }
}
