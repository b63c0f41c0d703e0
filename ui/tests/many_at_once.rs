//! The ui needs nothing of its process: three run side by side here, with no terminal.
#![cfg(test)]

use std::{num::NonZeroU16, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tictactoe_protocol::{
    files::FileError,
    rules::{BySeat, FirstMove},
    text::{Address, Name},
    tls::Fingerprint,
};
use tictactoe_ui::{
    Activity, Error, FrontEnd, KeyCheck, Matchup, Memory, Network, Secured, Services, Settings,
    Signal, Terminal, Theme, Window,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex},
    sync::mpsc,
    task::JoinHandle,
    time::{sleep, timeout},
};

struct Offline;

impl Network for Offline {
    fn name_seed(&self) -> Result<u32, Error> {
        Ok(0)
    }

    fn player_id(&self) -> Result<Fingerprint, Error> {
        Err(Error::Lost)
    }

    fn connect(
        &self,
        _: &Address,
        _: Duration,
        _: KeyCheck,
    ) -> BoxFuture<'_, Result<Secured, Error>> {
        Box::pin(async { Err(Error::Lost) })
    }
}

impl Memory for Offline {
    fn settings(&self) -> Result<Settings, FileError> {
        Ok(Settings::default())
    }

    fn remember(&self, _: Settings) -> Result<(), FileError> {
        Ok(())
    }

    fn login_name(&self) -> Option<Name> {
        None
    }
}

struct Size(u16, u16);

impl Window for Size {
    fn size(&self) -> (u16, u16) {
        (self.0, self.1)
    }
}

/// A game at one keyboard, and the terminal that shows it.
struct Player {
    keyboard: DuplexStream,
    output: DuplexStream,
    signals: mpsc::Sender<Signal>,
    terminal: vt100::Parser,
    ui: JoinHandle<u8>,
}

impl Player {
    fn screen(columns: u16, rows: u16, colour: bool, unicode: bool) -> Self {
        Self::start(FrontEnd::Screen {
            window: Box::new(Size(columns, rows)),
            theme: Theme { colour, unicode },
        })
    }

    fn plain() -> Self {
        Self::start(FrontEnd::Plain {
            input_is_terminal: false,
            output_is_terminal: false,
            in_words: false,
        })
    }

    fn start(front_end: FrontEnd) -> Self {
        let ((keyboard, input), (output, written), (signals, received)) =
            (duplex(64), duplex(64), mpsc::channel(1));
        let terminal = Terminal {
            input: Box::new(input),
            output: Box::new(written),
            errors: Box::new(tokio::io::sink()),
            error_width: 0,
            signals: received,
            front_end,
        };
        let names = BySeat(["Flor", "Karla"].map(|name| name.parse().ok()));
        let command = Activity::Play(Matchup::Local { names, first_move: FirstMove::Fixed });
        let services = Services { network: Arc::new(Offline), memory: Arc::new(Offline) };
        let ui = tokio::spawn(tictactoe_ui::run(terminal, Some(command), services));
        let side = NonZeroU16::new(150).unwrap();
        Self { keyboard, output, signals, terminal: vt100::Parser::new(side, side, 0), ui }
    }

    async fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).await.unwrap();
    }

    /// The screen, once the ui has nothing more to write. The clock is paused, so this takes no time.
    async fn look(&mut self) -> String {
        let mut bytes = [0; 64];
        while let Ok(Ok(count @ 1..)) =
            timeout(Duration::from_secs(5), self.output.read(&mut bytes)).await
        {
            self.terminal.process(&bytes[..count]);
        }
        self.terminal
            .screen()
            .contents()
            .lines()
            .map(|line| format!("{}\n", line.trim_end()))
            .collect()
    }

    fn has_colour(&self) -> bool {
        let mut cells = (0..150).flat_map(|row| {
            (0..150).flat_map(move |column| self.terminal.screen().cell(row, column))
        });
        cells.any(|cell| cell.fgcolor() != vt100::Color::Default)
    }
}

#[tokio::test(start_paused = true)]
async fn two_full_screens_and_plain_mode_each_keep_their_own_game_size_and_colours() {
    let mut players = [
        Player::screen(120, 40, true, true),
        Player::screen(50, 14, false, false),
        Player::plain(),
    ];
    for (player, keys) in players.iter_mut().zip(["1", "5", "９\n"]) {
        player.press(keys).await;
    }
    let [large, small, plain] = &mut players;
    let (large_text, small_text) = (large.look().await, small.look().await);
    assert!(large_text.contains("Flor plays 1.") && !large_text.is_ascii() && large.has_colour());
    assert!(small_text.contains("Flor plays 5.") && small_text.is_ascii() && !small.has_colour());
    assert_eq!([&large_text, &small_text].map(|text| text.lines().count()), [40, 14]);
    assert!(plain.look().await.contains("Flor plays 9.") && !plain.has_colour());
    for mut player in players {
        player.press("q\n").await;
        assert!(player.look().await.contains("Champion: none"));
        assert_eq!(player.ui.await.unwrap(), 0);
    }
}

#[tokio::test(start_paused = true)]
async fn a_mouse_report_that_comes_in_two_pieces_marks_nothing() {
    for pause in [5, 500] {
        let mut player = Player::screen(80, 24, true, true);
        player.press("\x1b").await;
        sleep(Duration::from_millis(pause)).await;
        player.press("[<35;40;12M\x1bOw").await;
        let screen = player.look().await;
        assert!(
            screen.contains("Flor plays 7.") && screen.contains("Karla, your turn."),
            "{screen}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_paste_that_never_ends_swallows_neither_later_keys_nor_ctrl_c() {
    let mut player = Player::screen(80, 24, true, true);
    for (keys, shown) in [("5", "Flor plays 5."), ("\x03", "Champion: none")] {
        player.press("\x1b[200~abc").await;
        sleep(Duration::from_secs(2)).await;
        player.press(keys).await;
        assert!(player.look().await.contains(shown));
    }
}

#[tokio::test(start_paused = true)]
async fn ctrl_l_repaints_what_another_program_wrote_over() {
    let mut player = Player::screen(0, 0, true, true);
    let before = player.look().await;
    assert_eq!(before.lines().count(), 24, "a window of 0x0 is taken as 80x24");
    player.terminal.process(b"\x1b[5;5HYou have mail.");
    player.press("\x0c").await;
    assert_eq!(player.look().await, before);
}

#[tokio::test(start_paused = true)]
async fn ctrl_l_finds_the_size_of_a_window_that_has_shrunk_unannounced() {
    let mut player = Player::screen(120, 40, true, true);
    player.look().await;
    player.press("\x0c").await;
    let mut question = [0; 14];
    player.output.read_exact(&mut question).await.unwrap();
    assert_eq!(&question, b"\x1b[999;999H\x1b[6n");
    player.press("\x1b[20;45R").await;
    assert_eq!(player.look().await, Player::screen(45, 20, true, true).look().await);
}

#[tokio::test(start_paused = true)]
async fn output_that_blocks_holds_up_a_normal_end_but_not_an_interrupt() {
    let screen = || Player::screen(80, 24, true, true);
    for (mut player, by_key) in [(screen(), true), (screen(), false), (Player::plain(), false)] {
        player.press(if by_key { "5" } else { "q\n" }).await;
        sleep(Duration::from_secs(60)).await;
        assert!(!player.ui.is_finished());
        if by_key {
            player.press("\x03").await
        } else {
            player.signals.send(Signal::Quit).await.unwrap()
        }
        assert_eq!(timeout(Duration::from_secs(3), player.ui).await.unwrap().unwrap(), 0);
    }
}
