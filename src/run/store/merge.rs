//! Joining files of results. A run only ever grows, so of two copies of it one is the start of the other.

use hashbrown::HashMap;

use super::Store;
use super::index::{Attempt, Index};
use super::log::Batch;
use super::record::{Record, RunHeader};
use crate::{Error, Location, Result};

impl Store {
    /// Adds the attempts of `others` that this store lacks, all or none, and says how many those were.
    ///
    /// # Errors
    /// If the file cannot be written, or two stores disagree about a run.
    pub fn merge(&mut self, others: &[Self]) -> Result<usize> {
        let mut added = 0;
        self.append(|own| {
            let (mut known, mut batch) = (Known::default(), Batch::default());
            known.add(own, |_| {})?;
            for other in others {
                let push = |record: Record| {
                    if record.header.is_none() {
                        added += 1;
                    }
                    batch.push(&record);
                };
                known.add(&other.index, push).map_err(|error| error.at(Location::whole(other.log.name())))?;
            }
            batch.is_atomic = true;
            Ok(batch)
        })?;
        Ok(added)
    }
}

/// The longest copy of each run so far, by its id.
#[derive(Default)]
struct Known<'a>(HashMap<&'a str, (&'a RunHeader, Vec<Line<'a>>)>);

type Line<'a> = (&'a Index, &'a Attempt);

impl<'a> Known<'a> {
    /// Hands the records of `index` that are `new` on, and knows them from then on.
    fn add(&mut self, index: &'a Index, mut new: impl FnMut(Record)) -> Result<()> {
        for run in &index.runs {
            let (header, _) = self.0.entry(&run.id).or_insert_with(|| {
                new(Record::of_run(&run.id, run.time, run.header.clone()));
                (&run.header, Vec::new())
            });
            if **header != run.header {
                return Err(disagreement(&run.id));
            }
        }
        let mut counts = vec![0; index.runs.len()];
        for attempt in &index.attempts {
            let id = &*index.run(attempt).id;
            let (_, lines) = self.0.get_mut(id).expect("each run was added above");
            match lines.get(counts[attempt.run]) {
                Some(&known) if !is_same(known, (index, attempt)) => return Err(disagreement(id)),
                Some(_) => {}
                None => {
                    lines.push((index, attempt));
                    new(index.record(attempt));
                }
            }
            counts[attempt.run] += 1;
        }
        Ok(())
    }
}

fn is_same(one: Line, other: Line) -> bool {
    let [one, other] = [one, other].map(|(index, attempt)| {
        let Record { time, verdict, test, message, steps, origin, .. } = index.record(attempt);
        (time, verdict, test.map(|test| test.get()), message, steps, origin)
    });
    one == other
}

fn disagreement(run: &str) -> Error {
    Error::input(format!("the files disagree about the run `{run}`"))
        .with_help("one of them was rewritten: restore it, or leave it out")
}
