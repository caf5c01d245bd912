//! The files that flags name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Reads a file of at most `limit_mib` MiB as text: UTF-8, or UTF-16 with a byte order mark.
pub fn read_text(path: &Path, limit_mib: u64) -> io::Result<String> {
    let limit = limit_mib << 20;
    let mut bytes = Vec::new();
    if File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!(
            "it is larger than {limit_mib} MiB"
        )));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
