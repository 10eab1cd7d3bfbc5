//! Decisions, loops and forks.

use super::Parser;
use super::syntax::{bracketed, part};
use crate::design::activity::Kind;
use crate::formats::uml::diagram::activity::drawing::{Last, answer};
use crate::formats::uml::diagram::sheet::{after_any, after_word, open_at_end};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    If,
    Switch,
    While,
    Repeat,
    Fork,
    Split,
}

/// A construct whose end has not been read yet.
pub(super) struct Block {
    form: Form,
    node: usize,
    /// Its branches so far, each as its first arrow.
    branches: Vec<usize>,
    /// The arrows that go on after it.
    leaving: Vec<usize>,
    /// The step on a loop's way back.
    backward: Option<usize>,
    has_else: bool,
}

impl Form {
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::If => ("if", "endif"),
            Self::Switch => ("switch", "endswitch"),
            Self::While => ("while", "endwhile"),
            Self::Repeat => ("repeat", "repeat while"),
            Self::Fork => ("fork", "end fork"),
            Self::Split => ("split", "end split"),
        }
    }
}

impl Parser<'_, '_> {
    fn open(&mut self, form: Form, node: usize, branches: Vec<usize>) -> Result<()> {
        self.blocks.push(Block {
            form,
            node,
            branches,
            leaving: Vec::new(),
            backward: None,
            has_else: false,
        });
        if self.blocks.len() > MAX_DEPTH { Err(too_deep()) } else { Ok(()) }
    }

    /// Takes the innermost block, which must be a `form`.
    fn close(&mut self, form: Form) -> Result<Block> {
        self.blocks.pop_if(|block| block.form == form).ok_or_else(|| {
            let error = Error::input(format!("this line belongs to no `{}`", form.words().0));
            match self.blocks.last() {
                Some(block) => {
                    let ((word, end), line) =
                        (block.form.words(), self.drawing.activity.nodes[block.node].location.line());
                    error.with_help(format!(
                        "first close the `{word}` of line {} with `{end}`",
                        line.unwrap_or_default()
                    ))
                }
                None => error.with_help("delete it, or open one before it"),
            }
        })
    }

    /// Ends the current branch of the innermost block, and starts another.
    fn next_branch(&mut self, form: Form, label: &str, question: Option<&str>) -> Result<()> {
        let mut block = self.close(form)?;
        if block.branches.len() > MAX_DEPTH && form == Form::If {
            return Err(too_deep());
        }
        if form == Form::Switch && block.branches.is_empty() {
            self.tails.clear();
        }
        block.leaving.append(&mut self.tails);
        let arrow = self.branch(block.node, label)?;
        if form == Form::If {
            // A second `else` is a further alternative, which only its label describes.
            block.has_else |= question.is_none();
            self.drawing.arrows[arrow].is_else = question.is_none();
            self.ask(arrow, question.unwrap_or_default());
        }
        block.branches.push(arrow);
        self.blocks.push(block);
        Ok(())
    }

    fn ask(&mut self, arrow: usize, question: &str) {
        let question = self.drawing.markup.plain(question);
        if !question.is_empty() {
            self.drawing.arrows[arrow].asks.push((question, true));
        }
    }

    /// Adds a decision and its first branch.
    fn decide(&mut self, question: &str, label: &str) -> Result<(usize, usize)> {
        let node = self.add(Kind::Junction, question)?;
        let (arrow, question) = (self.branch(node, label)?, self.drawing.activity.nodes[node].text.clone());
        if !question.is_empty() {
            self.drawing.arrows[arrow].asks.push((question, true));
        }
        Ok((node, arrow))
    }

