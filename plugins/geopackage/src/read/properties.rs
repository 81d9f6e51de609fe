//! The answers to `getProperties`.

/// Lists each search type under `fme_search_type`, and under its own name the parts that it takes.
macro_rules! searches {
    ($($search:literal: [$($part:literal),*]),* $(,)?) => {
        &[$(
            ("fme_search_type", $search),
            $(($search, $part),)*
            ($search, "fme_feature_type"),
            ($search, "fme_where"),
            ($search, "fme_test"),
            ($search, "fme_dynamic_attr_list"),
        )*]
    };
}

pub const PROPERTIES: &[(&str, &str)] = searches! {
    "fme_all_features": ["geoferry_no_geometry"],
    "fme_envelope_intersects": ["fme_envelope_order_results"],
    "fme_metadata": [
        "fme_feature_identifier", "fme_geometry", "fme_contains_spatial_column", "fme_dimension", "fme_num_entries",
        "fme_min_x", "fme_min_y", "fme_min_z", "fme_max_x", "fme_max_y", "fme_max_z"
    ],
    "fme_db_join": ["fme_select_columns", "fme_key_columns", "fme_key_values"],
    "fme_execute_sql": ["fme_select_columns", "fme_sql_statement"],
};
