//! The views of a report.

pub mod many_stacks;
mod next_steps;
pub mod sample;

use std::io::{self, Write};

use insta::assert_snapshot;
use quick_xml::events::Event;
use unmoor::report::{Baseline, Change, Report, Screen, Subject, export};
use unmoor_core::Verdict;

type Export = fn(&Report, &mut dyn Write) -> io::Result<()>;

pub fn render(export: Export, report: &Report) -> String {
    let mut out = Vec::new();
    export(report, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn explain(report: &Report, word: &str) -> String {
    Screen::PLAIN.explanation(report, &report.find(word))
}

fn terminal_views(report: &Report) -> [String; 5] {
    let screen = Screen::PLAIN;
    [
        screen.findings(report),
        screen.plan(report),
        screen.outcome(report),
        screen.explanation(report, &[Subject::Stack(&report.stacks[0])]),
        screen.explanation(report, &[Subject::Resource(&report.resources[0])]),
    ]
}

fn changes(earlier: &Report, later: &Report) -> Vec<(Change, String)> {
    let baseline = Baseline::parse(&render(export::json, earlier)).unwrap();
    let entries = baseline.compare(later).resources.into_iter();
    entries
        .map(|entry| (entry.change, entry.id.to_string()))
        .collect()
}

#[test]
fn the_findings_lead_with_what_to_do_next() {
    assert_snapshot!("findings", Screen::PLAIN.findings(&sample::scan()));
}

#[test]
fn an_account_is_called_clean_only_if_all_of_it_was_read() {
    let mut report = sample::clean();
    assert!(
        Screen::PLAIN
            .findings(&report)
            .contains("Nothing is left behind.")
    );
    report.gaps = sample::scan().gaps;
    assert!(
        Screen::PLAIN
            .findings(&report)
            .contains("not everything could be judged")
    );
}

#[test]
fn the_plan_lists_every_step_and_what_stays() {
    assert_snapshot!("plan", Screen::PLAIN.plan(&sample::plan()));
}

#[test]
fn the_outcome_says_what_failed_and_what_remains() {
    assert_snapshot!("outcome", Screen::PLAIN.outcome(&sample::collected()));
}

#[test]
fn an_explanation_has_evidence_blockers_and_a_tree() {
    assert_snapshot!("explain_stack", explain(&sample::scan(), "default/shop"));
    assert_snapshot!("explain_resource", explain(&sample::scan(), "subnet-0a1"));
}

#[test]
fn a_subject_is_found_by_id_part_or_name_and_never_by_a_prefix() {
    let report = sample::scan();
    let found = |word| match report.find(word)[..] {
        [Subject::Stack(stack)] => stack.name.clone(),
        [Subject::Resource(resource)] => resource.kind.to_string(),
        _ => "nothing".to_owned(),
    };
    let words = [
        report.stacks[1].id.as_str(),
        "shop",
        "acl-0a1",
        "cluster/shop",
        "RDS database",
        "sho",
    ];
    let expected = [
        "ci-4711",
        "default/shop",
        "ec2:vpc",
        "eks:cluster",
        "ec2:network-interface",
        "nothing",
    ];
    assert_eq!(words.map(found), expected);
}

#[test]
fn terminal_views_fit_80_columns_whatever_the_names() {
    for view in [sample::collected(), sample::hostile()]
        .iter()
        .flat_map(terminal_views)
    {
        let wide = view
            .lines()
            .find(|line| console::measure_text_width(line) > 80);
        assert_eq!(wide, None);
    }
}

#[test]
fn terminal_views_do_not_grow_with_the_account() {
    for view in terminal_views(&sample::large()) {
        assert!(view.lines().count() < 150, "{view}");
    }
}

#[test]
fn a_long_command_breaks_where_a_shell_joins_it_again() {
    let mut report = sample::scan();
    let command = format!(
        "unmoor collect{}",
        " --assume-role arn:aws:iam::012345678901:role/unmoor".repeat(3)
    );
    report.stacks[0].next = Some(command.clone());
    let view = Screen::PLAIN.findings(&report);
    assert!(view.lines().all(|line| line.chars().count() <= 80));
    let pasted: Vec<_> = view
        .split_whitespace()
        .filter(|word| *word != "\\")
        .collect();
    assert!(pasted.join(" ").contains(&command), "{view}");
}

#[test]
fn no_view_passes_on_a_control_character_or_an_override() {
    let report = sample::hostile();
    let exports: [Export; 6] = [
        export::json,
        export::yaml,
        export::csv,
        export::markdown,
        export::html,
        export::junit,
    ];
    for view in exports
        .map(|export| render(export, &report))
        .into_iter()
        .chain(terminal_views(&report))
    {
        let is_active =
            |c: &char| (c.is_control() && *c != '\n') || "\u{202e}\u{2028}\u{ffff}".contains(*c);
        assert_eq!(view.chars().find(is_active), None, "{view}");
        assert!(view.contains(r"\u202e"), "{view}");
    }
}

#[test]
fn json_and_yaml_read_back_exactly() {
    for report in [sample::collected(), sample::hostile()] {
        let json: Report = serde_json::from_str(&render(export::json, &report)).unwrap();
        let yaml: Report = serde_saphyr::from_str(&render(export::yaml, &report)).unwrap();
        assert_eq!([&json, &yaml], [&report; 2]);
    }
}

#[test]
fn csv_has_a_row_for_each_resource_and_no_formula() {
    assert_snapshot!("csv", render(export::csv, &sample::collected()));
    let report = sample::hostile();
    let text = render(export::csv, &report);
    assert_eq!(
        csv::Reader::from_reader(text.as_bytes())
            .records()
            .flatten()
            .count(),
        report.resources.len() + report.owners.len() + report.unconfirmed.len()
    );
    for separator in *b",;" {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .flexible(true)
            .from_reader(text.as_bytes());
        for row in reader.records().map(Result::unwrap) {
            assert!(
                !row.iter().any(|cell| cell.starts_with(['=', '@'])),
                "{row:?}"
            );
        }
    }
}

#[test]
fn markdown_shows_the_findings_and_no_markup_from_outside() {
    assert_snapshot!("markdown", render(export::markdown, &sample::collected()));
    let text = render(export::markdown, &sample::hostile()).replace(r"\\", "");
    for markup in ["<", "[x", "`a", "*b", "|'", "&amp"] {
        assert!(text.contains(markup));
        assert!(
            !text.replace(&format!("\\{markup}"), "").contains(markup),
            "{markup}"
        );
    }
    assert!(!text.contains("://") && !text.contains("@SUM"));
}

#[test]
fn junit_has_a_test_for_each_stack_and_no_element_from_outside() {
    assert_snapshot!("junit", render(export::junit, &sample::collected()));
    for (report, expected) in [(sample::hostile(), 8), (sample::clean(), 1)] {
        let text = render(export::junit, &report);
        let (mut reader, mut cases) = (quick_xml::Reader::from_str(&text), 0);
        loop {
            match reader.read_event().unwrap() {
                Event::Start(tag) | Event::Empty(tag) => {
                    assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                    cases += usize::from(tag.starts_with("testcase"));
                }
                Event::Eof => break,
                _ => {}
            }
        }
        assert_eq!(cases, expected);
        assert!(!text.contains("<script"));
    }
}

#[test]
fn a_comparison_tells_new_changed_and_resolved() {
    let (mut earlier, mut later) = (sample::scan(), sample::scan());
    later.gaps.clear();
    earlier.resources.retain(|r| r.id.as_str() != "nat-0a1");
    later.resources.retain(|r| r.id.as_str() != "vpc-0c3");
    later
        .resources
        .iter_mut()
        .find(|r| r.id.as_str() == "vpc-0d4")
        .unwrap()
        .verdict = Verdict::Orphaned;
    let expected = [
        (Change::New, "nat-0a1"),
        (Change::Changed, "vpc-0d4"),
        (Change::Resolved, "vpc-0c3"),
    ];
    assert_eq!(
        changes(&earlier, &later),
        expected.map(|(change, id)| (change, id.to_owned()))
    );
}

#[test]
fn what_was_not_read_is_never_resolved() {
    let earlier = sample::scan();
    let (mut gap, mut elsewhere) = (sample::clean(), sample::clean());
    gap.gaps.clone_from(&earlier.gaps);
    elsewhere.coverage.accounts.clear();
    let [unjudged, forgotten] = [Verdict::Unknown, Verdict::Unmanaged].map(|verdict| {
        let mut report = sample::scan();
        report
            .resources
            .iter_mut()
            .for_each(|r| r.verdict = verdict);
        report
    });
    for later in [gap, elsewhere, unjudged, forgotten] {
        let found: Vec<_> = changes(&earlier, &later)
            .into_iter()
            .map(|(change, _)| change)
            .collect();
        assert_eq!(found, [Change::Unchecked; 12]);
    }
}
