//! Keeping other sites out. Any page in the user's browser can send requests to loopback, and with
//! a host name of its own that resolves there, it could read the answers too.

use tiny_http::Header;

pub fn check(headers: &[Header]) -> Result<(), &'static str> {
    let all =
        |name| headers.iter().filter(move |it| it.field.equiv(name)).map(|it| it.value.as_str());
    let hosts = Vec::from_iter(all("Host"));
    let host = match hosts[..] {
        [host] if is_loopback(host) => host,
        _ => return Err("The inspector answers only to 127.0.0.1 and localhost."),
    };
    let is_own = all("Origin").all(|origin| origin.strip_prefix("http://") == Some(host))
        && all("Sec-Fetch-Site").all(|site| matches!(site, "same-origin" | "none"));
    let why = "The inspector answers only its own page. Paste its address into the address bar.";
    if is_own { Ok(()) } else { Err(why) }
}

/// Any port will do, since a tunnel may forward from another.
fn is_loopback(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse::<u16>().is_ok()
}
