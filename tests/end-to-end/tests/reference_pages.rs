//! The transformer reference and the list of functions say what the code does. `make docs` regenerates them.

use std::{env, fs};

use geoferry_testkit::{Scratch, Value, project_root};

const MARKER: &str = "<!-- make docs -->\n";

fn assert_current(page: &str, generated: &str) {
    let path = project_root().join("docs").join(page);
    let committed = fs::read_to_string(&path).expect("a page in UTF-8");
    let (written, _) = committed.split_once(MARKER).expect("a marker");
    assert_page_is(page, &format!("{written}{MARKER}\n{}\n", generated.trim()));
}

fn assert_page_is(page: &str, fresh: &str) {
    let path = project_root().join("docs").join(page);
    if env::var_os("GEOFERRY_UPDATE_DOCS").is_some_and(|value| value == "1") {
        return fs::write(&path, fresh).expect("a writable page");
    }
    assert!(fs::read_to_string(path).is_ok_and(|committed| committed == fresh), "{page} is out of date: run make docs");
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap()).collect()
}

fn section(node: &Value) -> String {
    let name = node["name"].as_str().unwrap();
    let ports = |key| match &texts(&node[key])[..] {
        [] => "none".to_owned(),
        ports => format!("`{}`", ports.join("`, `")),
    };
    let mut text = format!("## {name}\n\n{}\n\n", texts(&node["help"]).join("\n\n"));
    text += &format!("Inputs: {}. Outputs: {}.\n\n", ports("inputs"), ports("outputs"));
    let settings = node["settings"].as_array().unwrap();
    if settings.is_empty() {
        return text + "It has no settings.\n\n";
    }
    text += "| Setting | Takes | Default | Meaning |\n|---|---|---|---|\n";
    for setting in settings {
        let [key, takes, help] =
            ["name", "takes", "help"].map(|part| setting[part].as_str().unwrap().replace('|', "\\|"));
        assert!(!help.is_empty(), "{name}'s setting {key} has no help");
        let default = match &setting["default"] {
            Value::Null if setting["required"] == true => "Required ".to_owned(),
            Value::Null => String::new(),
            value => format!("`{value}` "),
        };
        text += &format!("| `{key}` | {takes} | {default}| {help} |\n");
    }
    text + "\n"
}

#[test]
fn the_transformer_reference_is_current() {
    let all = Scratch::new().geoferry(&["transformers", "--json"]).succeeds().json();
    let mut index = "| Family | Types |\n|---|---|\n".to_owned();
    for family in all.as_array().unwrap().chunk_by(|one, other| one["family"] == other["family"]) {
        let title = family[0]["family"].as_str().unwrap();
        let page = format!("transformers/{}.md", title.to_lowercase().replace(',', "").replace(' ', "-"));
        let names = family.iter().map(|node| node["name"].as_str().unwrap());
        let links = Vec::from_iter(names.map(|name| format!("[{name}]({page}#{})", name.to_lowercase())));
        index += &format!("| {title} | {} |\n", links.join(", "));
        // The help is written as for a page in `docs` itself.
        let sections = String::from_iter(family.iter().map(section))
            .replace("](", "](../")
            .replace("](../#", "](readers-and-writers.md#");
        assert_page_is(
            &page,
            &format!("# {title}\n\n{MARKER}\nA family of [transformers](../transformers.md).\n\n{}\n", sections.trim()),
        );
    }
    assert_current("transformers.md", &index);
}

#[test]
fn the_list_of_functions_is_current() {
    assert_current("expressions.md", &geoferry_expr::function_reference());
}
