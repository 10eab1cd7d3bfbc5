//! The run of a counterexample, followed on the naive LTS of its product.

use refam::model::{Binding, Run};
use refam::refine::{Counterexample, Evidence};

use super::naive::{Lts, Set, Sight, is_weak};
use super::replay::sights;

/// The name of each state on the way, from the changes alone.
fn state_names(run: &Run) -> Vec<String> {
    let name = |parts: &[Binding]| Vec::from_iter(parts.iter().map(Binding::to_string)).join(", ");
    let (mut parts, mut names) = (run.start.clone(), vec![name(&run.start)]);
    for step in &run.steps {
        for change in &step.changes {
            let part = parts.iter_mut().find(|part| part.name == change.name).unwrap();
            assert_ne!(part.value, change.value, "a change changes nothing");
            part.value.clone_from(&change.value);
        }
        names.push(name(&parts));
    }
    names
}

/// Whether a run with so many transitions shows `sights`, and ends where no loop is needed to show the last.
fn is_shown_within(lts: &Lts, sights: &[Sight], weak: bool, transitions: usize) -> bool {
    let observed = |(mut at, state): (usize, usize)| {
        let mut points = vec![(at, state)];
        while let Some(sight) = sights.get(at).filter(|sight| !matches!(sight, Sight::Step(_)))
            && !lts.observe(&[state].into(), sight, weak).is_empty()
        {
            at += 1;
            points.push((at, state));
        }
        points
    };
    let mut points = Set::from_iter(observed((0, 0)));
    for _ in 0..transitions {
        let next = |&(at, state): &(usize, usize)| {
            lts.steps(state).filter_map(move |(label, target)| match sights.get(at) {
                Some(Sight::Step(wanted)) if *wanted == label => Some((at + 1, target)),
                Some(_) if weak && label == "tau" => Some((at, target)),
                _ => None,
            })
        };
        points = &points | &points.iter().flat_map(next).flat_map(observed).collect();
    }
    let needs_rest = weak && !matches!(sights.last(), Some(Sight::Step(_)));
    points.iter().any(|&(at, state)| at == sights.len() && !(needs_rest && lts.menu(state).contains("tau")))
}

/// Panics unless the run of `found` is one of `own`, shows the counterexample, and has no needless step.
/// `number` gives the state of `own` that has a name.
pub fn assert_is_run(found: &Counterexample, own: &Lts, number: impl Fn(&str) -> usize) {
    let (run, weak) = (found.run.as_ref().expect("there is a run"), is_weak(found.relation));
    let states = Vec::from_iter(state_names(run).iter().map(|name| number(name)));
    assert_eq!(states[0], 0);
    for (step, ends) in run.steps.iter().zip(states.windows(2)) {
        let is_real = own.steps(ends[0]).any(|real| real == (step.observed.label(), ends[1]));
        let is_quiescence = step.action.label() == "quiescence" && ends[0] == ends[1];
        assert!(is_real && !step.sources.is_empty() || is_quiescence, "{} in {found}", step.action);
    }

    let is_visible = |at: &usize| !weak || !run.steps[*at].is_hidden();
    let visible = Vec::from_iter((0..run.steps.len()).filter(is_visible));
    let (actions, mut trace) = (visible.iter().map(|&at| &run.steps[at].observed), found.trace.clone());
    match &found.evidence {
        Evidence::Output { output, .. } if output.label() != "quiescence" => trace.push(output.clone()),
        Evidence::Formula(_) if visible.len() < trace.len() => drop(trace.pop()),
        _ => {}
    }
    assert!(actions.eq(&trace), "{found}");

    assert_eq!(run.loop_start.is_some(), found.livelock || found.evidence == Evidence::Divergence, "{found}");
    if let Some(first) = run.loop_start {
        assert!(first < run.steps.len() && run.steps[first..].iter().all(|step| step.is_hidden()), "{found}");
        assert_eq!(states.last(), Some(&states[first]), "the loop does not close in {found}");
        assert_eq!(Set::from_iter(&states[first..]).len(), run.steps.len() - first, "{found}");
    }
    if matches!(found.evidence, Evidence::Formula(_)) {
        return;
    }

    // Each observation is made just before the next visible step, or at the end.
    let (sights, mut upcoming) = (sights(found), visible.iter().peekable());
    for sight in &sights {
        let state = states[upcoming.peek().map_or(run.steps.len(), |&&at| at)];
        assert!(!own.observe(&[state].into(), sight, weak).is_empty(), "{sight:?} in {found}");
        upcoming.next_if(|_| matches!(sight, Sight::Step(_) | Sight::Quiescence | Sight::Silence));
    }
    let transitions = run.steps.iter().filter(|step| !step.sources.is_empty()).count();
    if run.loop_start.is_none() && transitions > 0 {
        assert!(!is_shown_within(own, &sights, weak, transitions - 1), "a shorter run shows {found}");
    }
}
