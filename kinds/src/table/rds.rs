//! RDS, whose listings also show DocumentDB and Neptune.

use unmoor_core::Content;

use super::database_prices::DATABASES;
use super::notes::{CLIENTS, FINAL_SNAPSHOT, GROUP_NAMESAKE};
use crate::error_code::ErrorCode::Is;
use crate::external_name::ExternalName;
use crate::owners::Manages::{One, Part, Requested};
use crate::owners::{ack, community, upjet};
use crate::row::{AwsKind, Id, Listed, Naming};
use crate::use_metrics::DB_INSTANCE_USE;

/// A kind whose ARN ends in a type, a colon and its name.
const fn rds(name: &'static str, start: &'static [&'static str], about: &'static str) -> AwsKind {
    AwsKind {
        listed: Listed::OnDemand("rds"),
        naming: Naming::After(":"),
        ignores_case: true,
        ..AwsKind::new(name, Id::Arn("rds", start), about)
    }
}

/// Database instances.
pub const DB_INSTANCE: &AwsKind = &AwsKind {
    // Its backups bear its tags, and are no leftovers.
    arn_types: &["rds:db", "rds:auto-backup"],
    content: Content::Data,
    data: "databases",
    minutes_to_delete: 40,
    gone: &[Is("DBInstanceNotFound")],
    busy: &[
        Is("InvalidDBInstanceState"),
        Is("InvalidDBClusterStateFault"),
    ],
    id_field: "dbInstanceARN",
    identity_fields: &[
        "resourceId",
        "dbiResourceId",
        "dbiResourceID",
        "dbResourceId",
    ],
    name_fields: &[
        "identifier",
        "dbInstanceIdentifier",
        "replicateSourceDb",
        "sourceDBInstanceID",
        "sourceDBInstanceIdentifier",
    ],
    owners: &[
        upjet(
            "rds",
            &[
                One("Instance"),
                One("ClusterInstance"),
                Part("InstanceRoleAssociation", "dbInstanceIdentifier"),
                Part("InstanceState", "identifier"),
            ],
        ),
        upjet("docdb", &[One("ClusterInstance")]),
        upjet("neptune", &[One("ClusterInstance")]),
        community("database", &[Requested("RDSInstance", "dbInstanceArn")]),
        community(
            "rds",
            &[
                One("DBInstance"),
                Part("DBInstanceRoleAssociation", "dbInstanceIdentifier"),
            ],
        ),
        community("docdb", &[One("DBInstance")]),
        ack("rds", &[One("DBInstance")]),
        ack("documentdb", &[One("DBInstance")]),
    ],
    use_metrics: DB_INSTANCE_USE,
    prices: DATABASES,
    billed_by: "instance in each zone, or gigabyte",
    notes: &[
        "It leaves a final snapshot and its automated backups. An instance of a cluster, or a \
         read replica, leaves nothing, since the data is its cluster's or its source's.",
        FINAL_SNAPSHOT,
        "It stays while it has deletion protection, clients (`DatabaseConnections`), or a proxy or a read \
         replica that stays, in any region. It also stays if it is RDS Custom, in a state that \
         allows no snapshot, or the writer of a cluster that stays. A read replica whose \
         replication has stopped or ended would leave no snapshot, so it stays until you promote \
         it.",
        CLIENTS,
        "An RDS interface does not name its database. Between databases that share subnets and \
         groups, unmoor goes by zone and age. A wrong guess can make a step wait for 40 minutes, \
         and deletes nothing more.",
        "Only the usual classes have a [price](#prices). Aurora's storage, its serverless and \
         I/O-Optimized instances, DocumentDB, Neptune, commercial engines and provisioned IOPS \
         have none.",
    ],
    ..rds(
        "rds:instance",
        &["db:"],
        "RDS, DocumentDB or Neptune instance, with its interfaces; holds data",
    )
};

/// Database clusters.
pub const DB_CLUSTER: &AwsKind = &AwsKind {
    arn_types: &["rds:cluster-auto-backup"],
    content: Content::Data,
    data: "databases",
    minutes_to_delete: 40,
    gone: &[Is("DBClusterNotFoundFault")],
    busy: &[
        Is("InvalidDBClusterStateFault"),
        Is("InvalidDBClusterSnapshotStateFault"),
    ],
    id_field: "dbClusterARN",
    identity_fields: &["clusterResourceId", "dbClusterResourceID"],
    name_fields: &["clusterIdentifier", "dbClusterIdentifier"],
    owners: &[
        upjet(
            "rds",
            &[
                One("Cluster"),
                Part("ClusterActivityStream", "resourceArn"),
                Part("ClusterEndpoint", "clusterIdentifier"),
                Part("ClusterRoleAssociation", "dbClusterIdentifier"),
            ],
        ),
        upjet("docdb", &[One("Cluster")]),
        upjet(
            "neptune",
            &[One("Cluster"), Part("ClusterEndpoint", "clusterIdentifier")],
        ),
        community("rds", &[One("DBCluster")]),
        community("docdb", &[One("DBCluster")]),
        community("neptune", &[One("DBCluster")]),
        ack(
            "rds",
            &[
                One("DBCluster"),
                Part("DBClusterEndpoint", "dbClusterIdentifier"),
            ],
        ),
        ack("documentdb", &[One("DBCluster")]),
    ],
    notes: &[
        "An RDS or Aurora cluster leaves a final snapshot and its automated backups; DocumentDB \
         and Neptune leave a final snapshot.",
        FINAL_SNAPSHOT,
        "It stays for the same reasons as an `rds:instance`, and also while it has an instance \
         that stays, is stopped, is in a global cluster, or replicates another. Neptune's clients \
         are told by `TotalRequestsPerSec`.",
        CLIENTS,
    ],
    ..rds(
        "rds:cluster",
        &["cluster:"],
        "Aurora, Multi-AZ, DocumentDB or Neptune cluster; holds data",
    )
};

/// The subnet groups of databases.
pub const DB_SUBNET_GROUP: &AwsKind = &AwsKind {
    arn_types: &["rds:subgrp"],
    gone: &[Is("DBSubnetGroupNotFoundFault")],
    in_use: &[
        Is("InvalidDBSubnetGroupStateFault"),
        Is("InvalidDBSubnetStateFault"),
    ],
    id_field: "dbSubnetGroupARN",
    identity_fields: &["vpcId", "vpcID"],
    name_fields: &["dbSubnetGroupName", "neptuneSubnetGroupName"],
    owners: &[
        upjet("rds", &[One("SubnetGroup")]),
        upjet("docdb", &[One("SubnetGroup")]),
        upjet("neptune", &[One("SubnetGroup")]),
        community("database", &[One("DBSubnetGroup")]),
        community("docdb", &[One("DBSubnetGroup")]),
        ack("rds", &[One("DBSubnetGroup")]),
        ack("documentdb", &[One("DBSubnetGroup")]),
    ],
    notes: &[GROUP_NAMESAKE],
    ..rds(
        "rds:subnet-group",
        &["subgrp:"],
        "Subnet group of databases",
    )
};

/// The parameter groups of database instances.
pub const DB_PARAMETER_GROUP: &AwsKind = &AwsKind {
    arn_types: &["rds:pg"],
    gone: &[Is("DBParameterGroupNotFound")],
    in_use: &[Is("InvalidDBParameterGroupState")],
    id_field: "dbParameterGroupARN",
    identity_fields: &["description"],
    name_fields: &[
        "parameterGroupName",
        "dbParameterGroupName",
        "dbInstanceParameterGroupName",
        "neptuneParameterGroupName",
        "neptuneInstanceParameterGroupName",
    ],
    owners: &[
        upjet("rds", &[One("ParameterGroup")]),
        upjet("neptune", &[One("ParameterGroup")]),
        community("rds", &[One("DBParameterGroup")]),
        ack("rds", &[One("DBParameterGroup")]),
    ],
    notes: &[GROUP_NAMESAKE],
    ..rds(
        "rds:parameter-group",
        &["pg:"],
        "Parameter group of database instances",
    )
};

/// The parameter groups of database clusters.
pub const DB_CLUSTER_PARAMETER_GROUP: &AwsKind = &AwsKind {
    arn_types: &["rds:cluster-pg"],
    gone: &[Is("DBParameterGroupNotFound")],
    in_use: &[Is("InvalidDBParameterGroupState")],
    id_field: "dbClusterParameterGroupARN",
    identity_fields: &["description"],
    name_fields: &[
        "dbClusterParameterGroupName",
        "neptuneClusterParameterGroupName",
    ],
    owners: &[
        upjet("rds", &[One("ClusterParameterGroup")]),
        upjet("docdb", &[One("ClusterParameterGroup")]),
        upjet("neptune", &[One("ClusterParameterGroup")]),
        community("rds", &[One("DBClusterParameterGroup")]),
        community("docdb", &[One("DBClusterParameterGroup")]),
        ack("rds", &[One("DBClusterParameterGroup")]),
    ],
    notes: &[GROUP_NAMESAKE],
    ..rds(
        "rds:cluster-parameter-group",
        &["cluster-pg:"],
        "Parameter group of database clusters",
    )
};

/// Option groups.
pub const DB_OPTION_GROUP: &AwsKind = &AwsKind {
    listed: Listed::OnDemand("rds-options"),
    arn_types: &["rds:og"],
    gone: &[Is("OptionGroupNotFoundFault")],
    in_use: &[Is("InvalidOptionGroupStateFault")],
    id_field: "optionGroupARN",
    identity_fields: &["optionGroupDescription"],
    name_fields: &["optionGroupName"],
    owners: &[
        upjet("rds", &[One("OptionGroup")]),
        community("rds", &[One("OptionGroup")]),
    ],
    notes: &[
        "It stays while any snapshot has it, the final one included.",
        GROUP_NAMESAKE,
    ],
    ..rds("rds:option-group", &["og:"], "Option group of databases")
};

/// Database proxies.
pub const DB_PROXY: &AwsKind = &AwsKind {
    external_name: Some(ExternalName::by_name),
    listed: Listed::OnDemand("rds-proxies"),
    naming: Naming::Separate,
    arn_types: &["rds:db-proxy", "rds:db-proxy-endpoint", "rds:target-group"],
    gone: &[Is("DBProxyNotFoundFault")],
    busy: &[Is("InvalidDBProxyStateFault")],
    name_fields: &["dbProxyName"],
    owners: &[
        upjet(
            "rds",
            &[
                One("Proxy"),
                Part("ProxyDefaultTargetGroup", "dbProxyName"),
                Part("ProxyTarget", "dbProxyName"),
            ],
        ),
        ack("rds", &[One("DBProxy")]),
    ],
    notes: &[
        "It stays while it has clients (`ClientConnections`). It has no price.",
        CLIENTS,
    ],
    ..rds(
        "rds:proxy",
        &["db-proxy:"],
        "RDS Proxy, with its interfaces and targets",
    )
};
