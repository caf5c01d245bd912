//! The model, judge and planner of unmoor, free of I/O.
