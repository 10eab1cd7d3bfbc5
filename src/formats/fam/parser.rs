//! The grammar of `.fam`: from one line to its statement.

use super::lexer::{self, CORE_KEYWORDS, FAM, FULL_KEYWORDS, Level, Line, Token};
use super::tree::{
    Argument, Declaration, Definition, Expression, Features, Final, Guard, Header, Hole, Instantiation,
    Label, Member, Name, Relabelling, Renaming, Statement, Step, Transition, Update, Values, ValuesKind,
};
use crate::cursor::{Cursor, Lexicon};
use crate::features::Expr;
use crate::features::parse::{Dialect, REFAM};
use crate::formats::syntax::expression::{self, Atom, Infix, Kind};
use crate::limits::check_brackets;
use crate::model::compose::Operator;
use crate::model::{Action, ActionKind};
use crate::text::nearest;
use crate::{Error, Location, Result, Setting, Warning};

pub(super) const COMPONENT_HELP: &str =
    "write `component Door(side) [Guard] {`, with the lines below it and `}` on a line of its own";
pub(super) const IMPORT_HELP: &str = "write `import \"door.fam\"`, with the path from this file's folder";
pub(super) const INSTANCE_HELP: &str =
    "write `instance left = Door(1) [Guard] rename open as openLeft`; only `Door` is needed";
const TRANSITION_HELP: &str =
    "a transition is `source -> target : action [guard]`; put a name with blanks or signs in double quotes";

/// As in [`FAM`], a hole goes on with a word.
const GUARDS: Dialect = Dialect { name_char: |c| (REFAM.name_char)(c) || c == '{', ..REFAM };

pub(super) struct Parser<'a, 'p> {
    cursor: Cursor<'a>,
    level: Level,
    here: &'p Location,
    warnings: &'p mut Vec<Warning>,
    /// Set on meeting something that the core lacks, even if the line then turns out to be wrong.
    pub needs_full_level: bool,
}

impl<'a, 'p> Parser<'a, 'p> {
    pub fn new(line: &'p Line<'a>, level: Level, warnings: &'p mut Vec<Warning>) -> Self {
        Self {
            cursor: Cursor::new(line.code, FAM),
            level,
            here: &line.here,
            warnings,
            needs_full_level: false,
        }
    }

