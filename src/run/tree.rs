//! Plans all the modules that were asked for. Nothing is written before all are planned.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::prelude::*;

use super::plan::plan_screened;
use super::{Access, Diagnostic, Location, Plan, Settings, programs, shared};
use crate::discover::{Folder, Hit, Listed, Tree, search_root};
use crate::module::{File, Links, Module, Role, World};
use crate::rewrite::IMPORTS_FILE;
use crate::syntax::Source;

/// By `tffix.toml`; `None` for folders that have none above them.
pub type SettingsFor = BTreeMap<Option<Arc<Path>>, Settings>;

/// Text that stands in for a file.
pub type Input = Arc<Source>;

/// Modules, each with the places where a rule may match.
type Screened = Vec<(Vec<Hit>, Module)>;

const KEPT_BYTES: isize = 32 << 20;

pub(super) struct Run<'a> {
    pub tree: &'a Tree,
    settings: &'a SettingsFor,
    worlds: BTreeMap<&'a Option<Arc<Path>>, World<'a>>,
    input: Option<&'a Input>,
}

/// A hook's few folders are not worth starting threads for.
fn each<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    if items.len() < 4 {
        items.iter().map(work).collect()
    } else {
        items.par_iter().with_max_len(8).map(work).collect()
    }
}

fn links_of(modules: &[Module]) -> Links {
    let mut links = Links::default();
    modules.iter().for_each(|module| module.files.iter().for_each(|file| links.add(&module.folder, &file.source.text)));
    links
}

/// The folder's module and its Terragrunt unit.
fn read(folder: &Folder, input: Option<&Input>) -> Vec<Module> {
    let file = |listed: &Listed| {
        let path = folder.path.join(&listed.name);
        input.filter(|input| input.path == path).map_or_else(|| File::read(path), |input| File::new(Arc::clone(input)))
    };
    let (unit, files): (Vec<_>, Vec<_>) = folder.files.iter().map(file).partition(|file| file.role == Role::Terragrunt);
    [files, unit]
        .into_iter()
        .filter(|files| !files.is_empty())
        .map(|files| Module::new(folder.path.clone(), files))
        .collect()
}

