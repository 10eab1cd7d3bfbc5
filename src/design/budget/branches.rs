//! Activity 9.5.1: the decisions in an interaction, and the subcases that they split a test case into.

use hashbrown::HashMap;

use crate::design::interaction::{Fragment, Operator, Step, Variability};
use crate::design::{Guard, Interaction};
use crate::distinct::once_each;
use crate::features::{Expr, Set, Space};
use crate::{Limit, Result};

/// With more combinations of outcomes than this, each outcome is taken once.
pub(super) const MAX_SUBCASES: usize = 256;

/// A decision and one of its outcomes.
type Branch = (usize, usize);

struct Decision {
    /// The branch in which it is made. That of an earlier decision.
    within: Option<Branch>,
    outcomes: Vec<Outcome>,
    /// For a message's guard, its text, and whether the first outcome makes that true.
    tests: Option<(String, bool)>,
}

struct Outcome {
    text: Option<String>,
    products: Set,
}

/// One way through a message sequence.
pub(super) struct Subcase {
    pub messages: Vec<usize>,
    pub conditions: Vec<String>,
    pub products: Set,
}

pub(super) struct Branches<'a> {
    interaction: &'a Interaction,
    decisions: Vec<Decision>,
    /// For each message, the branch that reaches it and the one that sends it. `None` in a `neg`.
    places: Vec<Option<[Option<Branch>; 2]>>,
    /// The decisions that test each text.
    testing: HashMap<String, Vec<usize>>,
    /// What counts against [`SIZE`].
    size: usize,
}

/// The conditions on products that [`Branches::of`] asks about.
pub(super) fn conditions(interaction: &Interaction) -> Vec<&Expr> {
    let mut guards: Vec<_> = interaction.messages.iter().map(|message| &message.guard).collect();
    let mut steps: Vec<_> = interaction.steps.iter().collect();
    while let Some(step) = steps.pop() {
        if let Step::Fragment(fragment) = step {
            guards.extend(fragment.operands.iter().map(|operand| &operand.guard));
            steps.extend(fragment.operands.iter().flat_map(|operand| &operand.steps));
        }
    }
    let lifelines = interaction.lifelines.iter().map(|lifeline| &lifeline.variability);
    let marks = lifelines.chain(interaction.messages.iter().map(|message| &message.variability));
    let optional =
        marks.filter_map(|mark| if let Variability::Optional(when) = mark { Some(when) } else { None });
    guards.into_iter().flat_map(|guard| [&guard.possible, &guard.certain]).chain(optional).collect()
}

impl<'a> Branches<'a> {
    pub fn of(interaction: &'a Interaction, space: &mut Space) -> Result<Self> {
        let places = vec![None; interaction.messages.len()];
        let mut branches =
            Self { interaction, decisions: Vec::new(), places, testing: HashMap::new(), size: 0 };
        branches.walk(&interaction.steps, None, space)?;
        for at in 0..interaction.messages.len() {
            branches.size += branches.path_to(at).count();
            Limit::SubcaseSize.check(branches.size)?;
        }
        Ok(branches)
    }

    fn walk(&mut self, steps: &[Step], mut within: Option<Branch>, space: &mut Space) -> Result<()> {
        for step in steps {
            match step {
                Step::Message(at) => {
                    let message = &self.interaction.messages[*at];
                    let present =
                        self.guarded(&Guard::exact(self.interaction.presence(message)), within, space)?;
                    let sent = self.guarded(&message.guard, present, space)?;
                    if let (Some((decision, _)), Some(text)) = (sent, &message.guard.text)
                        && message.guard.possible.features().next().is_none()
                    {
                        let negated = text.strip_prefix("not ").or(text.strip_prefix('!'));
                        let negated = negated.filter(|rest| !rest.contains([' ', '&', '|']));
                        let tested = negated.unwrap_or(text);
                        self.decisions[decision].tests = Some((tested.into(), negated.is_none()));
                        self.testing.entry_ref(tested).or_default().push(decision);
                    }
                    self.places[*at] = Some([within, sent]);
                }
                Step::Fragment(fragment) => within = self.fragment(fragment, within, space)?,
                Step::Reference(_) => {}
            }
        }
        Ok(())
    }

