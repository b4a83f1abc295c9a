// The static Linux binaries: musl's allocator has one lock, which all threads would queue for.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
fn main() -> std::process::ExitCode {
    covkeeper::run()
}
