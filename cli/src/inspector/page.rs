//! The page's files. They lie inside this crate, since a package can carry nothing from outside it.

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "index.html" "icon.svg" "theme.css" "page.css" "views.css"
    "main.js" "api.js" "dom.js" "format.js" "app.js"
    "panel/panel.js" "panel/why.js" "panel/rule.js"
    "timeline/view.js" "timeline/draw.js" "timeline/input.js" "timeline/viewport.js"
    "timeline/transcript.js"
    "views/actions.js"
    "views/changes.js" "views/conversations.js" "views/heard.js" "views/search.js" "views/story.js"
    "views/level.js" "views/tracks.js"
];

/// Its media type and its text.
pub fn file(path: &str) -> Option<(&'static str, &'static str)> {
    let wanted = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let (name, text) = FILES.iter().find(|file| file.0 == wanted)?;
    let kind = match name.rsplit('.').next()? {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Some((kind, text))
}
