//! TypeScript and JavaScript: `new package.module.Class("name", { key: value })`.

use super::Dialect;
use crate::edit::Edit;
use crate::program::class::{Framework, Origin};
use crate::program::literal::{Literal, unquoted};
use crate::program::names::{Meaning, Names};
use crate::program::node::Node;
use crate::program::shape::{Call, Callee, Content, Object, Shape, Style};

pub(super) struct TypeScript;

impl Dialect for TypeScript {
    fn scopes(&self) -> &'static [&'static str] {
        &[
            "statement_block",
            "switch_body",
            "for_statement",
            "for_in_statement",
            "catch_clause",
            "arrow_function",
            "function_declaration",
            "function_expression",
            "generator_function",
            "generator_function_declaration",
            "method_definition",
            // The parameters of a mere signature shadow nothing.
            "function_type",
            "constructor_type",
            "function_signature",
            "method_signature",
            "abstract_method_signature",
            "call_signature",
            "construct_signature",
        ]
    }

    fn declare<'t>(&self, node: Node<'t>, names: &mut Names<'t>) {
        let (pattern, meaning) = match node.kind() {
            "import_statement" => return declare_import(node, names),
            "import_alias" => (node.first_child(), Meaning::value(node.children().nth(1))),
            "variable_declarator" => (node.field("name"), Meaning::value(node.field("value"))),
            "required_parameter" | "optional_parameter" => (node.field("pattern"), Meaning::Unknown),
            "arrow_function" | "catch_clause" => (node.field("parameter"), Meaning::Unknown),
            "for_in_statement" => (node.field("left"), Meaning::Unknown),
            "class_declaration"
            | "abstract_class_declaration"
            | "function_declaration"
            | "enum_declaration"
            | "internal_module" => {
                if let Some(name) = node.field("name").and_then(|name| name.walk().find(|n| n.first_child().is_none()))
                {
                    names.bind(name, node, Meaning::Unknown);
                }
                return;
            }
            _ => return,
        };
        if let Some(pattern) = pattern {
            declare_pattern(pattern, meaning, names);
        }
    }

    fn is_name(&self, node: Node) -> bool {
        matches!(node.kind(), "identifier" | "shorthand_property_identifier")
    }

    fn is_exported(&self, name: Node) -> bool {
        name.ancestors().nth(2).is_some_and(|node| node.kind() == "export_statement")
    }

    fn call<'t>(&self, node: Node<'t>, framework: Framework) -> Option<Call<'t>> {
        if node.kind() != "new_expression" {
            return None;
        }
        // A construct of CDK for Terraform takes its scope before its name.
        let position = if framework == Framework::Cdktf { 2 } else { 1 };
        let mut written = node.field("arguments")?.children().take(position + 1).enumerate();
        let arguments = written.find(|(index, node)| *index == position || node.kind() == "spread_element");
        let arguments = arguments.map(|(_, node)| node);
        Some(Call { callee: Callee::Path(node.field("constructor")?), arguments })
    }

    fn shape<'t>(&self, node: Node<'t>) -> Shape<'t> {
        match node.kind() {
            _ if self.is_name(node) => Shape::Name,
            "member_expression" | "nested_identifier" => Shape::member(node.field("object"), node.field("property")),
            "parenthesized_expression" | "type_assertion" => Shape::wrapped(node.children().last()),
            "as_expression" | "satisfies_expression" | "non_null_expression" | "await_expression" => {
                Shape::wrapped(node.first_child())
            }
            "string" => Shape::literal(Literal::escaped(unquoted(node.text()))),
            "template_string" if node.token("template_substitution").is_none() => {
                Shape::literal(Literal::escaped(unquoted(node.text())))
            }
            "number" | "unary_expression" => Shape::literal(Literal::number(node.text())),
            "true" | "false" => Shape::Literal(Literal::Bool(node.kind() == "true")),
            "null" | "undefined" => Shape::Literal(Literal::Null),
            "object" => Shape::Object(Object::bracketed(node, Style::Braces, content)),
            "call_expression" => required(node).map_or(Shape::Call, Shape::Library),
            "new_expression" | "assignment_expression" | "update_expression" => Shape::Call,
            _ => Shape::Other,
        }
    }

    fn first_arguments(&self, call: Node, entries: &[String]) -> Option<Edit> {
        let last = call.field("arguments")?.children().last()?;
        let object = format!("{{ {} }}", entries.join(", "));
        match call.field("arguments")?.children().find(|argument| argument.kind() == "undefined") {
            Some(placeholder) => Some(call.edit(placeholder.range(), object)),
            None => Some(call.insert(last.end(), format!(", {object}"))),
        }
    }
}

fn content(entry: Node<'_>) -> Option<Content<'_>> {
    match entry.kind() {
        "pair" => {
            let key = entry.field("key").filter(|key| key.kind() != "computed_property_name")?;
            Some(Content::property(key, entry.field("value")?))
        }
        "shorthand_property_identifier" => Some(Content::property(entry, entry)),
        "spread_element" => entry.first_child().map(Content::Spread),
        _ => None,
    }
}

/// The library that `require("…")` or `import("…")` loads.
fn required(call: Node) -> Option<Origin> {
    matches!(call.field("function")?.text(), "require" | "import").then_some(())?;
    library(call.field("arguments")?.first_child()?)
}

fn library(specifier: Node) -> Option<Origin> {
    let path = unquoted(specifier.text());
    let path = path.strip_suffix(".js").unwrap_or(path);
    let prebuilt = || ["@cdktf/provider-", "@cdktn/provider-"].iter().find_map(|scope| path.strip_prefix(scope));
    let generated = || path.split_once("gen/providers/").map(|(_, rest)| rest);
    let (framework, rest) = match path.strip_prefix("@pulumi/") {
        Some(rest) => (Framework::Pulumi, rest),
        None => (Framework::Cdktf, prebuilt().or_else(generated)?),
    };
    Some(Origin { framework, path: Vec::new() }.join(rest.split('/').filter(|part| !matches!(*part, "index" | ""))))
}

fn declare_import<'t>(statement: Node<'t>, names: &mut Names<'t>) {
    let source = statement.walk().find(|node| node.kind() == "string");
    let module = Meaning::import(source.and_then(library));
    for node in statement.walk() {
        match node.kind() {
            "import_clause" | "namespace_import" | "import_require_clause" => {
                if let Some(name) = node.token("identifier") {
                    names.bind(name, statement, module.clone());
                }
            }
            "import_specifier" => {
                if let Some(name) = node.field("name") {
                    names.bind(node.field("alias").unwrap_or(name), statement, module.clone().member(name.text()));
                }
            }
            _ => {}
        }
    }
}

fn declare_pattern<'t>(pattern: Node<'t>, meaning: Meaning<'t>, names: &mut Names<'t>) {
    let mut pending = vec![(pattern, meaning)];
    while let Some((part, meaning)) = pending.pop() {
        match part.kind() {
            "identifier" => names.bind(part, pattern, meaning),
            "shorthand_property_identifier_pattern" => names.bind(part, pattern, meaning.member(part.text())),
            "object_pattern" => pending.extend(part.children().map(|child| (child, meaning.clone()))),
            "pair_pattern" => {
                let member = part.field("key").map_or(Meaning::Unknown, |key| meaning.member(key.text()));
                pending.extend(part.field("value").map(|value| (value, member)));
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                pending.extend(part.field("left").map(|left| (left, Meaning::Unknown)));
            }
            "array_pattern" | "rest_pattern" => pending.extend(part.children().map(|child| (child, Meaning::Unknown))),
            _ => {}
        }
    }
}