/// Runs on threads of its own: a worker that waited for it could otherwise pick up work that waits for it too.
fn apart<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().build().expect("threads can be started");
    std::thread::scope(|scope| {
        scope.spawn(|| pool.install(work)).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// The folders under the search roots that the run has not listed.
fn surroundings(tree: &Tree, working: &Path) -> Vec<Folder> {
    let named = tree.folders.iter().filter(|folder| !folder.is_walked).map(|folder| &folder.path);
    let mut roots: Vec<PathBuf> =
        tree.starts.iter().chain(named).map(|start| search_root(start, working).to_owned()).collect();
    roots.sort();
    roots.dedup_by(|later, earlier| later.starts_with(earlier));
    roots.retain(|root| !tree.starts.contains(root));
    roots.extend_from_slice(&tree.passed_over);
    let mut found =
        if roots.is_empty() { Vec::new() } else { apart(|| Tree::unfiltered(&roots, &tree.starts).folders) };
    let listed: BTreeSet<_> = tree.folders.iter().map(|folder| folder.path.as_os_str()).collect();
    found.retain(|folder| !listed.contains(folder.path.as_os_str()));
    found
}

pub fn plan_tree(tree: &Tree, settings: &SettingsFor, working: &Path, input: Option<&Input>) -> Vec<Plan> {
    let (around, links) = (OnceLock::new(), OnceLock::<Vec<(PathBuf, Links)>>::new());
    let around = || around.get_or_init(|| surroundings(tree, working));
    let survey = || {
        let others = || each(around(), |folder| (folder.path.clone(), links_of(&read(folder, None))));
        [links.get().cloned().unwrap_or_default(), if around().is_empty() { Vec::new() } else { apart(others) }]
            .concat()
    };
    let worlds = settings
        .iter()
        .map(|(config, settings)| (config, World::on_disk(&settings.catalogue.tables, survey)))
        .collect();
    let run = Run { tree, settings, worlds, input };

    // The links of all folders must be known before any is planned. Only so much text is kept until then.
    let room = AtomicIsize::new(KEPT_BYTES);
    let screened = each(&tree.folders, |folder| {
        let modules = read(folder, input);
        let links = (folder.path.clone(), links_of(&modules));
        let size: usize = modules.iter().flat_map(|module| &module.files).map(|file| file.source.text.capacity()).sum();
        let busy = run
            .screen(folder, modules, |file| folder.is_walked || folder.names(file.source.file_name()))
            .map(|it| Mutex::new((room.fetch_sub(size as isize, Relaxed) > 0).then_some(it)));
        (busy, links)
    });
    let (busy, found): (Vec<_>, Vec<_>) = screened.into_iter().unzip();
    links.get_or_init(|| {
        found.into_iter().filter(|(_, links)| !links.calls.is_empty() || !links.backend.is_empty()).collect()
    });
    let busy: Vec<_> = tree.folders.iter().zip(busy).filter_map(|(folder, kept)| Some((folder, kept?))).collect();
    let plan = |(folder, kept): &(&Folder, Mutex<Option<Screened>>)| {
        run.plan(folder, &run.access(folder), kept.lock().ok().and_then(|mut it| it.take()))
    };
    let mut plans: Vec<_> = each(&busy, plan).into_iter().flatten().collect();
    if input.is_none() && plans.iter().any(|plan| !plan.changes.is_empty()) {
        shared::reconcile(&run, around(), &mut plans);
    }
    plans.extend(run.plan_programs());
    // The process is about to end, and freeing the parsed neighbours would only delay that.
    std::mem::forget(run);
    let errors = tree
        .errors
        .iter()
        .map(|(path, error)| Diagnostic::error(Location::file(path), format!("cannot read it: {error}")));
    plans.push(Plan { diagnostics: errors.collect(), ..Plan::default() });
    plans
}

impl Run<'_> {
    /// `None` if there is surely nothing to do in the folder.
    fn screen(&self, folder: &Folder, modules: Vec<Module>, counts: impl Fn(&File) -> bool) -> Option<Screened> {
        let settings = self.settings.get(&folder.config)?;
        let hits = |module: &Module| {
            let named: Vec<_> = module.files.iter().filter(|file| folder.names(file.source.file_name())).collect();
            let parse = || named.iter().for_each(|file| file.parse());
            // A named file is always parsed. For a hook that takes as long as loading the recipes, so both go at once.
            std::thread::scope(|scope| {
                if named.iter().any(|file| file.source.text.len() > 2048) {
                    drop(scope.spawn(parse))
                } else {
                    parse()
                }
                settings.hits(module, &counts)
            })
        };
        let screened: Screened = modules.into_iter().map(|module| (hits(&module), module)).collect();
        let is_busy = |(hits, module): &(Vec<Hit>, Module)| {
            !hits.is_empty()
                || module.files.iter().any(|file| file.known_error().is_some())
                || settings.may_raise(module, folder.has_lock)
        };
        (folder.files.iter().any(|file| file.is_named) || screened.iter().any(is_busy)).then_some(screened)
    }

    fn plan_programs(&self) -> Vec<Plan> {
        let listed = self.tree.folders.iter().flat_map(|folder| folder.programs.iter().map(move |file| (folder, file)));
        let plan = |(folder, file): &(&Folder, &Listed)| {
            let settings = self.settings.get(&folder.config)?;
            programs::plan_listed(settings, &self.worlds[&folder.config], folder, file, self.input)
        };
        let mut real_paths = BTreeSet::new();
        let is_first =
            |plan: &Plan| plan.changes.iter().all(|change| real_paths.insert(change.path.canonicalize().ok()));
        each(&Vec::from_iter(listed), plan).into_iter().flatten().filter(is_first).collect()
    }

    pub fn access(&self, folder: &Folder) -> Access {
        let path = |file: &Listed| folder.path.join(&file.name);
        let excludes =
            |path: &PathBuf| self.settings.get(&folder.config).is_some_and(|settings| settings.excludes(path));
        let ignored = folder.files.iter().filter(|file| file.is_ignored && !file.is_named).map(path);
        let excluded = folder.files.iter().map(path).chain([folder.path.join(IMPORTS_FILE)]).filter(excludes);
        let selected =
            (!folder.is_walked).then(|| folder.files.iter().filter(|file| file.is_named).map(path).collect());
        Access {
            selected,
            hidden: ignored.chain(excluded).collect(),
            frozen: BTreeMap::new(),
            is_confined: self.input.is_some(),
        }
    }

    pub fn plan(&self, folder: &Folder, access: &Access, screened: Option<Screened>) -> Vec<Plan> {
        let Some((config, settings)) = self.settings.get_key_value(&folder.config) else { return Vec::new() };
        let is_wanted = |(_, module): &(_, Module)| {
            module.files.iter().any(|file| access.selects(&file.source.path) && !access.hides(&file.source.path))
        };
        let plan =
            |(hits, module): (_, Module)| plan_screened(settings, &self.worlds[config], &module, access, Some(hits));
        screened
            .or_else(|| self.screen(folder, read(folder, self.input), |file| access.selects(&file.source.path)))
            .into_iter()
            .flatten()
            .filter(is_wanted)
            .map(plan)
            .filter(|plan| !plan.diagnostics.is_empty())
            .collect()
    }
}
