use super::*;

#[test]
fn only_its_own_controller_announces_a_deletion() {
    let from_event = |reporter: &str, reason: &str| {
        let fields = json!({
            "metadata": {"annotations": {"external-name": "vpc-1"}},
            "involvedObject": {"apiVersion": "ec2.aws.upbound.io/v1beta1", "kind": "VPC", "name": "web-x7k2p-m9q4z", "uid": "u1"},
            "reason": reason,
            "source": {"component": reporter},
            "firstTimestamp": DELETED,
        });
        read(&[object("v1", "Event", "default/e", fields)])
            .listings
            .remove(0)
            .from_events
    };
    let own = [
        "managed/vpc.ec2.aws.upbound.io",
        "managed/ec2.aws.upbound.io/v1beta1, kind=vpc",
    ];
    for reporter in own {
        let owner = from_event(reporter, "DeletedExternalResource").remove(0);
        assert_eq!(claims(&owner), ["Spec vpc-1"]);
        assert_eq!(owner.deleted_at, DELETED.parse().ok());
        assert_eq!(owner.stack.key, "crossplane//web-x7k2p");
    }
    assert_eq!(from_event("kubectl", "DeletedExternalResource"), []);
    assert_eq!(from_event(own[0], "CannotDeleteExternalResource"), []);
}

#[test]
fn the_community_provider_reports_a_nodegroup_under_its_bare_kind() {
    let from_event = |group: &str| {
        let fields = json!({
            "metadata": {"annotations": {"external-name": "web"}},
            "involvedObject": {
                "apiVersion": format!("{group}/v1"), "kind": "NodeGroup", "name": "web", "uid": "1",
            },
            "reason": "DeletedExternalResource",
            "source": {"component": "managed/nodegroup"},
            "firstTimestamp": DELETED,
        });
        let found = read(&[object("v1", "Event", "default/e", fields)]);
        found.listings[0].from_events.len()
    };
    assert_eq!(from_event("eks.aws.crossplane.io"), 1);
    assert_eq!(from_event("eks.aws.upbound.io"), 0);
}
