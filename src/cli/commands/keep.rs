//! `unmoor keep`

use std::collections::BTreeSet;

use clap::Args;
use unmoor_core::Ledger;

use crate::cli::flags::LedgerAccessFlags;
use crate::cli::{Failure, Status, operator, output, values};
use crate::report::text::{short_id, some_of};

const EXAMPLES: &str = "\
Examples:
  unmoor keep vpc-0a1b2c3d
  unmoor keep default/shop
  unmoor keep --lift vpc-0a1b2c3d";

/// Keep a resource or a stack, with all that it needs
///
/// The word goes into the cluster's ledger wherever that exists. It needs no AWS credentials.
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Keep {
    /// The id or ARN of a resource, or the id or name of a stack
    #[arg(value_parser = values::name)]
    id: String,
    /// Stop keeping it
    #[arg(long)]
    lift: bool,
    #[command(flatten)]
    access: LedgerAccessFlags,
}

impl Keep {
    pub async fn run(self) -> Result<Status, Failure> {
        let ledgers = self.access.open().await?;
        let (ledger, gaps) = ledgers.view().await?;
        if let Some(gap) = gaps.first() {
            return Err(Failure::new(&gap.message));
        }
        let id = resolve(&ledger, &self.id).map_err(Failure::usage)?;
        let (places, news) = match self.lift {
            true => (
                ledgers.lift(&id).await?,
                format!("{id} is no longer kept by the ledger."),
            ),
            false => (
                ledgers.keep(&id, operator::word()).await?,
                format!("{id} is kept, with all that it needs."),
            ),
        };
        if places.is_empty() {
            let advice = "A keep tag or an owner's policy is lifted where it was set";
            return Err(Failure::new(format!(
                "the ledger does not keep {id}. {advice}; `unmoor explain` says which"
            )));
        }
        output::print_word(&news, &places)?;
        Ok(Status::Done)
    }
}

/// The id that `word` stands for. A name that the ledger does not know is refused, because a keep
/// under it would protect nothing.
fn resolve(ledger: &Ledger, word: &str) -> Result<String, String> {
    let mut ids = BTreeSet::new();
    for (id, record) in &ledger.stacks {
        let bare_name = record.name.split_once('/').map(|(_, name)| name);
        if id.as_str() == word || record.name == word || bare_name == Some(word) {
            ids.insert(id.as_str());
        }
        ids.extend(
            record
                .resources
                .keys()
                .map(|id| id.as_str())
                .filter(|id| short_id(id) == word),
        );
    }
    match ids.first() {
        Some(id) if ids.len() == 1 => Ok((*id).to_owned()),
        Some(_) => Err(format!(
            "`{word}` fits {}; give one of those ids",
            some_of(&ids)
        )),
        None if looks_like_an_id(word) => Ok(word.to_owned()),
        None => Err(format!(
            "`{word}` is no id or ARN, and the ledger knows no stack of that name; `unmoor explain` shows its id"
        )),
    }
}

/// Whether it is an ARN, or has the form of an EC2 id or a stack's id.
fn looks_like_an_id(word: &str) -> bool {
    // EC2's older ids have this many digits, and all others more.
    const SHORTEST: usize = 8;
    let digits = word.rsplit_once('-').map_or("", |(_, digits)| digits);
    let is_hex = digits
        .bytes()
        .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    short_id(word) != word || (digits.len() >= SHORTEST && is_hex)
}
