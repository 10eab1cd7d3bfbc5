//! How errors show their place: the line, the mark under it, and several at once.

use std::process::Command;

use refam::formats::Reader;
use refam::{Error, Location};

use crate::common::{Folder, Output, REFAM};

/// For each line that `stderr` shows, the text above its mark. It takes each character for one column.
fn marked(stderr: &str) -> Vec<String> {
    let lines = Vec::from_iter(stderr.lines());
    let above = |pair: &[&str]| {
        let start = pair[1].find('^').filter(|_| pair[1].trim_start().starts_with('|'))?;
        Some(pair[0].chars().skip(start).take(pair[1].matches('^').count()).collect())
    };
    lines.windows(2).filter_map(above).collect()
}

fn errors(text: &str) -> Vec<Error> {
    let first = Reader::new().parse("m.fam", text).map(drop).expect_err(text);
    [std::slice::from_ref(&first), first.further()].concat()
}

fn wrong_lines(text: &str) -> Vec<usize> {
    errors(text).iter().map(|error| error.location().and_then(Location::line).unwrap()).collect()
}

fn inspect(text: &str) -> String {
    Folder::with(&[("m.fam", text)]).run("inspect m.fam").expect(2).stderr
}

#[test]
fn an_error_has_its_place_its_line_a_mark_and_a_way_out() {
    let expected = "\
error: m.fam:3: unknown feature `Tae`
  help: did you mean `Tea`?
  |
3 | Tae -> s : tea [Tae]  # hot
  |                 ^^^
";
    assert_eq!(inspect("features Tea\r\ninitial s\r\nTae -> s : tea [Tae]  # hot\r\n"), expected);
}

#[test]
fn every_text_format_shows_the_line_with_a_mark() {
    let model = ("ok.fam", "features A, B\ninitial s\ns -> s : a [A]");
    let graphwalker = r#"{"models": [{"startElementId": "v", "vertices": [{"id": "v"}],
        "edges": [{"id": "e", "sourceVertexId": "v", "targetVertexId": "v", "guard": "n / 2"}]}]}"#;
    let sxfm = "<feature_model>\n<feature_tree>\n:r R\n</feature_tree>\n<constraints>\nc: ~R or Q\n</constraints>\n\
        </feature_model>";
    for (command, text, line, part) in [
        ("inspect f.aut", "des (0,1,2)\n(0,\"a\",x1)\n", 2, "x1"),
        ("inspect f.aut", "des (0,2,2)\n(0,\"a\",1)\n", 1, "des (0,2,2)"),
        ("inspect f.dot", "digraph {\n a -> b [label=x\n", 2, ""),
        ("inspect f.dot", "digraph {\n a -> b [label=x];\n b -> = c\n}", 3, "="),
        ("inspect f.json", graphwalker, 2, "/ 2"),
        ("inspect f.puml", "@startuml\n[*] --> A\n  A --> B\n  nonsense here\n@enduml", 4, "nonsense here"),
        ("inspect f.puml", "@startuml\n' refam: features A B\n[*] --> S\n@enduml", 2, "B"),
        ("inspect f.mmd", "sequenceDiagram\n  A->>B: m\n  loop often\n  B->>A: n", 3, "loop often"),
        ("inspect f.mdl", "(object Petal version 45)\n(object Design \"x\" y))\n", 2, ")"),
        ("features f.uvl", "features\n  R\nconstraints\n  R & | R", 4, "|"),
        ("features f.dimacs", "p cnf 2 1\n1 -7 0\n", 2, "-7"),
        ("features f.xml", sxfm, 6, "Q"),
        ("features f.xml", "<featureModel>\n<struct a=b/>\n</featureModel>", 2, "b"),
        ("features f.fd", "A\nnode(A, tt, maybe)", 2, "maybe"),
        ("frames f.tsl", "Size:\n  small. [singel]\n", 2, "singel"),
        ("frames f.pict", "A: 1, 2\nIF [A] = 1 THEN [Q] = 2;\n", 2, "[Q]"),
        ("inspect ok.fam --products f.csv", "name,A,B\np,1,perhaps\n", 2, "perhaps"),
        ("coverage ok.fam f.json", "{\"format\": 1, \"tests\": [\n{\"id\": \"t\", \"trace\": 55}]}", 2, "55"),
        (
            "coverage ok.fam f.json",
            "{\"tests\": [\n{\"id\": \"t\", \"trace\": [], \"when\": \"A & & B\"}]}",
            2,
            "&",
        ),
        (
            "inspect f.fam",
            "var n : 0..1 = 1\ninitial s\n s -> s : up(n) do n = n + 1\n",
            3,
            "s -> s : up(n) do n = n + 1",
        ),
    ] {
        let file = command.split(' ').find(|word| word.starts_with("f.")).unwrap();
        let stderr = Folder::with(&[model, (file, text)]).run(command).expect(2).stderr;
        assert!(stderr.starts_with(&format!("error: {file}:{line}: ")), "{stderr}");
        assert!(stderr.contains(&format!("{line} | {}\n", text.lines().nth(line - 1).unwrap())), "{stderr}");
        assert_eq!(marked(&stderr), [part], "{stderr}");
    }
    let stderr = Folder::with(&[model]).refam(&["inspect", "ok.fam", "--where", "A | | B"]).expect(2).stderr;
    assert_eq!(marked(&stderr), ["|"], "{stderr}");
}

