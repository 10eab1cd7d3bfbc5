//! What an analyst adds to a step or a branch: AQUABUS's probabilities, costs and data classes.

use hashbrown::{HashMap, HashSet};

use crate::features::Expr;

#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {
    /// The products that have the step or the branch. The others skip a step, and cannot take a branch.
    pub when: Option<Expr>,
    pub probability: Option<f64>,
    pub cost: Option<f64>,
    /// Who performs the step, if it is not the system.
    pub actor: Option<String>,
    /// The values of a data activity. Each visit takes exactly one.
    pub values: Vec<Datum>,
    /// The branch is taken only if the last value was valid, or only if it was not.
    pub on_valid: Option<bool>,
    /// The requirement whose flow runs at this step.
    pub include: Option<String>,
}

/// One value of a data activity.
#[derive(Clone, Debug)]
pub(crate) struct Datum {
    pub name: String,
    pub value: String,
    pub valid: bool,
    pub probability: Option<f64>,
    pub cost: Option<f64>,
}

impl Marks {
    pub fn narrow(&mut self, condition: Expr) {
        self.when = Some(self.when.take().unwrap_or(Expr::True) & condition);
    }
}

/// A range such as `1..10` or `0.50..9.99`, in units of its last decimal. One end may be open.
#[derive(Clone, Copy)]
struct Range {
    ends: [Option<i128>; 2],
    decimals: usize,
}

impl Range {
    fn of(text: &str) -> Option<Self> {
        let ends = <[&str; 2]>::from(text.split_once("..")?).map(str::trim);
        let decimals = ends.iter().filter_map(|end| end.split_once('.')).map(|(_, part)| part.len()).max();
        let decimals = decimals.unwrap_or(0);
        let scaled = |end: &str| {
            let (whole, part) = end.split_once('.').unwrap_or((end, ""));
            let fits = end.len() + decimals <= 36 && end.ends_with(|c: char| c.is_ascii_digit());
            fits.then(|| format!("{whole}{part:0<decimals$}").parse().ok()).flatten()
        };
        let numbers = ends.map(scaled);
        let all_read = ends.iter().zip(numbers).all(|(end, number)| end.is_empty() || number.is_some());
        (all_read && numbers != [None; 2]).then_some(Self { ends: numbers, decimals })
    }

    fn show(self, number: i128) -> String {
        let digits = format!("{:01$}", number.abs(), self.decimals + 1);
        let (whole, part) = digits.split_at(digits.len() - self.decimals);
        format!(
            "{}{whole}{}{part}",
            if number < 0 { "-" } else { "" },
            if part.is_empty() { "" } else { "." }
        )
    }
}

/// A class of values: one value, or a range if it is not `literal`.
pub(crate) struct Class {
    pub datum: Datum,
    pub literal: bool,
}

impl Class {
    fn range(&self) -> Option<Range> {
        Range::of(&self.datum.value).filter(|_| !self.literal)
    }

    pub fn is_backwards(&self) -> bool {
        self.range().is_some_and(|range| matches!(range.ends, [Some(low), Some(high)] if low > high))
    }

    /// The least and the greatest number in it, if it has numbers.
    fn span(&self) -> Option<[f64; 2]> {
        let Some(range) = self.range() else { return Some([self.datum.value.parse().ok()?; 2]) };
        let [low, high] = range.ends.map(|end| range.show(end?).parse().ok());
        Some([low.unwrap_or(f64::NEG_INFINITY), high.unwrap_or(f64::INFINITY)])
    }
}

/// The values that stand for `classes`. A range yields its ends, which share its probability. A
/// valid range also yields its two neighbours as invalid values, unless another class has them.
pub(crate) fn boundary_values(classes: &[Class]) -> Vec<Datum> {
    let (mut values, mut neighbours) = (Vec::new(), HashSet::new());
    let mut spans = HashMap::<_, Vec<_>>::new();
    classes.iter().for_each(|class| spans.entry(&class.datum.name).or_default().extend(class.span()));
    for class in classes {
        let datum = &class.datum;
        let Some(range) = class.range() else {
            values.push(datum.clone());
            continue;
        };
        let mut ends: Vec<_> = range.ends.into_iter().flatten().collect();
        ends.dedup();
        let probability = datum.probability.map(|all| all / ends.len() as f64);
        values.extend(ends.iter().map(|&end| Datum { value: range.show(end), probability, ..datum.clone() }));
        let beyond = range.ends.into_iter().zip([-1, 1]).filter_map(|(end, step)| Some(end? + step));
        for value in beyond.filter(|_| datum.valid).map(|number| range.show(number)) {
            let is_held = |x: f64| spans[&datum.name].iter().any(|&[low, high]| low <= x && x <= high);
            if !value.parse().is_ok_and(is_held) && neighbours.insert((&datum.name, value.clone())) {
                values.push(Datum { value, valid: false, probability: None, ..datum.clone() });
            }
        }
    }
    values
}
