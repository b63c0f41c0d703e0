use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
};

use socket2::{Domain, Socket, Type};
use tictactoe_protocol::{text::Address, wire::Transport};
use tokio::net::{TcpListener, TcpStream, lookup_host};

/// Room for a crowd that arrives at once. The system cuts it to its own maximum.
const BACKLOG: i32 = 65_535;
/// Without a cap, the kernel queues megabytes for a peer that does not read.
const SEND_BUFFER: usize = 16 * 1024;

/// Where connections come from: a port, or a simulated network.
pub trait Listener: Send + 'static {
    type Stream: Transport;

    /// Waits for the next connection. Cancelling the wait loses nothing.
    fn accept(&mut self) -> impl Future<Output = io::Result<Accepted<Self::Stream>>> + Send;
}

pub struct Accepted<S> {
    pub stream: S,
    pub from: SocketAddr,
    /// The address that the client has reached.
    pub local: SocketAddr,
}

impl Listener for TcpListener {
    type Stream = TcpStream;

    async fn accept(&mut self) -> io::Result<Accepted<TcpStream>> {
        let (stream, from) = Self::accept(self).await?;
        // Without this, a move waits 40 ms for the acknowledgement of the one before.
        let _ = stream.set_nodelay(true);
        // On an IPv6 listener, IPv4 addresses come in IPv6 form.
        let [from, local] =
            [from, stream.local_addr()?].map(|end| (end.ip().to_canonical(), end.port()).into());
        Ok(Accepted { stream, from, local })
    }
}

/// Whether `accept` failed only because that one client gave up while it was queued.
pub(super) fn has_client_gone(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::ConnectionAborted | io::ErrorKind::ConnectionReset)
}

/// Whether `accept` failed for a lack of descriptors, which closing another socket can cure.
pub(super) fn is_out_of_files(error: &io::Error) -> bool {
    #[cfg(unix)]
    let codes =
        [rustix::io::Errno::MFILE, rustix::io::Errno::NFILE].map(|code| code.raw_os_error());
    // WSAEMFILE
    #[cfg(not(unix))]
    let codes = [10_024];
    error.raw_os_error().is_some_and(|code| codes.contains(&code))
}

/// Listens on the first IP address that `address` stands for and this machine has.
pub(crate) async fn listen(address: &Address) -> io::Result<TcpListener> {
    let port = address.port();
    let candidates: Vec<SocketAddr> = match address.host() {
        Some(host) => lookup_host((host, port)).await?.collect(),
        None => vec![(Ipv6Addr::UNSPECIFIED, port).into(), (Ipv4Addr::UNSPECIFIED, port).into()],
    };
    let mut outcome = Err(io::ErrorKind::AddrNotAvailable.into());
    for candidate in candidates {
        outcome = bind(candidate);
        match &outcome {
            Ok(_) => break,
            // Trying the other IP family would split the players between two servers on one port.
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => break,
            Err(_) => {}
        }
    }
    outcome
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    // Unix needs this to restart on the same port. On Windows it would let others take the port.
    socket.set_reuse_address(cfg!(unix))?;
    socket.set_send_buffer_size(SEND_BUFFER)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    TcpListener::from_std(socket.into())
}
