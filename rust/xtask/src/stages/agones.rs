//! A stand-in for the REST interface of Agones' sidecar, on loopback.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow};
use tiny_http::{Response, Server};

use crate::process::Environment;

pub struct Sidecar {
    server: Arc<Server>,
    calls: JoinHandle<Vec<String>>,
}

impl Sidecar {
    /// It fails the first call, as one that is still starting does.
    pub fn start() -> Result<Self> {
        let server = Arc::new(Server::http("127.0.0.1:0").map_err(|cause| anyhow!(cause))?);
        let listener = server.clone();
        let calls = thread::spawn(move || {
            let answer = |(index, mut request): (usize, tiny_http::Request)| {
                let body = std::io::read_to_string(request.as_reader()).unwrap_or_default();
                let call = format!("{} {} {body}", request.method(), request.url());
                request.respond(Response::from_string("{}").with_status_code(if index == 0 { 503 } else { 200 })).ok();
                call
            };
            listener.incoming_requests().enumerate().map(answer).collect()
        });
        Ok(Self { server, calls })
    }

    pub fn environment(&self) -> Result<Environment> {
        let port = self.server.server_addr().to_ip().context("the sidecar has no port")?.port();
        Ok(vec![("AGONES_SDK_HTTP_PORT", Some(port.to_string().into()))])
    }

    /// Each call as `METHOD PATH BODY`.
    pub fn stop(self) -> Result<Vec<String>> {
        self.server.unblock();
        self.calls.join().map_err(|_| anyhow!("the sidecar panicked"))
    }
}
