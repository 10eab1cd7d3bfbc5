//! A chart cut into parts whose states are few enough to list.
//!
//! A *leaf* is a parallel region with all that is nested in it. The *trunk* is the rest of the chart. Parts are
//! numbered: the trunk first, and then the leaves in the order of the picture.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::focus::Deed;
use super::machine::{Arrow, Machine};
use super::{Reach, Region, VertexId, VertexKind};
use crate::tuning;

pub(super) const TRUNK: usize = 0;

/// How the vertices of a chart are nested, and how far its transitions lead out of that nesting.
pub(super) struct Nesting<'m> {
    pub machine: &'m Machine,
    members: HashMap<Region, Vec<VertexId>>,
    /// By pseudostate: the least depth of a vertex that may be left on the way from there.
    outermost: Vec<usize>,
    /// The regions in which entering alone may lead out again, or on into a region beside them.
    open: HashSet<Region>,
}

pub(super) struct Partition {
    /// By part. That of the trunk means nothing.
    pub regions: Vec<Region>,
    /// By vertex.
    places: Vec<Place>,
    /// For the regions of the trunk's states: the leaves that they are or hold.
    leaves_of_regions: HashMap<Region, Range<usize>>,
}

#[derive(Clone, Default)]
pub(super) struct Place {
    pub part: usize,
    /// A vertex comes before those within it, and a region's vertices before those of the next.
    pub rank: usize,
    /// The leaves within it, or else where they would be.
    pub leaves: Range<usize>,
}

impl<'m> Nesting<'m> {
    pub fn new(machine: &'m Machine) -> Self {
        let (chart, mut members) = (&machine.chart, HashMap::<_, Vec<_>>::new());
        chart.vertices().for_each(|vertex| members.entry(chart[vertex].region).or_default().push(vertex));
        let outermost = vec![usize::MAX; chart.vertices.len()];
        let mut nesting = Self { machine, members, outermost, open: HashSet::new() };
        let mut sources = vec![Vec::new(); chart.vertices.len()];
        for vertex in chart.vertices() {
            let role = machine.role(vertex);
            for target in role.outgoing.iter().map(|arrow| arrow.target).chain(role.join) {
                sources[target.index()].push(vertex);
            }
        }
        let mut stack = Vec::from_iter(chart.vertices());
        while let Some(vertex) = stack.pop() {
            let depth = nesting.outermost_from(vertex);
            if depth < nesting.outermost[vertex.index()] {
                nesting.outermost[vertex.index()] = depth;
                stack.extend(&sources[vertex.index()]);
            }
        }
        for vertex in chart.vertices() {
            let is_start = matches!(chart[vertex].kind, VertexKind::Initial | VertexKind::History { .. });
            for region in chart.regions_around(vertex) {
                let is_outside = |&source: &VertexId| chart.regions_around(source).all(|it| it != region);
                if nesting.outermost[vertex.index()] <= nesting.depth(region.owner)
                    && (is_start || sources[vertex.index()].iter().any(is_outside))
                {
                    nesting.open.insert(region);
                }
            }
        }
        nesting
    }

    /// The vertices right inside `region`.
    pub fn members(&self, region: Region) -> &[VertexId] {
        self.members.get(&region).map_or(&[], Vec::as_slice)
    }

    fn depth(&self, vertex: VertexId) -> usize {
        self.machine.chart.lineage(vertex).count()
    }

    fn outermost_from(&self, vertex: VertexId) -> usize {
        let (machine, role) = (self.machine, self.machine.role(vertex));
        let own = match machine.chart[vertex].kind {
            VertexKind::State | VertexKind::Final => return usize::MAX,
            VertexKind::Wait => return role.join.map_or(usize::MAX, |join| self.outermost[join.index()]),
            VertexKind::Terminate => 0,
            VertexKind::History { of_all_regions: true, .. } => {
                self.depth(machine.chart[vertex].region.owner)
            }
            _ => usize::MAX,
        };
        let waits = role.outgoing.iter().any(|arrow| arrow.has_trigger);
        let onwards = role.outgoing.iter().filter(|_| !waits).map(|arrow| self.outermost_by(arrow));
        let joined = role.ports.iter().map(|&port| self.depth(machine.left_between(port, vertex)));
        onwards.chain(joined).fold(own, usize::min)
    }

    fn outermost_by(&self, arrow: &Arrow) -> usize {
        if arrow.reach == Reach::Internal {
            return usize::MAX;
        }
        self.depth(self.machine.left_between(arrow.source, arrow.target))
            .min(self.outermost[arrow.target.index()])
    }

    /// Whether `arrow`, or the way on from its target, may leave the `region` that it starts in.
    pub fn may_leave(&self, arrow: &Arrow, region: Region) -> bool {
        self.outermost_by(arrow) <= self.depth(region.owner)
    }

