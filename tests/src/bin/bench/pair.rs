//! Two players with a key each, who check all that they are told.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Result, bail, ensure};
use futures_util::future::try_join;
use tictactoe_protocol::{
    rules::{BySeat, FirstMove, Match, RoundResult, Seat},
    tls::{Connector, Identity, any_key},
    wire::{
        ClientMessage, HANDSHAKE_TIME, Opening, PING_INTERVAL, ServerMessage, ToServer, Token,
        Wish, preamble,
    },
};
use tokio::{
    net::{TcpSocket, TcpStream},
    sync::Mutex,
    time::{Instant, sleep, timeout, timeout_at},
};

/// X wins, O wins, a draw.
const ROUNDS: [(&[u8], RoundResult); 3] = [
    (&[1, 4, 2, 5, 3], RoundResult::Won(Seat::One)),
    (&[1, 4, 2, 5, 9, 6], RoundResult::Won(Seat::Two)),
    (&[1, 2, 3, 5, 4, 6, 8, 7, 9], RoundResult::Draw),
];
/// As long as a real client tries for a lost seat.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) type Keys = [Connector; 2];

pub(crate) fn keys(pairs: u32) -> Result<Vec<Keys>> {
    let key = || Connector::new(&Identity::generate()?);
    (0..pairs).map(|_| Ok([key()?, key()?])).collect()
}

/// From one of many loopback addresses, because one alone runs short of ports.
pub(crate) async fn dial(server: SocketAddr) -> Result<TcpStream> {
    let socket = TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, fastrand::u8(2..255)], 0).into())?;
    socket.set_nodelay(true)?;
    Ok(socket.connect(server).await?)
}

pub(crate) struct Pair {
    players: BySeat<Player>,
    /// What the server must say, worked out here.
    pub(crate) game: Match,
    index: u32,
}

/// A connection that behaves as the real client's does.
pub(crate) struct Player {
    tls: Connector,
    token: Token,
    connection: ToServer,
    sent: Instant,
    /// When the server was last heard or pinged.
    heard: Instant,
}

impl Pair {
    /// They meet in a room of their own.
    pub(crate) async fn join(server: SocketAddr, index: u32, [one, two]: Keys) -> Result<Self> {
        let join = async |tls| {
            let mut player = Player::connect(server, tls).await?;
            player.seek(index, Some(format!("room {index}"))).await?;
            anyhow::Ok((player.seat().await?, player))
        };
        let ((seat, one), (_, two)) = Box::pin(try_join(join(one), join(two))).await?;
        Self::begin(index, if seat == Seat::One { [one, two] } else { [two, one] }).await
    }

    /// They meet in public, while no other pair is looking for a seat.
    pub(crate) async fn join_in_public(
        server: SocketAddr,
        index: u32,
        [one, two]: Keys,
    ) -> Result<Self> {
        static SEEKING: Mutex<()> = Mutex::const_new(());

        let (mut one, mut two) =
            Box::pin(try_join(Player::connect(server, one), Player::connect(server, two))).await?;
        let turn = SEEKING.lock().await;
        one.seek(index, None).await?;
        ensure!(matches!(one.receive().await?, ServerMessage::Waiting(_)));
        two.seek(index, None).await?;
        ensure!(try_join(one.seat(), two.seat()).await? == (Seat::One, Seat::Two));
        drop(turn);
        Self::begin(index, [one, two]).await
    }

    async fn begin(index: u32, mut players: [Player; 2]) -> Result<Self> {
        let game = Match::new(FirstMove::Fixed);
        for player in &mut players {
            player.expect(&game).await?;
        }
        Ok(Self { players: BySeat(players), game, index })
    }

    /// Plays a move, after a rematch if one is due. Returns how long the opponent took to see it.
    pub(crate) async fn step(&mut self) -> Result<Duration> {
        if self.game.result().is_some() {
            self.rematch().await?;
        }
        let (round, number) = (self.game.round(), self.game.board().move_number());
        let (squares, result) = ROUNDS[(self.index + round) as usize % ROUNDS.len()];
        let seat = Seat::ALL[usize::from(number - 1) % 2];
        let square = squares[usize::from(number - 1)].try_into()?;
        self.game.play(seat, square)?;
        ensure!(self.game.result() == (usize::from(number) == squares.len()).then_some(result));
        let sent = Instant::now();
        self.players[seat].send(&ClientMessage::Move { round, number, square }).await?;
        self.players[seat.other()].expect(&self.game).await?;
        let latency = sent.elapsed();
        self.players[seat].expect(&self.game).await.map(|()| latency)
    }

    pub(crate) async fn finish_round(&mut self) -> Result<()> {
        while self.game.result().is_none() {
            self.step().await?;
        }
        Ok(())
    }

    async fn rematch(&mut self) -> Result<()> {
        let (round, before) = (self.game.round(), self.game);
        for seat in Seat::ALL {
            self.players[seat].send(&ClientMessage::Rematch { round }).await?;
            self.game.rematch(seat)?;
        }
        for player in &mut self.players.0 {
            // The server may hear either wish first.
            let half_way = player.view().await?;
            ensure!((half_way.board(), half_way.score()) == (before.board(), before.score()));
            player.expect(&self.game).await?;
        }
        Ok(())
    }