#[cfg(unix)]
#[test]
fn the_line_is_shown_from_a_pipe_and_from_a_large_file() {
    let text = format!(
        "digraph {{ a [initial=True]\n{}a -> b [label=x, modality=often]\n}}",
        "// filler\n".repeat(200_000)
    );
    let folder = Folder::with(&[("m.dot", &text)]);
    let mut shell = Command::new("sh");
    shell.args(["-c", "cat m.dot | \"$0\" inspect /dev/stdin", REFAM]).current_dir(folder.path());
    let stderr = Output::from(shell.output().unwrap()).expect(2).stderr;
    assert!(stderr.contains("200002 | a -> b [label=x, modality=often]"), "{stderr}");
}

#[test]
fn the_mark_lines_up_after_tabs_and_wide_characters() {
    let stderr = inspect("initial s\n\t\"漢字\" -> ; : a\n");
    assert!(stderr.contains("2 |     \"漢字\" -> ; : a\n  |               ^\n"), "{stderr}");
    assert_eq!(errors("initial s\n\t\"漢字\" -> ; : a\n")[0].location().unwrap().column(), Some(10));
}

#[test]
fn a_long_line_is_cut_around_the_mark() {
    let many = "A | ".repeat(20_000);
    let stderr = inspect(&format!("features A\ninitial s\ns -> s : a [{many}Wrong | {many}A]"));
    assert_eq!(marked(&stderr), ["Wrong"]);
    assert!(stderr.len() < 600, "{stderr}");
}

#[test]
fn control_characters_never_reach_the_terminal_and_colour_is_only_for_one() {
    let folder =
        Folder::with(&[("m.fam", "initial \"\u{1b}[2Js\"\n\u{1b}]0;x\u{7}\u{9b}\u{202e} -> s : a\n")]);
    let stderr = |variables: &[(&str, &str)]| {
        let mut refam = Command::new(REFAM);
        refam.args(["inspect", "m.fam"]).env_remove("NO_COLOR").envs(variables.iter().copied());
        Output::from(refam.current_dir(folder.path()).output().unwrap()).expect(2).stderr
    };
    let (plain, coloured) = (stderr(&[]), stderr(&[("CLICOLOR_FORCE", "1")]));
    assert!(plain.contains(r"2 | \u{1b}]0;x\u{7}\u{9b}\u{202e} -> s") && plain.is_ascii(), "{plain}");
    assert!(!plain.contains('\u{1b}') && coloured.contains("\u{1b}[0m"), "{coloured}");
    assert!(!coloured.contains("\u{1b}]") && !coloured.contains(['\u{7}', '\u{9b}']), "{coloured}");
    assert_eq!(stderr(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]), plain);
}

#[test]
fn independent_mistakes_are_reported_together_in_the_order_of_their_lines() {
    assert_eq!(
        wrong_lines("features A\ninitial s\ns -> t : a [B]\ns -> : b\nconstraint C\ns -> t : c d"),
        [3, 4, 5, 6]
    );
    assert_eq!(wrong_lines("features A\ninitial s\nfinal u\ns -> t : a [B]\ninitial t"), [3, 4, 5]);
    let composed =
        "var n : 0..1 = 2\ncomponent C {\ninitial s\ns -> s : a when m\ns -> s : b when\n}\ninstance D";
    assert_eq!(wrong_lines(composed), [1, 4, 5, 7]);
    assert_eq!(wrong_lines("initial s\ns -> s : a\nhide b\nhide c"), [3, 4]);

    let folder = Folder::with(&[("f.uvl", "features\n  R\nconstraints\n  P\n  R\n  Q | R")]);
    assert_eq!(marked(&folder.run("features f.uvl").expect(2).stderr), ["P", "Q"]);
}

