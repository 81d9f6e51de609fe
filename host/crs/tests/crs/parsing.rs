use geoferry_crs::{Crs, Form};

use crate::{ESRI_WGS84, code, crs, gauss_krueger_with};

#[test]
fn every_spelling_of_a_system_is_read() {
    let padded = format!("\u{feff}{}\r\n\0", ESRI_WGS84.replace(",", ",\r\n  "));
    let wrapped = ESRI_WGS84.replace("298.257", "298.\n257");
    let cases = [
        ("EPSG:4326", "EPSG:4326"),
        (" epsg : 25832\n", "EPSG:25832"),
        ("EPSG::4326", "EPSG:4326"),
        ("EPSG 4326", "EPSG:4326"),
        ("27700", "EPSG:27700"),
        ("54030", "ESRI:54030"),
        ("esri:102100", "ESRI:102100"),
        ("urn:ogc:def:crs:EPSG::3857", "EPSG:3857"),
        ("URN:OGC:DEF:CRS:epsg:6.6:3857", "EPSG:3857"),
        ("urn:x-ogc:def:crs:EPSG:4326", "EPSG:4326"),
        ("urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4326"),
        ("urn:ogc:def:crs,crs:EPSG::27700,crs:EPSG::5701", "EPSG:7405"),
        ("http://www.opengis.net/def/crs/EPSG/0/2154", "EPSG:2154"),
        ("https://www.opengis.net/def/crs/OGC/0/CRS84h", "EPSG:4979"),
        ("http://www.opengis.net/gml/srs/epsg.xml#4258", "EPSG:4258"),
        ("ogc:crs84", "EPSG:4326"),
        ("CRS84", "EPSG:4326"),
        ("EPSG:27700+5701", "EPSG:7405"),
        ("+proj=longlat +datum=WGS84 +no_defs", "EPSG:4326"),
        ("+proj=utm +zone=33 +south +datum=WGS84 +type=crs", "EPSG:32733"),
        ("+init=epsg:2193", "EPSG:2193"),
        ("LL84", "EPSG:4326"),
        ("ll-wgs84", "EPSG:4326"),
        ("LL83", "EPSG:4269"),
        ("LL27", "EPSG:4267"),
        ("UTM84-32N", "EPSG:32632"),
        ("UTM84-1S", "EPSG:32701"),
        ("UTM83-10", "EPSG:26910"),
        ("UTM27-10", "EPSG:26710"),
        ("BritishNatGrid", "EPSG:27700"),
        ("SWEREF-99-TM", "EPSG:3006"),
        ("SWEREF-99-18-00", "EPSG:3011"),
        ("ETRS89.UTM-33N", "EPSG:25833"),
        ("CSRS.UTM-10N", "EPSG:3157"),
        ("LL-GDA94", "EPSG:4283"),
        ("MGA-55", "EPSG:28355"),
        ("TX83-CF", "EPSG:2277"),
        ("AZ83-EIF", "EPSG:2222"),
        ("CA83-IF", "EPSG:2225"),
        ("NY83-LI", "EPSG:32118"),
        ("SPHERICAL_MERCATOR", "EPSG:3857"),
        ("WGS 84", "EPSG:4326"),
        ("wgs84", "EPSG:4326"),
        ("ETRS89 / UTM zone 32N", "EPSG:25832"),
        (&padded, "EPSG:4326"),
        (&wrapped, "EPSG:4326"),
    ];
    for (definition, expected) in cases {
        assert_eq!(code(definition).as_deref(), Some(expected), "{definition}");
    }
}

#[test]
fn what_is_not_a_system_is_refused_with_the_cause() {
    let deep = format!("{}1{}", r#"{"base_crs":"#.repeat(100_000), "}".repeat(100_000));
    let cases = [
        (" ", "empty"),
        ("foo", "no system has this name"),
        ("Amersfoo", "no system has this name"),
        ("Pseudo-Mercator", "no system has this name"),
        ("%", "no system has this name"),
        ("TX83-E", "no system has this name"),
        ("UTM84-61N", "no system has this name"),
        ("EPSG:999999", "not found"),
        ("999999", "neither EPSG nor Esri"),
        ("urn:ogc:def:datum:EPSG::6326", "no system has this name"),
        (r#"ELLIPSOID["GRS 1980",6378137,298.257222101]"#, "something else"),
        ("+proj=pipeline +step +proj=merc", "is an operation"),
        ("+proj=nonesuch", "Unknown projection"),
        (&ESRI_WGS84[..60], "missing"),
        ("GEOGCS[\"a\0b\"]", "NUL"),
        (&deep, "more than 500"),
    ];
    for (definition, cause) in cases {
        let message = Crs::parse(definition).unwrap_err().to_string();
        assert!(message.contains(cause) && message.len() < 400, "{message}");
    }
}

#[test]
fn every_form_is_one_line_that_reads_back() {
    for definition in ["EPSG:4326", "EPSG:2263", "EPSG:7405", "+proj=laea +lat_0=12 +lon_0=34 +datum=WGS84"] {
        for form in [Form::Wkt1Gdal, Form::Wkt1Esri, Form::Wkt2, Form::ProjJson] {
            let text = crs(definition).text(form).unwrap();
            assert!(!text.contains('\n') && crs(&text).is_equivalent(&crs(definition)), "{text}");
            assert_eq!(code(&text), code(definition), "{text}");
        }
    }
}

#[test]
fn an_identified_system_is_written_with_its_code() {
    assert!(crs(ESRI_WGS84).text(Form::Wkt1Gdal).unwrap().ends_with(r#"AUTHORITY["EPSG","4326"]]"#));
    assert_eq!(crs(ESRI_WGS84).to_string(), "EPSG:4326 (WGS 84)");
    assert_eq!(crs("+proj=laea +lat_0=12 +datum=WGS84").to_string(), "+proj=laea +lat_0=12 +datum=WGS84");
}

#[test]
fn a_form_that_cannot_hold_the_system_is_an_error() {
    let shifted = gauss_krueger_with("590,70,410,0,0,0,0");
    for (definition, form) in [("EPSG:4979", Form::Wkt1Gdal), ("EPSG:4978", Form::Wkt1Esri), (&shifted, Form::Wkt1Esri)]
    {
        let message = crs(definition).text(form).unwrap_err().to_string();
        assert!(message.contains(&format!("cannot be written as {form}")), "{message}");
    }
    assert!(crs(&shifted).text(Form::Wkt1Gdal).unwrap().contains("TOWGS84[590,70,410"));
}

#[test]
fn geographic_systems_and_wgs84_are_recognised() {
    let cases = [
        ("EPSG:4326", true, true),
        ("EPSG:4979", true, true),
        ("OGC:CRS84", true, true),
        ("OGC:CRS84h", true, true),
        ("EPSG:4326+5773", true, true),
        (ESRI_WGS84, true, true),
        (&ESRI_WGS84.replace("563]", "563],TOWGS84[0,0,0,0,0,0,0]"), true, true),
        ("EPSG:4258", true, false),
        ("+proj=longlat +ellps=intl +towgs84=1,2,3", true, false),
        ("EPSG:3857", false, false),
        ("EPSG:4978", false, false),
        ("EPSG:7405", false, false),
    ];
    for (definition, geographic, wgs84) in cases {
        let crs = crs(definition);
        assert_eq!((crs.is_geographic(), crs.is_wgs84_lon_lat()), (geographic, wgs84), "{definition}");
    }
}
