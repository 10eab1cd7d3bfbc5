//! Redundant test cases, which NDT's teams had to find by hand.
//!
//! One contains another if it takes all of the other's steps, values and branches in the same
//! order, in all of the other's products. Two paths of one requirement part at some decision, so
//! only one that visits a decision twice, or that includes the other's requirement, can do that.

use hashbrown::HashMap;

use super::Scenario;
use crate::design::activity::Kind;
use crate::design::activity::tokens::Event;
use crate::features::Space;
use crate::{Limits, Result};

/// A scenario as numbers that copies of one step or branch share.
struct Outline {
    marks: Vec<u32>,
    /// One bit for each mark, which rules most pairs out at once.
    bits: u128,
}

pub(super) fn flag(cases: &mut [Scenario], space: &mut Space, limits: &Limits) -> Result<()> {
    let (mut numbers, mut outlines) = (HashMap::new(), Vec::new());
    // For each mark, the scenarios that have it and may contain one of its requirement.
    let mut holders: Vec<Vec<(u128, u32, u32)>> = Vec::new();
    for (at, case) in cases.iter().enumerate() {
        let activity = &case.requirement.activity;
        let keys = case.events.iter().filter_map(|event| match *event {
            Event::Node(node, value) if activity.nodes[node].kind == Kind::Action => {
                Some((activity.nodes[node].origin, Some(value)))
            }
            Event::Edge(edge) if activity.nodes[activity.edges[edge].source].decides() => {
                Some((activity.edges[edge].origin, None))
            }
            _ => None,
        });
        let numbered = keys.map(|key| {
            let next = numbers.len() as u32;
            (*numbers.entry(key).or_insert(next), key.0.0 != case.requirement.number)
        });
        let mut marks: Vec<(u32, bool)> = numbered.collect();
        let outline = Outline {
            marks: marks.iter().map(|(mark, _)| *mark).collect(),
            bits: marks.iter().fold(0, |bits, (mark, _)| bits | 1 << (mark % 128)),
        };
        let mut visited: Vec<_> = case
            .events
            .iter()
            .filter_map(|event| if let Event::Node(node, _) = event { Some(node) } else { None })
            .collect();
        visited.sort_unstable();
        let repeats = visited.windows(2).any(|pair| pair[0] == pair[1]);
        marks.retain(|(_, is_foreign)| repeats || *is_foreign);
        marks.sort_unstable();
        marks.dedup();
        holders.resize(numbers.len(), Vec::new());
        for &(mark, _) in marks.iter() {
            holders[mark as usize].push((outline.bits, outline.marks.len() as u32, at as u32))
        }
        outlines.push(outline);
    }
    // The longest come first, so the one that is named is contained in no other.
    for all in holders.iter_mut() {
        all.sort_by_key(|&(_, length, at)| (std::cmp::Reverse(length), at));
    }
    for (at, own) in outlines.iter().enumerate() {
        limits.tick(at)?;
        let Some(rarest) = own.marks.iter().map(|&mark| &holders[mark as usize]).min_by_key(|all| all.len())
        else {
            continue;
        };
        let long_enough = rarest.partition_point(|&(_, length, _)| length as usize >= own.marks.len());
        for &(_, length, other) in rarest[..long_enough].iter().filter(|(bits, ..)| own.bits & !bits == 0) {
            let other = other as usize;
            let mut rest = outlines[other].marks.iter();
            // Of two with the same marks, the one that only includes them is the container.
            let includes =
                || cases[other].included().any(|(number, _)| *number == cases[at].requirement.number);
            if (length as usize > own.marks.len() || includes())
                && own.marks.iter().all(|mark| rest.any(|next| next == mark))
                && space.is_subset(cases[at].products, cases[other].products)?
            {
                cases[at].contained_in = Some(other);
                break;
            }
        }
    }
    Ok(())
}
