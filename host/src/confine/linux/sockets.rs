//! Decides connections.
//!
//! An address lies in the requester's memory, where another thread can change it after the check. So the requester never
//! holds a Unix socket that could still be aimed: it is given a decoy that is connected already, and the supervisor
//! swaps in a real one that it has connected or bound itself. Without the network, no `connect` goes on at all.

use std::ffi::OsStr;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{AF_INET, AF_INET6, AF_NETLINK, AF_UNIX, SOCK_DGRAM, SOCK_STREAM};
use rustix::fs::{FileType, Mode, OFlags, fstat, openat};
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::broker::{Broker, Server};
use super::listener::Response;
use super::outcome::Outcome;
use super::procfs::own_path;
use super::requester::Requester;
use super::resolve::Last;
use super::target::{FileId, Found, NameInFolder};
use crate::confine::lack::Lack;
use crate::confine::rules::Effect;

/// The part of a socket's type that is not flags.
const TYPE_MASK: i32 = 0xF;
const MAX_ADDRESS_BYTES: usize = 128;

enum Address {
    /// `@` and the name, for an abstract one.
    Unix(PathBuf),
    Internet(SocketAddr),
    Other,
}

impl Broker<'_> {
    pub(super) fn socket_call(&mut self, requester: &Requester) -> Option<Outcome> {
        Some(match requester.number {
            libc::SYS_socket => self.socket(requester.int(0), requester.int(1), requester.int(2)),
            libc::SYS_socketpair => Err(datagrams().into()),
            libc::SYS_connect => address(requester).and_then(|address| self.connect(requester, address)),
            libc::SYS_bind => address(requester).and_then(|address| self.bind(requester, address)),
            libc::SYS_listen => self.listen(requester),
            _ => return None,
        })
    }

    fn socket(&mut self, family: i32, kind: i32, protocol: i32) -> Outcome {
        match (family, kind & TYPE_MASK, protocol) {
            (AF_UNIX, SOCK_STREAM, _) => {
                let flags = SocketFlags::from_bits_retain((kind & libc::SOCK_NONBLOCK) as u32) | SocketFlags::CLOEXEC;
                let (decoy, _) = net::socketpair(AddressFamily::UNIX, SocketType::STREAM, flags, None)?;
                Ok(Response::File { file: decoy, close_on_exec: kind & libc::SOCK_CLOEXEC != 0 })
            }
            (AF_UNIX, ..) => Err(datagrams().into()),
            // Libraries make one just to see whether they can, and it reaches nothing until it connects or listens.
            (AF_INET | AF_INET6, SOCK_STREAM, 0 | libc::IPPROTO_TCP) => Ok(Response::Proceed),
            (AF_INET | AF_INET6, SOCK_DGRAM, 0 | libc::IPPROTO_UDP) => self.use_network("the network".into()),
            // This only lists the machine's own addresses.
            (AF_NETLINK, _, libc::NETLINK_ROUTE) => Ok(Response::Proceed),
            (AF_INET | AF_INET6, SOCK_STREAM, _) => Err(Errno::PROTONOSUPPORT.into()),
            (AF_NETLINK, ..) => Err(Errno::PROTONOSUPPORT.into()),
            _ => Err(Lack::Forbidden("a socket that is not TCP, UDP or Unix".into()).into()),
        }
    }

    fn use_network(&mut self, what: String) -> Outcome {
        if !self.policy.network {
            return Err(Lack::Network(what).into());
        }
        if !self.policy.is_live {
            self.rehearse(format!("use {what}"));
            return Err(Errno::NETUNREACH.into());
        }
        Ok(Response::Proceed)
    }

    fn connect(&mut self, requester: &Requester, address: Address) -> Outcome {
        let written = match address {
            Address::Unix(written) => written,
            Address::Internet(address) => return self.use_network(format!("the network ({address})")),
            Address::Other if self.policy.reaches_network() => return Ok(Response::Proceed),
            Address::Other => return Err(Errno::AFNOSUPPORT.into()),
        };
        if let Some(name) = written.as_os_str().as_bytes().strip_prefix(b"@") {
            self.check_socket(&written)?;
            let address = SocketAddrUnix::new_abstract_name(name)?;
            return replace(requester, |socket| net::connect(socket, &address));
        }
        let target = self.resolve(requester, libc::AT_FDCWD, &written, Last::Followed)?;
        let found = target.existing()?;
        if found.kind() != FileType::Socket {
            return Err(Errno::CONNREFUSED.into());
        }
        if !self.servers.iter().any(|server| server.file.id() == found.id()) {
            self.check_socket(&target.path)?;
        }
        let address = SocketAddrUnix::new(found.own_path())?;
        replace(requester, |socket| net::connect(socket, &address))
    }

    fn check_socket(&mut self, path: &Path) -> Outcome<()> {
        if self.policy.sockets.effect(path) != Effect::Open {
            return Err(Lack::Socket(path.into()).into());
        }
        if !self.policy.is_live {
            self.rehearse(format!("connect to {}", path.display()));
            return Err(Errno::CONNREFUSED.into());
        }
        Ok(())
    }

    fn bind(&mut self, requester: &Requester, address: Address) -> Outcome {
        // Should the address change now, a decoy gains nothing by a name, and Landlock lets no file be made.
        let Address::Unix(written) = address else { return Ok(Response::Proceed) };
        if written.as_os_str().as_bytes().starts_with(b"@") {
            return Err(Lack::Forbidden("an abstract socket's name".into()).into());
        }
        let target = self.resolve(requester, libc::AT_FDCWD, &written, Last::Entry)?;
        if target.found.is_ok() {
            return Err(Errno::ADDRINUSE.into());
        }
        let checked = self.policy.check_write(target.names());
        let NameInFolder { folder, name } = self.enter("make", &target, checked)?.ok_or(Errno::ROFS)?;
        // The program can ask for the address and pass it on, so that is the real path wherever it is short enough.
        let address =
            SocketAddrUnix::new(&target.path).or_else(|_| SocketAddrUnix::new(own_path(&folder).join(name)))?;
        self.servers.retain(|server| fstat(&server.file.handle).is_ok_and(|file| file.st_nlink > 0));
        replace(requester, |socket| {
            requester.with_umask(|| net::bind(socket, &address))?;
            // One that listens can no longer connect.
            net::listen(socket, libc::SOMAXCONN)?;
            let file = openat(&folder, name, OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty())?;
            self.servers.push(Server { file: Found::new(file)?, socket: FileId::of(&fstat(socket)?) });
            Ok(())
        })
    }

    fn listen(&mut self, requester: &Requester) -> Outcome {
        let socket = self.resolve_descriptor(requester, requester.int(0))?.existing()?.id();
        if self.servers.iter().any(|server| server.socket == socket) {
            return Ok(Response::Done);
        }
        self.use_network("the network (to listen)".into())
    }
}

