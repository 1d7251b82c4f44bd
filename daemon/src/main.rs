fn main() -> std::process::ExitCode {
    mutrig::cli::main()
}
