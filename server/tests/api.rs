//! The library's public API, with the server in this process.
#![cfg(test)]

use std::{io::ErrorKind, net::SocketAddr, path::Path, time::Duration};

use tempfile::TempDir;
use tictactoe_protocol::{
    rules::{Match, Seat},
    tls::{Connector, Fingerprint, Identity, any_key},
    wire::{ClientMessage, Opening, Rejection, ServerMessage, ToServer, Token, Wish, preamble},
};
use tictactoe_server::{Config, Error, ForgetError, Server, forget};
use tokio::{net::TcpStream, sync::oneshot, task::JoinHandle};

fn config(dir: &Path) -> Config {
    let listen = "127.0.0.1:0".parse().unwrap();
    Config { listen: Some(listen), data_dir: Some(dir.into()), ..Config::default() }
}

struct Running {
    address: SocketAddr,
    key: Fingerprint,
    stop: oneshot::Sender<()>,
    task: JoinHandle<Result<(), Error>>,
}

impl Running {
    async fn start(config: Config) -> Self {
        let (server, (stop, stopped)) = (Server::bind(config).await.unwrap(), oneshot::channel());
        let (address, key) = (server.local_addr(), server.fingerprint());
        Self {
            address,
            key,
            stop,
            task: tokio::spawn(server.run(async { stopped.await.unwrap_or(()) })),
        }
    }

    /// Returns the connection, and the server's first answer.
    async fn open(&self, player: &Identity, opening: Opening) -> (ToServer, ServerMessage) {
        let socket = TcpStream::connect(self.address).await.unwrap();
        let (mut stream, key) =
            Connector::new(player).unwrap().connect(socket, any_key).await.unwrap();
        assert_eq!(key, self.key);
        preamble::write(&mut stream).await.unwrap();
        assert_eq!(preamble::read(&mut stream).await.unwrap(), preamble::VERSION);
        let mut connection = ToServer::new(stream);
        connection.open(&opening);
        let answer = connection.receive().await.unwrap();
        (connection, answer)
    }

    async fn stop(self) {
        drop(self.stop);
        self.task.await.unwrap().unwrap();
    }
}

const TOKEN: Token = Token([1; 16]);

fn join(room: &str) -> Opening {
    Opening::Seek {
        name: Default::default(),
        room: room.parse().ok(),
        token: TOKEN,
        wish: Wish::Anyone,
    }
}

async fn next_game(connection: &mut ToServer) -> Match {
    loop {
        match connection.receive().await.unwrap() {
            ServerMessage::View(view) => return view.game,
            ServerMessage::Probe => connection.send(&ClientMessage::Present),
            _ => {}
        }
    }
}

#[tokio::test]
async fn a_stopped_server_frees_its_folder_and_the_next_resumes_its_match_with_the_same_key() {
    let (dir, [flor, karla]) =
        (TempDir::new().unwrap(), [(); 2].map(|()| Identity::generate().unwrap()));
    let first = Running::start(config(dir.path())).await;
    let (mut one, _) = first.open(&flor, join("")).await;
    let _two = tokio::join!(first.open(&karla, join("")), next_game(&mut one));
    one.send(&ClientMessage::Move { round: 1, number: 1, square: 5.try_into().unwrap() });
    let (game, key) = (next_game(&mut one).await, first.key);
    assert_eq!(game.to_move(), Some(Seat::Two));
    first.stop().await;

    let second = Running::start(config(dir.path())).await;
    let (mut one, _) = second.open(&flor, Opening::Resume(TOKEN)).await;
    assert_eq!((next_game(&mut one).await, second.key), (game, key));
    second.stop().await;

    let id = format!("{:.8}", flor.fingerprint()).parse().unwrap();
    assert_eq!(forget(Some(dir.path().into()), &id).unwrap(), flor.fingerprint());
    assert!(matches!(forget(Some(dir.path().into()), &id), Err(ForgetError::NoSuchPlayer { .. })));
}

#[tokio::test]
async fn a_port_or_a_folder_in_use_is_its_own_error_until_that_server_is_dropped() {
    let (dir, other) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let server = Server::bind(config(dir.path())).await.unwrap();
    assert!(matches!(Server::bind(config(dir.path())).await, Err(Error::FolderInUse(_))));
    let mut same_port = config(other.path());
    same_port.listen = Some(server.local_addr().into());
    let Err(Error::Listen { source, .. }) = Server::bind(same_port).await else {
        panic!("it bound")
    };
    assert_eq!(source.kind(), ErrorKind::AddrInUse);
    drop(server);
    assert!(Server::bind(config(dir.path())).await.is_ok());
}

#[tokio::test]
async fn the_room_the_terms_and_the_connection_limit_are_obeyed() {
    let (dir, [flor, karla]) =
        (TempDir::new().unwrap(), [(); 2].map(|()| Identity::generate().unwrap()));
    let mut config = config(dir.path());
    config.owner = Some(flor.fingerprint());
    config.room = "otter".parse().ok();
    config.terms.turn_seconds = 7;
    config.max_connections = Some(1);
    let (terms, server) = (config.terms, Running::start(config).await);
    let rejected = ServerMessage::Rejected;
    assert_eq!(server.open(&flor, join("")).await.1, rejected(Rejection::WrongRoom));
    let waiting = server.open(&flor, join("otter")).await;
    assert_eq!(waiting.1, ServerMessage::Waiting(terms));
    assert_eq!(server.open(&karla, join("otter")).await.1, rejected(Rejection::ServerFull));
    server.stop().await;
}

#[tokio::test]
async fn a_player_who_has_waited_to_avoid_someone_is_probed_like_any_other() {
    let (dir, [flor, karla]) =
        (TempDir::new().unwrap(), [(); 2].map(|()| Identity::generate().unwrap()));
    let server = Running::start(config(dir.path())).await;
    let (waiting, _) = server.open(&flor, join("")).await;
    let wish = Wish::Avoid(flor.fingerprint());
    let seek = Opening::Seek { name: Default::default(), room: None, token: TOKEN, wish };
    let mut players = [waiting, server.open(&karla, seek).await.0];

    let mut is_probed = [false; 2];
    for _ in 0..12 {
        tokio::time::pause();
        tokio::time::advance(Duration::from_secs(1)).await;
        tokio::time::resume();
        for (player, is_probed) in players.iter_mut().zip(&mut is_probed) {
            player.send(&ClientMessage::Ping);
            while !*is_probed {
                match player.receive().await.unwrap() {
                    ServerMessage::Pong => break,
                    message => *is_probed = message == ServerMessage::Probe,
                }
            }
        }
    }
    assert_eq!(is_probed, [true; 2]);
    server.stop().await;
}
