//! Lists folders. Ignore files mark what may not be written, and hide nothing that a module needs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::edit::write::JOURNAL;
use crate::module::{LOCK_FILE, Role};
use crate::program::Language;

pub const CONFIG_FILE: &str = "tffix.toml";
const CACHES: [&str; 13] = [
    ".git",
    ".hg",
    ".terraform",
    ".terraform.d",
    ".terragrunt-cache",
    ".terragrunt-stack",
    ".external_modules",
    ".tofu",
    "node_modules",
    ".venv",
    "venv",
    "site-packages",
    "__pycache__",
];

pub struct Listed {
    pub name: String,
    pub is_symlink: bool,
    pub is_ignored: bool,
    /// Named on the command line.
    pub is_named: bool,
}

pub struct Folder {
    pub path: PathBuf,
    /// The files that tffix reads, by name.
    pub files: Vec<Listed>,
    /// The source files of Pulumi and CDK for Terraform programs, each of which stands alone.
    pub programs: Vec<Listed>,
    /// Whether all of it was asked for, and not only the named files.
    pub is_walked: bool,
    pub has_lock: bool,
    pub has_journal: bool,
    /// Python's virtual environments and Go's `vendor` hold other people's code.
    pub is_dependencies: bool,
    /// The nearest `tffix.toml`.
    pub config: Option<Arc<Path>>,
}

#[derive(Default)]
pub struct Tree {
    pub folders: Vec<Folder>,
    /// The folders that were asked for.
    pub starts: Vec<PathBuf>,
    /// Ignored folders, which were not entered.
    pub passed_over: Vec<PathBuf>,
    pub errors: Vec<(PathBuf, io::Error)>,
}

/// What holds in a folder because of those above it.
#[derive(Clone, Default)]
struct Inherited {
    ignores: Vec<Arc<Gitignore>>,
    config: Option<Arc<Path>>,
}

impl Inherited {
    fn above(folder: &Path) -> Self {
        let config = folder.ancestors().skip(1).map(|above| above.join(CONFIG_FILE)).find(|path| path.is_file());
        let mut inherited = Self { ignores: Vec::new(), config: config.map(Arc::from) };
        if let Some(root) = git_root(folder) {
            inherited.add_ignores(root, &root.join(".git/info/exclude"));
            let between: Vec<_> = folder.ancestors().skip(1).take_while(|above| above.starts_with(root)).collect();
            between.iter().rev().for_each(|above| inherited.add_ignores(above, &above.join(".gitignore")));
        }
        inherited
    }

    fn add_ignores(&mut self, folder: &Path, file: &Path) {
        let mut builder = GitignoreBuilder::new(folder);
        builder.add(file);
        self.ignores.extend(builder.build().ok().filter(|rules| !rules.is_empty()).map(Arc::new));
    }

