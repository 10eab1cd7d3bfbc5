//! The twelve activities, in their order.

use hashbrown::HashMap;

use super::categories::Catalogue;
use super::forest::Graph;
use super::procedures::{self, Case, Partition};
use super::suite::{Budget, Chosen, Exchange, Leaf, Mention, Procedure, TestCase};
use super::weights::{Stage, normalised};
use super::{Design, Request, Strategy, shares, tree};
use crate::design::Interaction;
use crate::design::interaction::Sort;
use crate::features::{Expr, Set, Space};
use crate::text::{counted, listed};
use crate::{Error, Limit, Limits, Result, Setting, Warning};

/// A test case with its categories and its number of procedures.
type Prepared = (Case, Partition, usize);

struct Planner<'a> {
    design: &'a Design,
    request: &'a Request,
    limits: &'a Limits,
    space: Space<'a>,
    conditions: HashMap<Set, Expr>,
    procedures: usize,
    choices: usize,
    warnings: Vec<Warning>,
}

impl Design {
    /// Plans tests by the Cow_Suite method.
    ///
    /// # Errors
    /// If the request does not fit the design, nothing can take a test, the selectors of a test
    /// case form a cycle, or a limit is reached.
    pub fn budget(&self, request: &Request, limits: &Limits) -> Result<Budget> {
        request.check()?;
        let mut conditions = Vec::from_iter(self.conditions());
        conditions.sort_by_cached_key(ToString::to_string);
        let space = Space::new(&self.features, &request.scope, conditions, limits)?;
        let (conditions, procedures, choices, warnings) = Default::default();
        Planner { design: self, request, limits, space, conditions, procedures, choices, warnings }.plan()
    }

    fn mention(&self, at: usize) -> Mention {
        let element = &self.elements[at];
        Mention { name: element.name.clone(), kind: element.kind, location: element.location.clone() }
    }
}

impl<'a> Planner<'a> {
    fn plan(mut self) -> Result<Budget> {
        let design = self.design;
        let graph = Graph::new(design);
        let (main, packages) = graph.roots();
        let roots = match &self.request.tree {
            Some(name) => graph.named(name)?,
            None if main.is_empty() => packages.clone(),
            None => main.clone(),
        };
        let (stage, mut cases) = self.stage(&graph, &roots)?;
        let (elements, weights): (Vec<_>, Vec<_>) = stage.leaves().into_iter().unzip();
        if elements.is_empty() {
            return Err(nothing_to_test(&stage));
        }
        let catalogue = Catalogue::of(design);
        let prepared =
            elements.iter().map(|&at| self.prepare(at, std::mem::take(&mut cases[at]), &catalogue));
        let prepared = prepared.collect::<Result<Vec<_>>>()?;
        let capacity = |cases: &Vec<Prepared>| cases.iter().map(|case| case.2).reduce(usize::saturating_add);
        let capacities: Vec<_> = prepared.iter().map(capacity).collect();
        let shares = self.shares(&weights, &capacities)?;

        let (mut positions, mut parents) =
            (vec![None; design.elements.len()], vec![None; design.elements.len()]);
        for &parent in stage.forest.discovered.iter().rev() {
            let branches = stage.forest.branches[parent].iter().filter(|branch| !branch.is_stub);
            for branch in branches {
                parents[branch.child] = Some(parent);
            }
        }
        let mut leaves = Vec::new();
        for (at, (&element, cases)) in elements.iter().zip(prepared).enumerate() {
            positions[element] = Some(at);
            let products = stage.forest.products[element];
            leaves.push(Leaf {
                element: design.mention(element),
                parent: parents[element].map(|parent| design.elements[parent].name.clone()),
                weight: weights[at],
                share: shares[at],
                capacity: capacities[at],
                when: self.condition(products)?,
                variants: self
                    .variants(parents[element].filter(|_| !cases.is_empty()).unwrap_or(element), products)?,
                cases: self.cases(element, cases, shares[at])?,
            });
        }
        self.warnings.extend(shortfall(&leaves));
        let mentions = |elements: &[usize]| elements.iter().map(|&at| design.mention(at)).collect();
        Ok(Budget {
            design: super::answer::DesignSize::of(design),
            strategy: self.request.strategy,
            is_one_tree: self.request.tree.is_some(),
            stage: stage.number,
            last_stage: stage.last,
            tests: shares.iter().sum(),
            coverage: leaves
                .iter()
                .filter(|leaf| leaf.share > 0)
                .fold(0.0, |sum, leaf| sum + leaf.weight)
                .min(1.0),
            leaves,
            nodes: tree::nodes(&stage, &positions),
            main_trees: mentions(&main),
            design_trees: mentions(&packages),
            unlinked: mentions(&graph.unlinked()),
            out_of_scope: mentions(&stage.forest.dropped),
            warnings: self.warnings,
        })
    }

