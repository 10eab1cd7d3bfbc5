//! The run of a counterexample, followed on the naive LTS of its product.

use refam::model::{Binding, Run};
use refam::refine::{Counterexample, Evidence};

use super::naive::{Lts, Set, Sight, is_weak};
use super::replay::sights;

/// What the name of a state and its parts have in common: the values, without arrays or pending replies.
fn values(name: &str) -> Vec<&str> {
    let value = |part| {
        let written = str::split(part, " (before ").next().unwrap();
        written.rsplit('=').next().unwrap().trim_matches(['[', ']'])
    };
    name.split(", ").map(value).collect()
}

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

/// Each way through `lts` that has the actions of `run`, and the states that its changes add up to.
fn ways(run: &Run, lts: &Lts, name_of: impl Fn(usize) -> String) -> Vec<Vec<usize>> {
    let names = state_names(run);
    let is_called = |state, name: &str| values(&name_of(state)) == values(name);
    let mut ways = Vec::from_iter(is_called(0, &names[0]).then(|| vec![0]));
    for (step, name) in run.steps.iter().zip(&names[1..]) {
        let label = step.observed.label();
        assert_eq!(step.sources.is_empty(), label == "quiescence");
        let longer = |way: &Vec<usize>| {
            let last = Set::from([way[way.len() - 1]]);
            let targets = if label == "quiescence" { last } else { lts.after(&last, label) };
            Vec::from_iter(
                targets.into_iter().filter(|&it| is_called(it, name)).map(|it| [way, &[it][..]].concat()),
            )
        };
        ways = ways.iter().flat_map(longer).collect();
    }
    ways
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
pub fn assert_is_run(found: &Counterexample, own: &Lts, name_of: impl Fn(usize) -> String) {
    let (run, weak) = (found.run.as_ref().expect("there is a run"), is_weak(found.relation));
    let mut ways = ways(run, own, name_of);
    assert!(!ways.is_empty(), "the product has no such run: {found}");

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
        let is_simple = |states: &[usize]| Set::from_iter(states).len() == states.len() - 1;
        ways.retain(|states| states.last() == Some(&states[first]) && is_simple(&states[first..]));
        assert!(!ways.is_empty(), "the loop does not close in {found}");
    }
    if matches!(found.evidence, Evidence::Formula(_)) {
        return;
    }

    // Each observation is made just before the next visible step, or at the end.
    let sights = sights(found);
    let shows_all = |states: &Vec<usize>| {
        let mut upcoming = visible.iter().peekable();
        sights.iter().all(|sight| {
            let state = states[upcoming.peek().map_or(run.steps.len(), |&&at| at)];
            upcoming.next_if(|_| matches!(sight, Sight::Step(_) | Sight::Quiescence | Sight::Silence));
            !own.observe(&[state].into(), sight, weak).is_empty()
        })
    };
    assert!(ways.iter().any(shows_all), "the run does not show {found}");
    let transitions = run.steps.iter().filter(|step| !step.sources.is_empty()).count();
    if run.loop_start.is_none() && run.steps.iter().any(|step| weak && step.is_hidden()) {
        assert!(!is_shown_within(own, &sights, weak, transitions - 1), "a shorter run shows {found}");
    }
}
