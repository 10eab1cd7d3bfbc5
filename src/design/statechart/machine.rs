//! A chart made ready to run: `else` is resolved, bars are forks or joins, and each region knows its start.

use hashbrown::HashMap;

use super::{Effect, Label, Link, Reach, Region, Statechart, VertexId, VertexKind};
use crate::design::Guard;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::model::step_text::canonical;
use crate::model::{Action, ActionKind, OriginId};
use crate::{Error, Result, Setting, Warning};

/// A link with one of its triggers, or a connection that the chart implies.
#[derive(Clone)]
pub(super) struct Arrow {
    pub source: VertexId,
    pub target: VertexId,
    /// Its trigger, or else `Source->Target`.
    pub action: Action,
    pub has_trigger: bool,
    pub guard: Guard,
    pub effect: Effect,
    pub reach: Reach,
    pub origin: Option<OriginId>,
}

/// What the running machine needs to know of a vertex.
#[derive(Clone, Default)]
pub(super) struct Role {
    pub outgoing: Vec<Arrow>,
    pub regions: Vec<RegionFacts>,
    /// Whether all its arrows are taken together.
    pub forks: bool,
    pub has_else: bool,
    /// For a join: where its branches wait.
    pub ports: Vec<VertexId>,
    /// For such a place: the join.
    pub join: Option<VertexId>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct RegionFacts {
    /// Its initial pseudostate, or the only state of a machine that has none.
    pub start: Option<VertexId>,
    pub state_count: usize,
    pub has_final: bool,
    pub has_history: bool,
    pub has_deep_history: bool,
}

#[derive(Clone)]
pub(crate) struct Machine {
    pub chart: Statechart,
    /// What is entered first: the root, or the state that the user named for a chart that marks no start.
    pub entrance: Option<VertexId>,
    roles: Vec<Role>,
}

impl Machine {
    pub fn new(mut chart: Statechart, warnings: &mut Vec<Warning>) -> Result<Self> {
        if chart.vertices().len() == 0 {
            return Err(Error::input("the state diagram is empty")
                .with_help(format!("add states, or pick another with {}", Setting::Diagram))
                .of_sketch());
        }
        if let Some(deep) =
            chart.vertices().find(|&vertex| chart.lineage(vertex).nth(MAX_DEPTH + 1).is_some())
        {
            return Err(too_deep().at(chart[deep].location.clone()));
        }
        chart.links.sort_by_key(|link| link.is_description);
        chart.merge_passive_regions(warnings);
        resolve_else(&mut chart);
        let roles = chart.vertices.iter().map(|_| Role::default()).collect();
        let mut machine = Self { chart, entrance: None, roles };
        machine.find_regions();
        machine.find_starts();
        machine.connect(warnings);
        machine.warn_of_merged_labels(warnings);
        Ok(machine)
    }

    pub(super) fn role(&self, vertex: VertexId) -> &Role {
        &self.roles[vertex.index()]
    }

    /// Gives `vertex` other arrows, and returns those that it had.
    pub(super) fn replace_outgoing(&mut self, vertex: VertexId, arrows: Vec<Arrow>) -> Vec<Arrow> {
        std::mem::replace(&mut self.roles[vertex.index()].outgoing, arrows)
    }

    pub(super) fn region(&self, region: Region) -> RegionFacts {
        self.role(region.owner).regions[region.number]
    }

    pub(super) fn regions(&self, owner: VertexId) -> impl DoubleEndedIterator<Item = Region> + use<> {
        (0..self.role(owner).regions.len()).map(move |number| Region { owner, number })
    }

    /// The regions that `history` restores.
    pub(super) fn remembered_by(&self, history: VertexId) -> Vec<Region> {
        let own = self.chart[history].region;
        match self.chart[history].kind {
            VertexKind::History { of_all_regions: true, .. } => self.regions(own.owner).collect(),
            _ => vec![own],
        }
    }

    /// Whether `arrow` answers an event, which reaches all active states at once. Timers are each state's own.
    pub(super) fn is_event(&self, arrow: &Arrow) -> bool {
        let first = arrow.action.name().split(['(', ' ']).next().unwrap_or_default().to_lowercase();
        let is_timer =
            first.len() < arrow.action.name().len() && ["after", "at", "every", "when"].contains(&&*first);
        arrow.has_trigger
            && !is_timer
            && self.chart[arrow.source].kind == VertexKind::State
            && matches!(arrow.action.kind(), ActionKind::Plain | ActionKind::Input)
    }

    fn facts(&mut self, region: Region) -> &mut RegionFacts {
        let regions = &mut self.roles[region.owner.index()].regions;
        regions.resize(regions.len().max(region.number + 1), RegionFacts::default());
        &mut regions[region.number]
    }

