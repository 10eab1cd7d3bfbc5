//! Which instances there are: what the `instance` lines ask for, and one of each component that needs no line.

use super::document::{Component, Document};
use super::lexer::Line;
use super::mistakes::unknown;
use super::parser::INSTANCE_HELP;
use super::scope::{Renamings, Scope, combinations};
use super::tree::{self, Instantiation, Name};
use crate::features::Expr;
use crate::formats::syntax::typing::Typed;
use crate::model::Action;
use crate::text::counted;
use crate::{Error, Limit, Result, Warning};

/// The instances that one line asks for: one for each combination of its arguments' values.
pub(super) struct Instances<'a> {
    pub line: &'a Line<'a>,
    pub component: &'a Component<'a>,
    pub each: Vec<Instance>,
    /// What the line adds to the component's own condition.
    pub presence: Expr,
    pub renamings: Vec<Renaming<'a>>,
}

pub(super) struct Instance {
    pub name: String,
    pub arguments: Vec<Typed>,
}

/// `old as new`, for an action or a feature. The names have no marks.
pub(super) struct Renaming<'a> {
    pub old: String,
    pub new: String,
    /// Of the old name.
    pub span: &'a str,
}

impl<'a> Renaming<'a> {
    pub fn new(old: &str, new: &str, written: &Name<'a>) -> Self {
        let [old, new] = [old, new].map(|label| Action::new(label).name().to_owned());
        Self { old, new, span: written.span }
    }

    pub fn all(written: &[tree::Renaming<'a>], scope: &mut Scope) -> Result<Vec<Self>> {
        let each = |tree::Renaming { old, new }: &tree::Renaming<'a>| {
            Ok(Self::new(&scope.spelling(old)?, &scope.spelling(new)?, old))
        };
        written.iter().map(each).collect()
    }

    /// Runs `work` with the `renamings` of an instance's `line`, and notes one that was not needed as a mistake.
    pub fn apply<'s>(
        renamings: &[Self],
        line: &Line,
        scope: &mut Scope<'s>,
        work: impl FnOnce(&mut Scope<'s>) -> Result<()>,
    ) -> Result<()> {
        scope.renamings.pairs = renamings.iter().map(|it| (it.old.clone(), Some(it.new.clone()))).collect();
        work(scope)?;
        let Renamings { occurring, .. } = std::mem::take(&mut scope.renamings);
        match renamings.iter().find(|renaming| !occurring.contains(&renaming.old)) {
            Some(unused) if scope.mistakes.is_empty() => {
                let error = unknown("action or feature", &unused.old, occurring.iter().map(String::as_str));
                scope.mistakes.note(line, error.about(unused.span))
            }
            _ => Ok(()),
        }
    }
}

/// All instances, in the order of their components.
pub(super) fn plan<'a>(
    document: &'a Document,
    scope: &mut Scope,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Instances<'a>>> {
    let (mut asked, mut count) = (Vec::new(), 0);
    for (line, statement) in &document.instantiations {
        let instances = asked_for(line, statement, &document.components, scope).and_then(|instances| {
            Limit::Instances
                .spend(&mut count, instances.as_ref().map_or(0, |it| it.each.len()))
                .map(|()| instances)
        });
        asked.extend(scope.mistakes.checked(line, instances)?.flatten());
    }
    let mut all = Vec::new();
    for component in &document.components {
        let (before, name) = (all.len(), component.name());
        all.extend(asked.extract_if(.., |instances: &mut Instances| instances.component.name() == name));
        if all.len() > before {
            continue;
        }
        if component.header.parameters.is_empty() {
            let each = vec![Instance { name: name.into(), arguments: Vec::new() }];
            all.push(Instances {
                line: &component.line,
                component,
                each,
                presence: Expr::True,
                renamings: Vec::new(),
            });
        } else {
            let note = format!("`{name}` is left out, since no `instance` line gives it its arguments");
            warnings.push(Warning::new(note).at(component.line.here.clone()));
        }
    }
    Ok(all)
}

/// `None` if an earlier mistake hides which component the line means.
fn asked_for<'a>(
    line: &'a Line,
    statement: &'a Instantiation,
    components: &'a [Component],
    scope: &mut Scope,
) -> Result<Option<Instances<'a>>> {
    let wanted = scope.spelling(&statement.component)?;
    let Some(component) = components.iter().find(|component| component.name() == wanted) else {
        if wanted.contains('{') {
            return Ok(None);
        }
        return Err(unknown("component", &wanted, components.iter().map(Component::name))
            .about(statement.component.span));
    };
    let mut choices = Vec::new();
    for argument in &statement.arguments {
        choices.extend(scope.choices(argument)?);
    }
    if choices.len() != component.header.parameters.len() {
        let takes = counted(component.header.parameters.len(), "argument");
        return Err(Error::input(format!("`{wanted}` takes {takes}, and is given {}", choices.len()))
            .with_help(INSTANCE_HELP)
            .about(statement.component.span));
    }
    let presence = scope.guard(statement.presence.as_ref())?;
    let renamings = Renaming::all(&statement.renamings, scope)?;
    check_distinct(&renamings)?;

    let combinations = combinations(&choices)?;
    let given = statement.name.as_ref().map(|name| scope.spelling(name)).transpose()?;
    let needs_arguments = !choices.is_empty() && (given.is_none() || combinations.len() > 1);
    let name = given.unwrap_or(wanted);
    let instance = |arguments: Vec<Typed>| {
        let shown = Vec::from_iter(arguments.iter().filter_map(|value| scope.show(value)));
        let name = if needs_arguments { format!("{name}({})", shown.join(",")) } else { name.clone() };
        Instance { name, arguments }
    };
    let each = combinations.into_iter().map(instance).collect();
    Ok(Some(Instances { line, component, each, presence, renamings }))
}

pub(super) fn check_distinct(renamings: &[Renaming]) -> Result<()> {
    let mut seen = hashbrown::HashSet::new();
    let Some(Renaming { old, span, .. }) = renamings.iter().find(|renaming| !seen.insert(&renaming.old))
    else {
        return Ok(());
    };
    Err(Error::input(format!("`{old}` is renamed twice")).with_help("keep one of the two").about(span))
}
