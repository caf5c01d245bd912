//! Tells the records that external-dns wrote, by the TXT records in which it notes its ownership.
//!
//! The name of such a TXT record is that of the owned record, with the record's type and the
//! operator's prefix or suffix around its first label. The affix is not on record, so each TXT
//! record is paired with the longest name in the zone that it could stand for.

use aws_sdk_route53::types::{ResourceRecordSet, RrType};
use hashbrown::{HashMap, HashSet};

const HERITAGE: &str = "heritage=external-dns";
const OWNER: &str = "external-dns/owner=";
const TYPES: [&str; 3] = ["a", "aaaa", "cname"];
const SEPARATORS: [char; 3] = ['-', '.', '_'];

/// A record's name, its set identifier, and the type in its TXT record's name, if that has one.
type Key<'a> = (String, Option<&'a str>, Option<&'static str>);

/// The ownership records of those records of one zone that have any.
pub(super) struct Registry<'a>(HashMap<Key<'a>, Vec<&'a ResourceRecordSet>>);

impl<'a> Registry<'a> {
    pub fn new(records: &'a [ResourceRecordSet]) -> Self {
        let others = records.iter().filter(|it| *it.r#type() != RrType::Txt);
        let names: HashSet<_> = others.map(name_of).collect();
        let notes = records.iter().filter_map(|it| Some((it, owner_in(it)?)));
        let pair = |note: &'a ResourceRecordSet, readings: fn(&str) -> Vec<Reading>| {
            let existing = readings(&name_of(note)).into_iter();
            let (name, class) = existing
                .filter(|(name, _)| names.contains(name))
                .max_by_key(|(name, _)| name.len())?;
            Some((name, note.set_identifier(), class))
        };
        let mut owned: HashMap<_, Vec<_>> = HashMap::new();
        let mut plain_owners = HashSet::new();
        for (note, owner) in notes.clone() {
            if let Some(key) = pair(note, plain_readings) {
                owned.entry(key).or_default().push(note);
                plain_owners.insert(owner);
            }
        }
        // What is left of `www-old` must not pass for `www` with a suffix, and one owner has one affix.
        for (note, _) in notes.filter(|(_, owner)| !plain_owners.contains(owner)) {
            if let Some(key) = pair(note, affixed_readings) {
                owned.entry(key).or_default().push(note);
            }
        }
        Self(owned)
    }

    /// The ownership records that claim a record. A person's record has none.
    pub fn notes_of(&self, record: &'a ResourceRecordSet) -> Vec<&'a ResourceRecordSet> {
        if *record.r#type() == RrType::Txt {
            return Vec::new();
        }
        let own = record.r#type().as_str().to_lowercase();
        let own = TYPES.into_iter().find(|class| *class == own);
        // Earlier releases noted an alias as a CNAME, and the first ones noted no type.
        let earlier = record.alias_target().map(|_| "cname");
        let key = |class| (name_of(record), record.set_identifier(), class);
        let mut classes = vec![own, earlier, None];
        classes.sort_unstable();
        classes.dedup();
        let notes = classes.into_iter().filter_map(|it| self.0.get(&key(it)));
        notes.flatten().copied().collect()
    }
}

fn name_of(record: &ResourceRecordSet) -> String {
    record.name().trim_end_matches('.').to_lowercase()
}

/// The owner id in an ownership record. Unset for any other, and for one that holds more besides.
pub(super) fn owner_in(record: &ResourceRecordSet) -> Option<&str> {
    let [value] = record.resource_records() else {
        return None;
    };
    let value = value.value();
    let mut labels = value.trim_matches('"').split(',');
    let is_ownership = *record.r#type() == RrType::Txt && labels.clone().any(|it| it == HERITAGE);
    let owner = labels.find_map(|label| label.strip_prefix(OWNER));
    is_ownership.then(|| owner.unwrap_or_default())
}

