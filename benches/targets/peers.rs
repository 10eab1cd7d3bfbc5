//! SPIN and Storm on the same models as refam. `peers.py` translates a model, and runs them.

use std::fmt;
use std::process::Command;

use serde::Deserialize;

use crate::bench::{Bench, Measure, REFAM};

/// What a peer has found, and in how many CPU seconds, unless it ran out of time or memory.
#[derive(Debug, Deserialize)]
pub struct Outcome {
    seconds: Option<f64>,
    timeout: f64,
    /// How many products SPIN was given, and how many there are.
    products: Option<f64>,
    of: Option<f64>,
    pub states: Option<u128>,
    /// By property: how many of those products break it.
    pub failing: Option<Vec<u64>>,
}

/// Runs `peers.py` with a `job` and its `options`. Storm is installed from PyPI the first time.
pub fn peer(bench: &Bench, job: &str, model: &str, options: &[&str]) -> Outcome {
    let install = "[ -e venv/installed ] || { python3 -m venv venv && venv/bin/pip install -q stormpy && touch venv/installed; }";
    assert!(Command::new("sh").args(["-c", install]).current_dir(&bench.folder).status().unwrap().success());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/targets/peers.py");
    let mut python = Command::new(bench.folder.join("venv/bin/python"));
    let output = python
        .args(["-B", script, job, REFAM, model])
        .args(options)
        .current_dir(&bench.folder)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

impl Outcome {
    /// The time for all products, scaled up from a sample if need be.
    fn scaled_seconds(&self) -> Option<f64> {
        Some(self.seconds? * self.of.zip(self.products).map_or(1.0, |(all, sample)| all / sample))
    }

    /// Its time, and how many times that of refam's `own` run it is.
    pub fn beside(&self, own: &Measure) -> String {
        // GNU time counts hundredths of a second.
        let ratio = self.scaled_seconds().map(|seconds| seconds / own.cpu_seconds.max(own.seconds));
        ratio.map_or(self.to_string(), |ratio| format!("{self}, {ratio:.1} times refam's"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(seconds) = self.scaled_seconds() else {
            return write!(f, "no answer within {} s, or out of memory", self.timeout);
        };
        write!(f, "{seconds:.2} CPU s")?;
        match self.products.zip(self.of) {
            Some((sample, all)) if sample < all => write!(f, " (scaled from {sample} of {all} products)"),
            _ => Ok(()),
        }
    }
}
