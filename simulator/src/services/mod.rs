//! The calls that are not about one kind of resource.

mod authorization_details;
mod cloudtrail;
mod cloudwatch;
mod organizations;
mod regions;
mod s3;
mod sts;
mod tagging;

pub(crate) use cloudtrail::Trail;
pub use cloudtrail::TrailEvent;
pub(crate) use cloudwatch::Metrics;
pub(crate) use regions::DEFAULT_REGIONS;
pub(crate) use s3::Objects;
pub(crate) use tagging::remember_tags;

use crate::wire::{Action, Service};

pub(crate) static ALL: &[(Service, &[Action])] = &[
    (Service::CloudTrail, cloudtrail::ACTIONS),
    (Service::CloudWatch, cloudwatch::ACTIONS),
    (Service::Ec2, regions::ACTIONS),
    (Service::Iam, authorization_details::ACTIONS),
    (Service::Organizations, organizations::ACTIONS),
    (Service::S3, s3::ACTIONS),
    (Service::Sts, sts::ACTIONS),
    (Service::Tagging, tagging::ACTIONS),
];
