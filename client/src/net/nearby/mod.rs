//! Looks for the games that are announced on the local network.

mod list;

use std::{
    mem,
    net::{SocketAddr, SocketAddrV6},
    time::Duration,
};

use mdns_sd::{ResolvedService, ScopedIp, ServiceDaemon, ServiceEvent};
use tictactoe_protocol::wire::Announcement;
use tictactoe_server::nearby_is_on;
use tictactoe_ui::NearbyGame;
use tokio::{
    sync::watch,
    time::{MissedTickBehavior, interval, sleep},
};

use list::GameList;

/// How long to wait before replacing a daemon that has failed, as it does where multicast is barred.
const RETRY_PAUSE: Duration = Duration::from_secs(10);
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
    let (sender, receiver) = watch::channel(Vec::new());
    tokio::spawn(async move {
        let mut list = GameList::new(tictactoe_server::is_on_link);
        while !sender.is_closed() {
            if let Ok(daemon) = ServiceDaemon::new() {
                let _ = browse(&daemon, &mut list, &sender).await;
                let _ = daemon.shutdown();
            }
            list.clear();
            publish(&list, &sender);
            sleep(RETRY_PAUSE).await;
        }
    });
    Some(receiver)
}

/// What `tictactoe nearby` prints.
pub(crate) async fn report(json: bool) -> String {
    let mut games = Vec::new();
    if let Some(list) = search() {
        sleep(NearbyGame::SEARCH_TIME).await;
        games.clone_from(&list.borrow());
    }
    if json {
        format!("{}\n", serde_json::Value::from_iter(games.iter().map(NearbyGame::json)))
    } else if !nearby_is_on() {
        TURNED_OFF.into()
    } else if games.is_empty() {
        NONE_FOUND.into()
    } else {
        games.iter().map(|game| format!("{}: {}\n", game.title(), game.summary())).collect()
    }
}

/// Keeps `list` up to date until nobody reads it, or the daemon fails. The daemon expires a game that
/// has gone silent, and doubles the pause between two queries, as RFC 6762, 5.2, asks.
async fn browse(
    daemon: &ServiceDaemon,
    list: &mut GameList,
    sender: &watch::Sender<Vec<NearbyGame>>,
) -> Result<(), Box<dyn std::error::Error>> {
    let mut events = daemon.browse(Announcement::SERVICE)?;
    let mut has_lost_game = false;
    let mut ticks = interval(PAUSE);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while !sender.is_closed() {
        tokio::select! {
            biased;
            _ = ticks.tick() => publish(list, sender),
            event = events.recv_async() => {
                has_lost_game |= take(event?, list);
                continue;
            }
        }
        // A host that was only cut off does not announce itself again, so the queries start afresh.
        if mem::take(&mut has_lost_game) {
            let old = mem::replace(&mut events, daemon.browse(Announcement::SERVICE)?);
            while let Ok(event) = old.recv_async().await {
                take(event, list);
            }
        }
    }
    Ok(())
}

fn publish(list: &GameList, sender: &watch::Sender<Vec<NearbyGame>>) {
    let games = list.games();
    if games != *sender.borrow() {
        sender.send_replace(games);
    }
}

/// Applies `event` to `list`, and returns whether a game has gone.
fn take(event: ServiceEvent, list: &mut GameList) -> bool {
    match &event {
        ServiceEvent::ServiceResolved(service) => {
            if let Some(announcement) =
                Announcement::from_txt(|key| service.get_property_val_str(key))
            {
                list.add(&service.fullname, announcement, addresses(service));
            }
        }
        ServiceEvent::ServiceRemoved(_, instance) => list.remove(instance),
        _ => {}
    }
    matches!(event, ServiceEvent::ServiceRemoved(..))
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
