//! Adding properties and `fair` lines to a finished model: those of its own file, of another file, or one by one.

use std::path::Path;

use super::lexer::{self, Level, Line, on_one_line};
use super::lines::{Lines, Texts};
use super::parser::formula::formula;
use super::parser::{Parser, keyword_near};
use super::reach::warn_of_long_reach;
use super::scope::Scope;
use super::tree::{Claim, ClaimKind, Declaration, Definition, Expression, Member, Statement};
use crate::features::Expr;
use crate::formats::syntax::Options;
use crate::formats::syntax::expression::Kind;
use crate::formats::syntax::source::Source;
use crate::model::property::{Fairness, Formula, Specification};
use crate::model::{FormulaText, Model, Property};
use crate::{Error, Location, Result, Setting, Warning};

impl Model {
    /// The model with one more property. A `[guard]` before the formula picks the products that must satisfy it.
    ///
    /// ```
    /// let vending = refam::formats::Reader::new().model("models/vending.fam")?;
    /// let error = vending.with_property("eventually on(tae)").unwrap_err();
    /// assert_eq!(error.help(), Some("did you mean `tea`?"));
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the formula is malformed, or names something that the model lacks.
    pub fn with_property(self, formula: &str) -> Result<Self> {
        self.with_bare_claim(formula, ClaimKind::Property, Setting::Property)
    }

    /// The model with one more `fair` line. `condition` is what follows that word.
    ///
    /// # Errors
    /// As [`Model::with_property`].
    pub fn with_fairness(self, condition: &str) -> Result<Self> {
        self.with_bare_claim(condition, ClaimKind::Fair, Setting::Fair)
    }

    /// The model with the properties and the `fair` lines in the file at `path` too.
    ///
    /// # Errors
    /// If the file cannot be read, or as [`Model::with_property`].
    pub fn with_properties_from(self, path: impl AsRef<Path>) -> Result<Self> {
        let source = Source::open(path.as_ref())?;
        let (name, text, texts) = (source.name(), source.text()?, Texts::new());
        let mut resolver = Resolver::new(&self, overrides(&self))?;
        let mut lines = Lines::new(&name, &text, Level::Full, &texts);
        lines.has_bare_formulas = true;
        for line in lines {
            let added = resolver.line(&line);
            resolver.note(&line, added)?;
        }
        resolver.finish().map(|added| self.with_added(added))
    }

    fn with_bare_claim(self, text: &str, kind: ClaimKind, setting: Setting) -> Result<Self> {
        let text = Vec::from_iter(text.lines().map(lexer::without_comment)).join("\n");
        let line = Line::remark(&text, Location::of(setting));
        let mut resolver = Resolver::new(&self, overrides(&self))?;
        let claim = Parser::new(&line, Level::Full, &mut resolver.warnings).bare_claim(kind);
        claim.and_then(|claim| resolver.add(&line, &claim)).map_err(|error| line.place(error))?;
        resolver.finish().map(|added| self.with_added(added))
    }

    fn with_added(mut self, (specification, warnings): (Specification, Vec<Warning>)) -> Self {
        self.specification = specification;
        self.warnings.extend(warnings);
        self
    }
}

impl FormulaText for str {
    fn added_to(&self, model: Model) -> Result<Model> {
        model.with_property(self)
    }
}

impl FormulaText for String {
    fn added_to(&self, model: Model) -> Result<Model> {
        model.with_property(self)
    }
}

fn overrides(model: &Model) -> impl Iterator<Item = (String, String)> {
    model
        .overrides
        .iter()
        .filter_map(|text| text.split_once('='))
        .map(|(name, value)| (name.into(), value.into()))
}

/// `model` with the `claims` of its own file.
pub(super) fn add(model: Model, claims: &[(Line, Claim)], options: &Options) -> Result<Model> {
    if claims.is_empty() {
        return Ok(model);
    }
    let mut resolver = Resolver::new(&model, options.constants.clone().into_iter())?;
    for (line, claim) in claims {
        let added = resolver.add(line, claim);
        resolver.note(line, added)?;
    }
    resolver.finish().map(|added| model.with_added(added))
}

struct Resolver<'a> {
    model: &'a Model,
    scope: Scope<'a>,
    specification: Specification,
    errors: crate::error::Errors,
    warnings: Vec<Warning>,
}

impl<'a> Resolver<'a> {
    fn new(model: &'a Model, constants: impl Iterator<Item = (String, String)>) -> Result<Self> {
        let (scope, specification) = (Scope::of_model(model, constants)?, model.specification.clone());
        Ok(Self { model, scope, specification, errors: Default::default(), warnings: Vec::new() })
    }

    /// Goes on after a wrong line. Such a line declares nothing, so it excuses no name in a later one.
    fn note(&mut self, line: &Line, outcome: Result<()>) -> Result<()> {
        self.errors.check(outcome.map_err(|error| line.place(error))).map(drop)
    }

    fn finish(mut self) -> Result<(Specification, Vec<Warning>)> {
        self.errors.finish().map(|()| (self.specification, self.warnings))
    }

