//! Paths that were written on Windows.

use crate::*;

#[test]
fn backslashes_separate_and_letter_case_does_not_count() {
    let scratch = with_towns("Data/Städte.csv");
    scratch.write("Results/old.txt", "");
    scratch.run_fmw(&copying(r"$(FME_MF_DIR)\absent\..\DATA\STÄDTE.CSV", r".\results\New"), &[]).succeeds();
    assert_eq!(scratch.read("Results/New/copy.csv"), TOWNS);
}

#[test]
#[cfg(target_os = "linux")]
fn the_exact_name_wins_and_a_choice_of_two_others_is_refused() {
    let scratch = with_towns("Towns.csv");
    scratch.write("TOWNS.csv", "name\nother\n");
    scratch.run_fmw(&copying("towns.csv", "out"), &[]).fails().says("may mean \"TOWNS.csv\" or \"Towns.csv\"");
    scratch.run_fmw(&copying("Towns.csv", "out"), &[]).succeeds();
    assert_eq!(scratch.read("out/copy.csv"), TOWNS);
}

#[test]
fn the_longest_mapping_of_whole_folders_applies() {
    let scratch = with_towns("data/swiss/towns.csv");
    let workspace = copying(r"c:\fmedata\Swiss\Towns.csv", r"C:/FMEData/Output/Training");
    let mappings = [r"C:\FMEData\Output\=results", r"C:\FMEData=./data", r"C:\FMEData\Sw=wrong"];
    scratch.run_fmw(&workspace, &mappings.map(|mapping| ["--map-path", mapping]).concat()).succeeds();
    assert_eq!(scratch.read("results/Training/copy.csv"), TOWNS);
    scratch.run_fmw(&workspace, &["--map-path", "data"]).exits(2).says("FROM=TO");
}

#[test]
fn a_share_and_a_url_can_be_mapped_and_the_folder_starts_where_the_user_is() {
    let scratch = with_towns("data/all towns.csv");
    scratch.write("jobs/job.fmw", copying("https://127.0.0.1:1/files/all%20towns.csv", r"\\server\gis\out").text());
    geoferry(&scratch, r"jobs/job.fmw --map-path https://127.0.0.1:1/files=data --map-path \\server\gis=.").succeeds();
    assert_eq!(scratch.read("out/copy.csv"), TOWNS);
}

#[test]
#[cfg(unix)]
fn a_drive_that_is_not_mapped_is_refused_with_the_remedy() {
    let scratch = with_towns("towns.csv");
    for (source, target, advice) in [
        (r"C:\FMEData\Data\towns.csv", "out", r"--map-path 'C:\FMEData=FOLDER'"),
        (r"D:\towns.csv", "out", "--map-path 'D:=FOLDER'"),
        ("towns.csv", r"\\server\gis\out", r"--map-path '\\server\gis=FOLDER'"),
    ] {
        scratch.run_fmw(&copying(source, target), &[]).fails().says(advice);
        assert_eq!(scratch.files(), ["job.fmw", "job.log", "towns.csv"]);
    }
}

#[test]
fn a_path_from_a_feature_is_mapped() {
    let scratch = with_towns("data/towns.csv");
    scratch.write("files.csv", "file\nC:\\FMEData\\TOWNS.csv\n");
    let workspace = r#"
        readers.files.dataset = "files.csv"
        transformers.each = { type = "FeatureReader", input = "files", dataset = "@Value(file)" }
        writers.out = { dataset = "out.csv", input = "each.<Generic>" }"#;
    scratch.run_workspace(workspace, &["--map-path", r"C:\FMEData=data"]).succeeds();
    assert_eq!(scratch.read("out.csv"), TOWNS);
}

#[test]
fn the_datasets_of_a_mapping_file_are_mapped() {
    let scratch = with_towns("data/towns.csv");
    let lines =
        ["READER_TYPE CSV2", r"CSV2_DATASET C:\GIS\towns.csv", "WRITER_TYPE JSON", r"JSON_DATASET C:\GIS\out.json"];
    scratch.write("job.fme", lines.join("\n"));
    geoferry(&scratch, r"job.fme --map-path C:\GIS=data").succeeds().says("Translation was SUCCESSFUL");
    assert!(scratch.read("data/out.json").contains("Thun"));
}
