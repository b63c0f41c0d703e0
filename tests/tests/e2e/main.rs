//! End-to-end tests: the real programs, on loopback, each with a data folder of its own.
#![cfg(test)]

mod bad_clients;
mod bad_servers;
#[cfg(target_os = "linux")]
mod bench;
mod crowds;
mod files;
mod guests;
mod hosts;
mod keys;
#[cfg(unix)]
mod kills;
mod lobby;
mod nearby;
mod offline;
mod online;
#[cfg(unix)]
mod openssh;
mod operator;
mod plain;
mod record;
mod relay;
#[cfg(unix)]
mod restarts;
mod resuming;
mod rooms;
mod scores;
#[cfg(unix)]
mod screen;
#[cfg(unix)]
mod seats;
mod ssh;
mod ssh_outages;
#[cfg(unix)]
mod store_faults;
mod support;
mod tournament;
mod versions;
