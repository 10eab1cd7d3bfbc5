//! One closed walk through given arcs: balance them, link what falls apart, and take an Euler tour.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::flow::Network;
use super::{Graph, HUB};
use crate::{Limits, Result, tuning};

pub(super) struct Joined {
    pub arcs: Vec<u32>,
    /// Whether no walk through the required arcs is shorter.
    pub is_optimal: bool,
}

/// A closed walk from the hub that takes each of `arcs`.
pub(super) fn tour(graph: &Graph, arcs: &[u32], limits: &Limits) -> Result<Joined> {
    let (mut network, mut required) = (Network::new(graph), vec![0; graph.arcs.len()]);
    for arc in graph.leaving(HUB).chain(arcs.iter().copied()) {
        required[arc as usize] = 1;
    }
    let mut round = 0;
    loop {
        let uses = network.balance(&required, limits)?;
        let links = links(graph, &uses);
        if links.is_empty() {
            return Ok(Joined { arcs: euler(graph, uses), is_optimal: round == 0 });
        }
        round += 1;
        if round > tuning::FREE_FLOWS {
            required = uses;
        }
        for arc in links {
            required[arc as usize] += 1;
        }
    }
}

/// Short paths that lead from the hub's part of the used arcs to every other part, nearest first.
///
/// This is Dijkstra's algorithm, in which each part that is reached joins the sources, at distance 0.
fn links(graph: &Graph, uses: &[u32]) -> Vec<u32> {
    let used = |node| graph.leaving(node).filter(|&arc| uses[arc as usize] > 0);
    let nodes = graph.node_count();
    let (mut joined, mut distance, mut parent) = (vec![false; nodes], vec![u32::MAX; nodes], vec![0; nodes]);
    let (mut links, mut heap) = (Vec::new(), BinaryHeap::from([Reverse((0, HUB))]));
    let mut waiting = (0..nodes as u32).filter(|&node| used(node).next().is_some()).count();
    while waiting > 0
        && let Some(Reverse((far, node))) = heap.pop()
    {
        if !joined[node as usize] && used(node).next().is_some() {
            let mut members = vec![node];
            while let Some(&last) = members.last().filter(|&&last| last != HUB && !joined[last as usize]) {
                links.push(parent[last as usize]);
                members.push(graph.arc(parent[last as usize]).from);
            }
            while let Some(member) = members.pop() {
                if !std::mem::replace(&mut joined[member as usize], true) {
                    waiting -= usize::from(used(member).next().is_some());
                    distance[member as usize] = 0;
                    heap.push(Reverse((0, member)));
                    members.extend(used(member).map(|arc| graph.arc(arc).to));
                }
            }
        } else if far == distance[node as usize] {
            for arc in graph.leaving(node) {
                let (to, further) = (graph.arc(arc).to, far + u32::from(graph.arc(arc).cost));
                if further < distance[to as usize] {
                    (distance[to as usize], parent[to as usize]) = (further, arc);
                    heap.push(Reverse((further, to)));
                }
            }
        }
    }
    links
}

/// Hierholzer's algorithm, from the hub.
fn euler(graph: &Graph, mut uses: Vec<u32>) -> Vec<u32> {
    let mut unused: Vec<_> = (0..graph.node_count() as u32).map(|node| graph.leaving(node)).collect();
    let (mut tour, mut open) = (Vec::new(), Vec::new());
    loop {
        let arcs = &mut unused[open.last().map_or(HUB, |&arc| graph.arc(arc).to) as usize];
        arcs.start = arcs.clone().find(|&arc| uses[arc as usize] > 0).unwrap_or(arcs.end);
        if arcs.start < arcs.end {
            uses[arcs.start as usize] -= 1;
            open.push(arcs.start);
        } else if let Some(arc) = open.pop() {
            tour.push(arc);
        } else {
            tour.reverse();
            return tour;
        }
    }
}
