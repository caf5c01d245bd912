use unmoor_core::{Completeness, Ledger};

use super::*;

fn named(object: Value, name: &str) -> Value {
    annotated(object, "crossplane.io/external-name", name)
}

fn deleted_while_pending(object: Value) -> Value {
    let object = annotated(object, "crossplane.io/external-create-pending", DELETED);
    deleted(object)
}

fn has_status_claim(object: Value) -> bool {
    let claims = claims(&owner(&[object]));
    claims.iter().any(|it| it.starts_with("Status"))
}

#[test]
fn a_status_counts_only_while_the_external_name_leads_to_it() {
    let arn = |service, rest| format!("arn:aws:{service}:eu-west-1:{ACCOUNT}:{rest}");
    let balancer = arn("elasticloadbalancing", "loadbalancer/app/web/1a");
    let pool = "autoScalingGroup:1a:autoScalingGroupName/web";
    let template = json!({"launchTemplateId": "lt-1", "launchTemplateName": "web"});
    #[rustfmt::skip]
    let cases = [
        ("ec2", "VPC", json!({"id": "vpc-1"}), "vpc-1"),
        ("ec2", "SpotInstanceRequest", json!({"id": "sir-1", "spotInstanceId": "i-1"}), "sir-1"),
        ("ec2", "LaunchTemplate", json!({"launchTemplate": template}), "web"),
        ("iam", "Role", json!({"arn": arn("iam", "role/ci/Web")}), "web"),
        ("iam", "Policy", json!({"arn": arn("iam", "policy/web")}), "web"),
        ("eks", "Cluster", json!({"arn": arn("eks", "cluster/web")}), "web"),
        ("eks", "NodeGroup", json!({"arn": arn("eks", "nodegroup/blue/web/1a")}), "web"),
        ("elb", "ELB", json!({"arn": arn("elasticloadbalancing", "loadbalancer/web")}), "web"),
        ("elbv2", "LB", json!({"arn": balancer}), &balancer),
        ("autoscaling", "AutoscalingGroup", json!({"arn": arn("autoscaling", pool)}), "web"),
        ("cloudwatchlogs", "Group", json!({"arn": arn("logs", "log-group:/a/web:*")}), "/a/web"),
    ];
    for (service, kind, observed, name) in cases {
        let object = deleted_while_pending(managed(
            service,
            kind,
            json!({"clusterName": "blue"}),
            observed,
        ));
        assert!(has_status_claim(named(object.clone(), name)), "{kind}");
        for elsewhere in ["nowhere", "vpc-2", ""] {
            assert!(
                !has_status_claim(named(object.clone(), elsewhere)),
                "{kind}"
            );
        }
    }
}

#[test]
fn a_live_owner_still_protects_what_it_was_pointed_away_from() {
    let expected = ["Reference vpc-1", "Spec one marked ec2:vpc", "Spec vpc-2"];
    assert_eq!(claims(&owner(&[named(vpc(), "vpc-2")])), expected);
}

#[test]
fn the_ledger_does_not_put_the_former_id_back() {
    for elsewhere in ["nowhere", "vpc-2", ""] {
        let mut ledger = Ledger::default();
        for name in ["vpc-1", elsewhere] {
            let mut listing = read(&[named(deleted_while_pending(vpc()), name)])
                .listings
                .remove(0);
            listing.completeness = Completeness::Whole;
            ledger.record_owners(&listing);
        }
        let mut records = ledger.stacks.values().flat_map(|it| it.owners.values());
        let claims = claims(&records.next().unwrap().owner);
        assert!(!claims.iter().any(|it| it.contains("vpc-1")), "{claims:?}");
    }
}

#[test]
fn only_a_create_that_never_learnt_its_id_is_proved_by_its_mark() {
    let interrupted = deleted_while_pending(managed("ec2", "VPC", json!({}), json!({})));
    assert!(has_status_claim(interrupted.clone()));
    assert!(!has_status_claim(named(interrupted, "nowhere")));
}

#[test]
fn the_provider_looks_in_the_region_of_the_spec() {
    let observed = json!({"arn": format!("arn:aws:ec2:us-east-1:{ACCOUNT}:vpc/vpc-1")});
    let moved = owner(&[managed("ec2", "VPC", json!({}), observed)]);
    assert_eq!(place(&moved).1, Some("eu-west-1"));
}
