//! CloudTrail and the tagging API.

use std::time::Duration;

use serde_json::{Value, json};
use unmoor_aws::{Reader, kinds};
use unmoor_core::{Gap, GapImpact, Scope, TrailEvent, TrailOutcome};
use unmoor_simulator::blueprints::untagged;
use unmoor_simulator::{DEFAULT_REGION, Fault, FaultEffect, Simulator};

use super::unchecked::UncheckedWriter as Writer;
use super::{fresh, reader};

const PROVIDER: &str = "crossplane-provider-aws/v2";

async fn trail(
    aws: &Simulator,
    reader: &Reader,
    region: Option<&str>,
) -> Result<Vec<TrailEvent>, Gap> {
    let scope = Scope {
        account: reader.account().clone(),
        region: region.map(Into::into),
    };
    let (kinds, now) = (kinds().map(|info| info.row.kind()).collect(), aws.now());
    let day = Duration::from_hours(24);
    reader.trail(&scope, &kinds, now - day, now + day).await
}

#[tokio::test(start_paused = true)]
async fn deleted_clusters_and_refused_deletes_are_events() {
    let aws = Simulator::new(1);
    let shop = aws.builder().platform("shop", &untagged);
    for _ in 0..5 {
        aws.delete_as(PROVIDER, &shop.network.vpc).unwrap_err();
        tokio::time::sleep(Duration::from_secs(60)).await;
    }
    aws.delete_as(PROVIDER, &shop.node_role).unwrap_err();
    for id in [&shop.nodegroup, &shop.cluster] {
        aws.delete_as(PROVIDER, id).unwrap();
        tokio::time::sleep(Duration::from_secs(600)).await;
    }
    aws.set_page_size(2);
    let reader = reader(&aws).await;

    let events = trail(&aws, &reader, Some(DEFAULT_REGION)).await.unwrap();
    let [last, nodegroup, cluster] = &events[..] else {
        panic!("{events:#?}")
    };
    assert_eq!(
        (&last.target, &last.outcome),
        (&shop.network.vpc, &TrailOutcome::Refused)
    );
    assert_eq!(nodegroup.at.duration_since(last.at).as_secs(), 60);
    assert_eq!(
        (&*nodegroup.target, &nodegroup.outcome),
        ("shop:shop-workers", &TrailOutcome::Deleted)
    );
    let TrailOutcome::ClusterDeleted {
        id,
        cluster,
        created,
    } = &cluster.outcome
    else {
        panic!("{cluster:?}")
    };
    assert_eq!(id.as_str(), shop.cluster);
    assert!(created.is_some_and(|created| created < last.at));
    assert_eq!(cluster.network, Some(shop.network.vpc.as_str().into()));
    assert_eq!(
        cluster.facts.issuer.as_deref(),
        shop.issuer.strip_prefix("https://")
    );

    let global = trail(&aws, &reader, None).await.unwrap();
    assert_eq!(
        global.iter().map(|e| &*e.target).collect::<Vec<_>>(),
        ["shop-node"]
    );
}

#[tokio::test(start_paused = true)]
async fn dry_runs_denials_other_services_and_unmoor_s_own_calls_are_no_events() {
    let aws = Simulator::new(1);
    let shop = aws.builder().platform("shop", &untagged);
    for (service, name, error) in [
        ("ec2", "DeleteVpc", Some("Client.DryRunOperation")),
        ("eks", "DeleteCluster", Some("AccessDenied")),
        ("redshift", "DeleteCluster", None),
    ] {
        aws.builder().trail_event(unmoor_simulator::TrailEvent {
            time: aws.now(),
            source: format!("{service}.amazonaws.com"),
            name: name.into(),
            user: "provider".into(),
            user_agent: PROVIDER.into(),
            request: json!({ "vpcId": shop.network.vpc, "name": "shop" }),
            response: Value::Null,
            error_code: error.map(Into::into),
            resources: Vec::new(),
        });
    }
    let reader = reader(&aws).await;
    for id in [&shop.network.vpc, &shop.nodegroup] {
        Writer::new(&reader)
            .delete(&fresh(&reader, id).await)
            .await
            .unwrap();
    }
    assert_eq!(trail(&aws, &reader, Some(DEFAULT_REGION)).await, Ok(vec![]));

    aws.inject(Fault::new(FaultEffect::Denied));
    assert_eq!(
        trail(&aws, &reader, None).await.unwrap_err().impact,
        GapImpact::Nothing
    );
}

#[tokio::test(start_paused = true)]
async fn only_marked_resources_of_unlisted_kinds_are_unconfirmed() {
    let aws = Simulator::new(1);
    aws.builder()
        .platform("shop", &unmoor_simulator::blueprints::untagged);
    for id in aws.ids() {
        aws.tag(&id, "services.k8s.aws/namespace", "team");
    }
    let marked = aws
        .builder()
        .tagged([("services.k8s.aws/namespace", "team")]);
    marked.tagged_only("arn:aws:s3:::assets");
    marked.tagged_only("arn:aws:rds:us-west-2:123456789012:db:orders");
    aws.builder()
        .tagged([("team", "web")])
        .tagged_only("arn:aws:s3:::other");

    let found = reader(&aws)
        .await
        .unconfirmed(&DEFAULT_REGION.into())
        .await
        .unwrap();
    assert_eq!(
        found.iter().map(|r| r.kind.as_str()).collect::<Vec<_>>(),
        ["rds:instance", "s3:bucket"]
    );
}
