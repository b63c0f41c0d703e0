//! The data folder. Files in it are private to the user, and are replaced whole or not at all.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use tempfile::NamedTempFile;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Where a program keeps its files. The folder is made when it is first written to.
#[derive(Clone, Debug)]
pub struct DataDir(Option<PathBuf>);

/// Why a file cannot be used. Each message gives the path and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// No folder was given, and the user has no home.
    #[error("there is no home folder to keep data in. Choose a folder with --data-dir DIR")]
    NoHome,
    /// The system refused.
    #[error(
        "cannot use {}: {source}. Check its permissions and the free space, \
         or choose another folder with --data-dir DIR",
        .path.display()
    )]
    Access {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The content makes no sense.
    #[error(
        "{} is damaged: {problem}. It was left as it is. Repair it, restore it from a backup, \
         or move it away to start afresh",
        .path.display()
    )]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// The content is in a format that came after this program.
    #[error(
        "{} was written by a newer version of tictactoe. It was left as it is. \
         Upgrade this program, or choose another folder with --data-dir DIR",
        .0.display()
    )]
    Newer(PathBuf),
}

impl FileError {
    /// Turns the system's error about `path` into an [`Access`](Self::Access).
    pub fn access(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Access { path: path.to_owned(), source }
    }
}

impl DataDir {
    /// The chosen folder, or else the platform's.
    pub fn new(chosen: Option<PathBuf>) -> Self {
        Self(chosen.or_else(|| {
            let folder = etcetera::choose_base_strategy().ok()?.data_dir();
            folder.is_absolute().then(|| folder.join("tictactoe"))
        }))
    }

    /// Where the file `name` is or would be.
    pub fn path(&self, name: &str) -> Result<PathBuf, FileError> {
        Ok(self.folder()?.join(name))
    }

    /// Makes the folder if it is missing.
    pub fn create(&self) -> Result<&Path, FileError> {
        let folder = self.folder()?;
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).map_err(FileError::access(folder))?;
        Ok(folder)
    }

    /// A text file without its byte-order mark, or `None` if there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<String>, FileError> {
        use io::ErrorKind::{InvalidData, NotADirectory, NotFound};

        let Ok(path) = self.path(name) else { return Ok(None) };
        match fs::read_to_string(&path) {
            Ok(text) => Ok(Some(text.trim_start_matches('\u{FEFF}').to_owned())),
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
            Err(error) if error.kind() == InvalidData => {
                Err(FileError::Damaged { path, problem: "it is not saved as UTF-8".into() })
            }
            Err(source) => Err(FileError::Access { path, source }),
        }
    }

    /// A warning, if other users may read or change the file `name`.
    pub fn exposure(&self, name: &str) -> Option<String> {
        let path = self.path(name).ok()?;
        is_shared(&path.metadata().ok()?).then(|| {
            format!("{} is open to other users. Make it private with `chmod 600`", path.display())
        })
    }

    /// Writes a file, in place of any earlier one.
    pub fn replace(&self, name: &str, text: &str) -> Result<(), FileError> {
        let path = self.create()?.join(name);
        let write = || {
            // A file that is a link, say into someone's dotfiles, stays one, and keeps its mode.
            let target = follow_links(&path)?;
            let draft = draft(&target, text)?;
            if target != path
                && let Ok(old) = target.metadata()
            {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.persist(&target)?;
            sync_folder_of(&target);
            Ok(())
        };
        write().map_err(FileError::access(&path))
    }

    /// Writes a file, unless there is one already.
    pub(crate) fn create_new(&self, name: &str, text: &str) -> Result<(), FileError> {
        let path = self.create()?.join(name);
        match draft(&path, text).map_err(FileError::access(&path))?.persist_noclobber(&path) {
            Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => {
                Err(FileError::Access { path, source: failed.error })
            }
            _ => {
                sync_folder_of(&path);
                Ok(())
            }
        }
    }

    /// Opens a file as it is, or makes it empty.
    pub fn open(&self, name: &str) -> Result<fs::File, FileError> {
        let path = self.create()?.join(name);
        let mut options = fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.read(true).write(true).create(true).open(&path).map_err(FileError::access(&path))
    }

    fn folder(&self) -> Result<&Path, FileError> {
        self.0.as_deref().ok_or(FileError::NoHome)
    }
}

/// The file that `path` leads to if it is a link, whether or not that file exists.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = folder_of(&path).join(path.read_link()?);
    }
    Err(io::Error::other("its links form a loop"))
}

/// Makes a rename to `path` outlast a power cut. Windows and some file systems cannot sync a
/// folder, and the file is in place either way, so a failure is ignored.
pub fn sync_folder_of(path: &Path) {
    let _ = fs::File::open(folder_of(path)).and_then(|folder| folder.sync_all());
}

/// A complete file beside `path`, under a temporary name. `tempfile` makes it private.
fn draft(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder_of(path))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(unix)]
fn is_shared(file: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o066 != 0
}

/// Windows has no modes, and a user's own folders are private.
#[cfg(not(unix))]
fn is_shared(_: &fs::Metadata) -> bool {
    false
}