    /// Returns the branch that goes on after the fragment.
    fn fragment(
        &mut self,
        fragment: &Fragment,
        within: Option<Branch>,
        space: &mut Space,
    ) -> Result<Option<Branch>> {
        if fragment.operator == Operator::Alt && fragment.operands.len() > 1 {
            let (decision, mut none) = (self.decisions.len(), Set::TRUE);
            let mut outcomes = Vec::new();
            for (at, operand) in fragment.operands.iter().enumerate() {
                let products = space.function(&operand.guard.possible)?;
                none = space.minus(none, products)?;
                let earlier = fragment.operands[..at].iter().filter_map(|other| other.guard.text.as_deref());
                let text = operand.guard.text.as_deref().map(|text| match text {
                    "else" if earlier.clone().next().is_some() => {
                        earlier.map(negation).collect::<Vec<_>>().join(" and ")
                    }
                    text => text.into(),
                });
                let text = text.or_else(|| is_blank(&operand.guard).then(|| format!("branch {}", at + 1)));
                outcomes.push(Outcome { text, products });
            }
            outcomes.push(Outcome { text: None, products: none });
            self.decisions.push(Decision { within, outcomes, tests: None });
            for (at, operand) in fragment.operands.iter().enumerate() {
                self.walk(&operand.steps, Some((decision, at)), space)?;
            }
            return Ok(within);
        }
        let mut after = within;
        for operand in &fragment.operands {
            let unnamed = |text| is_blank(&operand.guard).then(|| Guard::of_text(text));
            let guard = match fragment.operator {
                Operator::Neg => continue,
                Operator::Opt | Operator::Alt => unnamed("the optional part runs"),
                Operator::Break => unnamed("the scenario breaks off"),
                Operator::Loop { min: 0, .. } => unnamed("the loop runs"),
                Operator::Par => None,
                _ => Some(Guard::exact(operand.guard.possible.clone())),
            };
            let mut inside = self.guarded(guard.as_ref().unwrap_or(&operand.guard), within, space)?;
            if let Some((decision, _)) =
                inside.filter(|_| fragment.operator == Operator::Break && inside != within)
            {
                // Going on is the usual outcome, so it comes first.
                self.decisions[decision].outcomes.reverse();
                (after, inside) = (Some((decision, 0)), Some((decision, 1)));
            }
            self.walk(&operand.steps, inside, space)?;
        }
        Ok(after)
    }

    /// The branch in which `guard` holds.
    fn guarded(
        &mut self,
        guard: &Guard,
        within: Option<Branch>,
        space: &mut Space,
    ) -> Result<Option<Branch>> {
        if *guard == Guard::default() {
            return Ok(within);
        }
        let holds = Outcome { text: guard.text.clone(), products: space.function(&guard.possible)? };
        let fails =
            Outcome { text: guard.text.as_deref().map(negation), products: !space.function(&guard.certain)? };
        self.decisions.push(Decision { within, outcomes: vec![holds, fails], tests: None });
        Ok(Some((self.decisions.len() - 1, 0)))
    }

    /// `branch` and those around it.
    fn path(&self, branch: Option<Branch>) -> impl Iterator<Item = Branch> {
        std::iter::successors(branch, |&(decision, _)| self.decisions[decision].within)
    }

    fn path_to(&self, message: usize) -> impl Iterator<Item = Branch> {
        self.path(self.places[message].and_then(|[_, sent]| sent))
    }

    /// Whether the message may be sent, as those in a `neg` may not.
    pub fn is_allowed(&self, message: usize) -> bool {
        self.places[message].is_some()
    }

    /// Whether one run can have both messages.
    pub fn go_together(&self, first: usize, second: usize) -> bool {
        let taken: HashMap<_, _> = self.path_to(first).collect();
        self.path_to(second)
            .all(|(decision, outcome)| taken.get(&decision).is_none_or(|&same| same == outcome))
    }

