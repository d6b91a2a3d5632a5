//! One file of a module, parsed on first use.

use std::cell::RefCell;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::program::{Language, Program};
use crate::syntax::{Body, Dialect, Item, Section, Source, SyntaxError, parse_body, parse_json};

pub const LOCK_FILE: &str = ".terraform.lock.hcl";
const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Hcl,
    Json,
    /// Seen as a module of its own, with one `module` block.
    Terragrunt,
    /// Source code for Pulumi or CDK for Terraform. It has no blocks.
    Program(Language),
}

impl Role {
    /// For the files that Terraform and Terragrunt read.
    pub fn of(name: &str) -> Option<Self> {
        // Terraform passes over hidden files and editors' copies.
        match name.rsplit_once('.').filter(|_| !name.starts_with(['.', '#']))? {
            (_, "tf" | "tofu") => Some(Self::Hcl),
            (stem, "json") if stem.ends_with(".tf") || stem.ends_with(".tofu") => Some(Self::Json),
            ("terragrunt", "hcl") => Some(Self::Terragrunt),
            _ => None,
        }
    }
}

pub struct File {
    pub source: Arc<Source>,
    pub role: Role,
    pub is_override: bool,
    body: OnceLock<Result<Body, SyntaxError>>,
    sections: OnceLock<Option<Vec<Section>>>,
    program: OnceLock<Program>,
}

/// Reads a file as text. The error's span has the path, and the line if the cause has one.
pub fn read_source(path: &Path) -> Result<Arc<Source>, SyntaxError> {
    decode(path, read_bytes(path)?)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, SyntaxError> {
    thread_local!(static BUFFER: RefCell<Vec<u8>> = RefCell::new(Vec::with_capacity(1 << 16)));
    // Through a buffer, so that no file needs asking for its size and no text keeps spare room.
    let read = BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        fs::File::open(path)?.take(MAX_BYTES as u64 + 1).read_to_end(buffer).map(|_| buffer.clone())
    });
    read.map_err(|error| SyntaxError::new(&Source::new(path, ""), 0, format!("cannot read it: {error}")))
}

pub fn decode(path: &Path, bytes: Vec<u8>) -> Result<Arc<Source>, SyntaxError> {
    if bytes.len() > MAX_BYTES {
        return Err(SyntaxError::new(
            &Source::new(path, ""),
            0,
            format!("a file may have at most {} MiB", MAX_BYTES >> 20),
        ));
    }
    String::from_utf8(bytes).map(|text| Source::new(path, text)).map_err(|error| {
        let source = Source::new(path, String::from_utf8_lossy(error.as_bytes()));
        SyntaxError::new(&source, error.utf8_error().valid_up_to(), "the file is not UTF-8; save it as UTF-8")
    })
}

impl File {
    pub fn new(source: Arc<Source>) -> Arc<Self> {
        let name = source.file_name();
        let stem = name.trim_end_matches(".json").rsplit_once('.').map_or(name, |(stem, _)| stem);
        let is_override = stem == "override" || stem.ends_with("_override");
        let role = Role::of(name).or(Language::of(&source.path).map(Role::Program)).unwrap_or(Role::Hcl);
        Arc::new(Self {
            role,
            is_override,
            source,
            body: OnceLock::new(),
            sections: OnceLock::new(),
            program: OnceLock::new(),
        })
    }

    pub fn read(path: PathBuf) -> Arc<Self> {
        read_source(&path).map(Self::new).unwrap_or_else(|error| {
            let file = Self::new(Arc::clone(&error.span.source));
            file.body.get_or_init(|| Err(error));
            file
        })
    }

    pub fn body(&self) -> Result<&Body, &SyntaxError> {
        let parse = || match self.role {
            Role::Hcl => parse_body(&self.source, Dialect::Terraform),
            Role::Json => parse_json(&self.source),
            Role::Terragrunt => parse_body(&self.source, Dialect::Terraform).map(|body| as_module_call(&body)),
            Role::Program(language) => Program::parse(&self.source, language).map(|program| {
                self.program.get_or_init(|| program);
                Body::new(self.source.span(0..0), false, Vec::new())
            }),
        };
        self.body.get_or_init(parse).as_ref()
    }

    /// Parses it now, so that an error is known whether or not a rule looks at it.
    pub fn parse(&self) {
        let _ = self.body();
    }

    pub fn program(&self) -> Option<&Program> {
        self.parse();
        self.program.get()
    }

    pub fn blocks(&self) -> &[Item] {
        self.body().map_or(&[], Body::items)
    }

    /// Blocks that are parsed one by one, for as long as the whole file is not.
    fn some_blocks(&self, pick: impl FnOnce(&[Section]) -> Vec<&Section>) -> Option<Vec<&Item>> {
        let sections = (self.role == Role::Hcl && !self.is_parsed())
            .then(|| self.sections.get_or_init(|| Section::split(&self.source.text)))?;
        pick(sections.as_ref()?).into_iter().map(|section| section.block(&self.source)).collect()
    }

    /// The blocks whose keyword and labels start with `heading`, and whose text has the word. No other is parsed.
    pub fn blocks_with(&self, heading: &[&str], word: &str) -> Vec<&Item> {
        let text = &self.source.text;
        if !text.contains(word) {
            return Vec::new();
        }
        let fits = |section: &&Section| section.is(&self.source, heading) && text[section.range.clone()].contains(word);
        self.some_blocks(|sections| sections.iter().filter(fits).collect()).unwrap_or_else(|| {
            let is_it = |block: &&Item| {
                [block.keyword(), block.label(0), block.label(1)].starts_with(heading)
                    && block.span.text().contains(word)
            };
            self.blocks().iter().filter(is_it).collect()
        })
    }

    /// The block that holds an offset. No other is parsed.
    pub fn block_around(&self, offset: usize) -> Option<&Item> {
        let found = self.some_blocks(|sections| {
            let next = sections.get(sections.partition_point(|section| section.range.end <= offset));
            Vec::from_iter(next.filter(|section| section.range.start <= offset))
        });
        found.map_or_else(|| self.body().ok()?.item_at(&self.source.span(offset..offset)), |mut found| found.pop())
    }

    pub fn is_parsed(&self) -> bool {
        self.body.get().is_some()
    }

    /// The error, if reading or parsing was tried and failed.
    pub fn known_error(&self) -> Option<&SyntaxError> {
        self.body.get()?.as_ref().err()
    }
}

/// A Terragrunt unit with its `inputs` as a `module` block.
fn as_module_call(unit: &Body) -> Body {
    let convert = |item: &Item| match item.value().filter(|_| item.name() == "inputs").and_then(Body::of_object) {
        Some(inputs) => Item::block(item.span.clone(), "module", &["unit"], inputs),
        None => item.clone(),
    };
    Body::new(unit.span.clone(), false, unit.items().iter().map(convert).collect())
}
