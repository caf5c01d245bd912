//! Tables for spreadsheets.

use std::collections::BTreeMap;
use std::io::{self, Write};

use unmoor_core::{Note, Verdict};

use crate::report::text::inert;
use crate::report::{History, Report};

/// Writes one row for each resource, hanging owner and unconfirmed resource or, after `nodes`, for each Node.
pub fn csv(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if report.coverage.nodes.is_some() {
        return nodes_csv(report, out);
    }
    let changes = report.changes.iter().flat_map(|changes| &changes.resources);
    let changes: BTreeMap<_, _> = changes
        .map(|entry| (&entry.id, entry.change.as_str()))
        .collect();
    let heads = [
        "verdict",
        "stack",
        "kind",
        "id",
        "name",
        "account",
        "region",
        "monthly_cost_usd",
        "evidence_code",
        "evidence",
        "blocked_by",
        "collected",
        "change",
        "unpriced",
    ];
    let rows = report.resources.iter().map(|resource| {
        [
            resource.verdict.to_string(),
            optional(&resource.stack),
            resource.kind.to_string(),
            resource.id.to_string(),
            optional(&resource.name),
            resource.account.to_string(),
            optional(&resource.region),
            format!("{:.2}", resource.monthly_cost_usd + 0.0),
            optional(&resource.evidence.first().map(|note| &note.code)),
            sentences(&resource.evidence),
            resource.blocked_by.join(" "),
            resource.collected.to_string(),
            optional(&changes.get(&resource.id)),
            resource.unpriced.join(" "),
        ]
    });
    let row = |cells: &[(&str, &str)]| {
        heads.map(|head| optional(&cells.iter().find(|it| it.0 == head).map(|it| it.1)))
    };
    let owners = report.hanging().map(|owner| {
        row(&[
            ("verdict", Verdict::Orphaned.as_str()),
            ("stack", &owner.stack),
            ("kind", "kubernetes:owner"),
            ("id", &owner.owner),
            ("evidence_code", &owner.note.code),
            ("evidence", &owner.note.message),
        ])
    });
    let unconfirmed = report.unconfirmed.iter().map(|entry| {
        let verdict = match entry.suspect {
            true => Verdict::Suspect,
            false => Verdict::Unknown,
        };
        row(&[
            ("verdict", verdict.as_str()),
            ("kind", entry.kind.as_str()),
            ("id", entry.id.as_str()),
            ("account", entry.account.as_str()),
            ("evidence_code", "unconfirmed"),
            (
                "evidence",
                &format!("it is marked for {}", entry.marked_for),
            ),
        ])
    });
    table(heads, rows.chain(owners).chain(unconfirmed), out)
}

fn nodes_csv(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let heads = [
        "condition",
        "name",
        "instance",
        "account",
        "region",
        "evidence_code",
        "evidence",
    ];
    let rows = report.nodes.iter().map(|node| {
        [
            node.condition.to_string(),
            node.name.clone(),
            optional(&node.instance),
            optional(&node.account),
            optional(&node.region),
            optional(&node.evidence.first().map(|note| &note.code)),
            sentences(&node.evidence),
        ]
    });
    table(heads, rows, out)
}

/// Writes one row for each step.
pub fn history_csv(history: &History, out: &mut dyn Write) -> io::Result<()> {
    let heads = [
        "at", "by", "stack", "action", "kind", "resource", "account", "region", "outcome",
        "message", "evidence",
    ];
    let rows = history.steps.iter().map(|entry| {
        let step = &entry.step;
        [
            step.at.to_string(),
            step.by.clone(),
            entry.stack.clone(),
            step.action.to_string(),
            step.kind.to_string(),
            step.resource.to_string(),
            step.scope.account.to_string(),
            optional(&step.scope.region),
            step.outcome.to_string(),
            optional(&step.message),
            sentences(&step.evidence),
        ]
    });
    table(heads, rows, out)
}

fn optional(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}

fn sentences(notes: &[Note]) -> String {
    let messages: Vec<_> = notes.iter().map(|note| note.message.as_str()).collect();
    messages.join(" | ")
}

fn table<const COLUMNS: usize>(
    heads: [&str; COLUMNS],
    rows: impl Iterator<Item = [String; COLUMNS]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = ::csv::Writer::from_writer(out);
    for row in [heads.map(str::to_owned)].into_iter().chain(rows) {
        let written = writer.write_record(row.map(|cell| defuse(&cell)));
        written.map_err(|error| match error.into_kind() {
            ::csv::ErrorKind::Io(cause) => cause,
            other => io::Error::other(format!("{other:?}")),
        })?;
    }
    writer.flush()
}

/// Puts an apostrophe before whatever a spreadsheet would run as a formula. Where the list
/// separator is a semicolon, a cell also starts after each of those.
fn defuse(cell: &str) -> String {
    let guard = |piece: &str| match piece
        .trim_start_matches([' ', '"'])
        .starts_with(['=', '+', '-', '@'])
    {
        true => format!("'{piece}"),
        false => piece.to_owned(),
    };
    inert(cell).split_inclusive(';').map(guard).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_become_text_wherever_a_cell_can_start() {
        let cells = ["=1+1", " @SUM(A1)", "-2", "a;=1", "\t=1", "a-b; c"].map(defuse);
        assert_eq!(
            cells,
            ["'=1+1", "' @SUM(A1)", "'-2", "a;'=1", r"\u0009=1", "a-b; c"]
        );
    }
}
