//! Arrays, queues, `def`, quantifiers, features in expressions, and reading other instances.

use refam::formats::Reader;
use refam::{ErrorKind, Limit};

use super::{actions_in, steps_in};
use crate::common::{Folder, state_graph};
use crate::formats::{assert_refused, read, shown};

#[test]
fn arrays_have_several_indices_and_may_hold_queues() {
    let text = "type Row = (0..5)[3]\nvar m : Row[2] = 1\nvar q : queue(2) of {x, y}[2]\nvar i : 0..1 = 1\ninitial s\n\
                s -> t : a do m[i][i + 1] = 5, m[1 - i] = 2, push(q[i], y), push(q[i], x), q[i][i] = y\n\
                t -> u : b(m[i][2], len(m[i]), len(q[i]), head(q[i]), sum r in 0..1 : sum c in 0..2 : m[r][c]) do pop(q[i])";
    let last = "t, m=[2, 2, 2, 1, 1, 5], q=[[], [y, y]], i=1 -> u, m=[2, 2, 2, 1, 1, 5], q=[[], [y]], i=1 : b(5,3,2,y,13)";
    assert_eq!(shown(&read("m.fam", text))[1], last);
}

#[test]
fn a_def_sees_its_own_names_and_not_those_of_its_user() {
    let text = "var f : 0..9 = 7\ndef twice(f) = sum k in 1..2 : f\ndef plus(k) = twice(k) + f\n\
                initial s\ns -> t : a(k: 3..3, plus(k), sum f in 1..0 : 9)";
    assert_eq!(actions_in(text, &[]), ["a(3,13,0)"]);
}

#[test]
fn a_def_may_compare_an_argument_with_a_value_that_it_never_has() {
    let text = "type T = {p, q}\ndef is_q(x) = x == q\ninitial s\ns -> t : a(is_q(p))";
    assert_eq!(actions_in(text, &[]), ["a(false)"]);
}

#[test]
fn a_declared_name_hides_a_feature_outside_guards() {
    let text = "features A, \"Hot tea\", b.c\nconst A = 2\ninitial s\ns -> t : a(A, \"Hot tea\", b.c) [A]";
    assert_eq!(actions_in(text, &["A", "b.c"]), ["a(2,false,true)"]);
}

#[test]
fn a_step_that_reads_many_features_has_a_case_for_each_value() {
    let text = "features F{1..24}\nvar n : 0..24 = 0\ninitial s\ns -> t : a do n = count k in 1..24 : F{k}";
    let model = read("m.fam", text);
    assert_eq!(state_graph(&model).transitions().len(), 25);
    assert_eq!(steps_in(&model, &["F3", "F17"]), ["s, n=0 -> t, n=2 : a"]);
}

#[test]
fn too_many_cases_are_a_limit_that_one_product_does_not_reach() {
    let terms = Vec::from_iter((0..18).map(|bit| format!("(F{bit} ? {} : 0)", 1_u64 << bit)));
    let text = format!(
        "features F{{0..17}}\ninitial s\ns -> t : a(({}) + ({}))",
        terms[..9].join(" + "),
        terms[9..].join(" + ")
    );
    let model = read("m.fam", &text);
    let error = model.state_graph(&Default::default(), &Default::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit(Limit::FeatureCases));
    assert_eq!(steps_in(&model, &["F0", "F10"]), ["s -> t : a(1025)"]);
}

#[test]
fn a_step_that_goes_wrong_has_a_product_and_a_trace() {
    let head = "features Big\nvar q : queue(2) of 0..1\nvar a : bool[2] = false\ninitial s\n";
    for (line, message) in [
        ("s -> s : put when len(q) < (Big ? 3 : 2) do push(q, 1)", "the queue `q` is full"),
        ("s -> s : put when Big do pop(q)", "has no item to pop"),
        ("s -> s : put? / got(head(q))! [Big]", "has no item to read"),
        ("s -> s : put when a[Big ? 2 : 1]", "the index 2 is out of range, as `a` has 2 items"),
        ("s -> s : put do a[Big ? -1 : 1] = true", "the index -1 is out of range"),
    ] {
        let folder = Folder::with(&[("m.fam", &format!("{head}{line}"))]);
        let error = folder.run("inspect m.fam").expect(2).stderr;
        assert!(
            [message, "m.fam:5", "trace:   put", "product: {Big}"].iter().all(|it| error.contains(it)),
            "{error}"
        );
        folder.run("inspect m.fam --where !Big").expect(0);
    }
}

