//! `unmoor schema`

use clap::{Args, ValueEnum};
use schemars::schema_for;

use crate::cli::{self, Failure, Status, output, settings};
use crate::engine::SavedPlan;
use crate::report::{History, LedgerStatus, Report, export};

const EXAMPLES: &str = "\
Examples:
  unmoor schema config > unmoor.schema.json";

/// Print the JSON Schema of a document
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Schema {
    /// The document
    document: Document,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Document {
    /// What `-o json` and `-o yaml` print
    Report,
    /// What `collect --save-plan` writes
    Plan,
    /// What `--config` reads
    Config,
    /// What `history -o json` prints
    History,
    /// What `status -o json` prints
    Status,
}

impl Schema {
    pub fn run(self) -> Result<Status, Failure> {
        let schema = match self.document {
            Document::Report => schema_for!(Report).to_value(),
            Document::Plan => schema_for!(SavedPlan).to_value(),
            Document::Config => settings::config_schema(cli::command()),
            Document::History => schema_for!(History).to_value(),
            Document::Status => schema_for!(LedgerStatus).to_value(),
        };
        output::emit(|out| export::json(&schema, out))?;
        Ok(Status::Done)
    }
}
