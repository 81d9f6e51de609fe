//! Numbers and users' text, made fit to show.

use std::time::Duration;

/// At most so many characters, with a sign for each that HTML would hide or XML would refuse.
pub fn shortened(text: &str, most: usize) -> String {
    let visible = |letter: char| match letter {
        '\n' | '\t' => letter,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(letter)).unwrap_or(char::REPLACEMENT_CHARACTER),
        // The last two ranges change the direction of the text behind them.
        '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => letter,
    };
    match text.chars().nth(most) {
        Some(_) => text.chars().take(most - 1).map(visible).chain(['…']).collect(),
        None => text.chars().map(visible).collect(),
    }
}

pub fn in_full(text: &str) -> String {
    shortened(text, text.len())
}

/// The width in a monospaced font, in characters. Scripts from Hangul on are mostly twice as wide.
pub fn columns(text: &str) -> f64 {
    text.chars().map(|letter| if letter < '\u{1100}' || letter == '…' { 1.0 } else { 2.0 }).sum()
}

/// With commas between thousands.
pub fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

pub fn features(number: u64) -> String {
    format!("{} {}", count(number), if number == 1 { "feature" } else { "features" })
}

pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 0.01 => format!("{:.2} ms", seconds * 1e3),
        seconds if seconds < 1.0 => format!("{:.0} ms", seconds * 1e3),
        seconds if seconds < 60.0 => format!("{seconds:.1} s"),
        _ => format!("{} min {} s", time.as_secs() / 60, time.as_secs() % 60),
    }
}
