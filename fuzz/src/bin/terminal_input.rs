#![no_main]

use tictactoe_ui::{Event, Parser};

fn events(parser: &mut Parser, bytes: &[u8]) -> Vec<Event> {
    parser.feed(bytes);
    std::iter::from_fn(|| parser.pop()).collect()
}

/// A parser that has had these pieces, with a pause between each two.
fn after(pieces: &[&[u8]]) -> Parser {
    let mut parser = Parser::default();
    for piece in pieces {
        parser.time_out();
        events(&mut parser, piece);
    }
    parser
}

libfuzzer_sys::fuzz_target!(|pieces: Vec<&[u8]>| {
    // Whatever came before, Ctrl-C gets through at once, and a digit does after a pause.
    assert_eq!(events(&mut after(&pieces), b"\x03"), events(&mut Parser::default(), b"\x03"));
    let paused = [&pieces[..], &[b""]].concat();
    assert_eq!(events(&mut after(&paused), b"5"), events(&mut Parser::default(), b"5"));

    // Nothing inside a paste becomes a key, however long it is.
    let text: Vec<_> =
        pieces.concat().into_iter().filter(|byte| !b"\x03~".contains(byte)).collect();
    let paste = [b"\x1b[200~", &text.repeat(4)[..], b"\x1b[201~"].concat();
    assert!(matches!(events(&mut Parser::default(), &paste)[..], [Event::Paste(_)]));
});
