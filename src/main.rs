//! The unmoor command.

fn main() {}
