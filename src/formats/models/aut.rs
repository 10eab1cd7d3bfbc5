//! Aldebaran `.aut`, as CADP and mCRL2 write it, read as a stream.
//!
//! A line in the usual spelling whose label has been seen before takes [`Parser::usual_line`].
//! Every other line takes [`Parser::any_line`], which defines the format.

use crate::files::lone_return;
use crate::formats::features::merc;
use crate::formats::syntax::cache::Cache;
use crate::formats::syntax::source::Source;
use crate::formats::syntax::{Options, Syntax};
use crate::limits::check_brackets;
use crate::model::{ActionId, GuardId, LabelId, Model, ModelBuilder, StateId};
use crate::text::{counted, grouped};
use crate::{Error, ErrorKind, Location, Result, Setting, Warning};

pub(in crate::formats) const SYNTAX: Syntax =
    Syntax { name: "aut", extensions: &["aut"], recognises: |head| after_des(head).is_some(), read };

/// The bytes of `(0,a,0)` and its line break.
const SHORTEST_LINE: usize = 8;
/// A header may claim this many states that no transition touches, and still keep its numbering.
const SPARE_STATES: usize = 1 << 16;
/// Beyond this many, the header is not believed.
const MAX_SPARE_STATES: usize = 100_000_000;

fn read(source: Source, options: &Options) -> Result<Model> {
    let name = source.name();
    let mut parser = Parser {
        options,
        builder: ModelBuilder::empty(&name),
        name,
        size: source.size,
        header: Header::default(),
        labels: Cache::default(),
        line: 0,
    };
    if let Err(error) = source.blocks(|block| parser.block(block)) {
        // A limit has nothing to do with the line that comes next.
        let is_of_line = error.kind() == ErrorKind::Input;
        return Err(if is_of_line { error.at(Location::new(parser.name, parser.line + 1)) } else { error });
    }
    parser.finish()
}

#[derive(Default)]
struct Header {
    /// 0 until the header has been read.
    line: usize,
    transitions: usize,
    states: u32,
}

struct Parser<'a> {
    options: &'a Options,
    builder: ModelBuilder,
    name: String,
    size: usize,
    header: Header,
    labels: Cache<LabelId>,
    line: usize,
}

impl Parser<'_> {
    fn block(&mut self, block: &str) -> Result<()> {
        let mut unread = block.as_bytes();
        while !unread.is_empty() {
            self.line += 1;
            if let Some(rest) = self.usual_line(unread) {
                unread = rest;
                continue;
            }
            let length = memchr::memchr(b'\n', unread).map_or(unread.len(), |at| at + 1);
            let line = &block[block.len() - unread.len()..][..length];
            self.any_line(line.trim()).map_err(|error| error.in_text(line, &self.here()))?;
            unread = &unread[length..];
        }
        self.options.limits.check()
    }

    fn here(&self) -> Location {
        Location::new(&*self.name, self.line)
    }

    /// Reads `(1,"a",2)`, with or without a blank after each comma, and returns what follows.
    #[inline]
    fn usual_line<'b>(&mut self, input: &'b [u8]) -> Option<&'b [u8]> {
        let (source, rest) = digits(input.strip_prefix(b"(")?)?;
        let rest = rest.strip_prefix(b",\"").or_else(|| rest.strip_prefix(b", \""))?;
        let (label, rest) = self.labels.take(rest, b'"')?;
        let (target, rest) = digits(rest.strip_prefix(b", ").or_else(|| rest.strip_prefix(b","))?)?;
        let rest = rest.strip_prefix(b")\n").or_else(|| rest.strip_prefix(b")\r\n"))?;
        if source.max(target) >= self.header.states {
            return None;
        }
        self.builder.push_labelled(StateId(source), label, StateId(target), self.line);
        Some(rest)
    }

    fn any_line(&mut self, line: &str) -> Result<()> {
        if line.is_empty() {
            return Ok(());
        }
        if line.contains('\r') {
            return Err(lone_return());
        }
        if self.header.line == 0 {
            return self.read_header(line);
        }
        let fields = line.strip_prefix('(').and_then(|line| line.strip_suffix(')')).and_then(three_fields);
        let [source, label, target] = fields.ok_or_else(|| {
            Error::input(format!("expected a transition, found `{line:.60}`"))
                .with_help("write each as `(0, \"action\", 1)` on a line of its own; is the file cut short?")
        })?;
        let (source, target) = (self.state(source)?, self.state(target)?);
        let label = unquoted(label)?;
        let label = self.labels.get(label.as_bytes()).map_or_else(|| self.new_label(label), Ok)?;
        self.builder.push_labelled(source, label, target, self.line);
        Ok(())
    }

    fn read_header(&mut self, line: &str) -> Result<()> {
        let fields = after_des(line).and_then(|rest| rest.strip_suffix(')')).and_then(three_fields);
        let [initial, transitions, states] = fields.ok_or_else(no_header)?;
        let (transitions, states) = (number(transitions)? as usize, number(states)?);
        self.header = Header { line: self.line, transitions, states };
        self.builder.initial = self.state(initial)?;
        if transitions <= self.size / SHORTEST_LINE {
            self.builder.reserve(transitions);
        }
        Ok(())
    }

    fn state(&self, text: &str) -> Result<StateId> {
        if text.contains('/') {
            return Err(Error::input(format!("`{text:.60}` is a distribution: the file is probabilistic"))
                .with_help("refam reads no probabilities; give each outcome a transition of its own")
                .about(text));
        }
        let (state, states) = (number(text)?, self.header.states);
        if state >= states {
            let declared = counted(states, "state");
            return Err(Error::input(format!(
                "state {state} is out of range: the header declares {declared}"
            ))
            .with_help("states are numbered from 0, and the header's last number counts them")
            .about(text));
        }
        Ok(StateId(state))
    }

    fn new_label(&mut self, label: &str) -> Result<LabelId> {
        check_brackets(label)?;
        let (action, guard) = if label == "i" && !self.options.visible_i {
            let note = format!(
                "`i` is read as the internal action, as in CADP; {} keeps it visible",
                Setting::VisibleI
            );
            self.builder.warnings.push(Warning::new(note).at(self.here()));
            (ActionId::TAU, GuardId::TRUE)
        } else if self.options.guards_in_labels {
            let (action, guard) = merc::action_and_guard(label).map_err(|error| error.within(label))?;
            (self.builder.action(&action), self.builder.guard(guard))
        } else {
            (self.builder.action(label), GuardId::TRUE)
        };
        let meaning = self.builder.label(action, guard);
        self.labels.insert(label.as_bytes(), meaning);
        Ok(meaning)
    }

    fn finish(mut self) -> Result<Model> {
        let Header { line, transitions, states } = self.header;
        if line == 0 {
            return Err(no_header().at(Location::new(self.name, 1)));
        }
        let found = self.builder.transition_count();
        if found != transitions {
            let declared = counted(transitions, "transition");
            let message = format!("the header declares {declared}, but the file has {}", grouped(found));
            let help = "the file may be cut short or run on: generate it again, or correct the header";
            return Err(Error::input(message).with_help(help).at(Location::new(self.name, line)));
        }
        if (states as usize).saturating_sub(2 * found) > MAX_SPARE_STATES {
            let (declared, found) = (counted(states, "state"), counted(found, "transition"));
            return Err(Error::input(format!(
                "the header declares {declared}, but the file has just {found}"
            ))
            .with_help("correct the header, and number the states from 0")
            .at(Location::new(self.name, line)));
        }
        self.builder.numbered = Some(states as usize);
        if states as usize > 2 * found + SPARE_STATES {
            // No table should be as large as the header claims.
            let (declared, used) = (counted(states, "state"), grouped(self.builder.drop_unused_states()));
            let note = format!("the header declares {declared}; only the {used} that occur are kept");
            self.builder.warnings.push(Warning::new(note).at(Location::new(self.name, line)));
        }
        self.options.build(self.builder)
    }
}

