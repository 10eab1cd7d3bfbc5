//! The matrix of requirements as text and as JSON.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{
    Evidence, EvidenceKind, RequirementMatrix, RequirementRow, RequirementStatus, Untested, badness,
};
use crate::answer::{aligned, column_widths, first_lines, joined};
use crate::run::Verdict;
use crate::run::answer::fit_as_columns;
use crate::text::{grouped, listed};

/// How many products a line names.
const PRODUCTS_SHOWN: usize = 8;

impl fmt::Display for RequirementStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Failed => "failed",
            Self::Error => "error",
            Self::Inconclusive => "inconclusive",
            Self::Untested => "no test",
            Self::NotRun => "not run",
            Self::Partial => "passed in part",
            Self::Reused => "reused",
            Self::Passed => "passed",
        })
    }
}

impl EvidenceKind {
    const ALL: [Self; 2] = [Self::Test, Self::Property];

    /// The key under which JSON lists evidence of this kind.
    fn key(self) -> &'static str {
        match self {
            Self::Test => "tests",
            Self::Property => "properties",
        }
    }
}

impl Evidence {
    /// Its id, and its kind unless it is a test.
    pub(crate) fn title(&self) -> String {
        match self.kind {
            EvidenceKind::Test => self.id.to_string(),
            EvidenceKind::Property => format!("property {}", self.id),
        }
    }

    /// The worst of its verdicts.
    pub(crate) fn verdict(&self) -> Verdict {
        let verdicts = self.results.iter().map(|&(_, verdict)| verdict);
        verdicts.max_by_key(|&verdict| badness(verdict)).unwrap_or(Verdict::NotRun)
    }
}

impl RequirementRow {
    /// Its evidence, the worst first.
    pub(crate) fn worst_first(&self) -> Vec<&Evidence> {
        let mut evidence = Vec::from_iter(&self.evidence);
        evidence.sort_by_cached_key(|evidence| Reverse(badness(evidence.verdict())));
        evidence
    }

    /// Its status on one product, and all that this rests on.
    pub(crate) fn account_on(&self, product: usize) -> String {
        let Some(status) = self.status_on(product) else { return "not in this product".into() };
        let results =
            self.results_on(product).map(|(evidence, verdict)| format!("{} {verdict}", evidence.title()));
        let gaps = self.untested_on(product).map(|untested| format!("no test covers {}", untested.item));
        format!("{status}: {}", Vec::from_iter(results.chain(gaps)).join("; "))
    }
}

impl RequirementMatrix {
    /// How many requirements have each status, the best first.
    pub(crate) fn summary(&self) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        for row in &self.rows {
            *counts.entry(row.status()).or_default() += 1;
        }
        let words = |(status, count): (RequirementStatus, usize)| match status {
            RequirementStatus::Untested => format!("{} with no test", grouped(count)),
            RequirementStatus::Error => format!("{} with an error", grouped(count)),
            RequirementStatus::Reused => format!("{} passed with reuse", grouped(count)),
            _ => format!("{} {status}", grouped(count)),
        };
        Vec::from_iter(counts.into_iter().rev().map(words)).join(", ")
    }

    /// Such as `failed on basic; passed on deluxe, office`.
    pub(crate) fn results_in_words(&self, evidence: &Evidence) -> String {
        if evidence.results.is_empty() {
            return "not run: it is for other products".into();
        }
        let mut results = evidence.results.clone();
        results.sort_by_key(|&(_, verdict)| Reverse(badness(verdict)));
        let words = |alike: &[(usize, Verdict)]| {
            format!("{}{}", alike[0].1, self.on(alike.iter().map(|result| result.0)))
        };
        Vec::from_iter(results.chunk_by(|a, b| a.1 == b.1).map(words)).join("; ")
    }

    /// The words that go before the item of `untested`.
    pub(crate) fn gap_in_words(&self, untested: &Untested) -> String {
        match &untested.products[..] {
            [] => "only other products have".into(),
            products => format!("no test{} covers", self.on(products.iter().copied())),
        }
    }

    /// Whether its one product is that of a model without features, and has no name.
    fn is_plain(&self) -> bool {
        matches!(&self.products[..], [(name, _)] if name == "{}")
    }

    fn name(&self, product: usize) -> &str {
        &self.products[product].0
    }

    fn on(&self, products: impl Iterator<Item = usize>) -> String {
        let names = listed(products.map(|product| self.name(product)), PRODUCTS_SHOWN);
        if self.is_plain() { String::new() } else { format!(" on {names}") }
    }

    /// Requirements by products, if there are few enough of those.
    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns =
            if fit_as_columns(&self.products) && !self.is_plain() { self.products.len() } else { 0 };
        let headings =
            ["requirement", "in all"].into_iter().chain((0..columns).map(|product| self.name(product)));
        let mut rows = vec![Vec::from_iter(headings.map(String::from))];
        for row in &self.rows {
            let cells =
                (0..columns).map(|product| row.status_on(product).map_or("-".into(), |it| it.to_string()));
            rows.push([row.id.to_string(), row.status().to_string()].into_iter().chain(cells).collect());
        }
        f.write_str(&aligned(&rows, &column_widths(&rows, 2)))
    }

    fn row_json(&self, row: &RequirementRow) -> Value {
        let mut keys = json!(joined(json!({"id": row.id, "status": row.status()}), row.tally()));
        let product = |at| Some(json!({"name": self.name(at), "status": row.status_on(at)?}));
        keys["products"] = (0..self.products.len()).filter_map(product).collect();
        let result = |&(product, verdict): &(usize, Verdict)| json!({"product_name": self.name(product), "verdict": verdict});
        for kind in EvidenceKind::ALL {
            let own = row.evidence.iter().filter(|evidence| evidence.kind == kind);
            keys[kind.key()] = own
                .map(|it| json!({"id": it.id, "results": Value::from_iter(it.results.iter().map(result))}))
                .collect();
        }
        let gap = |Untested { item, products }: &Untested| json!({"item": item, "products": Value::from_iter(products.iter().map(|&at| self.name(at)))});
        keys["untested"] = row.untested.iter().map(gap).collect();
        keys
    }
}

impl fmt::Display for RequirementMatrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_table(f)?;
        for row in &self.rows {
            let results = row
                .worst_first()
                .into_iter()
                .map(|it| format!("{}  {}", it.title(), self.results_in_words(it)));
            let gaps = row.untested.iter().map(|it| format!("{} {}", self.gap_in_words(it), it.item));
            write!(
                f,
                "\n{}: {}\n{}{}",
                row.id,
                row.status(),
                first_lines("  ", results),
                first_lines("  ", gaps)
            )?;
        }
        writeln!(f, "\nRequirements: {}", self.summary())
    }
}

/// A list with an object for each requirement.
impl Serialize for RequirementMatrix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows.iter().map(|row| self.row_json(row)))
    }
}
