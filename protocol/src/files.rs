//! The data folder. Files in it are private to the user, and are replaced whole or not at all.

use std::{
    fs,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use encoding_rs::{CoderResult, UTF_8};
use etcetera::BaseStrategy;
use tempfile::{NamedTempFile, TempPath};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// A record of 100,000 opponents with the longest names needs about two thirds of this.
const MAX_TEXT_MIB: u64 = 128;
const MAX_TEXT_BYTES: u64 = MAX_TEXT_MIB << 20;

/// Where a program keeps its files. The folder is made when it is first written to.
#[derive(Clone, Debug)]
pub struct DataDir(Option<PathBuf>);

#[derive(Clone, Debug)]
pub struct Decoded {
    /// The text, with U+FFFD in place of any bytes that could not be read.
    pub text: String,
    /// The encoding that was expected, if there were such bytes.
    pub broken_encoding: Option<&'static str>,
}

/// A file's new content, on disk under a temporary name. It is removed unless it is committed.
#[derive(Debug)]
pub struct Replacement {
    draft: TempPath,
    target: PathBuf,
}

/// Why a file cannot be used. Each message gives the path and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("there is no home folder to keep data in. Choose a folder with --data-dir DIR")]
    NoHome,
    #[error(
        "cannot use {}: {source}. Check its permissions and the free space, \
         or choose another folder with --data-dir DIR",
        .path.display()
    )]
    Access { path: PathBuf, source: io::Error },
    #[error(
        "{} is damaged: {problem}. It was left as it is. Repair it, restore it from a backup, \
         or move it away to start afresh",
        .path.display()
    )]
    Damaged { path: PathBuf, problem: String },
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
        let Some(encoding) = decoded.broken_encoding else { return Ok(Some(decoded.text)) };
        let is_sound = |line: &&str| !line.contains(char::REPLACEMENT_CHARACTER);
        let number = decoded.text.lines().take_while(is_sound).count() + 1;
        let problem = format!("line {number}: it is not valid {encoding}");
        Err(FileError::Damaged { path: self.path(name)?, problem })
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
        // A bad byte becomes three, so the limit is on the text too.
        let mut text = String::with_capacity((3 * bytes.len()).min(MAX_TEXT_BYTES as usize) + 4);
        let mut decoder = UTF_8.new_decoder();
        let (progress, _, is_broken) = decoder.decode_to_string(&bytes, &mut text, true);
        let broken_encoding = is_broken.then(|| decoder.encoding().name());
        match (progress, broken_encoding) {
            (CoderResult::InputEmpty, _) => Ok(Some(Decoded { text, broken_encoding })),
            (CoderResult::OutputFull, Some(encoding)) => {
                Err(FileError::Damaged { path, problem: format!("it is not valid {encoding}") })
            }
            (CoderResult::OutputFull, None) => Err(FileError::TooLarge(path)),
        }
    }

    /// A warning, if other users may read or change the file `name`.
    pub fn exposure(&self, name: &str) -> Option<String> {
        let path = self.path(name).ok()?;
        is_shared(&path.metadata().ok()?).then(|| {
            format!("{} is open to other users. Make it private with `chmod 600`", path.display())
        })
    }

    /// Writes a file, in place of any earlier one. Writers of one file must take turns.
    pub fn replace(&self, name: &str, text: &str) -> Result<(), FileError> {
        let path = self.prepare(name, text)?.commit()?;
        sync_folder_of(&path);
        Ok(())
    }

    /// The slow half of [`replace`](Self::replace), which leaves the file as it is.
    pub fn prepare(&self, name: &str, text: &str) -> Result<Replacement, FileError> {
        let path = self.create()?.join(name);
        if text.len() as u64 > MAX_TEXT_BYTES {
            return Err(FileError::TooLarge(path));
        }
        let access = FileError::access(&path);
        // A file that is a link, say into someone's dotfiles, stays one, and keeps its mode.
        let target = follow_links(&path).map_err(&access)?;
        let folder = folder_of(&target);

        // The draft always has the same name, so one that a crash has left goes at the next write.
        let draft_name = format!(".{name}.new");
        let _ = fs::remove_file(folder.join(&draft_name));
        let draft = tempfile::Builder::new().prefix(&draft_name).rand_bytes(0).tempfile_in(folder);
        let draft = draft.and_then(|draft| fill(draft, text)).map_err(&access)?;
        if target != path
            && let Ok(old) = target.metadata()
        {
            draft.as_file().set_permissions(old.permissions()).map_err(&access)?;
        }
        Ok(Replacement { draft: draft.into_temp_path(), target })
    }

    /// Writes a file, unless there is one already.
    pub(crate) fn create_new(&self, name: &str, text: &str) -> Result<(), FileError> {
        let folder = self.create()?;
        let path = folder.join(name);
        let draft = NamedTempFile::new_in(folder).and_then(|draft| fill(draft, text));
        match draft.and_then(|draft| Ok(draft.persist_noclobber(&path)?)) {
            Ok(_) => sync_folder_of(&path),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(FileError::access(&path)(error)),
        }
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

impl Replacement {
    /// Puts the new content in place, and returns the path for [`sync_folder_of`].
    pub fn commit(self) -> Result<PathBuf, FileError> {
        // Unlike tempfile's own rename, this works on Windows while the file is being read.
        fs::rename(&self.draft, &self.target).map_err(FileError::access(&self.target))?;
        Ok(self.target)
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

fn fill(mut draft: NamedTempFile, text: &str) -> io::Result<NamedTempFile> {
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    Ok(draft)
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
