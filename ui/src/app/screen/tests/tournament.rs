//! A tournament's pages, whose server's part the tests play.

use std::time::Duration;

use tictactoe_protocol::{
    rules::{Ending, Seat},
    tournament::{Listed, Overview, Pairing, Part, Placing, Stage},
    wire::Opening,
};

use super::*;
use crate::tournament::screen::entrant::EntrantPage;
use crate::{
    online::{Handover, Link},
    play::{Game, MatchLength, Mode},
    testing::game,
    tournament::{EntryNews, EntryState, Situation},
};

const NAMES: [&str; 6] = ["Karla", "Flor", "José", "李小龍", "Sam", "Abcdefghijklmnopqrst"];

const WALL: (u16, u16) = (200, 56);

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
        let mut fixture = Self::online("tournament").await;
        let Page::Projector(projector) = &mut fixture.app.page else {
            panic!("no projector is up")
        };
        let mut standings = standings(count);
        if stage == Stage::Gathering {
            standings.iter_mut().for_each(|row| row.points = 0);
        }
        let board =
            |pair: &[Placing]| (BySeat([0, 1].map(|at| pair[at].name.clone())), game("152"));
        let boards = standings.chunks_exact(2).map(board).collect();
        let listed = |(id, placing)| Listed {
            id,
            placing,
            pairing: Pairing::Free,
            is_away: false,
            is_unclaimed: false,
            returns: 0,
        };
        let entrants = (0..).zip(standings).map(listed).collect();
        projector.organiser.overview = Overview { stage, entrants, boards, ..Overview::default() };
        fixture
    }

    pub(super) async fn entrant(stage: Stage<Instant>, pairing: Pairing) -> Self {
        let mut fixture = Self::online("join").await;
        let dialer = fixture.join().server.clone().dialer(&fixture.services);
        let link = Link::new(dialer, Opening::Lobby { room: None });
        let handover = Handover { link, offer: ServerMessage::Tournament };
        fixture.app.follow(Ok(PageEvent::Handover(Box::new(handover)))).await;
        fixture.entrants_page().entry.known = Situation {
            state: EntryState::Admitted,
            server_key: None,
            stage,
            part: Some(Part { pairing, points: 11, rank: 2, entrants: 12 }),
            standings: standings(12)
                .into_iter()
                .take(if stage == Stage::Over { 12 } else { 5 })
                .collect(),
        };
        fixture
    }

    fn entrants_page(&mut self) -> &mut EntrantPage {
        let Page::Entrant(entrant) = &mut self.app.page else { panic!("nothing is entered") };
        entrant
    }

    fn overview(&mut self) -> &mut Overview {
        let Page::Projector(projector) = &mut self.app.page else { panic!("no projector is up") };
        &mut projector.organiser.overview
    }

    fn line_to_type(&self) -> String {
        let Page::Projector(projector) = &self.app.page else { panic!("no projector is up") };
        projector.organiser.invitation.best_line().unwrap()
    }

    /// A projector whose entrants have these ranks and names.
    async fn ranking(stage: Stage<Instant>, rows: &[(u32, &str)]) -> Self {
        let mut fixture = Self::projector(stage, rows.len() as u32).await;
        for (listed, &(rank, name)) in fixture.overview().entrants.iter_mut().zip(rows) {
            listed.placing = Placing { rank, name: name.parse().unwrap(), points: 38 - rank };
        }
        fixture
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
    Fixture::projector(Stage::Finishing, 6).await.after("e").await.shows("Go to the podium now?");
    for stage in [running(), Stage::Over] {
        let screen = Fixture::projector(stage, 6).await.after("x").await.after("k").await;
        screen.after("\n").await.shows("Remove Sam, with 2 points?");
    }
}

#[tokio::test(start_paused = true)]
async fn whoever_is_removed_or_away_can_be_restored() {
    let mut screen = Fixture::projector(running(), 6).await;
    assert!(!screen.text(120, 30).contains("restore"));
    let overview = screen.overview();
    overview.removed = vec![overview.entrants.remove(0)];
    overview.entrants[0].is_away = true;
    overview.boards.clear();
    let text = screen.after("r").await.text(80, 24);
    assert!(text.contains("Karla") && text.contains("Flor") && !text.contains("Sam"), "{text}");
}

