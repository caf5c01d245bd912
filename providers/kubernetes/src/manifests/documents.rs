//! Turns files into Kubernetes objects, and refuses what is not a whole dump.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use jiff::Timestamp;
use walkdir::{DirEntry, WalkDir};

use super::contents::{Contents, DocumentError};
use crate::Error;
use crate::packed::Packed;

/// About twice a dump of 20,000 owners with their managed fields.
const MAX_MEBIBYTES: usize = 256;
const MAX_BYTES: usize = MAX_MEBIBYTES << 20;
/// The deepest CRD schemas have about 40 levels.
const MAX_DEPTH: usize = 100;
/// kubectl writes no aliases, and people write a few.
const MAX_VALUES_FROM_ALIASES: usize = 1_000_000;
const MAX_BYTES_FROM_ALIASES: usize = 16 << 20;

const DUMP_AGAIN: &str = "Dump it again with `kubectl get -o yaml`";

/// Why a text is not a dump.
#[derive(Debug, thiserror::Error)]
enum ParseError {
    #[error("it is empty, as when the command that wrote it failed")]
    Empty,
    #[error("it is cut short or is not valid JSON: {0}")]
    Json(#[source] serde_json::Error),
    #[error("it is cut short, past a limit or not valid YAML: {0}")]
    Yaml(String),
    #[error("document {0} {1}")]
    Document(usize, #[source] DocumentError),
}

/// The objects in a file, a folder or standard input. An older file takes `saved_at` back.
pub(super) fn objects_in(path: &Path, saved_at: &mut Timestamp) -> Result<Vec<Packed>, Error> {
    if path == Path::new("-") {
        return read(path, Ok(io::stdin().lock()));
    }
    if !path.is_dir() {
        return read(path, open(path, saved_at));
    }
    let is_visible =
        |it: &DirEntry| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".");
    let mut objects = Vec::new();
    let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
    for entry in walk.into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|cause| refusal(path, format!("{cause}. Check the path")))?;
        let extension = entry.path().extension().unwrap_or_default();
        let is_dump = ["yaml", "yml", "json"].map(|it| extension.eq_ignore_ascii_case(it));
        if entry.file_type().is_file() && is_dump.contains(&true) {
            objects.extend(read(entry.path(), open(entry.path(), saved_at))?);
        }
    }
    Ok(objects)
}

fn open(path: &Path, saved_at: &mut Timestamp) -> io::Result<File> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    // A pipe, as from `<(kubectl get …)`, is as new as standard input.
    if metadata.is_file() {
        let modified = Timestamp::try_from(metadata.modified()?).map_err(io::Error::other)?;
        *saved_at = modified.min(*saved_at);
    }
    Ok(file)
}

pub(super) fn label(path: &Path) -> String {
    match path == Path::new("-") {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    }
}

fn refusal(path: &Path, cause: String) -> Error {
    let path = label(path);
    Error::Manifests { path, cause }
}

fn read(path: &Path, input: io::Result<impl Read>) -> Result<Vec<Packed>, Error> {
    let mut bytes = Vec::new();
    input
        .and_then(|input| input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| refusal(path, format!("{cause}. Check the path")))?;
    if bytes.len() > MAX_BYTES {
        let cause =
            format!("it is larger than {MAX_MEBIBYTES} MiB. Dump each kind to its own file");
        return Err(refusal(path, cause));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    parse(&text).map_err(|cause| refusal(path, format!("{cause}. {DUMP_AGAIN}")))
}

fn parse(text: &str) -> Result<Vec<Packed>, ParseError> {
    let documents: Vec<_> = documents(text)?.into_iter().flatten().collect();
    if documents.is_empty() {
        return Err(ParseError::Empty);
    }
    let mut objects = Vec::new();
    for (number, Contents(document)) in (1..).zip(documents) {
        objects.extend(document.map_err(|flaw| ParseError::Document(number, flaw))?);
    }
    Ok(objects)
}

/// JSON documents that follow each other are not YAML, so JSON is tried first.
fn documents(text: &str) -> Result<Vec<Option<Contents>>, ParseError> {
    let json = serde_json::Deserializer::from_str(text).into_iter();
    json.collect::<Result<_, _>>().or_else(|json_error| {
        serde_saphyr::from_multiple_with_options(text, yaml_options(text.len())).map_err(
            |yaml_error| match text.trim_start().starts_with(['{', '[']) {
                true => ParseError::Json(json_error),
                false => ParseError::Yaml(without_quotes(&yaml_error)),
            },
        )
    })
}

/// The parser's own messages quote keys, tags and values, and a dump may hold Secrets.
fn without_quotes(error: &serde_saphyr::Error) -> String {
    use serde_saphyr::Error::{AliasReplayLimitExceeded, Budget, DuplicateMappingKey};
    let what = match error.original_error() {
        AliasReplayLimitExceeded { .. } | Budget { .. } => "too much nesting or too many aliases",
        DuplicateMappingKey { .. } => "a key that is given twice",
        _ => "a mistake",
    };
    let place = error.location();
    let place = place.map(|it| format!(" at line {}, column {}", it.line(), it.column()));
    format!("{what}{}", place.unwrap_or_default())
}

fn yaml_options(length: usize) -> serde_saphyr::Options {
    let mut options = serde_saphyr::options! {
        // These count for the whole file, with what its aliases repeat. Without those, it has at most
        // about a value for each byte.
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_documents: MAX_BYTES,
            max_events: 2 * MAX_BYTES,
            max_nodes: length + MAX_VALUES_FROM_ALIASES,
            max_total_scalar_bytes: length + MAX_BYTES_FROM_ALIASES,
            enforce_alias_anchor_ratio: false,
        },
        strict_booleans: true,
        with_snippet: false,
    };
    // This counts for each document.
    options.alias_limits.max_total_replayed_events = MAX_VALUES_FROM_ALIASES;
    options
}
