//! The attributes of a workspace or a custom transformer as a whole.

use serde_json::{Value, json};

use crate::element::Element;
use crate::gap::Gap;
use crate::header::Section;
use crate::{scripts, values, words};

/// They concern the editor, the log, the speed or a server, or only matter beside something that is a gap.
const EDITOR_ONLY: &str = "\
    AI_CONTEXT_ENABLED ARCGIS_COMPATIBILITY ATTR_TYPE_ENCODING BEGIN_PYTHON_DATA_CACHING CATEGORY DESCRIPTION \
    ENABLE_DATA_CACHING ENABLE_FEATURE_COUNTING ENABLE_PERFORMANCE_PROFILING END_PYTHON_DATA_CACHING \
    EXPLICIT_BOOKMARK_ORDER FME_BUILD_NUM FME_BULK_MODE_THRESHOLD FME_DOCUMENT_GUID FME_DOCUMENT_PRIORGUID \
    FME_IMPLICIT_CSMAP_REPROJECTION_MODE FME_LINKED_TRANSFORMER_VERSION FME_NAMES_ENCODING FME_PROCESS_COUNT \
    FME_PROCESS_GROUPS_ORDERED FME_PROCESS_PRESERVE_GROUP_ATTR FME_SERVER_SERVICES FMX_ATTRIBUTE_PROPOGATION_MODE \
    FMX_INSERT_MODE GUID HISTORY INCOMPLETE_CACHE_HANDLING IS_VISIBLE LEGAL_TERMS_CONDITIONS MAX_LOG_FEATURES \
    MULTI_WRITER_DATASET_ORDER NAME PASSWORD PROMPT_FOR_PARAMS PYTHON_COMPATIBILITY REPLACED_BY REQUIREMENTS \
    REQUIREMENTS_KEYWORD SAVE_ON_PROMPT_AND_RUN STOP_AT_BREAKPOINTS SUPPRESS_UPGRADE USAGE USE_MARKDOWN VERSION \
    WARN_INVALID_XFORM_PARAM WORKSPACE_DESCRIPTION WORKSPACE_VERSION XFORM_DEPRECATED ZOOM_SCALE";
const EDITOR_PREFIXES: &[&str] = &["DOC_", "GRID_", "LAST_SAVE_", "LOG_", "MARKDOWN_", "SHOW_", "VIEW_"];
const TRANSLATED: &[&str] = &[
    "TITLE",
    "TERMINATE_REJECTED",
    "BLOCKED_LOOPING",
    "MAX_LOOP_ITERATIONS",
    "ITERATION_COUNT_ATTR",
    "FME_PROCESS_GROUP_BY",
];
const WITHOUT_ARCS: &str = "CSV CSV2 ESRISHAPE GEOJSON JSON NULL PATH SHAPE SHAPEFILE TEXTLINE XLSXR XLSXR2";
/// Parts of the names of transformers.
const MAY_MAKE_ARCS: &[&str] = &["Arc", "Bufferer", "Ellipse", "GeometryReplacer", "Reader", "SQL", "SubDocument"];
const SWITCHED_OFF: &[&str] = &["", "no", "none", "false", "0"];

pub(crate) fn gaps(root: &Element) -> impl Iterator<Item = Gap> {
    let matter =
        root.attributes.iter().filter(move |(name, _)| name != "FME_STROKE_MAX_DEVIATION" || may_have_arcs(root));
    matter.filter_map(|(name, value)| gap(root, name, value))
}

fn may_have_arcs(root: &Element) -> bool {
    let mut readers = root.listed("DATASETS", "DATASET").filter(|own| own.get("IS_SOURCE") == "true");
    let makes_arcs = |transformer: &Element| MAY_MAKE_ARCS.iter().any(|part| transformer.get("TYPE").contains(part));
    readers.any(|reader| !WITHOUT_ARCS.split(' ').any(|format| format == reader.get("FORMAT")))
        || root.listed("TRANSFORMERS", "TRANSFORMER").any(makes_arcs)
}

fn gap(root: &Element, name: &str, value: &str) -> Option<Gap> {
    let is_harmless = SWITCHED_OFF.iter().any(|off| value.eq_ignore_ascii_case(off))
        || TRANSLATED.contains(&name)
        || EDITOR_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || EDITOR_ONLY.split(' ').any(|own| own == name);
    let script = |piece: &str| scripts::has_code(value).then(|| Gap::new(piece));
    match (name, value) {
        _ if is_harmless => None,
        ("FME_GEOMETRY_HANDLING", "Enhanced") | ("FME_REPROJECTION_ENGINE", "FME" | "PROJ") => None,
        ("BEGIN_PYTHON" | "END_PYTHON", _) if root.name == "WORKSPACE" => {
            let which = if name == "BEGIN_PYTHON" { "the start-up script" } else { "the shut-down script" };
            let Gap { piece, detail } = scripts::source(value).err()?;
            Some(Gap::new(piece).with([which, &detail].join(", ").trim_end_matches(", ")))
        }
        ("BEGIN_PYTHON" | "END_PYTHON", _) => script("a start-up or shut-down script in a custom transformer"),
        ("BEGIN_TCL" | "END_TCL", _) => script("a start-up or shut-down script in Tcl"),
        ("DESTINATION" | "REDIRECT_TERMINATORS", _) => Some(Gap::new("output that is redirected").with(value)),
        _ => Some(Gap::new(format!("the workspace's setting {name}")).with(words::decode(value))),
    }
}

/// The top-level keys of our workspace.
pub(crate) fn of_workspace(Section { root, body }: &Section) -> Value {
    let text = |name: &str| Some(values::text(root.get(name))).filter(|text| !text.is_empty());
    let script = |name: &str| text(name).filter(|_| scripts::has_code(root.get(name)));
    let appends = body.lines().any(|line| line.starts_with("LOG_APPEND") && line.trim_end().ends_with("YES"));
    json!({
        "title": Some(root.get("TITLE").replace("$(", "$$(")).filter(|title| !title.is_empty()),
        "on_rejected": (!root.get("TERMINATE_REJECTED").eq_ignore_ascii_case("yes")).then_some("continue"),
        "windows_paths": true,
        "log_file": text("LOG_FILE"),
        "log_append": appends.then_some(true),
        "startup_script": script("BEGIN_PYTHON"),
        "shutdown_script": script("END_PYTHON"),
    })
}
