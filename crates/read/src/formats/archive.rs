//! A zip archive that holds a table.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::error::{Cause, Result};

pub(crate) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    /// Its files, but for the hidden ones that macOS adds.
    names: Vec<String>,
}

impl<'a> Archive<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(Cause::damaged)?;
        let is_shown = |name: &String| {
            !name.ends_with('/') && !name.starts_with("__MACOSX/") && !base(name).starts_with('.')
        };
        let names = zip.file_names().flatten().map(|name| name.to_string()).filter(is_shown).collect();
        Ok(Self { zip, names })
    }

    pub(crate) fn is_workbook(&self) -> bool {
        self.names
            .iter()
            .any(|name| matches!(&**name, "[Content_Types].xml" | "content.xml") || name.starts_with("xl/"))
    }

    /// The name of the file that is `wanted`, or else of its one table; and whether `wanted` chose it.
    pub(crate) fn table(
        &self,
        wanted: Option<&str>,
        is_table: impl Fn(&str) -> bool,
    ) -> Result<(String, bool)> {
        if let Some(name) =
            self.names.iter().find(|name| wanted.is_some_and(|wanted| [name, base(name)].contains(&wanted)))
        {
            return Ok((name.clone(), true));
        }
        let is_about =
            |name: &str| ["readme", "licen"].iter().any(|word| base(name).to_lowercase().starts_with(word));
        let tables =
            self.names.iter().filter(|name| self.names.len() == 1 || (is_table(name) && !is_about(name)));
        match Vec::from_iter(tables.map(String::as_str))[..] {
            [only] => Ok((only.to_owned(), false)),
            [] => Err(Cause::NoTable("it is a zip archive that holds no table".to_owned())),
            ref all => Err(Cause::NoTable(format!(
                "it is a zip archive of {} tables ({}); name one with --sheet",
                all.len(),
                all[..all.len().min(8)].join(", ")
            ))),
        }
    }

    pub(crate) fn with_entry<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut dyn Read) -> Result<T>,
    ) -> Result<T> {
        let mut zip = self.zip.clone();
        let unreadable =
            |error| Cause::NoTable(format!("its '{name}' cannot be unpacked ({error}); unpack it first"));
        read(&mut zip.by_name(name).map_err(unreadable)?)
    }
}

fn base(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}
