//! Recognises a source's compression and format by its first bytes.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use crate::batches::Batches;
use crate::error::{Cause, Result, excerpt};
use crate::formats::archive::Archive;
use crate::formats::{arff, columnar, delimited, json, libsvm, partitions, sas, spreadsheet, spss, stata};
use crate::lines::Lines;
use crate::text::{Again, Stream, Text, peek};
use crate::{Options, Sheet};

/// The extensions of files that a folder of tables may hold. `json` and `zip` are left out, since such files are mostly others.
const EXTENSIONS: &[&str] = &[
    "csv", "tsv", "tab", "psv", "txt", "data", "dat", "arff", "libsvm", "svm", "svmlight", "parquet", "pq",
    "feather", "arrow", "jsonl", "ndjson", "sav", "zsav", "dta", "sas7bdat", "xpt", "xlsx", "xlsm", "xlsb",
    "xls", "ods", "gz", "gzip", "zst", "zstd",
];

/// Formats that users may bring and that are not read, by their first bytes.
const UNREAD: &[(&[u8], &str)] = &[
    (b"BZh91AY&SY", "is compressed with bzip2; unpack it first"),
    (b"\xfd7zXZ\0", "is compressed with xz; unpack it first"),
    (b"FEA1\0", "is of Feather's first version; save it as Feather 2 or Parquet"),
    (b"\xff\xfe\0\0", "is UTF-32 text; save it as UTF-8"),
    (b"\0\0\xfe\xff", "is UTF-32 text; save it as UTF-8"),
    (b"\x89METAKIN", "is a metakin model, not a table"),
    (b"%PDF-", "is a PDF document, not a table"),
    (b"SQLite format 3", "is an SQLite database; export the table as CSV"),
];

/// Downloads are sometimes packed twice, but an archive that holds itself must not loop.
const MAX_LAYERS: usize = 3;