    /// What is left of the line.
    pub fn rest(&self) -> &'a str {
        self.cursor.rest()
    }

    pub fn statement(&mut self) -> Result<Statement<'a>> {
        let Some([source, target]) = self.source_and_target()? else { return self.declaration() };
        let transition = Transition { source, target, step: self.step()? };
        Ok(Statement::Member(Member::Transition(Box::new(transition))))
    }

    /// Reads `source -> target :`, if the line is a transition. No word is reserved, so the arrow decides.
    pub fn source_and_target(&mut self) -> Result<Option<[Name<'a>; 2]>> {
        check_brackets(self.rest())?;
        let mut ahead = self.cursor;
        let Some(source) = lexer::state(&mut ahead, self.level).ok().filter(|_| ahead.eat("->")) else {
            return Ok(None);
        };
        self.cursor = ahead;
        let source = name(source, self.level)?;
        let target = self.state().and_then(|target| self.cursor.expect(":").map(|()| target));
        Ok(Some([source, target.map_err(|error| error.or_help(TRANSITION_HELP))?]))
    }

    /// Reads the rest of a transition.
    pub fn step(&mut self) -> Result<Step<'a>> {
        self.label_and_clauses().map_err(|error| error.or_help(TRANSITION_HELP))
    }

    /// Reads a line that is no transition.
    pub fn declaration(&mut self) -> Result<Statement<'a>> {
        type Rest<'a, 'p> = fn(&mut Parser<'a, 'p>) -> Result<Statement<'a>>;
        const RELABEL_HELP: &str = "write `hide a, b` or `rename a as b, c as d`";

        if self.level == Level::Full && self.rest() == "}" {
            return Ok(Statement::Close);
        }
        let full_keyword = self.cursor.eat_any(&FULL_KEYWORDS);
        self.needs_full_level |= full_keyword.is_some();
        let (rest, help): (Rest, _) = match full_keyword.or_else(|| self.cursor.eat_any(&CORE_KEYWORDS)) {
            Some("format") => {
                (Self::format, "this version of refam reads `format 1`; a later format needs a later refam")
            }
            Some("features") => {
                (Self::features, "write `features Soda, \"Hot tea\"` or `features from \"file.uvl\"`")
            }
            Some("constraint") => (Self::constraint, "write it as `constraint Soda | Tea`"),
            Some("initial") => (Self::initial, "name one state, as in `initial idle`"),
            Some("final") => (Self::final_states, "name states, as in `final done, cancelled`"),
            Some("import") => (Self::import, IMPORT_HELP),
            Some("const") => (Self::constant, "write it as `const SIZE = 3`"),
            Some("type") => (Self::named_type, "write it as `type Side = {left, right}`"),
            Some("var") => (Self::variable, "write it as `var count : 0..3 = 0`"),
            Some("component") => (Self::header, COMPONENT_HELP),
            Some("instance") => (Self::instantiation, INSTANCE_HELP),
            Some("hide") => (Self::hide, RELABEL_HELP),
            Some("rename") => (Self::rename, RELABEL_HELP),
            _ => return Err(self.unknown_line()),
        };
        let statement = rest(self).and_then(|statement| self.cursor.expect_end().map(|()| statement));
        statement.map_err(|error| error.or_help(help))
    }

    fn unknown_line(&self) -> Error {
        let help = match keyword_near(self.rest()) {
            _ if self.rest().contains("->") => TRANSITION_HELP.into(),
            Some(keyword) => format!("did you mean `{keyword}`?"),
            None => format!(
                "write `source -> target : action`, start a comment with `#`, or name another format with {}",
                Setting::Format
            ),
        };
        self.cursor.unexpected("a transition or a declaration").with_help(help)
    }

    fn format(&mut self) -> Result<Statement<'a>> {
        self.cursor.expect("1").map(|()| Statement::Format)
    }

    fn features(&mut self) -> Result<Statement<'a>> {
        self.needs_full_level |= !lexer::holes(self.rest()).is_empty();
        let mut ahead = self.cursor;
        let features = if ahead.eat("from") && ahead.sees("\"") {
            self.cursor = ahead;
            Features::File(self.file_name()?)
        } else if self.cursor.is_at_end() {
            Features::List(Vec::new())
        } else {
            Features::List(self.names(lexer::feature)?)
        };
        Ok(Statement::Features(features))
    }

    fn constraint(&mut self) -> Result<Statement<'a>> {
        let text = self.cursor.take(self.rest().len());
        Ok(Statement::Features(Features::Constraint(self.guard_in(text)?)))
    }

    fn initial(&mut self) -> Result<Statement<'a>> {
        Ok(Statement::Member(Member::Initial(self.state()?)))
    }

    fn final_states(&mut self) -> Result<Statement<'a>> {
        Ok(Statement::Member(Member::Final(Final {
            states: self.names(lexer::state)?,
            guard: self.guard()?,
        })))
    }

    fn import(&mut self) -> Result<Statement<'a>> {
        self.file_name().map(Statement::Import)
    }

    fn constant(&mut self) -> Result<Statement<'a>> {
        self.definition("=", |cursor| expression::parse(cursor).map(Definition::Constant))
    }

    fn named_type(&mut self) -> Result<Statement<'a>> {
        self.definition("=", |cursor| values(cursor).map(Definition::Type))
    }

    fn variable(&mut self) -> Result<Statement<'a>> {
        self.definition(":", |cursor| {
            let values = values(cursor)?;
            cursor.expect("=")?;
            Ok(Definition::Variable { values, initial: expression::parse(cursor)? })
        })
    }

    /// A name, the `sign`, and then what `read` takes.
    fn definition(
        &mut self,
        sign: &str,
        read: fn(&mut Cursor<'a>) -> Result<Definition<'a>>,
    ) -> Result<Statement<'a>> {
        let name = identifier(&mut self.cursor)?;
        self.cursor.expect(sign)?;
        let definition = read(&mut self.cursor)?;
        Ok(Statement::Member(Member::Declaration(Box::new(Declaration { name, definition }))))
    }

    fn header(&mut self) -> Result<Statement<'a>> {
        // The brace of `component Door{` opens no hole.
        let without_holes =
            |cursor: &mut Cursor<'a>| name(lexer::identifier(cursor, Level::Core)?, Level::Core);
        let name = without_holes(&mut self.cursor)?;
        let header =
            Header { name, parameters: self.in_parentheses(without_holes)?, presence: self.guard()? };
        self.cursor.expect("{").map(|()| Statement::Open(header))
    }

    fn instantiation(&mut self) -> Result<Statement<'a>> {
        let first = identifier(&mut self.cursor)?;
        let (name, component) =
            if self.cursor.eat("=") { (Some(first), identifier(&mut self.cursor)?) } else { (None, first) };
        let (arguments, presence) = (self.in_parentheses(values)?, self.guard()?);
        let renamings = if self.cursor.eat("rename") { self.cursor.list(renaming)? } else { Vec::new() };
        Ok(Statement::Instance(Instantiation { name, component, arguments, presence, renamings }))
    }

    fn hide(&mut self) -> Result<Statement<'a>> {
        Ok(Statement::Relabel(Relabelling::Hide(self.names(lexer::label)?)))
    }

    fn rename(&mut self) -> Result<Statement<'a>> {
        Ok(Statement::Relabel(Relabelling::Rename(self.cursor.list(renaming)?)))
    }

    fn label_and_clauses(&mut self) -> Result<Step<'a>> {
        let label = self.label()?;
        let guard = lexer::bracketed(&mut self.cursor)?;
        self.needs_full_level |= lexer::starts_clause(&self.cursor);
        let guard = guard.map(|text| self.guard_in(text)).transpose()?;
        let condition = if self.cursor.eat("when") { Some(self.condition()?) } else { None };
        let updates = if self.cursor.eat("do") { self.cursor.list(update)? } else { Vec::new() };
        self.cursor.expect_end().map_err(|error| match self.level {
            Level::Core => error,
            Level::Full => error.with_help(
                "after the action come `[guard]`, `when condition` and `do x = 1, y = 2`, in this order",
            ),
        })?;
        Ok(Step { label, guard, condition, updates })
    }

    fn label(&mut self) -> Result<Label<'a>> {
        let token = lexer::label(&mut self.cursor, self.level)?;
        let is_bare = token.quoted.is_none();
        self.needs_full_level |= is_bare && has_parameter(token.span);
        let call = if is_bare && self.level == Level::Full { lexer::call(token.span) } else { None };
        let Some(call) = call else {
            let name = name(token, self.level)?;
            return Ok(Label { name, kind: ActionKind::Plain, arguments: Vec::new(), written: Vec::new() });
        };
        let mut cursor = Cursor::new(call.arguments, Lexicon { end: "`)`", ..FAM });
        let arguments = if cursor.is_at_end() { Vec::new() } else { cursor.list(argument)? };
        cursor.expect_end()?;
        let bare = |text| name(Token::bare(text), Level::Full);
        let written = lexer::pieces(call.arguments.trim()).into_iter().map(bare).collect::<Result<_>>()?;
        Ok(Label { name: bare(call.name)?, kind: call.kind, arguments, written })
    }

    fn condition(&mut self) -> Result<Expression<'a>> {
        let condition = expression::parse(&mut self.cursor)?;
        if self.cursor.sees("=") && !self.cursor.sees("=>") {
            return Err(self.cursor.unexpected("an operator").with_help("compare with `==`"));
        }
        Ok(condition)
    }

    /// A guard in square brackets, if that comes next.
    fn guard(&mut self) -> Result<Option<Guard<'a>>> {
        lexer::bracketed(&mut self.cursor)?.map(|text| self.guard_in(text)).transpose()
    }

    fn guard_in(&mut self, span: &'a str) -> Result<Guard<'a>> {
        let (level, mut features, mut warnings) = (self.level, Vec::new(), Vec::new());
        let formula = GUARDS.parse_with(span, &mut warnings, &mut |cursor| {
            let name = name(lexer::feature(cursor, level)?, level)?;
            let feature = Expr::feature(&*name.text);
            features.push(name);
            Ok(feature)
        });
        self.warnings.extend(warnings.into_iter().map(|warning| warning.at(self.here.clone())));
        match formula {
            Ok(formula) => Ok(Guard { span, formula, features }),
            Err(error) if level == Level::Full && is_comparison(span) => {
                Err(error.with_help(data_in_guard_help(span)))
            }
            Err(error) => Err(error),
        }
    }

    fn state(&mut self) -> Result<Name<'a>> {
        name(lexer::state(&mut self.cursor, self.level)?, self.level)
    }

    /// A list of the names that `token` reads.
    fn names(&mut self, token: fn(&mut Cursor<'a>, Level) -> Result<Token<'a>>) -> Result<Vec<Name<'a>>> {
        let level = self.level;
        self.cursor.list(|cursor| name(token(cursor, level)?, level))
    }

    /// It is not normalised, as the file system may tell spellings apart.
    fn file_name(&mut self) -> Result<Name<'a>> {
        let start = self.rest();
        let text =
            self.cursor.quoted()?.ok_or_else(|| self.cursor.unexpected("a file's name in double quotes"))?;
        Ok(Name { span: self.cursor.since(start), text: text.into(), holes: Vec::new() })
    }

    /// A list in parentheses, or nothing.
    fn in_parentheses<T>(&mut self, item: impl FnMut(&mut Cursor<'a>) -> Result<T>) -> Result<Vec<T>> {
        if !self.cursor.eat("(") {
            return Ok(Vec::new());
        }
        let items = self.cursor.list(item)?;
        self.cursor.expect(")").map(|()| items)
    }
}

