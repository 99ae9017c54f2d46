//! The `socket` grant: named Unix sockets, one request and one reply.

use std::path::Path;

use anyhow::{Context, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

use super::bindings::hookcell::plugin::socket;
use super::{Error, HostState, failed, process};
use crate::model::{Refused, paths};
use crate::store::files::real_path;

impl socket::Host for HostState {
    async fn call(&mut self, name: String, request: Vec<u8>) -> Result<Vec<u8>, Error> {
        let target = format!("the socket `{name}`");
        let Some(written) = self.call.hook.grants.socket.get(&name) else {
            return Err(self.lacks_grant(Refused::Socket, target, &format!("socket.{name} = \"PATH\"")));
        };
        let root = &self.call.environment.root;
        let path = paths::normal(&paths::absolute(written, root, &self.call.environment.folders.home));
        // A cloned repository can make any of its paths a link to, say, Docker's socket.
        if path.starts_with(root) && !real_path(&path).starts_with(real_path(root)) {
            return Err(self.refuse(Refused::Socket, target, "its path is a link that leads out of the project"));
        }
        let act = || format!("send {} bytes to {}", request.len(), path.display());
        if let Some(result) = self.intercept(act, |stand_in| stand_in.call(&name, &request)) {
            return result;
        }
        let reply = exchange(&path, &request, self.call.budget.output).await;
        reply.with_context(|| format!("no reply from {}", path.display())).map_err(failed)
    }
}

/// The end of the request is the end of our stream, and the end of the reply is the end of theirs.
async fn exchange(path: &Path, request: &[u8], max_reply: usize) -> Result<Vec<u8>> {
    let mut stream = UnixStream::connect(path).await?;
    let (reader, mut writer) = stream.split();
    let mut reply = Vec::new();
    let send = async {
        let sent = writer.write_all(request).await;
        // This fails only if the server has gone, which reading shows.
        let _ = writer.shutdown().await;
        Ok(sent)
    };
    let receive = async {
        let received = reader.take((max_reply as u64).saturating_add(1)).read_to_end(&mut reply).await;
        process::check_size(reply.len(), max_reply).map(|()| received)
    };
    let (sent, received) = tokio::try_join!(send, receive)?;
    // A server that answers without reading all of the request breaks the connection, and that is no failure.
    if reply.is_empty() {
        sent.and(received)?;
    }
    Ok(reply)
}
