//! Keeps generated Java within the limits of a class file (JVM specification, section 4.11).
//!
//! A string constant and a method's code each have at most 65,535 bytes, and a class has at most
//! 65,535 constants. Code that is far from those limits is left as it is.

use hashbrown::HashSet;

use super::{Language, indented};

/// In characters, each of which can take 6 bytes.
pub(super) const LONGEST_LITERAL: usize = 10_000;
/// In bytes of source. None of them makes more than 3 bytes of code, as `1, ` does in a list.
const LONGEST_METHOD: usize = 20_000;
/// Each item of a list takes 8 bytes of code and 2 constants.
const LONGEST_LIST: usize = 200;
/// This leaves room for the constants of the members that are no tests.
const MOST_CONSTANTS: usize = 50_000;

/// An expression for a `text` that is too long for one literal.
pub(super) fn joined_literals(text: &str) -> String {
    let chars: Vec<_> = text.chars().collect();
    let parts = chars.chunks(LONGEST_LITERAL).map(|part| Language::Java.literal(&String::from_iter(part)));
    format!("String.join(\"\",\n    {})", Vec::from_iter(parts).join(",\n    "))
}

/// `texts` as the arguments for a `String...`. A long list is one text, which is split when it runs.
pub(super) fn strings(texts: &[&str]) -> String {
    if texts.len() <= LONGEST_LIST {
        return Vec::from_iter(texts.iter().map(|text| Language::Java.literal(text))).join(", ");
    }
    // None of these candidates means anything in a regular expression.
    let used: HashSet<char> = texts.iter().flat_map(|text| text.chars()).collect();
    let mut candidates = [',', '\n'].into_iter().chain('\u{e000}'..=char::MAX);
    let separator = String::from_iter(candidates.find(|c| !used.contains(c)));
    let [text, separator] = [&texts.join(&separator), &separator].map(|text| Language::Java.literal(text));
    format!("{text}.split({separator}, -1)")
}

/// `statements` such that they fit in one method. They must declare no variable, and assign none.
///
/// If they are too long, each stretch becomes the method of an anonymous class, which also has
/// constants of its own.
pub(super) fn within_one_method(statements: Vec<String>) -> Vec<String> {
    let mut parts = vec![Vec::new()];
    let mut length = 0;
    for statement in statements {
        length += statement.len();
        if length > LONGEST_METHOD && parts.last().is_some_and(|last| !last.is_empty()) {
            length = statement.len();
            parts.push(Vec::new());
        }
        parts.last_mut().expect("there is a first part").push(statement);
    }
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let mut calls: Vec<_> = parts.iter().map(|part| in_anonymous_class(part)).collect();
    while calls.len() > LONGEST_LIST {
        calls = calls.chunks(LONGEST_LIST).map(in_anonymous_class).collect();
    }
    calls
}

fn in_anonymous_class(statements: &[String]) -> String {
    let method = format!("void part() throws Exception {{\n{}\n}}", indented(&statements.join("\n")));
    format!("new Object() {{\n{}\n}}.part();", indented(&method))
}

/// The class `name` with these `members`.
///
/// If they are too many, it inherits the first ones from a chain of abstract classes. JUnit runs
/// inherited tests as the class's own.
pub(super) fn class(name: &str, is_abstract: bool, members: &[String]) -> String {
    let groups = groups_that_fit(members);
    let mut classes = Vec::new();
    for (at, group) in groups.iter().enumerate() {
        let is_last = at + 1 == groups.len();
        let modifier = if is_abstract || !is_last { "abstract " } else { "" };
        let own_name = if is_last { name.into() } else { format!("{name}Part{}", at + 1) };
        let parent = if at == 0 { String::new() } else { format!(" extends {name}Part{at}") };
        let mut body = indented(&group.join("\n\n"));
        if !is_last {
            // The tests of the classes that follow use these members.
            body = format!("\n{body}").replace("\n    private ", "\n    ").split_off(1);
        }
        classes.push(format!("{modifier}class {own_name}{parent} {{\n{body}\n}}"));
    }
    classes.join("\n\n")
}

/// Cuts `members` into stretches whose constants fit in one class.
fn groups_that_fit(members: &[String]) -> Vec<&[String]> {
    let (mut groups, mut start) = (Vec::new(), 0);
    let (mut constants, mut seen) = (0, HashSet::new());
    for (at, member) in members.iter().enumerate() {
        constants += new_constants(member, &mut seen);
        if constants > MOST_CONSTANTS && at > start {
            groups.push(&members[start..at]);
            start = at;
            seen.clear();
            constants = new_constants(member, &mut seen);
        }
    }
    groups.push(&members[start..]);
    groups
}

/// An upper estimate of the constants that `code` adds to a class in which the lines `seen` occur.
fn new_constants<'a>(code: &'a str, seen: &mut HashSet<&'a str>) -> usize {
    let of_sign = |sign| match sign {
        '(' => 4,
        '"' | ',' | '.' => 2,
        _ => 0,
    };
    // A repeated line uses the same constants again, unless it makes another class or lambda.
    let makes_code = |line: &str| line.ends_with("new Object() {") || line.ends_with("-> {");
    let lines = code.lines().filter(|line| seen.insert(line) || makes_code(line));
    lines.flat_map(str::chars).map(of_sign).sum()
}