/// The keyword that starts `code`, or for which its first word is likely a slip.
pub(super) fn keyword_near(code: &str) -> Option<&'static str> {
    nearest(code.split_whitespace().next()?, CORE_KEYWORDS.into_iter().chain(FULL_KEYWORDS))
}

/// For a guard that speaks of data, as it would in most other languages.
pub(super) fn data_in_guard_help(guard: &str) -> String {
    format!("write the condition after the guard, as `when {}`", guard.trim())
}

fn is_comparison(text: &str) -> bool {
    let mut cursor = Cursor::new(text, FAM);
    text.contains(['<', '>', '=']) && expression::parse::<Name>(&mut cursor).is_ok() && cursor.is_at_end()
}

/// Whether a label surely declares a parameter. Otherwise, as in `at(12:30)`, it may be just text.
fn has_parameter(label: &str) -> bool {
    let Some((_, after)) = label.split_once(':') else { return false };
    after.contains("..") || after.contains('{') || after.trim_start().starts_with("bool")
}

fn name(token: Token<'_>, level: Level) -> Result<Name<'_>> {
    let span = token.span;
    let ranges = if level == Level::Full && token.quoted.is_none() { lexer::holes(span) } else { Vec::new() };
    if ranges.is_empty() {
        return Ok(Name { span, text: token.text(), holes: Vec::new() });
    }
    let hole = |range: std::ops::Range<usize>| {
        let inside = &span[range.start + 1..range.end - 1];
        if let Some(inner) = lexer::holes(inside).pop() {
            return Err(Error::input("a name inside braces cannot have braces itself")
                .with_help("give it a name of its own in a `const` line")
                .about(&inside[inner]));
        }
        let mut cursor = Cursor::new(inside, Lexicon { end: "`}`", ..FAM });
        let values = values(&mut cursor)?;
        cursor.expect_end().map(|()| Hole { range, values })
    };
    Ok(Name { span, text: span.into(), holes: ranges.into_iter().map(hole).collect::<Result<_>>()? })
}

fn identifier<'a>(cursor: &mut Cursor<'a>) -> Result<Name<'a>> {
    name(lexer::identifier(cursor, Level::Full)?, Level::Full)
}

