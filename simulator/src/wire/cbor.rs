//! CBOR, which CloudWatch speaks, to and from the trees that the other protocols use.

use std::convert::Infallible;

use minicbor::data::{Tag, Type};
use minicbor::{Decoder, Encoder, decode, encode};
use serde_json::{Value, json};

/// Deeper than any request, and shallow enough for the stack.
const MAX_DEPTH: usize = 16;
/// The key of the one field by which a tree marks a time.
const TIME: &str = "$seconds";
const EPOCH_TAG: u64 = 1;

/// A time in a reply.
pub(crate) fn cbor_time(seconds: i64) -> Value {
    json!({TIME: seconds})
}

/// A request as a tree, in which a time is a number of seconds.
pub(super) fn read(body: &[u8]) -> Result<Value, decode::Error> {
    read_item(&mut Decoder::new(body), MAX_DEPTH)
}

fn read_item(input: &mut Decoder, depth: usize) -> Result<Value, decode::Error> {
    let too_deep = || decode::Error::message("it is nested too deeply");
    let depth = depth.checked_sub(1).ok_or_else(too_deep)?;
    Ok(match input.datatype()? {
        Type::Null => input.skip().map(|()| Value::Null)?,
        Type::Bool => input.bool()?.into(),
        Type::String => input.str()?.into(),
        Type::F16 | Type::F32 | Type::F64 => input.f64()?.into(),
        Type::Tag => input.tag().and_then(|_| read_item(input, depth))?,
        Type::Array | Type::ArrayIndef => {
            let (mut left, mut items) = (input.array()?, Vec::new());
            while has_more(input, &mut left)? {
                items.push(read_item(input, depth)?);
            }
            items.into()
        }
        Type::Map | Type::MapIndef => {
            let (mut left, mut fields) = (input.map()?, serde_json::Map::new());
            while has_more(input, &mut left)? {
                fields.insert(input.str()?.to_owned(), read_item(input, depth)?);
            }
            fields.into()
        }
        _ => input.i64()?.into(),
    })
}

/// Counts an item off a list or map. One of no stated length ends with a byte of its own.
fn has_more(input: &mut Decoder, left: &mut Option<u64>) -> Result<bool, decode::Error> {
    match left {
        Some(0) => return Ok(false),
        Some(count) => *count -= 1,
        None if input.datatype()? == Type::Break => {
            input.set_position(input.position() + 1);
            return Ok(false);
        }
        None => {}
    }
    Ok(true)
}

pub(super) fn write(document: &Value) -> Vec<u8> {
    let mut output = Encoder::new(Vec::new());
    // Writing to memory cannot fail.
    _ = write_item(&mut output, document);
    output.into_writer()
}

fn write_item(out: &mut Encoder<Vec<u8>>, value: &Value) -> Result<(), encode::Error<Infallible>> {
    match value {
        Value::Null => out.null()?.ok(),
        Value::Bool(flag) => out.bool(*flag)?.ok(),
        Value::String(text) => out.str(text)?.ok(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => out.i64(whole)?.ok(),
            None => out.f64(number.as_f64().unwrap_or_default())?.ok(),
        },
        Value::Array(items) => {
            out.array(items.len() as u64)?;
            items.iter().try_for_each(|item| write_item(out, item))
        }
        Value::Object(fields) if fields.contains_key(TIME) => {
            write_item(out.tag(Tag::new(EPOCH_TAG))?, &value[TIME])
        }
        Value::Object(fields) => {
            out.begin_map()?;
            for (key, field) in fields.iter().filter(|(_, field)| !field.is_null()) {
                write_item(out.str(key)?, field)?;
            }
            out.end()?.ok()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_comes_back_as_it_was_written_and_a_broken_one_is_refused() {
        let written = write(&json!({"At": cbor_time(60), "List": [1, 0.5, "a", true], "No": null}));
        let expected = json!({"At": 60, "List": [1, 0.5, "a", true]});
        assert_eq!(read(&written).unwrap(), expected);
        assert!((0..written.len()).all(|length| read(&written[..length]).is_err()));
        assert!(read(&[0x81; 100_000]).is_err());
    }
}
