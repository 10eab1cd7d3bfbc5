//! Models in other formats as components.

use refam::formats::Reader;
use refam::model::Model;

use super::steps_in;
use crate::common::Folder;

const PUMP: &str =
    "des (0,4,3)\n(0,\"set(1, true)\",1)\n(1,\"i\",2)\n(2,\"read(high)\",0)\n(0,\"GET !1\",0)\n";

fn model(files: &[(&str, &str)]) -> Model {
    let folder = Folder::with(files);
    Reader::new().model(folder.path().join(files[0].0)).unwrap_or_else(|error| panic!("{error}"))
}

fn actions(model: &Model, features: &[&str]) -> Vec<String> {
    let steps = steps_in(model, features);
    let mut actions = Vec::from_iter(steps.iter().map(|step| step.rsplit_once(" : ").unwrap().1.to_owned()));
    actions.sort();
    actions.dedup();
    actions
}

#[test]
fn the_arguments_of_an_aut_file_meet_those_of_an_observer() {
    let system = "type Level = {low, high}\nvar seen : Level = low\ninstance pump = \"pump.aut\" rename set as start\ninitial s\n\
                  s -> s : start(n: 0..3, b: bool)! when n < 2\ns -> s : read(level: Level) do seen = level\n\
                  s -> s : alarm! when seen == high & pump.1\nhide read";
    let found = actions(&model(&[("m.fam", system), ("pump.aut", PUMP)]), &[]);
    assert_eq!(found, ["\"GET !1\"", "alarm!", "start(1,true)!", "tau"]);
}

#[test]
fn a_model_on_its_own_is_the_model_that_it_was() {
    let mixed = "des (0,3,2)\n(0,\"a\",1)\n(1,\"a(1)\",0)\n(1,\"a(x)|b(007)\",1)\n";
    let door = include_str!("../../../models/door.puml");
    let others = [
        ("coffee.dot", include_str!("../../../models/coffee.dot")),
        ("vending.fam", include_str!("../../../models/vending.fam")),
    ];
    for (name, text) in
        [("pump.aut", PUMP), ("mixed.aut", mixed), ("door.puml", door)].into_iter().chain(others)
    {
        let folder = Folder::with(&[("m.fam", &format!("instance \"{name}\"")), (name, text)]);
        folder.run(&format!("check m.fam {name} --relation bisimulation --equivalence")).expect(0);
    }
}

#[test]
fn the_edge_of_a_mealy_machine_stays_one_transition_at_its_own_line() {
    let machine = "digraph {\n__start0 -> p\np -> q [label=\"i / x\"]\nq -> p [label=\"i / y\"]\nr -> r [label=\"i / y\"]\n}";
    let folder = Folder::with(&[("m.fam", "instance m = \"m.dot\""), ("m.dot", machine)]);
    let found = folder.run("inspect m.fam --json").expect(0).json();
    assert_eq!(
        (&found["transitions"], &found["dead"][0]["file"], &found["dead"][0]["line"]),
        (&3.into(), &"m.dot".into(), &5.into())
    );
}

#[test]
fn features_and_constraints_join_those_of_the_system() {
    let part = "features Fast, Safe\nconstraint Fast => Safe\ninitial s\ns -> s : run [Fast]";
    let system = "features Two\nconstraint Two => Safe\ninstance one = \"part.fam\"\n\
                  instance two = \"part.fam\" [Two] rename Fast as Quick, run as walk";
    let family = model(&[("m.fam", system), ("part.fam", part)]);
    assert!(family.features().names().eq(["Two", "Fast", "Safe", "Quick"]));
    assert!(family.features().product(["Quick"]).is_err());
    assert_eq!(actions(&family, &["Two", "Quick", "Safe"]), ["walk"]);
}

