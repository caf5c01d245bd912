//! The ledger as one JSON document: the form of a file, an S3 object and an export.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, BufReader, Cursor, Read, Seek, Write};

use serde::{Deserialize, Serialize};
use thiserror::Error;
use unmoor_core::ledger::{Header, StackRecord, UnknownFormat};
use unmoor_core::{Ledger, StackId};

/// The largest document that is read. One of 20,000 owners is about 25 MiB.
pub const MAX_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document<'a> {
    format: u32,
    header: Cow<'a, Header>,
    stacks: Cow<'a, BTreeMap<StackId, StackRecord>>,
}

/// The one field that every format has.
#[derive(Deserialize)]
pub(crate) struct Versioned {
    pub format: u32,
}

/// Why a document cannot be opened.
#[derive(Debug, Error)]
pub enum Problem {
    /// It is not a ledger, or a damaged one.
    #[error(
        "is damaged ({0}) and was left as it is; restore it from a copy, or move it away to start \
         anew without its proofs, keeps and holds"
    )]
    Damaged(#[from] serde_json::Error),
    /// Its format is not one that this release knows.
    #[error(transparent)]
    Format(#[from] UnknownFormat),
    /// It is larger than [`MAX_BYTES`].
    #[error("is larger than {} MiB; check that this is the right file", MAX_BYTES >> 20)]
    TooLarge,
}

/// Opens a document.
pub fn decode(bytes: &[u8]) -> Result<Ledger, Problem> {
    read(Cursor::new(bytes))
}

/// Opens a document without holding its text in memory.
pub(super) fn read(source: impl Read + Seek) -> Result<Ledger, Problem> {
    let mut source = source.take(MAX_BYTES);
    match serde_json::from_reader::<_, Document>(BufReader::new(&mut source)) {
        Ok(document) => {
            Ledger::check_format(document.format.into())?;
            let mut ledger = Ledger {
                header: document.header.into_owned(),
                stacks: document.stacks.into_owned(),
                ..Ledger::default()
            };
            ledger.migrate();
            Ok(ledger)
        }
        Err(damage) => {
            let again = source.rewind().ok().map(|()| BufReader::new(source));
            let version = again.and_then(|it| serde_json::from_reader::<_, Versioned>(it).ok());
            version.map_or(Ok(()), |it| Ledger::check_format(it.format.into()))?;
            Err(Problem::Damaged(damage))
        }
    }
}

/// The document of a ledger.
pub fn encode(ledger: &Ledger) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(ledger, &mut bytes).expect("every key in a ledger is a string");
    bytes
}

pub(super) fn write(ledger: &Ledger, mut out: impl Write) -> io::Result<()> {
    let document = Document {
        format: Ledger::FORMAT,
        header: Cow::Borrowed(&ledger.header),
        stacks: Cow::Borrowed(&ledger.stacks),
    };
    serde_json::to_writer(&mut out, &document)?;
    writeln!(out)?;
    out.flush()
}
