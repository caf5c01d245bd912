//! Sorts the SDK's errors into the few kinds that decide whether to retry, and what to advise.

use std::error::Error as StdError;
use std::fmt;
use std::iter::successors;

use aws_credential_types::provider::error::CredentialsError;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use unmoor_core::Region;

use super::Error;

/// Why the guard stopped a call.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BlockedCall {
    #[error("{0} is not in unmoor's table of calls")]
    Unlisted(String),
    #[error("{0} would change AWS, and this client only reads")]
    ReadOnly(String),
}

/// Why a call failed, as far as that decides what happens next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    Denied,
    NoCredentials,
    BadCredentials,
    Throttled,
    Unavailable,
    Unreachable,
    Refused,
    NotSent,
}

impl FailureKind {
    fn of_reply(code: &str, status: u16) -> Self {
        match code {
            "AccessDenied"
            | "AccessDeniedException"
            | "AuthorizationError"
            | "UnauthorizedOperation" => Self::Denied,
            "AuthFailure"
            | "ExpiredToken"
            | "ExpiredTokenException"
            | "InvalidAccessKeyId"
            | "InvalidClientTokenId"
            | "InvalidSignatureException"
            | "RequestExpired"
            | "RequestTimeTooSkewed"
            | "SignatureDoesNotMatch"
            | "UnrecognizedClientException" => Self::BadCredentials,
            "RequestLimitExceeded" | "SlowDown" | "TooManyRequestsException" => Self::Throttled,
            _ if code.contains("Throttl") || status == 429 => Self::Throttled,
            "ConcurrentModification"
            | "OperationAbortedException"
            | "RequestTimeout"
            | "RequestTimeoutException"
            | "ResourceContention" => Self::Unavailable,
            // An error with a status of success is a reply that could not be parsed.
            _ if !(300..500).contains(&status) => Self::Unavailable,
            _ => Self::Refused,
        }
    }
}

/// One failed attempt, free of the SDK's type for each operation.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub kind: FailureKind,
    pub code: Option<String>,
    pub message: String,
    /// Where S3 says that the bucket is.
    pub bucket_region: Option<Region>,
}

impl Failure {
    pub fn new(kind: FailureKind, message: String) -> Self {
        Self {
            kind,
            code: None,
            message,
            bucket_region: None,
        }
    }

    /// Whether a service control policy denied it, by a statement or for the lack of one.
    pub fn is_by_organization(&self) -> bool {
        self.kind == FailureKind::Denied && self.message.contains("service control policy")
    }

    pub fn of<E>(error: SdkError<E, HttpResponse>) -> Self
    where
        E: ProvideErrorMetadata + StdError + 'static,
    {
        match (&error, error.raw_response()) {
            (SdkError::ServiceError(_), Some(reply)) => {
                Self::of_reply(error.code(), error.message(), reply)
            }
            (SdkError::ConstructionFailure(_), _) => {
                Self::without_reply(&error, FailureKind::NotSent)
            }
            _ => Self::without_reply(&error, FailureKind::Unreachable),
        }
    }

    fn of_reply(code: Option<&str>, message: Option<&str>, reply: &HttpResponse) -> Self {
        let status = reply.status().as_u16();
        let unreadable = || format!("an unexpected reply with HTTP status {status}");
        Self {
            kind: FailureKind::of_reply(code.unwrap_or_default(), status),
            code: code.map(Into::into),
            message: message.map_or_else(unreadable, Into::into),
            bucket_region: reply.headers().get("x-amz-bucket-region").map(Into::into),
        }
    }

    fn without_reply(error: &(dyn StdError + 'static), otherwise: FailureKind) -> Self {
        let chain = || successors(error.source(), |error| (*error).source());
        // A role that could not be assumed has already been explained.
        if let Some(failure) = chain().find_map(|e| e.downcast_ref::<Error>()?.failure()) {
            let message = format!("its role could not be assumed: {failure}");
            return match failure.kind {
                FailureKind::Refused => Self::new(FailureKind::NoCredentials, message),
                kind => Self::new(kind, message),
            };
        }
        if let Some(stopped) = chain().find(|error| error.is::<BlockedCall>()) {
            return Self::new(FailureKind::NotSent, stopped.to_string());
        }
        let no_identity = |error: &(dyn StdError + 'static)| {
            error.is::<CredentialsError>() || error.to_string().contains("auth scheme")
        };
        let kind = if chain().any(no_identity) {
            FailureKind::NoCredentials
        } else {
            otherwise
        };
        let root = chain().last().unwrap_or(error).to_string();
        let first_sentence = root.lines().flat_map(|line| line.split(". ")).next();
        Self::new(kind, first_sentence.unwrap_or_default().to_owned())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(code) = &self.code {
            write!(f, "{code}: ")?;
        }
        f.write_str(self.message.trim_end_matches(['.', ':']))
    }
}
