//! Lines that go on, replies, `else` and requirement ids, and the files that were valid without them.

use super::actions_in;
use crate::formats::{assert_refused, read, shown};

#[test]
fn a_line_goes_on_at_a_clause_and_around_an_operator_or_a_comma() {
    let one = "features A, B\ntype T = {p, q}\nvar x : 0..3 = 0\nvar y : T = p\ninitial s\n\
               s -> s : a(k: 0..1, x)? / b! [A] @R when x < 3 & (B ? k == 0 : true) | x == 9 do x = x + 1, y = q";
    let many = "features A,  # first\n  B\ntype T = {\n p,\n q\n}\nvar x : 0..3 =\n 0\nvar y : T = p\ninitial s\n\
                s -> s : a(k: 0..1,  # which\n x)?\n / b!\n [A]\n @R\n\n # a remark\n when x < 3 &\n (B ?\n k == 0\n : true\n)\n \
                | x == 9\n do\n x = x +\n 1,\n y = q";
    for text in [many.to_owned(), many.replace('\n', "\r\n")] {
        assert_eq!(shown(&read("m.fam", &text)), shown(&read("m.fam", one)));
    }
}

#[test]
fn a_flat_file_may_have_long_lines_too() {
    let text = "features A,\n B\nconstraint A |\n B\ninitial s\ns -> s : a\ns -> s : a\n [B]\ns -> t : b";
    let model = read("m.fam", text);
    assert_eq!(shown(&model), ["s -> s : a", "s -> s : a [B]", "s -> t : b"]);
    let graph = crate::common::state_graph(&model);
    let lines = graph.transitions().map(|step| graph.locations(step.id)[0].line().unwrap());
    assert_eq!(Vec::from_iter(lines), [6, 7, 9]);
}

#[test]
fn a_sign_at_the_end_of_a_name_continues_nothing() {
    let text = "s -> c++ : x+\ninitial s\nc++ -> when : a/b?\nwhen -> do : u@v!\nfinal do\ndo -> else : else";
    let expected = ["s -> c++ : x+", "c++ -> when : a/b?", "when -> do : u@v!", "do -> else : else"];
    assert_eq!(shown(&read("m.fam", text)), expected);
    assert_eq!(shown(&read("m.fam", &format!("const N = 1\n{text}"))), expected);
}

#[test]
fn a_brace_in_quotes_does_not_take_the_end_of_its_component() {
    assert_eq!(shown(&read("m.fam", "component A {\ninitial s\ns -> s : \"{\"\n}")), ["s -> s : {"]);
}

#[test]
fn no_new_word_is_reserved() {
    let text = "var any : 0..2 = 1\nvar count : 0..2 = 1\nvar else : bool = true\nvar len : 0..1 = 0\nvar push : 0..1 = 0\n\
                type queue = 0..1\nvar in : queue = 0\ninitial def\n\
                def -> sum : all(any + count, len)! when else and in == 0 do push = 1";
    assert_eq!(actions_in(text, &[]), ["all(2,0)!"]);
}

#[test]
fn labels_stay_text_without_data_or_components() {
    let text =
        "features A\ninitial s\ns -> t : open(door)? / said(hello)! [A] @R1\ns -> s : open(door)? / no! else";
    assert_eq!(actions_in(text, &["A"]), ["open(door)?", "said(hello)!"]);
    assert_eq!(actions_in(text, &[]), ["open(door)?", "no!"]);
}

#[test]
fn a_reply_sees_the_updates_and_the_parameters_of_its_input() {
    let text = "var n : 0..9 = 0\ninitial s\ns -> t : add(k: 4..5)? / sum(n, k)! do n = k + 1";
    assert_eq!(actions_in(text, &[]), ["add(4)?", "add(5)?", "sum(5,4)!", "sum(6,5)!"]);
}

#[test]
fn else_goes_by_the_arguments_of_an_input_but_not_by_those_of_an_output() {
    let inputs = "initial s\ns -> t : a(k: 0..2)? / yes! when k == 1\ns -> t : a(k: 0..2)? / no(k)! else";
    assert_eq!(actions_in(inputs, &[]), ["a(1)?", "a(0)?", "a(2)?", "yes!", "no(0)!", "no(2)!"]);
    let outputs = "features A\ninitial s\ns -> t : v(1)! when A\ns -> t : v(0)! else";
    for outputs in [outputs.to_owned(), outputs.replace("when A", "[A]")] {
        assert_eq!([actions_in(&outputs, &["A"]), actions_in(&outputs, &[])], [["v(1)!"], ["v(0)!"]]);
    }
}

#[test]
fn the_when_of_an_else_is_only_evaluated_where_the_others_do_not_apply() {
    let text = "var q : queue(1) of bool\ninitial s\n\
                s -> t : a? / one! else when head(q)\ns -> t : a? / none! when len(q) == 0\ns -> t : a? / zero! else";
    assert_eq!(actions_in(text, &[]), ["a?", "none!"]);
}

#[test]
fn else_knows_an_action_in_any_spelling_and_warns_if_it_finds_none() {
    for other in ["c(1, 2)?", "c(1,2)"] {
        let text = format!("features A\ninitial s\ns -> t : {other} [A]\ns -> u : c(1,2)? else [true]");
        assert_eq!(actions_in(&text, &["A"]).len(), 1);
    }
    for (line, words) in [("begn? / no! else", "always applies"), ("begin?/no!", "put a blank")] {
        let model = read("m.fam", &format!("initial s\ns -> s : begin? / ok!\ns -> s : {line}"));
        assert!(matches!(model.warnings(), [only] if only.to_string().contains(words)), "{line}");
    }
}

#[test]
fn mistakes_have_their_own_line() {
    assert_refused(
        "m.fam",
        &[
            ("var x : 0..1 = 0\ninitial s\ns -> s : a\n when x == 0 &\n  xx == 1", 5, "did you mean `x`?"),
            ("var x : 0..1 = 0\ninitial s\ns -> s : a when x <\ns -> s : b", 3, "expected a value"),
            ("var x : 0..1 =\ninitial s", 1, "expected a value"),
            ("initial s\ns -> s : a?\nintial t", 3, "did you mean `initial`?"),
            ("initial s\ns -> s : a? / ok", 2, "a reply must be an output"),
            ("initial s\ns -> s : a! / ok!", 2, "only an input can have a reply"),
            ("initial s\ns -> s : a? @", 2, "the id of a requirement"),
            ("initial s\ns -> s : a? else\ns -> t : a? else", 3, "can never apply"),
            ("initial s\ns -> s : a? when true else", 2, "in this order"),
        ],
    );
}