pub(crate) fn is_known_extension(extension: &str) -> bool {
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Reads a file, a folder of Parquet files, or standard input. With `batches`, the sheet has only the rows that were not
/// sent there, and Parquet is read in place, a page at a time.
pub(crate) fn read_path(
    path: &Path,
    name: &str,
    options: &Options,
    batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    if path == Path::new("-") {
        return read(&mut std::io::stdin().lock(), name, options, batches);
    }
    if path.is_dir() {
        return partitions::read(path, &unbounded(options, batches.is_some()), batches);
    }
    let (mut file, mut head) = (File::open(path).map_err(Cause::Open)?, Vec::new());
    file.by_ref().take(5).read_to_end(&mut head).map_err(Cause::damaged)?;
    if (batches.is_some() || options.limits.memory.is_some())
        && columnar::is_parquet(&head)
        && options.sheet.is_none()
        && path.is_file()
    {
        return match batches {
            Some(_) => columnar::read_parquet(file, &unbounded(options, true), batches),
            None => without_lines(columnar::read_parquet(file, options, None)?, options),
        };
    }
    // A fit is to be refused early, so the rows of its file may be counted ahead.
    let again =
        |count: &dyn Fn(&mut dyn Read) -> usize| File::open(path).map_or(0, |mut file| count(&mut file));
    let again = (options.limits.memory.is_some() && path.is_file()).then_some(&again as Again<'_>);
    Source { name, options, layers: 0, again }.read(&mut Cursor::new(head).chain(file), batches)
}

/// What is taken in batches is never held whole, so its length has no limit.
fn unbounded(options: &Options, is_in_batches: bool) -> Options {
    let mut options = options.clone();
    options.limits.max_cells = if is_in_batches { usize::MAX } else { options.limits.max_cells };
    options
}

pub(crate) fn read(
    stream: &mut dyn Read,
    name: &str,
    options: &Options,
    batches: Option<&mut Batches<'_>>,
) -> Result<Sheet> {
    Source { name, options, layers: 0, again: None }.read(stream, batches)
}

#[derive(Clone, Copy)]
struct Source<'a> {
    name: &'a str,
    options: &'a Options,
    /// How often it has been unpacked.
    layers: usize,
    again: Option<Again<'a>>,
}

type Unpack = fn(Stream<'_>) -> std::io::Result<Stream<'_>>;

fn compression(head: &[u8]) -> Option<(&'static str, Unpack)> {
    match head {
        [0x1f, 0x8b, ..] => Some(("gzip", |stream| Ok(Box::new(flate2::read::MultiGzDecoder::new(stream))))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Some(("zstd", |stream| Ok(Box::new(zstd::Decoder::new(stream)?))))
        }
        _ => None,
    }
}

impl Source<'_> {
    fn read(self, stream: &mut dyn Read, batches: Option<&mut Batches<'_>>) -> Result<Sheet> {
        let ((head, stream), options) = (peek(Box::new(stream))?, self.options);
        if self.layers > MAX_LAYERS {
            return Err(Cause::NoTable("it is packed again and again; unpack it first".to_owned()));
        }
        if let Some((_, problem)) = UNREAD.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(Cause::NoTable(format!("it {problem}")));
        }
        if spss::is_portable(&head) {
            return Err(Cause::NoTable("it is an SPSS portable file; save it as .sav or CSV".to_owned()));
        }
        if let Some((kind, unpack)) = compression(&head) {
            return self.read_compressed(stream, unpack, batches).map(|sheet| sheet.unpacked_from(kind));
        }
        if head.starts_with(b"PK\x03\x04") {
            return self.read_zip(&self.whole(stream)?, batches);
        }
        if head.starts_with(b"\xd0\xcf\x11\xe0") {
            return spreadsheet::read(&self.whole(stream)?, options, batches);
        }
        if options.sheet.is_some() {
            return Err(Cause::NoTable("it is no workbook, so --sheet does not apply".to_owned()));
        }
        let sheet = match &head {
            head if columnar::is_parquet(head) => {
                columnar::read_parquet(bytes::Bytes::from(self.whole(stream)?), options, batches)
            }
            head if columnar::is_arrow(head) => columnar::read_arrow(&self.whole(stream)?, options, batches),
            head if spss::recognises(head) => spss::read(&self.whole(stream)?, options, batches.as_deref()),
            head if stata::recognises(head) => stata::read(&self.whole(stream)?, options, batches.as_deref()),
            head if sas::recognises(head) => {
                sas::read(self.whole(stream)?, Path::new(self.name), options, batches.as_deref())
            }
            _ => return self.read_text(stream, batches),
        };
        sheet.and_then(|sheet| without_lines(sheet, options))
    }

    fn read_compressed(
        self,
        stream: Stream<'_>,
        unpack: Unpack,
        batches: Option<&mut Batches<'_>>,
    ) -> Result<Sheet> {
        let inner = Self { layers: self.layers + 1, again: None, ..self };
        if batches.is_some() || self.options.sample.is_some() {
            return inner.read(&mut unpack(stream).map_err(Cause::damaged)?, batches);
        }
        let packed = self.whole(stream)?;
        let open = || unpack(Box::new(&packed[..]));
        let again =
            |count: &dyn Fn(&mut dyn Read) -> usize| open().map_or(0, |mut stream| count(&mut stream));
        Source { again: Some(&again), ..inner }.read(&mut open().map_err(Cause::damaged)?, None)
    }

    fn read_zip(self, bytes: &[u8], batches: Option<&mut Batches<'_>>) -> Result<Sheet> {
        let archive = Archive::open(bytes)?;
        if archive.is_workbook() {
            return spreadsheet::read(bytes, self.options, batches);
        }
        let is_table = |name: &str| {
            name.rsplit_once('.').is_some_and(|(_, own)| is_known_extension(own) || own == "json")
        };
        let (name, is_chosen) = archive.table(self.options.sheet.as_deref(), is_table)?;
        let options =
            &Options { sheet: self.options.sheet.clone().filter(|_| !is_chosen), ..self.options.clone() };
        let again = |count: &dyn Fn(&mut dyn Read) -> usize| {
            archive.with_entry(&name, |entry| Ok(count(entry))).unwrap_or(0)
        };
        let inner = Source { name: &name, options, layers: self.layers + 1, again: Some(&again) };
        let mut sheet = archive.with_entry(&name, |entry| inner.read(entry, batches))?.unpacked_from("zip");
        sheet.guess("file in the archive", &name, "--sheet");
        Ok(sheet)
    }

    /// All bytes of a format that is read out of order.
    fn whole(self, stream: Stream<'_>) -> Result<Vec<u8>> {
        let (mut bytes, limit) = (Vec::new(), self.options.limits.max_cells);
        let most = limit.saturating_mul(8).saturating_add(self.options.limits.max_line_bytes);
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

    fn read_text(self, stream: Stream<'_>, batches: Option<&mut Batches<'_>>) -> Result<Sheet> {
        let text = Text::new(stream, self.options)?;
        if json::recognises(&text.head) {
            let sheet = json::read(self.whole(text.stream)?, self.options, batches.as_deref())?;
            return without_lines(sheet, self.options);
        }
        let (options, encoding) = (&unbounded(self.options, batches.is_some()), text.encoding);
        let thinned = options.clone().thinned();
        let mut lines = Lines::new(text, &thinned);
        let sample = lines.sample()?;
        let start = sample.first().map_or("", |line| line.trim_start());
        if ["<?xml", "<!doctype", "<html"].iter().any(|opening| start.to_lowercase().starts_with(opening)) {
            let opening = excerpt(start);
            return Err(Cause::NoTable(format!(
                "it looks like XML or a web page ('{opening}'); save the table as CSV"
            )));
        }
        let named_as =
            |extension: &str| self.name.to_lowercase().split('.').skip(1).any(|part| part == extension);
        let only_comments = sample.iter().all(|line| line.trim_start().starts_with('%'));
        let mut sheet =
            if arff::recognises(&sample) || (only_comments && (named_as("arff") || !start.is_empty())) {
                arff::read(&mut lines, options, batches)?
            } else if options.delimiter.is_none()
                && libsvm::recognises(&sample, named_as("libsvm") || named_as("svm"))
            {
                libsvm::read(&mut lines, options, batches)?
            } else {
                delimited::read(&mut lines, &sample, &thinned, self.again, batches)?
            };
        if let Some(line) = lines.first_legacy_line() {
            sheet.notes.push(format!(
                "line {line} is not UTF-8, so it was read as Windows-1252; --encoding names another"
            ));
            sheet.guess("encoding", "windows-1252", "--encoding");
        } else {
            sheet.guess("encoding", encoding.unwrap_or(encoding_rs::UTF_8).name(), "--encoding");
        }
        Ok(sheet)
    }
}

/// The sheet of a format that has no lines, unless the user has counted on some.
fn without_lines(sheet: Sheet, options: &Options) -> Result<Sheet> {
    if options.header_row.is_some() || !options.skip_rows.is_empty() {
        let problem = "its format names its own columns, so --skip-rows and --header-row do not apply";
        return Err(Cause::NoTable(problem.to_owned()));
    }
    Ok(sheet)
}
