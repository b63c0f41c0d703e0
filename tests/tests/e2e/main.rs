//! End-to-end tests: the real programs, on loopback, each with a data folder of its own.
#![cfg(test)]

mod bad_clients;
mod bad_servers;
mod crowds;
mod keys;
mod offline;
mod online;
mod plain;
mod resuming;
mod rooms;
#[cfg(unix)]
mod screen;
mod support;
