//! The frames of parameters: all of them, or a T-wise set.

use std::collections::BTreeSet;
use std::sync::Arc;

use bitvec::vec::BitVec;
use hashbrown::{HashMap, HashSet};

use super::{Frame, Frames, Marking, NOT_APPLICABLE, Parameters};
use crate::features::covering::{Covering, Setting};
use crate::text::listed;
use crate::{Error, Limit, Limits, Location, Result, Warning};

/// The work for making a set smaller at effort 1.
const EFFORT: f64 = 1.5e8;

/// Which frames are wanted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FrameRequest {
    /// `None` for every frame.
    pub strength: Option<usize>,
    /// Frames that a T-wise set starts with.
    pub seed_rows: Vec<SeedRow>,
    /// Scales the work for making a T-wise set smaller.
    pub effort: f64,
    /// The seed of the random choices in a T-wise set.
    pub seed: u64,
}

impl Default for FrameRequest {
    fn default() -> Self {
        Self { strength: None, seed_rows: Vec::new(), effort: 1.0, seed: 0 }
    }
}

/// A frame, or part of one, by the names of parameters and values.
#[derive(Clone, Debug)]
pub struct SeedRow {
    pub(crate) cells: Vec<(String, String)>,
    pub(crate) location: Location,
}

/// The settings of a seed row, each with the position of the name that it uses.
type Seed = Vec<(Setting, usize)>;
type Row = Vec<usize>;

/// The position of `name`; if need be, as a spreadsheet would respell it, or in another letter case.
fn find<'a, T>(name: &str, mut items: impl Iterator<Item = (T, &'a Arc<str>)> + Clone) -> Option<T> {
    let loose = |text: &str| {
        let text = text.trim_matches('"').to_lowercase();
        text.parse::<f64>().map_or(text, |number| number.to_string())
    };
    let exact = items.clone().find(|(_, other)| ***other == *name);
    exact.or_else(|| items.find(|(_, other)| loose(other) == loose(name))).map(|found| found.0)
}

impl Parameters {
    pub fn frames(&self, request: &FrameRequest, limits: &Limits) -> Result<Frames> {
        let mut covering = self.covering(self.constraints.len());
        (covering.effort, covering.seed) = ((request.effort * EFFORT) as u64, request.seed);
        let mut warnings = Vec::new();
        let mut rows = match request.strength {
            None => {
                let rows = self.all_rows(&covering, limits)?;
                rows.into_iter().map(|row| (row, Seed::new())).collect()
            }
            Some(strength) => {
                let seeds = self.seeds(&request.seed_rows, &covering, &mut warnings, limits)?;
                self.cover(&covering, strength, seeds, limits)?
            }
        };
        if rows.is_empty() {
            return Err(self.void(limits)?);
        }
        warnings.extend(self.unused(&rows));
        self.open_results(&mut rows, &covering, limits)?;
        let categories = self.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        Ok(Frames { categories, frames: self.named(&rows), warnings })
    }

    fn all_rows(&self, covering: &Covering, limits: &Limits) -> Result<Vec<Row>> {
        let fitting = Limit::FrameChoices.most() / self.parameters.len().max(1);
        let most = Limit::Frames.most().min(fitting);
        covering.all_rows(most, limits)?.ok_or_else(|| Limit::Frames.reached_at(most))
    }

    fn is_negative(&self, (parameter, value): Setting) -> bool {
        self.parameters[parameter].values[value].is_negative
    }

    fn position(&self, name: &str) -> Option<usize> {
        find(name, self.parameters.iter().map(|parameter| &parameter.name).enumerate())
    }

    /// Seed rows may be older than the model, but those that have none of its parameters are the wrong file.
    fn check_headings(&self, rows: &[SeedRow]) -> Result<()> {
        let headings =
            || rows.iter().flat_map(|row| row.cells.iter().map(move |(heading, _)| (heading, row)));
        match headings().next() {
            Some((first, row)) if headings().all(|(heading, _)| self.position(heading).is_none()) => {
                let names = listed(self.parameters.iter().map(|parameter| &parameter.name), 6);
                Err(Error::input(format!(
                    "neither `{first}` nor any other heading of the seed rows is a parameter"
                ))
                .with_help(format!("start the file with a row of these names: {names}"))
                .at(row.location.clone()))
            }
            _ => Ok(()),
        }
    }

