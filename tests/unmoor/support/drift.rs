//! Files that are generated from the code and must not drift from it.

use std::fs;

use super::tools::in_repository;

/// Fails unless the file has this content. With `UPDATE_GENERATED` set, it is written first.
#[track_caller]
pub fn assert_current(path: &str, expected: &str) {
    let file = in_repository(path);
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(&file, expected).unwrap();
    }
    let is_current = fs::read_to_string(file).is_ok_and(|found| found == expected);
    assert!(
        is_current,
        "{path} is stale: run UPDATE_GENERATED=1 scripts/test"
    );
}
