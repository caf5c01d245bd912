use bytes::Bytes;
use http::{HeaderValue, StatusCode};
use jiff::Timestamp;
use quick_xml::escape::escape;
use serde_json::{Value, json};

use super::{Failure, Protocol, cbor};

const REQUEST_ID: &str = "00000000-0000-4000-8000-000000000000";

#[derive(Clone)]
pub(crate) enum Reply {
    /// A tree with the service's wire names, written as XML or JSON. Nulls are left out.
    Document(Value),
    /// A success on the wire that reports a failure inside, as EC2's batch calls do.
    Partial(Value, Failure),
    /// A tree as Route 53 writes it: with no wrapper, and a list's items named after the list.
    Rest(Value),
    /// The same as S3 writes it, under a root of its own.
    Rooted(&'static str, Value),
    Object {
        etag: String,
        body: Bytes,
    },
}

pub(crate) type Outcome = Result<Reply, Failure>;

pub(crate) fn reply(document: Value) -> Outcome {
    Ok(Reply::Document(document))
}

/// A success with nothing to say.
pub(crate) fn done() -> Outcome {
    reply(json!({}))
}

/// A time as the XML protocols write it.
pub(crate) fn iso(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// A time as the JSON protocols write it.
pub(crate) fn epoch_seconds(time: Timestamp) -> f64 {
    time.as_millisecond() as f64 / 1000.0
}

pub(crate) fn encode(
    protocol: Protocol,
    action: &str,
    outcome: Outcome,
    now: Timestamp,
) -> http::Response<Bytes> {
    let content_type = match protocol {
        Protocol::Json => "application/x-amz-json-1.1",
        Protocol::Cbor => "application/cbor",
        Protocol::RestJson => "application/json",
        Protocol::Ec2 | Protocol::Query | Protocol::RestXml => "text/xml",
    };
    let mut headers = vec![
        ("content-type", content_type.to_owned()),
        ("x-amzn-requestid", REQUEST_ID.to_owned()),
        (
            "date",
            now.strftime("%a, %d %b %Y %H:%M:%S GMT").to_string(),
        ),
    ];
    if protocol == Protocol::Cbor {
        headers.push(("smithy-protocol", "rpc-v2-cbor".to_owned()));
    }
    let (status, body) = match outcome {
        Ok(Reply::Document(document) | Reply::Partial(document, _)) => {
            (200, success(protocol, action, document).into())
        }
        Ok(Reply::Rest(document)) => (200, xml(&format!("{action}Response"), &document, "").into()),
        Ok(Reply::Rooted(root, document)) => (200, xml(root, &document, "").into()),
        Ok(Reply::Object { etag, body }) => {
            headers.push(("etag", etag));
            (200, body)
        }
        Err(failure) => {
            headers.push(("x-amzn-errortype", failure.code.clone()));
            headers.extend(
                failure
                    .bucket_region
                    .clone()
                    .map(|region| ("x-amz-bucket-region", region)),
            );
            (failure.status, error(protocol, &failure).into())
        }
    };
    headers.push(("content-length", body.len().to_string()));
    let mut response = http::Response::new(body);
    *response.status_mut() =
        StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    for (name, value) in headers {
        if let Ok(value) = HeaderValue::try_from(value) {
            response.headers_mut().insert(name, value);
        }
    }
    response
}

fn success(protocol: Protocol, action: &str, mut document: Value) -> Vec<u8> {
    let root = format!("{action}Response");
    let text = match protocol {
        Protocol::Cbor => return cbor::write(&document),
        Protocol::Json | Protocol::RestJson => {
            drop_nulls(&mut document);
            document.to_string()
        }
        Protocol::Ec2 => {
            if document == json!({}) {
                document["return"] = true.into();
            }
            document["requestId"] = REQUEST_ID.into();
            xml(&root, &document, "item")
        }
        Protocol::Query | Protocol::RestXml => {
            let mut wrapped = json!({"ResponseMetadata": {"RequestId": REQUEST_ID}});
            wrapped[format!("{action}Result")] = document;
            xml(&root, &wrapped, "member")
        }
    };
    text.into_bytes()
}

fn error(protocol: Protocol, failure: &Failure) -> Vec<u8> {
    let detail = json!({"Code": failure.code, "Message": failure.message});
    let typed = json!({"__type": failure.code, "message": failure.message});
    let text = match protocol {
        Protocol::Cbor => return cbor::write(&typed),
        Protocol::Ec2 => xml(
            "Response",
            &json!({"Errors": {"Error": detail}, "RequestID": REQUEST_ID}),
            "",
        ),
        Protocol::Query => xml(
            "ErrorResponse",
            &json!({"Error": detail, "RequestId": REQUEST_ID}),
            "",
        ),
        Protocol::RestXml => xml("Error", &detail, ""),
        Protocol::Json | Protocol::RestJson => typed.to_string(),
    };
    text.into_bytes()
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

fn xml(root: &str, document: &Value, item: &str) -> String {
    let mut out = String::new();
    write_element(&mut out, root, document, item);
    out
}

fn write_element(out: &mut String, name: &str, value: &Value, item: &str) {
    if value.is_null() {
        return;
    }
    // A few of EC2's lists have their own name for an item, which is given as `name[]`.
    if let (Some(name), Value::Array(items)) = (name.strip_suffix("[]"), value) {
        return items
            .iter()
            .for_each(|each| write_element(out, name, each, item));
    }
    out.extend(["<", name, ">"]);
    match value {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, field)| write_element(out, key, field, item)),
        Value::Array(items) => {
            let singular = name.strip_suffix('s').filter(|_| item.is_empty());
            for each in items {
                write_element(out, singular.unwrap_or(item), each, item);
            }
        }
        Value::String(text) => out.push_str(&escape(text.as_str())),
        other => out.push_str(&other.to_string()),
    }
    out.extend(["</", name, ">"]);
}
