//! Use cases in the text template, as elements of a design.

use hashbrown::HashMap;

use super::assembly::{Assembly, Pending, Wanted};
use crate::design::budget::{NodeKind, Tie, folded};
use crate::design::usecase::UseCase;
use crate::features::Expr;
use crate::formats::syntax::Options;
use crate::formats::uml::usecase;
use crate::{Location, Result};

pub(super) fn read(file: &str, text: &str, options: &Options, assembly: &mut Assembly) -> Result<()> {
    let (cases, mut declarations) = usecase::read(file, text, options)?;
    assembly.share_features(&mut declarations, &Location::whole(file))?;
    let mut actors = HashMap::new();
    for case in &cases {
        let (heading, here) = (&case.heading, &case.heading.location);
        let at = assembly.declare(NodeKind::UseCase, &heading.name, here);
        let element = &mut assembly.design.elements[at];
        element.alias = heading.id.clone().or(element.alias.take());
        element.weight = heading.weight.map(f64::from).or(element.weight);
        assembly.narrow(at, heading.scope.clone(), here)?;
        if !case.variants.is_empty() {
            assembly.variants.push(case.variants.clone());
        }
        // The first actor starts the use case, and the others take part.
        for (position, name) in heading.actors.iter().enumerate() {
            let actor =
                *actors.entry(folded(name)).or_insert_with(|| assembly.declare(NodeKind::Actor, name, here));
            assembly.relate(
                if position == 0 { [actor, at] } else { [at, actor] },
                Tie::Association,
                true,
                Expr::True,
            );
        }
        case.diagrams.iter().for_each(|(name, here)| assembly.refer(at, name, Wanted::Diagram, here));
        steps(case, at, assembly)?;
    }
    assembly.close(declarations)
}

/// The use cases that it includes and extends, and its variants.
fn steps(case: &UseCase, from: usize, assembly: &mut Assembly) -> Result<()> {
    let own = |when: &Option<Expr>| when.clone().unwrap_or(Expr::True);
    let flows =
        case.flows.iter().map(|flow| (&flow.steps, flow.guard.possible.clone() & own(&flow.marks.when)));
    // If there are steps, they tell when an inclusion happens.
    let listed = if case.main.is_empty() { Wanted::MainInclusion } else { Wanted::UseCase(Tie::Include) };
    let mut links = Vec::from_iter(case.includes.iter().map(|(name, here)| (name, listed, Expr::True, here)));
    for (at, (steps, in_flow)) in [(&case.main, Expr::True)].into_iter().chain(flows).enumerate() {
        let wanted = if at == 0 { Wanted::MainInclusion } else { Wanted::UseCase(Tie::Include) };
        for step in steps {
            let when = in_flow.clone() & own(&step.marks.when);
            links.extend(step.marks.include.as_ref().map(|name| (name, wanted, when, &step.location)));
            for (when, text) in &step.variants {
                let variant = (assembly.checked(when.clone(), &step.location)?, text.clone());
                assembly.design.elements[from].variants.push(variant);
            }
        }
    }
    links.extend(
        case.extends
            .iter()
            .map(|to| (&to.base, Wanted::UseCase(Tie::Extend), own(&to.marks.when), &to.location)),
    );
    for (name, wanted, when, here) in links {
        let when = assembly.checked(when, here)?;
        assembly.pending.push(Pending { from, name: name.clone(), wanted, when, location: here.clone() });
    }
    Ok(())
}
