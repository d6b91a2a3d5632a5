//! Go: `module.NewClass(ctx, "name", &module.ClassArgs{Key: pulumi.String(value)})`.

use super::{Dialect, Setting, capitalized, gofmt};
use crate::edit::Edit;
use crate::program::class::{Framework, Origin};
use crate::program::literal::{Literal, unquoted};
use crate::program::names::{Binding, Meaning, Names};
use crate::program::node::Node;
use crate::program::shape::{Call, Callee, Content, Object, Shape, Style};

pub(super) struct Go;

/// The types that turn a plain value into an input, each also with `Ptr` after it.
const INPUT_TYPES: [&str; 4] = ["String", "Int", "Float64", "Bool"];

impl Dialect for Go {
    fn scopes(&self) -> &'static [&'static str] {
        &[
            "block",
            "function_declaration",
            "method_declaration",
            "func_literal",
            "function_type",
            "method_elem",
            "for_statement",
            "if_statement",
            "expression_switch_statement",
            "type_switch_statement",
            "expression_case",
            "type_case",
            "default_case",
            "communication_case",
        ]
    }

    fn declare<'t>(&self, node: Node<'t>, names: &mut Names<'t>) {
        let (declared, values) = match node.kind() {
            "package_clause" => return names.has_header = true,
            "import_spec" => return declare_import(node, names),
            "const_spec" | "var_spec" | "parameter_declaration" | "variadic_parameter_declaration" => {
                (node.fields("name"), node.field("value"))
            }
            "short_var_declaration" | "range_clause" => {
                (node.field("left").into_iter().flat_map(Node::children).collect(), node.field("right"))
            }
            _ => return,
        };
        let values =
            values.filter(|list| list.kind() == "expression_list" && list.children().count() == declared.len());
        let mut values = values.into_iter().flat_map(Node::children);
        for name in declared {
            // A local name starts after its declaration, so `name := name.NewClass(…)` reads the package.
            let bind = if self.is_exported(name) { Names::bind } else { Names::bind_after };
            bind(names, name, node, Meaning::value(values.next()));
        }
    }

    fn is_name(&self, node: Node) -> bool {
        matches!(node.kind(), "identifier" | "package_identifier")
    }

    fn is_exported(&self, name: Node) -> bool {
        let in_declaration = name.parent().is_some_and(|parent| parent.kind().ends_with("_spec"));
        in_declaration && !name.ancestors().any(|node| node.kind() == "block")
    }

    fn is_usual_spelling(&self, path: &[&str]) -> bool {
        path.len() == 2
    }

    fn constructor_prefix(&self) -> &'static str {
        "New"
    }

    fn call<'t>(&self, node: Node<'t>, _: Framework) -> Option<Call<'t>> {
        if node.kind() != "call_expression" {
            return None;
        }
        let arguments = node.field("arguments")?.children().nth(2)?;
        Some(Call { callee: Callee::Path(node.field("function")?), arguments: Some(arguments) })
    }

    fn shape<'t>(&self, node: Node<'t>) -> Shape<'t> {
        match node.kind() {
            _ if self.is_name(node) => Shape::Name,
            "selector_expression" => Shape::member(node.field("operand"), node.field("field")),
            "parenthesized_expression" | "literal_element" => Shape::wrapped(node.first_child()),
            "unary_expression" if node.token("&").is_some() => Shape::wrapped(node.field("operand")),
            "composite_literal" => Shape::wrapped(node.field("body")),
            "literal_value" => Shape::Object(Object::bracketed(node, Style::Braces, content)),
            "interpreted_string_literal" => Shape::literal(Literal::escaped(unquoted(node.text()))),
            "raw_string_literal" => Shape::Literal(Literal::String(unquoted(node.text()).into())),
            "int_literal" | "float_literal" | "unary_expression" => Shape::literal(Literal::number(node.text())),
            "true" | "false" => Shape::Literal(Literal::Bool(node.kind() == "true")),
            "nil" => Shape::Literal(Literal::Null),
            "call_expression" if input_type(node).is_some() => {
                Shape::wrapped(node.field("arguments").and_then(Node::first_child))
            }
            "call_expression" => Shape::Call,
            _ => Shape::Other,
        }
    }

    fn spell(&self, property: &str) -> String {
        capitalized(property)
    }

    fn write(&self, literal: &Literal, setting: &Setting) -> String {
        let old = setting.old.and_then(Node::first_child);
        let old_type = old.and_then(input_type).unwrap_or_default();
        let wanted = match literal {
            Literal::Null => return "nil".into(),
            Literal::String(_) => "String",
            Literal::Bool(_) => "Bool",
            Literal::Number(number) if number.fract() == 0.0 && !old_type.starts_with("Float64") => "Int",
            Literal::Number(_) => "Float64",
        };
        // A field that takes a plain value takes no input.
        if old.is_some_and(|old| old.kind() != "nil" && matches!(self.shape(old), Shape::Literal(_))) {
            return literal.code('"');
        }
        let package = setting.names.imported_as(&core_library()).unwrap_or("pulumi");
        format!("{package}.{}({})", if old_type.starts_with(wanted) { old_type } else { wanted }, literal.code('"'))
    }

    fn first_arguments(&self, call: Node, entries: &[String]) -> Option<Edit> {
        let function = call.field("function")?;
        let package = function.field("operand")?.text();
        let class = function.field("field")?.text().strip_prefix(self.constructor_prefix())?;
        let placeholder = call.field("arguments")?.children().nth(2).filter(|argument| argument.kind() == "nil")?;
        Some(call.edit(placeholder.range(), format!("&{package}.{class}Args{{{}}}", entries.join(", "))))
    }

    fn must_be_used(&self, name: Node) -> bool {
        match name.parent().map(Node::kind) {
            Some("import_spec" | "expression_list") => true,
            Some("var_spec") => !self.is_exported(name),
            _ => false,
        }
    }

    fn format(&self, objects: &[Node], edits: Vec<Edit>) -> Vec<Edit> {
        gofmt::keep_formatted(objects, edits)
    }
}

