//! Two players with a key each, who meet in a room of their own and check all that they are told.

use std::{net::SocketAddr, time::Duration};

use anyhow::{Result, bail, ensure};
use futures_util::future::try_join;
use tictactoe_protocol::{
    rules::{BySeat, FirstMove, Match, RoundResult, Seat},
    tls::{Connector, Identity},
    wire::{
        ClientMessage, HANDSHAKE_TIME, PING_INTERVAL, ServerMessage, ToServer, Token, preamble,
    },
};
use tokio::{
    net::{TcpSocket, TcpStream},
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

struct Player {
    tls: Connector,
    token: Token,
    connection: ToServer,
    ping_at: Instant,
}

impl Pair {
    pub(crate) async fn join(server: SocketAddr, index: u32, [one, two]: Keys) -> Result<Self> {
        let game = Match::new(FirstMove::Fixed);
        let join = async |tls| {
            let (token, room) = (Token::random()?, Some(format!("room {index}").parse()?));
            let join =
                ClientMessage::Join { name: format!("Player {index}").parse()?, room, token };
            let mut player = Player::connect(server, tls, token, &join).await?;
            let seat = player.seat().await?;
            player.expect(&game).await?;
            anyhow::Ok((player, seat))
        };
        let ((one, seat), (two, _)) = Box::pin(try_join(join(one), join(two))).await?;
        let players = BySeat(if seat == Seat::One { [one, two] } else { [two, one] });
        Ok(Self { players, game, index })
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
    async fn connect(
        server: SocketAddr,
        tls: Connector,
        token: Token,
        opening: &ClientMessage,
    ) -> Result<Self> {
        let attempt = async || {
            let (mut stream, _) = tls.connect(dial(server).await?).await?;
            preamble::write(&mut stream).await?;
            ensure!(preamble::read(&mut stream).await? == preamble::VERSION);
            Ok(ToServer::new(stream))
        };
        let deadline = Instant::now() + PATIENCE;
        let mut connection = loop {
            match timeout(HANDSHAKE_TIME, attempt()).await.unwrap_or_else(|late| Err(late.into())) {
                Ok(connection) => break connection,
                Err(error) if Instant::now() > deadline => return Err(error),
                Err(_) => sleep(Duration::from_millis(fastrand::u64(..2000))).await,
            }
        };
        connection.send(opening);
        Ok(Self { tls, token, connection, ping_at: Instant::now() + PING_INTERVAL })
    }

    async fn resume(&mut self, server: SocketAddr, game: &Match) -> Result<()> {
        // The old socket goes first, or the driver would need twice the files.
        self.connection = ToServer::new(Box::new(tokio::io::empty()));
        *self =
            Self::connect(server, self.tls.clone(), self.token, &ClientMessage::Resume(self.token))
                .await?;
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

    async fn send(&mut self, message: &ClientMessage) -> Result<()> {
        self.connection.send(message);
        Ok(self.connection.flush().await?)
    }

    async fn receive(&mut self) -> Result<ServerMessage> {
        loop {
            if Instant::now() >= self.ping_at {
                self.connection.send(&ClientMessage::Ping);
                self.ping_at = Instant::now() + PING_INTERVAL;
            }
            match timeout_at(self.ping_at, self.connection.receive()).await {
                Err(_) | Ok(Ok(ServerMessage::Pong)) => {}
                Ok(message) => return Ok(message?),
            }
        }
    }

    async fn seat(&mut self) -> Result<Seat> {
        loop {
            match timeout(PATIENCE, self.receive()).await?? {
                ServerMessage::Waiting(_) => {}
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
