//! The functions and ECS tasks that reach a bucket, a queue or the like from another region.

use super::environment::{NAMED, SERVERS};
use super::finder::{Context, Finder, RunsIn, is_among};
use super::reference::{Reference, Spelling};
use super::{ecs, functions};
use crate::error::Result;

pub(super) const FINDER: Finder = Finder {
    protects: NAMED,
    protects_once: |it| is_among(&it.kind, SERVERS),
    runs_in: RunsIn::OtherRegions,
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let (versions, mut found) =
        futures::try_join!(context.function_versions(), ecs::find(context, true))?;
    for version in versions {
        found.extend(functions::in_environment(context, version)?);
    }
    // A name is of something in the user's own region.
    found.retain(|it| !matches!(it.to, Spelling::Name(..)));
    Ok(found)
}