    /// The trees at the stage, and each diagram's test cases, without which it is no leaf.
    fn stage(&mut self, graph: &Graph, roots: &[usize]) -> Result<(Stage<'a>, Vec<Vec<Case>>)> {
        let forest = graph.forest(roots, &mut self.space)?;
        let mut cases = Vec::new();
        for (element, &products) in self.design.elements.iter().zip(&forest.products) {
            self.limits.tick(cases.len())?;
            cases.push(match element.interaction.as_ref().filter(|_| products != Set::FALSE) {
                Some(own) => procedures::cases(
                    own,
                    self.request.per_unit,
                    products,
                    &mut self.space,
                    &mut self.warnings,
                )
                .map_err(|error| error.at(element.location.clone()))?,
                None => Vec::new(),
            });
        }
        let has_cases: Vec<_> = cases.iter().map(|cases| !cases.is_empty()).collect();
        let stage =
            Stage::new(self.design, forest, self.request.stage, &has_cases, self.request.diagrams_only);
        if stage.number > stage.last {
            let note = format!(
                "the trees end at stage {0}, so stage {1} is the same as stage {0}",
                stage.last, stage.number
            );
            self.warnings.push(Warning::new(note));
        }
        Ok((stage, cases))
    }

    fn prepare(&mut self, element: usize, cases: Vec<Case>, catalogue: &Catalogue) -> Result<Vec<Prepared>> {
        self.limits.check()?;
        let prepare = |case: Case| {
            let user = &self.request.specification;
            let partition = Partition::of(&case.subcase, element, catalogue, user, &mut self.space)?;
            let capacity = partition.capacity(&mut self.space, self.limits)?;
            Ok((case, partition, capacity))
        };
        cases.into_iter().map(prepare).collect()
    }

    fn shares(&self, weights: &[f64], capacities: &[Option<usize>]) -> Result<Vec<usize>> {
        let percent = match self.request.strategy {
            Strategy::NoTests => return Ok(shares::within(weights, capacities, 0)),
            Strategy::Count(count) => return Ok(shares::within(weights, capacities, count)),
            Strategy::Coverage(percent) => percent,
        };
        let taken = shares::heaviest(weights, percent / 100.0);
        let parts = normalised(taken.iter().map(|&at| weights[at]).collect());
        let room: Vec<_> = taken.iter().map(|&at| capacities[at]).collect();
        let mut all = vec![0; weights.len()];
        let shares = shares::for_coverage(&parts, &room, self.limits)?;
        for (at, share) in taken.into_iter().zip(shares) {
            all[at] = share;
        }
        Ok(all)
    }

    fn condition(&mut self, products: Set) -> Result<Expr> {
        if let Some(known) = self.conditions.get(&products) {
            return Ok(known.clone());
        }
        let condition = self.space.condition_among(products, self.space.scope())?;
        self.conditions.insert(products, condition.clone());
        Ok(condition)
    }

    fn variants(&mut self, use_case: usize, products: Set) -> Result<Vec<(Expr, String)>> {
        let mut variants = Vec::new();
        for (when, text) in &self.design.elements[use_case].variants {
            let own = self.space.of(when)?;
            if self.space.meet(own, products)? {
                variants.push((self.condition(own)?, text.clone()));
            }
        }
        Ok(variants)
    }

