//! A folder as Terraform sees it: addresses, references, versions and types.
//!
//! Everything is worked out on first use, so a question that one file answers parses no other.

mod calls;
mod dialect;
pub mod eval;
mod file;
mod functions;
pub mod graph;
mod range;
mod reference;
pub mod remote_state;
mod tables;
pub mod terragrunt;
pub mod timing;
mod uses;
mod value;
mod versions;
mod world;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use crate::program::Language;
use crate::syntax::{Expr, Item, Span};
pub use calls::{Call, call_source, call_version};
pub use file::{File, LOCK_FILE, Role, decode, read_bytes, read_source};
pub use range::{Range, Version};
pub use reference::{Reference, address_of, implied_provider, schema_key};
pub use tables::{Row, Tables};
pub use uses::{AttributeUse, Use};
pub use value::{Type, Value};
pub use versions::{TERRAFORM, Versions, constraints};
pub use world::{Links, World};

/// About as many searches of a module's text as cost what parsing it does.
const MAX_LOOKUPS: usize = 300;

pub struct Module {
    pub folder: PathBuf,
    pub files: Vec<Arc<File>>,
    declarations: OnceLock<Declarations>,
    lookups: AtomicUsize,
    walks: AtomicUsize,
    uses: OnceLock<uses::Uses>,
    local_values: Mutex<FxHashMap<String, Value>>,
}

#[derive(Default)]
struct Declarations {
    primary: FxHashMap<String, Option<Item>>,
    overrides: FxHashMap<String, Vec<Item>>,
    /// Why the module cannot be seen whole.
    gap: Option<String>,
}

impl Module {
    pub fn new(folder: PathBuf, files: Vec<Arc<File>>) -> Self {
        Self {
            folder,
            files,
            declarations: OnceLock::new(),
            lookups: AtomicUsize::new(0),
            walks: AtomicUsize::new(0),
            uses: OnceLock::new(),
            local_values: Mutex::default(),
        }
    }

    pub fn is_terragrunt(&self) -> bool {
        self.files.first().is_some_and(|file| file.role == Role::Terragrunt)
    }

    /// A program's source file is a module of its own.
    pub fn program(&self) -> Option<(&Arc<File>, Language)> {
        self.files
            .first()
            .and_then(|file| if let Role::Program(language) = file.role { Some((file, language)) } else { None })
    }

    pub fn file_of(&self, span: &Span) -> Option<&Arc<File>> {
        self.files.iter().find(|file| file.source.path.as_os_str() == span.source.path.as_os_str())
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.files.iter().any(|file| file.source.text.contains(word))
    }

    /// The top-level blocks of the files that parse.
    pub fn blocks(&self) -> impl Iterator<Item = &Item> {
        self.files.iter().flat_map(|file| file.blocks())
    }

    /// The blocks with that keyword that have the word. No other is parsed.
    pub fn blocks_near<'a>(&'a self, keyword: &'a str, word: &'a str) -> impl Iterator<Item = &'a Item> {
        self.files.iter().flat_map(move |file| file.blocks_with(&[keyword], word))
    }

    /// The top-level block that holds the span.
    pub fn block_at(&self, span: &Span) -> Option<&Item> {
        self.file_of(span)?.body().ok()?.item_at(span)
    }

    /// The blocks and the argument that hold the span, outermost first.
    pub fn items_at<'a>(&'a self, span: &'a Span) -> impl Iterator<Item = &'a Item> {
        std::iter::successors(self.block_at(span), |item| item.body()?.item_at(span))
    }

    /// The expressions that hold the span, outermost first.
    pub fn exprs_at<'a>(&'a self, span: &'a Span) -> Vec<&'a Expr> {
        let value = self.items_at(span).last().and_then(Item::value).filter(|value| value.span.contains(span));
        let inner = |expr: &&'a Expr| {
            let children = expr.children();
            children
                .get(children.partition_point(|child| child.span.end <= span.start))
                .filter(|child| child.span.contains(span))
        };
        std::iter::successors(value, inner).collect()
    }

    /// Fails, with the reason, if a part of the module cannot be seen.
    pub fn whole(&self) -> Result<(), &str> {
        self.declarations().gap.as_deref().map_or(Ok(()), Err)
    }

    /// The block, or for a local the argument, that declares an address. `None` too if two do.
    pub fn declaration(&self, address: &str) -> Option<&Item> {
        // A few questions are answered for less than it costs to parse and index the module.
        if self.declarations.get().is_some()
            || self.lookups.fetch_add(1, Relaxed) > MAX_LOOKUPS
            || address.starts_with("provider.")
        {
            return self.declarations().primary.get(address)?.as_ref();
        }
        let (heading, name) = reference::heading_of(address)?;
        let blocks =
            self.files.iter().filter(|file| !file.is_override).flat_map(|file| file.blocks_with(&heading, name));
        let mut found = blocks.flat_map(reference::declared_by).filter(|(declared, _)| declared == address);
        found.next().filter(|_| found.next().is_none()).map(|(_, item)| item)
    }

    /// As [`Self::declaration`], but only where no override can change it.
    pub fn sure_declaration(&self, address: &str) -> Option<&Item> {
        self.declaration(address).filter(|_| self.overrides(address).is_ok_and(<[_]>::is_empty))
    }

    /// The blocks in override files that are merged into an address. `Err` names one that does not parse.
    pub fn overrides(&self, address: &str) -> Result<&[Item], &File> {
        let mut files = self.files.iter().filter(|file| file.is_override).peekable();
        if files.peek().is_none() {
            return Ok(&[]);
        }
        match files.find(|file| file.body().is_err()) {
            Some(file) => Err(file),
            None => Ok(self.declarations().overrides.get(address).map_or(&[], Vec::as_slice)),
        }
    }

    /// Whether Terraform is run in this folder, as opposed to calling it.
    pub fn is_root(&self, world: &World) -> bool {
        let stores_state =
            |block: &Item| block.items().iter().any(|item| matches!(item.keyword(), "backend" | "cloud"));
        let configures = |block: &Item| match block.keyword() {
            "terraform" => stores_state(block),
            "provider" => block.items().iter().any(|item| !matches!(item.name(), "alias" | "version")),
            _ => false,
        };
        let looks_so = self.blocks().any(configures)
            || world.exists(&self.folder.join(LOCK_FILE))
            || !self.blocks().any(|block| block.keyword() == "variable");
        looks_so && !self.is_terragrunt() && world.callers(&self.folder).is_empty()
    }

    fn declarations(&self) -> &Declarations {
        self.declarations.get_or_init(|| {
            let mut found = Declarations::default();
            for file in &self.files {
                if file.body().is_err() {
                    found.gap = Some(format!("{} cannot be read", file.source.file_name()));
                }
                for (address, item) in file.blocks().iter().flat_map(reference::declared_by) {
                    if file.is_override {
                        found.overrides.entry(address).or_default().push(item.clone());
                    } else if found.primary.insert(address.clone(), Some(item.clone())).is_some()
                        && !address.starts_with("provider.")
                    {
                        found.primary.insert(address.clone(), None);
                        found.gap = Some(format!("`{address}` is declared twice"));
                    }
                }
            }
            found
        })
    }
}
