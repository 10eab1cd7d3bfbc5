//! The answers for the shards of a check, which are read back to be merged.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::features::Expr;
use crate::files::read_text;
use crate::formats::syntax::json::document;
use crate::refine::{Check, FamilyVerdict};
use crate::suite::digest::{Digest, of_features, of_model};
use crate::text::listed;
use crate::{Error, Inconclusive, Location, Result, Setting, Shard};

/// What an answer says of the shard that it is about.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Stamp {
    part: Shard,
    /// Of all that the split and the verdict depend on.
    digest: String,
}

impl Stamp {
    pub fn new(check: &Check, part: Shard) -> Self {
        Self { part, digest: digest(check) }
    }
}

/// The verdict on one shard of a check. [`Check::merge_files`] reads its JSON back.
#[derive(Clone, Debug, Serialize)]
pub struct ShardVerdict {
    /// The verdict on the shard's products.
    #[serde(flatten)]
    pub verdict: FamilyVerdict,
    shard: Stamp,
}

impl fmt::Display for ShardVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shard {}: {}", self.shard.part, self.verdict)
    }
}

impl Check<'_> {
    /// Checks one shard of the products.
    ///
    /// # Errors
    /// As [`Check::run`].
    pub fn run_shard(&self, part: Shard) -> Result<ShardVerdict> {
        Ok(ShardVerdict { verdict: self.clone().shard(part).run()?, shard: Stamp::new(self, part) })
    }

    /// The verdict of one run, from the JSON documents of all its shards.
    ///
    /// # Errors
    /// Unless the files hold each shard of this check once, and as [`Check::merge`].
    pub fn merge_files(&self, paths: &[PathBuf]) -> Result<FamilyVerdict> {
        let (failing, cut_short) = read(paths, self)?;
        self.merge_found(failing, cut_short)
    }
}

#[derive(Deserialize)]
struct Answer {
    shard: Option<Stamp>,
    failing_when: Option<String>,
    complete: Option<bool>,
    limit: Option<Limit>,
}

#[derive(Deserialize)]
struct Limit {
    message: String,
}

fn digest(check: &Check) -> String {
    let mut digest = Digest::default();
    digest.texts([env!("CARGO_PKG_VERSION"), check.relation.name(), &check.scope.condition().to_string()]);
    digest.number(check.equivalence.into());
    digest.texts(check.models.map(of_model));
    digest.texts(check.features().map(of_features));
    check.scope.products().unwrap_or_default().iter().for_each(|product| digest.texts(product.features()));
    digest.finish()
}

/// The products that fail in each shard of `check`, and a limit that cut one of them short.
/// Fails unless the files hold each shard once.
fn read(paths: &[PathBuf], check: &Check) -> Result<(Vec<Expr>, Option<Error>)> {
    let mut cut_short = None;
    let (wanted, mut parts) = (digest(check), Vec::<(Shard, Expr)>::new());
    for path in paths {
        let name = path.display().to_string();
        let refuse = |why: &str, help: &str| Error::input(why).with_help(help).at(Location::whole(&*name));
        let answer = document(&name, &read_text(path)?, "shard's answer")?;
        let Answer { shard: Some(Stamp { part, digest }), failing_when: Some(when), complete, limit } =
            answer
        else {
            return Err(refuse(
                "this holds no verdict on a shard",
                &format!("run {} until it gives one", Setting::CheckShard),
            ));
        };
        if digest != wanted {
            let help = format!(
                "give the shards and {} the same models and options, with the same version of refam",
                Setting::Merge
            );
            return Err(refuse("this shard is of another check", &help));
        }
        if let Some((other, _)) = parts.iter().find(|(other, _)| other.count != part.count || *other == part)
        {
            return Err(refuse(
                &format!("shard {part} does not go with shard {other}"),
                "name each shard of one split once",
            ));
        }
        if complete == Some(false) {
            let reached = limit.map_or("reached a limit".into(), |limit| limit.message);
            cut_short.get_or_insert(Error::inconclusive(
                Inconclusive::Shard,
                format!("{reached} in shard {part}"),
            ));
        }
        parts.push((part, when.parse().map_err(|error: Error| error.at(Location::whole(&*name)))?));
    }
    let count = parts.first().map_or(1, |part| part.0.count);
    let missing: Vec<_> =
        (1..=count).filter(|&index| parts.iter().all(|part| part.0.index != index)).collect();
    if !missing.is_empty() {
        let message = format!("of {count} shards, these are missing: {}", listed(missing, 20));
        return Err(Error::input(message).with_help("run them, and name their files too"));
    }
    Ok((parts.into_iter().map(|part| part.1).collect(), cut_short))
}
