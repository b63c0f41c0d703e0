//! What stands in words beside the board, and for how long.

use std::mem::discriminant;

use tictactoe_protocol::{
    rules::{BySeat, RoundResult, Seat},
    wire::Phrase,
};

use crate::play::Notice;

#[derive(Default)]
pub(crate) struct News {
    /// What has happened since the last move.
    pub(crate) latest: Vec<Notice>,
    /// The answer to the player's last key: a refusal or a hint.
    pub(crate) remark: Option<Notice>,
    /// Trouble on the server, which stays up until the player's next move.
    pub(crate) warnings: Vec<Notice>,
    /// What each player has said since their last move.
    pub(crate) phrases: BySeat<Option<Phrase>>,
}

impl News {
    /// Drops the news of the last round, since the result card is about the whole match.
    pub(crate) fn close(&mut self) {
        self.latest.retain(|notice| !matches!(notice, Notice::TurningPoint(..) | Notice::Seated));
        self.warnings.retain(|notice| matches!(notice, Notice::ResultsLost(_) | Notice::Unsaved));
    }

    /// Takes in a notice. `you` is the seat that this keyboard plays, unless it plays both or neither.
    pub(crate) fn note(&mut self, notice: Notice, you: Option<Seat>) {
        match notice {
            Notice::Seated if you.is_some() => self.latest = vec![notice],
            Notice::RoundStarted(..) => {
                // An opponent's arrival stays up until the first move.
                self.latest.retain(|&notice| notice == Notice::Seated);
                self.phrases = BySeat::default();
            }
            Notice::Played(seat, ..) => {
                self.latest = vec![notice];
                self.phrases[seat] = None;
                if you != Some(seat.other()) {
                    self.warnings.clear();
                }
            }
            Notice::RoundEnded(..) | Notice::TakenBack(..) => self.latest = vec![notice],
            Notice::Said(seat, phrase) => self.phrases[seat] = Some(phrase),
            // The line about the forfeit says already that the player left.
            Notice::Left(_)
                if matches!(
                    self.latest[..],
                    [Notice::RoundEnded(RoundResult::WonByForfeit(_), _), ..]
                ) => {}
            Notice::TurningPoint(..)
            | Notice::Left(_)
            | Notice::OutOfTime(_)
            | Notice::NoAnswer => self.latest.push(notice),
            Notice::Back(_) | Notice::Reconnected => {
                self.remark.get_or_insert(notice);
            }
            Notice::Refused(_)
            | Notice::Unheard(_)
            | Notice::AnswerLost
            | Notice::Unrecorded
            | Notice::MoveHeld(_) => self.remark = Some(notice),
            Notice::RoundVoided
            | Notice::ResultsLost(_)
            | Notice::WrongCodes(_)
            | Notice::Unranked
            | Notice::SeatTaken
            | Notice::Unsaved => {
                self.warnings.retain(|old| discriminant(old) != discriminant(&notice));
                self.warnings.push(notice);
            }
            Notice::SavingAgain => {
                self.warnings.retain(|&old| old != Notice::Unsaved);
                self.remark = Some(notice);
            }
            // The other notices describe state that is drawn anyway.
            _ => {}
        }
    }
}