    fn ignores(&self, folder: &Path, name: &str, is_folder: bool) -> bool {
        let mut verdicts = self.ignores.iter().rev().map(|rules| rules.matched(folder.join(name), is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn git_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// Where a folder's neighbours are looked for.
pub fn search_root<'a>(folder: &'a Path, working: &'a Path) -> &'a Path {
    git_root(folder).unwrap_or(if folder.starts_with(working) { working } else { folder })
}

struct Walk<'a> {
    tree: Mutex<Tree>,
    heeds_ignores: bool,
    starts: &'a [PathBuf],
    /// Folders that are listed already.
    skipped: &'a [PathBuf],
}

impl<'a> Walk<'a> {
    fn tree(&self) -> std::sync::MutexGuard<'_, Tree> {
        self.tree.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn descend<'s>(&'s self, scope: &rayon::Scope<'s>, path: PathBuf, mut inherited: Inherited) {
        if self.skipped.contains(&path) {
            return;
        }
        let (folder, children) = match list(&path, &mut inherited, self.heeds_ignores) {
            Ok(listed) => listed,
            Err(error) => return self.tree().errors.push((path, error)),
        };
        if folder.is_dependencies && !self.starts.contains(&path) {
            return;
        }
        for name in children {
            let (child, inherited) = (path.join(&name), inherited.clone());
            if inherited.ignores(&path, &name, true) {
                self.tree().passed_over.push(child);
            } else {
                scope.spawn(move |scope| self.descend(scope, child, inherited));
            }
        }
        if !folder.files.is_empty() || !folder.programs.is_empty() {
            self.tree().folders.push(folder);
        }
    }

    fn run(starts: &'a [PathBuf], heeds_ignores: bool, skipped: &'a [PathBuf]) -> Tree {
        let walk = Self { tree: Mutex::default(), heeds_ignores, starts, skipped };
        let inherited = |start: &Path| if heeds_ignores { Inherited::above(start) } else { Inherited::default() };
        if !starts.is_empty() {
            rayon::scope(|scope| starts.iter().for_each(|start| walk.descend(scope, start.clone(), inherited(start))));
        }
        walk.tree.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

fn list(path: &Path, inherited: &mut Inherited, heeds_ignores: bool) -> io::Result<(Folder, Vec<String>)> {
    let mut folder = Folder {
        path: path.to_owned(),
        files: Vec::new(),
        programs: Vec::new(),
        is_walked: true,
        has_lock: false,
        has_journal: false,
        is_dependencies: path.ends_with("vendor") && path.with_file_name("go.mod").exists(),
        config: None,
    };
    let mut children = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let (kind, Ok(name)) = (entry.file_type()?, entry.file_name().into_string()) else { continue };
        let listed = |name| Listed { name, is_symlink: kind.is_symlink(), is_ignored: false, is_named: false };
        match &*name {
            _ if kind.is_dir() => children.extend((!CACHES.contains(&&*name)).then_some(name)),
            ".gitignore" if heeds_ignores => inherited.add_ignores(path, &entry.path()),
            CONFIG_FILE => inherited.config = Some(entry.path().into()),
            LOCK_FILE => folder.has_lock = true,
            JOURNAL => folder.has_journal = true,
            "pyvenv.cfg" => folder.is_dependencies = true,
            _ if !kind.is_file() && !kind.is_symlink() => {}
            _ if Role::of(&name).is_some() => folder.files.push(listed(name)),
            // The walk for a module's neighbours heeds no ignore files, and needs no programs.
            _ if heeds_ignores && Language::of(Path::new(&name)).is_some() => folder.programs.push(listed(name)),
            _ => {}
        }
    }
    folder.files.sort_by(|a, b| a.name.cmp(&b.name));
    folder.programs.sort_by(|a, b| a.name.cmp(&b.name));
    folder.listed_mut().for_each(|file| file.is_ignored = inherited.ignores(path, &file.name, false));
    folder.config = inherited.config.clone();
    Ok((folder, children))
}

impl Folder {
    fn listed_mut(&mut self) -> impl Iterator<Item = &mut Listed> {
        self.files.iter_mut().chain(&mut self.programs)
    }

    /// Whether the command line names that file of its module.
    pub fn names(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.is_named && file.name == name)
    }

    /// One folder, with nothing in it asked for yet.
    pub fn list(path: &Path) -> io::Result<Self> {
        list(path, &mut Inherited::above(path), true).map(|(folder, _)| Self { is_walked: false, ..folder })
    }
}

impl Tree {
    /// Everything under these folders that is not listed already, ignored or not.
    pub fn unfiltered(starts: &[PathBuf], listed: &[PathBuf]) -> Self {
        Walk::run(starts, false, listed)
    }

    /// The folders and files that the user asked for.
    pub fn of(paths: &[PathBuf]) -> Self {
        let (mut starts, mut named, mut errors) = (Vec::new(), BTreeMap::<PathBuf, Vec<String>>::new(), Vec::new());
        for path in paths {
            match resolve(path) {
                Ok((folder, None)) => starts.push(folder),
                Ok((folder, Some(name))) => named.entry(folder).or_default().push(name),
                Err(error) => errors.push((path.clone(), error)),
            }
        }
        let mut tree = Walk::run(&starts, true, &[]);
        let mut folders: BTreeMap<_, _> =
            tree.folders.drain(..).map(|folder| (folder.path.as_os_str().to_owned(), folder)).collect();
        for (path, names) in named {
            match folders.remove(path.as_os_str()).map_or_else(|| Folder::list(&path), Ok) {
                Ok(mut folder) => {
                    folder.listed_mut().for_each(|file| file.is_named = names.contains(&file.name));
                    folders.insert(path.into(), folder);
                }
                Err(error) => errors.push((path, error)),
            }
        }
        tree.errors.append(&mut errors);
        Self { folders: folders.into_values().collect(), starts, ..tree }
    }
}

/// The real folder, and the name if the path is a file. A link to a file belongs to the folder that has the link.
fn resolve(path: &Path) -> io::Result<(PathBuf, Option<String>)> {
    if fs::metadata(path)?.is_dir() {
        return Ok((fs::canonicalize(path)?, None));
    }
    let name = path
        .file_name()
        .and_then(|name| name.to_str())
        .filter(|name| Role::of(name).is_some() || Language::of(path).is_some());
    let name = name.ok_or_else(|| io::Error::other("tffix does not read this kind of file"))?;
    Ok((fs::canonicalize(Path::new(".").join(path).with_file_name(""))?, Some(name.to_owned())))
}