#[test]
fn the_guards_of_a_diagram_may_name_the_features_of_the_system() {
    let lamp = "stateDiagram-v2\n[*] --> Off\nOff --> On : press [Dimmer]\nOff --> Off : kick [broken]";
    let family = model(&[("m.fam", "features Dimmer\ninstance lamp = \"lamp.mmd\""), ("lamp.mmd", lamp)]);
    assert_eq!([actions(&family, &["Dimmer"]).len(), actions(&family, &[]).len()], [2, 1]);
    assert!(family.warnings().iter().any(|warning| warning.to_string().contains("`broken` is only text")));
}

#[test]
fn a_component_listens_and_sends_by_its_text_even_where_it_never_gets() {
    let never = |action| format!("var x : 0..1 = 0\ninitial u\nu -> u : {action} when x == 1\nu -> u : idle");
    let diagram = "stateDiagram-v2\n[*] --> U\nU --> U : idle\nV --> U : go?".to_owned();
    for (name, part, own) in
        [("p.fam", never("go(x)?"), "go(0)!"), ("p.fam", never("go!"), "go?"), ("p.mmd", diagram, "go!")]
    {
        let system = format!("instance p = \"{name}\"\ninitial s\ns -> t : {own}");
        let found = actions(&model(&[("m.fam", &system), (name, &part)]), &[]);
        assert!(found.len() == 1 && found[0].starts_with("idle"), "{found:?}");
    }
}

#[test]
fn a_step_that_its_file_hides_keeps_its_name() {
    let part = "initial u\nu -> v : secret!\nv -> u : bad!\nhide secret";
    let folder = Folder::with(&[
        ("m.fam", "instance \"p.fam\""),
        ("p.fam", part),
        ("spec.fam", "initial s\nt -> s : bad!"),
    ]);
    let found = folder.run("check m.fam spec.fam --relation weak-trace").expect(1).stdout;
    assert!(found.contains("secret! (hidden)"), "{found}");
}

#[test]
fn a_step_that_goes_wrong_only_in_products_that_the_system_lacks_is_no_error() {
    let part = "features A\nvar x : 0..1 = 0\ninitial u\nu -> u : up [A] do x = x + 1\nu -> u : idle";
    assert_eq!(
        actions(&model(&[("m.fam", "instance \"p.fam\"\nconstraint !A"), ("p.fam", part)]), &[]),
        ["idle"]
    );
}

#[test]
fn features_that_nobody_declares_combine_freely() {
    let family = model(&[("m.fam", "instance \"p.fam\""), ("p.fam", "initial u\nu -> u : a [A]")]);
    assert!(
        family.features().names().eq(["A"]) && family.warnings()[0].to_string().contains("combine freely")
    );
}

#[test]
fn mistakes_are_shown_where_they_are() {
    for (line, words) in [
        ("instance p = \"pmup.aut\"", "m.fam:1"),
        ("instance p = \"m.fam\"", "a component of itself"),
        ("instance p = \"bad.aut\"", "bad.aut:2"),
        ("instance p = \"pump.aut\" rename sett as start", "did you mean `set`?"),
        ("instance \"pump.aut\"\ninstance \"pump.aut\"", "a second instance `pump`"),
        ("instance \"pump.aut\"\ninitial s\ns -> s : set!", "`set` carries a number and a Boolean here"),
    ] {
        let folder = Folder::with(&[("m.fam", line), ("pump.aut", PUMP), ("bad.aut", "des (0,1,1)\n(0,a")]);
        let error = folder.run("inspect m.fam").expect(2).stderr;
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn the_file_of_a_component_is_an_input() {
    let folder = Folder::with(&[("m.fam", "instance \"pump.aut\""), ("pump.aut", PUMP)]);
    folder.run("export m.fam --to aut -o pump.aut").expect(2);
    folder.run("tests m.fam -o s.json").expect(0);
    folder.run("plan m.fam s.json -o plan.json").expect(0);
    folder.write("pump.aut", &PUMP.replace("high", "low"));
    folder.write("results.jsonl", "");
    let error = folder.run("results show results.jsonl --plan plan.json --build b").expect(2).stderr;
    assert!(error.contains("changed"), "{error}");
}
