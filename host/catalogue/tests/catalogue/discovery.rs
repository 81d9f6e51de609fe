//! Which files make a format.

use geoferry_catalogue::{Catalogue, DatasetType, Direction};

use crate::{TRACK, assert_says, folder, native, scan, track};

fn names(catalogue: &Catalogue) -> Vec<&str> {
    catalogue.formats().iter().map(|format| format.name.as_str()).collect()
}

#[test]
fn a_full_row_gives_every_field_however_it_is_saved() {
    let row =
        "GRID|Grid Files|FILEDIR|INPUT|BOTH|YES|Grids (*.x)%*.GRD;*.grd.gz%All%*.*|VECTOR|NO|YES|NO|YES||||YES|G|a,b";
    for text in [
        row.to_owned(),
        format!("\u{feff}; comment|a\r\n\r\n{row}  \r\n||||||\r\n"),
        format!("FORMAT_NAME|FORMAT_LONG_NAME\r{row}||\r"),
        row.replace('|', " | ").replace("FILEDIR", "FileDir").replace("INPUT", "input").replace("YES", "yes"),
    ] {
        let catalogue = scan(&[("grid.db", &text), ("grid.DLL", "")]);
        assert_eq!(catalogue.problems(), [], "{text}");
        let [grid] = catalogue.formats() else { panic!("{text}") };
        assert_eq!((&*grid.name, &*grid.long_name), ("GRID", "Grid Files"));
        assert_eq!(grid.dataset_type, DatasetType::FileOrFolder);
        assert!(grid.supports(Direction::Read) && !grid.supports(Direction::Write));
        assert!(grid.stores_crs && grid.has_sidecars);
        assert_eq!(grid.extensions, ["grd", "grd.gz"]);
    }
}

#[test]
fn a_bad_line_costs_only_its_own_format() {
    for (line, cause) in [
        ("A|a|FILE", "this line has 3"),
        ("A|a|FILE|BOTH|BOTH|NO|||||||||||||x", "this line has 19"),
        ("|a|FILE|BOTH|BOTH|NO|", "FORMAT_NAME"),
        ("A|a|FIEL|BOTH|BOTH|NO|", "not 'FIEL'"),
        ("A|a|FILE|READ|BOTH|NO|", "INPUT, OUTPUT or BOTH"),
        ("A|a|FILE|BOTH|BOTH|maybe|", "COORDSYS_AWARE"),
    ] {
        let catalogue = scan(&[("track.db", &format!(";\n{line}\n{TRACK}")), ("track.DLL", "")]);
        assert_eq!(names(&catalogue), ["TRACK"]);
        assert_says(&catalogue.problems()[0], &["track.db:2: ", cause]);
    }
}

#[test]
fn a_db_that_is_no_format_is_one_problem() {
    for (text, cause) in [("SQLite format 3\0\n\n", "not UTF-8 text"), ("; only\n", "declares no format")] {
        let catalogue = scan(&[("data.db", text), ("._data.db", "\0")]);
        let [problem] = catalogue.problems() else { panic!("{text}") };
        assert_says(problem, &["data.db: ", cause]);
    }
}

#[test]
fn the_first_to_offer_a_name_wins_and_only_direct_subfolders_count() {
    let row = |name: &str| TRACK.replace("TRACK", name);
    let first = folder(&[("z.db", &row("Z")), ("b/x.db", TRACK), ("a/x.db", &row("A")), ("a/deep/x.db", &row("D"))]);
    let second = folder(&[("x.db", &row("track")), ("y.db", &row("Y"))]);
    let catalogue = Catalogue::scan(&[first.path().join("absent"), first.path().into(), second.path().into()]);
    assert_eq!(names(&catalogue), ["Z", "A", "TRACK", "Y"]);
    assert_eq!(catalogue.by_name("trk").unwrap().name, "Z");
}

#[test]
fn the_library_is_found_by_each_of_its_names() {
    for (fmf, present, chosen) in [
        ("", &["Track.DLL", "gps.DLL"][..], "Track.DLL"),
        ("", &["libtrack.DLL", "track.dll.bak"], "libtrack.DLL"),
        ("", &["libGPS.DLL"], "libGPS.DLL"),
        ("", &["track.so", "track.dll", "track.dylib"], "track.DLL"),
        ("DYNAMIC_LIBRARY core", &["track.DLL", "libcore.DLL"], "libcore.DLL"),
    ] {
        let mut files = vec![("GPS.DB", TRACK), ("gps.FMF", fmf)];
        files.extend(present.iter().map(|name| (*name, "")));
        let format = scan(&files).by_name("track").unwrap();
        let library = format.library().unwrap();
        assert!(library.is_absolute() && library.ends_with(native(chosen)), "{library:?}");
    }
}

#[test]
fn the_metafile_named_after_the_format_beats_the_one_named_after_the_db() {
    let db = format!("{TRACK}\n{}", TRACK.replace("TRACK", "ROUTE"));
    let catalogue = scan(&[("gps.db", &db), ("gps.fmf", "FORMAT_ALIASES shared"), ("Track.fmf", "FORMAT_ALIASES own")]);
    assert_eq!(catalogue.by_name("OWN").unwrap().name, "TRACK");
    assert_eq!(catalogue.by_name("shared").unwrap().name, "ROUTE");
}

#[test]
fn an_unusable_format_is_listed_with_its_reason() {
    let foreign = if cfg!(windows) { "track.so" } else { "track.dll" };
    let python = ("track.py", "FORMAT_TYPE PYTHON");
    for (file, cause) in [("other.DLL", "looked for track.DLL,"), (foreign, "another platform"), python] {
        let catalogue = scan(&[("track.db", TRACK), (file, "")]);
        assert_says(catalogue.formats()[0].library().unwrap_err(), &["track.db:1: ", cause]);
        assert_eq!(catalogue.problems().len(), 1);
    }
    for (fmf, cause) in [
        ("FORMAT_TYPE JAVA", "FORMAT_TYPE JAVA"),
        ("DYNAMIC_LIBRARY core", "looked for core.DLL,"),
        ("DYNAMIC_LIBRARY ../track", "own folder"),
    ] {
        assert_says(track(fmf).library().unwrap_err(), &[cause]);
    }
}
