//! What is declared of each call: its effect, its permission and its rate limit.

use std::fmt;

use serde_json::Value;

/// Something that unmoor can be permitted to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    /// Reading an account. Collecting needs this too.
    Scan,
    /// Deleting what holds no data.
    Collect,
    /// Deleting the kinds that hold data.
    DeleteData,
    /// Listing the accounts of an organization.
    Organization,
    /// Acting through roles in other accounts.
    AssumeRole,
    /// Keeping the ledger in S3.
    S3Ledger,
    /// Stopping the machines of Nodes.
    StopMachines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Service {
    Acm,
    AutoScaling,
    CloudTrail,
    CloudWatch,
    DynamoDb,
    Ec2,
    Ecr,
    Ecs,
    Efs,
    Eks,
    ElastiCache,
    Elb,
    ElbV2,
    Events,
    Iam,
    Kms,
    Lambda,
    Logs,
    Organizations,
    Ram,
    Rds,
    Route53,
    S3,
    Scheduler,
    SecretsManager,
    Sns,
    Sqs,
    Ssm,
    Sts,
    Tagging,
}

impl Service {
    /// The prefix of its IAM actions, which also names it in ARNs and in CloudTrail.
    pub const fn prefix(self) -> &'static str {
        match self {
            Self::Acm => "acm",
            Self::AutoScaling => "autoscaling",
            Self::CloudTrail => "cloudtrail",
            Self::CloudWatch => "cloudwatch",
            Self::DynamoDb => "dynamodb",
            Self::Ec2 => "ec2",
            Self::Ecr => "ecr",
            Self::Ecs => "ecs",
            Self::Efs => "elasticfilesystem",
            Self::Eks => "eks",
            Self::ElastiCache => "elasticache",
            Self::Elb | Self::ElbV2 => "elasticloadbalancing",
            Self::Events => "events",
            Self::Iam => "iam",
            Self::Kms => "kms",
            Self::Lambda => "lambda",
            Self::Logs => "logs",
            Self::Organizations => "organizations",
            Self::Ram => "ram",
            Self::Rds => "rds",
            Self::Route53 => "route53",
            Self::S3 => "s3",
            Self::Scheduler => "scheduler",
            Self::SecretsManager => "secretsmanager",
            Self::Sns => "sns",
            Self::Sqs => "sqs",
            Self::Ssm => "ssm",
            Self::Sts => "sts",
            Self::Tagging => "tag",
        }
    }

    /// A read that a scan makes.
    pub const fn read(self, action: &'static str) -> Call {
        Call {
            service: self,
            action,
            permission: action,
            effect: Effect::Read,
            feature: Some(Feature::Scan),
            implied: None,
            rate: match self {
                Self::Ec2 => Some(Rate::new(100, 20.0)),
                _ => None,
            },
        }
    }

    /// A change that collecting makes.
    pub const fn change(self, action: &'static str) -> Call {
        Call {
            service: self,
            action,
            permission: action,
            effect: Effect::Change,
            feature: Some(Feature::Collect),
            implied: None,
            rate: match self {
                Self::Ec2 => Some(Rate::new(50, 5.0)),
                _ => None,
            },
        }
    }
}

/// What a call does to AWS, and so the most that a session may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    Read,
    Change,
}

/// One of AWS's documented token buckets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    pub size: u32,
    pub per_second: f64,
}

impl Rate {
    pub const fn new(size: u32, per_second: f64) -> Self {
        Self { size, per_second }
    }
}

/// One row of the table of calls.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub service: Service,
    pub action: &'static str,
    /// The action as IAM names it.
    pub permission: &'static str,
    pub effect: Effect,
    /// The feature that needs its permission, unless AWS allows it to everyone.
    pub feature: Option<Feature>,
    /// The policy statement for further permissions that AWS checks during the call.
    pub implied: Option<fn() -> Value>,
    /// The token bucket of this action alone, if AWS documents one.
    pub rate: Option<Rate>,
}

impl Call {
    pub const fn only_for(mut self, feature: Feature) -> Self {
        self.feature = Some(feature);
        self
    }

    /// The first word of its action.
    pub fn verb(&self) -> &'static str {
        let mut capitals = self.action.match_indices(char::is_uppercase);
        &self.action[..capitals.nth(1).map_or(self.action.len(), |(at, _)| at)]
    }

    /// Every action of its service with the same verb, as a policy writes that.
    pub fn pattern(&self) -> String {
        format!("{}:{}*", self.service.prefix(), self.verb())
    }

    pub const fn permitted_as(mut self, permission: &'static str) -> Self {
        self.permission = permission;
        self
    }

    pub const fn always_allowed(mut self) -> Self {
        self.feature = None;
        self
    }

    pub const fn implying(mut self, statement: fn() -> Value) -> Self {
        self.implied = Some(statement);
        self
    }

    pub const fn rate_limit(mut self, size: u32, per_second: f64) -> Self {
        self.rate = Some(Rate::new(size, per_second));
        self
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.service.prefix(), self.permission)
    }
}
