use tictactoe_protocol::{
    rules::{BySeat, Score},
    tls::Fingerprint,
};

use super::{Account, MatchReport, Opponent};

const WIN: Score = score(1, 0);
const LOSS: Score = score(0, 1);

const fn score(wins: u32, losses: u32) -> Score {
    Score { wins: BySeat([wins, losses]), draws: 0 }
}

/// A server's key, and its store as far as one pair of players goes.
#[derive(Clone, Copy, Default)]
struct Server {
    key: u8,
    rivalry: Score,
    last_id: u64,
}

/// One run of a client, at one match.
#[derive(Clone)]
struct Run(MatchReport);

impl Server {
    fn seat(&mut self, account: &mut Account) -> Run {
        self.last_id += 1;
        let report = MatchReport {
            opponent: Opponent::Player(Fingerprint([9; 32])),
            name: None,
            server: Some(Fingerprint([self.key; 32])),
            id: self.last_id,
            rivalry: self.rivalry,
            before: None,
            score: Score::default(),
            is_over: false,
        };
        account.count(&report);
        Run(report)
    }

    fn store(&mut self, round: Score) {
        self.rivalry = self.rivalry.saturating_add(round);
    }

    /// Plays a match to its end.
    fn play(&mut self, account: &mut Account, rounds: &[Score]) {
        let mut run = self.seat(account);
        for &round in rounds {
            self.store(round);
            run.see(account, round);
        }
        run.0.is_over = true;
        run.see(account, Score::default());
    }
}

impl Run {
    fn see(&mut self, account: &mut Account, round: Score) {
        self.0.before = Some(self.0.score);
        self.0.score = self.0.score.saturating_add(round);
        account.count(&self.0);
    }

    /// A new run takes the seat, and finds that `unseen` has been played meanwhile.
    fn take_back(&self, account: &mut Account, unseen: Score) -> Self {
        let score = self.0.score.saturating_add(unseen);
        let report = MatchReport { before: None, score, ..self.0.clone() };
        account.count(&report);
        Self(report)
    }
}

#[test]
fn a_first_meeting_starts_from_the_servers_rivalry() {
    let mut account = Account::default();
    Server { rivalry: score(2, 1), ..Server::default() }.play(&mut account, &[WIN]);
    assert_eq!(account.total(), score(3, 1));
    Server { key: 1, rivalry: score(0, 4), last_id: 0 }.play(&mut account, &[WIN]);
    assert_eq!(account.total(), score(4, 1), "only the first meeting takes a count over");
}

#[test]
fn a_key_on_two_machines_and_two_servers_never_has_more_than_were_played() {
    let [mut desktop, mut laptop] = <[Account; 2]>::default();
    let [mut a, mut b] = [0, 1].map(|key| Server { key, ..Server::default() });
    a.play(&mut desktop, &[WIN; 5]);
    b.play(&mut laptop, &[WIN]);
    b.play(&mut desktop, &[]);
    a.play(&mut laptop, &[LOSS]);
    a.play(&mut desktop, &[]);
    assert_eq!([desktop.total(), laptop.total()], [score(5, 0), score(1, 1)]);
}

#[test]
fn any_backup_that_is_put_back_after_an_open_match_doubles_nothing() {
    for [first, second] in (0..16).map(|pair| [pair / 4, pair % 4]) {
        let mut account = Account::default();
        let mut server = Server::default();
        let mut backups = vec![server];
        for round in [WIN, LOSS, WIN] {
            server.play(&mut account, &[round]);
            backups.push(server);
        }
        for mut restored in [backups[first], backups[second]] {
            restored.seat(&mut account);
        }
        assert_eq!(account.total(), score(2, 1), "backup {first}, then {second}");
    }
}

#[test]
fn a_key_that_is_put_back_after_an_open_match_doubles_nothing() {
    let mut account = Account::default();
    let mut server = Server::default();
    server.play(&mut account, &[WIN, WIN]);
    server.seat(&mut account);
    server.key = 1;
    server.play(&mut account, &[LOSS]);
    server.key = 0;
    server.play(&mut account, &[]);
    assert_eq!(account.total(), score(2, 1));
}