#[test]
fn what_follows_from_a_mistake_is_not_reported() {
    let uses = "initial s\ns -> t : a(red) [A] when n < N do n = n + 1\nfinal t\nhide a";
    let right = ["features A", "const N = 2", "type Colour = {red}", "var n : 0..N = 0"];
    Reader::new().parse("m.fam", &format!("{}\n{uses}", right.join("\n"))).unwrap();
    for (at, wrong) in [
        (0, "features B A"),
        (0, "features from \"gone.uvl\""),
        (0, "import \"gone.fam\""),
        (0, "imprt \"features.fam\""),
        (1, "cosnt N = 2"),
        (1, "const N = 2 / 0"),
        (2, "type Colour = {red"),
        (3, "var n : 0..N"),
        (3, "var n : 0..M = 0"),
        (3, "var m : 0..N = n"),
    ] {
        let mut lines = right;
        lines[at] = wrong;
        assert_eq!(wrong_lines(&format!("{}\n{uses}", lines.join("\n"))), [at + 1], "{wrong}");
    }
    for (text, line) in [
        ("componet C {\ninitial s\n}\ninstance C", 1),
        ("component C\n{\ninitial s\n}", 1),
        ("component C {\ninitial s\ninstance C\nhide a", 1),
        ("component C {\ninitial s }\ninstance C", 2),
        ("component C(i) {\ninitial s\ns -> s : a when i\n}\ninstance C(1..5)", 3),
        ("initial s\ns - t : a\nfinal t", 2),
        ("var n : 0..1 = 0\nvar n : bool = true\ninitial s\ns -> s : a when n", 2),
        ("initial s\ns -> s : a\nrename b as c\nhide c", 3),
    ] {
        assert_eq!(wrong_lines(text), [line], "{text}");
    }
}

#[test]
fn reading_stops_after_ten_errors_and_after_one_in_a_file_of_another_kind() {
    let prose = "This is no model.\n".repeat(1000);
    assert_eq!(wrong_lines(&prose), Vec::from_iter(1..=10));
    assert!(inspect(&prose).ends_with("there may be more\n"));
    assert!(Reader::new().parse("notes", &prose).map(drop).unwrap_err().further().is_empty());
}

#[test]
fn a_component_without_an_instance_is_checked() {
    let with = |line: &str| {
        format!(
            "features A, door1\nvar v1 : bool = true\ninitial m\ncomponent C(i) {{\ninitial s\n{line}\n}}"
        )
    };
    for (line, words) in [
        ("s -> s a", "expected `:`"),
        ("s -> s : a when i > 0 & nothing", "unknown name `nothing`"),
        ("s -> s : a when w{i}", "unknown name `w{i}`"),
        ("s -> s : a when i + 1", "expected a Boolean"),
        ("s -> s : a do v1 = i * 2", "expected a Boolean"),
        ("s -> s : a(k: 0..i) do k = 1", "no variable"),
        ("s -> s : a [B]", "unknown feature `B`"),
        ("s -> s : a [gate{i}]", "unknown feature `gate{i}`"),
        ("var n : 0..i = true", "expected a number"),
        ("final t", "unknown state `t`"),
        ("initial t", "second initial"),
        ("hide a", "cannot stand inside"),
    ] {
        crate::formats::assert_refused("m.fam", &[(&with(line), 6, words)]);
    }
    for line in [
        "s -> t{i} : a{i}(i, k: 0..i) [A & door{i}] when v{i} | i do v{i} = i == k \n final t1",
        "var x{i} : 0..i = i \n type T = {t{i}, u} \n var y : T = u \n s -> s : a when x1 > 0 & y == t1",
    ] {
        let model = Reader::new().parse("m.fam", &with(line)).unwrap();
        assert!(model.warnings()[0].message().contains("left out"));
    }
}
