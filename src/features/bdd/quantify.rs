//! Projection, substitution and renaming.

use hashbrown::HashMap;

use super::{Bdd, Manager, Var};
use crate::Result;

/// What becomes of a variable.
#[derive(Clone, Copy)]
enum Substitution {
    Renamed(Var),
    Fixed(bool),
    Quantified,
}

impl Manager {
    /// `f` with the `dropped` variables existentially quantified.
    pub fn exists(&mut self, f: Bdd, dropped: impl Fn(Var) -> bool) -> Result<Bdd> {
        let substitution =
            |var| if dropped(var) { Substitution::Quantified } else { Substitution::Renamed(var) };
        self.rewrite(f, &substitution, &mut HashMap::new())
    }

    /// `f` with some variables fixed.
    pub fn restrict(&mut self, f: Bdd, value: impl Fn(Var) -> Option<bool>) -> Result<Bdd> {
        self.rewrite(
            f,
            &|var| value(var).map_or(Substitution::Renamed(var), Substitution::Fixed),
            &mut HashMap::new(),
        )
    }

    /// `f` with its variables renamed.
    pub fn rename(&mut self, f: Bdd, renamed: impl Fn(Var) -> Var) -> Result<Bdd> {
        self.rewrite(f, &|var| Substitution::Renamed(renamed(var)), &mut HashMap::new())
    }

    fn rewrite(
        &mut self,
        f: Bdd,
        substitution: &dyn Fn(Var) -> Substitution,
        done: &mut HashMap<Bdd, Bdd>,
    ) -> Result<Bdd> {
        if let Some(&result) = done.get(&f) {
            return Ok(result);
        }
        if f.is_constant() {
            return Ok(f);
        }
        self.step()?;
        let (low, high) = self.branches(f, self.top(f));
        let result = match substitution(self.top(f)) {
            Substitution::Fixed(value) => self.rewrite(if value { high } else { low }, substitution, done)?,
            Substitution::Quantified => {
                let low = self.rewrite(low, substitution, done)?;
                let high = if low == Bdd::TRUE { low } else { self.rewrite(high, substitution, done)? };
                self.or(low, high)?
            }
            Substitution::Renamed(var) => {
                let (low, high) =
                    (self.rewrite(low, substitution, done)?, self.rewrite(high, substitution, done)?);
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
