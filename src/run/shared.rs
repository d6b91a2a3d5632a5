//! A file that is linked into several modules changes only if all of them want the same change.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::Plan;
use super::tree::Run;
use crate::discover::Folder;

const REASON: &str = "is shared with other modules, for which the change is not right";

/// For each file that a link leads to, all the paths that it has in modules.
fn users<'a>(folders: impl Iterator<Item = &'a Folder> + Clone) -> BTreeMap<PathBuf, BTreeSet<PathBuf>> {
    let links = folders
        .clone()
        .flat_map(|folder| folder.files.iter().filter(|file| file.is_symlink).map(|file| folder.path.join(&file.name)));
    let mut users = BTreeMap::<_, BTreeSet<_>>::new();
    for (real, link) in links.filter_map(|link| Some((fs::canonicalize(&link).ok()?, link))) {
        users.entry(real).or_default().insert(link);
    }
    let holders: BTreeSet<_> = users.keys().filter_map(|real| Some(real.parent()?.as_os_str().to_owned())).collect();
    for folder in folders.filter(|folder| holders.contains(folder.path.as_os_str())) {
        for path in folder.files.iter().map(|file| folder.path.join(&file.name)) {
            users.get_mut(&path).map(|paths| paths.insert(path));
        }
    }
    users
}

fn result<'p>(plans: &'p [Plan], path: &Path) -> Option<&'p str> {
    let changes = plans.iter().filter(|plan| path.parent() == Some(&plan.folder)).flat_map(|plan| &plan.changes);
    changes.into_iter().find(|change| change.path == path).map(|change| &*change.after)
}

pub(super) fn reconcile(run: &Run, around: &[Folder], plans: &mut Vec<Plan>) {
    let users = users(run.tree.folders.iter().chain(around));
    // The paths that were found contested, and those that only this check has selected.
    let (mut frozen, mut added) = (BTreeSet::<PathBuf>::new(), BTreeSet::<PathBuf>::new());
    while let Some(paths) =
        users.values().find(|paths| paths.iter().map(|path| result(plans, path)).collect::<BTreeSet<_>>().len() > 1)
    {
        let is_first_try = !paths.is_subset(&added);
        (if is_first_try { &mut added } else { &mut frozen }).extend(paths.iter().cloned());
        for parent in paths.iter().filter_map(|path| path.parent()) {
            let listed = run.tree.folders.iter().find(|folder| folder.path == parent);
            let unlisted = listed.is_none().then(|| Folder::list(parent).ok()).flatten();
            let Some(folder) = listed.or(unlisted.as_ref()) else { continue };
            let mut access = run.access(folder);
            access.selected.iter_mut().for_each(|selected| selected.extend(added.difference(&frozen).cloned()));
            access.frozen = frozen.iter().map(|path| (path.clone(), REASON.to_owned())).collect();
            plans.retain(|plan| plan.folder != parent);
            plans.extend(run.plan(folder, &access, None));
        }
    }
    plans.sort_by(|a, b| a.folder.cmp(&b.folder));
}
