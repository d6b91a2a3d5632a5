//! A rule, checked and parsed.

use std::collections::BTreeSet;

use wildmatch::WildMatch;

pub use super::format::Companion;
use super::{ImportId, Message};
use crate::module::{Range, TERRAFORM, Version};
use crate::syntax::{Body, Expr};

/// All must be true.
pub type Conditions = Vec<Expr>;

pub struct Rule {
    pub selector: Selector,
    pub inside: Option<Vec<Path>>,
    pub arguments: Vec<(Path, Wanted)>,
    pub when: Conditions,
    pub names: Vec<(String, Expr)>,
    pub versions: Vec<(String, Range)>,
    pub crossing: Option<(String, Version)>,
    /// The text, and whether it must be there or must not.
    pub marker: Option<(String, bool)>,
    pub with: Vec<(String, Companion)>,
    pub require: Vec<(Expr, Message)>,
    pub evidence: Conditions,
    pub help: Option<Message>,
    pub broken: Option<Conditions>,
    pub steps: Vec<Step>,
    /// Every argument name that its conditions and templates read.
    pub reads: BTreeSet<String>,
}

/// Rules that cross a version run before the others, so that they judge the code as it was written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Language,
    Crossing,
    Main,
    Constraints,
}

impl Rule {
    pub fn phase(&self) -> Phase {
        match &self.crossing {
            Some((name, _)) if name == TERRAFORM => Phase::Language,
            Some(_) => Phase::Crossing,
            None if self.steps.iter().any(|step| matches!(step.verb, Verb::RaiseConstraints)) => Phase::Constraints,
            None => Phase::Main,
        }
    }

    /// The attributes whose references it runs on.
    pub fn references(&self) -> Option<&Names> {
        match &self.steps.first()?.verb {
            Verb::References { names, .. } => Some(names),
            _ => None,
        }
    }

    pub fn only_reports(&self) -> bool {
        self.steps.iter().all(|step| matches!(step.verb, Verb::Report { .. } | Verb::References { to: None, .. }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Resource,
    Data,
    Module,
    Provider,
    Block,
}

pub struct Selector {
    pub subject: Subject,
    pub names: Names,
}

/// Globs, less those that start with `!`.
#[derive(Clone)]
pub struct Names {
    pub wanted: Vec<Glob>,
    excepted: Vec<Glob>,
}

impl Names {
    pub fn new(globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut wanted, mut excepted) = (Vec::new(), Vec::new());
        for glob in globs {
            match glob.as_ref().strip_prefix('!') {
                Some(glob) => excepted.push(Glob::new(glob)),
                None => wanted.push(Glob::new(glob.as_ref())),
            }
        }
        Self { wanted, excepted }
    }

    pub fn accepts(&self, name: &str) -> bool {
        self.wanted.iter().any(|glob| glob.matches(name)) && !self.excepted.iter().any(|glob| glob.matches(name))
    }
}

#[derive(Clone)]
pub struct Glob {
    pub text: String,
    wild: Option<WildMatch>,
}

impl Glob {
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), wild: text.contains(['*', '?']).then(|| WildMatch::new(text)) }
    }

    pub fn matches(&self, name: &str) -> bool {
        self.wild.as_ref().map_or(self.text == name, |wild| wild.matches(name))
    }

    /// Its text, if it has no wildcard.
    pub fn exact(&self) -> Option<&str> {
        self.wild.is_none().then_some(&self.text)
    }
}

pub enum Path {
    Dotted(String),
    Table { name: String, tag: Glob },
}

pub enum Wanted {
    Present,
    Absent,
    Pattern(Expr),
}

pub struct Step {
    pub when: Conditions,
    /// For a verb that takes paths.
    pub places: Option<Places>,
    pub verb: Verb,
}

pub struct Places {
    pub paths: Vec<Path>,
    pub from: Option<Expr>,
    pub anywhere: bool,
}

pub enum Verb {
    Remove,
    Rewrite { to: Expr },
    Rename { to: String, value: Option<Expr> },
    Set(Vec<(String, Expr)>),
    Insert(Body),
    Replace { body: Body, drop: Vec<String> },
    Nest { into: String, renames: Vec<(String, String)> },
    AsBlocks,
    AsArgument,
    Variable { constraint: String, sensitive: bool },
    Retype { to: String, import_id: Option<ImportId> },
    References { names: Names, to: Option<Expr> },
    Index(Vec<String>),
    Share { resource: String, argument: String },
    DropDependency(Expr),
    Append { blocks: Body, name: Option<Message> },
    Extract(Box<Extract>),
    RaiseConstraints,
    Report { message: Message, help: Option<Message> },
}

pub struct Extract {
    pub names: Vec<String>,
    pub into: String,
    pub key: Option<Expr>,
    pub body: Body,
    pub renames: Vec<(String, String)>,
    pub drop: Vec<String>,
    pub name: Option<Message>,
    pub only: Conditions,
    pub items: Option<Expr>,
    pub enabled: Option<Expr>,
    pub carry: Vec<String>,
    pub keep: bool,
    pub waits: bool,
    pub moved_from: Option<Expr>,
    pub import_id: Option<ImportId>,
    pub import_when: Conditions,
    pub exists: Option<Expr>,
}
