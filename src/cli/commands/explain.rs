//! `unmoor explain`

use clap::Args;

use crate::cli::flags::PassFlags;
use crate::cli::output::OutputFlags;
use crate::cli::{Context, Failure, Status, progress, values};
use crate::pass::FactsFor;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  unmoor explain vpc-0a1b2c3d
  unmoor explain default/shop
  unmoor explain arn:aws:iam::123456789012:role/shop-nodes -o json";

/// Show one resource's or stack's verdict, evidence, blockers and next step
///
/// For a suspect it also reads who made its stack, when that was last used, and what needs it.
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Explain {
    /// The id, ARN or name of a resource, the id of a part, or the id or name of a stack
    #[arg(value_parser = values::name)]
    id: String,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    pass: PassFlags,
}

impl Explain {
    pub async fn run(self, context: &Context) -> Result<Status, Failure> {
        let pass = self.pass.connect(context).await?;
        let scan = pass.scan_with_facts(&[], FactsFor::Subject(&self.id));
        let mut report = progress::reading(scan).await?;
        let subjects = report.find(&self.id);
        if subjects.is_empty() {
            return Err(not_found(&report, &self.id));
        }
        // The table draws what uses the subject, and for that it needs the whole report.
        if !self.output.is_table() {
            report = report.about(&subjects);
        }
        let status = Status::of(&report);
        Ok(self
            .output
            .print(context, report, status, |screen, report| {
                screen.explanation(report, &report.find(&self.id))
            }))
    }
}

fn not_found(report: &Report, id: &str) -> Failure {
    let advice = match report.gaps.first() {
        Some(gap) => format!("It may have been missed, because {} failed: {}", gap.source, gap.message),
        None => "If it lies elsewhere, pass --region or --profile; if unmoor deleted it, see `unmoor history`.".to_owned(),
    };
    Failure::new(format!(
        "found no resource or stack `{id}`.\n{}\n{advice}",
        report.scope_sentence()
    ))
}
