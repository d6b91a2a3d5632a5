//! What lies around a module: its callers, its children and the roots whose state it reads, as they were on disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::{Call, File, Module, Range, Role, Tables, calls};
use crate::syntax::{Body, Item, Source};

/// What a folder's text says of its neighbours. It may say too much, never too little.
#[derive(Clone, Default)]
pub struct Links {
    pub calls: Vec<PathBuf>,
    /// The text of its `backend` blocks.
    pub backend: String,
}

impl Links {
    pub fn add(&mut self, folder: &Path, text: &str) {
        static RELATIVE: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"."));
        static BACKEND: LazyLock<Finder> = LazyLock::new(|| Finder::new("backend"));
        for at in RELATIVE.find_iter(text.as_bytes()) {
            if text[..at].trim_end_matches([' ', '\t', '=', ':', '"']).ends_with("source") {
                let source = text[at + 1..].split('"').next().unwrap_or_default();
                self.calls.push(calls::normalize(&folder.join(source)));
            }
        }
        for at in BACKEND.find_iter(text.as_bytes()) {
            let rest = &text[at + "backend".len()..];
            if rest.trim_start_matches([' ', '\t']).starts_with('"') {
                self.backend += &rest[..rest.find("\n}").unwrap_or(rest.len())];
            }
        }
    }
}

type Survey<'a> = Box<dyn Fn() -> Vec<(PathBuf, Links)> + Send + Sync + 'a>;

#[derive(Default)]
struct Index {
    callers: FxHashMap<PathBuf, Vec<PathBuf>>,
    backends: Vec<(PathBuf, String)>,
}

pub struct World<'a> {
    pub tables: &'a Tables,
    /// Files that stand in for the disk, in a recipe's examples.
    imagined: Option<&'a BTreeMap<PathBuf, String>>,
    /// Lists the whole tree. It runs only if a match needs a neighbour.
    survey: Survey<'a>,
    index: OnceLock<Index>,
    modules: Mutex<FxHashMap<PathBuf, Arc<Module>>>,
    versions: Mutex<FxHashMap<(PathBuf, String), Option<Range>>>,
}

impl<'a> World<'a> {
    pub fn on_disk(tables: &'a Tables, survey: impl Fn() -> Vec<(PathBuf, Links)> + Send + Sync + 'a) -> Self {
        Self {
            tables,
            imagined: None,
            survey: Box::new(survey),
            index: OnceLock::new(),
            modules: Mutex::default(),
            versions: Mutex::default(),
        }
    }

    pub fn imagined(tables: &'a Tables, files: &'a BTreeMap<PathBuf, String>) -> Self {
        let links_of = |(path, text): (&PathBuf, &String)| {
            let (folder, mut links) = (path.parent().unwrap_or(path), Links::default());
            links.add(folder, text);
            (folder.to_owned(), links)
        };
        Self { imagined: Some(files), ..Self::on_disk(tables, move || files.iter().map(links_of).collect()) }
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.imagined.map_or_else(|| path.exists(), |files| files.contains_key(path))
    }

    pub fn file(&self, path: PathBuf) -> Option<Arc<File>> {
        match self.imagined {
            Some(files) => files.get(&path).map(|text| File::new(Source::new(&path, text))),
            None => path.is_file().then(|| File::read(path)),
        }
    }

    /// Reads a folder's module afresh.
    pub fn load(&self, folder: &Path) -> Module {
        let mut paths: Vec<PathBuf> = match self.imagined {
            Some(files) => files.keys().filter(|path| path.parent() == Some(folder)).cloned().collect(),
            None => fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect(),
        };
        paths.retain(|path| {
            path.file_name().and_then(|name| Role::of(name.to_str()?)).is_some_and(|role| role != Role::Terragrunt)
        });
        paths.sort();
        Module::new(folder.to_owned(), paths.into_iter().filter_map(|path| self.file(path)).collect())
    }

    /// The Terragrunt unit in a folder.
    pub fn unit(&self, folder: &Path) -> Option<Module> {
        self.file(folder.join("terragrunt.hcl")).map(|file| Module::new(folder.to_owned(), vec![file]))
    }

    pub fn module(&self, folder: &Path) -> Arc<Module> {
        let cache = || self.modules.lock().unwrap_or_else(PoisonError::into_inner);
        let cached = cache().get(folder).cloned();
        cached.unwrap_or_else(|| {
            let module = Arc::new(self.load(folder));
            // Parsed modules are large, and neighbours are asked for in runs.
            let mut cache = cache();
            if cache.len() >= 256 {
                cache.clear();
            }
            Arc::clone(cache.entry(folder.to_owned()).or_insert(module))
        })
    }

    /// A caller's versions, worked out once for all that it calls.
    pub(super) fn remembered(&self, folder: &Path, name: &str, find: impl FnOnce() -> Option<Range>) -> Option<Range> {
        let cache = || self.versions.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (folder.to_owned(), name.to_owned());
        let cached = cache().get(&key).copied();
        let found = cached.unwrap_or_else(find);
        cache().insert(key, found);
        found
    }

    /// The folders whose text says that they call this one.
    pub fn calling_folders(&self, folder: &Path) -> &[PathBuf] {
        self.index().callers.get(folder).map_or(&[], Vec::as_slice)
    }

    /// The calls of a folder. A caller that does not parse has a call without arguments.
    pub fn callers(&self, folder: &Path) -> Vec<Call> {
        let mut found = Vec::new();
        for calling in self.calling_folders(folder) {
            for caller in [Some(self.module(calling)), self.unit(calling).map(Arc::new)].into_iter().flatten() {
                let is_call = |block: &&Item| calls::local_folder(&caller, block).is_some_and(|it| it == folder);
                let blocks = caller.blocks_near("module", "\".").filter(is_call).cloned();
                let unread =
                    caller.files.iter().find(|file| file.known_error().is_some() || file.role == Role::Terragrunt);
                let mut blocks: Vec<_> = blocks.collect();
                if let Some(file) = unread.filter(|_| blocks.is_empty()) {
                    let span = file.source.span(0..0);
                    blocks.push(Item::block(span.clone(), "module", &[""], Body::new(span, false, Vec::new())));
                }
                found.extend(blocks.into_iter().map(|block| Call { caller: Arc::clone(&caller), block }));
            }
        }
        found
    }

    /// The modules whose backend has this text.
    pub fn roots_storing<'s>(&'s self, text: &'s str) -> impl Iterator<Item = Arc<Module>> {
        self.index()
            .backends
            .iter()
            .filter(move |(_, backend)| backend.contains(text))
            .map(|(folder, _)| self.module(folder))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut all = (self.survey)();
            all.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
            let mut index = Index::default();
            for (folder, links) in all {
                for called in links.calls.into_iter().filter(|called| *called != folder) {
                    let callers = index.callers.entry(called).or_default();
                    callers.extend((callers.last() != Some(&folder)).then(|| folder.clone()));
                }
                index.backends.extend((!links.backend.is_empty()).then_some((folder, links.backend)));
            }
            index
        })
    }
}
