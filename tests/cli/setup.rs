//! What a new user meets first: help, completions, man pages and the starter project.

use crate::common::{Folder, refam};

#[test]
fn each_command_has_a_man_page_completions_and_an_example() {
    let (folder, script) = (Folder::with(&[]), refam(&["completions", "bash"]).expect(0).stdout);
    folder.refam(&["man", "-o", "."]).expect(0);
    assert_eq!(refam(&["man"]).expect(0).stdout, folder.read("refam.1"));
    let pages = std::fs::read_dir(folder.path())
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let commands: Vec<_> =
        pages.filter_map(|page| Some(page.strip_prefix("refam-")?.replace(".1", ""))).collect();
    assert!(commands.len() > 20);
    for command in commands {
        let words = Vec::from_iter(command.split('-'));
        let help = refam(&[&words[..], &["--help"]].concat()).expect(0).stdout;
        assert!(help.contains(&format!(" refam {} ", words.join(" "))), "{command} has no example");
        assert!(script.contains(words[words.len() - 1]));
    }
}

#[test]
fn the_examples_on_the_drinks_machine_work_as_they_are_printed() {
    let folder = Folder::with(&[
        ("vending.fam", include_str!("../../models/vending.fam")),
        ("vending-v1.fam", include_str!("../../models/vending.fam")),
        ("vending-impl.fam", include_str!("../../models/vending-impl.fam")),
        ("shipped.csv", include_str!("../../models/tutorial/shipped.csv")),
        ("suite.json", include_str!("../../models/tutorial/suite.json")),
        ("report.xml", r#"<testsuite><testcase name="t-373d205c"/></testsuite>"#),
    ]);
    let commands =
        "check,order,inspect,export,coverage,reuse,plan,impact,simulate,emit,results import,report,tests";
    for command in commands.split(',') {
        let help = folder.run(&format!("{command} --help")).stdout.replace("\\\n", "");
        let examples = Vec::from_iter(help.lines().filter_map(|line| line.strip_prefix("  refam ")));
        assert!(!examples.is_empty());
        examples.iter().for_each(|example| _ = folder.run(example).expect(0));
    }
    folder.run("order vending.fam -o named.svg").expect(0);
    assert!(folder.read("named.svg").starts_with("<svg"));
}

#[test]
fn the_starter_project_conforms_until_its_readme_breaks_it_and_is_never_overwritten() {
    let folder = Folder::with(&[]);
    folder.refam(&["init"]).expect(0);
    folder.refam(&["check", "impl.fam", "spec.fam"]).expect(0);
    let read = |name| folder.read(name);
    let suite = read("suite.json");
    folder.refam(&["tests", "spec.fam", "--each-product", "-o", "suite.json"]).expect(0);
    assert_eq!(read("suite.json"), suite);
    std::fs::write(folder.path().join("impl.fam"), read("impl.fam").replace("[Remote]", "")).unwrap();
    folder.refam(&["init"]).expect(2);
    assert_eq!(
        folder.refam(&["check", "impl.fam", "spec.fam", "--json"]).expect(1).json()["failing_when"],
        "!Remote"
    );
}

#[test]
fn the_jobs_of_a_plan_read_the_model_as_the_plan_did() {
    let folder = Folder::with(&[("m.puml", "@startuml\nU -> M : pay\nM -> Log : write\n@enduml\n")]);
    folder.run("tests m.puml --lifeline M -o s.json").expect(0);
    let jobs = folder.run("plan m.puml s.json --lifeline M --to gitlab").expect(0).stdout;
    assert!(jobs.contains("refam run m.puml s.json --lifeline=M"), "{jobs}");
}