    fn find_regions(&mut self) {
        for vertex in self.chart.vertices() {
            let kind = self.chart[vertex].kind;
            let facts = self.facts(self.chart[vertex].region);
            facts.state_count += usize::from(kind == VertexKind::State);
            facts.has_final |= kind == VertexKind::Final;
        }
        for vertex in self.chart.vertices() {
            let VertexKind::History { deep, .. } = self.chart[vertex].kind else { continue };
            for region in self.remembered_by(vertex) {
                self.facts(region).has_history = true;
                self.facts(region).has_deep_history |= deep;
            }
        }
    }

    fn find_starts(&mut self) {
        // Several initial pseudostates in one region count as one.
        for at in 0..self.chart.links.len() {
            let source = self.chart.links[at].source;
            if self.chart[source].kind == VertexKind::Initial {
                self.chart.links[at].source =
                    *self.facts(self.chart[source].region).start.get_or_insert(source);
            }
        }
        let has_start =
            |machine: &Self, owner| machine.role(owner).regions.iter().any(|facts| facts.start.is_some());
        let mut outer = VertexId::ROOT;
        while !has_start(self, outer) {
            let inner: Vec<_> =
                self.chart.vertices().filter(|&vertex| self.chart[vertex].region.owner == outer).collect();
            let [only] = inner[..] else { return };
            self.facts(self.chart[only].region).start = Some(only);
            outer = only;
        }
        self.entrance = Some(VertexId::ROOT);
    }

    fn connect(&mut self, warnings: &mut Vec<Warning>) {
        let joins = self.sort_bars(warnings);
        for at in 0..self.chart.links.len() {
            let link = self.chart.links[at].clone();
            let (mut source, mut target) = (link.source, link.target);
            let name = self.unlabelled(&link);
            // A branch of a fork that has a trigger or a guard is a step of its own.
            if self.role(source).forks
                && !(link.label.triggers.is_empty() && link.label.guard == Guard::default())
            {
                source = self.wait(
                    link.source,
                    format!("{} before {}", self.chart[source].key, self.chart[target].key),
                );
                self.roles[link.source.index()].outgoing.push(Arrow {
                    source: link.source,
                    target: source,
                    action: Action::new(&name),
                    has_trigger: false,
                    guard: Guard::default(),
                    effect: Effect::default(),
                    reach: Reach::External,
                    origin: None,
                });
            }
            if joins[target.index()] {
                target = self.port(&link);
            }
            let has_trigger = !link.label.triggers.is_empty();
            let actions = if has_trigger { link.label.triggers } else { vec![name] };
            let role = &mut self.roles[source.index()];
            role.has_else |= link.label.is_else;
            role.outgoing.extend(actions.iter().map(|action| Arrow {
                source,
                target,
                action: Action::new(action),
                has_trigger,
                guard: link.label.guard.clone(),
                effect: link.label.effect.clone(),
                reach: link.reach,
                origin: Some(OriginId::new(at)),
            }));
        }
    }

    /// The action of a link that has no trigger.
    pub(super) fn unlabelled(&self, link: &Link) -> String {
        format!("{}->{}", self.chart[link.source].key, self.chart[link.target].key)
    }

    /// Marks the vertices that fork, and returns for each vertex whether it joins.
    fn sort_bars(&mut self, warnings: &mut Vec<Warning>) -> Vec<bool> {
        let mut ends = vec![(Vec::new(), Vec::new()); self.roles.len()];
        for link in &self.chart.links {
            ends[link.target.index()].0.push(link.source);
            ends[link.source.index()].1.push(&link.label);
        }
        let mut joins = vec![false; self.roles.len()];
        for vertex in self.chart.vertices() {
            let (sources, labels) = &ends[vertex.index()];
            let are_plain =
                labels.iter().all(|label| label.triggers.is_empty() && label.guard == Guard::default());
            let (is_join, is_fork) = match self.chart[vertex].kind {
                VertexKind::Bar => (true, true),
                VertexKind::Join => (true, are_plain),
                VertexKind::Fork => (labels.len() < 2, true),
                _ => (false, false),
            };
            joins[vertex.index()] = is_join && sources.iter().any(|source| *source != sources[0]);
            self.roles[vertex.index()].forks = is_fork && labels.len() > 1;
        }
        let is_parallel = self.chart.may_run_in_parallel(|vertex| self.role(vertex).forks);
        for join in self.chart.vertices() {
            if joins[join.index()] && !ends[join.index()].0.iter().any(|source| is_parallel[source.index()]) {
                joins[join.index()] = false;
                let note = format!(
                    "nothing before the join `{}` runs in parallel, so it does not wait",
                    self.chart[join].key
                );
                warnings.push(Warning::new(note).at(self.chart[join].location.clone()));
            }
        }
        joins
    }