/// Such a socket can send to any address, which the supervisor would not see.
fn datagrams() -> Lack {
    Lack::Forbidden("a Unix socket that is not a stream".into())
}

/// Puts a new socket, once `prepare` has aimed it, in the place of the one that the call names.
fn replace(requester: &Requester, prepare: impl FnOnce(&OwnedFd) -> Result<(), Errno>) -> Outcome {
    let (number, flags) = (requester.int(0), requester.flags_of(requester.int(0))?);
    // The supervisor must not wait for a server whose queue is full.
    let file =
        net::socket_with(AddressFamily::UNIX, SocketType::STREAM, SocketFlags::CLOEXEC | SocketFlags::NONBLOCK, None)?;
    prepare(&file)?;
    rustix::io::ioctl_fionbio(&file, flags & libc::O_NONBLOCK != 0)?;
    Ok(Response::Replace { number, file, close_on_exec: flags & libc::O_CLOEXEC != 0 })
}

/// The address in the second and third arguments.
fn address(requester: &Requester) -> Outcome<Address> {
    let length = usize::try_from(requester.int(2)).ok().filter(|length| (2..=MAX_ADDRESS_BYTES).contains(length));
    let mut bytes = requester.read(requester.arguments[1], length.ok_or(Errno::INVAL)?)?;
    let family = i32::from(u16::from_ne_bytes([bytes[0], bytes[1]]));
    if family == AF_UNIX {
        let path = match &bytes[2..] {
            [] => b"@".into(),
            [0, name @ ..] => [b"@", name].concat(),
            // A relative path must not be taken for an abstract name.
            [b'@', ..] => [b"./", bytes[2..].split(|&byte| byte == 0).next().unwrap_or_default()].concat(),
            path => path.split(|&byte| byte == 0).next().unwrap_or_default().into(),
        };
        return Ok(Address::Unix(OsStr::from_bytes(&path).into()));
    }
    bytes.resize(MAX_ADDRESS_BYTES, 0);
    let host = match family {
        AF_INET => <[u8; 4]>::try_from(&bytes[4..8]).map(IpAddr::from),
        AF_INET6 => <[u8; 16]>::try_from(&bytes[8..24]).map(IpAddr::from),
        _ => return Ok(Address::Other),
    };
    Ok(Address::Internet(SocketAddr::new(host.or(Err(Errno::INVAL))?, u16::from_be_bytes([bytes[2], bytes[3]]))))
}
