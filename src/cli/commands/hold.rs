//! `unmoor hold`

use clap::Args;

use crate::cli::flags::LedgerAccessFlags;
use crate::cli::{Context, Failure, Status, operator, output};

const EXAMPLES: &str = "\
Examples:
  unmoor hold
  unmoor hold --lift";

/// Stop all changes, in running passes too, until the hold is lifted
///
/// The hold goes into the cluster's ledger wherever that exists. It needs no AWS credentials.
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Hold {
    /// Lift the hold
    #[arg(long)]
    lift: bool,
    #[command(flatten)]
    access: LedgerAccessFlags,
}

impl Hold {
    pub async fn run(self, context: &Context) -> Result<Status, Failure> {
        let word = (!self.lift).then(operator::word);
        let places = self.access.open().await?.hold(word).await?;
        let news = match self.lift {
            true => "The hold is lifted.".to_owned(),
            false => format!(
                "Nothing will be changed until: {}",
                context.complete("unmoor hold --lift")
            ),
        };
        output::print_word(&news, &places)?;
        Ok(Status::Done)
    }
}
