//! Projection, substitution and renaming.

use hashbrown::HashMap;

use super::{Bdd, Manager, Var};
use crate::Result;

/// What becomes of a variable.
#[derive(Clone, Copy)]
enum Fate {
    Becomes(Var),
    Fixed(bool),
    Quantified,
}

impl Manager {
    /// `f` with the `dropped` variables existentially quantified.
    pub fn exists(&mut self, f: Bdd, dropped: impl Fn(Var) -> bool) -> Result<Bdd> {
        let fate = |var| if dropped(var) { Fate::Quantified } else { Fate::Becomes(var) };
        self.rewrite(f, &fate, &mut HashMap::new())
    }

    /// `f` with some variables fixed.
    pub fn restrict(&mut self, f: Bdd, value: impl Fn(Var) -> Option<bool>) -> Result<Bdd> {
        self.rewrite(f, &|var| value(var).map_or(Fate::Becomes(var), Fate::Fixed), &mut HashMap::new())
    }

    /// `f` with its variables renamed.
    pub fn rename(&mut self, f: Bdd, renamed: impl Fn(Var) -> Var) -> Result<Bdd> {
        self.rewrite(f, &|var| Fate::Becomes(renamed(var)), &mut HashMap::new())
    }

    fn rewrite(&mut self, f: Bdd, fate: &dyn Fn(Var) -> Fate, done: &mut HashMap<Bdd, Bdd>) -> Result<Bdd> {
        if let Some(&result) = done.get(&f) {
            return Ok(result);
        }
        if f.is_constant() {
            return Ok(f);
        }
        self.step()?;
        let (low, high) = self.branches(f, self.top(f));
        let result = match fate(self.top(f)) {
            Fate::Fixed(value) => self.rewrite(if value { high } else { low }, fate, done)?,
            Fate::Quantified => {
                let low = self.rewrite(low, fate, done)?;
                let high = if low == Bdd::TRUE { low } else { self.rewrite(high, fate, done)? };
                self.or(low, high)?
            }
            Fate::Becomes(var) => {
                let (low, high) = (self.rewrite(low, fate, done)?, self.rewrite(high, fate, done)?);
                if var < self.top(low).min(self.top(high)) {
                    self.node(var, low, high)?
                } else {
                    let test = self.literal(var, true)?;
                    self.choice(test, high, low)?
                }
            }
        };
        done.insert(f, result);
        Ok(result)
    }
}
