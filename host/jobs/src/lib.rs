//! Turns what a user asks for into work for the engine. The command and the C API take the same arguments through here.

mod arguments;
mod exchange;
mod import;
mod isolation;
mod job;
mod job_file;
mod log_file;
mod mapping;
mod records;
mod reference;
mod reports;
mod run_arguments;
mod scripts;
mod search;
mod text_file;
mod values;
mod workspace;

pub use arguments::{CommonArguments, ConvertArguments, ReadArguments};
pub use exchange::{ExchangeArguments, Summary, exchange_folder};
pub use geoferry_engine::{Conversion, Counts, LayerStream, LayerSurvey};
pub use import::import;
pub use job::{Job, WriteArguments};
pub use job_file::{Division, JobFile};
pub use mapping::mapping_file_of;
pub use reference::{SettingReference, TypeReference};
pub use reports::{CrsReport, check_json, conversion_json, describe_notice, notices_json, survey_json};
pub use run_arguments::{RunArguments, is_fme_workspace};
pub use values::setting as parse_setting;
pub use workspace::as_one as mistakes_as_one;
