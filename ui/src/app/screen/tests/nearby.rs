//! Nearby games on the menu.

use tictactoe_protocol::wire::Announcement;

use super::{COLOUR, Fixture, Page};
use crate::{
    flow::{Join, Matchup},
    platform::NearbyGame,
};

/// A host who waits at an address that ends in `id`.
fn game(id: u64, name: &str) -> NearbyGame {
    let mut announcement = Announcement::new(name.parse().unwrap());
    announcement.is_host = true;
    NearbyGame { id, address: format!("192.168.1.{id}").parse().unwrap(), announcement }
}

impl Fixture {
    fn near(mut self, games: &[NearbyGame]) -> Self {
        let Page::Menu(menu) = &mut self.app.page else { panic!("no menu is up") };
        menu.show(games.to_vec());
        self
    }

    fn dials(&self) -> (&str, String) {
        let (activity, server) = match &self.app.page {
            Page::Lobby(lobby) => ("lobby", &lobby.visit.server),
            Page::Play(play) => match &play.launcher.matchup {
                Matchup::Join(Join { server, .. }) => ("join", server),
                Matchup::Watch { server, .. } => ("watch", server),
                _ => panic!("the match is not on a nearby server"),
            },
            _ => panic!("nothing is being dialled"),
        };
        (activity, server.destination().to_string())
    }
}

#[tokio::test]
async fn enter_joins_a_host_watches_a_full_one_and_opens_a_servers_lobby() {
    let (mut full, mut server) = (game(5, "Ana"), game(5, "Office"));
    full.announcement.is_full = true;
    server.announcement.is_host = false;
    for (game, activity) in [(game(5, "Ana"), "join"), (full, "watch"), (server, "lobby")] {
        let fixture = Fixture::menu().await.near(&[game]).after("\n").await;
        assert_eq!(fixture.dials(), (activity, "192.168.1.5:7339".into()));
    }
}

#[tokio::test]
async fn a_game_does_not_take_a_cursor_that_the_player_has_moved() {
    let mut fixture = Fixture::menu().await.after("↓").await.near(&[game(5, "Ana")]);
    fixture.shows("› 2").shows("Ana's game");
}

#[tokio::test]
async fn the_cursor_stays_with_its_game_and_enter_does_nothing_once_that_has_gone() {
    let [ana, jo, kim] = [game(5, "Ana"), game(6, "Jo"), game(7, "Kim")];
    let fixture = Fixture::menu().await.near(&[ana, jo.clone()]).after("↓").await;
    let mut fixture = fixture.near(&[jo, kim.clone()]);
    fixture.shows("›    Jo's game");
    fixture.near(&[kim]).after("\n").await.shows("Kim's game");
}

#[tokio::test]
async fn a_click_on_a_game_with_a_room_asks_for_the_code() {
    let mut jo = game(6, "Jo");
    jo.announcement.needs_room = true;
    let mut fixture = Fixture::menu().await.near(&[game(5, "Ana"), jo]);
    fixture.click("Jo's game").await;
    fixture.shows("Room code");
    assert_eq!(fixture.after("otter\n").await.dials(), ("join", "192.168.1.6:7339".into()));
}

#[tokio::test]
async fn a_long_list_scrolls_to_the_cursor_in_a_small_window() {
    let games = Vec::from_iter((1..=20).map(|id| game(id, &format!("P{id}"))));
    let mut fixture = Fixture::menu().await.near(&games).after(&"↓".repeat(19)).await;
    assert!(fixture.backend(24, 9, COLOUR).to_string().contains("›    P20's game"));
}