    /// Makes each of a decision's `branches` deny the questions of those before it.
    fn exclude(&mut self, node: usize, branches: &[usize]) {
        let (arrows, mut denied) = (&mut self.drawing.arrows, Vec::new());
        let is_chain = branches.len() > 2;
        for (at, &branch) in branches.iter().enumerate() {
            let next = branches
                .get(at + 1)
                .filter(|&&next| arrows[next].asks.is_empty())
                .and_then(|&next| answer(&arrows[next].label));
            let arrow = &mut arrows[branch];
            // `then (no)` is the way for a no, and so is a `then` beside `else (yes)`.
            let wanted = answer(&arrow.label).or(next.map(|next| !next)).unwrap_or(true);
            let own = arrow.asks.pop().map(|(question, _)| (question, wanted));
            if arrow.label.is_empty() && !(own.is_none() && denied.is_empty()) {
                let says_yes =
                    own.as_ref().map_or(denied.last().is_some_and(|(_, wanted)| *wanted), |_| wanted);
                arrow.label = if is_chain && own.is_none() {
                    "else"
                } else if says_yes {
                    "yes"
                } else {
                    "no"
                }
                .into();
            }
            arrow.asks = denied.iter().cloned().chain(own.clone()).collect();
            arrow.question = own.as_ref().filter(|_| is_chain).map(|(question, _)| question.clone());
            denied.extend(own.map(|(question, wanted)| (question, !wanted)));
        }
        if is_chain {
            let node = &mut self.drawing.activity.nodes[node];
            node.name = std::mem::take(&mut node.text);
        }
    }

    fn end_if(&mut self) -> Result<()> {
        if self.blocks.last().is_some_and(|block| !block.has_else) {
            self.next_branch(Form::If, "", None)?;
        }
        let mut block = self.close(Form::If)?;
        self.exclude(block.node, &block.branches);
        self.tails.append(&mut block.leaving);
        Ok(())
    }

    /// Leads the open arrows back to a loop's start, as one arrow.
    fn go_back(&mut self, block: &Block) -> Result<()> {
        if let Some(step) = block.backward {
            self.enter(step);
            self.leave(step);
        } else if self.tails.len() > 1 {
            self.pass(Kind::Junction, "")?;
        }
        self.enter(block.node);
        Ok(())
    }

    fn end_loop(&mut self, mut block: Block, (node, again): (usize, usize), label: &str) -> Result<()> {
        self.go_back(&block)?;
        let exit = self.branch(node, label)?;
        self.drawing.arrows[exit].is_else = true;
        self.exclude(node, &[again, exit]);
        self.tails.append(&mut block.leaving);
        Ok(())
    }

    /// Reads a line that opens, divides or closes a block, and says whether it is one.
    pub fn structure(&mut self, text: &str) -> Result<bool> {
        // `(no) elseif (b)` labels the way from one question to the next.
        let before = text.split_once(')').filter(|_| text.starts_with('('));
        let text = before.map_or(text, |(_, rest)| rest.trim_start());
        let asked = |words: &[&str]| after_any(text, words).and_then(bracketed);
        let labelled = |words: &[&str]| {
            after_any(text, words)
                .and_then(|rest| if rest.is_empty() { Some(("", "")) } else { bracketed(rest) })
        };
        if let Some((question, rest)) = asked(&["if"]) {
            let (node, arrow) = self.decide(question, part(rest, &["then", "is", "equals"]))?;
            self.open(Form::If, node, vec![arrow])?;
        } else if let Some((question, rest)) = asked(&["else if"]) {
            self.next_branch(Form::If, part(rest, &["then", "is", "equals"]), Some(question))?;
        } else if let Some((label, _)) =
            labelled(&["else"]).or(before.and(after_word(text, "else")).map(|_| ("", "")))
        {
            self.next_branch(Form::If, before.map_or(label, |(label, _)| &label[1..]), None)?;
        } else if labelled(&["end if"]).is_some() {
            self.end_if()?;
        } else if let Some((question, _)) = asked(&["switch"]) {
            let node = self.add(Kind::Junction, question)?;
            self.open(Form::Switch, node, Vec::new())?;
        } else if let Some((label, _)) = asked(&["case"]) {
            self.next_branch(Form::Switch, label, None)?;
        } else if let Some((question, rest)) = asked(&["while"]) {
            let (node, arrow) = self.decide(question, part(rest, &["is", "equals"]))?;
            self.open(Form::While, node, vec![arrow])?;
        } else if let Some((label, _)) = labelled(&["end while", "while end"]) {
            let block = self.close(Form::While)?;
            let decision = (block.node, block.branches[0]);
            self.end_loop(block, decision, label)?;
        } else if let Some((question, rest)) = labelled(&["repeat while"]) {
            let (block, decision) =
                (self.close(Form::Repeat)?, self.decide(question, part(rest, &["is", "equals"]))?);
            self.end_loop(block, decision, part(rest, &["not"]))?;
            self.drawing.last = Last::Arrow(decision.1);
        } else if let Some(rest) =
            after_word(text, "repeat").filter(|rest| rest.is_empty() || rest.starts_with([':', '#']))
        {
            let node = self.pass(Kind::Junction, "")?;
            self.open(Form::Repeat, node, Vec::new())?;
            if let Some((_, label)) = rest.split_once(':') {
                self.pass(Kind::Action, label)?;
            }
        } else if let Some((_, label)) = after_word(text, "backward").and_then(|rest| rest.split_once(':')) {
            self.backward(
                label
                    .rsplit_once(';')
                    .filter(|(_, rest)| rest.trim_start().starts_with('('))
                    .map_or(label, |(label, _)| label),
            )?;
        } else {
            return self.parallel(text);
        }
        Ok(true)
    }

