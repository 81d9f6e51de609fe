//! Transformers that put one value for another.

use crate::{Parameters, TOWNS, after_setting, column, conditional, on, output};

#[test]
fn a_value_mapper_has_a_default_and_a_direction() {
    let mapped = |default, direction, table| {
        let parameters = [
            ("SRC", "name"),
            ("VAL_ATTR", "canton"),
            ("LUT", table),
            ("DEFAULT_VALUE", default),
            ("MAPPING_DIRECTION", direction),
        ];
        column(&output(&on(TOWNS, "AttributeValueMapper", 7, &parameters)), "canton")
    };
    assert_eq!(mapped("", "FORWARD", "Bern,1,thun,2"), "1   ");
    assert_eq!(mapped("_FME_NO_OP_", "FORWARD", "Bern,1"), "1 BE GR BE");
    assert_eq!(mapped("KEY?", "REVERSE", "1,Chur"), "Bern? Thun? 1 Biel?");
    let ambiguous = [("SRC", "name"), ("VAL_ATTR", "x"), ("LUT", "a,1,b,1"), ("MAPPING_DIRECTION", "REVERSE")];
    on(TOWNS, "AttributeValueMapper", 7, &ambiguous).check().exits(3).says("two destinations");
}

#[test]
fn a_range_mapper_has_its_default_in_the_last_row() {
    let parameters = [("IN_ATTR", "people"), ("OUT_ATTR", "size"), ("LUT", ",38000,S,100000,,L,,,M")];
    assert_eq!(column(&output(&on(TOWNS, "AttributeRangeMapper", 1, &parameters)), "size"), "L M S M");
}

#[test]
fn a_null_mapper_maps_only_the_states_and_values_that_are_chosen() {
    let cases = [["n", "1", "a"], ["n", "2", ""], ["n", "3", "FME_NULL_VALUE"], ["n", "4", "-9"]];
    let value = conditional(&cases, "_FME_NO_OP_");
    let mapped = |chosen: Parameters<'_>| {
        let usual = [
            ("ATTRCHOICE", "Selected Attributes"),
            ("ATTRLIST", "x"),
            ("NULL_TREATMENT", "New Value"),
            ("NEW_VALUE", "Z"),
        ];
        let trial =
            after_setting("n\n1\n2\n3\n4\n5\n", &[("x", &value)], "NullAttributeMapper", 2, &[chosen, &usual].concat());
        column(&output(&trial), "x")
    };
    assert_eq!(mapped(&[("SOURCE_ATTR_VAL", "Empty \"Missing (Selected Attributes Only)\"")]), "a Z  -9 Z");
    assert_eq!(mapped(&[("SOURCE_ATTR_VAL_LU", "SETNULL"), ("OTHER_VALUE", "-9")]), "a  Z Z ");
    assert_eq!(mapped(&[("REG_EXP", "^a")]), "Z   -9 ");
    assert_eq!(mapped(&[("ATTRCHOICE_ACTION", "ALL"), ("SOURCE_ATTR_VAL_LU", "EMPTY MISSINGATTR")]), "a Z  -9 ");
}

#[test]
fn a_rounder_leaves_what_is_no_number() {
    let rounded = |places, way| {
        let parameters = [("SRC_ATTRS", "a b"), ("PLACES", places), ("ROUND_TYPE", way)];
        let result = output(&on("a,b\n2.55,n/a\n-12.31,1.26\n", "AttributeRounder", 4, &parameters));
        format!("{} {}", column(&result, "a"), column(&result, "b"))
    };
    assert_eq!(rounded("0", "Nearest"), "3 -12 n/a 1");
    assert_eq!(rounded("1", "Down"), "2.5 -12.4 n/a 1.2");
    assert_eq!(rounded("-1", "Up"), "10 -10 n/a 10");
}