/// What follows `des (`.
fn after_des(text: &str) -> Option<&str> {
    let (word, rest) = text.trim_start().split_at_checked(3)?;
    rest.trim_start().strip_prefix('(').filter(|_| word.eq_ignore_ascii_case("des"))
}

fn no_header() -> Error {
    Error::input("expected the header `des (initial, transitions, states)`").with_help(format!(
        "start the file with a line such as `des (0, 3, 2)`, or name its format with {}",
        Setting::Format
    ))
}

/// Splits at the first comma and at the last, since a label may hold more.
fn three_fields(text: &str) -> Option<[&str; 3]> {
    let (first, rest) = text.split_once(',')?;
    let (middle, last) = rest.rsplit_once(',')?;
    Some([first, middle, last].map(str::trim))
}

fn unquoted(label: &str) -> Result<&str> {
    let bare = || Some(label).filter(|label| !label.is_empty() && !label.contains('"'));
    let text = label.strip_prefix('"').map_or_else(bare, |rest| rest.strip_suffix('"'));
    text.filter(|text| !holds_a_transition(text)).ok_or_else(|| {
        Error::input(format!("expected one label, found `{label:.60}`"))
            .with_help("put the label in double quotes, and each transition on a line of its own")
            .about(label)
    })
}

/// Whether a lost line break has made one label of `a",1) (1,"b`.
pub(in crate::formats) fn holds_a_transition(label: &str) -> bool {
    fn after_state(text: &str, before: char, after: char) -> Option<&str> {
        let number = text.trim_start().strip_prefix(before)?.trim_start();
        let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.trim_start().strip_prefix(after).filter(|_| rest.len() < number.len())
    }
    label.match_indices(',').any(|(at, _)| {
        after_state(&label[at..], ',', ')').and_then(|rest| after_state(rest, '(', ',')).is_some()
    })
}

fn number(text: &str) -> Result<u32> {
    text.parse().map_err(|_| {
        Error::input(format!("expected a number, found `{text:.60}`"))
            .with_help(format!("states and counts are whole numbers up to {}", grouped(u32::MAX)))
            .about(text)
    })
}

/// Reads up to eight digits at once, with no branch on how many there are.
#[inline]
fn digits(input: &[u8]) -> Option<(u32, &[u8])> {
    const ONES: u64 = u64::MAX / 0xff;
    let values = u64::from_le_bytes(*input.first_chunk()?) ^ (ONES * 0x30);
    // A byte is a digit if its value is below 10, so that adding 0x76 leaves its top bit clear.
    let others = (values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80);
    let length = others.trailing_zeros() / 8;
    let ones = values.checked_shl(64 - 8 * length)?;
    let tens = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let thousands = (tens.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((thousands.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, &input[length as usize..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_read_as_the_standard_library_reads_them() {
        for text in ["0", "7", "10", "099", "4096", "90817", "999999", "1234567", "87654321"] {
            for end in [b',', b'/', b':', b' ', 0xff] {
                let input = [text.as_bytes(), &[end; 8]].concat();
                assert_eq!(digits(&input), Some((text.parse().unwrap(), &[end; 8][..])));
            }
        }
        assert_eq!(digits(b"x1234567"), None);
    }
}