    /// A diagram's test cases, which have equal parts of its `share`.
    fn cases(&mut self, element: usize, cases: Vec<Prepared>, share: usize) -> Result<Vec<TestCase>> {
        let Some(interaction) = &self.design.elements[element].interaction else { return Ok(Vec::new()) };
        let room: Vec<_> = cases.iter().map(|case| Some(case.2)).collect();
        let mut parts = shares::within(&vec![1.0; cases.len()], &room, share);
        // Where few tests must do, each message sequence has one before any has two.
        if share < cases.len() {
            let mut turns: Vec<_> = (0..cases.len()).collect();
            turns.sort_by_key(|&at| cases[at].0.number.unwrap_or(1));
            for (turn, at) in turns.into_iter().enumerate() {
                parts[at] = usize::from(turn < share);
            }
        }
        let mut planned = Vec::new();
        for (at, (case, partition, capacity)) in cases.into_iter().enumerate() {
            planned.push(TestCase {
                sequence: case.sequence,
                subcase: case.number,
                unit: case.unit.map(|unit| interaction.lifelines[unit].classifier().into()),
                messages: case.subcase.messages.iter().map(|&at| exchange(interaction, at)).collect(),
                conditions: case.subcase.conditions,
                procedures: self.procedures(&partition, parts[at].min(capacity), capacity)?,
            });
        }
        Ok(planned)
    }

    fn procedures(&mut self, partition: &Partition, count: usize, capacity: usize) -> Result<Vec<Procedure>> {
        Limit::Procedures.check(self.procedures + count)?;
        Limit::ProcedureChoices.spend(&mut self.choices, count * partition.specification.categories.len())?;
        let mut procedures = Vec::new();
        for frame in partition.frames(count, capacity, &mut self.space, self.limits)? {
            self.procedures += 1;
            let products = partition.products(&frame, &mut self.space)?;
            let chosen = partition.specification.categories.iter().zip(frame.choices).filter_map(
                |(category, choice)| {
                    Some(Chosen {
                        category: category.name.clone(),
                        kind: partition.kinds[&category.name],
                        choice: choice?,
                    })
                },
            );
            procedures.push(Procedure {
                number: self.procedures,
                when: self.condition(products)?,
                marking: frame.marking.map(|marking| marking.name()),
                choices: chosen.collect(),
            });
        }
        Ok(procedures)
    }
}

fn exchange(interaction: &Interaction, at: usize) -> Exchange {
    let message = &interaction.messages[at];
    let name = |end: Option<usize>| end.map(|at| interaction.lifelines[at].name.clone());
    Exchange {
        from: name(message.sender),
        to: name(message.receiver),
        message: message.label.clone(),
        reply: message.sort == Sort::Reply,
        line: message.location.line(),
    }
}

fn shortfall(leaves: &[Leaf]) -> Option<Warning> {
    let missing = |leaf: &Leaf| leaf.capacity.map_or(0, |_| leaf.share - leaf.procedures().count());
    let names = leaves.iter().filter(|leaf| missing(leaf) > 0).map(|leaf| format!("`{}`", leaf.element.name));
    let total: usize = leaves.iter().map(missing).sum();
    (total > 0).then(|| {
        Warning::new(format!(
            "there is no procedure for {} of {}, since every combination of choices is used; \
             add choices with {}",
            counted(total, "test"),
            listed(names, 4),
            Setting::UpdateSpec
        ))
    })
}

fn nothing_to_test(stage: &Stage) -> Error {
    let (message, help): (String, String) = if stage.forest.roots.is_empty()
        && !stage.forest.dropped.is_empty()
    {
        ("no use case is in the scope of these products".into(), "choose another product".into())
    } else if stage.number < stage.last {
        (format!("stage {} has nothing to test", stage.number), format!("choose a later {}", Setting::Stage))
    } else {
        (
            "there is nothing to test".into(),
            "a tree needs a use case, or a sequence diagram with a message".into(),
        )
    };
    Error::input(message).with_help(help)
}
