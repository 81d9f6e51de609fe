//! The encoding of a `.dbf`: from the ENCODING setting, the `.cpg` or the header's language byte.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use geoferry_plugin::{Error, Result};
use oem_cp::code_table::DECODING_TABLE_CP_MAP;
use oem_cp::code_table_type::TableType;

#[derive(Clone, Copy)]
enum Codec {
    Web(&'static Encoding),
    Dos(&'static TableType),
    /// All that can be read under a name that is not known.
    Ascii,
}

pub struct Charset {
    codec: Codec,
    is_declared: bool,
    /// Completes "the text is not ...".
    description: String,
}

impl Charset {
    pub fn choose(setting: Option<&str>, cpg: Option<&str>, language: u8) -> Result<Self> {
        let declared = |codec, description| Ok(Self { codec, is_declared: true, description });
        if let Some(name) = setting {
            let unknown = || Error::usage(format!("ENCODING={name} is no encoding of a .dbf; try UTF-8, 1252 or GBK"));
            return declared(codec_named(name).ok_or_else(unknown)?, format!("valid {name}"));
        }
        let cpg = cpg.filter(|name| !name.is_empty());
        if let Some(name) = cpg {
            if let Some(codec) = codec_named(name) {
                return declared(codec, format!("valid {name}, which the .cpg declares"));
            }
            if Encoding::for_label(name.as_bytes()).is_some() {
                let message = format!("the .cpg declares {name}, which a .dbf cannot hold; {REMEDY}");
                return Err(Error::unsupported(message));
            }
        }
        if let Some(page) = code_page_of_language(language)
            && let Some(codec) = codec_of_page(page)
        {
            return declared(codec, format!("valid in code page {page}, which the .dbf declares"));
        }
        match cpg {
            Some(name) => declared(Codec::Ascii, format!("ASCII, and the .cpg's \"{name:.40}\" is no known encoding")),
            None => {
                let description = "UTF-8, and no .cpg names another encoding".into();
                Ok(Self { codec: Codec::Web(UTF_8), is_declared: false, description })
            }
        }
    }

    pub fn is_utf8(&self) -> bool {
        matches!(self.codec, Codec::Web(encoding) if encoding == UTF_8)
    }

    #[inline]
    pub fn decode<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
        let text = match self.codec {
            Codec::Web(encoding) => encoding.decode_without_bom_handling_and_without_replacement(bytes),
            _ if bytes.is_ascii() => str::from_utf8(bytes).ok().map(Cow::Borrowed),
            Codec::Dos(table) => table.decode_string_checked(bytes).map(Cow::Owned),
            Codec::Ascii => None,
        };
        text.ok_or_else(|| Error::data(format!("the text is not {}; {REMEDY}", self.description)))
    }

    /// The text before a last character that its writer cut in two, if that is all that is wrong with it.
    pub fn decode_cut(&self, bytes: &[u8]) -> Option<String> {
        let Codec::Web(encoding) = self.codec else { return None };
        let mut decoder = encoding.new_decoder_without_bom_handling();
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(bytes.len())?);
        let (result, _) = decoder.decode_to_string_without_replacement(bytes, &mut text, false);
        (self.is_declared && result == encoding_rs::DecoderResult::InputEmpty).then_some(text)
    }
}

const REMEDY: &str = "name the encoding with -r ENCODING=NAME, such as 1252, 1251, GBK or Shift_JIS";

fn codec_of_page(page: u16) -> Option<Codec> {
    let web = codepage::to_encoding_no_replacement(page).filter(|encoding| encoding.is_ascii_compatible());
    web.map(Codec::Web).or_else(|| DECODING_TABLE_CP_MAP.get(&page).map(Codec::Dos))
}

