//! Decodes a file, and splits it at LF, CR LF and CR.

use std::fs::File;
use std::io::{BufRead, BufReader};

use encoding_rs::{Decoder, DecoderResult, Encoding};
use geoferry_plugin::{Context, Error, Result};

const LONGEST_TEXT: usize = 1 << 30;

pub(super) struct Lines {
    file: BufReader<File>,
    /// `None` after the end of the file.
    decoder: Option<Decoder>,
    text: String,
    /// Where the part of `text` begins that has not been given.
    start: usize,
    given: u64,
    bytes: (u64, u64),
    context: Context,
}

impl Lines {
    pub fn new(file: File, encoding: &'static Encoding, context: &Context) -> Result<Self> {
        let (bytes, file) = ((0, file.metadata()?.len()), BufReader::with_capacity(1 << 18, file));
        let (decoder, context) = (Some(encoding.new_decoder()), context.clone());
        Ok(Self { file, decoder, text: String::new(), start: 0, given: 0, bytes, context })
    }

    /// With its number.
    pub fn next_line(&mut self) -> Result<Option<(u64, String)>> {
        let mut searched = 0;
        loop {
            let rest = &self.text[self.start..];
            let end = rest[searched..].find(['\n', '\r']).map_or(rest.len(), |end| searched + end);
            // An LF may follow a CR that comes last.
            if matches!(&rest[end..], "" | "\r") && self.decoder.is_some() {
                searched = end;
                self.decode_more()?;
                continue;
            }
            if rest.is_empty() {
                return Ok(None);
            }
            let line = rest[..end].to_owned();
            self.start += rest.len().min(end + if rest[end..].starts_with("\r\n") { 2 } else { 1 });
            self.given += 1;
            return Ok(Some((self.given, line)));
        }
    }

    /// All the text as one line, the first time that it is called.
    pub fn whole(&mut self) -> Result<Option<(u64, String)>> {
        while self.decoder.is_some() {
            self.decode_more()?;
        }
        self.given += 1;
        Ok((self.given == 1).then(|| (1, std::mem::take(&mut self.text))))
    }

    fn decode_more(&mut self) -> Result<()> {
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        self.context.check_cancelled()?;
        self.text.drain(..std::mem::take(&mut self.start));
        if self.text.len() > LONGEST_TEXT {
            return Err(Error::data("a row's text is longer than 1 GiB").at_line(self.given + 1));
        }
        let bytes = self.file.fill_buf()?;
        let is_last = bytes.is_empty();
        self.text.reserve(decoder.max_utf8_buffer_length_without_replacement(bytes.len()).unwrap_or_default());
        let (outcome, read) = decoder.decode_to_string_without_replacement(bytes, &mut self.text, is_last);
        if let DecoderResult::Malformed(..) = outcome {
            let message = format!("this is not {}; name the encoding with -r ENCODING=NAME", decoder.encoding().name());
            return Err(Error::data(message).at_line(self.given + 1 + self.text.matches('\n').count() as u64));
        }
        self.file.consume(read);
        self.bytes.0 += read as u64;
        self.context.progress(self.bytes.0, self.bytes.1);
        if is_last {
            self.decoder = None;
        }
        Ok(())
    }
}
