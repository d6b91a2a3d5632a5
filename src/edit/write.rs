//! Puts the changes of one module on disk: all of them or none.
//!
//! Under a lock on the folder, every file is checked to be as it was read and its new text is staged beside
//! it. Only then are the staged files renamed into place. Where there are several, a journal lists them first,
//! so that the next run can finish what a killed one began.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub const JOURNAL: &str = ".tffix-journal";

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct WriteError {
    pub path: PathBuf,
    pub cause: io::Error,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    before: Option<String>,
    after: String,
}

fn at(path: &Path) -> impl Fn(io::Error) -> WriteError {
    move |cause| WriteError { path: path.to_owned(), cause }
}

/// Staged files, removed unless they were renamed into place.
#[derive(Default)]
struct Staged(Vec<(PathBuf, PathBuf)>);

impl Drop for Staged {
    fn drop(&mut self) {
        self.0.iter().for_each(|(staged, _)| drop(fs::remove_file(staged)));
    }
}

impl Staged {
    fn add(&mut self, target: PathBuf, text: &str, like: Option<&fs::Metadata>) -> io::Result<()> {
        let staged = target.with_file_name(format!(".{}.tffix-new", target.file_name().unwrap_or_default().display()));
        let _ = fs::remove_file(&staged);
        let mut file = File::create_new(&staged)?;
        self.0.push((staged, target));
        if let Some(like) = like {
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                // Only a privileged user may give a file away, and only such a user needs to.
                let _ = std::os::unix::fs::fchown(&file, Some(like.uid()), Some(like.gid()));
            }
            file.set_permissions(like.permissions())?;
        }
        file.write_all(text.as_bytes())
    }

    fn commit(mut self) -> Result<(), WriteError> {
        self.0.iter().try_for_each(|(staged, target)| fs::rename(staged, target).map_err(at(target)))?;
        self.0.clear();
        Ok(())
    }
}

fn stage(staged: &mut Staged, change: &Change) -> io::Result<()> {
    let current = match fs::read(&change.path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        read => Some(read?),
    };
    // Another run, or another module that shares the file, got there first.
    if current.as_deref() == Some(change.after.as_bytes()) {
        return Ok(());
    }
    if current.as_deref() != change.before.as_deref().map(str::as_bytes) {
        return Err(io::Error::other("the file changed while tffix was working on it"));
    }
    if current.is_none() {
        return staged.add(change.path.clone(), &change.after, None);
    }
    let metadata = fs::metadata(&change.path)?;
    // Renaming would get around the file's own permissions, so they are tried first.
    File::options()
        .write(true)
        .open(&change.path)
        .map_err(|error| io::Error::other(format!("the file is read-only ({error})")))?;
    staged.add(fs::canonicalize(&change.path)?, &change.after, Some(&metadata))
}

fn lock(folder: &Path) -> Option<File> {
    // Where a folder cannot be locked, the check for changed files still stands.
    File::open(folder).ok().filter(|handle| handle.lock().is_ok())
}

/// Writes changes to files of one folder.
pub fn write(folder: &Path, changes: &[Change]) -> Result<(), WriteError> {
    let _lock = lock(folder);
    write_locked(folder, changes)
}

/// Modes do not bind root, but one that singles out a file or the folder shows an intent. Where all are read-only,
/// as in a copy of a read-only tree, the system decides.
fn check_modes(folder: &Path, changes: &[Change]) -> Result<(), WriteError> {
    let existing = changes.iter().filter(|change| change.before.is_some()).map(|change| (&*change.path, "file"));
    let is_read_only = |(path, _): &(&Path, &str)| fs::metadata(path).is_ok_and(|it| it.permissions().readonly());
    let (read_only, writable): (Vec<_>, Vec<_>) = existing.chain([(folder, "folder")]).partition(is_read_only);
    match read_only.first().filter(|_| !writable.is_empty()) {
        Some((path, kind)) => Err(at(path)(io::Error::other(format!("the {kind} is read-only")))),
        None => Ok(()),
    }
}

fn write_locked(folder: &Path, changes: &[Change]) -> Result<(), WriteError> {
    check_modes(folder, changes)?;
    let mut staged = Staged::default();
    for change in changes {
        stage(&mut staged, change).map_err(at(&change.path))?;
    }
    if staged.0.len() < 2 {
        return staged.commit();
    }
    let journal = folder.join(JOURNAL);
    write_journal(&journal, changes).map_err(at(&journal))?;
    staged.commit()?;
    fs::remove_file(&journal).map_err(at(&journal))
}

fn write_journal(journal: &Path, changes: &[Change]) -> io::Result<()> {
    let entry = |change: &Change| Entry {
        name: change.path.file_name().unwrap_or_default().display().to_string(),
        before: change.before.clone(),
        after: change.after.clone(),
    };
    let mut file = tempfile::Builder::new().prefix(JOURNAL).tempfile_in(journal.parent().unwrap_or(journal))?;
    file.write_all(&serde_json::to_vec(&changes.iter().map(entry).collect::<Vec<_>>())?)?;
    file.persist(journal)?;
    Ok(())
}

/// Finishes the changes that a folder's journal lists. It may name only files there that `is_editable` accepts.
pub fn recover(folder: &Path, is_editable: impl Fn(&str) -> bool) -> Result<(), WriteError> {
    let _lock = lock(folder);
    let journal = folder.join(JOURNAL);
    let entries: Vec<Entry> = match fs::read(&journal) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        read => serde_json::from_slice(&read.map_err(at(&journal))?).map_err(|error| at(&journal)(error.into()))?,
    };
    if entries.iter().any(|entry| entry.name.contains(['/', '\\']) || !is_editable(&entry.name)) {
        return Err(at(&journal)(io::Error::other("the journal names a file that tffix does not edit")));
    }
    let change = |entry: Entry| Change { path: folder.join(entry.name), before: entry.before, after: entry.after };
    write_locked(folder, &entries.into_iter().map(change).collect::<Vec<_>>())?;
    let _ = fs::remove_file(journal);
    Ok(())
}
