//! The grammar of PICT's constraints. Tightest first: `NOT`, `AND`, `OR`.

use super::Reader;
use super::terms::{Constant, Relation};
use crate::cursor::{Cursor, Lexicon};
use crate::features::Expr;
use crate::features::comparison::Comparison;
use crate::formats::syntax::scan::enclosed;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, Location, Result};

const PICT: Lexicon = Lexicon {
    skip: after_comments,
    end: "the end of the file",
    ..Lexicon::new(|c| !c.is_whitespace() && !"<>=(){},;[\"".contains(c))
};
const HELP: &str = "constraints come last, and look like: IF [Disk] = \"SSD\" THEN [Size] <= 512;";

fn after_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while rest.starts_with('#') {
        rest = rest.trim_start_matches(|c| c != '\n').trim_start();
    }
    rest
}

/// Reads the constraints, which start on `first_line` of the `text` of `file`.
pub(super) fn parse(reader: &mut Reader, file: &str, text: &str, first_line: usize) -> Result<()> {
    let mut cursor = Cursor::new(text, PICT);
    while cursor.line() < first_line && !cursor.is_at_end() {
        cursor.take_while(|c| c != '\n');
    }
    let mut parser = Parser { reader, file, cursor };
    while !parser.cursor.is_at_end() {
        let start = parser.here();
        let constraint = parser
            .constraint()
            .map_err(|error| error.or_help(HELP).about(parser.cursor.next_token()).in_file(file, text))?;
        parser.reader.model.constraints.push((constraint, Some(start)));
    }
    Ok(())
}

struct Parser<'a, 'b> {
    reader: &'a mut Reader<'b>,
    file: &'a str,
    cursor: Cursor<'a>,
}

impl Parser<'_, '_> {
    fn here(&self) -> Location {
        Location::new(self.file, self.cursor.line())
    }

    /// Takes the text between `open` and `close`, if that comes next.
    fn enclosed(&mut self, open: char, close: char) -> Result<Option<String>> {
        let Some(inside) = self.cursor.rest().strip_prefix(open) else { return Ok(None) };
        let on_one_line = enclosed(inside, close, &['\\', '"', ']']).filter(|(text, _)| !text.contains('\n'));
        let (text, after) = on_one_line.ok_or_else(|| {
            Error::input(format!("a closing `{close}` is missing")).with_help("add it on the same line")
        })?;
        self.cursor.take_up_to(after);
        Ok(Some(text))
    }

    fn constraint(&mut self) -> Result<Expr> {
        let constraint = if self.cursor.eat("IF") {
            let condition = self.predicate(0)?;
            self.cursor.expect("THEN")?;
            let then = condition.clone().implies(self.predicate(0)?);
            if self.cursor.eat("ELSE") { then & (!condition).implies(self.predicate(0)?) } else { then }
        } else {
            self.predicate(0)?
        };
        self.cursor.expect(";").map(|()| constraint)
    }

    fn predicate(&mut self, depth: usize) -> Result<Expr> {
        let (mut any, mut all) = (Vec::new(), Vec::new());
        loop {
            all.push(self.clause(depth)?);
            if self.cursor.eat("AND") {
                continue;
            }
            any.push(Expr::all(all.drain(..)));
            if !self.cursor.eat("OR") {
                return Ok(Expr::any(any));
            }
        }
    }

    fn clause(&mut self, depth: usize) -> Result<Expr> {
        if depth > MAX_DEPTH {
            Err(too_deep())
        } else if self.cursor.eat("NOT") {
            Ok(!self.clause(depth + 1)?)
        } else if self.cursor.eat("(") {
            let inner = self.predicate(depth + 1)?;
            self.cursor.expect(")").map(|()| inner)
        } else if self.cursor.eat("IsNegative") {
            self.negative()
        } else if self.cursor.eat("IsPositive") {
            Ok(!self.negative()?)
        } else {
            self.term()
        }
    }

    /// The argument of `IsNegative`: a parameter, or nothing for any of them.
    fn negative(&mut self) -> Result<Expr> {
        self.cursor.expect("(")?;
        let (start, mut words) = (self.cursor.rest(), Vec::new());
        while !self.cursor.sees(")") {
            match self.enclosed('[', ']')? {
                Some(name) => words.push(name),
                None if self.cursor.is_at_end() || self.cursor.sees(";") || self.cursor.sees("\"") => {
                    return Err(self.cursor.unexpected("`)`"));
                }
                None => words.push(self.cursor.take(self.cursor.next_token().len()).into()),
            }
        }
        let parameter = (!words.is_empty()).then(|| self.reader.resolve(&words.join(" "))).transpose();
        let parameter = parameter.map_err(|error| error.about(self.cursor.since(start)))?;
        self.cursor.expect(")")?;
        self.reader.negative(parameter)
    }

    fn term(&mut self) -> Result<Expr> {
        let (start, here) = (self.cursor.rest(), &self.here());
        let parameter =
            self.parameter()?.ok_or_else(|| self.cursor.unexpected("a parameter in square brackets"))?;
        let is_negated = self.cursor.eat("NOT");
        let term = if self.cursor.eat("IN") {
            self.cursor.expect("{")?;
            let mut set = vec![self.constant()?];
            while self.cursor.eat(",") {
                set.push(self.constant()?);
            }
            self.cursor.expect("}")?;
            self.reader.compare(parameter, Relation::Compare(Comparison::Equal), &set, here)
        } else if self.cursor.eat("LIKE") {
            let pattern = self.constant()?;
            self.reader.compare(parameter, Relation::Like, &[pattern], here)
        } else {
            let mut signs = [("<>", Comparison::Unequal)].into_iter().chain(Comparison::SIGNS);
            let sign = signs.find(|(sign, _)| !is_negated && self.cursor.eat(sign));
            let (_, comparison) =
                sign.ok_or_else(|| self.cursor.unexpected("=, <>, <, <=, >, >=, IN or LIKE"))?;
            let relation = Relation::Compare(comparison);
            match self.parameter()? {
                Some(other) => self.reader.relate(parameter, relation, other, here),
                None => {
                    let constant = self.constant()?;
                    self.reader.compare(parameter, relation, &[constant], here)
                }
            }
        };
        term.map(|term| if is_negated { !term } else { term })
            .map_err(|error| error.about(self.cursor.since(start)))
    }

    fn parameter(&mut self) -> Result<Option<usize>> {
        let start = self.cursor.rest();
        let name = self.enclosed('[', ']')?;
        name.map(|name| self.reader.resolve(&name).map_err(|error| error.about(self.cursor.since(start))))
            .transpose()
    }

    /// A constant, and how it is written.
    fn constant(&mut self) -> Result<(Constant, String)> {
        if let Some(text) = self.enclosed('"', '"')? {
            return Ok((Constant::Text(self.reader.options.key(&text)), format!("\"{text}\"")));
        }
        let number = Constant::number(self.cursor.next_token());
        let number = number.ok_or_else(|| self.cursor.unexpected("a number, or text in double quotes"))?;
        Ok((number, self.cursor.word().into()))
    }
}
