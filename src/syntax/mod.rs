//! Parsing, spans and patterns. Only this folder knows hcl-edit and its quirks.

mod comments;
mod expr;
mod item;
mod json;
pub mod lexer;
mod mask;
mod parse;
pub mod pattern;
mod sections;
mod source;
pub mod text;

pub use expr::{Expr, Kind, Operator};
pub use item::{Body, Item};
pub use json::parse_json;
pub use parse::{Dialect, SyntaxError, parse_body, parse_expr};
pub use sections::Section;
pub use source::{Source, Span};
