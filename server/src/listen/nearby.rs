//! Announces a server on its local network, with DNS-SD over multicast DNS.

use std::{env, mem, net::SocketAddr, time::Duration};

use mdns_sd::{DaemonEvent, IfKind, ServiceDaemon, ServiceInfo};
use tictactoe_protocol::wire::Announcement;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tracing::warn;

use crate::{Config, context::HostState};

/// The name that the mDNS library gives its thread. A panic there ends nothing else.
pub const NEARBY_THREAD: &str = "mDNS_daemon";

/// How long listeners keep an announcement that is not renewed, and so list a host that has crashed.
const TTL_SECONDS: u32 = 20;
const RETRY_PAUSE: Duration = Duration::from_secs(10);
/// Listeners keep an old record beside a new one that follows it within a second (RFC 6762, 10.2).
const CHANGE_PAUSE: Duration = Duration::from_millis(2200);
const GOODBYE_TIME: Duration = Duration::from_millis(500);

/// Whether games may be announced and looked for. `TICTACTOE_NEARBY=off` forbids both.
pub fn nearby_is_on() -> bool {
    let value = env::var("TICTACTOE_NEARBY").unwrap_or_default().to_ascii_lowercase();
    !matches!(value.trim(), "off" | "0" | "no" | "false")
}

pub(crate) struct Announcer {
    announcement: Announcement,
    listening: SocketAddr,
    /// Stands for both the service and the machine. It is random, so it tells nothing and is unique.
    label: String,
}

impl Announcer {
    /// There is no announcer unless one was asked for, and other machines can reach the server.
    pub(crate) fn new(config: &Config, listening: SocketAddr) -> Option<Self> {
        let mut announcement = Announcement::new(config.announce.clone()?);
        if !nearby_is_on() || listening.ip().to_canonical().is_loopback() {
            return None;
        }
        announcement.is_host = config.is_host();
        announcement.needs_room = config.room.is_some();
        Some(Self {
            announcement,
            listening,
            label: format!("tictactoe-{:016x}", fastrand::u64(..)),
        })
    }

    /// Announces until `stop`, and then says goodbye. No failure here stops the server.
    pub(crate) async fn run(
        mut self,
        mut host: watch::Receiver<HostState>,
        stop: CancellationToken,
    ) {
        while !stop.is_cancelled() {
            if let Err(error) = self.run_daemon(&mut host, &stop).await {
                warn!(%error, "cannot announce the server on its network");
            }
            stop.run_until_cancelled(sleep(RETRY_PAUSE)).await;
        }
    }

    async fn run_daemon(
        &mut self,
        host: &mut watch::Receiver<HostState>,
        stop: &CancellationToken,
    ) -> mdns_sd::Result<()> {
        let daemon = ServiceDaemon::new()?;
        let outcome = stop.run_until_cancelled(self.keep_up_to_date(&daemon, host)).await;
        // The goodbye has been sent only once the daemon answers.
        if let Ok(answer) = daemon.shutdown() {
            let _ = timeout(GOODBYE_TIME, answer.recv_async()).await;
        }
        outcome.unwrap_or(Ok(()))
    }

    async fn keep_up_to_date(
        &mut self,
        daemon: &ServiceDaemon,
        host: &mut watch::Receiver<HostState>,
    ) -> mdns_sd::Result<()> {
        let events = daemon.monitor()?;
        self.choose_interfaces(daemon)?;
        daemon.register(self.service()?)?;
        loop {
            tokio::select! {
                Ok(()) = host.changed() => {
                    let is_full = *host.borrow_and_update() == HostState::Full;
                    if mem::replace(&mut self.announcement.is_full, is_full) != is_full {
                        daemon.register(self.service()?)?;
                        sleep(CHANGE_PAUSE).await;
                    }
                }
                event = events.recv_async() => match event {
                    Ok(DaemonEvent::Error(error)) => warn!(%error, "the announcement may not be heard"),
                    Ok(_) => {}
                    Err(_) => return Err(mdns_sd::Error::Msg("its thread has ended".into())),
                },
            }
        }
    }

    /// Keeps only the interfaces where the server listens.
    fn choose_interfaces(&self, daemon: &ServiceDaemon) -> mdns_sd::Result<()> {
        let ip = self.listening.ip().to_canonical();
        if !ip.is_unspecified() {
            daemon.disable_interface(IfKind::All)?;
            return daemon.enable_interface(IfKind::Addr(ip));
        }
        if ip.is_ipv4() {
            daemon.disable_interface(IfKind::IPv6)?;
        }
        daemon.disable_interface(vec![IfKind::LoopbackV4, IfKind::LoopbackV6])
    }

    fn service(&self) -> mdns_sd::Result<ServiceInfo> {
        let (ip, port) = (self.listening.ip().to_canonical(), self.listening.port());
        let (host, txt) = (format!("{}.local.", self.label), self.announcement.to_txt());
        let ips = if ip.is_unspecified() { vec![] } else { vec![ip] };
        let mut service =
            ServiceInfo::new(Announcement::SERVICE, &self.label, &host, &ips[..], port, &txt[..])?;
        if ips.is_empty() {
            service = service.enable_addr_auto();
        }
        service.set_host_ttl(TTL_SECONDS)?;
        service.set_other_ttl(TTL_SECONDS)?;
        // Asking whether a random label is taken would only delay the announcement.
        service.set_requires_probe(false);
        Ok(service)
    }
}
