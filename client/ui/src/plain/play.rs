//! A match, line by line.

use tictactoe_protocol::rules::{Match, Phase};

use super::{Console, figures, reply::Reply};
use crate::{
    error::Error,
    game::{Game, Launcher},
    state::{Answer, Mode, Notice, Question, Session},
};

pub(super) async fn play(
    console: &mut Console<'_>,
    game: &mut Game,
    launcher: &Launcher,
) -> Result<(), Error> {
    let mode = game.session.mode();
    let mut introduced = mode.is_offline();
    let mut asked = None;
    // A host's is part of the introduction. In a room, only the one who waits needs it.
    let mut room_invitation =
        launcher.invitation().filter(|invitation| invitation.listening.is_none());
    while !game.session.is_finished() {
        let question = game.session.question();
        if question != asked {
            asked = question;
            ask(console, &game.session);
        }
        console.flush().await?;
        let wanted = asked.is_some() || (console.is_live() && !mode.is_offline());
        tokio::select! {
            biased;
            line = console.listen(wanted) => {
                respond(console, game, line?.as_deref().map_or(Reply::Quit, Reply::from));
                asked = None;
            }
            notices = game.next() => for notice in notices {
                // The instructions wait for the server's answer, so that a failed join prints only its reason.
                if !introduced {
                    introduce(console, launcher);
                    introduced = true;
                }
                if let Some(status) = game.session.status() && let Some(mut invitation) = room_invitation.take() {
                    invitation.has_ssh = status.has_ssh;
                    console.say(figures::invitation(&invitation));
                }
                announce(console, &game.session, notice);
            },
        }
    }
    if let (Mode::OneKeyboard, Some(players), Some(last)) =
        (mode, game.session.players(), game.session.game())
    {
        console.say(figures::scoreboard(players, last.score()));
    }
    for line in
        game.session.caveat().into_iter().chain(game.session.final_lines().into_iter().flatten())
    {
        console.say(line);
    }
    game.session.take_error().map_or(Ok(()), Err)
}

fn introduce(console: &mut Console, launcher: &Launcher) {
    console.say(figures::instructions(launcher.plan.kind().mode()));
    if let Some(invitation) = launcher.invitation()
        && invitation.listening.is_some()
    {
        console.say(figures::invitation(&invitation));
    }
}

fn ask(console: &mut Console, session: &Session) {
    match (session.question(), session.players(), session.game()) {
        (Some(Question::Square { seat, .. }), Some(players), Some(game)) => {
            console.say(format!("{}, choose a square (1-9):", players.with_mark(seat, game)))
        }
        (Some(Question::PlayAgain { .. }), ..) => console.say("Play again? (y/n)"),
        _ => {}
    }
}

fn announce(console: &mut Console, session: &Session, notice: Notice) {
    if let (Notice::Said(seat, _), Some(players)) = (notice, session.players())
        && console.is_muted
        && !players.here[seat]
    {
        return;
    }
    if session.rings_for(notice) {
        console.ring();
    }
    if let Some(line) = notice.line(session.players()) {
        console.say(line);
    }
    match (notice, session.players()) {
        (
            Notice::RoundStarted(_, board) | Notice::Played(_, _, board) | Notice::Position(board),
            _,
        ) => console.say(figures::board(board)),
        (Notice::Score(score), Some(players)) => console.say(figures::scoreboard(players, score)),
        _ => {}
    }
}

fn respond(console: &mut Console, game: &mut Game, reply: Reply) {
    use Question::{PlayAgain, Square};

    let session = &game.session;
    let is_between_rounds = matches!(session.game().map(Match::phase), Some(Phase::Asking { .. }));
    let notice = match (reply, session.question(), session.game()) {
        _ if reply == Reply::Quit
            || (reply == Reply::No && (is_between_rounds || session.may_decline())) =>
        {
            game.leave();
            None
        }
        (Reply::Empty, ..) => None,
        (Reply::Help, ..) => return console.say(figures::instructions(session.mode())),
        (Reply::Mute(is_muted), ..) if !session.mode().is_offline() => {
            console.is_muted = is_muted;
            return console.say(if is_muted {
                "Phrases are muted."
            } else {
                "Phrases are shown again."
            });
        }
        (_, _, None) => return console.say("The match has not started. Type q to leave."),
        (Reply::Score, _, Some(game)) => Some(Notice::Score(game.score())),
        (Reply::Board, _, Some(game)) => return console.say(figures::board_in_words(game.board())),
        (Reply::Hint, ..) if !session.mode().is_offline() => {
            return console.say("Hints are for offline games.");
        }
        (Reply::Hint, ..) => session.hint().map(Notice::Hint),
        (Reply::Say(phrase), ..) if session.mode() == Mode::Online => game.say(phrase),
        (Reply::Yes, Some(PlayAgain { .. }), _) => game.answer(Answer::PlayAgain),
        (_, Some(PlayAgain { .. }), _) => None,
        (Reply::Square(square), ..) if session.mode() != Mode::Watch => {
            game.answer(Answer::Square(square))
        }
        (Reply::OutOfRange, Some(Square { .. }), _) => {
            return console.say("Out of range: type 1 to 9.");
        }
        (_, Some(Square { .. }), _) => return console.say("Numbers only: type 1 to 9."),
        (_, None, _) => return console.say("Nothing is asked of you right now. Type q to leave."),
    };
    if let Some(notice) = notice {
        announce(console, &game.session, notice);
    }
}
