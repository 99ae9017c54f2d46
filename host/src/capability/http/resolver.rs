//! Keeps a granted name from leading into this machine or its network: whoever owns a name chooses its address.

use std::net::IpAddr;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

/// Resolves this name to public addresses only. Any other name is a proxy's, and may be anywhere.
pub struct PublicOnly(pub String);

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        let name = name.as_str().to_string();
        let is_checked = name == self.0;
        Box::pin(async move {
            let addresses: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            let is_expected = |ip: IpAddr| is_public(ip) || ip.is_loopback() && is_localhost(&name);
            match addresses.iter().find(|address| is_checked && !is_expected(address.ip())) {
                Some(address) => Err(format!(
                    "{name} leads to the private address {}; if that is meant, grant {{ url = \"…\", private = true }}",
                    address.ip()
                )
                .into()),
                None => Ok(Box::new(addresses.into_iter()) as Addrs),
            }
        })
    }
}

pub fn is_this_machine(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => is_localhost(name),
        Host::Ipv4(ip) => ip.is_loopback(),
        Host::Ipv6(ip) => ip.is_loopback(),
    })
}

fn is_localhost(name: &str) -> bool {
    name.rsplit('.').next() == Some("localhost")
}

fn is_public(ip: IpAddr) -> bool {
    match ip.to_canonical() {
        IpAddr::V4(ip) => {
            let is_reserved = matches!(ip.octets(), [0 | 224.., ..] | [100, 64..=127, ..]);
            !(ip.is_loopback() || ip.is_private() || ip.is_link_local() || is_reserved)
        }
        // Global unicast is 2000::/3.
        IpAddr::V6(ip) => ip.segments()[0] >> 13 == 1,
    }
}
