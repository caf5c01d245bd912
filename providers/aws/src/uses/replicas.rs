//! The read replicas of databases, in any region. RDS would delete the source and promote them.

use super::finder::{Context, Finder, described};
use super::reference::{Reference, Spelling, references};
use crate::kinds::prelude::*;
use crate::kinds::support::rds;
use crate::kinds::{db_cluster, db_instance};

pub(super) const FINDER: Finder = Finder {
    protects: &[kind::DB_CLUSTER, kind::DB_INSTANCE],
    ..Finder::new(|context| Box::pin(find(context)))
};

async fn find(context: &Context<'_>) -> Result<Vec<Reference>> {
    let mut sources = described(context, &db_instance::SPEC).await?;
    sources.extend(described(context, &db_cluster::SPEC).await?);
    let mut found = Vec::new();
    for source in &sources {
        for replica in source.details_of(rds::REPLICA) {
            let source = Spelling::id(source.id.as_str());
            found.extend(references(replica, "a read replica".to_owned(), [source]));
        }
    }
    Ok(found)
}
