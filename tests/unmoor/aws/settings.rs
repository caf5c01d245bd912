//! The users that only a program's settings show: its environment, its start-up script or its input.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use unmoor_simulator::{
    BalancerType, Builder, DEFAULT_ACCOUNT, FunctionSpec, InstanceSpec, LaunchSpec, Record,
    Simulator, StoreSpec,
};

use super::users::{NOBODY, users};
use super::{find, read, reader};

fn function_with(make: &Builder, value: &str) -> String {
    let spec = FunctionSpec {
        role: &make.role("report", "lambda.amazonaws.com"),
        variables: &[("SETTING", value)],
        ..FunctionSpec::default()
    };
    make.function("report", spec)
}

fn machine(make: &Builder) -> String {
    make.instance(InstanceSpec {
        subnet: &make.subnet(&make.vpc()),
        ..InstanceSpec::default()
    })
}

async fn address_of(aws: &Simulator, machine: &str) -> String {
    find(&read(&reader(aws).await).await, machine).hosts[0].to_string()
}

#[tokio::test(start_paused = true)]
async fn an_environment_uses_whatever_it_names_by_a_host_an_address_or_an_id() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let (subnet, spec) = (make.subnet(&make.vpc()), StoreSpec::default());
    let (database, cache) = (
        make.database("orders", spec),
        make.cache_cluster("pages", spec),
    );
    let balancer = make.load_balancer(BalancerType::Network, "api", &[&subnet], &[]);
    let (machine, volume) = (machine(&make), make.volume(8));
    let role = make.role("deploy", &format!("arn:aws:iam::{DEFAULT_ACCOUNT}:root"));
    let value = format!(
        "postgres://app@{}:5432/shop redis://{} https://{}/v1 ldap://{} {volume} {role}",
        make.endpoint_name(&database),
        make.endpoint_name(&cache),
        make.dns_name(&balancer),
        address_of(&aws, &machine).await,
    );
    let named = [database, cache, balancer, machine, volume, role];
    for id in &named {
        assert_eq!(users(&aws, id).await, NOBODY, "{id}");
    }
    let function = function_with(&make, &value);
    for id in &named {
        assert_eq!(users(&aws, id).await, [function.as_str()], "{id}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_endpoint_is_the_same_from_another_region_and_a_name_is_not() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let (database, queue) = (
        make.database("orders", StoreSpec::default()),
        make.queue("jobs"),
    );
    let value = format!("--host={} --queue=jobs", make.endpoint_name(&database));
    let function = function_with(&aws.builder_in(DEFAULT_ACCOUNT, "sa-east-1"), &value);
    assert_eq!(users(&aws, &database).await, [function]);
    assert_eq!(users(&aws, &queue).await, NOBODY);
}

#[tokio::test(start_paused = true)]
async fn a_group_uses_what_the_script_of_its_machines_fetches_and_mounts() {
    for has_template in [true, false] {
        let aws = Simulator::new(1);
        let make = aws.builder();
        let (subnet, system) = (make.subnet(&make.vpc()), make.file_system());
        let target = make.mount_target(&system, &subnet, &[]);
        let (bucket, secret) = (make.bucket("boot"), make.secret("prod/login"));
        let script = format!(
            "aws s3 cp s3://boot/app.tgz /opt\nmount -t efs {}:/ /home\n\
             aws secretsmanager get-secret-value --secret-id prod/login\n",
            system.rsplit('/').next().unwrap()
        );
        let script = BASE64_STANDARD.encode(script);
        let spec = LaunchSpec {
            user_data: Some(&script),
            ..LaunchSpec::default()
        };
        let user = if has_template {
            let template = make.launch_template("web");
            make.template_version(&template, spec);
            template
        } else {
            make.configured_group("web", &subnet, spec)
        };
        for id in [&bucket, &secret, &system, &target] {
            assert_eq!(users(&aws, id).await, [user.as_str()], "{id}");
        }
        assert_eq!(users(&aws, &make.bucket("other")).await, NOBODY);
    }
}

#[tokio::test(start_paused = true)]
async fn a_template_uses_the_interface_that_it_launches_with() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let interface = make.interface(&make.subnet(&make.vpc()), &[], "fixed");
    let template = make.launch_template("gateway");
    let spec = LaunchSpec {
        interface: Some(&interface),
        ..LaunchSpec::default()
    };
    make.template_version(&template, spec);
    assert_eq!(users(&aws, &interface).await, [template]);
}

#[tokio::test(start_paused = true)]
async fn a_schedule_that_calls_an_api_uses_what_the_request_names() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let (table, volume) = (make.table("visits"), make.volume(8));
    for (id, name, action, request) in [
        (
            &table,
            "write",
            "dynamodb:putItem",
            json!({"TableName": "visits"}),
        ),
        (
            &volume,
            "copy",
            "ec2:createSnapshot",
            json!({"VolumeId": volume}),
        ),
    ] {
        assert_eq!(users(&aws, id).await, NOBODY);
        let schedule = make.api_schedule(name, action, &request);
        assert_eq!(users(&aws, id).await, [schedule]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_record_uses_a_machine_unless_its_cluster_may_replace_that() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let (zone, lone) = (make.hosted_zone("example.org"), machine(&make));
    let address = address_of(&aws, &lone).await;
    make.dns_record(&zone, "ldap", Record::Address(&address), None);
    assert_eq!(users(&aws, &lone).await.len(), 1);

    let node = machine(&make.tagged([("kubernetes.io/cluster/shop", "owned")]));
    assert!(
        find(&read(&reader(&aws).await).await, &node)
            .hosts
            .is_empty()
    );
}

#[tokio::test(start_paused = true)]
async fn a_record_is_used_by_a_setting_that_has_its_name() {
    let aws = Simulator::new(1);
    let make = aws.builder();
    let zone = make.hosted_zone("example.org");
    make.dns_record(&zone, "db", Record::Cname("elsewhere.example.net"), None);
    let function = function_with(&make, "postgres://db.example.org/shop");
    let inventory = read(&reader(&aws).await).await;
    let mut all = inventory.resources.iter();
    let record = all.find(|it| it.label.as_deref() == Some("db.example.org"));
    assert_eq!(users(&aws, record.unwrap().id.as_str()).await, [function]);
}
