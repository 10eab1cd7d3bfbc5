//! Feature models as clauses (Tseitin, 1968).
//!
//! Each auxiliary variable is defined by an equivalence, so it never changes a count.

use hashbrown::HashMap;
pub(crate) use rustsat::types::Lit;

use super::bdd::{Bdd, Manager, Var};
use super::feature_model::Rule;
use super::{Expr, FeatureId, FeatureModel};
use crate::tuning;

impl FeatureId {
    /// The literal that says whether this feature is selected.
    pub fn literal(self, selected: bool) -> Lit {
        Lit::new(self.0, !selected)
    }
}

/// The literal that a name in an expression stands for.
type Names<'a> = &'a dyn Fn(&str) -> Option<Lit>;

/// Clauses over variables: first the features, then the auxiliary ones.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cnf {
    pub variables: usize,
    pub clauses: Vec<Vec<Lit>>,
    /// The variable that stands for each disjunction so far. `None` if equal disjunctions are not to share one.
    gates: Option<HashMap<Vec<Lit>, Lit>>,
}

impl Cnf {
    pub fn new(variables: usize, clauses: Vec<Vec<Lit>>) -> Self {
        Self { variables, clauses, gates: None }
    }

    /// The clauses of all constraints. Equal subformulas share a variable, as a Kconfig tree repeats each many times.
    pub fn of(model: &FeatureModel) -> Self {
        let mut cnf =
            Self { gates: Some(HashMap::new()), ..Self::new(model.len() + model.helpers, Vec::new()) };
        model.constraints.iter().for_each(|constraint| cnf.require_rule(model, &constraint.rule));
        Self::new(cnf.variables, cnf.clauses)
    }

    /// Gives the clauses of one `rule`, which rely on no others, and does not add them. Their variables are new here.
    pub fn clauses_of_rule(&mut self, model: &FeatureModel, rule: &Rule) -> Vec<Vec<Lit>> {
        let mut own = Self::new(self.variables, Vec::new());
        own.require_rule(model, rule);
        self.variables = own.variables;
        own.clauses
    }

    fn require_rule(&mut self, model: &FeatureModel, rule: &Rule) {
        match rule {
            Rule::Formula(expr) => self.require(model, expr),
            Rule::Clause(literals) => self.clauses.push(literals.clone()),
            Rule::Group { parent, members, min, max } => self.group(*parent, members, *min, *max),
        }
    }

    pub fn fresh(&mut self) -> Lit {
        self.variables += 1;
        Lit::positive(self.variables as u32 - 1)
    }

    /// [`Cnf::require_over`] the features of `model`.
    pub fn require(&mut self, model: &FeatureModel, expr: &Expr) {
        self.require_over(&|name| Some(model.id(name)?.literal(true)), expr);
    }

    /// [`Cnf::define_over`] the features of `model`.
    pub fn define(&mut self, model: &FeatureModel, expr: &Expr) -> Lit {
        self.define_over(&|name| Some(model.id(name)?.literal(true)), expr)
    }

    /// Adds clauses that hold just when `expr` does.
    pub fn require_over(&mut self, names: Names, expr: &Expr) {
        self.require_or(names, expr, true, &[]);
    }

    /// Requires that `expr` has the value `wanted`, or that one of `unless` holds.
    fn require_or(&mut self, names: Names, expr: &Expr, wanted: bool, unless: &[Lit]) {
        let mut clause = unless.to_vec();
        match (expr, wanted) {
            (Expr::True, true) | (Expr::False, false) => {}
            (Expr::Not(operand), _) => self.require_or(names, operand, !wanted, unless),
            (Expr::And(operands), true) | (Expr::Or(operands), false) => {
                for operand in operands.iter() {
                    self.require_or(names, operand, wanted, unless);
                }
            }
            (Expr::Implies(left, right), true) => {
                self.disjuncts(names, left, false, &mut clause);
                self.require_or(names, right, true, &clause);
            }
            (Expr::Iff(left, right), _) => {
                let (left, right) = (self.define_over(names, left), self.signed(names, right, wanted));
                self.clauses.push([unless, &[!left, right]].concat());
                self.clauses.push([unless, &[left, !right]].concat());
            }
            _ => {
                self.disjuncts(names, expr, wanted, &mut clause);
                self.clauses.push(clause);
            }
        }
    }

    /// Adds literals to `clause` of which one holds just when `expr` has the value `wanted`.
    fn disjuncts(&mut self, names: Names, expr: &Expr, wanted: bool, clause: &mut Vec<Lit>) {
        match (expr, wanted) {
            (Expr::True, false) | (Expr::False, true) => {}
            (Expr::Not(operand), _) => self.disjuncts(names, operand, !wanted, clause),
            (Expr::Or(operands), true) | (Expr::And(operands), false) => {
                for operand in operands.iter() {
                    self.disjuncts(names, operand, wanted, clause);
                }
            }
            (Expr::Implies(left, right), true) => {
                self.disjuncts(names, left, false, clause);
                self.disjuncts(names, right, true, clause);
            }
            _ => clause.push(self.signed(names, expr, wanted)),
        }
    }

