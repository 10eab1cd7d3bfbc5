//! Who performs each step. One with an actor is an action, and any other a verification.

use hashbrown::HashMap;

use crate::design::activity::{Activity, Kind};

/// The lanes and actors that stand for the system under test.
const SYSTEM: &[&str] =
    &["system", "the system", "sut", "sistema", "système", "systeem", "система", "システム", "系统"];
const ARTICLES: &[&str] = &["", "the ", "a ", "an ", "el ", "la ", "le ", "der ", "die ", "il ", "o "];

/// With `actors`, a step is theirs if it is in their lane or starts with their name. Without,
/// every lane is an actor's, but for the system's own.
pub(super) fn cast(activity: &mut Activity, actors: &[String]) {
    // `Customer (primary)` is called `Customer` in the steps.
    let names = actors.iter().map(|actor| actor.split(" (").next().unwrap_or(actor));
    let names: HashMap<_, _> = names.rev().map(|name| (name.to_lowercase(), name)).collect();
    let longest = names.keys().map(String::len).max().unwrap_or(0);
    for node in activity.nodes.iter_mut().filter(|node| node.kind == Kind::Action) {
        let text = node.text.to_lowercase();
        let subjects = ARTICLES.iter().filter_map(|article| text.strip_prefix(article)).flat_map(|rest| {
            let is_break = |c: char| !c.is_ascii_alphanumeric() && !"'’-_".contains(c);
            let ends = rest.match_indices(is_break).map(|(at, _)| at).chain([rest.len()]);
            ends.take_while(|&end| end <= longest).filter_map(|end| names.get(&rest[..end]).copied())
        });
        let lane = node.lane.as_deref();
        let in_lane = lane.filter(|lane| names.is_empty() || names.contains_key(&lane.to_lowercase()));
        let found = in_lane.or_else(|| subjects.max_by_key(|name| name.len()));
        let actor = node.marks.actor.take().or(found.map(String::from));
        node.marks.actor = actor.filter(|actor| !SYSTEM.contains(&actor.to_lowercase().as_str()));
    }
}
