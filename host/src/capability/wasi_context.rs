//! What a plugin gets from WASI itself: arguments, variables, streams, clocks and random numbers, but no socket.

use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::{HostState, PluginKind, env, pipes};

impl WasiView for HostState {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(|| {
            let (call, mut wasi) = (&self.call, WasiCtx::builder());
            wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
            wasi.max_random_size(call.max_transfer() as u64);
            wasi.initial_cwd(call.environment.cwd.to_string_lossy()).arg(&*call.hook.name).args(&call.hook.args);
            wasi.envs(&env::variables(call, self.kind));
            wasi.stdout(self.pipes.stdout.clone()).stderr(self.pipes.stderr.clone());
            if self.kind == PluginKind::PlainProgram {
                wasi.stdin(pipes::input_of(&call.event));
            }
            wasi.build()
        });
        WasiCtxView { ctx, table: &mut self.table }
    }
}
