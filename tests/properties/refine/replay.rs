//! A counterexample, as users get it, replayed on the naive LTSs.

use refam::model::Action;
use refam::refine::{Counterexample, Evidence, Relation};

use super::naive::{Label, Lts, Set, Sight, is_weak};

fn label(action: &Action) -> Label {
    let labels = ["a", "b", "c", "tau", "i?", "j?", "x!", "y!", "quiescence"];
    labels.into_iter().chain(crate::network::LABELS).find(|label| *label == action.label()).unwrap()
}

fn step(action: &Action) -> Sight {
    if action.label() == "quiescence" { Sight::Quiescence } else { Sight::Step(label(action)) }
}

pub fn sights(found: &Counterexample) -> Vec<Sight> {
    let set = |actions: &Vec<Action>| actions.iter().map(label).collect();
    let mut sights = Vec::new();
    for (at, action) in found.trace.iter().map(Some).chain([None]).enumerate() {
        sights.extend(match &found.evidence {
            Evidence::Refusals(sets) => Some(Sight::Refusal(set(&sets[at]))),
            Evidence::Readies(sets) => Some(Sight::Ready(set(&sets[at]))),
            _ if action.is_some() => None,
            Evidence::Completion => Some(Sight::Stop),
            Evidence::Refusal(actions) => Some(Sight::Refusal(set(actions))),
            Evidence::Ready(actions) => Some(Sight::Ready(set(actions))),
            Evidence::Divergence => Some(Sight::Divergence),
            Evidence::Output { output, .. } => Some(step(output)),
            _ => None,
        });
        sights.extend(action.map(step));
    }
    let with_livelocks = |sight| match sight {
        Sight::Quiescence if found.relation == Relation::IoFailures => Sight::Silence,
        Sight::Refusal(refused) if found.relation == Relation::IoFailures => Sight::Rest(refused),
        sight => sight,
    };
    sights.into_iter().map(with_livelocks).collect()
}

/// The states in which the formula at the start of `text` holds.
fn evaluate(lts: &Lts, text: &mut &str) -> Set<usize> {
    let take = |text: &mut &str, prefix| text.strip_prefix(prefix).map(|rest| *text = rest).is_some();
    let all: Set<_> = lts.states().collect();
    if take(text, "true") {
        all
    } else if take(text, "!") {
        &all - &evaluate(lts, text)
    } else if take(text, "(") {
        let mut states = evaluate(lts, text);
        while !take(text, ")") {
            let is_and = take(text, " & ");
            assert!(is_and || take(text, " | "));
            states = if is_and { &states & &evaluate(lts, text) } else { &states | &evaluate(lts, text) };
        }
        states
    } else {
        let (label, rest) = text.strip_prefix('<').expect(text).split_once('>').unwrap();
        *text = rest;
        let goals = evaluate(lts, text);
        let reached = |state| {
            if label == "tau*" { lts.closure([state].into()) } else { lts.after(&[state].into(), label) }
        };
        all.into_iter().filter(|&state| !reached(state).is_disjoint(&goals)).collect()
    }
}

/// `f where F1 = g, F2 = h` without its names. Each uses only later ones.
fn spelt_out(text: &str) -> String {
    let Some((top, parts)) = text.split_once(" where ") else { return text.into() };
    let replace = |text: String, part: &str| {
        let (name, meaning) = part.split_once(" = ").unwrap();
        [" ", ")"]
            .iter()
            .fold(text, |text, end| text.replace(&format!("{name}{end}"), &format!("{meaning}{end}")))
    };
    parts.split(", ").fold(format!("{top} "), replace)
}

/// Panics unless `own` shows the counterexample and `other` does not. Gives its number of steps.
pub fn replay(found: &Counterexample, own: &Lts, other: &Lts) -> usize {
    if let Evidence::Formula(formula) = &found.evidence {
        let text = spelt_out(&formula.to_string());
        let holds = |lts| evaluate(lts, &mut text.as_str()).contains(&0);
        assert!(holds(own) && !holds(other), "{text} does not tell them apart");
        let negates = text.replace("!>", ">").contains('!');
        assert!(
            !negates || !matches!(found.relation, Relation::Simulation | Relation::WeakSimulation),
            "{text}"
        );
        return 0;
    }
    let (sights, weak) = (sights(found), is_weak(found.relation));
    assert!(own.shows(&sights, weak) && !other.shows(&sights, weak), "{sights:?} does not tell them apart");
    found.trace.len() + usize::from(matches!(found.evidence, Evidence::Output { .. }))
}
