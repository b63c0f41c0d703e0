use std::{io, net::Ipv4Addr};

use rustix::io::Errno;
use tictactoe_protocol::{
    files::DataDir,
    tls::{Acceptor, Identity},
};
use tokio::{
    io::{AsyncReadExt, DuplexStream, duplex},
    time::timeout,
};

use super::*;
use crate::{
    connection::{Greeter, Size},
    store::Store,
};

const SIZE: Size = Size { slots: 9, reserved: 0, sockets: 9 };

/// Gives these outcomes, and then no more.
struct Scripted(std::array::IntoIter<io::Result<DuplexStream>, 2>);

impl Listener for Scripted {
    type Stream = DuplexStream;

    async fn accept(&mut self) -> io::Result<Accepted<DuplexStream>> {
        let Some(stream) = self.0.next() else { return std::future::pending().await };
        let nowhere = (Ipv4Addr::LOCALHOST, 0).into();
        Ok(Accepted { stream: stream?, from: nowhere, local: nowhere })
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_lack_of_descriptors_drops_an_unfinished_handshake() {
    let cases = [
        (Errno::CONNABORTED, false),
        (Errno::PROTO, false),
        (Errno::MFILE, true),
        (Errno::NFILE, true),
    ];
    let dir = tempfile::tempdir().unwrap();
    let dir = DataDir::new(Some(dir.path().into()));
    let store = Store::open(&dir, &Default::default()).await.unwrap().store;
    for (error, is_dropped) in cases {
        let (mut client, stream) = duplex(64);
        let tls = Acceptor::new(&Identity::generate().unwrap()).unwrap();
        let greeter = Greeter::without_lobby(store.clone(), SIZE);
        let listener = Scripted([Ok(stream), Err(error.into())].into_iter());
        tokio::spawn(run(listener, Handshaker::new(tls, None, greeter)));
        let closed = timeout(Duration::from_secs(1), client.read_u8()).await;
        assert_eq!(closed.is_ok(), is_dropped, "{error}");
    }
}