    /// A line of a file of properties.
    fn line(&mut self, line: &Line<'a>) -> Result<()> {
        let mut parser = Parser::new(line, Level::Full, &mut self.warnings);
        if let Some(claim) = parser.claim()? {
            return self.add(line, &claim);
        }
        let first_word = line.code.split_whitespace().next().unwrap_or_default();
        match parser.statement() {
            Ok(Statement::Member(Member::Declaration(declaration)))
                if !matches!(declaration.definition, Definition::Variable { .. }) =>
            {
                self.declare(line, &declaration)
            }
            Err(error) if ["def", "const", "type"].contains(&first_word) => Err(error),
            Ok(Statement::Format) => Ok(()),
            Ok(_) if !self.scope.is_declared(first_word) => {
                Err(Error::input("a file of properties cannot have this line").with_help(
                    "it has formulas, and `invariant`, `property`, `fair`, `def`, `const` and `type` lines",
                ))
            }
            _ => {
                let claim =
                    Parser::new(line, Level::Full, &mut self.warnings).bare_claim(ClaimKind::Property)?;
                let meant = keyword_near(line.code).filter(|keyword| lexer::CLAIM_KEYWORDS.contains(keyword));
                self.add(line, &claim).map_err(|error| match meant {
                    Some(keyword) => error.with_help(format!("did you mean `{keyword}` for `{first_word}`?")),
                    None => error,
                })
            }
        }
    }

    fn declare(&mut self, line: &Line, declaration: &Declaration<'a>) -> Result<()> {
        self.scope.declare(declaration, "", &line.here).and_then(|()| self.scope.check_function(declaration))
    }

    fn add(&mut self, line: &Line, claim: &Claim) -> Result<()> {
        let (guard, text) = (self.guard(claim)?, on_one_line(claim.formula));
        self.scope.take_hidden_states();
        if claim.kind == ClaimKind::Fair {
            let is_of_components = text.eq_ignore_ascii_case("components");
            let conditions = if is_of_components {
                Fairness::of_components(self.model.network().map_or(1, |network| network.components.len()))
            } else {
                let written = self.parse(line, claim)?;
                vec![self.scope.formula(&written)?]
            };
            let flat_line = self.flat_line(line, &conditions);
            let location = line.here.clone();
            self.specification.fairness.push(Fairness {
                guard,
                conditions,
                is_of_components,
                location,
                text,
                flat_line,
            });
        } else {
            let property = self.property(line, claim, guard, text)?;
            self.specification.properties.push(property);
        }
        for name in self.scope.take_hidden_states() {
            let note = format!(
                "`{name}` is not taken for the state of that name; for the state, write `state.{name}`"
            );
            self.warnings.push(Warning::new(note).at(line.here.clone()));
        }
        Ok(())
    }

    /// Without a feature model, another file may yet bring the features of a guard.
    fn guard(&mut self, claim: &Claim) -> Result<Expr> {
        let features = self.scope.features.take_if(|_| !self.model.declares_features);
        let guard = self.scope.guard(claim.guard.as_ref());
        self.scope.features = self.scope.features.take().or(features);
        guard
    }

    fn parse<'t>(&mut self, line: &Line, claim: &Claim<'t>) -> Result<Expression<'t>> {
        let written =
            formula(claim.formula, &self.scope.taken_words(lexer::pieces(claim.formula).into_iter()))?;
        let mut warnings = Vec::new();
        warn_of_long_reach(&written, &mut warnings);
        self.warnings.extend(warnings.into_iter().map(|warning| warning.at(line.here.clone())));
        Ok(written)
    }

    fn property(&mut self, line: &Line, claim: &Claim, guard: Expr, mut text: String) -> Result<Property> {
        let written = self.parse(line, claim)?;
        let mut formula = self.scope.formula(&written)?;
        if claim.kind == ClaimKind::Invariant {
            if formula.is_temporal() {
                return Err(Error::input("an invariant has no temporal operator")
                    .with_help("it holds at every position already; for anything else, write `property`")
                    .about(written.span));
            }
            let has_operator = matches!(written.kind, Kind::Binary(..) | Kind::Choice(_));
            text = if has_operator { format!("always ({text})") } else { format!("always {text}") };
            formula = formula.always();
        }
        let trigger = self.scope.trigger(&written, claim.kind == ClaimKind::Invariant)?;
        let name = match &claim.name {
            Some(name) => self.new_name(&name.text).map_err(|error| error.about(name.span))?,
            None if guard == Expr::True => text.clone(),
            None => format!("[{guard}] {text}"),
        };
        let flat_line = self.flat_line(line, std::slice::from_ref(&formula));
        let (requirements, location) = (claim.requirements.clone(), line.here.clone());
        Ok(Property { name, text, guard, requirements, location, formula, trigger, flat_line })
    }

    fn new_name(&self, name: &str) -> Result<String> {
        let Some(first) = self.specification.properties.iter().find(|property| property.name == name) else {
            return Ok(name.into());
        };
        Err(Error::input(format!("a second property `{name}`; the first is at {}", first.location))
            .with_help("give each a name of its own"))
    }

    /// The statement in `line`, unless it needs names that an export of the model as a flat file loses.
    fn flat_line(&self, line: &Line, formulas: &[Formula]) -> Option<String> {
        let words = lexer::pieces(line.code);
        let is_lost = |word: &&str| {
            self.scope.is_declared(word)
                || word.contains('{')
                || line.code.contains(&format!("{word}.")) && *word == self.model.stem()
        };
        let reads_states = formulas.iter().flat_map(Formula::terms).any(|term| !term.variables().is_empty());
        let is_whole_statement =
            Parser::new(line, Level::Core, &mut Vec::new()).claim().is_ok_and(|it| it.is_some());
        let keeps_states = self.model.description().is_none() || !reads_states;
        (is_whole_statement && keeps_states && !words.iter().any(is_lost)).then(|| on_one_line(line.code))
    }
}
