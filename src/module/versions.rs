//! Which versions of Terraform and of each provider may run a module. They are read from the code as it was
//! before any edit.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;

use super::{LOCK_FILE, Module, Range, Version, World, dialect};
use crate::syntax::{Body, Expr, Item};

pub const TERRAFORM: &str = "terraform";
const MODERN: Range = Range::from(Version([0, 12, 0]));
const LEGACY: Range = Range { low: Version([0, 11, 0]), high: MODERN.low };
const CURRENT: Range = Range::from(Version([1, 15, 0]));
const MAX_DEPTH: usize = 8;

pub struct Versions<'a> {
    world: &'a World<'a>,
    module: &'a Module,
    targets: &'a BTreeMap<String, Range>,
    /// Whether a target that the module excludes is written for.
    upgrades: bool,
    declared: RefCell<BTreeMap<String, Option<Range>>>,

    own: RefCell<BTreeMap<String, Option<Range>>>,
    is_modern: OnceCell<bool>,
    has_legacy_syntax: OnceCell<bool>,
    /// The lowest versions that accept what fixes have written.
    written: RefCell<BTreeMap<String, Version>>,
}

impl<'a> Versions<'a> {
    pub fn new(world: &'a World<'a>, module: &'a Module, targets: &'a BTreeMap<String, Range>, upgrades: bool) -> Self {
        Self {
            world,
            module,
            targets,
            upgrades,
            declared: RefCell::default(),
            own: RefCell::default(),
            is_modern: OnceCell::new(),
            has_legacy_syntax: OnceCell::new(),
            written: RefCell::default(),
        }
    }

    /// Whether every version that the result is for lies in the range.
    pub fn within(&self, name: &str, range: Range) -> Option<bool> {
        if let Some(target) = self.target(name) {
            // Of a target's versions the newest counts, as `init -upgrade` would choose.
            let high =
                self.declared(name).filter(|it| it.overlaps(target)).map_or(target.high, |it| it.high.min(target.high));
            return Some(range.low < high && high <= range.high);
        }
        // The module's own files often answer, and then no caller is looked for.
        let own = self.own(name);
        if name == TERRAFORM && self.is_modern() {
            // No Terraform runs modern code under a constraint for 0.11, so which is meant is unknown.
            own.is_none_or(|own| own.overlaps(MODERN)).then_some(())?;
            if let Some(answer) = MODERN.within(range) {
                return Some(answer);
            }
        }
        own.and_then(|own| own.within(range)).or_else(|| self.declared(name)?.within(range))
    }

    /// What the lock or the constraints say.
    fn own(&self, name: &str) -> Option<Range> {
        remembered(&self.own, name, || {
            let constraint = own_constraint(self.module, name);
            locked(self.world, self.module, name, constraint).or(constraint)
        })
    }

    /// Whether a range is not surely met, as far as that is cheap to tell. Only with `asks_callers` are other
    /// modules read.
    pub fn rules_out(&self, name: &str, range: Range, asks_callers: bool) -> bool {
        match self.own(name) {
            _ if self.targets.contains_key(name) => false,
            // The syntax can still raise Terraform's floor.
            Some(own) => !own.overlaps(range) || (name != TERRAFORM && own.low < range.low),
            None => name != TERRAFORM && asks_callers && self.within(name, range) != Some(true),
        }
    }

    /// The target, if the module is written for it.
    pub fn target(&self, name: &str) -> Option<Range> {
        let target = *self.targets.get(name)?;
        let in_force =
            self.declared(name).is_none_or(|it| it.overlaps(target) || (self.upgrades && it.high <= target.low));
        in_force.then_some(target)
    }

    /// Whether the module is proven to be on versions below the target.
    pub fn is_behind(&self, name: &str) -> bool {
        self.targets.get(name).is_some_and(|target| self.declared(name).is_some_and(|it| it.high <= target.low))
    }

    /// Whether the target takes the module from below the version to it or beyond.
    pub fn crosses(&self, name: &str, version: Version) -> Option<bool> {
        if !self.upgrades || self.target(name).is_none_or(|target| target.high <= version) {
            return Some(false);
        }
        if name == TERRAFORM {
            // A change of the language is right on both sides, so it needs no proof of the old version.
            let own = self.own(name);
            let is_past = || {
                self.is_modern()
                    && own.is_none_or(|own| own.overlaps(MODERN))
                    && !*self.has_legacy_syntax.get_or_init(|| dialect::is_legacy(self.module, self.world.tables))
            };
            return Some(own.is_none_or(|own| own.low < version) && !(version <= MODERN.low && is_past()));
        }
        let was_below = self.declared(name)?.within(Range { high: version, ..Range::ALL })?;
        Some(was_below).filter(|below| !below || self.is_behind(name))
    }

    pub fn note_written(&self, name: &str, floor: Version) {
        let mut written = self.written.borrow_mut();
        let known = written.entry(name.to_owned()).or_default();
        *known = floor.max(*known);
    }

    /// What crosses any version of the language is written in the syntax of 0.12.
    pub fn note_crossed(&self, name: &str, version: Version) {
        self.note_written(name, if name == TERRAFORM { MODERN.low } else { version });
    }

    /// Whether a fix has written something that the module's old versions do not accept.
    pub fn has_crossed(&self, name: &str) -> bool {
        let written = self.written.borrow().get(name).copied();
        written.zip(self.declared(name)).is_some_and(|(floor, declared)| declared.high <= floor)
    }

    /// For each target in force that the module must be raised to or has code for, the lowest version to allow.
    pub fn floors(&self) -> Vec<(&'a str, Version)> {
        let floor = |(name, target): (&'a String, &Range)| {
            let behind = (self.upgrades && self.is_behind(name)).then_some(target.low);
            Some((
                name.as_str(),
                behind.max(self.written.borrow().get(name).copied().filter(|_| self.target(name).is_some()))?,
            ))
        };
        self.targets.iter().filter_map(floor).collect()
    }