    /// A literal that holds just when `expr` has the value `wanted`.
    fn signed(&mut self, names: Names, expr: &Expr, wanted: bool) -> Lit {
        let literal = self.define_over(names, expr);
        if wanted { literal } else { !literal }
    }

    /// A literal that is equivalent to `expr`. A name with no literal never holds.
    pub fn define_over(&mut self, names: Names, expr: &Expr) -> Lit {
        match expr {
            Expr::Feature(name) => names(name).unwrap_or_else(|| self.or(&[])),
            Expr::Not(operand) => !self.define_over(names, operand),
            Expr::Iff(left, right) => {
                let (left, right) = (self.define_over(names, left), self.define_over(names, right));
                self.choice(left, right, !right)
            }
            Expr::False | Expr::Or(_) | Expr::Implies(..) | Expr::True | Expr::And(_) => {
                let is_disjunction = !matches!(expr, Expr::True | Expr::And(_));
                let mut literals = Vec::new();
                self.disjuncts(names, expr, is_disjunction, &mut literals);
                let any = self.or(&literals);
                if is_disjunction { any } else { !any }
            }
        }
    }

    /// A literal that holds just when one of `literals` does.
    pub fn or(&mut self, literals: &[Lit]) -> Lit {
        if let [only] = literals {
            return *only;
        }
        if let Some(&known) = self.gates.as_ref().and_then(|gates| gates.get(literals)) {
            return known;
        }
        let any = self.fresh();
        if let Some(gates) = &mut self.gates {
            gates.insert(literals.to_vec(), any);
        }
        self.clauses.extend(literals.iter().map(|&literal| vec![!literal, any]));
        self.clauses.push([&[!any], literals].concat());
        any
    }

    /// A literal for "if `test` then `yes` else `no`".
    pub fn choice(&mut self, test: Lit, yes: Lit, no: Lit) -> Lit {
        let result = self.fresh();
        for (side, value) in [(!test, yes), (test, no)] {
            self.clauses.extend([vec![side, !value, result], vec![side, value, !result]]);
        }
        result
    }

    /// A literal that holds just where the diagram `f` does. Each of its variables is asked for its `literal` once.
    pub fn diagram(&mut self, bdd: &Manager, f: Bdd, mut literal: impl FnMut(Var, &mut Self) -> Lit) -> Lit {
        let never = self.or(&[]);
        let mut literals: HashMap<_, _> = HashMap::from([(Bdd::FALSE, never), (Bdd::TRUE, !never)]);
        let mut tests = HashMap::new();
        for f in bdd.descendants(f) {
            let var = bdd.top(f);
            let (test, (low, high)) =
                (*tests.entry(var).or_insert_with(|| literal(var, self)), bdd.branches(f, var));
            literals.insert(f, self.choice(test, literals[&high], literals[&low]));
        }
        literals[&f]
    }

    fn group(&mut self, parent: FeatureId, members: &[FeatureId], min: usize, max: usize) {
        let absent = parent.literal(false);
        let members: Vec<_> = members.iter().map(|member| member.literal(true)).collect();
        if min > members.len().min(max) {
            self.clauses.push(vec![absent]);
            return;
        }
        if min == 1 {
            self.clauses.push([&[absent], &members[..]].concat());
        } else if min > 1 {
            let enough = self.at_least(&members, min);
            self.clauses.push(vec![absent, enough]);
        }
        if max == 1 && members.len() <= tuning::PAIRWISE_GROUP_MEMBERS {
            for (at, &first) in members.iter().enumerate() {
                self.clauses.extend(members[..at].iter().map(|&second| vec![absent, !first, !second]));
            }
        } else if max < members.len() {
            let too_many = self.at_least(&members, max + 1);
            self.clauses.push(vec![absent, !too_many]);
        }
    }

    /// A literal that holds just when at least `number` of `members` do: a sequential counter (Sinz, 2005).
    /// `number` is between 1 and their count.
    pub fn at_least(&mut self, members: &[Lit], number: usize) -> Lit {
        let never = self.or(&[]);
        let mut reached = vec![never; number + 1];
        reached[0] = !never;
        for (seen, &member) in members.iter().enumerate() {
            let lowest = number.saturating_sub(members.len() - seen - 1).max(1);
            for count in (lowest..=number.min(seen + 1)).rev() {
                // `now` is `before | (member & one_short)`. The clauses use that `before` implies
                // `one_short`, so that they propagate even while `member` is unassigned.
                let (before, one_short, now) = (reached[count], reached[count - 1], self.fresh());
                self.clauses.extend([vec![!before, now], vec![!member, !one_short, now]]);
                self.clauses.extend([vec![!now, one_short], vec![!now, before, member]]);
                reached[count] = now;
            }
        }
        reached[number]
    }
}
