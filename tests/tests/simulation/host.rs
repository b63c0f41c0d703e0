//! A host whose own link fails. The host's client is on loopback and notices nothing, so all that
//! the server sees is that its visitors are gone.

use fastrand::Rng;
use futures_util::future::join_all;
use tictactoe_protocol::{
    rules::{Ending, RoundResult},
    wire::{ClientMessage, FromClient, Terms},
};
use tictactoe_server::Config;

use crate::{
    checks,
    database::Database,
    history::History,
    keys,
    network::Faults,
    operator::Operator,
    person::Person,
    port::Security,
    tap::{Connection, Traffic},
    usage::Usage,
};

const HOST: usize = 0;

/// Returns how many open rounds were cut off by a link.
pub(crate) async fn simulate(seed: u64, database: &Database) -> usize {
    let usage = Usage::default();
    let _listening = usage.listen();
    let mut rng = Rng::with_seed(seed);
    let terms = Terms { turn_seconds: 0, grace_seconds: rng.choice([0, 4, 30]).unwrap() };
    let (owner, listen) = (Some(keys::PLAYERS[HOST].id), Some(Default::default()));
    let config = Config { terms, owner, listen, ..Config::default() };
    let operator = Operator::start(config, Security::Trust, database).await;

    let traffic = Traffic::default();
    let people = (0..rng.usize(2..=3)).map(|player| {
        let faults = if player == HOST { Faults::None } else { Faults::Harsh };
        let person = Person::new(player, None, &mut rng);
        tokio::spawn(person.live(operator.port(), traffic.clone(), faults, terms, rng.fork()))
    });
    let transcripts = Vec::from_iter(join_all(people).await.into_iter().flat_map(Result::unwrap));
    let report = operator.finish(&usage).await;

    let connections = traffic.take();
    checks::check(&transcripts, &connections, &traffic.stalls(), &report, Faults::Harsh);
    let matches = History::of_all(&connections, &report);
    assert!(matches.iter().all(|history| history.players.0.contains(&HOST)), "two visitors met");
    matches.iter().filter(|history| was_cut_off(history, &connections)).count()
}

fn was_cut_off(history: &History, connections: &[Connection]) -> bool {
    let Some((ended_at, last)) = history.end() else { return false };
    let Some(Ending::Left(seat)) = last.ending() else { return false };
    let own = connections.iter().filter(|own| own.run.player == history.players[seat]);
    let has_quit = own
        .flat_map(|own| &own.from_client)
        .any(|(at, said)| *at == ended_at && *said == FromClient::Message(ClientMessage::Leave));
    let is_forfeit = matches!(last.result(), Some(RoundResult::WonByForfeit(_)));
    assert!(has_quit || !is_forfeit, "a lost connection lost a round at a host");
    !has_quit && last.result().is_none() && last.board().moves().len() >= 2
}
