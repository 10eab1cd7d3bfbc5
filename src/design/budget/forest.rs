//! Activities 2 and 3: the trees, by the modified depth-first search (slides 50 and 51).
//!
//! A copy has the same subtree as its original, so it is stored as a reference. The forest is then
//! no larger than the graph, although the trees that it stands for may be exponentially larger.

use std::collections::VecDeque;

use hashbrown::HashSet;

use super::graph::{Design, Names, NodeKind, Tie};
use crate::features::{Set, Space};
use crate::{Location, Result, Setting};

#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub child: usize,
    pub tie: Tie,
    /// An actor, a link to a design package, or an ancestor: it is shown, but not followed.
    pub is_stub: bool,
}

pub(super) struct Forest {
    pub roots: Vec<usize>,
    pub branches: Vec<Vec<Branch>>,
    /// The elements of the trees, parents first, and again with children first.
    pub discovered: Vec<usize>,
    pub finished: Vec<usize>,
    /// For each element, the products in which a root leads to it.
    pub products: Vec<Set>,
    /// The elements of the family's trees that no product in scope has.
    pub dropped: Vec<usize>,
}

/// The graph's arcs by parent.
pub(super) struct Graph<'a> {
    design: &'a Design,
    links: Vec<Vec<usize>>,
    has_parent: Vec<bool>,
}

impl<'a> Graph<'a> {
    pub fn new(design: &'a Design) -> Self {
        let size = design.elements.len();
        let mut graph = Self { design, links: vec![Vec::new(); size], has_parent: vec![false; size] };
        for (at, link) in design.links.iter().enumerate() {
            graph.links[link.parent].push(at);
            graph.has_parent[link.child] |= link.parent != link.child && graph.is_followed(at);
        }
        graph
    }

    fn kind(&self, element: usize) -> NodeKind {
        self.design.elements[element].kind
    }

    fn is_followed(&self, link: usize) -> bool {
        let link = &self.design.links[link];
        match self.kind(link.child) {
            NodeKind::Actor => false,
            NodeKind::Package => self.kind(link.parent) == NodeKind::Package,
            // A diagram that another refers to is tested as a part of it.
            _ => !self.kind(link.parent).is_diagram(),
        }
    }

    /// Marks all that `root` leads to.
    fn flood(&self, root: usize, seen: &mut [bool]) {
        let mut stack = vec![root];
        seen[root] = true;
        while let Some(parent) = stack.pop() {
            let followed = self.links[parent].iter().filter(|&&link| self.is_followed(link));
            let children = followed.map(|&link| self.design.links[link].child);
            for child in children {
                if !seen[child] {
                    seen[child] = true;
                    stack.push(child);
                }
            }
        }
    }

    fn leading_to_diagrams(&self) -> Vec<bool> {
        let mut parents = vec![Vec::new(); self.design.elements.len()];
        for link in self.design.links.iter() {
            parents[link.child].push(link.parent);
        }
        let mut leads = vec![false; parents.len()];
        let mut stack: Vec<_> = (0..parents.len()).filter(|&at| self.kind(at).is_diagram()).collect();
        while let Some(child) = stack.pop() {
            for &parent in &parents[child] {
                if !leads[parent] {
                    leads[parent] = true;
                    stack.push(parent);
                }
            }
        }
        leads
    }

    /// The roots of the main trees, and those of the design trees that have a diagram.
    pub fn roots(&self) -> (Vec<usize>, Vec<usize>) {
        let all = || 0..self.design.elements.len();
        let mut seen = vec![false; self.design.elements.len()];
        for link in self.design.links.iter().filter(|link| self.kind(link.parent).is_diagram()) {
            seen[link.child] = true;
        }
        let mut take = |fits: &dyn Fn(usize) -> bool| {
            let mut roots = Vec::new();
            // An element with a parent is a root only to open a cycle.
            for element in all().filter(|&at| !self.has_parent[at]).chain(all()) {
                if fits(element) && !seen[element] {
                    self.flood(element, &mut seen);
                    roots.push(element);
                }
            }
            roots
        };
        let leads_on = |at: usize| self.links[at].iter().any(|&link| self.is_followed(link));
        let mut main = take(&|at| self.kind(at) == NodeKind::Actor && leads_on(at));
        main.extend(take(&|at| self.kind(at).is_use_case()));
        let with_diagrams = self.leading_to_diagrams();
        let packages = take(&|at| self.kind(at) == NodeKind::Package && with_diagrams[at]);
        main.extend(take(&|at| self.kind(at).is_diagram()));
        (main, packages)
    }

