//! What `refam run` prints while it runs: each outcome that needs a look, and each product's totals.

use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

use crate::Result;
use crate::cli::context::Context;
use crate::features::Product;
use crate::run::{Outcome, ProductRun, Tally, Verdict};

/// Prints one product's outcomes, and on a terminal a line that counts them.
pub(super) struct Progress<'a> {
    context: &'a Context,
    /// The product's name, if there are several.
    prefix: String,
    verdicts: Vec<Verdict>,
    drawn: Instant,
    printed: Result<()>,
}

impl<'a> Progress<'a> {
    pub fn new(context: &'a Context, product: Option<&Product>) -> Self {
        let prefix = product.and_then(Product::name).map(|name| format!("{name}: ")).unwrap_or_default();
        Self { context, prefix, verdicts: Vec::new(), drawn: Instant::now(), printed: Ok(()) }
    }

    pub fn add(&mut self, outcome: &Outcome) {
        self.verdicts.push(outcome.verdict);
        let needs_a_look = match outcome.verdict {
            Verdict::Passed => outcome.attempts.is_some(),
            verdict => verdict != Verdict::NotRun,
        };
        if needs_a_look && !self.context.options.json {
            let printed = self.context.write(None, format!("{}{outcome}\n", self.prefix));
            self.printed = self.printed.clone().and(printed);
        }
        if self.drawn.elapsed() > Duration::from_millis(200) && std::io::stderr().is_terminal() {
            let tally: Tally = self.verdicts.iter().copied().collect();
            let _ = write!(std::io::stderr(), "\r\x1b[K{}{tally}", self.prefix);
            (self.context.shared().shows_progress, self.drawn) = (true, Instant::now());
        }
    }

    pub fn finish(self, run: &ProductRun) -> Result<()> {
        self.printed?;
        if self.context.options.json { Ok(()) } else { self.context.write(None, run.to_string()) }
    }
}
