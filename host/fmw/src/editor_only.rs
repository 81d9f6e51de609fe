//! The parameters of every transformer that concern only the editor. A translator names its own in `Translator::editor_only`.

/// The instance's name, and the headings of the dialog.
pub const PARAMETERS: &[&str] =
    &["XFORMER_NAME", "TRANSFORMER_GROUP", "PARAMETERS_GROUP", "ADVANCED_GROUP", "__COMPOUND_PARAMETERS"];

/// What a heading holds: whether it is folded away.
pub const VALUES: &[&str] = &["FME_DISCLOSURE_OPEN", "FME_DISCLOSURE_CLOSED"];
