//! Files as editors and spreadsheets save them.

use super::{Faults, Samples, is_refusal};

fn indented_with_tabs(text: &str) -> String {
    let line = |line: &str| {
        let rest = line.trim_start_matches(' ');
        "\t".repeat(line.len() - rest.len()) + rest
    };
    text.split_inclusive('\n').map(line).collect()
}

/// Some answers cite lines of the file `name`, which blank lines move.
fn without_lines(answer: &str, name: &str) -> String {
    answer.split(&format!("{name}:")).map(|part| part.trim_start_matches(char::is_numeric)).collect()
}

#[test]
fn a_byte_order_mark_line_ends_and_blanks_change_no_result() {
    let (samples, mut faults) = (Samples::new(), Faults::default());
    for sample in &samples.all {
        let (text, clean) = (&sample.text, samples.read(sample, &sample.text));
        faults.unless(clean.status < 2 && !clean.stdout.is_empty(), sample.name, &clean);
        for (change, saved) in [
            ("BOM and CRLF", format!("\u{feff}{}", text.replace('\n', "\r\n"))),
            ("blank lines", format!("\n{}", text.replace('\n', "\n\n \t\n"))),
            ("trailing blanks", text.replace('\n', " \t\n")),
            ("tabs, and no last line end", indented_with_tabs(text.trim_end())),
        ] {
            let output = samples.read(sample, saved);
            let same = |text| without_lines(text, sample.name);
            let is_same = output.status == clean.status && same(&output.stdout) == same(&clean.stdout);
            faults.unless(is_same, (sample.name, change), &output);
        }
    }
    faults.assert_none();
}

#[test]
fn lone_carriage_returns_and_utf_16_are_named_and_never_misread() {
    let (samples, mut faults) = (Samples::new(), Faults::default());
    for sample in &samples.all {
        let output = samples.read(sample, sample.text.replace('\n', "\r"));
        let is_same = || output.status < 2 && output.stdout == samples.read(sample, &sample.text).stdout;
        faults.unless(
            is_refusal(&output, sample.name, "carriage return") || is_same(),
            (sample.name, "CR"),
            &output,
        );

        let wide: Vec<_> =
            format!("\u{feff}{}", sample.text).encode_utf16().flat_map(u16::to_le_bytes).collect();
        for wide in [&wide[..], &wide[2..]] {
            let output = samples.read(sample, wide);
            faults.unless(is_refusal(&output, sample.name, "not UTF-8"), (sample.name, "UTF-16"), &output);
        }
    }
    faults.assert_none();
}

#[test]
fn a_table_of_products_means_the_same_from_any_spreadsheet() {
    let (samples, mut faults) = (Samples::new(), Faults::default());
    let sample = samples.named("products.csv");
    let (text, clean) = (&sample.text, samples.read(sample, &sample.text).expect(0));
    let quoted: String = text.lines().map(|line| format!("\"{}\"\r\n", line.replace(',', "\",\""))).collect();
    for saved in [
        quoted,
        text.replace(',', ";"),
        text.replace(',', "\t"),
        text.replace(',', " , "),
        text.replace('\n', "\r"),
        text.replace('\n', ",,\n") + ",,,,\n",
        text.replace('1', "TRUE").replace('0', "FALSE"),
        text.replace('1', "x").replace('0', ""),
        text.replace('1', "1.00").replace(",0", ",0.00E+00"),
        text.replace(',', ";").replace('1', "1,00"),
        text.to_uppercase().replace("PLAIN", "plain").replace("CHAI", "chai").replace("LATTE", "latte"),
        format!("sep=;\r\n{}", text.replace(',', ";")),
        format!("\u{feff}Shipped in May,,\r\n,,\r\n{text}"),
    ] {
        let output = samples.read(sample, &saved);
        faults.unless(output.stdout == clean.stdout, saved, &output);
    }
    faults.assert_none();
}

#[test]
fn xml_is_read_in_the_encoding_that_it_declares_unless_a_byte_order_mark_overrules_that() {
    let (samples, mut faults) = (Samples::new(), Faults::default());
    for (name, word) in
        [("vibes.fts", "coin"), ("featureide.xml", "Drinks"), ("sxfm.xml", "Cup"), ("door.uml", "Closed")]
    {
        let sample = samples.named(name);
        let body = sample.text.split("?>").last().unwrap().replace(word, "Café");
        let declaring = |encoding| format!("<?xml version='1.0' encoding='{encoding}'?>{body}");
        let in_latin = |text: String| Vec::from_iter(text.chars().map(|c| u8::try_from(c).unwrap()));
        for (case, saved) in [
            ("Latin-1", in_latin(declaring("ISO-8859-1"))),
            ("saved again", format!("\u{feff}{}", declaring("windows-1252")).into_bytes()),
            ("from .NET", declaring("utf-16").into_bytes()),
        ] {
            let output = samples.read(sample, saved);
            faults.unless(output.stdout.contains("Café"), (name, case), &output);
        }
        let output = samples.read(sample, in_latin(declaring("UTF-8")));
        faults.unless(is_refusal(&output, name, "not UTF-8"), (name, "mislabelled"), &output);
    }
    faults.assert_none();
}

#[test]
fn a_feature_model_and_a_configuration_may_come_from_a_pipe() {
    let samples = Samples::new();
    for (file, command) in [
        ("tree.uvl", "export /dev/stdin --to dimacs"),
        ("chai.xml", "features tree.uvl --products /dev/stdin"),
    ] {
        assert!(samples.run(&format!("cat {file} | refam {command}")).expect(0).stdout.contains("Tea"));
    }
}

#[test]
fn pictures_and_empty_files_in_a_folder_are_passed_over() {
    let samples = Samples::new();
    let prepare = "mkdir f; cp sign-in.txt f; printf '\\211PNG\\r\\n\\0\\rx' > f/a.png; : > f/notes";
    let output = samples.run(&format!("{prepare}; refam scenarios f && refam budget f --count 3")).expect(0);
    assert!(output.stdout.contains("Sign in") && output.stderr.contains("a.png"), "{output:?}");
}
