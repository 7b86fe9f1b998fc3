//! Recognises a source's compression, format and encoding by its first bytes.

use std::fs::File;
use std::io::{Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::batches::Batches;
use crate::error::{Cause, Result};
use crate::formats::{arff, columnar, delimited, libsvm, spreadsheet};
use crate::lines::Lines;
use crate::{Options, Sheet};

type Stream<'a> = Box<dyn Read + 'a>;

const EXTENSIONS: &[&str] = &[
    "csv", "tsv", "tab", "psv", "txt", "data", "dat", "arff", "libsvm", "svm", "svmlight", "parquet", "pq",
    "xlsx", "xlsm", "xlsb", "xls", "ods", "gz", "gzip", "zst", "zstd",
];

/// Formats that users may bring and that are not read, by their first bytes.
const UNREAD: &[(&[u8], &str)] = &[
    (b"BZh91AY&SY", "is compressed with bzip2; unpack it first"),
    (b"\xfd7zXZ\0", "is compressed with xz; unpack it first"),
    (b"ARROW1\0", "is an Arrow or Feather file; save it as Parquet"),
    (b"\xff\xfe\0\0", "is UTF-32 text; save it as UTF-8"),
    (b"\0\0\xfe\xff", "is UTF-32 text; save it as UTF-8"),
    (b"\x89METAKIN", "is a metakin model, not a table"),
    (b"%PDF-", "is a PDF document, not a table"),
    (b"SQLite format 3", "is an SQLite database; export the table as CSV"),
];

pub(crate) fn is_known_extension(extension: &str) -> bool {
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// With `batches`, the sheet has only the rows that were not sent there.
pub(crate) fn read(
    stream: impl Read,
    name: &str,
    options: &Options,
    batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    let (mut head, mut stream) = peek(Box::new(stream))?;
    let mut compression = Vec::new();
    // Downloads are sometimes compressed twice, but an archive that holds itself must not loop.
    for _ in 0..2 {
        let (kind, unpacked): (_, Stream<'_>) = match head[..] {
            [0x1f, 0x8b, ..] => ("gzip", Box::new(flate2::read::MultiGzDecoder::new(stream))),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                ("zstd", Box::new(zstd::Decoder::new(stream).map_err(Cause::damaged)?))
            }
            _ => break,
        };
        compression.push(kind);
        (head, stream) = peek(unpacked)?;
    }
    if let Some((_, problem)) = UNREAD.iter().find(|(magic, _)| head.starts_with(magic)) {
        return Err(Cause::NoTable(format!("it {problem}")));
    }
    let workbook = head.starts_with(b"PK\x03\x04") || head.starts_with(b"\xd0\xcf\x11\xe0");
    if options.sheet.is_some() && !workbook {
        return Err(Cause::NoTable("it is no workbook, so --sheet does not apply".to_owned()));
    }
    let mut sheet = if workbook {
        spreadsheet::read(&whole(stream, options)?, options, batches)?
    } else if is_parquet(&head) {
        columnar::read_parquet(bytes::Bytes::from(whole(stream, options)?), options, batches)?
    } else {
        // Text that is taken in batches is never held whole, so its length has no limit.
        let mut options = options.clone();
        options.limits.max_cells = if batches.is_some() { usize::MAX } else { options.limits.max_cells };
        read_text(&head, stream, name, &options, batches)?
    };
    if !compression.is_empty() {
        sheet.guess("compression", compression.join(", "), "");
    }
    Ok(sheet)
}

fn is_parquet(head: &[u8]) -> bool {
    head.starts_with(b"PAR1") && head.get(4).is_none_or(|byte| !matches!(byte, b',' | b';' | b'\t' | b' '..))
}

/// As [`read`], for batches of a file. Parquet is then read in place, a page at a time.
pub(crate) fn read_file(
    mut file: File,
    name: &str,
    options: &Options,
    batches: &mut Batches<'_>,
) -> Result<Sheet> {
    let mut head = Vec::new();
    file.by_ref().take(5).read_to_end(&mut head).map_err(Cause::damaged)?;
    if is_parquet(&head)
        && options.sheet.is_none()
        && file.metadata().is_ok_and(|metadata| metadata.is_file())
    {
        let mut options = options.clone();
        options.limits.max_cells = usize::MAX;
        return columnar::read_parquet(file, &options, Some(batches));
    }
    read(Cursor::new(head).chain(file), name, options, Some(batches))
}

/// The first bytes, and the whole stream again.
fn peek(mut stream: Stream<'_>) -> Result<(Vec<u8>, Stream<'_>)> {
    let mut head = Vec::new();
    stream.by_ref().take(1024).read_to_end(&mut head).map_err(Cause::damaged)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// All bytes of a format that is read out of order.
fn whole(stream: Stream<'_>, options: &Options) -> Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), options.limits.max_cells);
    let most = limit.saturating_mul(8).saturating_add(options.limits.max_line_bytes);
    stream.take(most as u64).read_to_end(&mut bytes).map_err(|error| match error.kind() {
        std::io::ErrorKind::OutOfMemory => Cause::Memory,
        _ => Cause::damaged(error),
    })?;
    if bytes.len() == most {
        let found = format!("its {most} bytes or more make over {limit} cells");
        return Err(Cause::Limit { found, limit, flag: "--max-cells" });
    }
    Ok(bytes)
}

fn read_text(
    head: &[u8],
    stream: Stream<'_>,
    name: &str,
    options: &Options,
    batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    let told = options.encoding.as_deref().map(encoding_named).transpose()?;
    let marked = Encoding::for_bom(head).map(|(encoding, _)| encoding);
    let encoding = marked.or(told).or_else(|| unmarked_utf16(head));
    let stream = match encoding {
        Some(encoding) if encoding != UTF_8 => {
            Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).strip_bom(true).build(stream))
        }
        _ => stream,
    };
    let mut lines = Lines::new(stream, options.limits, told != Some(UTF_8));
    let sample = lines.sample()?;
    let start = sample.iter().map(|line| line.trim_start()).find(|line| !line.is_empty()).unwrap_or_default();
    let squeezed: String = sample
        .iter()
        .flat_map(|line| line.chars())
        .filter(|letter| !letter.is_whitespace())
        .take(9)
        .collect();
    if ["{\"", "[{", "<?xml", "<!doctype", "<html"]
        .iter()
        .any(|opening| squeezed.to_lowercase().starts_with(opening))
    {
        let opening = crate::error::excerpt(start);
        return Err(Cause::NoTable(format!(
            "it looks like JSON, XML or a web page ('{opening}'); save the table as CSV"
        )));
    }
    let named_as = |extension: &str| name.to_lowercase().split('.').skip(1).any(|part| part == extension);
    let only_comments =
        sample.iter().all(|line| line.trim().is_empty() || line.trim_start().starts_with('%'));
    let mut sheet = if arff::recognises(&sample) || (only_comments && (named_as("arff") || !start.is_empty()))
    {
        arff::read(&mut lines, options, batches)?
    } else if options.delimiter.is_none()
        && libsvm::recognises(&sample, named_as("libsvm") || named_as("svm"))
    {
        libsvm::read(&mut lines, options, batches)?
    } else {
        delimited::read(&mut lines, &sample, options, batches)?
    };
    if let Some(line) = lines.first_legacy_line() {
        sheet.notes.push(format!(
            "line {line} is not UTF-8, so it was read as Windows-1252; --encoding names another"
        ));
        sheet.guess("encoding", "windows-1252", "--encoding");
    } else {
        sheet.guess("encoding", encoding.unwrap_or(UTF_8).name(), "--encoding");
    }
    Ok(sheet)
}

fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let spellings =
        [name.to_owned(), name.replace('_', "-"), name.replace(['-', '_'], ""), name.replace("-sig", "")];
    let found = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let common =
        ["utf-8", "utf-16le", "utf-16be", "windows-1252", "windows-1250", "windows-1251", "shift_jis", "gbk"];
    found.ok_or_else(|| metakin_core::Error::unknown("encoding", name, common).into())
}

/// UTF-16 without a byte-order mark shows in the zero halves of its digits and delimiters.
fn unmarked_utf16(head: &[u8]) -> Option<&'static Encoding> {
    let zeros = |parity: usize| head.iter().skip(parity).step_by(2).filter(|&&byte| byte == 0).count();
    let dominant = |parity: usize| 8 * zeros(parity) > head.len() && zeros(parity) > 8 * zeros(1 - parity);
    if dominant(1) { Some(UTF_16LE) } else { dominant(0).then_some(UTF_16BE) }
}
