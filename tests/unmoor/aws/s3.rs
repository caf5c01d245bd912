use unmoor_aws::{Put, S3Object};
use unmoor_simulator::{Fault, FaultEffect, Simulator};

use super::settings;

#[tokio::test(start_paused = true)]
async fn a_write_succeeds_only_on_the_version_that_was_read() {
    let aws = Simulator::new(1);
    aws.add_bucket("state");
    let object = S3Object::open(&settings(&aws), "state", "a/ledger.json")
        .await
        .unwrap();
    assert_eq!(object.get().await.unwrap(), None);

    let Put::Written(first) = object.put(b"1".into(), None).await.unwrap() else {
        panic!("conflict")
    };
    assert_eq!(object.put(b"x".into(), None).await.unwrap(), Put::Conflict);
    aws.inject(Fault::new(FaultEffect::ServerError).times(1));
    let Put::Written(second) = object.put(b"2".into(), Some(&first)).await.unwrap() else {
        panic!("conflict")
    };
    assert_eq!(
        object.put(b"x".into(), Some(&first)).await.unwrap(),
        Put::Conflict
    );
    assert_eq!(object.get().await.unwrap(), Some((b"2".into(), second)));
}

#[tokio::test(start_paused = true)]
async fn a_missing_bucket_or_a_denial_is_not_a_missing_object() {
    let aws = Simulator::new(1);
    let object = S3Object::open(&settings(&aws), "state", "ledger.json")
        .await
        .unwrap();
    assert_eq!(object.get().await.unwrap_err().code(), Some("NoSuchBucket"));
    aws.add_bucket("state");
    aws.inject(Fault::new(FaultEffect::Denied));
    assert!(object.get().await.unwrap_err().is_denied());
}
