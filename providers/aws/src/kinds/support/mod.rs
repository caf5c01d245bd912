//! What several kinds share, and the larger parts of single ones.

pub(crate) mod bucket_objects;
pub(crate) mod cluster_access;
pub(crate) mod dns_owners;
pub(crate) mod ebs_backup;
pub(crate) mod eks;
pub(crate) mod elasticache;
pub(crate) mod elb;
pub(crate) mod external_dns;
pub(crate) mod iam;
pub(crate) mod interface_use;
pub(crate) mod lazy_details;
pub(crate) mod listeners;
pub(crate) mod needs;
pub(crate) mod policy_users;
pub(crate) mod rds;
pub(crate) mod rds_elasticache;
pub(crate) mod readiness;
pub(crate) mod record_sets;
pub(crate) mod redact;
pub(crate) mod service_interfaces;
pub(crate) mod sharing;
pub(crate) mod targets;
pub(crate) mod traffic;
pub(crate) mod user_parts;
