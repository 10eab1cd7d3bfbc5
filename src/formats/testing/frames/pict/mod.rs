//! PICT's models: parameters, then submodels, then constraints.

mod constraints;
mod number;
mod separator;
mod terms;

use crate::design::frames::{Parameter, Parameters, Submodel, Value};
use crate::text::{nearest, normalise};
use crate::{Error, Limit, Location, Result, Setting, Warning};
use number::{number, positive_integer};
use separator::List;

/// The most values that one parameter may have, which references could otherwise double and double.
const MAX_VALUES: usize = 10_000;

/// These look like a blank, and come along when a model is pasted from a document.
const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// How a file of categories and choices is written. All but the format is about PICT's language.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FrameSyntax {
    /// One of [`FrameSyntax::FORMATS`]. By default the content tells.
    pub format: Option<String>,
    /// What stands between values. The default is a comma.
    pub separator: char,
    /// What stands between the names of one value. The default is `|`.
    pub alias_separator: char,
    /// What marks a negative value. The default is `~`.
    pub negative_prefix: char,
    /// Whether names and values are told apart by their letter case.
    pub case_sensitive: bool,
}

impl Default for FrameSyntax {
    fn default() -> Self {
        Self {
            format: None,
            separator: ',',
            alias_separator: '|',
            negative_prefix: '~',
            case_sensitive: false,
        }
    }
}

impl FrameSyntax {
    pub(super) fn check(&self) -> Result<()> {
        let (a, b, c) = (self.separator, self.alias_separator, self.negative_prefix);
        if a != b && a != c && b != c {
            return Ok(());
        }
        Err(Error::input(format!(
            "two of {}, {} and {} are the same",
            Setting::Separator,
            Setting::AliasSeparator,
            Setting::NegativePrefix
        ))
        .with_help("give each a sign of its own"))
    }

    /// What is compared in place of `text`. PICT compares in upper case, which puts `_` after the letters.
    fn key(&self, text: &str) -> String {
        let fold = |c: char| {
            let mut upper = c.to_uppercase();
            if NO_BREAK_SPACES.contains(&c) {
                ' '
            } else if self.case_sensitive || upper.len() > 1 {
                c
            } else {
                upper.next().unwrap_or(c)
            }
        };
        text.chars().map(fold).collect()
    }
}

struct Reader<'a> {
    options: &'a FrameSyntax,
    model: Parameters,
    /// By [`FrameSyntax::key`].
    positions: hashbrown::HashMap<String, usize>,
    /// What counts against [`SIZE`].
    size: usize,
    warnings: &'a mut Vec<Warning>,
}

pub(super) fn parse(
    file: &str,
    text: &str,
    options: &FrameSyntax,
    warnings: &mut Vec<Warning>,
) -> Result<Parameters> {
    let mut reader =
        Reader { options, model: Parameters::default(), positions: Default::default(), size: 0, warnings };
    let text = normalise(text);
    let lines = text.lines().map(str::trim).enumerate().map(|(at, line)| (Location::new(file, at + 1), line));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).peekable();
    let mut lists = Vec::new();
    while let Some((here, line)) = lines.next_if(|(_, line)| !starts_constraint(line)) {
        let placed = |error: Error| error.at(here.clone());
        match line.strip_prefix('{') {
            Some(rest) => reader.submodel(rest, &here).map_err(placed)?,
            None => lists.push(reader.parameter(line, &here).map_err(placed)?),
        }
    }
    if reader.model.parameters.is_empty() {
        return Err(Error::input("the model has no parameter")
            .with_help("start it with a line such as `Size: 1, 2, 3`")
            .at(Location::new(file, 1)));
    }
    separator::check(&lists, reader.warnings)?;
    if let Some(first_line) = lines.next().and_then(|(here, _)| here.line()) {
        constraints::parse(&mut reader, file, &text, first_line)?;
    }
    Ok(reader.model)
}

/// Whether `line` is `IF`, `NOT` and `(` up to a parameter or a function, or up to its end.
fn starts_constraint(line: &str) -> bool {
    let line = line.to_lowercase();
    // With a mistake after its `IF`, a constraint must not pass for a parameter.
    let mut words = line.split(':').next().unwrap_or_default().split_whitespace();
    if words.next() == Some("if") && words.any(|word| word == "then" || word.starts_with('[')) {
        return true;
    }
    let mut rest = line.as_str();
    while let Some(after) = ["if", "not", "("].iter().find_map(|word| rest.strip_prefix(word)) {
        rest = after.trim_start();
    }
    let is_call =
        |name| rest.strip_prefix(name).is_some_and(|after: &str| after.trim_start().starts_with('('));
    rest.is_empty() || rest.starts_with('[') || is_call("isnegative") || is_call("ispositive")
}

