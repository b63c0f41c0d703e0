//! The leaderboard's page.

use futures_util::future::BoxFuture;
use termina::event::KeyCode::Char;

use super::{
    form::Form,
    keys::{Action, Binding},
};
use crate::{error::Error, flow::Launcher, online::Leaderboard};

pub(super) struct Scores {
    pub(super) launcher: Launcher,
    /// Where to return if the server cannot be asked.
    pub(super) form: Form,
    pub(super) board: Option<Leaderboard>,
    /// The row that is kept in sight.
    pub(super) cursor: usize,
    top: u32,
    asking: Option<BoxFuture<'static, Result<Leaderboard, Error>>>,
}

impl Scores {
    pub(super) fn start(launcher: Launcher, top: u32, form: Form) -> Self {
        let mut scores = Self { launcher, top, form, board: None, cursor: 0, asking: None };
        scores.refresh();
        scores
    }

    pub(super) fn refresh(&mut self) {
        self.asking = Some(Box::pin(self.launcher.leaderboard(self.top)));
    }

    /// Waits for the server's answer. Cancelling the wait loses nothing.
    pub(super) async fn next(&mut self) -> Result<(), Error> {
        let Some(asking) = &mut self.asking else { return std::future::pending().await };
        let answer = asking.await;
        self.asking = None;
        self.board = Some(answer?);
        self.act(Action::Step(0, 0));
        Ok(())
    }

    pub(super) fn bindings() -> Vec<Binding> {
        vec![
            Binding::scroll(),
            Binding::key(Char('r'), Action::Another, "refresh", "ask the server again"),
        ]
    }

    pub(super) fn act(&mut self, action: Action) {
        if let (Action::Step(_, rows), Some(board)) = (action, &self.board) {
            let last = board.rows.len().saturating_sub(1);
            self.cursor = self.cursor.saturating_add_signed(rows.into()).min(last);
        }
    }
}