    fn wait(&mut self, beside: VertexId, name: String) -> VertexId {
        let (region, location) = (self.chart[beside].region, self.chart[beside].location.clone());
        self.roles.push(Role::default());
        self.chart.add(VertexKind::Wait, &name, region, &location)
    }

    /// Where the branch that comes from the source of `link` waits for the others.
    fn port(&mut self, link: &Link) -> VertexId {
        let name = format!("{} after {}", self.chart[link.target].key, self.chart[link.source].key);
        let region = self.chart[link.source].region;
        let mut ports = self.role(link.target).ports.iter().copied();
        if let Some(port) =
            ports.find(|&port| self.chart[port].key == name && self.chart[port].region == region)
        {
            return port;
        }
        let port = self.wait(link.source, name);
        self.roles[port.index()].join = Some(link.target);
        self.roles[link.target.index()].ports.push(port);
        port
    }

    /// Warns of two labels that differ as written, but that nothing in the model tells apart.
    fn warn_of_merged_labels(&self, warnings: &mut Vec<Warning>) {
        let mut first_links = HashMap::new();
        for link in &self.chart.links {
            let Label { triggers, guard, effect, written, .. } = &link.label;
            let unlabelled = triggers.is_empty().then(|| self.unlabelled(link));
            for action in triggers.iter().chain(&unlabelled) {
                let meaning =
                    (link.source, Action::new(action), &guard.possible, &guard.text, &effect.outputs);
                let first: &Link = first_links.entry(meaning).or_insert(link);
                if canonical(&first.label.written) != canonical(written) {
                    let note = format!(
                        "`{written}` and `{}` ({}) are both the action `{action}`, so either may happen; \
                         give them different triggers or guards",
                        first.label.written, first.location
                    );
                    warnings.push(Warning::new(note).at(link.location.clone()));
                }
            }
        }
    }

    /// Warns of a state whose inside nothing can enter.
    pub(super) fn warn_of_closed_states(&self, warnings: &mut Vec<Warning>) {
        let chart = &self.chart;
        let mut is_entered = vec![false; self.roles.len()];
        for link in &chart.links {
            let outside: Vec<_> = chart.lineage(link.source).skip(1).collect();
            let entered = chart.lineage(link.target).skip(1).take_while(|outer| !outside.contains(outer));
            entered.for_each(|outer| is_entered[outer.index()] = true);
        }
        for outer in self.entrance.into_iter().flat_map(|entrance| chart.lineage(entrance).skip(1)) {
            is_entered[outer.index()] = true;
        }
        let states = chart.vertices().filter(|&vertex| chart[vertex].kind == VertexKind::State);
        let composites: std::collections::BTreeSet<_> =
            states.map(|state| chart[state].region.owner).collect();
        for state in composites.into_iter().filter(|state| !is_entered[state.index()]) {
            let regions = &self.role(state).regions;
            if regions.iter().all(|facts| facts.start.is_none()) {
                let note = format!(
                    "the states inside `{}` are never entered; give it an initial transition",
                    chart[state].key
                );
                warnings.push(Warning::new(note).at(chart[state].location.clone()));
            }
        }
    }
}

/// An `else` opposes the guards on the same trigger. At a pseudostate, or with none such, it opposes all guards.
fn resolve_else(chart: &mut Statechart) {
    let event =
        |link: &Link| (link.source, Vec::from_iter(link.label.triggers.iter().map(|own| Action::new(own))));
    let (mut by_source, mut by_event) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    let (others, guarded): (Vec<_>, Vec<_>) =
        (0..chart.links.len()).partition(|&at| chart.links[at].label.is_else);
    for at in guarded.into_iter().take_while(|_| !others.is_empty()) {
        by_source.entry(chart.links[at].source).or_default().push(at);
        by_event.entry(event(&chart.links[at])).or_default().push(at);
    }
    for at in others {
        let (link, guard) = (&chart.links[at], |at: &usize| &chart.links[*at].label.guard);
        let rivals = by_event.get(&event(link)).map_or(&[][..], Vec::as_slice);
        let by_trigger = chart[link.source].kind == VertexKind::State && !rivals.is_empty();
        let siblings =
            if by_trigger { rivals } else { by_source.get(&link.source).map_or(rivals, Vec::as_slice) };
        let opposed =
            siblings.iter().filter(|at| rivals.binary_search(at).is_ok() || *guard(at) != Guard::default());
        chart.links[at].label.guard = Guard::otherwise(opposed.map(guard));
    }
}
