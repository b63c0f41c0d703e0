//! A tournament's pages, whose server's part the tests play.

use std::time::Duration;

use tictactoe_protocol::wire::{Pairing, Part, Placing, Stage};

use super::*;
use crate::{
    platform::{Listed, Overview},
    testing::game,
};

const NAMES: [&str; 6] = ["Karla", "Flor", "José", "李小龍", "Sam", "Abcdefghijklmnopqrst"];

pub(super) fn running() -> Stage<Instant> {
    Stage::Running(Instant::now() + Duration::from_secs(402))
}

/// The third and fourth have equal points.
fn standings(count: u32) -> Vec<Placing> {
    let placing = |index: u32| {
        let name = NAMES.get(index as usize).map_or(format!("Pupil {index}."), |&name| name.into());
        let rank = if index == 3 { 3 } else { index + 1 };
        Placing { rank, name: name.parse().unwrap(), points: count + 1 - rank }
    };
    (0..count).map(placing).collect()
}

impl Fixture {
    pub(super) async fn projector(stage: Stage<Instant>, count: u32) -> Self {
        let mut fixture = Self::online(Activity::Tournament).await;
        let Page::Projector(projector) = &mut fixture.app.page else {
            panic!("no projector is up")
        };
        let standings = standings(count);
        let board =
            |pair: &[Placing]| (BySeat([0, 1].map(|at| pair[at].name.clone())), game("152"));
        let boards = standings.chunks_exact(2).map(board).collect();
        let listed = |(id, placing)| Listed {
            id,
            placing,
            pairing: Pairing::Free,
            is_away: false,
            returns: 0,
        };
        let entrants = (0..).zip(standings).map(listed).collect();
        projector.organiser.overview = Overview { stage, entrants, boards, ..Overview::default() };
        fixture
    }

    pub(super) async fn entrant(stage: Stage<Instant>, pairing: Pairing) -> Self {
        let mut fixture = Self::online(Activity::Join).await;
        fixture.app.follow(Err(Error::Tournament)).await;
        let Page::Entrant(entrant) = &mut fixture.app.page else { panic!("nothing is entered") };
        entrant.entry.stage = stage;
        entrant.entry.part = Some(Part { pairing, points: 11, rank: 2, entrants: 12 });
        entrant.entry.standings = standings(12);
        fixture
    }

    fn text(&mut self, width: u16, height: u16) -> String {
        self.backend(width, height, COLOUR).to_string()
    }
}

#[tokio::test(start_paused = true)]
async fn each_of_two_hundred_entrants_comes_into_sight_in_any_window() {
    for stage in [Stage::Gathering, running(), Stage::Over] {
        for (width, height) in [(200, 56), (80, 24), (45, 20)] {
            let mut screen = Fixture::projector(stage, 200).await;
            let mut unseen = Vec::from_iter((6..200).map(|index| format!("Pupil {index}.")));
            for _ in 0..100 {
                let text = screen.text(width, height);
                unseen.retain(|name| !text.contains(name));
                if unseen.is_empty() {
                    break;
                }
                sleep(Duration::from_secs(5)).await;
            }
            assert!(unseen.is_empty(), "{stage:?} at {width}x{height}: {unseen:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_organiser_is_asked_before_the_end_and_chooses_whom_to_remove() {
    for (keys, question) in
        [("q", "Quit?"), ("\x1b", "Quit?"), ("e", "End the tournament"), ("x", "Who is to be")]
    {
        let mut screen = Fixture::projector(running(), 6).await.after(keys).await;
        screen.shows(question);
        screen.after("\x1b").await.shows("x: remove");
    }
    Fixture::projector(Stage::Gathering, 1).await.after("\n").await.shows("only one is here");
}

#[tokio::test(start_paused = true)]
async fn an_entrant_on_a_phone_sees_their_rank_and_the_time_left() {
    let text = Fixture::entrant(running(), Pairing::Free).await.text(45, 20);
    assert!(text.contains("#2 of 12 · 6:42 left"), "{text}");
}
