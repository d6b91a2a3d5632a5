//! Java: `new Class("name", ClassArgs.builder().key(value).build())`.

use super::{Dialect, Setting, segments};
use crate::program::class::{Framework, Origin};
use crate::program::literal::{Literal, unquoted};
use crate::program::names::{Meaning, Names};
use crate::program::node::Node;
use crate::program::shape::{Call, Callee, Content, Entry, Object, Shape, Style};

pub(super) struct Java;

impl Dialect for Java {
    fn scopes(&self) -> &'static [&'static str] {
        &[
            "block",
            "class_body",
            "constructor_body",
            "method_declaration",
            "constructor_declaration",
            "lambda_expression",
            "for_statement",
        ]
    }

    fn declare<'t>(&self, node: Node<'t>, names: &mut Names<'t>) {
        let (name, meaning) = match node.kind() {
            "package_declaration" => return names.has_header = true,
            "import_declaration" => {
                names.has_header = true;
                let origin = self.library(&segments(node));
                if node.token("asterisk").is_some() {
                    return names.wildcards.extend(origin);
                }
                (node.first_child().and_then(|path| path.field("name")), Meaning::import(origin))
            }
            "variable_declarator" => (node.field("name"), Meaning::value(node.field("value"))),
            "class_declaration" | "record_declaration" | "formal_parameter" => (node.field("name"), Meaning::Unknown),
            _ => return,
        };
        if let Some(name) = name {
            names.bind(name, node, meaning);
        }
    }

    fn is_exported(&self, name: Node) -> bool {
        name.ancestors().nth(1).is_some_and(|node| node.kind() == "field_declaration")
    }

    fn library(&self, path: &[&str]) -> Option<Origin> {
        Some(Origin::pulumi(path.strip_prefix(&["com", "pulumi"])?.iter().copied()))
    }

    fn is_usual_spelling(&self, path: &[&str]) -> bool {
        path.len() == 1
    }

    fn call<'t>(&self, node: Node<'t>, _: Framework) -> Option<Call<'t>> {
        if node.kind() != "object_creation_expression" {
            return None;
        }
        Some(Call { callee: Callee::Path(node.field("type")?), arguments: node.field("arguments")?.children().nth(1) })
    }

    fn shape<'t>(&self, node: Node<'t>) -> Shape<'t> {
        match node.kind() {
            "identifier" | "type_identifier" => Shape::Name,
            "scoped_type_identifier" | "field_access" => Shape::member(node.first_child(), node.children().last()),
            "parenthesized_expression" => Shape::wrapped(node.first_child()),
            "argument_list" if node.children().count() == 1 => Shape::wrapped(node.first_child()),
            "cast_expression" => Shape::wrapped(node.field("value")),
            "string_literal" if !node.text().starts_with("\"\"\"") => {
                Shape::literal(Literal::escaped(unquoted(node.text())))
            }
            "decimal_integer_literal" | "decimal_floating_point_literal" | "unary_expression" => {
                Shape::literal(Literal::number(node.text()))
            }
            "true" | "false" => Shape::Literal(Literal::Bool(node.kind() == "true")),
            "null_literal" => Shape::Literal(Literal::Null),
            "method_invocation" => match (node.field("object").map(Node::text), method(node)) {
                (Some("Output"), Some("of")) => Shape::wrapped(node.field("arguments")),
                // The steps of a builder only gather values.
                _ if is_builder_step(node) => Shape::Other,
                _ => builder(node).map_or(Shape::Call, Shape::Object),
            },
            "object_creation_expression" => Shape::Call,
            _ => Shape::Other,
        }
    }

    fn write(&self, literal: &Literal, setting: &Setting) -> String {
        // Java does not widen an `int` to a `Double`.
        let was_double = setting.old.is_some_and(|old| old.kind() == "decimal_floating_point_literal");
        match literal {
            Literal::Number(number) if was_double => format!("{number:?}"),
            _ => literal.code('"'),
        }
    }

    fn entry(&self, _: Option<&Object>, key: &str, value: &str) -> String {
        format!(".{key}({value})")
    }
}

fn method(call: Node<'_>) -> Option<&str> {
    call.field("name").map(Node::text)
}

fn is_builder_step(call: Node) -> bool {
    let mut chain = std::iter::successors(Some(call), |call| call.field("object"));
    method(call) != Some("build") && chain.any(|call| method(call) == Some("builder"))
}

/// The calls between `builder()` and `build()`.
fn builder(node: Node<'_>) -> Option<Object<'_>> {
    let mut call = node.field("object").filter(|_| method(node) == Some("build"))?;
    let mut entries = Vec::new();
    while call.kind() == "method_invocation" && method(call) != Some("builder") {
        let list = call.field("arguments")?;
        let value = list.first_child().filter(|_| list.children().count() == 1).unwrap_or(list);
        let content = Content::property(call.field("name")?, value);
        entries.push(Entry { range: call.token(".")?.start()..call.end(), content });
        call = call.field("object")?;
    }
    // `builder(defaults)` and a builder from a variable bring properties of their own.
    let defaults = call.field("arguments").map_or(Some(call), Node::first_child);
    entries.extend(defaults.map(|defaults| Entry { range: call.range(), content: Content::Spread(defaults) }));
    entries.reverse();
    Some(Object { node, style: Style::Chain, opening: call.end(), entries })
}
