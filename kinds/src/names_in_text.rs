//! Finds the words in a setting that may be the bare name of a resource.

/// How Hadoop, Spark and the AWS CLI begin the path of an object.
const S3_SCHEMES: [&str; 3] = ["s3://", "s3a://", "s3n://"];

/// The value itself, the values of a command's options or a file's keys, and any bucket in a URL.
pub fn names_in(text: &str) -> Vec<&str> {
    let words = Vec::from_iter(words(text));
    let mut names = Vec::from_iter(buckets_in(text));
    for (at, word) in words.iter().enumerate() {
        let is_key = |it: &str| it.starts_with('-') || it.ends_with([':', '=']);
        let is_value = words.len() == 1 || (at > 0 && is_key(words[at - 1]));
        let assigned = word.rsplit_once('=').map(|(_, value)| value);
        let assigned = assigned.filter(|it| !it.is_empty());
        names.extend(assigned.or(is_value.then_some(word)));
    }
    names
}

/// The bucket in each `s3://` path and each URL of S3.
pub(crate) fn buckets_in(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter_map(|word| {
        if let Some((_, path)) = S3_SCHEMES.iter().find_map(|it| word.split_once(it)) {
            return path.split('/').next();
        }
        let (host, path) = word.split_once(".amazonaws.com")?;
        let host = host.rsplit(['/', '=', '@']).next()?;
        let is_path_style = host == "s3" || host.starts_with("s3.") || host.starts_with("s3-");
        let in_host = host.rsplit_once(".s3").map(|(bucket, _)| bucket);
        in_host.or(path.split('/').nth(1).filter(|_| is_path_style))
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let all = text.split(|c: char| c.is_whitespace() || "\"',;".contains(c));
    all.filter(|it| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_in_its_usual_spellings() {
        for text in [
            "raw",
            "--table=raw",
            "export TABLE=\"raw\"",
            "storage {\n  table = \"raw\"\n}",
            "- objectName: \"raw\"\n  objectType: secretsmanager",
            r#"{"table":"raw"}"#,
            "report --table raw && echo done",
            "aws s3 sync s3://raw/in .",
            "--input=s3a://raw/in",
            "https://raw.s3.us-west-2.amazonaws.com/img",
            "https://s3.us-west-2.amazonaws.com/raw/img",
        ] {
            assert!(names_in(text).contains(&"raw"), "{text}");
        }
        assert_eq!(names_in("serve raw files"), [""; 0]);
        assert_eq!(
            buckets_in("https://sqs.us-west-2.amazonaws.com/1/raw").count(),
            0
        );
    }
}
