//! Someone with a key and a command, who runs it once, and again if their client is killed.

use std::sync::Arc;

use fastrand::Rng;
use tictactoe_protocol::{
    text::RoomCode,
    wire::{Terms, Wish},
};
use tictactoe_ui::{Activity, Join, LobbyVisit, Pick, Target};
use tokio::time::sleep;

use crate::{
    network::{Faults, Link, millis},
    player,
    port::Port,
    profile::Profile,
    tap::Traffic,
    transcript::{Run, Transcript},
};

pub(crate) struct Person {
    run: Run,
    plan: Activity,
}

impl Person {
    pub(crate) fn new(player: usize, room: Option<RoomCode>, rng: &mut Rng) -> Self {
        let name = format!("P{player}").parse().ok();
        let plan = match (rng.u8(..6), room) {
            (1, None) => Join { name, pick: Pick::Wish(Wish::Wait), ..Join::default() }.into(),
            (2 | 3, None) => Activity::Lobby(LobbyVisit { name, ..LobbyVisit::default() }),
            (_, room) => {
                let server = Target { room, ..Target::default() };
                Join { name, server, ..Join::default() }.into()
            }
        };
        Self { run: Run { player, is_second: false, is_ssh: rng.u8(..3) == 0 }, plan }
    }

    pub(crate) async fn live(
        self,
        port: Port,
        traffic: Traffic,
        faults: Faults,
        terms: Terms,
        mut rng: Rng,
    ) -> Vec<Transcript> {
        let Self { run, plan } = self;
        sleep(millis(&mut rng, 2_000) * rng.u32(..2)).await;
        let profile = Arc::new(Profile::default());
        let sit_down = async |run, lifetime, mut rng: Rng| {
            let link = Link::new(run, port.clone(), traffic.clone(), rng.fork());
            let breaking = tokio::spawn(link.clone().misbehave(faults, rng.fork()));
            (
                player::play(run, plan.clone(), link, profile.clone(), terms, lifetime, rng).await,
                breaking,
            )
        };
        let lifetime = (rng.u8(..5) == 0).then(|| millis(&mut rng, 10_000));
        let mut runs = vec![sit_down(run, lifetime, rng.fork()).await];
        if runs[0].0.was_killed {
            sleep(millis(&mut rng, 3_000)).await;
            runs.push(sit_down(Run { is_second: true, ..run }, None, rng).await);
        }
        let mut transcripts = vec![];
        for (mut transcript, breaking) in runs {
            transcript.faults = breaking.await.unwrap();
            transcripts.push(transcript);
        }
        transcripts
    }
}
