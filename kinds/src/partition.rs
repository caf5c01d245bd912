//! Partitions, which an ARN names and a URL does not.

/// For each partition but the commercial one, the prefix of its regions.
const PARTITIONS: [(&str, &str); 7] = [
    ("cn-", "aws-cn"),
    ("eu-isoe-", "aws-iso-e"),
    ("eusc-", "aws-eusc"),
    ("us-gov-", "aws-us-gov"),
    ("us-iso-", "aws-iso"),
    ("us-isob-", "aws-iso-b"),
    ("us-isof-", "aws-iso-f"),
];

/// The partition that a region is in.
pub fn partition_of(region: &str) -> &'static str {
    let found = PARTITIONS.iter().find(|it| region.starts_with(it.0));
    found.map_or("aws", |it| it.1)
}