impl Reader<'_> {
    fn warn(&mut self, message: String, here: &Location) {
        self.warnings.push(Warning::new(message).at(here.clone()));
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(&self.options.key(name.trim())).copied()
    }

    fn resolve(&self, name: &str) -> Result<usize> {
        self.position(name).ok_or_else(|| {
            let near = nearest(name.trim(), self.model.parameters.iter().map(|parameter| &*parameter.name));
            Error::input(format!("unknown parameter `{}`", name.trim())).with_help(
                near.map_or("define it at the top of the model".into(), |near| {
                    format!("did you mean `{near}`?")
                }),
            )
        })
    }

    /// As in `Name @ 3: value, value`. The order is optional.
    fn parameter<'t>(&mut self, line: &'t str, here: &Location) -> Result<List<'t>> {
        let separator = self.options.separator;
        let split = line.split_once(':').or_else(|| line.split_once(separator));
        let (heading, list) = split.filter(|(_, list)| !list.trim().is_empty()).ok_or_else(|| {
            Error::input(format!("`{line:.60}` has no values")).with_help(format!(
                "write a parameter on one line, as in `Size: 1, 2, 3`; for TSL, give {}",
                Setting::Format.set_to("tsl")
            ))
        })?;
        let (name, order) = match heading.split_once('@') {
            Some((name, order)) if number(order.trim()).is_some() => (name.trim(), positive_integer(order)),
            _ => (heading.trim(), None),
        };
        let mut values = Vec::new();
        for text in list.trim().split(separator).map(str::trim) {
            // Several blanks or tabs in a row only align the values.
            if text.is_empty() && separator.is_whitespace() {
                continue;
            }
            match self.reference(text, here) {
                Some(other) => values.extend(self.model.parameters[other].values.iter().cloned()),
                None => values.push(self.value(text, name, here)),
            }
            if values.len() > MAX_VALUES {
                return Err(Error::input(format!("`{name}` has more than {MAX_VALUES} values"))
                    .with_help("keep one of each kind"));
            }
        }
        Limit::ModelSize.spend(&mut self.size, values.len())?;
        if self.positions.try_insert(self.options.key(name), self.model.parameters.len()).is_err() {
            return Err(Error::input(format!("the parameter `{name}` is defined twice")).with_help(format!(
                "rename one of the two; names that differ in case alone need {}",
                Setting::CaseSensitive
            )));
        }
        self.warn_of_lost_suffixes(name, &values, here);
        let list = List { text: list.trim(), value_count: values.len(), location: here.clone() };
        self.model.parameters.push(Parameter {
            name: name.into(),
            values,
            is_result: name.starts_with('$'),
            strength: order.map(|order| order as usize),
        });
        Ok(list)
    }

    /// The earlier parameter that `<Name>` stands for. Any other text in angle brackets is a value.
    fn reference(&mut self, text: &str, here: &Location) -> Option<usize> {
        let name = text.strip_prefix('<')?.strip_suffix('>')?;
        let position = self.position(name);
        if position.is_none()
            && let Some(near) = nearest(name, self.model.parameters.iter().map(|parameter| &*parameter.name))
        {
            self.warn(format!("`{text}` is read as one value; did you mean `<{near}>`?"), here);
        }
        position
    }

    /// `Java (8), Java (11)` is one name with two weights, which is hardly what was meant.
    fn warn_of_lost_suffixes(&mut self, parameter: &str, values: &[Value], here: &Location) {
        let mut weights = hashbrown::HashMap::new();
        let repeated = values.iter().find(|value| {
            weights.insert(&value.names, value.weight).is_some_and(|other| other != value.weight)
        });
        if let Some(Value { names, .. }) = repeated {
            let cause = "a number in parentheses is a weight, and no part of the name";
            self.warn(format!("`{parameter}` has the value `{}` twice: {cause}", names[0]), here);
        }
    }

    /// As in `~first name | second name (weight)`.
    fn value(&mut self, text: &str, parameter: &str, here: &Location) -> Value {
        if text.is_empty() {
            self.warn(format!("`{parameter}` has an empty value; is there a separator too many?"), here);
        } else if text.contains(" # ") || text.contains("\t# ") {
            self.warn(format!("`{text}` is read as one value: a comment needs a line of its own"), here);
        }
        let suffix = text.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let (text, weight) =
            match suffix.and_then(|(name, suffix)| Some((name, suffix, positive_integer(suffix)?))) {
                Some((name, suffix, weight)) => {
                    if suffix.trim().parse::<u32>().is_err() {
                        self.warn(
                            format!("`{text}` is read as `{}` with the weight {weight}", name.trim()),
                            here,
                        );
                    }
                    (name, weight)
                }
                None => (text, 1),
            };
        let bare = text.strip_prefix(self.options.negative_prefix);
        let prefix = bare.map(|_| self.options.negative_prefix.to_string()).unwrap_or_default();
        let names = bare.unwrap_or(text).split(self.options.alias_separator);
        let names = names.map(|name| {
            format!("{prefix}{}", name.trim().strip_prefix(&prefix).unwrap_or(name.trim())).into()
        });
        Value { names: names.collect(), is_negative: bare.is_some(), weight }
    }

    /// As in `{ A, B } @ 2`, after the brace.
    fn submodel(&mut self, text: &str, here: &Location) -> Result<()> {
        let malformed =
            || Error::input("malformed submodel").with_help("write it on one line, as in `{ A, B, C } @ 2`");
        let (names, order) = text.split_once('}').ok_or_else(malformed)?;
        let resolve =
            |separator| names.split(separator).map(|name| self.resolve(name)).collect::<Result<Vec<_>>>();
        let mut members = resolve(',').or_else(|_| resolve(self.options.separator))?;
        members.sort_unstable();
        members.dedup();
        let strength = match order.split('#').next().unwrap_or(order).trim() {
            // It has the order of the whole, and so asks for nothing more.
            "" => return Ok(()),
            order => order.strip_prefix('@').and_then(positive_integer).ok_or_else(malformed)? as usize,
        };
        if strength > members.len() {
            self.warn(
                format!("the order {strength} is read as {}, the number of parameters", members.len()),
                here,
            );
        }
        self.model.submodels.push(Submodel { strength: strength.min(members.len()), members });
        Ok(())
    }
}