#[test]
fn an_instance_reads_the_states_and_variables_of_others() {
    let text = "features Armed\ninitial s\ns -> t : stop(Cell(1).full, Cell(1).n) when Alarm.on & all i in 0..1 : !Cell(i).gone\n\
                component Alarm [Armed] {\ninitial off\noff -> on : arm? / ok!\n}\n\
                component Cell(i) {\nvar n : 0..9 = 4 + i\ninitial full\nfull -> gone : go when false\n}\ninstance Cell(0..1)";
    assert_eq!(actions_in(text, &["Armed"]), ["arm?", "ok!", "stop(true,5)", "stop(true,5)", "ok!"]);
    assert!(actions_in(text, &[]).is_empty());
}

#[test]
fn a_given_constant_replaces_the_written_one() {
    let text = "type Side = {left, right}\nconst N = 2\nconst M = N + 1\nconst S = left\ninitial s\ns -> t : a(M, S)";
    let reader = Reader::new().constant("N", "-5").constant("S", "right");
    assert_eq!(shown(&reader.parse("m.fam", text).unwrap()), ["s -> t : a(-4,right)"]);
    let error = Reader::new().constant("N", "true").parse("m.fam", text).unwrap_err();
    assert!(
        error.message().contains("expected a number") && error.location().unwrap().line() == Some(2),
        "{error}"
    );
}

#[test]
fn unknown_names_and_wrong_types_have_a_place_and_a_way_out() {
    let head = "features Large\nvar call : bool[2] = false\nvar q : queue(2) of 0..1\nvar n : 0..1 = 0\n\
                def above(f) = any k in 0..1 : k > f & call[k]\ncomponent Alarm {\nvar level : 0..1 = 0\ninitial armed\n}\ninitial s\n";
    for (line, words) in [
        ("s -> s : a when Larg", "did you mean `Large`?"),
        ("s -> s : a when abov(1)", "did you mean `above`?"),
        ("s -> s : a when above(1, 2)", "write `above(f)`"),
        ("s -> s : a when above(true)", "in the `def` of `above`: expected a number"),
        ("s -> s : a when call", "as in `call[0]`"),
        ("s -> s : a when call(0)", "square brackets"),
        ("s -> s : a when q > 0", "`len(q)`"),
        ("s -> s : a when n[0] > 0", "`n` is no array"),
        ("s -> s : a when call[true]", "expected a number"),
        ("s -> s : a when len(n) > 0", "`n` is no queue"),
        ("s -> s : a when (sum k in 0..1 : call[k]) > 0", "expected a number"),
        ("s -> s : a when count k in 0..1 : call[k] > 1", "write parentheses"),
        ("def set(k) do call[k] = true", "has no parameters"),
        ("var list : bool[2] = [true, false]", "all items start alike"),
        ("s -> s : a when Alarm.armd", "did you mean `armed`?"),
        ("s -> s : a when Alarn.armed", "did you mean `Alarm`?"),
        ("s -> s : a do Alarm.level = 1", "not changed"),
        ("s -> s : a do Large = true", "`Large` is no variable"),
        ("s -> s : a do q = 0", "`push`, `pop` or `clear`"),
        ("s -> s : a do psuh(q, 0)", "did you mean `push`?"),
        ("s -> s : a do push(q, true)", "expected a number"),
        ("s -> s : a do push(q)", "write `push(queue, item)`"),
        ("s -> s : a do n", "write `n = ...`"),
        ("s -> s : a [above]", "only features"),
        ("def again(x) = again(x)", "and not itself"),
        ("def unused = cal[0]", "did you mean `call`?"),
        ("var big : bool[Large ? 4 : 2] = false", "the same in all products"),
        ("const C = Alarm.armed", "the state of a component"),
        ("var none : bool[0] = false", "at least 1"),
        ("var r : queue(2) of bool = false", "empty at first"),
        ("var r : bool[2]", "a first value"),
    ] {
        assert_refused("m.fam", &[(&format!("{head}{line}"), 11, words)]);
    }
}

#[test]
fn what_grows_without_bound_when_it_is_written_out_is_refused() {
    let deep = String::from_iter((0..1100).map(|at| format!("def f{} = f{at} + 1\n", at + 1)));
    let nested = format!("def g(x) = x{}\ndef h = g(g(g(g(g(g(g(g(n))))))))\n", " + 1".repeat(400));
    let quantifiers = format!("def g = {}true\n", "any k in bool : ".repeat(5000));
    for (text, status, words) in [
        (deep, 2, "deep"),
        (nested, 2, "deep"),
        (quantifiers, 2, "deep"),
        ("var a : bool[1000][1000] = false\n".into(), 3, "100,000"),
    ] {
        let folder = Folder::with(&[("m.fam", &format!("var n : 0..1 = 0\ndef f0 = n\n{text}initial s"))]);
        assert!(folder.run("inspect m.fam").expect(status).stderr.contains(words));
    }
}