    /// Keeps both connections alive. It returns only when one of them fails.
    pub(crate) async fn idle(&mut self) -> anyhow::Error {
        let [one, two] = self.players.0.each_mut().map(|player| async {
            loop {
                if let Err(error) = player.receive().await {
                    return error;
                }
            }
        });
        tokio::select! { error = one => error, error = two => error }
    }

    pub(crate) async fn idle_until(&mut self, end: impl Future<Output = ()>) -> Result<()> {
        tokio::select! { error = self.idle() => Err(error), () = end => Ok(()) }
    }

    /// Returns to the seats, and checks that nothing has changed.
    pub(crate) async fn resume(&mut self, server: SocketAddr) -> Result<()> {
        let Self { players: BySeat([one, two]), game, .. } = self;
        Box::pin(try_join(one.resume(server, game), two.resume(server, game))).await.map(drop)
    }

    pub(crate) async fn leave(self) -> Result<()> {
        let [mut one, mut two] = self.players.0;
        one.send(&ClientMessage::Leave).await?;
        for player in [&mut one, &mut two] {
            let last = player.view().await?;
            ensure!(last.ending().is_some() && last.score() == self.game.score());
        }
        two.send(&ClientMessage::Leave).await?;
        tokio::join!(one.connection.close(), two.connection.close());
        Ok(())
    }
}

impl Player {
    /// Retries as a real client does.
    pub(crate) async fn connect(server: SocketAddr, tls: Connector) -> Result<Self> {
        let attempt = async || {
            let began = Instant::now();
            let (mut stream, _) = tls.connect(dial(server).await?, any_key).await?;
            preamble::write(&mut stream).await?;
            ensure!(preamble::read(&mut stream).await? == preamble::VERSION);
            // A busy driver may read the answer so late that the server has given up, and `timeout`
            // accepts whatever is ready.
            ensure!(began.elapsed() < HANDSHAKE_TIME, "the handshake took too long");
            Ok(ToServer::new(stream))
        };
        let deadline = Instant::now() + PATIENCE;
        let connection = loop {
            match timeout(HANDSHAKE_TIME, attempt()).await.unwrap_or_else(|late| Err(late.into())) {
                Ok(connection) => break connection,
                Err(error) if Instant::now() > deadline => return Err(error),
                Err(_) => sleep(Duration::from_millis(fastrand::u64(..2000))).await,
            }
        };
        let now = Instant::now();
        Ok(Self { tls, token: Token::random()?, connection, sent: now, heard: now })
    }

    async fn seek(&mut self, index: u32, room: Option<String>) -> Result<()> {
        let (name, room) =
            (format!("Player {index}").parse()?, room.map(|room| room.parse()).transpose()?);
        self.open(&Opening::Seek { name, room, token: self.token, wish: Wish::Anyone }).await
    }

    async fn resume(&mut self, server: SocketAddr, game: &Match) -> Result<()> {
        // The old socket goes first, or the driver would need twice the files.
        self.connection = ToServer::new(Box::new(tokio::io::empty()));
        *self = Self { token: self.token, ..Self::connect(server, self.tls.clone()).await? };
        self.open(&Opening::Resume(self.token)).await?;
        self.seat().await?;
        // Until both are back, views come that differ only in who is away.
        loop {
            let ServerMessage::View(view) = self.receive().await? else {
                bail!("no view after resuming")
            };
            ensure!(view.game == *game, "resumed at {:?} instead of {game:?}", view.game);
            if view.away == BySeat::default() {
                return Ok(());
            }
        }
    }

    pub(crate) async fn open(&mut self, opening: &Opening) -> Result<()> {
        self.sent = Instant::now();
        self.connection.open(opening);
        Ok(self.connection.flush().await?)
    }

    async fn send(&mut self, message: &ClientMessage) -> Result<()> {
        self.sent = Instant::now();
        self.connection.send(message);
        Ok(self.connection.flush().await?)
    }

    pub(crate) async fn receive(&mut self) -> Result<ServerMessage> {
        loop {
            let ping_at = self.sent.min(self.heard) + PING_INTERVAL;
            let received = timeout_at(ping_at, self.connection.receive()).await;
            self.heard = Instant::now();
            let reply = match received {
                Err(_) => ClientMessage::Ping,
                Ok(Ok(ServerMessage::Probe)) => ClientMessage::Present,
                Ok(Ok(ServerMessage::Pong | ServerMessage::Opponent(_))) => continue,
                Ok(message) => return Ok(message?),
            };
            self.connection.send(&reply);
            self.sent = self.heard;
        }
    }

    async fn seat(&mut self) -> Result<Seat> {
        loop {
            match timeout(PATIENCE, self.receive()).await?? {
                ServerMessage::Waiting(_) | ServerMessage::Status(_) => {}
                ServerMessage::Seated(info) if let Some(seat) = info.seat => return Ok(seat),
                other => bail!("expected a seat, got {other:?}"),
            }
        }
    }

    async fn view(&mut self) -> Result<Match> {
        match self.receive().await? {
            ServerMessage::View(view) if !view.unsaved => Ok(view.game),
            other => bail!("expected a saved view, got {other:?}"),
        }
    }

    async fn expect(&mut self, game: &Match) -> Result<()> {
        let told = self.view().await?;
        ensure!(told == *game, "was told {told:?} instead of {game:?}");
        Ok(())
    }
}
