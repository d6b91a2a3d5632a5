//! The languages of Pulumi programs. Each one tells how it declares names, constructs and writes values.

mod csharp;
mod go;
mod gofmt;
mod java;
mod python;
mod typescript;
mod yaml;

use std::path::Path;

use super::class::{Framework, Origin};
use super::literal::Literal;
use super::names::Names;
use super::node::Node;
use super::shape::{Call, Object, Shape};
use crate::edit::Edit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    TypeScript,
    /// TypeScript with JSX. Its grammar reads JavaScript too.
    Tsx,
    Python,
    Go,
    CSharp,
    Java,
    Yaml,
}

impl Language {
    /// The language of a file, by its ending.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" | "js" | "jsx" | "mjs" | "cjs" => Self::Tsx,
            "py" => Self::Python,
            "go" => Self::Go,
            "cs" => Self::CSharp,
            "java" => Self::Java,
            "yaml" | "yml" => Self::Yaml,
            _ => return None,
        })
    }

    pub(super) fn supports(self, framework: Framework) -> bool {
        framework == Framework::Pulumi || matches!(self, Self::TypeScript | Self::Tsx)
    }

    pub(super) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::TypeScript | Self::Tsx => &typescript::TypeScript,
            Self::Python => &python::Python,
            Self::Go => &go::Go,
            Self::CSharp => &csharp::CSharp,
            Self::Java => &java::Java,
            Self::Yaml => &yaml::Yaml,
        }
    }

    /// Where a text is nested too deeply to be given to the parser.
    pub(super) fn too_deep(self, text: &str) -> Option<usize> {
        (self == Self::Yaml).then(|| yaml::too_deep(text)).flatten()
    }

    pub(super) fn parse(self, text: &str) -> tree_sitter::Tree {
        let grammar = match self {
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::CSharp => tree_sitter_c_sharp::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Yaml => tree_sitter_yaml::LANGUAGE,
        };
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&grammar.into()).expect("the grammars fit the tree-sitter that is linked");
        // Go's grammar wants a line end after the last statement.
        let ending = if text.ends_with('\n') { "" } else { "\n" };
        parser.parse([text, ending].concat(), None).expect("a parse without a time limit gives a tree")
    }
}

/// Where a literal is about to be written.
pub(super) struct Setting<'a, 't> {
    pub names: &'a Names<'t>,
    /// The value that it replaces.
    pub old: Option<Node<'t>>,
    /// The quote that the code around it uses.
    pub quote: char,
}

pub(super) trait Dialect: Sync {
    /// The kinds of node that hold declarations of their own.
    fn scopes(&self) -> &'static [&'static str];

    /// A syntax error that the grammar lets pass: where it is, and what.
    fn flaw(&self, _node: Node) -> Option<(usize, &'static str)> {
        None
    }

    /// Records the names that this node declares.
    fn declare<'t>(&self, node: Node<'t>, names: &mut Names<'t>);

    fn is_name(&self, node: Node) -> bool {
        node.kind() == "identifier"
    }

    /// Whether other files can read the variable that is declared with this name.
    fn is_exported(&self, _name: Node) -> bool {
        false
    }

    /// Whether other code may repeat this value without a variable, as YAML does with an anchor.
    fn is_aliased(&self, _node: Node) -> bool {
        false
    }

    /// What a fully qualified name stands for, if it is in a provider's library.
    fn library(&self, _path: &[&str]) -> Option<Origin> {
        None
    }

    /// Whether programs name classes this briefly, so that a snippet cannot be asked to say more.
    fn is_usual_spelling(&self, _path: &[&str]) -> bool {
        false
    }

    /// What stands before the class in the name of its constructor.
    fn constructor_prefix(&self) -> &'static str {
        ""
    }

    fn call<'t>(&self, node: Node<'t>, framework: Framework) -> Option<Call<'t>>;

    fn shape<'t>(&self, node: Node<'t>) -> Shape<'t>;

    /// A property's name, given in Pulumi's camel case.
    fn spell(&self, property: &str) -> String {
        property.into()
    }

    fn write(&self, literal: &Literal, setting: &Setting) -> String {
        literal.code(setting.quote)
    }

    /// An entry for the object, or for the one that `first_arguments` writes.
    fn entry(&self, _object: Option<&Object>, key: &str, value: &str) -> String {
        format!("{key}: {value}")
    }

    /// Gives these entries to a call that has no arguments object yet.
    fn first_arguments(&self, _call: Node, _entries: &[String]) -> Option<Edit> {
        None
    }

    /// Whether the compiler refuses this declaration when nothing uses it.
    fn must_be_used(&self, _name: Node) -> bool {
        false
    }

    /// Adds what the language's formatter would do to these objects after the edits.
    fn format(&self, _objects: &[Node], edits: Vec<Edit>) -> Vec<Edit> {
        edits
    }
}

/// The casing of Go's and C#'s properties.
fn capitalized(name: &str) -> String {
    let mut chars = name.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// The identifiers of a dotted name.
fn segments(name: Node<'_>) -> Vec<&str> {
    name.walk().filter(|node| node.kind() == "identifier").map(Node::text).collect()
}
