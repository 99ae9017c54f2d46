//! Small servers on loopback and on Unix sockets, which last until the test program ends.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use tempfile::TempDir;

pub struct HttpServer {
    pub port: u16,
    requests: Arc<Mutex<Vec<String>>>,
}

impl HttpServer {
    /// `answer` gets each whole request as text.
    pub fn start(answer: impl Fn(&str, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self::behind(|stream| stream, answer)
    }

    /// The same, with a layer such as TLS around each connection.
    pub fn behind<S: Read + Write + Send + 'static>(
        layer: impl Fn(TcpStream) -> S + Send + 'static,
        answer: impl Fn(&str, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), requests: Arc::default() };
        let shared = Arc::new((server.requests.clone(), answer));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(layer) {
                let shared = shared.clone();
                thread::spawn(move || {
                    let (request, (requests, answer)) = (read_request(&mut stream)?, &*shared);
                    requests.lock().unwrap().push(request.clone());
                    answer(&request, &mut stream).and_then(|()| stream.flush())
                });
            }
        });
        server
    }

    /// The same over TLS, with a certificate and its key from PEM files.
    pub fn with_tls(
        certificate: &Path,
        key: &Path,
        answer: impl Fn(&str, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let chain = vec![CertificateDer::from_pem_file(certificate).unwrap()];
        hookcell::platform::prepare_network();
        let provider = CryptoProvider::get_default().unwrap().clone();
        let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let config = builder.with_no_client_auth().with_single_cert(chain, PrivateKeyDer::from_pem_file(key).unwrap());
        let config = Arc::new(config.unwrap());
        Self::behind(move |stream| StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream), answer)
    }

    pub fn saying(body: &'static str) -> Self {
        Self::start(move |_, stream| respond(stream, "200 OK", body))
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// `status` may go on with header lines.
pub fn respond(stream: &mut dyn Write, status: &str, body: &str) -> io::Result<()> {
    write!(stream, "HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}", body.len())
}

/// Writes until the other side has gone.
pub fn flood(stream: &mut dyn Write) -> io::Result<()> {
    io::copy(&mut io::repeat(b'x'), stream).map(drop)
}

pub fn hang() -> io::Result<()> {
    loop {
        thread::park();
    }
}

fn read_request(stream: impl Read) -> io::Result<String> {
    let (mut reader, mut request) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut request)? > "\r\n".len() {}
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut request)?;
    Ok(request)
}

pub struct SocketServer {
    pub path: PathBuf,
    /// Not in a world's folder, as a socket's path has to be short.
    _folder: TempDir,
}

impl SocketServer {
    pub fn start(answer: impl Fn(&mut UnixStream) -> io::Result<()> + Send + 'static) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("socket");
        let listener = UnixListener::bind(&path).unwrap();
        thread::spawn(move || listener.incoming().flatten().for_each(|mut stream| drop(answer(&mut stream))));
        Self { path, _folder: folder }
    }

    /// The line that grants it under the name `ui`.
    pub fn grant(&self) -> String {
        format!("grant.socket.ui = '{}'", self.path.display())
    }
}
