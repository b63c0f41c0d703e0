//! A relay on loopback that speaks bore's protocol, and that a test can restart or make misbehave.

use std::{
    collections::HashMap,
    future::pending,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    task::JoinSet,
    time::sleep,
};
use tokio_util::task::AbortOnDropHandle;

use super::ssh::runtime;

const HEARTBEAT: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub(crate) enum Conduct {
    Proper,
    /// Every port that is asked for by number is in use.
    PortsTaken,
    /// Gives out this port, which is not the relay's.
    Promises(u16),
    /// Answers with these bytes, and then says nothing.
    Says(Vec<u8>),
}

/// It stops when dropped.
pub(crate) struct Relay {
    pub(crate) address: String,
    listener: Arc<TcpListener>,
    task: AbortOnDropHandle<()>,
}

type Waiting = Arc<Mutex<HashMap<String, TcpStream>>>;

impl Relay {
    pub(crate) fn start(conduct: Conduct) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let _entered = runtime().enter();
        let listener = Arc::new(TcpListener::from_std(listener).unwrap());
        Self {
            address: listener.local_addr().unwrap().to_string(),
            task: spawn(&listener, conduct),
            listener,
        }
    }

    /// Closes every connection and port. Hosts that dial meanwhile wait for the restart.
    pub(crate) fn stop(&self) {
        self.task.abort();
    }

    pub(crate) fn restart(&mut self, conduct: Conduct) {
        self.task = spawn(&self.listener, conduct);
    }
}

fn spawn(listener: &Arc<TcpListener>, conduct: Conduct) -> AbortOnDropHandle<()> {
    let listener = Arc::clone(listener);
    AbortOnDropHandle::new(runtime().spawn(async move {
        let waiting = Waiting::default();
        let mut connections = JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            connections.spawn(serve(stream, conduct.clone(), Arc::clone(&waiting)));
        }
    }))
}

async fn serve(mut host: TcpStream, conduct: Conduct, waiting: Waiting) -> Result<()> {
    host.set_nodelay(true)?;
    let request = receive(&mut host).await?;
    if let Some(id) = request["Accept"].as_str() {
        let mut visitor = waiting.lock().unwrap().remove(id).context("no such visitor")?;
        copy_bidirectional(&mut host, &mut visitor).await?;
        return Ok(());
    }
    let port = u16::try_from(request["Hello"].as_u64().context("no Hello")?)?;
    let in_use = json!({"Error": "port already in use"});
    match conduct {
        Conduct::PortsTaken if port != 0 => send(&mut host, in_use).await,
        Conduct::Proper | Conduct::PortsTaken => match TcpListener::bind(("127.0.0.1", port)).await
        {
            Ok(listener) => {
                let outcome = announce_visitors(host, listener, Arc::clone(&waiting)).await;
                // bore keeps the visitors of a host that has gone for 10 s, which no test should wait.
                waiting.lock().unwrap().clear();
                outcome
            }
            Err(_) => send(&mut host, in_use).await,
        },
        Conduct::Promises(port) => {
            send(&mut host, json!({"Hello": port})).await?;
            pending().await
        }
        Conduct::Says(bytes) => {
            host.write_all(&bytes).await?;
            pending().await
        }
    }
}

async fn announce_visitors(mut host: TcpStream, port: TcpListener, waiting: Waiting) -> Result<()> {
    send(&mut host, json!({"Hello": port.local_addr()?.port()})).await?;
    loop {
        tokio::select! {
            biased;
            // A host says nothing more here, so this is its end.
            _ = host.read_u8() => return Ok(()),
            accepted = port.accept() => {
                let (visitor, from) = accepted?;
                visitor.set_nodelay(true)?;
                waiting.lock().unwrap().insert(from.to_string(), visitor);
                send(&mut host, json!({"Connection": from.to_string()})).await?;
            }
            () = sleep(HEARTBEAT) => send(&mut host, json!("Heartbeat")).await?,
        }
    }
}

/// Reads byte by byte, since a visitor's own bytes may follow.
async fn receive(host: &mut TcpStream) -> Result<Value> {
    let mut frame = Vec::new();
    while let byte @ 1.. = host.read_u8().await? {
        frame.push(byte);
    }
    Ok(serde_json::from_slice(&frame)?)
}

async fn send(host: &mut TcpStream, message: Value) -> Result<()> {
    Ok(host.write_all(format!("{message}\0").as_bytes()).await?)
}
