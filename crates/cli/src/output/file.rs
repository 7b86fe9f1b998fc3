//! Output files, which appear whole or not at all.

use std::io::Write;
use std::path::{Path, PathBuf};

/// Refuses a path that is one of the command's `inputs`. Returns the file that it leads to.
pub(crate) fn check_destination(path: &Path, inputs: &[&Path]) -> anyhow::Result<PathBuf> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == real)) {
        anyhow::bail!(
            "{}: this is an input, and will not be written over; name another file",
            path.display()
        );
    }
    Ok(real)
}

/// Writes beside `path`, then renames.
pub(crate) fn write_whole(path: &Path, content: &str, inputs: &[&Path]) -> anyhow::Result<()> {
    let real = check_destination(path, inputs)?;
    let write = || {
        // A device or a pipe cannot be replaced.
        if real.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return std::fs::write(&real, content);
        }
        let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(content.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&real).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| anyhow::anyhow!("{}: cannot write the file: {error}", path.display()))
}
