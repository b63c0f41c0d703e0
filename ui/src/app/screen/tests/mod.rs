//! The full screen, driven by keys and drawn into memory.

mod behaviour;
mod guard;
mod lobby;
mod nearby;
mod painting;
mod pictures;
mod teaching;
mod tournament;

use futures_util::FutureExt;
use ratatui_core::{
    backend::{Backend, TestBackend},
    buffer::Buffer,
    layout::Rect,
    widgets::Widget,
};
use termina::event::KeyCode;
use tictactoe_protocol::{
    rules::{BySeat, Seat},
    wire::{MatchInfo, ServerMessage, View},
};
use tokio::time::{Instant, sleep};
use tui_big_text::{BigText, PixelSize};

use super::{App, Page};
use crate::{
    error::Error,
    flow::{Activity, Join, Matchup, Pick},
    platform::{Event, REACTION_TIME, Services, Theme},
    play,
    screen::pages::{MatchPage, PageEvent, table::Content},
    testing::{command, info, services},
};

const COLOUR: Theme = Theme { colour: true, unicode: true };

impl App {
    /// Starts a command, with the menu to go back to.
    async fn begin(&mut self, command: Activity) {
        let step = self.flow.begin(Some(command)).unwrap();
        self.go(step).await;
        self.guard.start_afresh(None);
    }
}

struct Fixture {
    /// Boxed, because a test that holds dozens would overflow its stack.
    app: Box<App>,
    services: Services,
}

impl Fixture {
    /// At the menu, with the name Flor remembered.
    async fn menu() -> Self {
        let services = services();
        Self { app: App::new(None, services.clone()).await.unwrap().into(), services }
    }

    async fn local(keys: &str) -> Self {
        Self::menu().await.after("4Flor\nKarla\n").await.after(keys).await
    }

    /// Running this command on games.example, whose part the test plays through [`hear`](Self::hear). Esc
    /// leads to the menu.
    async fn online(name: &str) -> Self {
        let mut fixture = Self::menu().await;
        fixture.app.begin(command(&format!("{name} games.example"))).await;
        fixture
    }

    /// The request is never polled, so no server is asked.
    async fn scores(names: &[&str]) -> Self {
        let mut fixture = Self::online("scores").await;
        let Page::Table(table) = &mut fixture.app.page else { panic!("no leaderboard is up") };
        table.content = Content::Leaderboard(crate::testing::leaderboard(names));
        fixture
    }

    /// In a lobby with these rows: a name waits, and two names with a space between them play.
    async fn lobby(rows: &[(u64, &str)]) -> Self {
        let mut fixture = Self::online("lobby").await;
        fixture.list(rows);
        fixture.taken_in().await
    }

    fn list(&mut self, rows: &[(u64, &str)]) -> &mut Self {
        let Page::Lobby(lobby) = &mut self.app.page else { panic!("no lobby is up") };
        lobby.show(crate::testing::listing(rows));
        self.app.follow(Ok(PageEvent::Shown)).now_or_never().unwrap();
        self
    }

    /// The join whose match is on the screen.
    fn join(&mut self) -> &Join {
        let Matchup::Join(join) = &self.play().launcher.matchup else {
            panic!("nothing is joined")
        };
        join
    }

    async fn seated(names: [&str; 2], view: impl Into<View>) -> Self {
        Self::at("join", info(names), view).await
    }

    async fn at(name: &str, info: MatchInfo, view: impl Into<View>) -> Self {
        let seated = Self::online(name).await.hear(ServerMessage::Seated(info)).await;
        seated.hear(ServerMessage::View(view.into())).await
    }

    async fn hear(self, message: ServerMessage) -> Self {
        self.learn(play::MatchEvent::Message(message)).await
    }

    async fn learn(mut self, event: play::MatchEvent) -> Self {
        let notices = self.play().game.session.handle(event, Instant::now());
        self.app.follow(Ok(PageEvent::Game(notices))).await;
        self
    }

    async fn fail(mut self, error: Error) -> Self {
        self.app.follow(Err(error)).await;
        self
    }

    fn play(&mut self) -> &mut MatchPage {
        self.app.page.play_mut().expect("no game is up")
    }

    /// Presses each key. An offline game gets to answer each.
    async fn after(mut self, keys: &str) -> Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Escape,
                '⌫' => KeyCode::Backspace,
                '←' => KeyCode::Left,
                '→' => KeyCode::Right,
                '↓' => KeyCode::Down,
                letter => KeyCode::Char(letter),
            };
            self.send(Event::Key(code.into())).await;
        }
        self
    }

    async fn send(&mut self, event: Event) -> bool {
        let changed = self.app.handle(event).await;
        while !self.app.takes_input() {
            let change = self.app.page.next_change().await;
            self.app.follow(change).await;
        }
        changed
    }

    /// Waits for the page to change by itself.
    async fn changed(mut self) -> Self {
        let change = self.app.page.next_change().await;
        self.app.follow(change).await;
        self
    }

    /// Lets the player take in the screen as it is.
    async fn taken_in(self) -> Self {
        sleep(REACTION_TIME).await;
        self
    }

    /// Clicks on the first character of `text`.
    async fn click(&mut self, text: &str) {
        let (column, row) = find(&self.buffer(80, 24, COLOUR), text);
        self.send(Event::Click(column, row)).await;
    }

    fn backend(&mut self, width: u16, height: u16, theme: Theme) -> TestBackend {
        let (mut backend, cells) =
            (TestBackend::new(width, height), self.buffer(width, height, theme));
        backend.draw(Buffer::empty(cells.area).diff_iter(&cells)).unwrap();
        backend
    }

    fn buffer(&mut self, width: u16, height: u16, theme: Theme) -> Buffer {
        let canvas = self.app.draw(Rect::new(0, 0, width, height), theme);
        self.app.note_frame(&canvas);
        canvas.buffer
    }

    fn text(&mut self, width: u16, height: u16) -> String {
        self.backend(width, height, COLOUR).to_string()
    }

    /// Whether a window of this size has `text` in large letters.
    fn has_large(&mut self, (width, height): (u16, u16), text: &str) -> bool {
        let screen = self.backend(width, height, COLOUR).to_string();
        [PixelSize::Full, PixelSize::HalfHeight, PixelSize::Quadrant].into_iter().any(|size| {
            let mut large = Buffer::empty(Rect::new(0, 0, 400, 8));
            let letters = BigText::builder().lines([text.into()]).pixel_size(size).build();
            letters.render(large.area, &mut large);
            large.content.chunks(400).all(|row| {
                screen.contains(row.iter().map(|cell| cell.symbol()).collect::<String>().trim())
            })
        })
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.backend(80, 24, COLOUR).to_string();
        assert!(screen.contains(text), "no {text:?} in:\n{screen}");
        self
    }
}

fn find(buffer: &Buffer, text: &str) -> (u16, u16) {
    let starts_here = |at: &usize| {
        let cells = buffer.content[*at..].iter().map(|cell| cell.symbol());
        cells.take(text.len()).collect::<String>().starts_with(text)
    };
    buffer.pos_of((0..buffer.content.len()).find(starts_here).expect(text))
}
