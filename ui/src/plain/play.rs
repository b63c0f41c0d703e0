//! A match, line by line.

use std::mem;

use tictactoe_protocol::{
    rules::{Match, Phase},
    text::Name,
};

use super::{Console, figures, reply::Reply};
use crate::{
    error::Error,
    flow::Launcher,
    play::{Answer, Game, Mode, Notice, Question, Session},
};

pub(super) async fn play(
    console: &mut Console<'_>,
    game: &mut Game,
    launcher: &mut Launcher,
    neutral_name: Option<&Name>,
) -> Result<(), Error> {
    let mode = game.session.mode();
    let mut introduced = mode.is_offline();
    let (mut asked, mut is_confirming) = (None, false);
    // A host's is part of the introduction. In a room, only the one who waits needs it.
    let mut room_invitation =
        launcher.invitation().filter(|invitation| invitation.listening.is_none());
    while !game.session.is_finished() {
        let question = game.session.question();
        if question != asked {
            // A new question replaces the one about leaving.
            (asked, is_confirming) = (question, false);
            ask(console, &game.session);
        }
        console.flush().await?;
        let wanted = asked.is_some() || (console.is_live() && !mode.is_offline());
        tokio::select! {
            biased;
            line = console.listen(wanted) => {
                let reply = line?.as_deref().map_or(Reply::Quit, Reply::from);
                let may_ask = console.quit_was_typed && console.can_converse() && game.session.would_forfeit();
                match (reply, mem::take(&mut is_confirming)) {
                    (Reply::Quit, false) if may_ask => {
                        (is_confirming, console.has_quit) = (true, false);
                        console.say(Question::LEAVE);
                        continue;
                    }
                    (Reply::Yes, true) => {
                        console.has_quit = true;
                        game.leave();
                    }
                    (Reply::No, true) => {}
                    (_, true) if reply != Reply::Quit => {
                        is_confirming = true;
                        console.say(Question::LEAVE);
                        continue;
                    }
                    _ => respond(console, game, reply),
                }
                asked = None;
            }
            warning = launcher.next_warning() => {
                console.warn(&format!("warning: {}", warning.line(None).unwrap_or_default()));
            }
            notices = game.next() => for &notice in &notices {
                // The instructions wait for the server's answer, so that a failed join prints only its reason.
                if !introduced {
                    introduce(console, launcher);
                    if let Some(name) = neutral_name {
                        console.say(format!("You play as {name}. To choose a name, add --name NAME."));
                    }
                    introduced = true;
                }
                if let Some(status) = game.session.status() && let Some(mut invitation) = room_invitation.take() {
                    invitation.has_ssh = status.has_ssh;
                    console.say(figures::invitation(&invitation));
                }
                match notice {
                    // A position follows the moves that were missed, and is the only board worth showing.
                    Notice::Played(..) | Notice::RoundStarted(..)
                        if notices.iter().any(|later| matches!(later, Notice::Position(_))) =>
                    {
                        tell(console, &game.session, notice)
                    }
                    _ => announce(console, &game.session, notice),
                }
            },
        }
    }
    if let (Mode::OneKeyboard, Some(players), Some(last)) =
        (mode, game.session.players(), game.session.game())
        && !console.in_words
    {
        console.say(figures::scoreboard(players, last.score()));
    }
    game.session.caveats().into_iter().for_each(|line| console.say(line));
    for line in game.session.final_lines().into_iter().flatten() {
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
        if let Some(line) = invitation.ssh_key_line().filter(|_| !console.in_words) {
            console.say(line);
        }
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

/// Says the sentence for `notice`.
fn tell(console: &mut Console, session: &Session, notice: Notice) {
    if console.in_words && matches!(notice, Notice::Connected(_)) {
        return;
    }
    if let (Notice::Said(seat, _), Some(players)) = (notice, session.players())
        && console.is_muted
        && !players.here[seat]
    {
        return;
    }
    if session.rings_for(notice) {
        console.ring();
    }
    let Some(line) = notice.line(session.players()) else { return };
    let placed = |line: String, square| {
        line.replace(&format!("square {square}"), &format!("square {},", figures::place(square)))
            .replace(",,", ",")
    };
    console.say(match notice {
        _ if !console.in_words => line,
        // These are fixed lines, so the place gets one of its own.
        Notice::Played(_, square, _) | Notice::TakenBack(_, square) => {
            format!("{line}\nThat is {}.", figures::place(square))
        }
        Notice::Hint(hint) => placed(line, hint.square),
        Notice::TurningPoint(_, point) => placed(placed(line, point.played), point.better),
        _ => line,
    });
}

/// Says the sentence for `notice`, and shows the figure that goes with it.
fn announce(console: &mut Console, session: &Session, notice: Notice) {
    tell(console, session, notice);
    match (notice, session.players()) {
        _ if console.in_words => {}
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
        (Reply::Hint, ..) => game.session.hint().map(Notice::Hint),
        (Reply::Undo, ..) => game.undo(),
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
