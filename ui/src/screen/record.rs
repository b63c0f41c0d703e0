//! The record's page.

use super::{form::Form, keys::Action};
use crate::play::Record;

pub(super) struct RecordPage {
    pub(super) record: Record,
    /// The row that is kept in sight.
    pub(super) cursor: usize,
    pub(super) form: Form,
}

impl RecordPage {
    pub(super) fn act(&mut self, action: Action) {
        if let Action::Step(_, rows) = action {
            self.cursor = self
                .cursor
                .saturating_add_signed(rows.into())
                .min(self.record.len().saturating_sub(1));
        }
    }
}
