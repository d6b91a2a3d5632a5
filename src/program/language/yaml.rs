//! Pulumi YAML: a resource with `type: package:module:Class` and `properties`.

use super::{Dialect, Setting};
use crate::edit::Edit;
use crate::program::class::{Class, Framework};
use crate::program::layout::{line_break, line_end};
use crate::program::literal::{Literal, unquoted};
use crate::program::names::Names;
use crate::program::node::Node;
use crate::program::shape::{Call, Callee, Content, Object, Shape, Style};

pub(super) struct Yaml;

/// Words that some YAML readers take for a boolean or null.
const RESERVED: [&str; 9] = ["true", "false", "yes", "no", "y", "n", "on", "off", "null"];
/// The grammar's scanner aborts the process at about twice as many levels of blocks.
const MAX_DEPTH: usize = 100;

impl Dialect for Yaml {
    fn scopes(&self) -> &'static [&'static str] {
        &[]
    }

    fn declare<'t>(&self, _: Node<'t>, _: &mut Names<'t>) {}

    fn call<'t>(&self, node: Node<'t>, _: Framework) -> Option<Call<'t>> {
        if !matches!(node.kind(), "block_mapping" | "flow_mapping") {
            return None;
        }
        let token = pair(node, "type")?.field("value")?;
        let class = Class::pulumi(token.text().trim_matches(['"', '\'']))?;
        // A resource is an entry of `resources`, or else a pasted fragment. With `get` it is only looked up.
        let mut above = node.ancestors().filter_map(|ancestor| ancestor.field("key")).skip(1);
        if above.next().is_some_and(|key| !is_key(key, "resources")) || pair(node, "get").is_some() {
            return None;
        }
        let arguments = pair(node, "properties").and_then(|properties| properties.field("value"));
        Some(Call { callee: Callee::Token(token, class.origin()), arguments })
    }

    fn shape<'t>(&self, node: Node<'t>) -> Shape<'t> {
        // In Pulumi YAML `${` starts an interpolation and `$$` is one dollar.
        let string = |literal: Option<Literal>| match literal {
            Some(Literal::String(text)) if !text.replace("$$", "").contains("${") && !node.text().contains('\n') => {
                Shape::Literal(Literal::String(text.replace("$$", "$")))
            }
            _ => Shape::Other,
        };
        match node.kind() {
            // An alias elsewhere may need what is anchored here.
            "anchor" => Shape::Call,
            "flow_node" | "block_node" | "plain_scalar" => Shape::wrapped(node.children().last()),
            "string_scalar" => string(Some(Literal::String(node.text().into()))),
            "single_quote_scalar" => string(Some(Literal::String(unquoted(node.text()).replace("''", "'")))),
            "double_quote_scalar" => string(Literal::escaped(unquoted(node.text()))),
            "integer_scalar" | "float_scalar" => Shape::literal(Literal::number(node.text())),
            "boolean_scalar" => Shape::Literal(Literal::Bool(node.text().eq_ignore_ascii_case("true"))),
            "null_scalar" | ":" => Shape::Literal(Literal::Null),
            "flow_mapping" => Shape::Object(Object::bracketed(node, Style::Braces, content)),
            "block_mapping" => {
                let colon = node.ancestors().find_map(|pair| pair.token(":"));
                let opening = colon.map_or(node.start(), Node::end);
                Shape::Object(Object { opening, ..Object::bracketed(node, Style::Lines, content) })
            }
            _ => Shape::Other,
        }
    }

    fn is_aliased(&self, node: Node) -> bool {
        node.ancestors().any(|above| above.kind().ends_with("_node") && above.token("anchor").is_some())
    }

    fn write(&self, literal: &Literal, setting: &Setting) -> String {
        let Literal::String(text) = literal else { return literal.code('"') };
        let is_plain = text.starts_with(char::is_alphabetic)
            && text.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c))
            && !RESERVED.contains(&text.to_lowercase().as_str());
        match setting.old.and_then(|old| old.text().chars().next()) {
            Some('\'') if is_plain => format!("'{text}'"),
            quote if is_plain && quote != Some('"') => text.clone(),
            _ if text.contains("${") || text.contains("$$") => Literal::String(text.replace('$', "$$")).code('"'),
            _ => literal.code('"'),
        }
    }

    fn first_arguments(&self, resource: Node, entries: &[String]) -> Option<Edit> {
        let (source, token) = (resource.source(), pair(resource, "type")?);
        let flow = format!("{{ {} }}", entries.join(", "));
        if let Some(empty) = pair(resource, "properties") {
            return Some(resource.edit(empty.token(":")?.end()..empty.end(), format!(" {flow}")));
        }
        if resource.kind() == "flow_mapping" {
            return Some(resource.insert(token.end(), format!(", properties: {flow}")));
        }
        let start = line_break(source, token.start());
        let lines: String = entries.iter().flat_map(|entry| [start.as_str(), "  ", entry]).collect();
        Some(resource.insert(line_end(source, token.end()), format!("{start}properties:{lines}")))
    }
}

/// Where blocks may be nested deeper than the parser can bear.
pub(super) fn too_deep(text: &str) -> Option<usize> {
    let (mut columns, mut offset) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let mut rest = line.trim_start();
        while !rest.is_empty() && !rest.starts_with('#') {
            let column = line.len() - rest.len();
            columns.truncate(columns.partition_point(|&open| open < column));
            columns.push(column);
            // An indicator such as `- ` opens a block on the same line.
            let inner = rest.strip_prefix(['-', '?', ':']).filter(|inner| inner.starts_with([' ', '\t']));
            rest = inner.map_or("", str::trim_start);
        }
        if columns.len() > MAX_DEPTH {
            return Some(offset);
        }
        offset += line.len();
    }
    None
}

fn is_key(key: Node, name: &str) -> bool {
    key.text().trim_matches(['"', '\'']) == name
}

fn pair<'t>(mapping: Node<'t>, name: &str) -> Option<Node<'t>> {
    mapping.children().find(|pair| pair.field("key").is_some_and(|key| is_key(key, name)))
}

fn content(entry: Node<'_>) -> Option<Content<'_>> {
    // A merge key or a function such as `fn::secret` may stand for any properties.
    let key = entry.field("key").filter(|key| key.text() != "<<" && !key.text().starts_with("fn::"))?;
    // The colon stands in for a value that is left out.
    Some(Content::property(key, entry.field("value").or(entry.token(":"))?))
}
