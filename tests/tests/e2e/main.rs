//! End-to-end tests: the real programs, on loopback, each with a data folder of its own.
#![cfg(test)]

mod bad_clients;
mod bad_servers;
mod offline;
mod online;
mod plain;
#[cfg(unix)]
mod screen;
mod support;
