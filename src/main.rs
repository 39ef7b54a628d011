fn main() -> std::process::ExitCode {
    resect::cli::main()
}
