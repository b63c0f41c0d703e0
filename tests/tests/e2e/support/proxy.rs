//! A link between a client and its server that a test can break.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{Arc, Condvar, Mutex},
    thread,
};

use tictactoe_tests::programs::PATIENCE;

pub(crate) struct Proxy {
    pub(crate) address: String,
    shared: Arc<(Mutex<State>, Condvar)>,
}

#[derive(Default)]
struct State {
    server: String,
    is_down: bool,
    is_stalled: bool,
    /// Each connection's client end and server end.
    links: Vec<[TcpStream; 2]>,
    /// The links before this one carry nothing, not even a close.
    first_alive: usize,
    swallowed: usize,
    carried: Vec<u8>,
}

impl Proxy {
    pub(crate) fn to(server: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy =
            Self { address: listener.local_addr().unwrap().to_string(), shared: Arc::default() };
        proxy.lead_to(server);
        let shared = Arc::clone(&proxy.shared);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.0.lock().unwrap();
                let server = (!state.is_down).then(|| TcpStream::connect(&state.server));
                let Some(Ok(server)) = server else { continue };
                for (from, to) in [(&client, &server), (&server, &client)] {
                    let ends = [from, to].map(|end| end.try_clone().unwrap());
                    let (shared, link) = (Arc::clone(&shared), state.links.len());
                    thread::spawn(move || pump(ends, link, &shared));
                }
                state.links.push([client, server]);
            }
        });
        proxy
    }

    pub(crate) fn lead_to(&self, server: &str) {
        self.shared.0.lock().unwrap().server = server.into();
    }

    /// The open connections go silent without either end being told, and no new one gets through.
    pub(crate) fn go_dead(&self) {
        let state = &mut *self.shared.0.lock().unwrap();
        (state.is_down, state.first_alive) = (true, state.links.len());
    }

    /// Holds back all bytes until the repair, as TCP does through an outage.
    pub(crate) fn stall(&self) {
        self.shared.0.lock().unwrap().is_stalled = true;
    }

    pub(crate) fn wait_until_swallowed(&self) {
        let state = self.shared.0.lock().unwrap();
        let waited =
            self.shared.1.wait_timeout_while(state, PATIENCE, |state| state.swallowed == 0);
        assert!(!waited.unwrap().1.timed_out());
    }

    pub(crate) fn close_client_ends(&self) {
        self.close_dead(0);
    }

    pub(crate) fn close_server_ends(&self) {
        self.close_dead(1);
    }

    /// Both ends are told at once, and stay apart until the repair.
    pub(crate) fn cut(&self) {
        self.go_dead();
        self.close_client_ends();
        self.close_server_ends();
    }

    /// Writes to the newest connection's client (0) or server (1).
    pub(crate) fn inject(&self, end: usize, bytes: &[u8]) {
        self.shared.0.lock().unwrap().links.last_mut().unwrap()[end].write_all(bytes).unwrap();
    }

    pub(crate) fn repair(&self) {
        let mut state = self.shared.0.lock().unwrap();
        state.is_down = false;
        state.is_stalled = false;
        self.shared.1.notify_all();
    }

    pub(crate) fn carried(&self) -> Vec<u8> {
        self.shared.0.lock().unwrap().carried.clone()
    }

    fn close_dead(&self, end: usize) {
        let state = self.shared.0.lock().unwrap();
        state.links[..state.first_alive]
            .iter()
            .for_each(|link| drop(link[end].shutdown(Shutdown::Both)));
    }
}

fn pump([mut from, mut to]: [TcpStream; 2], link: usize, shared: &(Mutex<State>, Condvar)) {
    let _ = to.set_nodelay(true);
    let mut bytes = [0; 4096];
    loop {
        let count = from.read(&mut bytes).unwrap_or(0);
        let mut state =
            shared.1.wait_while(shared.0.lock().unwrap(), |state| state.is_stalled).unwrap();
        if link < state.first_alive {
            state.swallowed += count;
            shared.1.notify_all();
        } else {
            state.carried.extend(&bytes[..count]);
            let _ = if count == 0 {
                to.shutdown(Shutdown::Write)
            } else {
                to.write_all(&bytes[..count])
            };
        }
        if count == 0 {
            return;
        }
    }
}
