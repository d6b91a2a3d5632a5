//! Runs rules on a module: a match in, a [`Fix`] or a reason out, with no writing.
//!
//! `matching` finds where a rule holds. `template`, `functions` and `body` give meaning to the HCL in a recipe.
//! Each file under `verbs` is one verb or a close family.

mod adopt;
mod body;
mod companion;
mod functions;
mod guards;
mod matching;
mod places;
mod repetition;
mod site;
pub mod suppression;
mod template;
mod term;
mod verbs;

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashSet;

use crate::edit::Edit;
use crate::module::graph::Graph;
use crate::module::{Module, Version, Versions, World};
use crate::syntax::{Span, SyntaxError, text};
pub use adopt::{IMPORTS_FILE, IMPORTS_HEADER, exists, has_terraform};
pub use matching::{Otherwise, Outcome, run_rule};
pub use verbs::constraints::raise_constraints;

/// What the rules of one round share.
pub struct Context<'a> {
    pub world: &'a World<'a>,
    pub module: &'a Module,
    pub versions: &'a Versions<'a>,
    /// Whether to say why a rule did not apply.
    pub explains: bool,
    graph: OnceCell<RefCell<Graph>>,
    is_root: OnceCell<bool>,
    /// The addresses that fixes of this round introduce.
    reserved: RefCell<FxHashSet<String>>,
}

impl<'a> Context<'a> {
    pub fn new(world: &'a World<'a>, module: &'a Module, versions: &'a Versions<'a>, explains: bool) -> Self {
        Self {
            world,
            module,
            versions,
            explains,
            graph: OnceCell::new(),
            is_root: OnceCell::new(),
            reserved: RefCell::default(),
        }
    }

    /// The dependency graph, with the fixes accepted so far.
    pub fn graph(&self) -> &RefCell<Graph> {
        self.graph.get_or_init(|| RefCell::new(Graph::of(self.world, self.module)))
    }

    fn is_root(&self) -> bool {
        *self.is_root.get_or_init(|| self.module.is_root(self.world))
    }

    /// A name like `wanted` that nothing under that prefix has.
    fn fresh_name(&self, prefix: &str, wanted: &str) -> Result<String, Decline> {
        self.whole()?;
        let wanted = text::identifier(wanted);
        let mut candidates =
            (1..).map(|number| if number == 1 { wanted.clone() } else { format!("{wanted}_{number}") });
        let is_free = |name: &String| {
            let address = format!("{prefix}.{name}");
            // A `moved` or `removed` block may speak of an address that is no longer declared.
            self.module.declaration(&address).is_none()
                && self.module.uses(&address).iter().all(|found| found.block.keyword() == "import")
                && self.reserved.borrow_mut().insert(address)
        };
        Ok(candidates.find(is_free).expect("the numbers do not end"))
    }

    pub fn whole(&self) -> Result<(), Decline> {
        self.module.whole().map_err(|gap| Decline(format!("the whole module must be seen, and {gap}")))
    }
}

/// Why a fix is not made.
#[derive(Debug)]
pub struct Decline(pub String);

impl From<SyntaxError> for Decline {
    fn from(error: SyntaxError) -> Self {
        Self(format!("the result would not be HCL ({error})"))
    }
}

fn decline<T>(reason: impl Into<String>) -> Result<T, Decline> {
    Err(Decline(reason.into()))
}

#[derive(Default)]
pub struct Fix {
    pub edits: Vec<Edit>,
    /// The first thing in the matched block that it changes.
    pub at: Option<Span>,
    pub reports: Vec<Report>,
    /// Blocks for the root's imports file.
    pub imports: Vec<String>,
    /// Whether it adds resources that only `tffix imports` can adopt.
    pub adopts_from_plan: bool,
    /// The first Terraform that reads what it writes, beyond what its rule declares.
    pub needs_terraform: Option<Version>,
    /// The addresses of the resources that it adds.
    added: Vec<String>,
}

impl Fix {
    pub fn of(at: Span, edits: Vec<Edit>, reports: Vec<Report>) -> Self {
        Self { edits, at: Some(at), reports, ..Self::default() }
    }

    fn change(&mut self, at: &Span, edits: impl IntoIterator<Item = Edit>) {
        let before = self.edits.len();
        self.edits.extend(edits);
        if self.edits.len() > before && self.at.is_none() {
            self.at = Some(at.clone());
        }
    }
}

pub struct Report {
    pub at: Span,
    pub message: String,
    pub help: Option<String>,
}
