//! A filter with values of the initiator in it.

use geoferry_data::{Error, Result};
use geoferry_expr::Filter;
use serde::Deserialize;

use crate::Statement;

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Condition(pub Statement);

impl TryFrom<String> for Condition {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let statement = Statement::try_from(text)?;
        Filter::parse_sql(&statement.with(|_| Ok("1".into()))?).map(|_| Self(statement))
    }
}
