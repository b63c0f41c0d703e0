//! The full screen, driven by keys and drawn into memory.

mod behaviour;
mod pictures;

use ratatui::{
    Terminal,
    backend::TestBackend,
    buffer::Buffer,
    crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind},
};
use tempfile::TempDir;
use tictactoe_protocol::{
    files::DataDir,
    rules::{BySeat, Seat},
    wire::{MatchInfo, ServerMessage, View},
};
use tokio::time::Instant;

use super::{
    app::{App, Page},
    draw::draw,
    form::Form,
    play::Play,
    theme::Theme,
};
use crate::{
    game::{Game, Launcher},
    profile::{Profile, Settings},
    setup::{Kind, Plan, Setup},
    state::{self, Session},
    testing::info,
};

const COLOUR: Theme = Theme { colour: true, unicode: true };

struct Fixture {
    app: App,
    profile: Profile,
    _dir: TempDir,
}

impl Fixture {
    /// At the menu, with the name Flor remembered.
    async fn menu() -> Self {
        let dir = TempDir::new().unwrap();
        let profile = Profile::new(DataDir::new(Some(dir.path().into())));
        profile.remember(Settings { name: "Flor".parse().ok(), address: None }).unwrap();
        Self { app: App::new(None, profile.clone()).await.unwrap(), profile, _dir: dir }
    }

    async fn local(keys: &str) -> Self {
        Self::menu().await.after("3Flor\nKarla\n").await.after(keys).await
    }

    /// Connecting to a server whose part the test plays through [`hear`](Self::hear).
    async fn online(kind: Kind) -> Self {
        let mut fixture = Self::menu().await;
        let plan = Plan { address: "games.example".parse().ok(), ..Plan::new(kind) };
        let form = Form::new(Setup::from_menu(kind, &fixture.profile).unwrap());
        let game = Game::start(Session::new(kind.mode()), |_| async {});
        fixture.app.page = Page::Play(Box::new(Play::new(
            game,
            Launcher::open(plan, fixture.profile.clone()).await.unwrap(),
            form,
        )));
        fixture
    }

    /// The request is never polled, so no server is asked.
    async fn scores(names: &[&str]) -> Self {
        let mut fixture = Self::menu().await.after("6games.example\n").await;
        let Page::Scores(scores) = &mut fixture.app.page else { panic!("no leaderboard is up") };
        scores.board = Some(crate::testing::leaderboard(names));
        fixture
    }

    async fn seated(names: [&str; 2], view: impl Into<View>) -> Self {
        Self::at(Kind::Join, info(names), view).await
    }

    async fn at(kind: Kind, info: MatchInfo, view: impl Into<View>) -> Self {
        let seated = Self::online(kind).await.hear(ServerMessage::Seated(info)).await;
        seated.hear(ServerMessage::View(view.into())).await
    }

    async fn hear(self, message: ServerMessage) -> Self {
        self.learn(state::Event::Message(message)).await
    }

    async fn learn(mut self, event: state::Event) -> Self {
        let notices = self.play().game.session.handle(event, Instant::now());
        self.app.take_news(Ok(notices)).await;
        self
    }

    fn play(&mut self) -> &mut Play {
        let Page::Play(play) = &mut self.app.page else { panic!("no game is up") };
        play
    }

    /// Presses each key. An offline game gets to answer each.
    async fn after(mut self, keys: &str) -> Self {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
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
            let notices = self.app.next_news().await;
            self.app.take_news(notices).await;
        }
        changed
    }

    /// Clicks on the first character of `text`.
    async fn click(&mut self, text: &str) {
        let (column, row) = find(&self.buffer(80, 24, COLOUR), text);
        let kind = MouseEventKind::Down(MouseButton::Left);
        self.send(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
            .await;
    }

    fn backend(&mut self, width: u16, height: u16, theme: Theme) -> TestBackend {
        let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
        let app = &mut self.app;
        terminal.draw(|frame| app.drawn = draw(frame, app, theme, Instant::now())).unwrap();
        terminal.backend().clone()
    }

    fn buffer(&mut self, width: u16, height: u16, theme: Theme) -> Buffer {
        self.backend(width, height, theme).buffer().clone()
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