    /// The seed rows that fit, without the cells that do not.
    fn seeds(
        &self,
        rows: &[SeedRow],
        covering: &Covering,
        warnings: &mut Vec<Warning>,
        limits: &Limits,
    ) -> Result<Vec<Seed>> {
        self.check_headings(rows)?;
        let mut unknown = HashSet::new();
        let mut seeds = Vec::new();
        for row in rows {
            let mut warn = |message: String| warnings.push(Warning::new(message).at(row.location.clone()));
            let mut seed = Seed::new();
            for (heading, cell) in &row.cells {
                let Some(at) = self.position(heading) else {
                    if unknown.insert(heading) {
                        warn(format!("the column `{heading}` is left out: there is no such parameter"));
                    }
                    continue;
                };
                let values = self.parameters[at].values.iter().enumerate();
                let names = values.flat_map(|(value, own)| {
                    own.names.iter().enumerate().map(move |(alias, name)| (((at, value), alias), name))
                });
                // A negative value may be written without its prefix.
                let bare = || {
                    names.clone().find(|&((setting, _), name)| {
                        self.is_negative(setting) && name.chars().skip(1).eq(cell.chars())
                    })
                };
                match find(cell, names.clone()).or_else(|| bare().map(|found| found.0)) {
                    _ if self.parameters[at].is_result => {}
                    Some(setting) => seed.push(setting),
                    None => warn(format!("the cell `{cell}` is left out: `{heading}` has no such value")),
                }
            }
            seeds.push(seed);
        }
        let allowed = covering.allowed(&seeds.iter().map(settings).collect::<Vec<_>>(), limits)?;
        let broken = rows.iter().zip(&allowed).filter(|(_, is_allowed)| !**is_allowed);
        warnings.extend(broken.map(|(row, _)| {
            Warning::new("the row is left out: it breaks a constraint, or has two negative values")
                .at(row.location.clone())
        }));
        Ok(seeds
            .into_iter()
            .zip(allowed)
            .filter(|(seed, is_allowed)| *is_allowed && !seed.is_empty())
            .map(|kept| kept.0)
            .collect())
    }

    /// How many rows a T-wise set needs at least. Finding that out by trying takes long.
    fn fewest_rows(&self, strength: usize) -> usize {
        let has_own_strengths = self.parameters.iter().any(|parameter| parameter.strength.is_some());
        if !self.constraints.is_empty() || !self.submodels.is_empty() || has_own_strengths {
            return 0;
        }
        let inputs = self.parameters.iter().filter(|parameter| !parameter.is_result);
        let mut sizes =
            Vec::from_iter(inputs.map(|own| own.values.iter().filter(|value| !value.is_negative).count()));
        sizes.sort_unstable();
        sizes.into_iter().rev().take(strength).fold(1, usize::saturating_mul)
    }

    /// For each strength that a parameter asks for beyond the general one, all that ask for at least as much.
    fn stronger_groups(&self, general: usize) -> Vec<(Vec<usize>, usize)> {
        let strengths: BTreeSet<_> =
            self.parameters.iter().filter_map(|parameter| parameter.strength).collect();
        let group = |&strength: &usize| {
            let asks = |&at: &usize| self.parameters[at].strength >= Some(strength);
            ((0..self.parameters.len()).filter(asks).collect(), strength)
        };
        strengths.range(general + 1..).map(group).collect()
    }

