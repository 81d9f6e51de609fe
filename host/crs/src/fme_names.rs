//! FME's short names for coordinate systems, which mostly follow rules.

const CODES: &[(&str, u32)] = &[
    ("LL84", 4326),
    ("LL83", 4269),
    ("LL27", 4267),
    ("SPHERICAL_MERCATOR", 3857),
    ("WGS84.PSEUDOMERCATOR", 3857),
    ("WORLD-MERCATOR", 3395),
    ("BRITISHNATGRID", 27700),
    ("OSGB1936.NATIONALGRID", 27700),
    ("IRENET95.IRISHTM", 2157),
    ("BCALB-83", 3005),
    ("NAD83.BC/ALBERS", 3005),
    ("CSRS.BC/ALBERS", 3153),
    ("LAMBERT93", 2154),
    ("NETHERLANDS-RDNEW", 28992),
    ("NETHERLANDS-RD-NEW", 28992),
    ("CH1903.LV03", 21781),
    ("CH1903PLUS.LV95", 2056),
    ("NZTM", 2193),
    ("NZ-TM", 2193),
    ("RT90-7.5V", 3019),
    ("RT90-5V", 3020),
    ("RT90-2.5V", 3021),
    ("RT90-0", 3022),
    ("RT90-2.5O", 3023),
    ("RT90-5O", 3024),
    ("SW-75GONV", 3019),
    ("SW-5GONV", 3020),
    ("SW-25GONV", 3021),
    ("SW-0GONV", 3022),
    ("SW-25GONO", 3023),
    ("SW-5GONO", 3024),
];

/// As FME and as EPSG call them.
const DATUMS: &[(&str, &str)] = &[
    ("WGS84", "WGS 84"),
    ("WGS72", "WGS 72"),
    ("NAD83", "NAD83"),
    ("NAD27", "NAD27"),
    ("CSRS", "NAD83(CSRS)"),
    ("NSRS07", "NAD83(NSRS2007)"),
    ("NSRS11", "NAD83(2011)"),
    ("ETRS89", "ETRS89"),
    ("ETRF89", "ETRS89"),
    ("ED50", "ED50"),
    ("RGF93", "RGF93 v1"),
    ("SWEREF99", "SWEREF99"),
    ("IRENET95", "IRENET95"),
    ("OSGB1936", "OSGB36"),
    ("GDA94", "GDA94"),
    ("GDA2020", "GDA2020"),
    ("NZGD2000", "NZGD2000"),
    ("NZGD2K", "NZGD2000"),
    ("SIRGAS2000", "SIRGAS 2000"),
];

/// The start of a name that a zone ends, and that of EPSG's.
const ZONED: &[(&str, &str)] = &[
    ("UTM84-", "WGS 84 / UTM zone "),
    ("UTM83-", "NAD83 / UTM zone "),
    ("UTM27-", "NAD27 / UTM zone "),
    ("UTMHP-", "NAD83(HARN) / UTM zone "),
    ("ED50-UTM", "ED50 / UTM zone "),
    ("MTM83-", "NAD83 / MTM zone "),
    ("CSRS.MTM-", "NAD83(CSRS) / MTM zone "),
    ("MGA-", "GDA94 / MGA zone "),
    ("MGA94-", "GDA94 / MGA zone "),
    ("MGA/20-", "GDA2020 / MGA zone "),
    ("SWEREF-99-", "SWEREF99 "),
    ("SWEREF99-", "SWEREF99 "),
];

const STATES: &str = "AL Alabama,AK Alaska,AZ Arizona,AR Arkansas,CA California,CO Colorado,CT Connecticut,\
    DE Delaware,FL Florida,GA Georgia,HI Hawaii,ID Idaho,IL Illinois,IN Indiana,IA Iowa,KS Kansas,KY Kentucky,\
    LA Louisiana,ME Maine,MD Maryland,MI Michigan,MN Minnesota,MS Mississippi,MO Missouri,MT Montana,NE Nebraska,\
    NV Nevada,NH New Hampshire,NJ New Jersey,NM New Mexico,NY New York,NC North Carolina,ND North Dakota,OH Ohio,\
    OK Oklahoma,OR Oregon,PA Pennsylvania,RI Rhode Island,SC South Carolina,SD South Dakota,TN Tennessee,TX Texas,\
    UT Utah,VT Vermont,VA Virginia,WA Washington,WV West Virginia,WI Wisconsin,WY Wyoming";

const STATE_ZONES: &[(&str, &str)] = &[
    ("", ""),
    ("N", " North"),
    ("S", " South"),
    ("E", " East"),
    ("W", " West"),
    ("C", " Central"),
    ("NC", " North Central"),
    ("SC", " South Central"),
    ("EC", " East Central"),
    ("WC", " West Central"),
    ("LI", " Long Island"),
    ("I", " zone 1"),
    ("II", " zone 2"),
    ("III", " zone 3"),
    ("IV", " zone 4"),
    ("V", " zone 5"),
    ("VI", " zone 6"),
];

fn meaning<T: Copy>(table: &[(&str, T)], key: &str) -> Option<T> {
    table.iter().find(|(own, _)| *own == key).map(|(_, meaning)| *meaning)
}

/// The EPSG code of a name that follows no rule. Names are given in capitals.
pub fn code(name: &str) -> Option<u32> {
    meaning(CODES, name)
}

/// What EPSG may call the system. Whether it has one of that name is for the database to say.
pub fn epsg_names(name: &str) -> Vec<String> {
    let geographic = name.strip_prefix("LL-").or(name.strip_suffix(".LL")).and_then(|datum| meaning(DATUMS, datum));
    let utm = name
        .split_once(".UTM-")
        .and_then(|(datum, zone)| Some(format!("{} / UTM zone {}", meaning(DATUMS, datum)?, with_hemisphere(zone))));
    let zoned = ZONED.iter().find_map(|(start, long)| {
        let zone = name.strip_prefix(start)?;
        // Only on this datum does FME have both hemispheres.
        let is_northern = long.contains("UTM") && *start != "UTM84-";
        Some(format!("{long}{}", if is_northern { with_hemisphere(zone) } else { zone.replace('-', " ") }))
    });
    geographic
        .map(str::to_owned)
        .into_iter()
        .chain(utm)
        .chain(zoned)
        .chain(state_planes(name).unwrap_or_default())
        .collect()
}

fn with_hemisphere(zone: &str) -> String {
    if zone.ends_with(['N', 'S']) { zone.to_owned() } else { format!("{zone}N") }
}

/// `TX83-CF` is the state, the datum, the zone and the unit. An I before the F may be part of either of the last two.
fn state_planes(name: &str) -> Option<Vec<String>> {
    let (letters, rest) = name.split_at_checked(2)?;
    let state = STATES.split(',').find_map(|entry| entry.strip_prefix(letters)?.strip_prefix(' '))?;
    let (datum, rest) = rest.split_at_checked(2)?;
    let datum = meaning(&[("83", "NAD83"), ("HP", "NAD83(HARN)"), ("27", "NAD27")], datum)?;
    let in_unit = |(ending, unit): (&str, &str)| {
        let zone = rest.trim_start_matches('-').strip_suffix(ending)?;
        let numbered = || zone.parse::<u8>().ok().map(|number| format!(" zone {number}"));
        let zone = meaning(STATE_ZONES, zone).map(str::to_owned).or_else(numbered)?;
        Some(format!("{datum} / {state}{zone}{unit}"))
    };
    Some([("", ""), ("F", " (ftUS)"), ("IF", " (ft)")].into_iter().filter_map(in_unit).collect())
}
