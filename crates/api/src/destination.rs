//! Output files, which appear whole or not at all.

use std::io::Write;
use std::path::{Path, PathBuf};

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
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
            let problem = "this is an input, and will not be written over; name another file".to_owned();
            return Err(Error::Output { path: path.to_owned(), problem });
        }
        Ok(Self { path: path.to_owned(), real })
    }

    /// Writes a temporary file in the same folder, then renames it. A failure leaves an older file as it was.
    pub fn write(&self, content: &[u8]) -> Result<()> {
        self.replace(content).map_err(|error| Error::Output {
            path: self.path.clone(),
            problem: format!("cannot write the file: {error}"),
        })
    }

    fn replace(&self, content: &[u8]) -> std::io::Result<()> {
        let real = &self.real;
        // A device or a pipe cannot be replaced.
        if real.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return std::fs::write(real, content);
        }
        let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(real).map(drop).map_err(|error| error.error)
    }
}
