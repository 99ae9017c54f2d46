#![cfg_attr(target_env = "gnu", no_main)]

/// glibc gives Rust the arguments by itself, so there the runtime's own start-up can be left out.
#[cfg(target_env = "gnu")]
#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    hookcell::platform::start::prepare_process();
    std::process::exit(i32::from(hookcell::cli::main() != std::process::ExitCode::SUCCESS))
}

#[cfg(not(target_env = "gnu"))]
fn main() -> std::process::ExitCode {
    hookcell::cli::main()
}
