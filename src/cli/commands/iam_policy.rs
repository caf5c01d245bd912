//! `unmoor iam-policy`

use clap::Args;
use unmoor_aws::Feature;

use crate::cli::flags::DataFlag;
use crate::cli::{Failure, Status, output, values};
use crate::ledger::Location;
use crate::report::export;

const EXAMPLES: &str = "\
Examples:
  unmoor iam-policy > scan.json
  unmoor iam-policy --collect --ledger s3://platform/unmoor.json";

/// Print the least IAM policy for scanning or collecting
#[derive(Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct IamPolicy {
    /// In `iam-policy`, allow collecting as well as scanning
    #[arg(long)]
    collect: bool,
    #[command(flatten)]
    data: DataFlag,
    /// In `iam-policy`, allow `nodes` to stop machines
    #[arg(long)]
    stop_machines: bool,
    /// Allow acting through roles in other accounts
    #[arg(long, value_name = "ARN")]
    assume_role: Vec<String>,
    /// Allow listing the organization's accounts, and acting through roles in them
    #[arg(long, value_name = "NAME")]
    organization_role: Option<String>,
    /// Allow keeping the ledger there, if it is in S3
    #[arg(long, value_name = "PLACE", value_parser = values::ledger)]
    ledger: Option<Location>,
}

impl IamPolicy {
    pub fn run(self) -> Result<Status, Failure> {
        let bucket = match &self.ledger {
            Some(Location::S3 { bucket, .. }) => Some(bucket),
            _ => None,
        };
        let organization = self.organization_role.is_some();
        let features = [
            (Feature::Scan, true),
            (Feature::Collect, self.collect),
            (Feature::DeleteData, self.collect),
            (Feature::StopMachines, self.stop_machines),
            (Feature::Organization, organization),
            (
                Feature::AssumeRole,
                organization || !self.assume_role.is_empty(),
            ),
            (Feature::S3Ledger, bucket.is_some()),
        ];
        let wanted: Vec<_> = features
            .into_iter()
            .filter_map(|(feature, on)| on.then_some(feature))
            .collect();
        let mut policy = unmoor_aws::iam_policy(&wanted, &self.data.kinds());
        if let Some(bucket) = bucket {
            policy = serde_json::from_str(&policy.to_string().replace("LEDGER-BUCKET", bucket))?;
        }
        output::emit(|out| export::json(&policy, out))?;
        Ok(Status::Done)
    }
}
