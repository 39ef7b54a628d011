//! The `resect` program.

fn main() -> std::process::ExitCode {
    resect::cli::main()
}
