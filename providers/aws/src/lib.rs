//! Reads and changes AWS for unmoor.
