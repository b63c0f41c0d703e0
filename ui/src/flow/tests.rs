//! What follows what, for both front ends at once.

use tictactoe_protocol::{
    rules::Seat,
    text::Address,
    tls::Fingerprint,
    wire::{Announcement, MAX_STANDINGS, Phrase, Rejection, ServerMessage},
};
use tokio::time::Instant;

use super::*;
use crate::{
    play::{MatchEvent, Mode},
    testing::{command, game, info, listing, services, services_without_name},
};

fn flow(audience: Audience) -> Flow {
    Flow::new(services(), audience)
}

fn at_menu() -> Flow {
    Flow::with_menu(services(), Audience::Person)
}

/// Gives these answers to the step's questions, and returns the activity that starts.
fn answer(flow: &mut Flow, step: Result<Step, Error>, answers: &[&str]) -> Activity {
    let Ok(Step::Ask(mut setup, _)) = step else { panic!("nothing is asked") };
    assert_eq!(setup.prompts.len(), answers.len());
    for (index, answer) in answers.iter().enumerate() {
        setup.answer(index, answer).unwrap();
    }
    let Step::Start(started, _) = flow.submit(setup) else { panic!("nothing starts") };
    started
}

fn run(flow: &mut Flow, line: &str) -> Activity {
    let step = flow.begin(Some(command(line)));
    answer(flow, step, &[])
}

/// A flow in a match that was chosen in a lobby.
fn from_lobby(mut flow: Flow) -> Flow {
    let Activity::Lobby(lobby) = run(&mut flow, "lobby") else { panic!("no lobby") };
    let step = flow.choose(&lobby, LobbyChoice::Key(LobbyKey::Wait));
    answer(&mut flow, step, &[]);
    flow
}

fn refused() -> Result<(), Error> {
    Err(Error::Connect(Address::default(), ConnectError::Refused))
}

fn changed_key() -> Result<(), Error> {
    let changed =
        ChangedKey { address: Address::default(), key: Fingerprint([1; 32]), file: "x".into() };
    Err(Error::ChangedKey(Box::new(changed)))
}

fn session_at(moves: &str) -> Session {
    let mut session = Session::new(Mode::Online);
    let seated = ServerMessage::Seated(info(["Flor", "Karla"]));
    for message in [seated, ServerMessage::View(game(moves).into())] {
        session.handle(MatchEvent::Message(message), Instant::now());
    }
    session
}

#[test]
fn a_person_is_asked_for_a_name_once() {
    let mut flow = Flow::new(services_without_name(), Audience::Person);
    let step = flow.begin(Some(command("join")));
    answer(&mut flow, step, &["Ada"]);
    let started = run(&mut flow, "join");
    assert!(
        matches!(started, Activity::Play(Matchup::Join(Join { name: Some(name), .. })) if name.as_str() == "Ada")
    );
}

#[test]
fn a_script_plays_under_its_login_name_only_offline() {
    let mut flow = Flow::new(services_without_name(), Audience::Script);
    let login = flow.services.memory.login_name().unwrap();
    let offline = run(&mut flow, "computer");
    assert!(
        matches!(offline, Activity::Play(Matchup::Computer { name: Some(name), .. }) if name == login)
    );
    let online = run(&mut flow, "host");
    let Activity::Play(Matchup::Host { name: Some(name), .. }) = online else {
        panic!("nothing is hosted")
    };
    assert!(name != login && flow.neutral_name() == Some(&name));
}

#[test]
fn an_activity_from_the_menu_leads_back_there_and_an_error_to_its_answers() {
    let mut flow = at_menu();
    let step = flow.open(MenuEntry::Join);
    answer(&mut flow, step, &["Flor", "games.example"]);
    let Step::Ask(setup, Some(_)) = flow.finish(refused()) else { panic!("nothing is asked") };
    assert_eq!(setup.prompts[1].text, "games.example");
    assert!(matches!(flow.finish(Ok(())), Step::Menu(Some(MenuEntry::Join))));
}

#[test]
fn a_match_from_the_lobby_leads_back_there_unless_the_player_quits_or_is_removed() {
    let rejected = |reason| Err(Error::Rejected(reason));
    let mut visitor = from_lobby(flow(Audience::Person));
    assert!(matches!(visitor.finish(Ok(())), Step::Start(Activity::Lobby(_), _)));
    assert!(matches!(visitor.finish(Ok(())), Step::Exit(Ok(()))));
    let step = from_lobby(flow(Audience::Person)).finish(rejected(Rejection::SeatTaken));
    assert!(matches!(step, Step::ReturnToLobby(..)));
    let step = from_lobby(flow(Audience::Person)).finish(rejected(Rejection::Removed));
    assert!(matches!(step, Step::Exit(Err(_))));
    assert!(matches!(from_lobby(at_menu()).quit(), Step::Exit(Ok(()))));
}

#[test]
fn only_a_person_is_asked_to_trust_a_new_key_and_only_a_yes_tries_again() {
    for audience in [Audience::Script, Audience::Typist] {
        let mut flow = flow(audience);
        run(&mut flow, "join");
        assert!(matches!(flow.finish(changed_key()), Step::Exit(Err(Error::ChangedKey(_)))));
    }
    for is_trusted in [true, false] {
        let mut flow = flow(Audience::Person);
        run(&mut flow, "join");
        let Step::Trust(changed) = flow.finish(changed_key()) else { panic!("nothing is asked") };
        assert_eq!(matches!(flow.trust(changed, is_trusted), Step::Start(..)), is_trusted);
    }
}

