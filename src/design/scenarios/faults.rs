//! What is wrong with a flow: steps that nothing reaches, dead ends, endless loops, no end.

use hashbrown::{HashMap, HashSet};

use crate::design::activity::tokens::Game;
use crate::design::activity::{Activity, Kind, START};
use crate::design::requirements::Requirement;
use crate::features::{Set, Space};
use crate::{Limit, Limits, Location, Result, Warning};

/// The products in which each node is reached from `start`, by way of the nodes that `admits` accepts.
fn reach(
    activity: &Activity,
    guards: &[Set],
    start: (usize, Set),
    admits: impl Fn(usize) -> bool,
    space: &mut Space,
) -> Result<HashMap<usize, Set>> {
    let (mut reached, mut queue) =
        (HashMap::<_, _>::from([start]), std::collections::BTreeSet::from([start.0]));
    while let Some(node) = queue.pop_first() {
        for &edge in &activity.nodes[node].exits {
            let (target, passing) = (activity.edges[edge].target, space.and(reached[&node], guards[edge])?);
            let known = reached.entry(target).or_insert(Set::FALSE);
            let all = space.or(*known, passing)?;
            if std::mem::replace(known, all) != all && admits(target) {
                queue.insert(target);
            }
        }
    }
    Ok(reached)
}

/// For each node that loops lead back to, the products in which they have no way out.
pub(super) fn endless(
    game: &Game,
    guards: &[Set],
    space: &mut Space,
    limits: &Limits,
) -> Result<HashMap<usize, Set>> {
    let (activity, mut endless) = (game.activity, HashMap::new());
    let mut followed = 0;
    for (_, edge) in activity.edges.iter().enumerate().filter(|(at, _)| game.shape.closes[*at]) {
        if !endless.contains_key(&edge.target) {
            limits.check()?;
            let body = game.shape.body(activity, edge.target);
            // Loops may overlap. Following an edge is much cheaper than storing a move.
            followed += body.iter().map(|&node| activity.nodes[node].exits.len()).sum::<usize>();
            Limit::ScenarioStates.check(followed / 8)?;
            let reached =
                reach(activity, guards, (edge.target, Set::TRUE), |node| body.contains(&node), space)?;
            let outside = reached.into_iter().filter(|(node, _)| !body.contains(node));
            let trapped = !space.bdd.any(outside.map(|(_, products)| products).collect())?;
            // A fork in the loop sends one flow out and another round again.
            endless.insert(edge.target, if only_bars_leave(activity, &body) { Set::TRUE } else { trapped });
        }
    }
    Ok(endless)
}

/// Whether the loop `body` has ways out, and all of them start at bars.
fn only_bars_leave(activity: &Activity, body: &HashSet<usize>) -> bool {
    let nodes = body.iter().map(|&node| &activity.nodes[node]);
    let mut leaving = nodes
        .filter(|node| node.exits.iter().any(|&edge| !body.contains(&activity.edges[edge].target)))
        .peekable();
    leaving.peek().is_some() && leaving.all(|node| node.kind == Kind::Bar)
}

/// The faults of the requirement's own nodes, in all of its products.
pub(super) fn warnings(
    requirement: &Requirement,
    guards: &[Set],
    endless: &HashMap<usize, Set>,
    space: &mut Space,
) -> Result<Vec<Warning>> {
    let (activity, name) = (&requirement.activity, &requirement.heading.name);
    let (scope, mut warnings) = (space.of(&requirement.heading.scope)?, Vec::new());
    let mut warn = |message: String, here: &Location| warnings.push(Warning::new(message).at(here.clone()));
    if space.is_empty(scope)? {
        warn(format!("no valid product is in the scope of `{name}`"), &requirement.heading.location);
        return Ok(warnings);
    }
    let reached = reach(activity, guards, (START, scope), |_| true, space)?;
    let has_end = activity.nodes.iter().any(|node| node.is_end());
    if !has_end {
        warn(
            format!("`{name}` has no end node, so its scenarios end where its flow stops"),
            &requirement.heading.location,
        );
    }
    let within = |space: &mut Space, set: Set, all: Set| -> Result<String> {
        Ok(if space.is_subset(all, set)? {
            String::new()
        } else {
            format!(" when {}", space.condition_among(set, all)?)
        })
    };
    let (mut unreached, mut live) = (Vec::new(), Vec::new());
    for (at, node) in
        activity.nodes.iter().enumerate().filter(|(_, node)| node.origin.0 == requirement.number)
    {
        let products = reached.get(&at).copied().unwrap_or(Set::FALSE);
        if products != scope && space.is_empty(products)? {
            if node.kind == Kind::Action {
                unreached.push((node, reached.contains_key(&at)));
            }
            continue;
        }
        if node.kind == Kind::Action {
            live.push(node);
        }
        let open = space.bdd.any(node.exits.iter().map(|&edge| guards[edge]).collect())?;
        if node.exits.is_empty() {
            if has_end && !node.is_end() {
                let last =
                    if node.text.is_empty() { "here".into() } else { format!("after `{}`", node.text) };
                warn(format!("the flow stops {last} with no end node"), &node.location);
            }
        } else if open != Set::TRUE && space.meet(products, !open)? {
            let when = within(space, !open, products)?;
            warn(
                format!("`{}` has no exit{when}, so no scenario passes it there", node.title()),
                &node.location,
            );
        }
        if let Some(&trapped) = endless.get(&at)
            && trapped != Set::FALSE
            && space.meet(products, trapped)?
        {
            let when = within(space, trapped, products)?;
            warn(
                format!("this loop is endless{when}, so its scenarios stop after its last repeat"),
                &node.location,
            );
        }
    }
    // The plain form of a step that has a variant for every product is not missed.
    let mut texts = HashMap::<_, Vec<_>>::new();
    if !unreached.is_empty() {
        for node in live {
            texts.entry(&node.location).or_default().push(&node.text);
        }
    }
    unreached.retain(|(node, _)| {
        !texts.get(&node.location).is_some_and(|live| live.iter().any(|text| text.starts_with(&node.text)))
    });
    for (node, is_guarded) in unreached {
        let products = if is_guarded { " in every valid product" } else { "" };
        warn(
            format!("the step `{}` is unreachable{products}, so no scenario has it", node.text),
            &node.location,
        );
    }
    Ok(warnings)
}
