//! The `ekslint` program.

// Parsing allocates for every scalar, on every core.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    ekslint::main()
}
