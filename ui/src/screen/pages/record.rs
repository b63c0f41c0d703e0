//! The record's page.

use super::form::Form;
use crate::{play::Record, screen::keys::Action};

pub(crate) struct RecordPage {
    pub(crate) record: Record,
    /// The row that is kept in sight.
    pub(crate) cursor: usize,
    pub(crate) form: Form,
}

impl RecordPage {
    pub(crate) fn act(&mut self, action: Action) {
        if let Action::Step(_, rows) = action {
            self.cursor = self
                .cursor
                .saturating_add_signed(rows.into())
                .min(self.record.len().saturating_sub(1));
        }
    }
}
