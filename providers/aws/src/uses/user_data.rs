//! What a machine's start-up script names, also in the parts that cloud-init takes encoded.

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;

use super::environment;
use super::reference::Spelling;

/// EC2 takes 16 KiB, which cannot expand to more than 17 MiB unless it is compressed twice.
const MAX_EXPANDED_BYTES: u64 = 32 << 20;
/// A shorter word is too short for an id, and is mostly no Base64 at all.
const SHORTEST_PART: usize = 24;

pub(super) fn named_in(encoded: Option<&str>) -> Vec<Spelling> {
    let (encoded, mut budget) = (encoded.unwrap_or_default(), MAX_EXPANDED_BYTES);
    let script = decode(encoded, &mut budget);
    let mut named = Vec::from_iter(environment::named_nearby(&script));
    for part in encoded_parts(&script) {
        named.extend(environment::named_nearby(&decode(&part, &mut budget)));
    }
    named
}

fn decode(encoded: &str, budget: &mut u64) -> String {
    let bytes = BASE64_STANDARD.decode(encoded);
    let bytes = bytes.unwrap_or_else(|_| encoded.into());
    let mut expanded = Vec::new();
    let is_compressed = (GzDecoder::new(&*bytes).take(*budget))
        .read_to_end(&mut expanded)
        .is_ok();
    *budget -= expanded.len() as u64;
    String::from_utf8_lossy(if is_compressed { &expanded } else { &bytes }).into_owned()
}

/// Each run of Base64, as in `write_files` or a MIME part. It may be wrapped over several lines.
fn encoded_parts(script: &str) -> Vec<String> {
    let (mut parts, mut is_open) = (Vec::<String>::new(), false);
    for word in script
        .split(|c: char| c.is_whitespace() || "\"'".contains(c))
        .filter(|it| !it.is_empty())
    {
        let is_encoded = BASE64_STANDARD.decode(word).is_ok();
        let is_long = is_encoded && word.len() >= SHORTEST_PART;
        match parts.last_mut().filter(|_| is_open && is_encoded) {
            Some(part) => part.push_str(word),
            None => parts.extend(is_long.then(|| word.to_owned())),
        }
        is_open = is_long && !word.ends_with('=');
    }
    parts
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::GzEncoder;
    use unmoor_kinds::BUCKET;

    use super::*;

    #[test]
    fn a_script_is_read_compressed_or_not_and_also_as_a_file_in_another() {
        let script = b"#!/bin/sh\naws s3 cp s3://boot/app.tgz /opt\n";
        let mut packed = Vec::new();
        let mut encoder = GzEncoder::new(&script[..], Compression::default());
        encoder.read_to_end(&mut packed).unwrap();
        for bytes in [&script[..], &packed] {
            let plain = BASE64_STANDARD.encode(bytes);
            let (start, end) = plain.split_at(36);
            let files = [format!("\"{plain}\""), format!("|\n    {start}\n    {end}")];
            let files =
                files.map(|it| format!("write_files:\n- content: {it}\n  path: /boot.sh\n"));
            for encoded in files
                .map(|it| BASE64_STANDARD.encode(it))
                .iter()
                .chain([&plain])
            {
                let named = named_in(Some(encoded));
                assert!(named.contains(&Spelling::name(BUCKET, "boot")), "{encoded}");
            }
        }
    }
}
