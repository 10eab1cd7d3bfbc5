//! The part of a component that a picture has room for.

use hashbrown::{HashMap, HashSet};

use crate::model::schematic::{Component, Line, Place, Shape};

/// How many states a picture has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    /// A component with no more than this is drawn whole.
    pub whole: usize,
    /// Of a larger one, this many are drawn.
    pub part: usize,
    /// If that is too wide to take in, fewer are, but not fewer than this.
    pub least: usize,
}

/// Some places, and lines among them.
pub(super) struct Neighbourhood {
    pub places: Vec<usize>,
    /// The lines of each pair of places. The pairs that matter most come first.
    pub arrows: Vec<Vec<Line>>,
}

/// A component, in which to look for neighbourhoods.
pub(super) struct ComponentGraph<'a> {
    places: &'a [Place],
    component: &'a Component,
    /// The lines of the component, by their sources.
    lines: Vec<Line>,
    is_live: &'a dyn Fn(&Line) -> bool,
}

impl<'a> ComponentGraph<'a> {
    /// `is_live` says whether some product in question has a line.
    pub fn new(places: &'a [Place], component: &'a Component, is_live: &'a dyn Fn(&Line) -> bool) -> Self {
        let mut lines = component.lines.clone();
        lines.sort_by_key(|line| line.source);
        Self { places, component, lines, is_live }
    }

    pub fn outgoing(&self, place: usize) -> &[Line] {
        let rest = &self.lines[self.lines.partition_point(|line| line.source < place)..];
        &rest[..rest.partition_point(|line| line.source == place)]
    }

    /// The places that can be drawn, and that are there for their own sake.
    pub fn states(&self) -> impl Iterator<Item = usize> {
        self.component
            .places
            .clone()
            .filter(|&at| !matches!(self.places[at].shape, Shape::Implied | Shape::Region))
    }

    /// The places nearest to `focus`, of which the first matter most. The `wanted` lines come before all others.
    pub fn around(&self, focus: &[usize], wanted: &[Line], room: Room) -> Neighbourhood {
        let (ends, is_live) = (|line: &Line| (line.source, line.target), self.is_live);
        let pairs = || self.lines.iter().map(ends).collect::<HashSet<_>>().len();
        let is_whole = self.states().count() <= room.whole && pairs() <= 3 * room.whole;
        let (most_places, most_arrows) = if is_whole {
            (usize::MAX, usize::MAX)
        } else {
            (room.part, (wanted.len().min(room.part) + 3 * room.part / 2).max(8))
        };
        let mut search = Search {
            whole: self,
            most: most_places,
            found: Vec::new(),
            known: HashSet::new(),
            tree: Vec::new(),
        };
        for &place in focus.iter().chain(focus.is_empty().then_some(&self.component.initial)) {
            search.add(place);
        }
        if !is_whole {
            // Some ways in and out of each centre, and then depth, say more than all that one hub offers.
            let centres = search.found.clone();
            for &centre in &centres {
                let leaving = self.outgoing(centre).iter().filter(|line| is_live(line));
                search.follow(leaving.map(|&line| (line, line.target)), (room.part / 3).max(1));
            }
            let is_arriving =
                |line: &Line| line.target != self.component.initial && centres.contains(&line.target);
            let arriving = self.component.lines.iter().filter(|line| is_live(line) && is_arriving(line));
            search.follow(arriving.map(|&line| (line, line.source)), (room.part / 4).max(1));
            search.spread(is_live, 2);
            search.spread(is_live, usize::MAX);
        }
        search.spread(&|_| true, usize::MAX);
        // In a diagram, no line leads from a state to those inside it.
        let mut rest =
            Vec::from_iter(self.states().filter(|&place| is_whole || self.places[place].parent.is_some()));
        rest.sort_by_key(|&place| self.places[place].shape != Shape::Dot);
        for place in rest {
            if search.add(place) {
                search.spread(&|_| true, usize::MAX);
            }
        }

        let Search { found: places, known, tree, .. } = search;
        let is_inside = |line: &&Line| known.contains(&line.source) && known.contains(&line.target);
        let inside =
            Vec::from_iter(places.iter().flat_map(|&place| self.outgoing(place)).filter(is_inside).copied());
        let mut positions = HashMap::new();
        let telling = wanted.iter().filter(is_inside).chain(&tree);
        for line in telling.chain(inside.iter().filter(|line| is_live(line))).chain(&inside) {
            let next = positions.len();
            if next < most_arrows {
                positions.entry(ends(line)).or_insert(next);
            }
        }
        let mut arrows = vec![Vec::new(); positions.len()];
        for line in inside {
            if let Some(&position) = positions.get(&ends(&line)) {
                arrows[position].push(line);
            }
        }
        Neighbourhood { places, arrows }
    }
}

/// A breadth-first search that stops at `most` places.
struct Search<'a> {
    whole: &'a ComponentGraph<'a>,
    most: usize,
    found: Vec<usize>,
    known: HashSet<usize>,
    /// The lines by which places were found.
    tree: Vec<Line>,
}

impl Search<'_> {
    /// Adds `place` and those around it, if it is new and there is room.
    fn add(&mut self, place: usize) -> bool {
        let places = self.whole.places;
        if self.found.len() >= self.most
            || self.known.contains(&place)
            || places[place].shape == Shape::Implied
        {
            return false;
        }
        let lineage = std::iter::successors(Some(place), |&inner| places[inner].parent);
        self.found.extend(lineage.filter(|&place| self.known.insert(place)));
        true
    }

    /// Adds up to `fan` new places, each with the line that joins it to a known one.
    fn follow(&mut self, lines: impl Iterator<Item = (Line, usize)>, fan: usize) {
        let found: Vec<_> = lines.filter(|&(_, place)| self.add(place)).take(fan).collect();
        self.tree.extend(found.into_iter().map(|(line, _)| line));
    }

    fn spread(&mut self, allows: &dyn Fn(&Line) -> bool, fan: usize) {
        let mut next = 0;
        while let Some(&place) = self.found.get(next) {
            let leaving = self.whole.outgoing(place).iter().filter(|line| allows(line));
            self.follow(leaving.map(|&line| (line, line.target)), fan);
            next += 1;
        }
    }
}