    /// Whether it is on 0.11, and no target takes it off.
    pub fn stays_legacy(&self) -> bool {
        self.target(TERRAFORM).is_none() && self.was_legacy()
    }

    /// Whether the code was written for 0.11.
    pub fn was_legacy(&self) -> bool {
        !self.is_modern() && self.declared(TERRAFORM).is_some_and(|it| it.high <= MODERN.low)
    }

    pub fn is_modern(&self) -> bool {
        *self.is_modern.get_or_init(|| dialect::is_modern(self.module))
    }

    /// What the module, its lock and its callers allow. `None` if nothing says.
    pub fn declared(&self, name: &str) -> Option<Range> {
        remembered(&self.declared, name, || {
            declared(self.world, self.module, name, 0).or((name == TERRAFORM).then_some(CURRENT))
        })
    }
}

fn remembered(
    cache: &RefCell<BTreeMap<String, Option<Range>>>,
    name: &str,
    find: impl FnOnce() -> Option<Range>,
) -> Option<Range> {
    let known = cache.borrow().get(name).copied();
    known.unwrap_or_else(|| *cache.borrow_mut().entry(name.to_owned()).or_insert(find()))
}

/// The strings in which a module constrains Terraform or a provider.
pub fn constraints(module: &Module, name: &str) -> Vec<Expr> {
    if name == TERRAFORM {
        let blocks = module.blocks_near("terraform", "required_version");
        return blocks.filter_map(|block| block.argument("required_version")).cloned().collect();
    }
    let requirements = module.blocks_near("terraform", "required_providers").flat_map(Item::items);
    let required =
        requirements.filter(|item| item.keyword() == "required_providers").filter_map(|item| item.argument(name));
    let required = required.filter_map(|entry| {
        Body::of_object(entry).map_or(Some(entry.clone()), |entry| entry.value("version").cloned())
    });

    let configured = module.files.iter().flat_map(|file| file.blocks_with(&["provider", name], "version"));
    required.chain(configured.filter_map(|block| block.argument("version").cloned())).collect()
}

fn own_constraint(module: &Module, name: &str) -> Option<Range> {
    let parse = |constraint: Expr| constraint.string().and_then(|text| Range::parse(&text).ok()).unwrap_or(Range::ALL);
    constraints(module, name).into_iter().map(parse).reduce(Range::intersect)
}

fn declared(world: &World, module: &Module, name: &str, depth: usize) -> Option<Range> {
    let mut own = own_constraint(module, name);
    // A file that does not parse may hold a constraint.
    if module.files.iter().any(|file| file.known_error().is_some() && file.source.text.contains("version")) {
        own = own.or(Some(Range::ALL));
    }
    let fits = |range: &Range| own.is_none_or(|own| own.overlaps(*range));
    if name != TERRAFORM {
        return locked(world, module, name, own).or_else(|| narrowed(own, || of_callers(world, module, name, depth)));
    }
    let is_modern = own.is_some_and(|own| own.low >= MODERN.low) || dialect::is_modern(module);
    let possible = if is_modern { MODERN } else { Range::ALL };
    let own = own.map(|own| Some(own.intersect(possible)).filter(|it| !it.is_empty()).unwrap_or(own));
    if !is_modern && dialect::is_legacy(module, world.tables) {
        return Some(own.map_or(LEGACY, |own| own.intersect(Range { high: MODERN.low, ..Range::ALL })));
    }
    let is_possible = |range: &Range| fits(range) && range.overlaps(possible);
    narrowed(own, || {
        pinned(world, module).filter(is_possible).or_else(|| of_callers(world, module, name, depth).filter(is_possible))
    })
}

/// A module's own floor stands, since others may call it. What runs it can still prove a ceiling.
fn narrowed(own: Option<Range>, around: impl FnOnce() -> Option<Range>) -> Option<Range> {
    match own {
        Some(own) if own.high < Version::MAX => Some(own),
        Some(own) => Some(Range { high: around().filter(|it| it.overlaps(own)).map_or(own.high, |it| it.high), ..own }),
        None => around(),
    }
}

fn of_callers(world: &World, module: &Module, name: &str, depth: usize) -> Option<Range> {
    let folders = world.calling_folders(&module.folder).iter().filter(|_| depth < MAX_DEPTH);
    let ranges: Vec<_> = folders
        .map(|folder| world.remembered(folder, name, || declared(world, &world.module(folder), name, depth + 1)))
        .collect();
    let unsaid = if name == TERRAFORM { CURRENT } else { Range::ALL };
    ranges
        .iter()
        .any(Option::is_some)
        .then(|| ranges.iter().map(|range| range.unwrap_or(unsaid)).reduce(Range::hull))?
}

/// A lock that the constraints exclude is stale.
fn locked(world: &World, module: &Module, name: &str, constraint: Option<Range>) -> Option<Range> {
    let lock = (name != TERRAFORM).then(|| world.file(module.folder.join(LOCK_FILE)))??;
    let entries = lock.blocks_with(&["provider"], &format!("/{name}\""));
    let version = Range::parse(&entries.first()?.argument("version")?.string()?).ok()?;
    constraint.is_none_or(|it| it.overlaps(version)).then_some(version)
}

fn pinned(world: &World, module: &Module) -> Option<Range> {
    for folder in module.folder.ancestors() {
        if let Some(pin) = world.file(folder.join(".terraform-version")) {
            return Range::series(pin.source.text.trim_start_matches('\u{feff}')).ok();
        }
        if world.exists(&folder.join(".git")) {
            break;
        }
    }
    None
}
