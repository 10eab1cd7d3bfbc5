//! The published verdicts on the mine pump, and those on the Body Comfort System.

use refam::features::Expr;
use refam::formats::Reader;
use refam::verify::Verifier;

use crate::{corpus, table};

/// Verifies all rows of each model in one call.
fn assert_table_is_right(path: &str) {
    for rows in table(path).chunk_by(|first, next| first["file"] == next["file"]) {
        let reader = match &*rows[0]["feature_model"] {
            "-" => Reader::new(),
            features => Reader::new().features_from(corpus(features)).unwrap(),
        };
        let model = reader.model(corpus(&rows[0]["file"])).unwrap();
        let model = rows.iter().try_fold(model, |model, row| model.with_property(&row["property"])).unwrap();
        for (row, verdict) in rows.iter().zip(Verifier::new(&model).run().unwrap().properties) {
            assert!(verdict.cut_short.is_none(), "{verdict}");
            if row["failing_count"] != "-" {
                assert_eq!(
                    verdict.failing_count.as_ref().unwrap().to_string(),
                    row["failing_count"],
                    "{verdict}"
                );
            }
            if row["failing_when"] != "-" {
                // No product tells the two conditions apart.
                let same = row["failing_when"].parse::<Expr>().unwrap().iff(verdict.failing_when.clone());
                let model = model.clone().without_properties().with_property(&same.to_string()).unwrap();
                assert_eq!(Verifier::new(&model).run().unwrap().holds, Some(true), "{verdict}");
            }
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_mine_pump_has_its_published_verdicts() {
    assert_table_is_right("properties/expected.tsv");
}

#[test]
#[ignore = "needs ../shared"]
fn the_body_comfort_system_has_its_known_verdicts() {
    assert_table_is_right("composed/expected.tsv");
}
