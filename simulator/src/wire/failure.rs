use super::Service;
use crate::store::Kind;

/// An error as AWS reports it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Failure {
    /// The code on the wire, such as `DependencyViolation`.
    pub code: String,
    /// The message on the wire.
    pub message: String,
    pub(crate) status: u16,
    /// The change was refused because something still depends on the resource.
    pub(crate) refusal: bool,
    /// Where S3 says that the bucket is.
    pub(crate) bucket_region: Option<String>,
}

impl Failure {
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Self {
        Self {
            code: code.to_owned(),
            message: message.into(),
            status: 400,
            refusal: false,
            bucket_region: None,
        }
    }

    pub(crate) fn refusal(code: &str, message: impl Into<String>) -> Self {
        Self {
            refusal: true,
            ..Self::new(code, message)
        }
    }

    /// EC2's usual refusal. Like EC2, it does not say what the dependency is.
    pub(crate) fn dependency(id: &str) -> Self {
        Self::refusal(
            "DependencyViolation",
            format!("{id} has dependencies and cannot be deleted."),
        )
    }

    pub(crate) fn missing(kind: &Kind, key: &str) -> Self {
        let status = if matches!(kind.service, Service::Eks | Service::Iam) {
            404
        } else {
            400
        };
        Self::new(
            kind.missing,
            format!("The {} '{key}' was not found", kind.name),
        )
        .status(status)
    }

    pub(crate) fn status(mut self, status: u16) -> Self {
        self.status = status;
        self
    }
}