#[tokio::test(start_paused = true)]
async fn between_matches_an_entrant_sees_the_top_of_the_table_and_their_own_row() {
    let mut screen = Fixture::entrant(running(), Pairing::Free).await;
    let entry = &mut screen.entrants_page().entry;
    entry.name = "Zoe".parse().unwrap();
    entry.known.part = Some(Part { pairing: Pairing::Free, points: 1, rank: 11, entrants: 12 });
    for (width, height) in [(80, 24), (24, 12)] {
        let text = screen.text(width, height);
        assert!(text.contains("1  Karla") && text.contains("11  Zoe"), "{text}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_entrant_on_a_phone_sees_their_rank_and_the_time_left() {
    let text = Fixture::entrant(running(), Pairing::Free).await.text(45, 20);
    assert!(text.contains("#2 of 12 · 6:42 left"), "{text}");
}

#[tokio::test(start_paused = true)]
async fn a_podium_in_a_narrow_window_has_its_points_and_its_list() {
    let mut screen = Fixture::entrant(Stage::Over, Pairing::Free).await;
    for height in 12..20 {
        let text = screen.text(24, height);
        assert!(text.contains(" 1  Karla"), "{text}");
    }
    assert!(screen.text(24, 20).contains("12 pt"));
}

#[tokio::test(start_paused = true)]
async fn only_winners_whom_the_font_can_spell_are_large_on_the_podium() {
    let mut tie = Fixture::ranking(Stage::Over, &[(1, "Dev"), (1, "Chloé"), (3, "Noah")]).await;
    assert!(tie.has_large(WALL, "Dev & Chloé") && !tie.has_large(WALL, "Noah"));
    let mut screen = Fixture::ranking(Stage::Over, &[(1, "李明"), (1, "Noah")]).await;
    assert!(!screen.has_large(WALL, "Noah"));
    assert_eq!(screen.text(200, 56).matches("李明").count(), 2);
}

#[tokio::test(start_paused = true)]
async fn the_line_to_type_is_large_in_an_ordinary_window() {
    for count in [0, 2, 29] {
        let mut screen = Fixture::projector(Stage::Gathering, count).await;
        assert!(screen.has_large((80, 24), "203.0.113.9"), "{count}");
    }
    assert!(Fixture::projector(Stage::Gathering, 2).await.text(30, 20).contains("Karla"));
}

#[tokio::test(start_paused = true)]
async fn the_line_stays_for_those_who_come_back_while_entry_is_closed() {
    for stage in [Stage::Gathering, running(), Stage::Finishing] {
        let mut screen = Fixture::projector(stage, 6).await;
        screen.overview().is_closed = stage != Stage::Finishing;
        let line = screen.line_to_type();
        screen.shows("Entry is closed.").shows(&line);
    }
}

#[tokio::test(start_paused = true)]
async fn a_running_projector_has_the_line_and_the_clock_once_and_counts_the_boards_that_it_hides() {
    let mut screen = Fixture::projector(running(), 12).await;
    for once in [screen.line_to_type().as_str(), "6:42"] {
        assert!(screen.has_large(WALL, once) && !screen.text(200, 56).contains(once), "{once}");
        assert_eq!(screen.text(80, 24).matches(once).count(), 1, "{once}");
    }
    screen.shows("2 more matches");
}

#[tokio::test(start_paused = true)]
async fn a_class_has_every_name_as_it_was_given_and_every_board_in_sight() {
    let given = ["Chloé", "Саша", "李明", "Dev"].into_iter().cycle();
    let names =
        Vec::from_iter((1..=29).zip(given).map(|(rank, name)| (rank, format!("{name} {rank}."))));
    let rows = Vec::from_iter(names.iter().map(|(rank, name)| (*rank, name.as_str())));
    let text = Fixture::ranking(running(), &rows).await.text(200, 56);
    assert!(names.iter().all(|(rank, name)| text.contains(&format!("{rank}  {name}"))), "{text}");
    assert_eq!(text.matches(" · ").count(), 14, "{text}");
}

#[tokio::test(start_paused = true)]
async fn an_organiser_on_a_phone_sees_how_to_end() {
    assert!(Fixture::projector(running(), 6).await.text(45, 20).contains("e: end"));
}

#[tokio::test(start_paused = true)]
async fn a_tournaments_match_has_no_champion() {
    let mut over = game("14253");
    over.end(Ending::Completed);
    for length in [MatchLength::Open, MatchLength::Fixed] {
        let mut screen = Fixture::seated(["Flor", "Karla"], over).await;
        screen.play().game.session.length = length;
        assert_eq!(screen.text(120, 30).contains("Champion"), length == MatchLength::Open);
    }
}

#[tokio::test(start_paused = true)]
async fn a_match_with_a_round_each_ends_in_a_tie_and_not_with_its_last_round() {
    let mut tied = game("14253");
    tied.walk_over(Ending::Left(Seat::One));
    let mut screen = Fixture::seated(["Flor", "Karla"], tied).await;
    screen.play().game.session.length = MatchLength::Fixed;
    screen.shows("The match is a tie.");
}

#[tokio::test(start_paused = true)]
async fn an_entrant_is_asked_whether_they_are_ready_only_once_enter_is_taken() {
    let mut screen = Fixture::entrant(running(), Pairing::Free).await;
    let (match_of_two, channels) = Game::new(Mode::Online, MatchLength::Fixed);
    screen.entrants_page().take(EntryNews::Match(Box::new(match_of_two)));
    screen = screen.hear(ServerMessage::Seated(info(["Flor", "Karla"]))).await;
    screen = screen.hear(ServerMessage::View(game("51").into())).await;
    screen.entrants_page().entry.known.part.as_mut().unwrap().pairing = Pairing::Paused;
    drop(channels);
    while screen.app.page.play().is_some() {
        let change = screen.app.page.next_change().await;
        screen.app.follow(change).await;
    }

    let enter = || Event::Key(KeyCode::Enter.into());
    assert!(!screen.text(80, 24).to_lowercase().contains("ready") && !screen.send(enter()).await);
    while !screen.text(80, 24).contains("Ready? Press Enter.") {
        let frame = screen.app.draw(Rect::new(0, 0, 80, 24), COLOUR);
        tokio::time::sleep_until(frame.expires.unwrap()).await;
    }
    assert!(screen.send(enter()).await);
}