/// A name that a TXT record may stand for, with the type that it then gives.
type Reading = (String, Option<&'static str>);

/// The name itself, and whatever follows a type: `cname-NAME`, `txt.a-NAME` or `aaaa.NAME`.
fn plain_readings(note: &str) -> Vec<Reading> {
    let mut readings = vec![(note.to_owned(), None)];
    for (at, _) in note.match_indices(SEPARATORS) {
        // Of `aaaa` and `a`, the longer is meant.
        let class = TYPES.into_iter().rfind(|it| note[..at].ends_with(it));
        let is_first_label = !note[..at].contains('.');
        let is_marker = class.filter(|class| {
            let before = &note[..at - class.len()];
            let stands_alone = before.is_empty() || before.ends_with(SEPARATORS);
            stands_alone || (is_first_label && note[at..].starts_with('-'))
        });
        readings.extend(is_marker.map(|class| (note[at + 1..].to_owned(), Some(class))));
    }
    readings
}

/// The names that a suffix, or a prefix that begins with the type, leaves of a first label.
fn affixed_readings(note: &str) -> Vec<Reading> {
    let (label, rest) = note.split_once('.').unwrap_or((note, ""));
    let mut words = label.split(SEPARATORS);
    let Some(class) = words.find_map(|word| TYPES.into_iter().find(|it| *it == word)) else {
        return Vec::new();
    };
    let inner = label.strip_prefix(class);
    let inner = inner
        .and_then(|it| it.strip_prefix(SEPARATORS))
        .unwrap_or(label);
    let cuts = inner.match_indices(SEPARATORS);
    cuts.flat_map(|(at, _)| [&inner[..at], &inner[at + 1..]])
        .map(|label| (format!("{label}.{rest}"), Some(class)))
        .collect()
}

#[cfg(test)]
mod tests {
    use aws_sdk_route53::types::ResourceRecord;

    use super::*;

    const NOTE: &str = "\"heritage=external-dns,external-dns/owner=default\"";

    fn record(host: &str, class: &str, value: &str) -> ResourceRecordSet {
        let value = ResourceRecord::builder().value(value).build().unwrap();
        let record = ResourceRecordSet::builder().name(format!("{host}.example.org."));
        let record = record.r#type(class.into()).resource_records(value);
        record.build().unwrap()
    }

    /// Whether the CNAME `www` is owned in a zone with these TXT records and other hosts.
    fn owns_www(notes: &[&str], others: &[&str]) -> bool {
        let hosts = ["www"].iter().chain(others);
        let mut zone = Vec::from_iter(hosts.map(|host| record(host, "CNAME", "balancer")));
        zone.extend(notes.iter().map(|note| record(note, "TXT", NOTE)));
        Registry::new(&zone).notes_of(&zone[0]).len() == 1
    }

    #[test]
    fn an_ownership_record_is_found_under_any_affix() {
        let prefixed = ["cname-www", "txt.cname-www", "k8scname-www", "cname.www"];
        let others = ["www", "cname-www-txt", "www-cname", "cname-blue-www"];
        for note in prefixed.into_iter().chain(others) {
            assert!(owns_www(&[note], &[]), "{note}");
        }
    }

    #[test]
    fn the_ownership_record_of_another_name_or_type_does_not_count() {
        for other in ["www2", "www-old", "media-www", "shop.www", "cname-www"] {
            assert!(!owns_www(&[&format!("cname-{other}")], &[other]), "{other}");
        }
        assert!(!owns_www(&["a-www"], &[]));
        assert!(!owns_www(&["cname-www-old", "cname-shop"], &["shop"]));
    }

    #[test]
    fn another_heritage_or_set_identifier_does_not_count() {
        let mut weighted = record("cname-www", "TXT", NOTE);
        weighted.set_identifier = Some("blue".into());
        for note in [weighted, record("cname-www", "TXT", "\"heritage=other\"")] {
            let zone = [record("www", "CNAME", "balancer"), note];
            assert!(Registry::new(&zone).notes_of(&zone[0]).is_empty());
        }
    }
}
