// Large reports and policies load faster with it, and musl's own allocator has a single lock.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    covkeeper::run()
}
