fn main() -> std::process::ExitCode {
    hookcell::cli::main()
}
