//! Puts the page together from its sources.

const TEMPLATE: &str = include_str!("page/page.html");
const STYLE: &str = concat!(include_str!("page/page.css"), include_str!("page/display.css"));

/// Each comes after those that it imports.
const MODULES: [&str; 15] = [
    include_str!("page/dom.js"),
    include_str!("page/colour.js"),
    include_str!("page/scene.js"),
    include_str!("page/camera.js"),
    include_str!("page/raster.js"),
    include_str!("page/paint.js"),
    include_str!("page/overlay.js"),
    include_str!("page/view.js"),
    include_str!("page/gestures.js"),
    include_str!("page/inspector.js"),
    include_str!("page/display.js"),
    include_str!("page/axes.js"),
    include_str!("page/readout.js"),
    include_str!("page/cards.js"),
    include_str!("page/main.js"),
];

/// The page for a report in JSON, which is the only place for users' text.
pub fn around(json: &str) -> String {
    // The modules become one, so their top-level names must differ and each import must be a single line.
    let lines = MODULES.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    let script = lines.collect::<Vec<_>>().join("\n");
    // Without a `<`, no text can end the element or open a comment in it.
    let data = json.replace('<', "\\u003c");
    let scripts = format!(
        "<script id=\"report\" type=\"application/json\">{data}</script>\n<script type=\"module\">\n{script}\n</script>"
    );
    TEMPLATE
        .replace("<!-- style -->", &format!("<style>\n{STYLE}</style>"))
        .replace("<!-- scripts -->", &scripts)
}
