//! The users that only a policy shows.

use serde_json::{Value, json};
use unmoor_aws::UserSearch;
use unmoor_simulator::{Builder, DEFAULT_ACCOUNT, Simulator, StoreSpec};

use super::users::{NOBODY, users};
use super::{find, read, reader};

fn allowing(field: &str, value: Value) -> Value {
    json!({"Statement": [{"Effect": "Allow", "Action": "*", field: value}]})
}

/// A new role with a right on this ARN.
fn holder(make: &Builder, name: &str, arn: &str) -> String {
    let role = make.role(name, "ec2.amazonaws.com");
    make.inline_document(&role, "own", &allowing("Resource", arn.into()).to_string());
    role
}

#[tokio::test(start_paused = true)]
async fn a_role_that_programs_assume_is_used_by_the_policies_that_name_it() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let role = make.role("deploy", &format!("arn:aws:iam::{DEFAULT_ACCOUNT}:root"));
    holder(&make, "admin", "arn:aws:iam::*:role/*");
    let own = allowing("Resource", role.as_str().into());
    make.inline_document(&role, "itself", &own.to_string());
    assert_eq!(users(&aws, &role).await, NOBODY);

    let pipeline = holder(&make, "pipeline", "arn:aws:iam::*:role/deploy");
    let far = aws.builder_in(DEFAULT_ACCOUNT, "sa-east-1");
    let bucket = far.bucket("releases");
    aws.set_bucket_policy(&bucket, allowing("Principal", json!({"AWS": role})));
    assert_eq!(users(&aws, &role).await, [pipeline, bucket]);
}

#[tokio::test(start_paused = true)]
async fn a_right_to_mount_or_to_log_in_is_a_use() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let (subnet, system) = (make.subnet(&make.vpc()), make.file_system());
    let target = make.mount_target(&system, &subnet, &[]);
    let mounter = holder(&make, "mounter", &system);
    for id in [&system, &target] {
        assert_eq!(users(&aws, id).await, [mounter.as_str()]);
    }

    let database = make.database("orders", StoreSpec::default());
    let proxy = make.database_proxy("pool", &[&subnet], &[]);
    let inventory = read(&reader(&aws).await).await;
    let unique = find(&inventory, &database).identity.as_deref();
    for (id, unique) in [(&database, unique), (&proxy, proxy.rsplit(':').next())] {
        let unique = unique.unwrap();
        let client = holder(
            &make,
            unique,
            &format!("arn:aws:rds-db:*:*:dbuser:{unique}/app"),
        );
        assert_eq!(users(&aws, id).await, [client]);
    }
}

#[tokio::test(start_paused = true)]
async fn another_account_that_may_mount_a_file_system_uses_its_mount_targets_too() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let system = make.file_system();
    let target = make.mount_target(&system, &make.subnet(&make.vpc()), &[]);
    let partner = "arn:aws:iam::210987654321:root";
    make.resource_policy(&system, allowing("Principal", json!({"AWS": partner})));
    let reader = reader(&aws).await;
    let inventory = read(&reader).await;
    for id in [system, target] {
        let mut resource = find(&inventory, &id).clone();
        assert_eq!(reader.inspect(vec![&mut resource]).await.gaps, []);
        let search = UserSearch::after_listing(&inventory, reader.account());
        search.run(&reader).await.fill(&mut resource);
        assert_eq!(
            Vec::from_iter(resource.users().map(|it| it.id.as_str())),
            [partner]
        );
    }
}
