//! The unmoor command.

use std::process::ExitCode;

/// A pass over a fleet makes tens of millions of small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // Each stage of a pass frees what the next would otherwise add to the peak.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    unmoor::cli::run().into()
}
