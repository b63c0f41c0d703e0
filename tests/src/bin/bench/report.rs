//! Figures on stdout, and progress on stderr.

use std::{
    fmt::Display,
    io::{self, Write},
};

use anyhow::{Context, Result};
use serde_json::{Map, Value};

#[derive(Default)]
pub(crate) struct Report(Vec<(String, f64)>);

impl Report {
    pub(crate) fn add(&mut self, name: impl Into<String>, figure: f64) {
        self.0.push((name.into(), figure));
    }

    pub(crate) fn get(&self, name: &str) -> Result<f64> {
        Ok(self.0.iter().find(|(known, _)| known == name).with_context(|| format!("no {name}"))?.1)
    }

    pub(crate) fn figures(self) -> Vec<(String, f64)> {
        self.0
    }

    pub(crate) fn print(self, json: bool) -> Result<()> {
        let rounded =
            self.0.into_iter().map(|(name, figure)| (name, (figure * 100.0).round() / 100.0));
        let mut out = io::stdout();
        if json {
            let object: Map<_, _> = rounded.map(|(name, figure)| (name, figure.into())).collect();
            return Ok(writeln!(out, "{}", Value::from(object))?);
        }
        for (name, figure) in rounded {
            writeln!(out, "{name:<44}{figure:>12}")?;
        }
        Ok(())
    }
}

pub(crate) fn progress(step: impl Display) {
    let _ = writeln!(io::stderr(), "{step}");
}
