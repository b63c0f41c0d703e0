#![no_main]

use tictactoe_ui::{Event, Parser};

fn events(parser: &mut Parser) -> Vec<Event> {
    std::iter::from_fn(|| parser.pop()).collect()
}

// Each piece is followed by a pause.
libfuzzer_sys::fuzz_target!(|pieces: Vec<&[u8]>| {
    let (mut whole, mut bytewise) = (Parser::default(), Parser::default());
    for piece in pieces {
        whole.feed(piece);
        piece.chunks(1).for_each(|byte| bytewise.feed(byte));
        whole.time_out();
        bytewise.time_out();
        assert_eq!(events(&mut whole), events(&mut bytewise));
    }
    // Whatever came before, Ctrl-C gets through at once, and any key does after a pause.
    let mut fresh = Parser::default();
    fresh.feed(b"\x035");
    whole.feed(b"\x035");
    assert_eq!(events(&mut whole), events(&mut fresh));
});