    /// Rows with no negative value for all that they can hold, then rows with one for the rest.
    fn cover(
        &self,
        base: &Covering,
        strength: usize,
        seeds: Vec<Seed>,
        limits: &Limits,
    ) -> Result<Vec<(Row, Seed)>> {
        let inputs = self.parameters.iter().filter(|parameter| !parameter.is_result).count();
        let strength = strength.min(inputs.max(1));
        Limit::Rows.check(self.fewest_rows(strength))?;
        let mut base = base.clone();
        let (stronger, weaker): (Vec<_>, Vec<_>) = self
            .submodels
            .iter()
            .filter(|submodel| submodel.strength != strength)
            .partition(|submodel| submodel.strength > strength);
        base.groups = stronger.iter().map(|submodel| (submodel.members.clone(), submodel.strength)).collect();
        base.groups.extend(self.stronger_groups(strength));
        let has_weaker = !weaker.is_empty()
            || self.parameters.iter().any(|parameter| parameter.strength.is_some_and(|own| own < strength));
        let weights = self
            .parameters
            .iter()
            .map(|parameter| parameter.values.iter().map(|value| value.weight).collect::<Vec<_>>());
        base.weights =
            weights.enumerate().filter(|(_, weights)| weights.iter().any(|&weight| weight != 1)).collect();
        let is_wanted = |settings: &[Setting]| {
            let inside =
                |members: &[usize]| settings.iter().filter(|setting| members.contains(&setting.0)).count();
            let is_spared = weaker.iter().any(|submodel| inside(&submodel.members) > submodel.strength)
                || settings.iter().any(|setting| {
                    self.parameters[setting.0].strength.is_some_and(|own| own < settings.len())
                });
            let is_asked_for = || {
                self.submodels.iter().any(|submodel| {
                    inside(&submodel.members) == settings.len() && submodel.strength >= settings.len()
                })
            };
            settings.iter().all(|setting| !self.parameters[setting.0].is_result)
                && (!is_spared || is_asked_for())
        };
        // With few other parameters, no interaction of full strength would bring these along.
        base.groups.extend(weaker.iter().map(|submodel| (submodel.members.clone(), submodel.strength)));
        if has_weaker {
            base.groups.extend((1..strength).map(|lower| ((0..self.parameters.len()).collect(), lower)));
        }

        let negatives: Vec<_> = self
            .settings()
            .map(|(setting, _)| setting)
            .filter(|&setting| self.is_negative(setting))
            .collect();
        base.effort /= 1 + u64::from(!negatives.is_empty()) + u64::from(has_weaker);
        let mut positive = base.clone();
        for &setting in negatives.iter() {
            positive.forbid([setting]);
        }
        let allowed = positive.allowed(&seeds.iter().map(settings).collect::<Vec<_>>(), limits)?;
        let (plain, others): (Vec<_>, Vec<_>) = seeds.into_iter().zip(allowed).partition(|seed| seed.1);
        let run = |mut covering: Covering<'_>, seeds: &[(Seed, bool)]| -> Result<Vec<(Row, Seed)>> {
            covering.seeds = seeds.iter().map(|seed| settings(&seed.0)).collect();
            let rows = if strength >= self.parameters.len() && covering.filter.is_none() && seeds.is_empty() {
                self.all_rows(&covering, limits)?
            } else {
                covering.rows(strength, limits)?
            };
            let seeds = seeds.iter().map(|seed| seed.0.clone()).chain(std::iter::repeat_with(Seed::new));
            Ok(rows.into_iter().zip(seeds).collect())
        };
        let is_filtered = has_weaker || inputs < self.parameters.len();
        let mut rows =
            run(Covering { filter: is_filtered.then_some(&is_wanted), ..positive.clone() }, &plain)?;
        // A weaker submodel is there to save rows. Where it saves none, nothing need be spared.
        if has_weaker
            && let Ok(full) = run(positive, &plain)
            && full.len() <= rows.len()
        {
            rows = full;
        }
        if negatives.is_empty() {
            return Ok(rows);
        }