#[tokio::test(start_paused = true)]
async fn nearby_games_stand_in_for_a_persons_bare_join_until_none_is_found() {
    let bare = "join";
    for (audience, line) in [(Audience::Script, bare), (Audience::Person, "join games.example")] {
        let mut flow = flow(audience);
        run(&mut flow, line);
        assert!(matches!(flow.finish(refused()), Step::Exit(Err(_))));
    }
    let mut flow = flow(Audience::Person);
    run(&mut flow, bare);
    let Step::Nearby(mut search) = flow.finish(refused()) else { panic!("nothing is offered") };
    let outcome = search.next().await.map(drop);
    assert!(matches!(flow.finish(outcome), Step::Exit(Err(Error::Connect(..)))));
}

#[test]
fn a_room_code_goes_only_to_a_nearby_game_that_asks_for_one() {
    for (needs_room, is_full) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut flow = flow(Audience::Person);
        run(&mut flow, "join --room otter");
        assert!(matches!(flow.finish(refused()), Step::Nearby(_)));
        let mut announcement = Announcement::new(Name::default());
        announcement.is_host = true;
        announcement.needs_room = needs_room;
        announcement.is_full = is_full;
        let step = flow.pick(&NearbyGame { id: 1, address: Address::default(), announcement });
        let Activity::Play(started) = answer(&mut flow, step, &[]) else {
            panic!("no match starts")
        };
        assert_eq!(started.room().is_some(), needs_room);
        assert_eq!(started.mode() == Mode::Watch, is_full);
    }
}

#[test]
fn leaving_is_confirmed_only_by_a_person_who_would_lose_a_round() {
    let person = flow(Audience::Person);
    assert!(person.leave_question(&session_at("51"), Leave::Quit).is_some());
    assert!(person.leave_question(&session_at("5"), Leave::Quit).is_none());
    assert!(flow(Audience::Script).leave_question(&session_at("51"), Leave::Quit).is_none());
}

#[test]
fn muting_hides_only_the_phrases_of_others() {
    let mut flow = flow(Audience::Person);
    let mutes = |flow: &Flow, seat| flow.mutes(Notice::Said(seat, Phrase::Oops), &session_at(""));
    assert!(!mutes(&flow, Seat::Two));
    flow.is_muted = true;
    assert!(mutes(&flow, Seat::Two) && !mutes(&flow, Seat::One));
}

#[test]
fn the_menus_join_leads_to_a_hosts_seat_or_else_stays_in_the_lobby() {
    for (is_host, row, is_seated) in
        [(true, "Ana", true), (true, "Ana Bo", false), (false, "Ana", false)]
    {
        let mut flow = at_menu();
        let step = flow.open(MenuEntry::Join);
        assert!(matches!(answer(&mut flow, step, &["Flor", "games.example"]), Activity::Lobby(_)));
        let mut first = listing(&[(1, row)]);
        first.status.is_host = is_host;
        assert_eq!(
            matches!(flow.arrive(&first), Some(Step::Start(Activity::Play(_), _))),
            is_seated
        );
        first.rows.clear();
        assert!(is_seated || flow.arrive(&first).is_none());
        assert!(matches!(flow.finish(Ok(())), Step::Menu(_)));
    }
}

#[test]
fn the_menus_join_takes_a_room_from_a_pasted_line_or_asks_when_a_host_wants_one() {
    let mut flow = at_menu();
    let step = flow.open(MenuEntry::Join);
    let pasted = answer(&mut flow, step, &["Flor", "tictactoe join games.example --room otter"]);
    let step = flow.open(MenuEntry::Join);
    answer(&mut flow, step, &["Flor", "games.example"]);
    let step = flow.finish(Err(Error::Rejected(Rejection::WrongRoom)));
    for started in [pasted, answer(&mut flow, Ok(step), &["otter"])] {
        assert!(
            matches!(started, Activity::Play(started) if started.room() == "otter".parse().ok())
        );
    }
}

#[test]
fn a_room_from_the_lobby_starts_at_the_code() {
    let mut flow = Flow::new(services_without_name(), Audience::Person);
    let Activity::Lobby(lobby) = run(&mut flow, "lobby") else { panic!("no lobby") };
    let Ok(Step::Ask(setup, _)) = flow.choose(&lobby, LobbyChoice::Key(LobbyKey::Room)) else {
        panic!("nothing is asked")
    };
    assert_eq!(
        Vec::from_iter(setup.prompts.iter().map(|prompt| prompt.field)),
        [Field::RequiredRoom, Field::Name]
    );
}

#[test]
fn a_lobby_opens_the_whole_leaderboard() {
    let mut flow = flow(Audience::Person);
    let Activity::Lobby(lobby) = run(&mut flow, "lobby") else { panic!("no lobby") };
    let step = flow.choose(&lobby, LobbyChoice::Key(LobbyKey::Scores));
    assert!(
        matches!(answer(&mut flow, step, &[]), Activity::Scores(started) if started.top == MAX_STANDINGS)
    );
}
