//! Whether the shards in some files make up whole runs.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::Store;
use super::index::Run;
use super::record::Part;
use crate::run::Verdict;
use crate::text::listed;
use crate::{Error, Result, Setting};

impl Store {
    /// Confirms that, for each product and build, the shards in `stores` are of one split of one
    /// plan, and that all of them are there and have finished.
    ///
    /// # Errors
    /// If a shard is missing, unfinished or of another split, or a file's last record is cut short.
    pub fn check_shards(stores: &[Self]) -> Result<()> {
        // The merged file would not show that a record is lost, which may be a failure.
        if let Some(torn) = stores.iter().find(|store| store.log.is_torn) {
            return Err(Error::input("the run that wrote this file did not finish its last record")
                .with_help(format!("repeat that run, or finish it with {}", Setting::RunResume))
                .at(torn.log.place()));
        }
        let mut groups = BTreeMap::<_, Vec<(&Run, &Part)>>::new();
        for run in stores.iter().flat_map(|store| &store.index.runs) {
            if let Some(part) = &run.header.part {
                groups.entry(system(run)).or_default().push((run, part));
            }
        }
        if groups.is_empty() {
            return Ok(());
        }
        let mut finished = HashSet::new();
        for index in stores.iter().map(|store| &store.index) {
            let attempts = index.attempts.iter().filter(|attempt| attempt.verdict != Verdict::NotRun);
            finished.extend(attempts.map(|it| (system(index.run(it)), &*index.test(it).subject.id)));
        }
        for parts in groups.values() {
            check_split(parts)?;
            for (run, part) in parts {
                let left = part.tests.iter().filter(|&id| !finished.contains(&(system(run), &**id)));
                if left.clone().next().is_some() {
                    let (shard, description, left) = (part.shard, description(run), listed(left, 8));
                    return Err(Error::input(format!(
                        "shard {shard} of {description} has no result for {left}"
                    ))
                    .with_help(format!("finish it with {}", Setting::RunResume)));
                }
            }
        }
        Ok(())
    }
}

/// A plan gives each of its products a name of its own.
fn system(run: &Run) -> (&str, bool, Option<&str>) {
    (&run.header.build, run.header.simulated, run.header.name.as_deref())
}

fn description(run: &Run) -> String {
    let kind = if run.header.simulated { "simulated " } else { "" };
    format!("{kind}product {} in build `{}`", run.label(), run.header.build)
}

fn check_split(parts: &[(&Run, &Part)]) -> Result<()> {
    let (run, first) = parts[0];
    for (_, other) in parts {
        let of = if other.plan != first.plan {
            "plans"
        } else if other.shard.count != first.shard.count {
            "splits"
        } else {
            continue;
        };
        let (a, b, description) = (first.shard, other.shard, description(run));
        return Err(Error::input(format!("the shards {a} and {b} of {description} are from different {of}"))
            .with_help("run every shard with the same plan and the same N"));
    }
    let (present, count) = (BTreeSet::from_iter(parts.iter().map(|it| it.1.shard.index)), first.shard.count);
    if present.len() == count {
        return Ok(());
    }
    let missing =
        (1..=count).filter(|index| !present.contains(index)).map(|index| format!("{index}/{count}"));
    Err(Error::input(format!("{} lacks shard {}", description(run), listed(missing, 8)))
        .with_help("run what is missing, and name its file too"))
}
