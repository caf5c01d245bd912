use super::Failure;
use crate::store::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    Ec2,
    Query,
    Json,
    Cbor,
    RestJson,
    RestXml,
}

impl Service {
    /// The service that a signature names. Both load balancer APIs sign as [`Self::ElbV2`].
    pub fn signed_as(name: &str) -> Option<Self> {
        Some(match name {
            "acm" => Self::Acm,
            "autoscaling" => Self::AutoScaling,
            "cloudtrail" => Self::CloudTrail,
            "dynamodb" => Self::DynamoDb,
            "ec2" => Self::Ec2,
            "ecr" => Self::Ecr,
            "ecs" => Self::Ecs,
            "eks" => Self::Eks,
            "elasticache" => Self::ElastiCache,
            "elasticfilesystem" => Self::Efs,
            "elasticloadbalancing" => Self::ElbV2,
            "events" => Self::Events,
            "iam" => Self::Iam,
            "kms" => Self::Kms,
            "lambda" => Self::Lambda,
            "logs" => Self::Logs,
            "monitoring" => Self::CloudWatch,
            "organizations" => Self::Organizations,
            "ram" => Self::Ram,
            "rds" => Self::Rds,
            "route53" => Self::Route53,
            "s3" => Self::S3,
            "scheduler" => Self::Scheduler,
            "secretsmanager" => Self::SecretsManager,
            "sns" => Self::Sns,
            "sqs" => Self::Sqs,
            "ssm" => Self::Ssm,
            "sts" => Self::Sts,
            "tagging" => Self::Tagging,
            _ => return None,
        })
    }

    /// Its name in the call log.
    pub fn name(self) -> &'static str {
        match self {
            Self::Elb => "elb",
            Self::ElbV2 => "elbv2",
            Self::Tagging => "tagging",
            _ => self.prefix(),
        }
    }

    /// Its name in policies and ARNs.
    pub fn prefix(self) -> &'static str {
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

    pub fn protocol(self) -> Protocol {
        match self {
            Self::Ec2 => Protocol::Ec2,
            Self::AutoScaling
            | Self::Elb
            | Self::ElbV2
            | Self::Iam
            | Self::Sts
            | Self::ElastiCache
            | Self::Rds
            | Self::Sns => Protocol::Query,
            Self::CloudTrail
            | Self::Logs
            | Self::Organizations
            | Self::Tagging
            | Self::Acm
            | Self::DynamoDb
            | Self::Ecr
            | Self::Ecs
            | Self::Events
            | Self::Kms
            | Self::SecretsManager
            | Self::Sqs
            | Self::Ssm => Protocol::Json,
            Self::CloudWatch => Protocol::Cbor,
            Self::Eks | Self::Efs | Self::Lambda | Self::Ram | Self::Scheduler => {
                Protocol::RestJson
            }
            // It has the paths of REST, and the errors of the query protocol.
            Self::Route53 => Protocol::Query,
            Self::S3 => Protocol::RestXml,
        }
    }

    /// The scope that a call made from `scope` works in.
    pub fn home(self, scope: &Scope) -> Scope {
        match self {
            Self::Iam | Self::Organizations | Self::Route53 => scope.global(),
            _ => scope.clone(),
        }
    }

    pub fn throttled(self) -> Failure {
        let (status, code) = match (self, self.protocol()) {
            (Self::Tagging, _) => (400, "ThrottledException"),
            (Self::Organizations, _) => (400, "TooManyRequestsException"),
            (_, Protocol::Ec2) => (503, "RequestLimitExceeded"),
            (_, Protocol::Query | Protocol::Cbor) => (400, "Throttling"),
            (_, Protocol::Json) => (400, "ThrottlingException"),
            (_, Protocol::RestJson) => (429, "TooManyRequestsException"),
            (_, Protocol::RestXml) => (503, "SlowDown"),
        };
        Failure::new(code, "Rate exceeded").status(status)
    }

    pub fn denied(self, principal: &str, permission: &str) -> Failure {
        let (status, code) = match self.protocol() {
            Protocol::Ec2 => (403, "UnauthorizedOperation"),
            Protocol::Query | Protocol::Cbor | Protocol::RestXml => (403, "AccessDenied"),
            Protocol::Json => (400, "AccessDeniedException"),
            Protocol::RestJson => (403, "AccessDeniedException"),
        };
        let message = format!("User: {principal} is not authorized to perform: {permission}");
        Failure::new(code, message).status(status)
    }

    pub fn expired(self) -> Failure {
        let (status, code) = match self.protocol() {
            Protocol::Ec2 => (400, "RequestExpired"),
            Protocol::Query | Protocol::Cbor => (403, "ExpiredToken"),
            Protocol::RestXml => (400, "ExpiredToken"),
            Protocol::Json => (400, "ExpiredTokenException"),
            Protocol::RestJson => (403, "ExpiredTokenException"),
        };
        Failure::new(
            code,
            "The security token included in the request is expired",
        )
        .status(status)
    }

    /// The answer of a region in which the account is not enabled.
    pub fn unrecognized(self) -> Failure {
        let (status, code) = match self.protocol() {
            Protocol::Ec2 => (401, "AuthFailure"),
            Protocol::Query | Protocol::Cbor => (403, "InvalidClientTokenId"),
            Protocol::RestXml => (403, "InvalidAccessKeyId"),
            Protocol::Json => (400, "UnrecognizedClientException"),
            Protocol::RestJson => (403, "UnrecognizedClientException"),
        };
        Failure::new(
            code,
            "The security token included in the request is invalid",
        )
        .status(status)
    }

    pub fn broken(self) -> Failure {
        let code = match self.protocol() {
            Protocol::Ec2 | Protocol::RestXml => "InternalError",
            Protocol::Query | Protocol::Json | Protocol::Cbor => "InternalFailure",
            Protocol::RestJson => "ServerException",
        };
        Failure::new(code, "An internal error has occurred").status(500)
    }

    pub fn invalid(self, message: impl Into<String>) -> Failure {
        let code = match self.protocol() {
            Protocol::Ec2 => "InvalidParameterValue",
            Protocol::Query | Protocol::Cbor => "ValidationError",
            Protocol::Json | Protocol::RestJson => "InvalidParameterException",
            Protocol::RestXml => "InvalidArgument",
        };
        Failure::new(code, message)
    }
}