impl<'a> Atom<'a> for Name<'a> {
    const INFIX: &'static [(&'static str, Infix, u8)] = &[
        ("|", Infix::Or, 1),
        ("or", Infix::Or, 1),
        ("&", Infix::And, 2),
        ("and", Infix::And, 2),
        ("/", Infix::Other(Operator::Divide), 6),
        ("%", Infix::Other(Operator::Modulo), 6),
    ];
    const NOT: &'static [&'static str] = &["!", "not"];

    fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        name(lexer::operand(cursor)?, Level::Full)
    }
}

/// `bool`, `{red, green}`, `0..3`, the name of a type, or a single value.
fn values<'a>(cursor: &mut Cursor<'a>) -> Result<Values<'a>> {
    let start = cursor.rest();
    let kind = if cursor.eat("bool") {
        ValuesKind::Bool
    } else if cursor.eat("{") {
        let names = cursor.list(identifier)?;
        cursor.expect("}")?;
        ValuesKind::Enumeration(names)
    } else {
        match expression::parse(cursor)? {
            low if cursor.eat("..") => ValuesKind::Range(Box::new([low, expression::parse(cursor)?])),
            Expression { kind: Kind::Atom(name), .. } => ValuesKind::Name(name),
            value => ValuesKind::Value(Box::new(value)),
        }
    };
    Ok(Values { span: cursor.since(start), kind })
}

fn argument<'a>(cursor: &mut Cursor<'a>) -> Result<Argument<'a>> {
    let mut ahead = *cursor;
    match identifier(&mut ahead) {
        Ok(name) if ahead.eat(":") => {
            *cursor = ahead;
            Ok(Argument::Parameter(name, values(cursor)?))
        }
        _ => expression::parse(cursor).map(Argument::Value),
    }
}

fn update<'a>(cursor: &mut Cursor<'a>) -> Result<Update<'a>> {
    let variable = identifier(cursor)?;
    if !cursor.eat(":=") {
        cursor.expect("=").map_err(|error| error.with_help(format!("write `{} = ...`", variable.text)))?;
    }
    Ok(Update { variable, value: expression::parse(cursor)? })
}

fn renaming<'a>(cursor: &mut Cursor<'a>) -> Result<Renaming<'a>> {
    let old = name(lexer::label(cursor, Level::Full)?, Level::Full)?;
    cursor.expect("as")?;
    let new = name(lexer::label(cursor, Level::Full)?, Level::Full)?;
    let (before, after) = (Action::new(&old.text), Action::new(&new.text));
    if matches!(after.kind(), ActionKind::Input | ActionKind::Output) && after.kind() != before.kind() {
        return Err(Error::input(format!(
            "renaming `{}` cannot make it an input or an output",
            before.name()
        ))
        .with_help("rename just the name, and put the mark on the transitions")
        .about(new.span));
    }
    Ok(Renaming { old, new })
}
