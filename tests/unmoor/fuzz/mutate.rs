//! Damages texts and documents in ways that a seed decides.

use fastrand::Rng;
use jiff::Timestamp;
use serde_json::{Value, json};

/// Separators, prefixes that parsers look for, and characters of awkward widths.
const PIECES: [&str; 20] = [
    ":",
    "/",
    "-",
    ".",
    "_",
    " ",
    "\n",
    "\0",
    "\u{1b}[",
    "é",
    "İ",
    "名",
    "🦀",
    "\u{202e}",
    "arn:",
    "aws://",
    "i-",
    "0",
    "-1",
    "99999999999999999999",
];

/// The text with a few pieces cut, put in or repeated.
pub fn text(text: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=letters.len());
        let end = rng.usize(start..=letters.len().min(start + 12));
        let (span, new) = match rng.u8(..6) {
            0 => (start..letters.len(), Vec::new()),
            1 => (0..start, Vec::new()),
            2 => (start..end, Vec::new()),
            3 => (start..end, letters[start..end].repeat(rng.usize(2..40))),
            4 => (start..end, rng.choice(PIECES).unwrap().chars().collect()),
            _ => (start..start, rng.choice(PIECES).unwrap().chars().collect()),
        };
        letters.splice(span, new);
    }
    letters.into_iter().collect()
}

/// A time at which sums and differences overflow.
pub fn extreme_time(rng: &mut Rng) -> Timestamp {
    rng.choice([Timestamp::MIN, Timestamp::MAX, Timestamp::UNIX_EPOCH])
        .unwrap()
}

/// The document with a few values changed, most of them to others of the same type.
pub fn document(original: &Value, rng: &mut Rng) -> Value {
    let (mut document, places) = (original.clone(), pointers(original, String::new()));
    for _ in 0..rng.usize(1..6) {
        let place = rng.choice(&places).unwrap();
        // A value from a field of the same name makes duplicates and cycles.
        let field = place.rsplit('/').next();
        let alike: Vec<_> = (places.iter())
            .filter(|other| other.rsplit('/').next() == field)
            .collect();
        let other = original.pointer(rng.choice(alike).unwrap()).unwrap();
        if let Some(value) = document.pointer_mut(place) {
            *value = match rng.u8(..10) {
                0 => (rng.choice([json!(null), json!([]), json!({}), json!(-1)])).unwrap(),
                1..4 => other.clone(),
                _ => altered(value, rng),
            };
        }
    }
    if rng.bool() {
        with_extreme_times(&mut document, rng);
    }
    document
}

/// Makes about half of the times in a document extreme.
pub fn with_extreme_times(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::String(text) if text.parse::<Timestamp>().is_ok() && rng.bool() => {
            *value = json!(extreme_time(rng));
        }
        Value::Array(items) => items.iter_mut().for_each(|it| with_extreme_times(it, rng)),
        Value::Object(map) => map.values_mut().for_each(|it| with_extreme_times(it, rng)),
        _ => {}
    }
}

fn altered(value: &Value, rng: &mut Rng) -> Value {
    match value {
        Value::String(old) if old.parse::<Timestamp>().is_ok() => json!(extreme_time(rng)),
        Value::String(old) => json!(text(old, rng)),
        Value::Number(_) => rng
            .choice([json!(0), json!(u64::MAX), json!(1e308)])
            .unwrap(),
        Value::Bool(old) => json!(!old),
        Value::Array(items) => (0..rng.usize(..=items.len() + 1))
            .filter_map(|_| rng.choice(items).cloned())
            .collect(),
        Value::Object(map) => {
            let (mut map, lost) = (map.clone(), rng.choice(map.keys()));
            map.retain(|key, _| Some(key) != lost);
            map.into()
        }
        Value::Null => json!(""),
    }
}

fn pointers(value: &Value, here: String) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => (0..).map(|n: usize| n.to_string()).zip(items).collect(),
        Value::Object(map) => (map.keys())
            .map(|key| key.replace('~', "~0").replace('/', "~1"))
            .zip(map.values())
            .collect(),
        _ => Vec::new(),
    };
    let mut all: Vec<_> = children
        .into_iter()
        .flat_map(|(key, child)| pointers(child, format!("{here}/{key}")))
        .collect();
    all.push(here);
    all
}
