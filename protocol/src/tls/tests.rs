//! The server's stream against tokio-rustls's client.

use std::io::ErrorKind;

use futures_util::FutureExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio_rustls::client::TlsStream;

use super::*;

async fn accept(mut stream: DuplexStream) -> io::Result<Box<dyn Transport>> {
    assert_eq!(stream.read_u8().await?, FIRST_BYTE);
    Ok(Acceptor::new(&Identity::generate()?)?.accept(stream).await?.0)
}

/// Over a pipe that holds `pipe` bytes, and with the client's records cut to `record` bytes.
async fn pair(pipe: usize, record: Option<usize>) -> (TlsStream<DuplexStream>, Box<dyn Transport>) {
    let connector = Connector::new(&Identity::generate().unwrap()).unwrap();
    let mut config = ClientConfig::clone(&connector.0);
    config.dangerous().set_certificate_verifier(Arc::new(ProvenKey::any()));
    config.max_fragment_size = record;
    let (near, far) = duplex(pipe);
    let connecting = async {
        let connector = TlsConnector::from(Arc::new(config));
        let mut client = connector.connect("tictactoe".try_into().unwrap(), near).await?;
        client.flush().await.map(|()| client)
    };
    tokio::try_join!(connecting, accept(far)).unwrap()
}

#[tokio::test]
async fn bytes_arrive_whole_however_they_are_cut_and_across_new_keys() {
    let sent = Vec::from_iter((0..=250).cycle().take(20_000));
    for (pipe, record) in [(7, None), (64, Some(32)), (100_000, Some(40)), (100_000, None)] {
        let (mut client, mut server) = pair(pipe, record).await;
        let echo = async {
            let mut received = Vec::new();
            server.read_to_end(&mut received).await?;
            server.write_all(&received).await?;
            server.shutdown().await
        };
        let mut echoed = Vec::new();
        let talk = async {
            client.write_all(&sent[..100]).await?;
            client.get_mut().1.refresh_traffic_keys().unwrap();
            client.write_all(&sent[100..]).await?;
            client.shutdown().await?;
            client.read_to_end(&mut echoed).await
        };
        tokio::try_join!(echo, talk).unwrap();
        assert!(echoed == sent, "{pipe} {record:?}");
    }
}

#[tokio::test]
async fn an_end_without_a_goodbye_is_an_error() {
    let (client, mut server) = pair(4096, None).await;
    drop(client);
    assert_eq!(server.read(&mut [0]).await.unwrap_err().kind(), ErrorKind::UnexpectedEof);
}

#[tokio::test]
async fn a_forged_record_ends_the_connection_and_the_peer_is_told() {
    let (mut client, mut server) = pair(4096, None).await;
    client.get_mut().0.write_all(&[&[23, 3, 3, 0, 32][..], &[0; 32]].concat()).await.unwrap();
    assert_eq!(server.read_u8().await.unwrap_err().kind(), ErrorKind::InvalidData);
    assert!(server.write_u8(1).await.is_err());
    assert!(client.read_u8().await.unwrap_err().to_string().contains("BadRecordMac"));
}

#[tokio::test]
async fn little_is_held_for_a_peer_that_does_not_read() {
    let (_client, mut server) = pair(1000, None).await;
    let writes = std::iter::from_fn(|| server.write(&[0; 50_000]).now_or_never()?.ok());
    assert_eq!(writes.sum::<usize>(), 4096);
}

#[tokio::test]
async fn a_handshake_that_never_ends_is_refused_at_a_limit() {
    // A ClientHello that claims 60,000 bytes, and comes a byte to a record.
    let hello = [1, 0, 0xEA, 0x60].into_iter().chain([0; 20_000]);
    let records = Vec::from_iter(hello.flat_map(|byte| [FIRST_BYTE, 3, 3, 0, 1, byte]));
    let (mut near, far) = duplex(records.len());
    near.write_all(&records).await.unwrap();
    drop(near);
    assert_eq!(accept(far).await.err().unwrap().kind(), ErrorKind::InvalidData);
}
