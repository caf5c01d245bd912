//! The sources that only protect.

use std::collections::BTreeSet;
use std::sync::Arc;

use clap::{Args, ValueHint};
use futures::{StreamExt, TryStreamExt, stream};

use super::{Failure, values};
use crate::sources::{Source, StateLocation, TerraformState};

/// Each is parsed whole, so this bounds the memory.
const STATES_AT_ONCE: usize = 4;

/// What else may hold a resource.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Other sources")]
pub struct ProtectionFlags {
    /// Protect whatever this Terraform or OpenTofu state holds or refers to: a file or
    /// `s3://BUCKET/KEY`. One that cannot be read stops the run
    #[arg(long, value_name = "PLACE", value_hint = ValueHint::FilePath, value_parser = values::terraform_state)]
    terraform_state: Vec<StateLocation>,
}

impl ProtectionFlags {
    /// The states, each read once.
    pub async fn states(
        &self,
        aws: &unmoor_aws::Settings,
    ) -> Result<Vec<Arc<dyn Source>>, Failure> {
        let locations = BTreeSet::from_iter(&self.terraform_state).into_iter();
        let opened = Vec::from_iter(locations.map(|it| TerraformState::open(it, aws)));
        let states = stream::iter(opened).buffered(STATES_AT_ONCE);
        let states = states.map_ok(|it| Arc::new(it) as Arc<dyn Source>);
        Ok(states.try_collect().await?)
    }
}
