//! Amazon Resource Names.

/// The fields of an ARN that unmoor reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Arn<'a> {
    pub partition: &'a str,
    pub service: &'a str,
    pub account: &'a str,
    pub resource: &'a str,
}

impl<'a> Arn<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut fields = text.strip_prefix("arn:")?.splitn(5, ':');
        Some(Self {
            partition: fields.next()?,
            service: fields.next()?,
            account: fields.nth(1)?,
            resource: fields.next()?,
        })
    }
}

/// What follows the last slash: the name of a role, whatever its path.
pub(crate) fn last_segment(arn: &str) -> &str {
    arn.rsplit('/').next().unwrap_or(arn)
}

/// The name of the role that a caller has assumed, and its account.
pub(crate) fn assumed_role(caller: &str) -> Option<(&str, &str)> {
    let arn = Arn::parse(caller)?;
    let (name, _session) = arn
        .resource
        .strip_prefix("assumed-role/")?
        .split_once('/')?;
    Some((name, arn.account))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_keeps_its_colons() {
        let arn = Arn::parse("arn:aws-cn:logs:cn-north-1:111122223333:log-group:/a:b").unwrap();
        assert_eq!((arn.partition, arn.account), ("aws-cn", "111122223333"));
        assert_eq!(arn.resource, "log-group:/a:b");
    }

    #[test]
    fn other_text_is_no_arn() {
        for text in ["", "arn:", "arn:aws:iam::1", "vpc-1", "ARN:a:b:c:d:e"] {
            assert_eq!(Arn::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_user_has_no_role() {
        assert_eq!(assumed_role("arn:aws:iam::1:user/ci"), None);
        let session = "arn:aws:sts::1:assumed-role/ci/run";
        assert_eq!(assumed_role(session), Some(("ci", "1")));
    }
}
