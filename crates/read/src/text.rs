//! From a stream of bytes to text.

use std::io::{Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Options;
use crate::error::{Cause, Result};

pub(crate) type Stream<'a> = Box<dyn Read + 'a>;

/// Unpacks a source anew for a function that counts something in it.
pub(crate) type Again<'a> = &'a dyn Fn(&dyn Fn(&mut dyn Read) -> usize) -> usize;

/// The first bytes, and the whole stream again.
pub(crate) fn peek(mut stream: Stream<'_>) -> Result<(Vec<u8>, Stream<'_>)> {
    let mut head = Vec::new();
    stream.by_ref().take(1024).read_to_end(&mut head).map_err(Cause::damaged)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// A stream that is UTF-8 if its encoding is known, and else as it came.
pub(crate) struct Text<'a> {
    pub stream: Stream<'a>,
    /// Its first bytes.
    pub head: Vec<u8>,
    /// The encoding of its source, if the user, a byte-order mark or the zeros of UTF-16 tell it.
    pub encoding: Option<&'static Encoding>,
}

impl<'a> Text<'a> {
    pub(crate) fn new(stream: Stream<'a>, options: &Options) -> Result<Self> {
        let ((head, stream), told) = (peek(stream)?, told_encoding(options)?);
        let encoding =
            Encoding::for_bom(&head).map(|marked| marked.0).or(told).or_else(|| unmarked_utf16(&head));
        let mut decoding = DecodeReaderBytesBuilder::new();
        decoding.encoding(encoding.filter(|&encoding| encoding != UTF_8)).utf8_passthru(true).strip_bom(true);
        let (head, stream) = peek(Box::new(decoding.build(stream)))?;
        Ok(Self { stream, head, encoding })
    }
}

/// The text of bytes whose encoding is not stated, and the place of the first that is no UTF-8. Such bytes are
/// Windows-1252, so files that were joined from both read right.
pub(crate) fn decode(bytes: Vec<u8>) -> (String, Option<usize>) {
    String::from_utf8(bytes).map(|text| (text, None)).unwrap_or_else(|error| {
        let pieces = error.as_bytes().utf8_chunks();
        let pieces = pieces.flat_map(|piece| {
            [piece.valid().into(), WINDOWS_1252.decode_without_bom_handling(piece.invalid()).0]
        });
        (pieces.collect(), Some(error.utf8_error().valid_up_to()))
    })
}

/// The text of a field of fixed width, without the spaces and zero bytes that fill it.
pub(crate) fn decode_field(bytes: &[u8], encoding: Option<&'static Encoding>) -> String {
    let text = encoding
        .map_or_else(|| decode(bytes.to_vec()).0, |own| own.decode_without_bom_handling(bytes).0.into());
    text.trim_matches([' ', '\0']).to_owned()
}

/// The encoding that the user names, if any.
pub(crate) fn told_encoding(options: &Options) -> Result<Option<&'static Encoding>> {
    options.encoding.as_deref().map(encoding_named).transpose()
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let spellings =
        [name.to_owned(), name.replace('_', "-"), name.replace(['-', '_'], ""), name.replace("-sig", "")];
    let found = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let common =
        ["utf-8", "utf-16le", "utf-16be", "windows-1252", "windows-1250", "windows-1251", "shift_jis", "gbk"];
    found.ok_or_else(|| metakin_core::base::Error::unknown("encoding", name, common).into())
}

/// UTF-16 without a byte-order mark shows in the zero halves of its digits and delimiters.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros = |parity: usize| head.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let dominant = |parity: usize| 8 * zeros(parity) > head.len() && zeros(parity) > 8 * zeros(1 - parity);
    if dominant(1) { Some(UTF_16LE) } else { dominant(0).then_some(UTF_16BE) }
}
