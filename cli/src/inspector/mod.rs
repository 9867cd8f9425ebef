//! Serves the inspector's page, and the answers of `sayso_tools::inspect`, on loopback.

mod guard;
mod page;
mod watched;

pub use watched::Watched;

use sayso_tools::inspect::Params;
use sayso_tools::{Failure, Result};
use serde_json::json;
use std::net::{Ipv4Addr, TcpListener};
use tiny_http::{Header, Method, Request, Response};

/// The page may load only its own files, may not make markup of text, and may not be framed.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const TEXT: &str = "text/plain; charset=utf-8";
const JSON: &str = "application/json";

pub struct Server {
    http: tiny_http::Server,
    port: u16,
}

impl Server {
    /// Port 0 is any that is free.
    pub fn bind(port: u16) -> Result<Self> {
        let failure = |why: &dyn std::fmt::Display| {
            Failure::new(format_args!(
                "cannot listen on port {port}: {why}; choose another with --port"
            ))
        };
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|why| failure(&why))?;
        let port = listener.local_addr().map_err(|why| failure(&why))?.port();
        let http = tiny_http::Server::from_listener(listener, None).map_err(|why| failure(&why))?;
        Ok(Self { http, port })
    }

    pub fn address(&self) -> String {
        format!("http://{}:{}/", Ipv4Addr::LOCALHOST, self.port)
    }

    /// Answers one request at a time, until the program is stopped.
    pub fn serve(self, mut watched: Watched) -> Result {
        loop {
            let request = self.http.recv();
            let request =
                request.map_err(|why| Failure::new(format_args!("cannot listen: {why}")))?;
            let (status, kind, body) = answer(&request, &mut watched);
            let headers = [
                ("Content-Type", kind),
                ("Content-Security-Policy", POLICY),
                ("Cross-Origin-Resource-Policy", "same-origin"),
                ("X-Content-Type-Options", "nosniff"),
                ("Referrer-Policy", "no-referrer"),
                ("Cache-Control", "no-store"),
            ];
            let headers =
                headers.into_iter().flat_map(|(name, value)| Header::from_bytes(name, value));
            let response = headers.fold(Response::from_data(body), Response::with_header);
            // A browser that has gone away, or stopped reading, holds nobody else up.
            std::thread::spawn(move || request.respond(response.with_status_code(status)));
        }
    }
}

fn answer(request: &Request, watched: &mut Watched) -> (u16, &'static str, Vec<u8>) {
    if let Err(why) = guard::check(request.headers()) {
        return (403, TEXT, why.into());
    }
    if !matches!(request.method(), Method::Get | Method::Head) {
        return (405, TEXT, "The inspector only reads.".into());
    }
    let missing = || (404, TEXT, "The inspector has no such page.".into());
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let Some(view) = path.strip_prefix("/api/") else {
        return page::file(path).map_or_else(missing, |(kind, text)| (200, kind, text.into()));
    };
    let pairs = || form_urlencoded::parse(query.as_bytes());
    if view == "status" {
        watched.catch_up(!pairs().any(|(name, _)| name == "paused"));
    }
    match watched.inspector.answer(view, &Params::from_iter(pairs())) {
        Some(Ok(json)) => (200, JSON, json.to_string().into()),
        Some(Err(failure)) => (400, JSON, json!({"error": failure.to_string()}).to_string().into()),
        None => missing(),
    }
}