    /// About how many configurations `region` has, if each that `is_left_out` has just one.
    fn size(&self, region: Region, is_left_out: &impl Fn(Region) -> bool) -> f64 {
        if is_left_out(region) {
            return 1.0;
        }
        let of_state = |&state: &VertexId| -> f64 {
            self.machine.regions(state).map(|inner| self.size(inner, is_left_out)).product()
        };
        let is_state = |&&vertex: &&VertexId| self.machine.chart[vertex].kind == VertexKind::State;
        self.members(region).iter().filter(is_state).map(of_state).sum::<f64>().max(1.0)
    }

    fn size_without(&self, is_left_out: impl Fn(Region) -> bool) -> f64 {
        self.machine.regions(VertexId::ROOT).map(|region| self.size(region, &is_left_out)).product()
    }

    /// Whether the whole chart could be one part.
    pub fn is_small(&self) -> bool {
        self.size_without(|_| false) <= tuning::CONFIGURATIONS_OF_A_SMALL_CHART
    }

    fn has_parallel_state(&self, region: Region) -> bool {
        self.members(region).iter().any(|&vertex| {
            self.machine.regions(vertex).any(|inner| inner.number > 0 || self.has_parallel_state(inner))
        })
    }

    /// Whether all leaves of `partition`, which was made for another machine, could be leaves of this one.
    pub fn allows(&self, partition: &Partition) -> bool {
        partition.leaves().all(|leaf| !self.open.contains(&partition.regions[leaf]))
    }

    /// The partition that promises the least work, among those with no leaf that `must_stay` in the trunk.
    pub fn partition(&self, must_stay: impl Fn(Region) -> bool) -> Partition {
        let candidates = tuning::SIZES_OF_A_REGION_IN_ONE_PART.map(|largest| {
            let partition = Partition::new(self, &|region| {
                self.machine.role(region.owner).regions.len() > 1
                    && !self.open.contains(&region)
                    && !must_stay(region)
                    && (self.size(region, &|_| false) <= largest || !self.has_parallel_state(region))
            });
            let of_leaves = partition.leaves().map(|leaf| self.size(partition.regions[leaf], &|_| false));
            let of_trunk = self.size_without(|region| partition.part_of_region(region) != TRUNK);
            (of_trunk * (1.0 + of_leaves.sum::<f64>()), partition)
        });
        let [first, others @ ..] = candidates;
        others.into_iter().fold(first, |best, other| if other.0 < best.0 { other } else { best }).1
    }
}

impl Partition {
    fn new(nesting: &Nesting, is_leaf: &dyn Fn(Region) -> bool) -> Self {
        let mut partition = Self {
            regions: vec![Region::default()],
            places: vec![Place::default(); nesting.machine.chart.vertices.len()],
            leaves_of_regions: HashMap::new(),
        };
        partition.place(VertexId::ROOT, TRUNK, &mut 0, nesting, is_leaf);
        partition
    }

    fn place(
        &mut self,
        vertex: VertexId,
        part: usize,
        next_rank: &mut usize,
        nesting: &Nesting,
        is_leaf: &dyn Fn(Region) -> bool,
    ) {
        let (rank, first_leaf) = (*next_rank, self.len());
        *next_rank += 1;
        for region in nesting.machine.regions(vertex) {
            let (first_leaf, mut inner_part) = (self.len(), part);
            if part == TRUNK && is_leaf(region) {
                inner_part = first_leaf;
                self.regions.push(region);
            }
            for &inner in nesting.members(region) {
                self.place(inner, inner_part, next_rank, nesting, is_leaf);
            }
            if part == TRUNK {
                self.leaves_of_regions.insert(region, first_leaf..self.len());
            }
        }
        self.places[vertex.index()] = Place { part, rank, leaves: first_leaf..self.len() };
    }

    /// The number of parts.
    pub fn len(&self) -> usize {
        self.regions.len()
    }

    pub fn leaves(&self) -> Range<usize> {
        TRUNK + 1..self.len()
    }

    /// The leaves that `region` is or holds.
    pub fn leaves_in(&self, region: Region) -> Range<usize> {
        self.leaves_of_regions.get(&region).cloned().unwrap_or_default()
    }

    pub fn part_of(&self, vertex: VertexId) -> usize {
        self[vertex].part
    }

    pub fn part_of_region(&self, region: Region) -> usize {
        let leaf = self.leaves_in(region).next().filter(|&leaf| self.regions[leaf] == region);
        leaf.unwrap_or(self.part_of(region.owner))
    }

    /// The part in which `deed` is done. `None` if it only tells what a run took for granted.
    pub fn part_of_deed(&self, deed: Deed) -> Option<usize> {
        match deed {
            Deed::Fired(vertex)
            | Deed::Followed(vertex, _)
            | Deed::Exited(vertex)
            | Deed::Entered(vertex)
            | Deed::Passed(vertex)
            | Deed::Turned(vertex) => Some(self.part_of(vertex)),
            Deed::Opened(region) | Deed::Filled(region) => Some(self.part_of_region(region)),
            Deed::Terminated => Some(TRUNK),
            Deed::Aimed(_) | Deed::Assumed { .. } => None,
        }
    }
}

impl std::ops::Index<VertexId> for Partition {
    type Output = Place;

    fn index(&self, vertex: VertexId) -> &Place {
        &self.places[vertex.index()]
    }
}
