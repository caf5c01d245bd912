//! The default quotas that leftovers use up.

use std::collections::BTreeMap;

use crate::report::{QuotaEntry, ResourceEntry};

/// AWS's defaults, for each region or, in IAM, for each account. Application and network load
/// balancers have 50 each, and are counted together.
const DEFAULT_LIMITS: [(&str, usize); 16] = [
    ("autoscaling:group", 500),
    ("ec2:address", 5),
    ("ec2:egress-only-internet-gateway", 5),
    ("ec2:internet-gateway", 5),
    ("ec2:launch-template", 5000),
    ("ec2:network-interface", 5000),
    ("ec2:security-group", 2500),
    ("ec2:vpc", 5),
    ("eks:cluster", 100),
    ("elb:load-balancer", 20),
    ("elbv2:load-balancer", 100),
    ("elbv2:target-group", 3000),
    ("iam:instance-profile", 1000),
    ("iam:oidc-provider", 100),
    ("iam:policy", 1500),
    ("iam:role", 1000),
];

/// The quotas in which leftovers have a share, the fullest first.
pub(crate) fn quotas<'a>(resources: impl Iterator<Item = &'a ResourceEntry>) -> Vec<QuotaEntry> {
    let mut quotas = BTreeMap::new();
    for resource in resources {
        let limit = DEFAULT_LIMITS
            .iter()
            .find(|(kind, _)| *kind == resource.kind.as_str());
        let Some(&(_, default_limit)) = limit else {
            continue;
        };
        let key = (&resource.account, &resource.region, &resource.kind);
        let quota = quotas.entry(key).or_insert_with(|| QuotaEntry {
            kind: resource.kind.clone(),
            account: resource.account.clone(),
            region: resource.region.clone(),
            default_limit,
            used: 0,
            leftovers: 0,
        });
        quota.used += 1;
        quota.leftovers += usize::from(resource.verdict.is_leftover());
    }
    let mut quotas: Vec<_> = quotas
        .into_values()
        .filter(|quota| quota.leftovers > 0)
        .collect();
    quotas.sort_by(|a, b| (b.used * a.default_limit).cmp(&(a.used * b.default_limit)));
    quotas
}
