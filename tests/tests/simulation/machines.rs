//! A player whose key is on two machines, and who meets one opponent on two servers.

use std::sync::Arc;

use fastrand::Rng;
use tictactoe_protocol::{rules::Score, tls::Fingerprint, wire::Terms};
use tictactoe_server::Config;
use tictactoe_ui::Join;

use crate::{
    database::Database,
    network::{Faults, Link, millis},
    operator::Operator,
    player,
    port::{Port, Security},
    profile::Profile,
    tap::Traffic,
    transcript::{Run, Transcript},
};

pub(crate) const USUAL_SEEDS: u64 = 30;
const MEETINGS: usize = 8;
const TERMS: Terms = Terms { turn_seconds: 0, grace_seconds: 4 };

pub(crate) async fn simulate(seed: u64, databases: &[Database; 2]) {
    let mut rng = Rng::with_seed(seed);
    let mut servers = Vec::new();
    for (number, database) in (1..).zip(databases) {
        let config = Config { terms: TERMS, ..Config::default() };
        let operator = Operator::start(config, Security::Trust, database).await;
        let mut port = operator.port();
        port.key = Fingerprint([number; 32]);
        servers.push((operator, port));
    }

    let [desktop, laptop, opponent] = <[Arc<Profile>; 3]>::default();
    for _ in 0..MEETINGS {
        let (_, port) = rng.choice(&servers).unwrap();
        let machine = rng.choice([&desktop, &laptop]).unwrap();
        let visits = [visit(0, port, machine, rng.fork()), visit(1, port, &opponent, rng.fork())];
        let transcripts = futures_util::future::join_all(visits).await;

        let rivalries =
            databases.iter().filter_map(|database| database.rivalries().remove(&[0, 1]));
        let played = rivalries.fold(Score::default(), Score::saturating_add);
        let recorded = transcripts[0].record_against(1);
        assert_eq!(recorded.saturating_sub(played).rounds(), 0, "a record has too much");
        let seen = transcripts[0].final_score.unwrap_or_default();
        assert!(recorded.rounds() >= seen.rounds(), "a record lacks rounds");
        // Any seat that still waits has gone before the next meeting.
        tokio::time::sleep(20 * TERMS.grace()).await;
    }
    for (operator, _) in &mut servers {
        operator.stop().await;
    }
}

async fn visit(player: usize, port: &Port, profile: &Arc<Profile>, mut rng: Rng) -> Transcript {
    let run = Run { player, ..Run::default() };
    let link = Link::new(run, port.clone(), Traffic::default(), rng.fork());
    tokio::spawn(link.clone().misbehave(Faults::Mild, rng.fork()));
    let join = Join { name: format!("P{player}").parse().ok(), ..Join::default() };
    let lifetime = (rng.u8(..4) == 0).then(|| millis(&mut rng, 10_000));
    player::play(run, join.into(), link, Arc::clone(profile), TERMS, lifetime, rng).await
}
