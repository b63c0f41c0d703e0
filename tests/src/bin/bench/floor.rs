//! The least that any server could do: read a move, and write it to both players.

use std::{
    io::{self, Write},
    net::SocketAddr,
    time::Duration,
};

use anyhow::{Result, ensure};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpSocket, TcpStream},
    time::Instant,
};

use crate::{pair::dial, report::Report};

/// Pairs connections in order of arrival, until it is killed.
pub(crate) async fn relay() -> Result<Report> {
    let socket = TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, 1], 0).into())?;
    socket.set_nodelay(true)?;
    let listener = socket.listen(4096)?;
    writeln!(io::stdout(), "Listening on {}", listener.local_addr()?)?;
    loop {
        tokio::spawn(pass_moves(listener.accept().await?.0, listener.accept().await?.0));
    }
}

async fn pass_moves(mut mover: TcpStream, mut other: TcpStream) -> io::Result<()> {
    // Larger than a move, so that a short read shows the socket to be empty without another call.
    let mut bytes = [0; 64];
    while let count @ 1.. = mover.read(&mut bytes).await? {
        other.write_all(&bytes[..count]).await?;
        mover.write_all(&bytes[..count]).await?;
        std::mem::swap(&mut mover, &mut other);
    }
    Ok(())
}

pub(crate) struct BarePair {
    /// The one to move comes first.
    sockets: [TcpStream; 2],
    moves: u64,
}

impl BarePair {
    pub(crate) async fn join(relay: SocketAddr) -> Result<Self> {
        Ok(Self { sockets: [dial(relay).await?, dial(relay).await?], moves: 0 })
    }

    pub(crate) async fn step(&mut self) -> Result<Duration> {
        self.moves += 1;
        let ([mover, other], this_move) = (&mut self.sockets, self.moves.to_be_bytes());
        let hear = async |socket: &mut TcpStream| {
            let mut bytes = [0; 64];
            let count = socket.read(&mut bytes).await?;
            ensure!(bytes[..count] == this_move, "the relay changed a move");
            Ok(())
        };
        let sent = Instant::now();
        mover.write_all(&this_move).await?;
        hear(other).await?;
        let latency = sent.elapsed();
        hear(mover).await?;
        self.sockets.reverse();
        Ok(latency)
    }
}
