//! One keyboard, the computer and the menu, in plain mode.

use crate::support::Person;

#[test]
fn two_people_at_one_keyboard_are_asked_their_names_and_player_one_always_opens() {
    let person = Person::new("Flor");
    let mut game = person.run(&["local"]);
    game.feed("Flor\n\nKarla\n1\n4\n2\n5\n3\ny\n1\n4\n2\n5\n9\n6\nn\n");
    game.expect(&["Name of player 1:", "Name of player 2:", "Name of player 2:"]);
    game.expect(&["Round 1: Flor [X] vs Karla [O]", "Karla [O], choose a square (1-9):"]);
    game.expect(&[
        "Flor wins.",
        "Turning point: Karla took square 4, but square 5 would have saved the round.",
    ]);
    game.expect(&["Round 2: Flor [X] vs Karla [O]", "Karla wins."]);
    let exit = game.wait();
    exit.ends_with(&[
        "Final score: Flor 1, Karla 1, draws 0",
        "Rounds played: 2",
        "Champion: none",
    ]);
    assert_eq!((exit.count("Play again? (y/n)"), exit.count("  | Flor  |   1 |")), (2, 3));
}

#[test]
fn offline_an_unfinished_round_never_counts() {
    let person = Person::new("Flor");
    let mut game =
        person.run(&["local", "--name", "A", "--name", "B", "--first-move", "alternate"]);
    game.feed("1\n4\n2\n5\n3\ny\n5\n1\n2\n").expect(&["Round 2: B [X] vs A [O]"]);
    let exit = game.finish();
    exit.ends_with(&["Final score: A 1, B 0, draws 0", "Rounds played: 1", "Champion: A"]);
    assert!(!exit.out.iter().any(|line| line.ends_with("left.")));
}

#[test]
fn a_seed_repeats_a_match_against_the_computer() {
    let person = Person::new("Flor");
    let play = |seed| {
        let mut game = person.play(&["computer", "--level", "easy", "--seed", seed]);
        game.feed("1\n2\n3\n4\n5\n6\n7\n8\n9\ny\n".repeat(5)).finish().out
    };
    let first = play("7");
    assert!(first[0].starts_with("Tic-tac-toe:") && first.contains(&"Rounds played: 5".into()));
    assert_eq!(first, play("7"));
    assert_ne!(first, play("8"));
}

#[test]
fn a_hint_says_why_and_asks_again() {
    let person = Person::new("Flor");
    let mut game = person.play(&["computer", "--level", "perfect"]);
    let prompt = "Flor [X], choose a square (1-9):";
    game.feed("hint\n1\n2\nhint\n").expect(&["Hint: square 5 holds the draw.", prompt]);
    game.expect(&["Computer plays 5.", "Computer plays 3.", "Hint: square 7 blocks a line."]);
}

#[test]
fn the_plain_menu_leads_to_a_game_and_remembers_the_name() {
    let person = Person::new("Flor");
    let mut first = person.run(&[]);
    first
        .feed("0\n3\nAda\ntough\nPerfect\n1\n")
        .expect(&["Choose one of easy, medium, hard, perfect."]);
    first.expect(&["Round 1: Ada [X] vs Computer [O]", "Computer plays 5."]);
    person.run(&[]).feed("3\n").expect(&["Your name (Enter for Ada):"]);
}

#[test]
fn undo_takes_back_one_move_at_one_keyboard_and_both_against_the_computer() {
    let flor = Person::new("Flor");
    let mut local = flor.play(&["local", "--name", "Ana"]);
    local.feed("undo\n1\n3\nundo\n3\n").expect(&[
        "There is no move to take back.",
        "Flor takes back 3.",
        "Flor [O], choose a square (1-9):",
        "Flor plays 3.",
    ]);
    let mut computer = flor.play(&["computer", "--level", "perfect"]);
    computer.feed("1\nundo\n5\n").expect(&[
        "Computer takes back 5.",
        "Flor takes back 1.",
        "Flor plays 5.",
    ]);
}

#[test]
fn a_screen_reader_gets_the_fixed_lines_and_places_and_nothing_drawn() {
    let exit = Person::new("Karla")
        .play(&["local", "--screen-reader", "--name", "Flor"])
        .feed("1\n4\n2\n5\n3\nn\n")
        .finish();
    assert_eq!(
        [
            "Flor plays 3.",
            "That is 3, top right.",
            "Three in a line: the top row, 1, 2 and 3.",
            "Flor wins."
        ]
        .map(|line| exit.count(line)),
        [1; 4]
    );
    assert!(
        exit.out.iter().all(|line| !line.is_empty() && !line.contains(['|', '+'])),
        "{:#?}",
        exit.out
    );
}