    /// The roots that the user has named.
    pub fn named(&self, name: &str) -> Result<Vec<usize>> {
        let names = Names::of(self.design);
        let prefixed = |word, fits: fn(NodeKind) -> bool| Some((name.strip_prefix(word)?.trim(), fits));
        let (name, fits) = prefixed("main:", |kind| kind != NodeKind::Package)
            .or(prefixed("design:", |kind| kind == NodeKind::Package))
            .unwrap_or((name, |_| true));
        let found = names.require(self.design, name, "actor, use case, package or diagram", fits);
        let mut found = found.map_err(|error| error.at(Location::of(Setting::Tree)))?;
        // A use case often shares its name with its realisation, its diagram and a package.
        let first = found.iter().map(|&at| self.kind(at) as u8).min();
        found.retain(|&at| Some(self.kind(at) as u8) == first);
        Ok(found)
    }

    /// Actors, use cases and diagrams that no arc touches, and diagrams that no use case has.
    pub fn unlinked(&self) -> Vec<usize> {
        let mut linked = vec![false; self.design.elements.len()];
        for link in &self.design.links {
            linked[link.parent] |= !self.kind(link.parent).is_diagram();
            linked[link.child] |= self.kind(link.parent) != NodeKind::Package;
        }
        (0..linked.len()).filter(|&at| !linked[at] && self.kind(at) != NodeKind::Package).collect()
    }

    pub fn forest(&self, roots: &[usize], space: &mut Space) -> Result<Forest> {
        let size = self.design.elements.len();
        let (products, open) = self.products(roots, space)?;
        let mut in_family = vec![false; size];
        for &root in roots.iter() {
            self.flood(root, &mut in_family);
        }
        let mut forest = Forest {
            roots: roots.iter().copied().filter(|&root| products[root] != Set::FALSE).collect(),
            branches: vec![Vec::new(); size],
            discovered: Vec::new(),
            finished: Vec::new(),
            dropped: (0..size).filter(|&at| in_family[at] && products[at] == Set::FALSE).collect(),
            products,
        };
        self.search(&mut forest, &open);
        Ok(forest)
    }

    /// The products that reach each element, and for each link whether any product has it.
    fn products(&self, roots: &[usize], space: &mut Space) -> Result<(Vec<Set>, Vec<bool>)> {
        let scopes: Vec<_> =
            self.design.elements.iter().map(|element| space.of(&element.scope)).collect::<Result<_>>()?;
        let (mut products, mut open) = (vec![Set::FALSE; scopes.len()], vec![false; self.design.links.len()]);
        let mut queue = VecDeque::new();
        for &root in roots {
            if space.meet(scopes[root], space.scope())? {
                products[root] = space.and(scopes[root], space.scope())?;
                queue.push_back(root);
            }
        }
        while let Some(parent) = queue.pop_front() {
            for &at in &self.links[parent] {
                let link = &self.design.links[at];
                let when = space.function(&link.when)?;
                let arriving = space.and(products[parent], when)?;
                let arriving = space.and(arriving, scopes[link.child])?;
                open[at] = !space.is_empty(arriving)?;
                let all = space.or(products[link.child], arriving)?;
                if open[at] && self.is_followed(at) && all != products[link.child] {
                    products[link.child] = all;
                    queue.push_back(link.child);
                }
            }
        }
        Ok((products, open))
    }

    fn search(&self, forest: &mut Forest, open: &[bool]) {
        #[derive(Clone, Copy, PartialEq)]
        enum Colour {
            White,
            Grey,
            Black,
        }
        let mut colours = vec![Colour::White; self.design.elements.len()];
        let mut drawn = HashSet::new();
        for root in forest.roots.clone() {
            let mut stack = Vec::from_iter((colours[root] == Colour::White).then_some((root, 0)));
            while let Some((parent, next)) = stack.pop() {
                if next == 0 {
                    colours[parent] = Colour::Grey;
                    forest.discovered.push(parent);
                }
                let Some(&at) = self.links[parent].get(next) else {
                    colours[parent] = Colour::Black;
                    forest.finished.push(parent);
                    continue;
                };
                stack.push((parent, next + 1));
                let (child, tie) = (self.design.links[at].child, self.design.links[at].tie);
                // Several diagrams may show the same arc.
                if !open[at] || !drawn.insert((parent, child)) {
                    continue;
                }
                let is_stub = !self.is_followed(at) || colours[child] == Colour::Grey;
                forest.branches[parent].push(Branch { child, tie, is_stub });
                if !is_stub && colours[child] == Colour::White {
                    stack.push((child, 0));
                }
            }
        }
    }
}
