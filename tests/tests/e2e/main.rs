//! End-to-end tests: the real programs, on loopback, each with a data folder of its own.
#![cfg(test)]

mod bad_clients;
mod bad_servers;
mod online;
mod plain;
mod support;
