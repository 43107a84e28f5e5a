//! What the text formats share: gzip, decoding and lines.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use nd4rs_core::{Error, Result, ensure, invalid};

use crate::{Bytes, io_error};

/// Keeps a file without line ends, which gzip can make a thousand times smaller, from filling the
/// memory.
const LONGEST_LINE_MIB: usize = 256;

/// Longest first. Windows makes the first out of the second, when a program writes that to a stream
/// of text.
const LINE_ENDS: [&[u8]; 4] = [b"\r\r\n", b"\r\n", b"\r", b"\n"];

const FIRST_WINDOW_BYTES: usize = 64 << 10;

pub fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Opens a text file, through gzip if its name says so.
pub fn open_text(path: &Path) -> Result<Box<dyn Read>> {
    let file = File::open(path).map_err(io_error)?;
    Ok(if is_gzip(path) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) })
}

/// Gives the true cause in place of `error`, if the input that was refused is binary.
pub fn unless_binary(error: Error, input: &str) -> Error {
    if !input.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        return error;
    }
    invalid!(
        "this is not UTF-8 text. Unpack a compressed file first, unless it is gzip and its name \
         ends in .gz, and save a workbook as CSV"
    )
}

/// Whether this has the form of what a spreadsheet writes, in any language, for a cell that it
/// cannot compute or show: `#N/A`, `#WERT!` or `#####`. Taken for a comment, it would silently drop
/// a row.
pub fn is_cell_error(cell: &str) -> bool {
    let Some(name) = cell.strip_prefix('#') else { return false };
    let is_too_wide = name.len() >= 2 && name.bytes().all(|byte| byte == b'#');
    let is_named = name.starts_with(|c: char| c.is_alphabetic() || "¡¿\u{FFFD}".contains(c));
    let is_exclaimed = name.ends_with(['!', '?']) && !name.contains(' ');
    is_too_wide
        || (is_named && (is_exclaimed || name == "n/a" || !name.contains(char::is_lowercase)))
}

/// Whether the `#` at `at` is part of a number, as in Visual C's `1.#INF`.
pub fn is_within_number(text: &str, at: usize) -> bool {
    text[..at].ends_with("1.") && text[at + 1..].starts_with(|c: char| c.is_ascii_uppercase())
}

#[derive(Clone, Copy, Default)]
struct Place {
    /// In the window.
    at: usize,
    lines_read: u64,
}

/// UTF-8, or what a byte-order mark names, with any line ends. Bytes of another encoding become
/// U+FFFD, which does no harm in a heading or a comment.
pub struct Lines<'a> {
    source: Box<dyn Read + 'a>,
    window: Bytes,
    filled: usize,
    next: Place,
    bookmark: Option<Place>,
}

impl<'a> Lines<'a> {
    pub fn new(source: impl Read + 'a) -> Result<Self> {
        let source = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(source);
        let window = Bytes::new(FIRST_WINDOW_BYTES)?;
        Ok(Self {
            source: Box::new(source),
            window,
            filled: 0,
            next: Place::default(),
            bookmark: None,
        })
    }

    /// The number of the line that was read last, counting from 1.
    pub fn number(&self) -> u64 {
        self.next.lines_read
    }

    /// Returns a line without its end.
    pub fn next_line(&mut self) -> Result<Option<&str>> {
        self.up_to(|unread| memchr::memchr2(b'\n', b'\r', unread))
    }

    /// Returns what comes before the next of these ASCII characters, which must include both line
    /// ends.
    pub(crate) fn next_piece(&mut self, ends: &[u8]) -> Result<Option<&str>> {
        self.up_to(|unread| unread.iter().position(|byte| ends.contains(byte)))
    }

    /// Runs `action`, and then returns to this place.
    pub(crate) fn look_ahead<T>(
        &mut self,
        action: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.bookmark = Some(self.next);
        let result = action(self);
        self.next = self.bookmark.take().expect("one look ahead at a time");
        result
    }

    fn up_to(&mut self, find_end: impl Fn(&[u8]) -> Option<usize>) -> Result<Option<&str>> {
        let mut len = 0;
        loop {
            let unread = &self.window[self.next.at..self.filled];
            len = find_end(&unread[len..]).map_or(unread.len(), |more| len + more);
            ensure!(
                len <= LONGEST_LINE_MIB << 20,
                "line {}: it is longer than {LONGEST_LINE_MIB} MiB",
                self.number() + 1
            );
            if len + LINE_ENDS[0].len() <= unread.len() || !self.read_more()? {
                break;
            }
        }
        let (text, rest) = self.window[self.next.at..self.filled].split_at(len);
        if text.is_empty() && rest.is_empty() {
            return Ok(None);
        }
        let line_end = LINE_ENDS.into_iter().find(|end| rest.starts_with(end));
        self.next.at += len + line_end.map_or(rest.len().min(1), <[u8]>::len);
        self.next.lines_read += u64::from(line_end.is_some() || rest.is_empty());
        str::from_utf8(text).map(Some).map_err(|cause| invalid!("{cause}"))
    }

    /// Returns whether there was more.
    fn read_more(&mut self) -> Result<bool> {
        if self.filled == self.window.len() {
            self.make_room()?;
        }
        let count = self.source.read(&mut self.window[self.filled..]).map_err(io_error)?;
        self.filled += count;
        Ok(count > 0)
    }

    fn make_room(&mut self) -> Result<()> {
        let needed = self.bookmark.unwrap_or(self.next).at..self.filled;
        if needed.len() > self.window.len() / 2 {
            let mut larger = Bytes::new(2 * self.window.len())?;
            larger[..needed.len()].copy_from_slice(&self.window[needed.clone()]);
            self.window = larger;
        } else {
            self.window.copy_within(needed.clone(), 0);
        }
        self.bookmark.iter_mut().chain([&mut self.next]).for_each(|place| place.at -= needed.start);
        self.filled = needed.len();
        Ok(())
    }
}
