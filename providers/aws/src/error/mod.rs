//! What can go wrong, and what to do about it.

mod failure;

use std::fmt;

use unmoor_core::{AccountId, Gap, GapImpact, Region};
use unmoor_kinds::ErrorCode;

pub(crate) use self::failure::{BlockedCall, Failure, FailureKind};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The place of a call that is made in no region.
pub(crate) const GLOBAL: &str = "global";

/// A failure. Its text gives the cause and the next step.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// No region was named or configured.
    #[error(
        "no AWS region is set; pass --region, set AWS_REGION, or name a profile that exists and has a region"
    )]
    NoRegion,
    /// A region does not exist, or cannot be used.
    #[error(
        "`{0}` is not an AWS region that this account can use; check its spelling and that it is enabled (`aws ec2 describe-regions` lists them)"
    )]
    UnknownRegion(Region),
    /// A setting makes no sense.
    #[error("{0}")]
    Setting(String),
    /// A call failed.
    #[error(transparent)]
    Call(Box<CallError>),
    /// AWS answered, but unmoor cannot go on with the answer.
    #[error("{0}")]
    Unusable(String),
}

impl Error {
    /// AWS's code for the failure, such as `DependencyViolation`.
    pub fn code(&self) -> Option<&str> {
        self.failure()?.code.as_deref()
    }

    /// Whether the same call may well succeed later, though its retries are used up.
    pub fn is_transient(&self) -> bool {
        use FailureKind::{Throttled, Unavailable, Unreachable};
        matches!(self.kind(), Some(Throttled | Unavailable | Unreachable))
    }

    /// Whether IAM refused the call.
    pub fn is_denied(&self) -> bool {
        self.kind() == Some(FailureKind::Denied)
    }

    pub(crate) fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Call(error) => Some(&error.failure),
            _ => None,
        }
    }

    pub(crate) fn kind(&self) -> Option<FailureKind> {
        self.failure().map(|failure| failure.kind)
    }

    pub(crate) fn says(&self, code: &str, words: &str) -> bool {
        self.code() == Some(code) && self.failure().is_some_and(|f| f.message.contains(words))
    }

    /// Whether the service itself refused the call in one of these ways. A bare 404 is none.
    pub(crate) fn is_any(&self, codes: &[ErrorCode]) -> bool {
        let refusal = self.failure().filter(|it| it.kind == FailureKind::Refused);
        let said = refusal.and_then(|it| Some((it.code.as_deref()?, &it.message)));
        said.is_some_and(|(code, message)| codes.iter().any(|it| it.fits(code, message)))
    }

    /// This failure as a gap in what was read of `subject`.
    pub(crate) fn gap(&self, subject: &str, account: &AccountId, impact: GapImpact) -> Gap {
        let source = match self {
            Self::Call(error) => format!("{} {}", error.call, error.place),
            _ => subject.to_owned(),
        };
        Gap {
            source,
            message: self.to_string(),
            account: Some(account.clone()),
            impact,
        }
    }
}

/// Tells a thing that is gone from a call that failed.
pub(crate) trait IfFound<T> {
    /// Nothing, if the call failed in one of the ways in which AWS says that the thing is `gone`.
    fn if_found(self, gone: &[ErrorCode]) -> Result<Option<T>>;
}

impl<T> IfFound<T> for Result<T> {
    fn if_found(self, gone: &[ErrorCode]) -> Result<Option<T>> {
        match self {
            Err(error) if error.is_any(gone) => Ok(None),
            other => other.map(Some),
        }
    }
}

/// A call that failed, after any retries.
#[derive(Clone, Debug, thiserror::Error)]
pub struct CallError {
    pub(crate) call: String,
    pub(crate) place: String,
    pub(crate) failure: Failure,
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            call,
            place,
            failure,
        } = self;
        if failure.is_by_organization() {
            write!(
                f,
                "{call} ({place}) was denied by a service control policy, which no IAM policy overrides: {failure}; "
            )?;
            return match place.as_str() {
                GLOBAL => f.write_str("ask whoever runs the organization to allow it"),
                region => write!(
                    f,
                    "if {region} is closed to this account, skip it with --exclude-region {region}"
                ),
            };
        }
        let (what, next) = match failure.kind {
            FailureKind::Denied => (
                "was denied",
                "allow that action; `unmoor iam-policy` prints all that is needed",
            ),
            FailureKind::NoCredentials => (
                "found no usable AWS credentials",
                "sign in (`aws sso login`), name a profile that exists with --profile, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
            ),
            FailureKind::BadCredentials => (
                "was refused its AWS credentials as expired or invalid",
                "renew them, and check this machine's clock",
            ),
            FailureKind::Throttled => (
                "was still throttled after its retries",
                "try again later, or lower --rate-share",
            ),
            FailureKind::Unavailable => ("kept failing inside AWS", "try again later"),
            FailureKind::Unreachable => (
                "could not reach AWS",
                "check the region's name, the network, any proxy and AWS_ENDPOINT_URL",
            ),
            FailureKind::Refused => ("was refused", "remove that cause and run again"),
            FailureKind::NotSent => ("was not sent", "please report this as a bug in unmoor"),
        };
        write!(f, "{call} ({place}) {what}: {failure}; {next}")
    }
}