/// Reads `UTF-8`, `utf8`, `1252`, `ANSI 1251`, `OEM 850`, `CP936`, `88591`, `ISO 8859-15`, `Big-5`, `SJIS` and the like.
fn codec_named(name: &str) -> Option<Codec> {
    let labelled = |label: &str| {
        Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible()).map(Codec::Web)
    };
    let bare: String = name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase();
    if let Some(part) = bare.trim_start_matches("iso").strip_prefix("8859") {
        return labelled(&format!("iso-8859-{part}"));
    }
    let (prefix, number) = bare.split_at(bare.find(|c: char| c.is_ascii_digit()).unwrap_or(bare.len()));
    match (prefix, number.parse::<u16>()) {
        ("" | "ansi" | "oem" | "cp" | "windows" | "win" | "ibm" | "ms" | "dos", Ok(page)) => codec_of_page(page),
        ("ldid", Ok(language)) => codec_of_page(code_page_of_language(language.try_into().ok()?)?),
        _ => labelled(name).or_else(|| match bare.as_str() {
            "shiftjis" => labelled("shift_jis"),
            "euc" | "eucjp" => labelled("euc-jp"),
            "euckr" => labelled("euc-kr"),
            "koi8r" => labelled("koi8-r"),
            "koi8u" => labelled("koi8-u"),
            other => labelled(other),
        }),
    }
}

/// The code page of a dBase language driver.
fn code_page_of_language(language: u8) -> Option<u16> {
    Some(match language {
        0x01 | 0x09 | 0x0B | 0x0D | 0x0F | 0x11 | 0x15 | 0x18 | 0x19 | 0x1B => 437,
        0x02 | 0x0A | 0x0E | 0x10 | 0x12 | 0x14 | 0x16 | 0x1A | 0x1D | 0x25 | 0x37 => 850,
        0x03 | 0x57..=0x59 => 1252,
        0x04 => 10000,
        0x08 | 0x17 | 0x66 => 865,
        0x13 | 0x7B => 932,
        0x1C | 0x6C => 863,
        0x1F | 0x22 | 0x23 | 0x40 | 0x64 | 0x87 => 852,
        0x24 => 860,
        0x26 | 0x65 => 866,
        0x4D | 0x7A => 936,
        0x4E | 0x79 => 949,
        0x4F | 0x78 => 950,
        0x50 | 0x7C => 874,
        0x67 => 861,
        0x6A | 0x86 => 737,
        0x6B | 0x88 => 857,
        0x7D => 1255,
        0x7E => 1256,
        0x96 => 10007,
        0xC8 => 1250,
        0xC9 => 1251,
        0xCA => 1254,
        0xCB => 1253,
        0xCC => 1257,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_pages_are_known_in_their_many_spellings() {
        let cases: [(&[&str], &[u8], &str); 8] = [
            (&["UTF-8", "utf8", "UTF 8", "65001"], "é".as_bytes(), "é"),
            (&["1252", "ANSI 1252", "CP1252", "Windows-1252", "88591", "ISO-8859-1", "LDID/87"], b"\xe9", "é"),
            (&["885915", "8859-15", "ISO 8859-15"], b"\xa4", "€"),
            (&["OEM 850", "cp437", "IBM852"], b"\x82", "é"),
            (&["866", "OEM 866"], b"\xa6", "ж"),
            (&["koi8r", "KOI8-R"], b"\xd6", "ж"),
            (&["Big-5", "950"], b"\xa4\xa4", "中"),
            (&["SJIS", "shiftjis", "Shift_JIS", "932"], b"\x83\x4a", "カ"),
        ];
        for (names, bytes, text) in cases {
            for name in names {
                assert_eq!(Charset::choose(None, Some(name), 0).unwrap().decode(bytes).unwrap(), text, "{name}");
            }
        }
    }

    #[test]
    fn the_setting_beats_the_cpg_which_beats_the_language_byte() {
        let decoded = |setting, cpg| Charset::choose(setting, cpg, 0xC9).unwrap().decode(b"\xe6").unwrap();
        assert_eq!(
            [decoded(None, None), decoded(None, Some("1252")), decoded(Some("1253"), Some("1252"))],
            ["ж", "æ", "ζ"]
        );
    }

    #[test]
    fn an_unknown_name_reads_only_ascii() {
        let charset = Charset::choose(None, Some("System"), 0).unwrap();
        assert_eq!(charset.decode(b"plain").unwrap(), "plain");
        assert!(charset.decode(b"\xe9").unwrap_err().message().contains("ENCODING"));
        assert!(Charset::choose(None, Some("UTF-16"), 0).is_err());
    }
}