        let mut columns: HashMap<Setting, BitVec> = HashMap::new();
        for (at, (row, _)) in rows.iter().enumerate() {
            for setting in row.iter().copied().enumerate() {
                columns.entry(setting).or_insert_with(|| BitVec::repeat(false, rows.len())).set(at, true);
            }
        }
        let is_covered = |settings: &[Setting]| {
            let has = |at, setting| columns.get(setting).is_some_and(|column: &BitVec| column[at]);
            let is_positive = settings.iter().all(|&setting| !self.is_negative(setting));
            is_positive
                && columns.get(&settings[0]).is_some_and(|first| {
                    first.iter_ones().any(|at| settings.iter().all(|setting| has(at, setting)))
                })
        };
        let is_left = |settings: &[Setting]| is_wanted(settings) && !is_covered(settings);
        let clause = negatives.iter().map(|&setting| base.is(setting)).collect();
        base.cnf.clauses.push(clause);
        let rest = run(Covering { filter: Some(&is_left), ..base }, &others)?;
        rows.extend(rest);
        Ok(rows)
    }

    /// The error that names the first constraint after which no frame is left.
    fn void(&self, limits: &Limits) -> Result<Error> {
        let (mut low, mut high) = (0, self.constraints.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.covering(middle).allowed(&[Vec::new()], limits)?[0] {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(match low.checked_sub(1).and_then(|last| self.constraints[last].1.clone()) {
            Some(place) => Error::input("no frame satisfies the constraints up to this one")
                .with_help("relax it, or one before it")
                .at(place),
            None => Error::input("every frame would have two negative values")
                .with_help("give each parameter a valid value"),
        })
    }

    fn unused(&self, rows: &[(Row, Seed)]) -> Option<Warning> {
        let used: HashSet<Setting> =
            rows.iter().flat_map(|(row, _)| row.iter().copied().enumerate()).collect();
        let unused = self.settings().filter(|(setting, value)| {
            !used.contains(setting)
                && &*value.names[0] != NOT_APPLICABLE
                && !self.parameters[setting.0].is_result
        });
        let names = listed(
            unused.map(|((at, _), value)| format!("{} = {}", self.parameters[at].name, value.names[0])),
            12,
        );
        (!names.is_empty()).then(|| Warning::new(format!("the constraints leave no frame with {names}")))
    }

    /// Puts a value that there is not in place of each result that the inputs leave open.
    fn open_results(&self, rows: &mut Vec<(Row, Seed)>, covering: &Covering, limits: &Limits) -> Result<()> {
        let is_result = |at: usize| self.parameters[at].is_result;
        let results =
            Vec::from_iter(self.settings().map(|(setting, _)| setting).filter(|own| is_result(own.0)));
        if results.is_empty() {
            return Ok(());
        }
        let inputs =
            |row: &Row| Vec::from_iter(row.iter().copied().enumerate().filter(|own| !is_result(own.0)));
        let mut seen = HashSet::new();
        rows.retain(|(row, _)| seen.insert(inputs(row)));
        // Asking about all rows at once would take their memory for each value of a result.
        for rows in rows.chunks_mut(Limit::Rows.most().div_ceil(results.len())) {
            let asked =
                rows.iter().flat_map(|(row, _)| results.iter().map(|&own| [inputs(row), vec![own]].concat()));
            let allowed = covering.allowed(&Vec::from_iter(asked), limits)?;
            for ((row, _), allowed) in rows.iter_mut().zip(allowed.chunks(results.len())) {
                for (&(at, value), _) in results.iter().zip(allowed).filter(|(_, is_allowed)| **is_allowed) {
                    if row[at] != value {
                        row[at] = self.parameters[at].values.len();
                    }
                }
            }
        }
        Ok(())
    }

    /// A value's names take turns, except where a seed row names one.
    fn named(&self, rows: &[(Row, Seed)]) -> Vec<Frame> {
        let mut turns: Vec<_> =
            self.parameters.iter().map(|parameter| vec![0; parameter.values.len()]).collect();
        let frame = |(row, seed): &(Row, Seed)| {
            let mut marking = None;
            let name = |(at, index): Setting| {
                let Some(value) = self.parameters[at].values.get(index) else { return Some("?".into()) };
                marking = marking.or(value.is_negative.then_some(Marking::Error));
                let turn =
                    seed.iter().find(|cell| cell.0 == (at, index)).map_or(turns[at][index], |cell| cell.1);
                turns[at][index] = (turn + 1) % value.names.len();
                Some(value.names[turn].clone())
            };
            Frame { choices: row.iter().copied().enumerate().map(name).collect(), marking }
        };
        rows.iter().map(frame).collect()
    }
}

fn settings(seed: &Seed) -> Vec<Setting> {
    seed.iter().map(|cell| cell.0).collect()
}
