//! Roles, policies and instance profiles.

use crate::client::empty;

#[tokio::test]
async fn a_role_is_held_by_its_policies_and_profiles() {
    let (client, make) = empty();
    let (role, policy) = (
        make.role("ci/app", "ec2.amazonaws.com"),
        make.policy("read", 1),
    );
    make.attach_policy(&role, &policy);
    make.inline_policy(&role, "own");
    make.instance_profile("box", Some(&role));
    client
        .iam("DeleteInstanceProfile", &[("InstanceProfileName", "box")])
        .await
        .fails("DeleteConflict");
    for (action, param) in [
        ("DetachRolePolicy", ("PolicyArn", policy.as_str())),
        ("DeleteRolePolicy", ("PolicyName", "own")),
        (
            "RemoveRoleFromInstanceProfile",
            ("InstanceProfileName", "box"),
        ),
    ] {
        client
            .iam("DeleteRole", &[("RoleName", "app")])
            .await
            .fails("DeleteConflict");
        client.iam(action, &[("RoleName", "app"), param]).await.ok();
        client
            .iam(action, &[("RoleName", "app"), param])
            .await
            .fails("NoSuchEntity");
    }
    client.iam("DeleteRole", &[("RoleName", "app")]).await.ok();
    assert_eq!(client.aws.calls().pop().unwrap().targets, [role]);

    make.role(
        "aws-service-role/eks.amazonaws.com/Linked",
        "eks.amazonaws.com",
    );
    client
        .iam("DeleteRole", &[("RoleName", "Linked")])
        .await
        .fails("UnmodifiableEntity");
}

#[tokio::test]
async fn a_policy_is_held_by_users_groups_boundaries_and_versions() {
    let (client, make) = empty();
    let policy = make.policy("read", 2);
    make.attach_user_policy("deployer", &policy);
    make.attach_group_policy("admins", &policy);
    make.permissions_boundary(&make.role("app", "ec2.amazonaws.com"), &policy);
    let arn = ("PolicyArn", policy.as_str());
    let entities = client.iam("ListEntitiesForPolicy", &[arn]).await.ok();
    assert_eq!(
        ["UserName", "GroupName", "RoleName"].map(|name| entities.all(name).concat()),
        ["deployer", "admins", "app"]
    );
    for (action, param) in [
        ("DetachUserPolicy", ("UserName", "deployer")),
        ("DetachGroupPolicy", ("GroupName", "admins")),
        ("DeleteRolePermissionsBoundary", ("RoleName", "app")),
        ("DeletePolicyVersion", ("VersionId", "v2")),
    ] {
        client
            .iam("DeletePolicy", &[arn])
            .await
            .fails("DeleteConflict");
        client.iam(action, &[arn, param]).await.ok();
    }
    client.iam("DeletePolicy", &[arn]).await.ok();
}
