//! Leads through the flow's steps in plain mode.

use crate::{
    error::Error,
    flow::{Activity, Flow, Step},
    plain::{Console, lobby, menu, play, scores, setup},
    platform::Services,
    text::sentence,
    tournament,
};

/// Does one thing: what the command says, or else what is chosen from the menu.
pub(crate) async fn run(
    mut console: Console<'_>,
    command: Option<Activity>,
    services: Services,
) -> Result<(), Error> {
    let console = &mut console;
    let flow = &mut Flow::new(services, console.audience());
    let mut step = flow.begin(command)?;
    loop {
        step = match step {
            Step::Menu(_) => menu::choose(console, flow).await?,
            Step::Nearby(search) => menu::choose_nearby(console, flow, search).await?,
            Step::Ask(setup, error) => {
                console.say_all(error.map(sentence));
                setup::ask(console, flow, setup).await?
            }
            Step::Start(activity, warnings) => {
                for warning in warnings {
                    console.warn(sentence(warning));
                }
                carry_out(console, flow, activity).await?
            }
            Step::Enter(join, handover) => {
                let outcome = tournament::plain::entrant::run(console, flow, join, *handover).await;
                flow.finish(outcome)
            }
            Step::ReturnToLobby(lobby, error) => {
                console.say(sentence(error));
                lobby::choose(console, flow, &lobby).await?
            }
            Step::Trust(changed) => setup::ask_to_trust(console, flow, changed).await?,
            Step::Exit(outcome) => return outcome,
        };
    }
}

async fn carry_out(
    console: &mut Console<'_>,
    flow: &mut Flow,
    activity: Activity,
) -> Result<Step, Error> {
    let outcome = match activity {
        Activity::Play(matchup) => match play::run(console, flow, matchup).await {
            Ok(Some(handover)) => return Ok(flow.hand_over(handover)),
            outcome => outcome.map(drop),
        },
        Activity::Organise { name, config } => {
            tournament::plain::organiser::run(console, flow, name, *config).await
        }
        Activity::Lobby(lobby) if lobby.json => lobby::print(console, &flow.services, &lobby).await,
        Activity::Lobby(lobby) => return lobby::choose(console, flow, &lobby).await,
        Activity::Scores(query) => scores::print(console, &flow.services, query).await,
        Activity::Record { json } => scores::print_record(console, &*flow.services.memory, json),
    };
    Ok(flow.finish(outcome))
}