#[test]
fn a_round_lost_while_away_arrives_whatever_was_played_elsewhere() {
    for last_id in 0..3 {
        let mut account = Account::default();
        let mut server = Server::default();
        server.seat(&mut account);
        server.store(LOSS);
        Server { key: 1, last_id, ..Server::default() }.play(&mut account, &[LOSS]);
        for _ in 0..2 {
            server.play(&mut account, &[]);
            assert_eq!(account.total(), score(0, 2));
        }
    }
}

#[test]
fn a_seat_that_is_taken_back_brings_its_round_though_the_server_has_lost_rounds() {
    let mut account = Account::default();
    Server::default().play(&mut account, &[LOSS, LOSS, WIN]);
    let run = Server::default().seat(&mut account);
    run.take_back(&mut account, LOSS).take_back(&mut account, Score::default());
    assert_eq!(account.total(), score(1, 3));
}

#[test]
fn a_server_that_was_too_slow_to_tell_the_rivalry_doubles_nothing() {
    let mut account = Account::default();
    let mut server = Server::default();
    server.play(&mut account, &[WIN, WIN]);
    Server { rivalry: Score::default(), ..server }.play(&mut account, &[WIN]);
    server.store(WIN);
    server.play(&mut account, &[]);
    assert_eq!(account.total(), score(3, 0));
}

#[test]
fn a_seat_that_is_taken_back_counts_each_round_once() {
    for opponent in [Opponent::Player(Fingerprint([9; 32])), Opponent::Guests] {
        let mut account = Account::default();
        let mut first = Server::default().seat(&mut Account::default());
        first.0.opponent = opponent;
        first.take_back(&mut account, Score::default());
        first.see(&mut account, WIN);
        let mut second = first.take_back(&mut account, LOSS);
        second.see(&mut account, WIN);
        // The first run was only suspended, and now reads the result that was on its way.
        first.see(&mut account, LOSS);
        second.0.is_over = true;
        second.take_back(&mut account, LOSS).take_back(&mut account, Score::default());
        assert_eq!(account.total(), score(2, 2), "{opponent:?}");
    }
}

#[test]
fn two_matches_at_once_against_one_opponent_both_count() {
    let mut account = Account::default();
    let mut server = Server::default();
    let mut runs = [server.seat(&mut account), server.seat(&mut account)];
    for index in [0, 1, 0] {
        server.store(WIN);
        runs[index].see(&mut account, WIN);
    }
    server.play(&mut account, &[]);
    assert_eq!(account.total(), score(3, 0));
}

#[test]
fn nothing_that_happens_to_servers_lowers_or_doubles_the_record() {
    for seed in 0..2_000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut account = Account::default();
        let mut played = Score::default();
        let mut servers = [0, 1].map(|key| Server { key, ..Server::default() });
        let mut backups = servers.map(|server| vec![server]);
        let mut has_lost_rounds = [false; 2];
        for new_key in 2..40 {
            let index = rng.usize(..2);
            let server = &mut servers[index];
            let backup = *rng.choice(&backups[index]).unwrap();
            let mishap = rng.u8(..9);
            has_lost_rounds[index] |= matches!(mishap, 0 | 1 | 3);
            match mishap {
                0 => *server = backup,
                1 => *server = Server { key: server.key, ..backup },
                2 => server.key = new_key,
                3 => server.rivalry = Score::default(),
                4 => {
                    server.seat(&mut account);
                    server.store(LOSS);
                    server.play(&mut account, &[]);
                    // Only a server that has lost rounds may fail to bring this one.
                    if !has_lost_rounds[index] || account.total() != played {
                        played = played.saturating_add(LOSS);
                    }
                }
                _ => {
                    let rounds = [WIN, LOSS, WIN].into_iter().filter(|_| rng.bool());
                    let rounds: Vec<_> = rounds.collect();
                    server.play(&mut account, &rounds);
                    played = rounds.into_iter().fold(played, Score::saturating_add);
                    backups[index].push(*server);
                }
            }
            assert_eq!(account.total(), played, "seed {seed}");
        }
    }
}
