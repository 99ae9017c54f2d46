#![cfg_attr(target_env = "gnu", no_main)]

/// glibc gives Rust the arguments by itself, so there the runtime's own start-up can be left out.
#[cfg(target_env = "gnu")]
#[unsafe(no_mangle)]
extern "C" fn main() -> ! {
    hookcell::platform::start::prepare_process();
    let ended = std::panic::catch_unwind(hookcell::cli::main);
    std::process::exit(ended.map_or(101, |code| i32::from(code != std::process::ExitCode::SUCCESS)))
}

#[cfg(not(target_env = "gnu"))]
fn main() -> std::process::ExitCode {
    hookcell::cli::main()
}
