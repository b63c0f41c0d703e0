//! What a handshake reveals, and what a peer can make a server hold.

use std::{io::ErrorKind, iter};

use futures_util::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};

use super::*;

type Secured = (Box<dyn Transport>, Fingerprint);

fn identity() -> Identity {
    Identity::generate().unwrap()
}

async fn accept(server: &Identity, mut stream: DuplexStream) -> io::Result<Secured> {
    assert_eq!(stream.read_u8().await?, FIRST_BYTE);
    Acceptor::new(server)?.accept(stream).await
}

/// The client's end and the server's, over a pipe that holds 1,000 bytes.
async fn pair(client: &Identity, server: &Identity) -> (Secured, Secured) {
    let (near, far) = duplex(1000);
    let connector = Connector::new(client).unwrap();
    let (client, server) = tokio::join!(connector.connect(near, any_key), accept(server, far));
    (client.unwrap(), server.unwrap())
}

#[tokio::test]
async fn each_end_learns_the_others_key() {
    let (client, server) = (identity(), identity());
    let ((_, seen_by_client), (_, seen_by_server)) = pair(&client, &server).await;
    assert_eq!(seen_by_client, server.fingerprint());
    assert_eq!(seen_by_server, client.fingerprint());
}

#[tokio::test]
async fn a_refused_server_gets_an_alert_in_place_of_the_clients_certificate() {
    let server = identity();
    let (near, far) = duplex(4096);
    let connector = Connector::new(&identity()).unwrap();
    let (connected, accepted) = tokio::join!(connector.connect(near, Err), accept(&server, far));
    assert!(
        matches!(connected, Err(HandshakeError::Untrusted(key)) if key == server.fingerprint())
    );
    assert!(accepted.err().unwrap().to_string().contains("alert"));
}

#[tokio::test]
async fn little_is_held_for_a_peer_that_does_not_read() {
    let (_client, (mut server, _)) = pair(&identity(), &identity()).await;
    let writes = iter::from_fn(|| server.write(&[0; 50_000]).now_or_never()?.ok());
    let taken: usize = writes.sum();
    assert!((4000..=4096 + 1000).contains(&taken), "{taken}");
}

#[tokio::test]
async fn a_handshake_that_never_ends_is_refused_at_a_limit() {
    // A ClientHello that claims 60,000 bytes, and comes a byte to a record.
    let hello = [1, 0, 0xEA, 0x60].into_iter().chain([0; 20_000]);
    let records = Vec::from_iter(hello.flat_map(|byte| [FIRST_BYTE, 3, 3, 0, 1, byte]));
    let (mut near, far) = duplex(records.len());
    near.write_all(&records).await.unwrap();
    drop(near);
    assert_eq!(accept(&identity(), far).await.err().unwrap().kind(), ErrorKind::InvalidData);
}