fn content(entry: Node<'_>) -> Option<Content<'_>> {
    Some(Content::property(entry.field("key")?, entry.field("value")?))
}

/// The `String` of `pulumi.String(…)`.
fn input_type(call: Node<'_>) -> Option<&str> {
    let name = call.field("function")?.field("field")?.text();
    let takes_one = call.field("arguments")?.children().count() == 1;
    (takes_one && INPUT_TYPES.contains(&name.strip_suffix("Ptr").unwrap_or(name))).then_some(name)
}

fn core_library() -> Origin {
    Origin::pulumi([])
}

fn is_version(part: &str) -> bool {
    part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Reads `…/pulumi-PACKAGE/sdk/v6/go/PACKAGE/MODULE` and `…/pulumi-PACKAGE-sdk/MODULE/v2`.
fn library(path: &str) -> Option<Origin> {
    let (repository, rest) = path.strip_prefix("github.com/pulumi/")?.split_once('/')?;
    let Some(package) = repository.strip_prefix("pulumi-") else {
        return (repository == "pulumi" && rest.ends_with("/go/pulumi")).then(core_library);
    };
    Some(match package.strip_suffix("-sdk") {
        Some(package) => Origin::pulumi([package]).join(rest.split('/').filter(|part| !is_version(part))),
        None => Origin::pulumi([package]).join(rest.split('/').skip_while(|part| *part != "go").skip(2)),
    })
}

fn declare_import<'t>(import: Node<'t>, names: &mut Names<'t>) {
    let Some(path) = import.field("path") else { return };
    names.has_header = true;
    let origin = library(unquoted(path.text()));
    let alias = import.field("name");
    if alias.is_some_and(|alias| alias.kind() == "dot") {
        return names.wildcards.extend(origin);
    }
    let last = unquoted(path.text()).rsplit('/').find(|part| !is_version(part)).unwrap_or_default();
    let binding =
        Binding { declared: alias.unwrap_or(path), scope: names.scope_of(import), meaning: Meaning::import(origin) };
    names.bind_in(alias.map_or(last, Node::text), binding);
}
