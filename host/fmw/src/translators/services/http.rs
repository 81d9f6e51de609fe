//! HTTPCaller.

use serde_json::{Value, json};

use crate::gap::Outcome;
use crate::node::Node;
use crate::translator::{Translation, Translator};
use crate::translators::groups::shared::{mirrored, switch};
use crate::{values, words};

pub(super) const HTTP_CALLER: Translator = Translator {
    fme_type: "HTTPCaller",
    versions: 0..=8,
    // Headings, the dialog's trial request, and how requests travel.
    editor_only: &[
        "ADVANCED_REQUEST_PARAMETERS",
        "ADVANCED_RESPONSE_PARAMETERS",
        "CUSTOM_HEADERS_GROUP",
        "LOOP_MESSAGE",
        "TEST_DIALOG_ATTRIBUTE",
        "TEST_DIALOG_PARAMETERS_FOR_RESPONSE",
        "TEST_DIALOG_RESPONSE_PREVIEW",
        "TEST_DIALOG_RESPONSE_STATUS",
        "TEST_DIALOG_USER_PARAMETER",
        "MAX_HTTP_VERSION",
        "MAX_TRANSFERS_IN_PROGRESS",
    ],
    translate: http_caller,
};

pub(super) const HTTP_FETCHER: Translator = Translator {
    fme_type: "HTTPFetcher",
    versions: 3..=3,
    editor_only: &["PROXY_AUTH_METHOD"],
    translate: http_fetcher,
};

/// The forerunner of the HTTPCaller, whose headers are lines such as `name: value`.
fn http_fetcher(node: &Node<'_>) -> Outcome<Translation> {
    let header = |line: &str| {
        let (name, value) = line.split_once(':').ok_or_else(|| node.gap("a header without a value"))?;
        Ok(json!({ "name": values::expression(name, node.macros)?, "value": values::expression(value, node.macros)? }))
    };
    let lines = node.raw("REQUEST_HEADER").split("<lf>").filter(|line| !line.is_empty());
    let mut settings = common(node, "get")?;
    settings["headers"] = lines.map(header).collect::<Outcome<_>>()?;
    node.inactive(&["AUTH_METHOD", "AUTH_PASSWORD"]);
    if !node.raw("AUTH_USERNAME").is_empty() {
        credentials(node, &mut settings)?;
    }
    Ok(Translation::new("HTTPCaller", settings))
}

fn http_caller(node: &Node<'_>) -> Outcome<Translation> {
    let methods = ["get", "head", "post", "put", "patch", "delete", "options"];
    let method = node.choice("HTTP_METHOD", &methods.map(|method| (method, method)))?;
    let mut settings = common(node, method)?;
    authentication(node, &mut settings)?;
    upload(node, &mut settings)?;
    Ok(Translation::new("HTTPCaller", settings))
}

fn common(node: &Node<'_>, method: &str) -> Outcome<Value> {
    let mut redirects = vec![("Yes", true), ("FOLLOW_WITH_GET", true), ("No", false), ("DO_NOT_FOLLOW", false)];
    redirects.extend(matches!(method, "get" | "head").then_some(("FOLLOW_WITH_ORIGINAL_METHOD", true)));
    let usual = [
        ("USE_COOKIES", "No"),
        ("REDIRECT_AUTH", "ORIGINAL_DOMAIN_ONLY"),
        ("MINIMUM_ENCRYPTION_LEVEL", "OS_DEFAULT"),
        ("CLIENT_CERTIFICATE_TYPE", "NONE"),
        ("RETRY_GROUP", "NO"),
        ("SPLIT_MULTIPART_DOWNLOADS", "NO"),
    ];
    usual.into_iter().try_for_each(|(name, value)| node.require(name, &[value]))?;
    let mut settings = json!({
        "url": node.expression("TARGET_URL")?,
        "method": method,
        "query": fields(node, "ADDITIONAL_URL_PARAMETERS")?,
        "headers": fields(node, "CUSTOM_HEADERS")?,
        "status_attribute": node.text("STATUS_CODE_ATTR")?.as_str().unwrap_or_default(),
        "error_attribute": node.text("ERROR_ATTR")?.as_str().unwrap_or_default(),
        "headers_list": node.text("RESPONSE_HEADER_LIST_ATTR")?.as_str().map(|name| name.trim_end_matches("{}")),
        "connect_timeout": node.text("CONNECTION_TIMEOUT_LENGTH")?,
        "response_timeout": node.text("TRANSFER_TIMEOUT_LENGTH")?,
        "follow_redirects": mirrored(node, "FOLLOW_REDIRECTS", &redirects)?,
        "verify_certificates": switch(node, "VERIFY_SSL_CERTIFICATES")?,
    });
    if node.flag("RATE_LIMIT_GROUP")? {
        node.require("RATE_LIMIT_REQUEST_TIMING", &["BURST"])?;
        let (requests, seconds) = (node.text("RATE_LIMIT_MAX_REQUESTS")?, node.text("RATE_LIMIT_INTERVAL_IN_SECONDS")?);
        settings["rate_limit"] = json!({ "requests": requests, "seconds": seconds });
    }
    response(node, &mut settings).map(|()| settings)
}

