//! Output files, which appear whole or not at all.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::error::{Error, Result};

/// A file to write. Make it before the work, so that a path which is refused wastes none.
#[derive(Debug, Clone)]
pub struct Destination {
    path: PathBuf,
    /// The file that `path` leads to, through any links.
    real: PathBuf,
}

impl Destination {
    /// Refuses a path that leads to one of the `inputs` of the same work.
    pub fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // Standard input may be a file too, and a folder is read by its Parquet files.
        let leads_here = |input: &&Path| {
            let input = if *input == Path::new("-") { Path::new("/dev/stdin") } else { input };
            let is_part = real.extension().is_some_and(|extension| extension == "parquet");
            let holds = |input: PathBuf| input == real || (is_part && real.starts_with(input));
            real.is_file() && input.canonicalize().is_ok_and(holds)
        };
        if inputs.iter().any(leads_here) {
            let problem = "this is an input, and will not be written over; name another file".to_owned();
            return Err(Error::Output { path: path.to_owned(), problem });
        }
        Ok(Self { path: path.to_owned(), real })
    }

    /// Refuses a file that could not be written, and leaves everything as it is.
    pub fn check(self) -> Result<Self> {
        let tried = match self.real.metadata() {
            Ok(metadata) if metadata.is_dir() => Err(std::io::ErrorKind::IsADirectory.into()),
            Ok(metadata) if !metadata.is_file() => Ok(()),
            _ => AtomicWriteFile::open(&self.real).and_then(AtomicWriteFile::discard),
        };
        tried.map_err(|error| self.failure(error))?;
        Ok(self)
    }

    /// Writes a temporary file in the same folder, then renames it. A failure leaves an older file as it was, and
    /// success keeps that file's permissions. Where the file system allows, the temporary file has no name until it is
    /// whole, so that an interrupted program leaves nothing behind.
    pub fn write(&self, content: &[u8]) -> Result<()> {
        self.write_with(|write| write(content))
    }

    /// Writes the file whole or not at all, with content that `fill` hands over piece by piece.
    pub fn write_with(
        &self,
        fill: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let failure = |error| self.failure(error);
        // A device or a pipe cannot be replaced.
        if self.real.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            let mut file = File::create(&self.real).map_err(failure)?;
            return fill(&mut |piece| file.write_all(piece).map_err(failure));
        }
        let mut file = AtomicWriteFile::open(&self.real).map_err(failure)?;
        fill(&mut |piece| file.write_all(piece).map_err(failure))?;
        file.commit().map_err(failure)
    }

    fn failure(&self, error: std::io::Error) -> Error {
        Error::Output { path: self.path.clone(), problem: format!("cannot write the file: {error}") }
    }
}
