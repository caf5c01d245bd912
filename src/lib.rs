//! The unmoor command.
