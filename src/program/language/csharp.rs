//! C#: `new Package.Module.Class("name", new() { Key = value })`.

use super::{Dialect, Setting, capitalized, segments};
use crate::edit::Edit;
use crate::program::class::{Framework, Origin};
use crate::program::literal::{Literal, unquoted};
use crate::program::names::{Meaning, Names};
use crate::program::node::Node;
use crate::program::shape::{Call, Callee, Content, Object, Shape, Style};

pub(super) struct CSharp;

impl Dialect for CSharp {
    fn scopes(&self) -> &'static [&'static str] {
        &[
            "block",
            "declaration_list",
            "method_declaration",
            "constructor_declaration",
            "local_function_statement",
            "lambda_expression",
            "for_statement",
            "foreach_statement",
        ]
    }

    fn declare<'t>(&self, node: Node<'t>, names: &mut Names<'t>) {
        let (name, meaning) = match node.kind() {
            "using_directive" => {
                let origin = node.children().last().and_then(|path| self.library(&segments(path)));
                match node.field("name") {
                    Some(alias) => (Some(alias), Meaning::import(origin)),
                    None => return names.wildcards.extend(origin),
                }
            }
            "variable_declarator" => (node.field("name"), Meaning::value(node.children().nth(1))),
            "class_declaration" | "record_declaration" | "struct_declaration" | "parameter" => {
                (node.field("name"), Meaning::Unknown)
            }
            "implicit_parameter" => (Some(node), Meaning::Unknown),
            _ => return,
        };
        if let Some(name) = name {
            names.bind(name, node, meaning);
        }
    }

    fn is_exported(&self, name: Node) -> bool {
        name.ancestors().nth(2).is_some_and(|node| node.kind() == "field_declaration")
    }

    fn library(&self, path: &[&str]) -> Option<Origin> {
        let path = path.strip_prefix(&["global"]).unwrap_or(path);
        Some(Origin::pulumi(path.strip_prefix(&["Pulumi"])?.iter().copied()))
    }

    fn call<'t>(&self, node: Node<'t>, _: Framework) -> Option<Call<'t>> {
        let class = match node.kind() {
            "object_creation_expression" => node.field("type")?,
            // `Class name = new(…)` takes its class from the declaration.
            "implicit_object_creation_expression" => match node.parent()? {
                parent if parent.kind() == "variable_declarator" => parent.parent()?.field("type")?,
                parent => parent.field("type").filter(|_| parent.kind() == "property_declaration")?,
            },
            _ => return None,
        };
        let list = node.token("argument_list")?;
        let named = list.children().find(|argument| argument.field("name").is_some_and(|name| name.text() == "args"));
        let argument = named.or_else(|| list.children().nth(1).filter(|argument| argument.field("name").is_none()));
        Some(Call { callee: Callee::Path(class), arguments: argument.and_then(|argument| argument.children().last()) })
    }

    fn shape<'t>(&self, node: Node<'t>) -> Shape<'t> {
        match node.kind() {
            "identifier" => Shape::Name,
            "qualified_name" => Shape::member(node.field("qualifier"), node.field("name")),
            "alias_qualified_name" => Shape::member(node.field("alias"), node.field("name")),
            "member_access_expression" => Shape::member(node.field("expression"), node.field("name")),
            "parenthesized_expression" | "nullable_type" => Shape::wrapped(node.first_child()),
            "cast_expression" => Shape::wrapped(node.field("value")),
            "string_literal" => Shape::literal(Literal::escaped(unquoted(node.text()))),
            "verbatim_string_literal" => {
                Shape::Literal(Literal::String(unquoted(&node.text()[1..]).replace("\"\"", "\"")))
            }
            "raw_string_literal" if !node.text().contains('\n') => {
                Shape::Literal(Literal::String(node.text().trim_matches('"').into()))
            }
            "integer_literal" | "real_literal" | "prefix_unary_expression" => {
                Shape::literal(Literal::number(node.text()))
            }
            "boolean_literal" => Shape::Literal(Literal::Bool(node.text() == "true")),
            "null_literal" => Shape::Literal(Literal::Null),
            "initializer_expression" => Shape::Object(Object::bracketed(node, Style::Braces, content)),
            "object_creation_expression" | "implicit_object_creation_expression" => {
                let takes_nothing = node.token("argument_list").and_then(Node::first_child).is_none();
                node.token("initializer_expression").filter(|_| takes_nothing).map_or(Shape::Call, Shape::Wrapped)
            }
            "invocation_expression" => Shape::Call,
            _ => Shape::Other,
        }
    }

    fn spell(&self, property: &str) -> String {
        capitalized(property)
    }

    fn write(&self, literal: &Literal, _: &Setting) -> String {
        literal.code('"')
    }

    fn entry(&self, _: Option<&Object>, key: &str, value: &str) -> String {
        format!("{key} = {value}")
    }

    fn first_arguments(&self, call: Node, entries: &[String]) -> Option<Edit> {
        let object = format!("new() {{ {} }}", entries.join(", "));
        match self.call(call, Framework::Pulumi)?.arguments {
            Some(placeholder) => Some(call.edit(placeholder.range(), object)),
            None => Some(call.insert(call.token("argument_list")?.first_child()?.end(), format!(", args: {object}"))),
        }
    }
}

fn content(entry: Node<'_>) -> Option<Content<'_>> {
    let key = entry.field("left").filter(|key| key.kind() == "identifier")?;
    Some(Content::property(key, entry.field("right")?))
}
