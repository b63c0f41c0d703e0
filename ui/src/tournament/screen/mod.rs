//! A tournament's pages: the organiser's `projector`, and the `entrant`'s own. Both end in the `podium`.

mod entrant;
mod podium;
mod projector;
mod standings;

pub(crate) use entrant::EntrantPage;
pub(crate) use projector::Projector;