    /// The subcases of a message sequence in `products`, and whether they are all that there are.
    pub fn subcases(
        &mut self,
        sequence: &[usize],
        products: Set,
        space: &mut Space,
    ) -> Result<(Vec<Subcase>, bool)> {
        let mut relevant: Vec<_> =
            sequence.iter().flat_map(|&at| self.path_to(at)).map(|branch| branch.0).collect();
        relevant.sort_unstable();
        relevant.dedup();
        let start: HashMap<_, _> = self.path_to(sequence[0]).collect();
        let mut runs = self.runs(&relevant, &start, products, MAX_SUBCASES + 1, space)?;
        let (is_complete, each) = (runs.len() <= MAX_SUBCASES, sequence.len() + relevant.len());
        if !is_complete {
            runs.clear();
            for (at, &decision) in relevant.iter().enumerate() {
                for outcome in 0..self.decisions[decision].outcomes.len() {
                    if !runs.iter().any(|run| run.0[at] == Some(outcome)) {
                        let forced = self.path(Some((decision, outcome))).chain(start.clone()).collect();
                        runs.extend(self.runs(&relevant, &forced, products, 1, space)?);
                        Limit::SubcaseSize.check(self.size + runs.len() * each)?;
                    }
                }
            }
        }
        Limit::SubcaseSize.spend(&mut self.size, runs.len() * each)?;
        let mut subcases = Vec::<Subcase>::new();
        'runs: for (outcomes, products) in runs {
            let new = self.subcase(sequence, &relevant, &outcomes, products);
            for old in subcases.iter_mut().filter(|old| old.messages == new.messages) {
                if old.conditions == new.conditions || space.is_subset(products, old.products)? {
                    old.products = space.or(old.products, products)?;
                    continue 'runs;
                }
            }
            subcases.push(new);
        }
        Ok((subcases, is_complete))
    }

    /// Up to `most` ways to settle the `relevant` decisions, each with the products that have it.
    fn runs(
        &self,
        relevant: &[usize],
        forced: &HashMap<usize, usize>,
        products: Set,
        most: usize,
        space: &mut Space,
    ) -> Result<Vec<(Vec<Option<usize>>, Set)>> {
        // With the forced outcomes taken into account at once, no run comes to a dead end.
        let narrow = |set, (&decision, &outcome): (&usize, &usize)| {
            space.and(set, self.decisions[decision].outcomes[outcome].products)
        };
        let mut sets = vec![forced.iter().try_fold(products, narrow)?; relevant.len() + 1];
        let (mut runs, mut taken) = (Vec::new(), vec![None; relevant.len()]);
        if space.is_empty(sets[0])? {
            return Ok(runs);
        }
        let (mut at, mut first) = (0, 0);
        while runs.len() < most {
            if let Some(&number) = relevant.get(at) {
                let decision = &self.decisions[number];
                (taken[at], sets[at + 1]) = (None, sets[at]);
                let is_reached = holds(decision.within, relevant, &taken);
                let settled = |other: usize| match relevant.binary_search(&other).ok()? {
                    earlier if earlier < at => taken[earlier],
                    _ => forced.get(&other).copied(),
                };
                let only = forced.get(&number).copied().or_else(|| self.implied(decision, settled));
                if is_reached {
                    for (outcome, to) in decision.outcomes.iter().enumerate().skip(first) {
                        if only.is_none_or(|only| only == outcome) && space.meet(sets[at], to.products)? {
                            (taken[at], sets[at + 1]) = (Some(outcome), space.and(sets[at], to.products)?);
                            break;
                        }
                    }
                }
                if taken[at].is_some() || !is_reached {
                    (at, first) = (at + 1, 0);
                    continue;
                }
            } else {
                runs.push((taken.clone(), sets[at]));
            }
            let last =
                taken[..at].iter().enumerate().rev().find_map(|(at, &outcome)| Some((at, outcome? + 1)));
            let Some(next) = last else { break };
            (at, first) = next;
        }
        Ok(runs)
    }

    /// The outcome that `decision` must have, since one that is `settled` tests the same.
    fn implied(&self, decision: &Decision, settled: impl Fn(usize) -> Option<usize>) -> Option<usize> {
        let (text, sense) = decision.tests.as_ref()?;
        self.testing[text].iter().find_map(|&other| {
            let (outcome, (_, other_sense)) = (settled(other)?, self.decisions[other].tests.as_ref()?);
            Some(if sense == other_sense { outcome } else { 1 - outcome })
        })
    }

    fn subcase(
        &self,
        sequence: &[usize],
        relevant: &[usize],
        taken: &[Option<usize>],
        products: Set,
    ) -> Subcase {
        let (mut messages, mut withheld) = (Vec::new(), Vec::new());
        for &at in sequence {
            let [reached, sent] =
                self.places[at].unwrap_or_default().map(|branch| holds(branch, relevant, taken));
            let cause = self.interaction.messages[at].cause;
            if reached && !sent || cause.is_some_and(|cause| withheld.binary_search(&cause).is_ok()) {
                withheld.push(at);
            } else if sent {
                messages.push(at);
            }
        }
        let outcomes =
            relevant.iter().zip(taken).filter_map(|(&at, to)| Some(&self.decisions[at].outcomes[(*to)?]));
        let conditions = once_each(outcomes.filter_map(|to| to.text.as_ref())).cloned().collect();
        Subcase { messages, conditions, products }
    }
}

fn holds(branch: Option<Branch>, relevant: &[usize], taken: &[Option<usize>]) -> bool {
    branch.is_none_or(|(decision, outcome)| {
        relevant.binary_search(&decision).is_ok_and(|at| taken[at] == Some(outcome))
    })
}

fn is_blank(guard: &Guard) -> bool {
    guard.text.is_none() && guard.possible == Expr::True && guard.certain.features().next().is_none()
}

fn negation(text: &str) -> String {
    let is_word = |text: &&str| text.chars().all(char::is_alphanumeric);
    match text.strip_prefix("not ").or(text.strip_prefix('!')).filter(is_word) {
        Some(word) => word.into(),
        None if is_word(&text) => format!("not {text}"),
        None => format!("not ({text})"),
    }
}
