//! Looks for the games that are announced on the local network.

mod heard;

use std::{
    net::{SocketAddr, SocketAddrV6},
    time::Duration,
};

use mdns_sd::{ResolvedService, ScopedIp, ServiceDaemon, ServiceEvent};
use tictactoe_protocol::wire::Announcement;
use tictactoe_server::nearby_is_on;
use tictactoe_ui::{Error, NearbyGame};
use tokio::{
    sync::watch,
    time::{Instant, MissedTickBehavior, interval, sleep},
};

use heard::Heard;

/// While a game is listed, a new daemon asks afresh this often. A daemon that was kept would list a
/// crashed host for two minutes. A daemon that has failed is replaced as often.
const ROUND: Duration = Duration::from_secs(10);
/// The least time between two lists, which lets the parts of an answer arrive, and tames a flood.
const PAUSE: Duration = Duration::from_millis(200);

const NONE_FOUND: &str = "\
No games were found on this network. A friend starts one with `tictactoe host`.
Guest Wi-Fi, a VPN or a firewall that blocks UDP port 5353 can hide games. If so, type the command
that the host is shown.
";
const TURNED_OFF: &str = "Nearby games are turned off by TICTACTOE_NEARBY.\n";

/// Keeps a list up to date until its receiver is dropped. There is no list if nearby games are off.
pub(super) fn search() -> Option<watch::Receiver<Vec<NearbyGame>>> {
    if !nearby_is_on() {
        return None;
    }
    let (list, receiver) = watch::channel(Vec::new());
    tokio::spawn(async move {
        let mut heard = Heard::new(tictactoe_server::is_on_link);
        while !list.is_closed() {
            round(&mut heard, &list).await;
        }
    });
    Some(receiver)
}

/// What `tictactoe nearby` prints.
pub(crate) async fn report(json: bool) -> Result<String, Error> {
    let mut games = Vec::new();
    if let Some(list) = search() {
        sleep(NearbyGame::SEARCH_TIME).await;
        games.clone_from(&list.borrow());
    }
    Ok(if json {
        NearbyGame::json(&games).map_err(|error| Error::Output(error.into()))? + "\n"
    } else if !nearby_is_on() {
        TURNED_OFF.into()
    } else if games.is_empty() {
        NONE_FOUND.into()
    } else {
        games.iter().map(|game| format!("{}: {}\n", game.title(), game.summary())).collect()
    })
}

/// Where multicast fails, a round hears nothing. With no game to check, a round goes on, and so its
/// daemon doubles the pause between two questions, as RFC 6762, 5.2, asks. A new game announces itself.
async fn round(heard: &mut Heard, list: &watch::Sender<Vec<NearbyGame>>) {
    let daemon = ServiceDaemon::new().ok();
    let events = daemon.as_ref().and_then(|daemon| daemon.browse(Announcement::SERVICE).ok());
    let mut end = Instant::now() + ROUND;
    let mut ticks = interval(PAUSE);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while Instant::now() < end && !list.is_closed() {
        tokio::select! {
            biased;
            _ = ticks.tick() => {
                let games = heard.games(Instant::now());
                if games.is_empty() && events.as_ref().is_some_and(|events| !events.is_disconnected()) {
                    end = Instant::now() + ROUND;
                }
                if games != *list.borrow() {
                    list.send_replace(games);
                }
            }
            Some(event) = async { events.as_ref()?.recv_async().await.ok() } => take(event, heard),
        }
    }
    if let Some(daemon) = daemon {
        let _ = daemon.shutdown();
    }
}

fn take(event: ServiceEvent, heard: &mut Heard) {
    match event {
        ServiceEvent::ServiceResolved(service) => {
            if let Some(announcement) =
                Announcement::from_txt(|key| service.get_property_val_str(key))
            {
                heard.add(&service.fullname, announcement, addresses(&service), Instant::now());
            }
        }
        ServiceEvent::ServiceRemoved(_, instance) => heard.remove(&instance),
        _ => {}
    }
}

fn addresses(service: &ResolvedService) -> impl Iterator<Item = SocketAddr> {
    service.addresses.iter().map(|ip| match ip {
        // Such an address can be dialled only with the interface that it was heard on.
        ScopedIp::V6(ip) if ip.addr().is_unicast_link_local() => {
            SocketAddrV6::new(*ip.addr(), service.port, 0, ip.scope_id().index).into()
        }
        ip => SocketAddr::new(ip.to_ip_addr(), service.port),
    })
}