    /// Leaves the innermost loop.
    pub fn break_out(&mut self) -> Result<()> {
        let block = self.blocks.iter_mut().rfind(|block| matches!(block.form, Form::While | Form::Repeat));
        let stray = || Error::input("`break` is in no loop").with_help("end the flow with `stop`");
        block.ok_or_else(stray)?.leaving.append(&mut self.tails);
        Ok(())
    }

    fn backward(&mut self, label: &str) -> Result<()> {
        let step = self.drawing.node(Kind::Action, label)?;
        self.drawing.activity.nodes[step].lane.clone_from(&self.lane);
        let block = self.blocks.last_mut().filter(|block| matches!(block.form, Form::While | Form::Repeat));
        let stray = || {
            Error::input("`backward` is in no loop")
                .with_help("put it just before `repeat while` or `endwhile`")
        };
        block.ok_or_else(stray)?.backward = Some(step);
        Ok(())
    }

    fn parallel(&mut self, text: &str) -> Result<bool> {
        let ends = [
            (Form::Switch, &["end switch"][..]),
            (Form::Split, &["end split", "split end"]),
            (Form::Fork, &["end fork", "fork end", "end merge"]),
        ];
        if let Some((form, _)) = ends.into_iter().find(|(_, words)| after_any(text, words).is_some()) {
            let mut block = self.close(form)?;
            self.tails.append(&mut block.leaving);
            if form == Form::Fork && !self.tails.is_empty() {
                self.pass(Kind::Bar, "")?;
            } else if form == Form::Switch && block.branches.is_empty() {
                self.leave(block.node);
            }
            return Ok(true);
        }
        for (form, kind) in [(Form::Fork, Kind::Bar), (Form::Split, Kind::Junction)] {
            let word = form.words().0;
            if text.eq_ignore_ascii_case(word) {
                // Arrows that come together before a fork are alternatives, and no join.
                if self.tails.len() > 1 {
                    self.pass(Kind::Junction, "")?;
                }
                let node = self.pass(kind, "")?;
                self.open(form, node, Vec::new())?;
            } else if after_word(text, &format!("{word} again")) == Some("") {
                self.next_branch(form, "", None)?;
            } else {
                continue;
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Ends the blocks that are still open, as PlantUML does.
    pub fn finish(&mut self) -> Result<()> {
        while let Some(&Block { form, node, .. }) = self.blocks.last() {
            let opening = self.drawing.activity.nodes[node].location.clone();
            self.drawing
                .declarations
                .warnings
                .push(open_at_end(&format!("this `{}`", form.words().0), &opening));
            self.drawing.at(&opening);
            self.structure(form.words().1)?;
        }
        let place = |node: usize| self.drawing.activity.nodes[node].location.clone();
        let unknown =
            self.places.iter().filter(|(_, (_, is_defined))| !is_defined).min_by_key(|(_, place)| place.0);
        unknown.map_or(Ok(()), |(name, &(node, _))| {
            Err(Error::input(format!("there is no label `{name}`"))
                .about(name)
                .with_help(format!("add `label {name}`"))
                .at(place(node)))
        })
    }
}
