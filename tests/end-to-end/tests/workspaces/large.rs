//! Two gigabytes through a join and a sort, in little memory.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};

use geoferry_testkit::{Run, Scratch, dist};

const ROWS: u64 = 4_400_000;
const MOST_KIB: u64 = 400 << 10;
const MEASURE: &str = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); \
    print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

/// 240 characters that tell the key and the side.
fn text(key: u64, side: char) -> String {
    format!("{side}{:011x}", key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20).repeat(20)
}

#[test]
fn two_gigabytes_are_joined_and_sorted_in_under_400_mib() {
    let scratch = Scratch::new();
    // The steps are prime to the number of rows, so each side has every key once, in an order of its own.
    for (side, step) in [('l', 1_000_003), ('r', 2_750_159)] {
        let mut file = BufWriter::new(File::create(scratch.path(&format!("{side}.csv"))).unwrap());
        writeln!(file, "key,{side}").unwrap();
        (0..ROWS).map(|row| row * step % ROWS).for_each(|key| writeln!(file, "{key},{}", text(key, side)).unwrap());
    }
    scratch.write(
        "job.toml",
        "format = 1\nreaders = { l = { dataset = 'l.csv' }, r = { dataset = 'r.csv' } }\n\
         [transformers.join]\ntype = 'FeatureJoiner'\ninputs = { Left = 'l', Right = 'r' }\non = { key = 'key' }\n\
         [transformers.sort]\ntype = 'Sorter'\ninput = 'join.Joined'\nby = 'key'\n\
         [writers.out]\ndataset = 'out.csv'\ninput = 'sort'\n",
    );
    let mut command = scratch.command_for("python3");
    command.args(["-c", MEASURE]).arg(dist().join("geoferry")).args(["run", "job.toml", "--memory-limit", "256M"]);
    let peak: u64 = Run::of(&mut command).succeeds().stdout.trim().parse().unwrap();
    println!("peak memory: {} MiB", peak >> 10);
    assert!(peak < MOST_KIB, "it took {peak} KiB");

    let mut lines = BufReader::new(File::open(scratch.path("out.csv")).unwrap()).lines().skip(1).map(Result::unwrap);
    (0..ROWS).for_each(|key| assert_eq!(lines.next(), Some(format!("{key},{},{}", text(key, 'l'), text(key, 'r')))));
    assert_eq!(lines.next(), None);
}
