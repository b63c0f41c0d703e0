//! The data folder. Files in it are private to the user, and are replaced whole or not at all.

use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use encoding_rs::UTF_8;
use etcetera::BaseStrategy;
use tempfile::NamedTempFile;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// A record of 100,000 opponents with the longest names needs about two thirds of this.
const MAX_TEXT_MIB: u64 = 128;
const MAX_TEXT_BYTES: u64 = MAX_TEXT_MIB << 20;
/// A file is written under a name such as `.tmpAb12Cd`, and then renamed.
const DRAFT_PREFIX: &str = ".tmp";
const DRAFT_LETTERS: usize = 6;
/// How often a draft is written, if other programs keep taking it for an abandoned one.
const DRAFT_ATTEMPTS: usize = 16;

/// Where a program keeps its files. The folder is made when it is first written to.
#[derive(Clone, Debug)]
pub struct DataDir(Option<PathBuf>);

/// What a text file says.
#[derive(Clone, Debug)]
pub struct Decoded {
    /// The text, with U+FFFD in place of any bytes that could not be read.
    pub text: String,
    /// The encoding that was expected, if there were such bytes.
    pub broken_encoding: Option<&'static str>,
}

/// Why a file cannot be used. Each message gives the path and the remedy.
#[derive(Debug, thiserror::Error)]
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
    /// A text file is past the limit, or a change would take it there.
    #[error(
        "{} is too large: the limit is {MAX_TEXT_MIB} MiB. It was left as it is. \
         Shorten it, or move it away to start afresh",
        .0.display()
    )]
    TooLarge(PathBuf),
    /// A change has waited too long for its turn, or for the disk.
    #[error(
        "the latest changes to {} are not saved: another tictactoe is holding the folder's lock, \
         or the disk does not answer. If one is suspended, resume it or end it",
        .0.display()
    )]
    Busy(PathBuf),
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

    /// A text file, or `None` if there is no such file. It must be sound UTF-8, or UTF-16 with a
    /// byte-order mark.
    pub fn read(&self, name: &str) -> Result<Option<String>, FileError> {
        let Some(decoded) = self.decode(name)? else { return Ok(None) };
        match decoded.broken_encoding {
            None => Ok(Some(decoded.text)),
            Some(encoding) => Err(FileError::Damaged {
                path: self.path(name)?,
                problem: format!("it is not valid {encoding}"),
            }),
        }
    }

    /// Like [`read`](Self::read), but gives what can be read of a file in another encoding.
    pub fn decode(&self, name: &str) -> Result<Option<Decoded>, FileError> {
        use io::ErrorKind::{FileTooLarge, NotADirectory, NotFound};

        let Ok(path) = self.path(name) else { return Ok(None) };
        let bytes = match read_within_limit(&path) {
            Ok(bytes) => bytes,
            Err(error) => {
                return match error.kind() {
                    NotFound | NotADirectory => Ok(None),
                    FileTooLarge => Err(FileError::TooLarge(path)),
                    _ => Err(FileError::Access { path, source: error }),
                };
            }
        };
        let (text, encoding, is_broken) = UTF_8.decode(&bytes);
        Ok(Some(Decoded { text: text.into(), broken_encoding: is_broken.then(|| encoding.name()) }))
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
        if text.len() as u64 > MAX_TEXT_BYTES {
            return Err(FileError::TooLarge(path));
        }
        // A file that is a link, say into someone's dotfiles, stays one, and keeps its mode.
        let target = follow_links(&path).map_err(FileError::access(&path))?;
        let rename = |draft: NamedTempFile| {
            if target != path
                && let Ok(old) = target.metadata()
            {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.persist(&target)?;
            Ok(())
        };
        self.write(&target, text, rename).map_err(FileError::access(&path))
    }

    /// Writes a file, unless there is one already.
    pub(crate) fn create_new(&self, name: &str, text: &str) -> Result<(), FileError> {
        let path = self.create()?.join(name);
        let rename = |draft: NamedTempFile| match draft.persist_noclobber(&path) {
            Err(failed) if failed.error.kind() != io::ErrorKind::AlreadyExists => Err(failed.error),
            _ => Ok(()),
        };
        self.write(&path, text, rename).map_err(FileError::access(&path))
    }

    /// Writes a draft beside `target` for `rename` to put in place, and then clears the drafts that
    /// killed programs have left.
    fn write(
        &self,
        target: &Path,
        text: &str,
        rename: impl Fn(NamedTempFile) -> io::Result<()>,
    ) -> io::Result<()> {
        let folder = folder_of(target);
        // Outside the data folder, other programs have drafts too, so ours get a prefix of their own.
        let is_outside = self.0.as_deref() != Some(folder);
        let prefix = if is_outside { ".tictactoe.tmp" } else { DRAFT_PREFIX };
        for attempt in 1.. {
            match rename(draft(folder, prefix, text)?) {
                // Another writer has cleared this draft along with the abandoned ones.
                Err(error)
                    if error.kind() == io::ErrorKind::NotFound && attempt < DRAFT_ATTEMPTS => {}
                outcome => {
                    outcome?;
                    break;
                }
            }
        }
        sync_folder_of(target);
        clear_drafts(folder, prefix);
        Ok(())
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

fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    if file.metadata()?.len() > MAX_TEXT_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    // A device or a pipe has no length, and may never end.
    let mut bytes = Vec::new();
    if file.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_TEXT_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

/// A complete file under a temporary name. `tempfile` makes it private.
fn draft(folder: &Path, prefix: &str, text: &str) -> io::Result<NamedTempFile> {
    let mut file =
        tempfile::Builder::new().prefix(prefix).rand_bytes(DRAFT_LETTERS).tempfile_in(folder)?;
    file.as_file_mut().write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// A draft that cannot be removed costs only its space, so failures are ignored.
fn clear_drafts(folder: &Path, prefix: &str) {
    let is_random = |letters: &str| {
        letters.len() == DRAFT_LETTERS && letters.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().strip_prefix(prefix).is_some_and(is_random) {
            let _ = fs::remove_file(entry.path());
        }
    }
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
