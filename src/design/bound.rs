//! Fixed limits on what grows faster than its input. `docs/limits.md` lists them.

use crate::text::grouped;
use crate::{Error, Result};

pub(crate) struct Bound {
    /// What `limit.name` calls it.
    pub name: &'static str,
    pub most: usize,
    /// What is counted, in the plural.
    pub unit: &'static str,
    pub help: &'static str,
}

impl Bound {
    pub fn check(&self, count: usize) -> Result<()> {
        if count <= self.most { Ok(()) } else { Err(self.reached()) }
    }

    /// Adds `more` to what is `spent`, and checks the sum.
    pub fn spend(&self, spent: &mut usize, more: usize) -> Result<()> {
        *spent = spent.saturating_add(more);
        self.check(*spent)
    }

    pub fn reached(&self) -> Error {
        let message = format!("reached the limit of {} {}", grouped(self.most), self.unit);
        Error::limit(self.name, message).with_help(self.help)
    }
}
