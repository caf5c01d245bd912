//! A strict AWS over HTTP, for unmoor's demo, tests and benchmarks.
