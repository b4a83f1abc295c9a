fn main() -> std::process::ExitCode {
    covkeeper::run()
}
