//! The library's answers are what the binary prints.

use std::fmt::Display;

use refam::Limits;
use refam::design::FrameRequest;
use refam::features::{Overview, Sample, Sampling, Scope};
use refam::formats::{Configurations, FrameSyntax, ModelOptions, Reader, read_suite};
use refam::model::Model;
use refam::refine::{Check, Compare, Order};
use refam::report::Document;
use refam::suite::{Cover, Criteria, Refusals, Reuser};
use serde::Serialize;

use crate::common::{refam, words};

const VENDING: &str = "models/vending.fam";
const FAULTY: &str = "models/vending-faulty.fam";
const SUITE: &str = "models/tutorial/suite.json";

fn model(path: &str) -> Model {
    Reader::new().model(path).unwrap()
}

/// The library names settings in its own words, so the questions are ones whose answers name none.
#[track_caller]
fn assert_prints(line: &str, answer: impl Serialize, text: impl Display) {
    assert_eq!(refam(&words(line, &["--json"])).stdout, Document::new(answer).to_json());
    assert_eq!(refam(&words(line, &[])).stdout.trim_end(), text.to_string().trim_end());
}

#[test]
fn on_models() {
    let (vending, faulty) = (model(VENDING), model(FAULTY));
    let verdict = Check::new(&faulty, &vending).run().unwrap();
    assert_prints(&format!("check {FAULTY} {VENDING}"), &verdict, &verdict);
    let hierarchy = Check::new(&faulty, &vending).hierarchy().unwrap();
    assert_prints(&format!("check {FAULTY} {VENDING} --relation all"), &hierarchy, &hierarchy);
    let comparison = Compare::new(&vending, "Tea".parse().unwrap(), "Soda".parse().unwrap()).run().unwrap();
    assert_prints(&format!("compare {VENDING} Tea Soda"), &comparison, &comparison);
    let ordering = Order::new(&vending).run().unwrap();
    assert_prints(&format!("order {VENDING}"), &ordering, &ordering);
    let inspection = vending.inspect(&Scope::all(), &Limits::default()).unwrap();
    assert_prints(&format!("inspect {VENDING}"), &inspection, &inspection);
}

#[test]
fn on_features_and_frames() {
    let (vending, limits) = (model(VENDING), Limits::default());
    let scope = Scope::all().when("Tea".parse().unwrap());
    let overview = Overview::new(VENDING, vending.features(), &scope, &limits).unwrap().counted().unwrap();
    assert_prints(&format!("features {VENDING} --where Tea"), &overview, &overview);
    let sample =
        Sample::new(VENDING, vending.features(), &scope, Sampling::new(2).effort(0.0), &limits).unwrap();
    assert_prints(&format!("sample {VENDING} --where Tea --effort 0"), &sample, &sample);
    let design = FrameSyntax::default().read("models/frames/search.tsl").unwrap();
    let frames = design.frames(&FrameRequest::default(), &limits).unwrap();
    assert_prints("frames models/frames/search.tsl", &frames, &frames);
}

#[test]
fn on_suites() {
    let (vending, limits) = (model(VENDING), Limits::default());
    let suite = read_suite(SUITE).unwrap().bind(&vending, &limits).unwrap();
    let criteria = Criteria::new(Cover::Transitions, Refusals::None);
    let coverage = suite.coverage(&vending, &Scope::all(), &criteria, &limits).unwrap();
    assert_prints(&format!("coverage {VENDING} {SUITE}"), &coverage, &coverage);
    let impact = suite.impact(&vending, &model(FAULTY), &Scope::all(), &limits).unwrap();
    assert_prints(&format!("impact {VENDING} {FAULTY} {SUITE}"), &impact, impact.display(&suite));

    let mut configurations = Configurations::new(vending.features(), &limits);
    let [from, to] =
        ["only:Tea,Coin", "only:Tea,Card"].map(|text| configurations.full_product(text).unwrap());
    let reuse = Reuser::new(&vending, &suite).between(&from, &to).unwrap();
    let printed = refam(&["reuse", VENDING, SUITE, "only:Tea,Coin", "only:Tea,Card", "--json"]).stdout;
    assert_eq!(printed, Document::new(&reuse).to_json());
}

#[test]
fn a_message_names_a_setting_in_the_words_of_its_reader() {
    let mut options = ModelOptions::default();
    options.hide.push("nothing".into());
    let error = options.model(VENDING, &Limits::default(), &mut Vec::new()).unwrap_err().to_string();
    assert!(error.starts_with("`Model::hide`: there is no action `nothing`"), "{error}");
    let printed = refam(&["inspect", VENDING, "--hide", "nothing"]).expect(2).stderr;
    assert!(printed.contains("--hide: there is no action `nothing`"), "{printed}");
}