/// Rows such as `name;value`. A gap shows none of them, as they may hold keys.
fn fields(node: &Node<'_>, name: &str) -> Outcome<Value> {
    let field = |row: &String| {
        let (key, value) = row.split_once(';').ok_or_else(|| node.gap(format!("an incomplete table in {name}")))?;
        Ok(json!({ "name": values::expression(key, node.macros)?, "value": values::expression(value, node.macros)? }))
    };
    let rows = words::cells(node.raw(name), ' ');
    let fields = rows.iter().filter(|row| !matches!(row.as_str(), "" | ";")).map(field).collect::<Outcome<Vec<_>>>()?;
    Ok(if fields.is_empty() { Value::Null } else { fields.into() })
}

fn authentication(node: &Node<'_>, settings: &mut Value) -> Outcome<()> {
    node.inactive(&["AUTH_METHOD", "AUTH_METHOD_TYPE", "AUTH_NAMED_CONNECTION", "AUTH_USERNAME", "AUTH_PASSWORD"]);
    if !node.flag("HTTP_AUTH_GROUP")? {
        return Ok(());
    }
    if !node.raw("AUTH_NAMED_CONNECTION").is_empty() {
        return Err(node.gap("a named web connection"));
    }
    credentials(node, settings)
}

fn credentials(node: &Node<'_>, settings: &mut Value) -> Outcome<()> {
    node.require("AUTH_METHOD", &["Basic"])?;
    node.require("AUTH_METHOD_TYPE", &["Basic"])?;
    if node.raw("AUTH_PASSWORD").contains("fme_decrypt") {
        return Err(node.gap("an encrypted password"));
    }
    settings["user"] = node.expression("AUTH_USERNAME")?;
    settings["password"] = node.expression("AUTH_PASSWORD")?;
    Ok(())
}

fn upload(node: &Node<'_>, settings: &mut Value) -> Outcome<()> {
    let kinds = [
        ("Specify Upload Body", "body"),
        ("STRING_UPLOAD", "body"),
        ("Upload From File", "body_file"),
        ("FILE_UPLOAD", "body_file"),
        ("Multipart / Form Data", "parts"),
        ("MULTIPART_UPLOAD", "parts"),
    ];
    let Some(kind) = mirrored(node, "UPLOAD_TYPE", &kinds)? else { return Ok(()) };
    settings[kind] = match kind {
        "body" => node.expression("UPLOAD_BODY")?,
        "body_file" => node.expression("UPLOAD_FILE")?,
        _ => parts(node)?,
    };
    // The choices have labels such as "JSON (application/json)".
    node.inactive(&["CONTENT_TYPE_LOOKUP"]);
    let chosen = node.expression("UPLOAD_CONTENT_TYPE")?;
    let label = chosen.as_str().filter(|label| !label.contains(['@', '$']));
    let in_label = label.and_then(|label| label.strip_suffix(')')?.split_once(" ("));
    settings["content_type"] = in_label.map_or(chosen.clone(), |(_, media_type)| media_type.into());
    Ok(())
}

/// Each has three cells: its name, its kind, and `KEY;value;KEY;value`.
fn parts(node: &Node<'_>) -> Outcome<Value> {
    node.require("MULTIPART_CONTENT_TYPE", &["FORM_DATA"])?;
    let cells = words::cells(node.raw("MULTIPARTS"), ' ');
    let (rows, []) = cells.as_chunks() else { return Err(node.gap("an incomplete table in MULTIPARTS")) };
    let part = |[name, _, details]: &[String; 3]| {
        let mut part = json!({ "name": values::expression(name, node.macros)? });
        for [key, value] in Vec::from_iter(details.split(';')).as_chunks().0 {
            let setting = match *key {
                "SOURCE_EXPRESSION" => "value",
                "SOURCE_FILE" => "file",
                "MIME_TYPE" if !value.is_empty() => "content_type",
                "MIME_TYPE" | "FME_CONTROLLER_QUERY_FILE" | "FME_CONTROLLER_CHOICE" => continue,
                _ => return Err(node.gap("this option of a part").with(key)),
            };
            part[setting] = values::expression(value, node.macros)?;
        }
        Ok(part)
    };
    rows.iter().map(part).collect()
}

fn response(node: &Node<'_>, settings: &mut Value) -> Outcome<()> {
    let targets = [("Attribute", false), ("No", false), ("File", true), ("Yes", true)];
    let is_saved = mirrored(node, "SAVE_FILE", &targets)?.or(mirrored(node, "RESPONSE_TYPE", &targets)?) == Some(true);
    let attribute = node.text(if is_saved { "FILE_PATH_ATTR" } else { "TARGET_ATTR" })?;
    settings["response_attribute"] = attribute.as_str().unwrap_or_default().into();
    if is_saved {
        settings["output_file"] = node.expression("OUTPUT_FILENAME")?;
        return if settings["output_file"].is_null() { Err(node.gap("saving to a temporary file")) } else { Ok(()) };
    }
    settings["encoding"] = match node.fixed("TARGET_ATTR_ENCODING")?.as_str() {
        "" | "auto-detect" => Value::Null,
        "fme-system" => "utf-8".into(),
        "fme-binary" => "binary".into(),
        name if encoding_rs::Encoding::for_label(name.as_bytes()).is_some() => name.into(),
        name => return Err(node.gap("this encoding").with(name)),
    };
    Ok(())
}
