//! Puts the markup, the style, the scripts and the data into one file.

use serde::Serialize;

use crate::tools::views::markup::Escaped;

const STYLES: [&str; 4] = [
    include_str!("page/theme.css"),
    include_str!("page/layout.css"),
    include_str!("page/listing.css"),
    include_str!("page/diagram.css"),
];

/// Each comes after those that it imports. They become one module, so no two may declare the same name.
const SCRIPTS: [&str; 15] = [
    include_str!("page/dom.js"),
    include_str!("page/data.js"),
    include_str!("page/versions.js"),
    include_str!("page/address.js"),
    include_str!("page/scrolling.js"),
    include_str!("page/selection.js"),
    include_str!("page/listing.js"),
    include_str!("page/source.js"),
    include_str!("page/viewport.js"),
    include_str!("page/diagram.js"),
    include_str!("page/cards.js"),
    include_str!("page/columns.js"),
    include_str!("page/chooser.js"),
    include_str!("page/cursor.js"),
    include_str!("page/main.js"),
];

/// Without data, the page only says what it leaves out.
pub fn page(title: &str, omissions: &[String], data: Option<&impl Serialize>) -> String {
    let omissions =
        String::from_iter(omissions.iter().map(|omission| format!("<p>{}</p>", with_code(omission))));
    let body = match data {
        Some(data) => format!("{}{}", include_str!("page/body.html"), scripts(data)),
        None => "<p class=\"notice\">This report is empty.</p>\n".into(),
    };
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header><h1>{title}</h1>{omissions}</header>
{body}</body>
</html>
"#,
        title = Escaped(title),
        style = STYLES.join("\n"),
    )
}

fn scripts(data: &impl Serialize) -> String {
    // In JSON a `<` can only stand in a string, where it might start `</script>` or `<!--`.
    let json = serde_json::to_string(data).expect("its keys are strings").replace('<', r"\u003c");
    let lines = SCRIPTS.iter().flat_map(|script| script.lines()).filter(|line| !line.starts_with("import "));
    let code = Vec::from_iter(lines).join("\n");
    format!(
        "<script id=\"data\" type=\"application/json\">{json}</script>\n<script type=\"module\">\n{code}\n</script>\n"
    )
}

/// Sets the words between backticks as code.
fn with_code(text: &str) -> String {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => Escaped(part).to_string(),
        _ => format!("<code>{}</code>", Escaped(part)),
    };
    text.split('`').enumerate().map(part).collect()
}
