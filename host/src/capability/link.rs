//! Links only the interfaces that a plugin imports: linking all of WASI would be a tenth of a call's cost.

use wasmtime::component::{self, Component, HasData, HasSelf, InstancePre, ResourceTable};
use wasmtime::{Engine, Result};
use wasmtime_wasi::cli::{WasiCli, WasiCliView};
use wasmtime_wasi::clocks::{WasiClocks, WasiClocksView};
use wasmtime_wasi::p2::bindings::sync::filesystem;
use wasmtime_wasi::p2::bindings::{cli, clocks, io, random, sockets};
use wasmtime_wasi::random::{WasiRandom, WasiRandomView};
use wasmtime_wasi::sockets::{WasiSockets, WasiSocketsView};

use super::HostState;
use super::bindings::hookcell::plugin;

struct Table;

impl HasData for Table {
    type Data<'a> = &'a mut ResourceTable;
}

/// Offers every interface to every plugin. What a call may do is decided when it is made.
pub struct Linker<T: 'static> {
    linker: component::Linker<T>,
    linked: Vec<String>,
}

impl<T: AsMut<HostState> + Send + 'static> Linker<T> {
    pub fn new(engine: &Engine) -> Self {
        Self { linker: component::Linker::new(engine), linked: Vec::new() }
    }

    pub fn link(&mut self, component: &Component) -> Result<InstancePre<T>> {
        for (import, _) in component.component_type().imports(component.engine()) {
            // Wasmtime checks the version afterwards.
            let interface = import.split('@').next().unwrap_or(import);
            if !self.linked.iter().any(|linked| linked == interface) {
                add(&mut self.linker, interface)?;
                self.linked.push(interface.into());
            }
        }
        self.linker.instantiate_pre(component)
    }
}

fn add<T: AsMut<HostState> + Send + 'static>(linker: &mut component::Linker<T>, interface: &str) -> Result<()> {
    macro_rules! interfaces {
        ($($data:ty, $get:expr => { $($name:literal => $($module:ident)::+ $(($options:expr))?,)* })*) => {
            match interface {
                $($($name => $($module)::+::add_to_linker::<T, $data>(linker, $($options,)? $get),)*)*
                _ => Ok(()),
            }
        };
    }
    interfaces! {
        HasSelf<HostState>, T::as_mut => {
            "hookcell:plugin/codec" => plugin::codec,
            "hookcell:plugin/context" => plugin::context,
            "hookcell:plugin/effects" => plugin::effects,
            "hookcell:plugin/env" => plugin::env,
            "hookcell:plugin/event" => plugin::event,
            "hookcell:plugin/exec" => plugin::exec,
            "hookcell:plugin/http" => plugin::http,
            "hookcell:plugin/notify" => plugin::notify,
            "hookcell:plugin/posix" => plugin::posix,
            "hookcell:plugin/program" => plugin::program,
            "hookcell:plugin/socket" => plugin::socket,
            "hookcell:plugin/transcript" => plugin::transcript,
            "hookcell:plugin/types" => plugin::types,
            "wasi:cli/exit" => cli::exit,
            "wasi:filesystem/preopens" => filesystem::preopens,
            "wasi:filesystem/types" => filesystem::types,
        }
        Table, |state| &mut state.as_mut().table => {
            "wasi:io/error" => io::error,
            "wasi:io/poll" => io::poll,
            "wasi:io/streams" => io::streams,
        }
        WasiCli, |state| state.as_mut().cli() => {
            "wasi:cli/environment" => cli::environment,
            "wasi:cli/stderr" => cli::stderr,
            "wasi:cli/stdin" => cli::stdin,
            "wasi:cli/stdout" => cli::stdout,
            "wasi:cli/terminal-input" => cli::terminal_input,
            "wasi:cli/terminal-output" => cli::terminal_output,
            "wasi:cli/terminal-stderr" => cli::terminal_stderr,
            "wasi:cli/terminal-stdin" => cli::terminal_stdin,
            "wasi:cli/terminal-stdout" => cli::terminal_stdout,
        }
        WasiClocks, |state| state.as_mut().clocks() => {
            "wasi:clocks/monotonic-clock" => clocks::monotonic_clock,
            "wasi:clocks/wall-clock" => clocks::wall_clock,
        }
        WasiRandom, |state| state.as_mut().random() => {
            "wasi:random/insecure" => random::insecure,
            "wasi:random/insecure-seed" => random::insecure_seed,
            "wasi:random/random" => random::random,
        }
        // Language runtimes import these unused. The WASI context refuses every socket.
        WasiSockets, |state| state.as_mut().sockets() => {
            "wasi:sockets/instance-network" => sockets::instance_network,
            "wasi:sockets/ip-name-lookup" => sockets::ip_name_lookup,
            "wasi:sockets/network" => sockets::network(&Default::default()),
            "wasi:sockets/tcp" => sockets::tcp,
            "wasi:sockets/tcp-create-socket" => sockets::tcp_create_socket,
            "wasi:sockets/udp" => sockets::udp,
            "wasi:sockets/udp-create-socket" => sockets::udp_create_socket,
        }
    }
}
