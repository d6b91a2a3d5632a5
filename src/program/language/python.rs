//! Python: `package.module.Class("name", key=value)`.

use super::{Dialect, Setting, segments};
use crate::program::class::{Framework, Origin};
use crate::program::literal::Literal;
use crate::program::names::{Meaning, Names};
use crate::program::node::Node;
use crate::program::shape::{Call, Callee, Content, Object, Shape, Style};

pub(super) struct Python;

/// Pulumi writes `_` after a property with such a name.
const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for from \
                        global if import in is lambda nonlocal not or pass raise return try while with yield";

impl Dialect for Python {
    fn scopes(&self) -> &'static [&'static str] {
        &[
            "function_definition",
            "class_definition",
            "lambda",
            "list_comprehension",
            "set_comprehension",
            "dictionary_comprehension",
            "generator_expression",
        ]
    }

    fn flaw(&self, node: Node) -> Option<(usize, &'static str)> {
        if !matches!(node.kind(), "module" | "block") {
            return None;
        }
        if node.kind() == "block" && node.first_child().is_none() {
            return Some((node.start(), "expected an indented block"));
        }
        let source = node.source();
        let lead = |statement: &Node| &source.text[source.line_start(statement.start())..statement.start()];
        let mut lines = node.children().filter(|statement| lead(statement).trim_matches([' ', '\t']).is_empty());
        let first = lead(&lines.next()?);
        lines.find(|statement| lead(statement) != first).map(|statement| (statement.start(), "unexpected indentation"))
    }

    fn declare<'t>(&self, node: Node<'t>, names: &mut Names<'t>) {
        match node.kind() {
            "import_statement" | "import_from_statement" => self.declare_import(node, names),
            "assignment" => {
                let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else { return };
                if left.kind() != "identifier" {
                    declare_targets(left, names);
                } else if right.kind() != "none" || !node.ancestors().any(|above| above.kind() == "except_clause") {
                    // `except ImportError: name = None` leaves the import in force wherever the name is used.
                    names.bind_after(left, node, Meaning::value(Some(right)));
                }
            }
            "function_definition" | "class_definition" => {
                if let Some(name) = node.field("name") {
                    names.bind_after(name, node, Meaning::Unknown);
                }
            }
            "parameters" | "lambda_parameters" | "as_pattern_target" => declare_targets(node, names),
            "for_statement" | "for_in_clause" | "named_expression" => {
                if let Some(target) = node.first_child() {
                    declare_targets(target, names);
                }
            }
            _ => {}
        }
    }

    fn library(&self, path: &[&str]) -> Option<Origin> {
        let (package, modules) = path.split_first()?;
        Some(Origin::pulumi([package.strip_prefix("pulumi_")?]).join(modules.iter().copied()))
    }

    fn call<'t>(&self, node: Node<'t>, _: Framework) -> Option<Call<'t>> {
        if node.kind() != "call" {
            return None;
        }
        let list = node.field("arguments")?;
        let callee = Callee::Path(node.field("function")?);
        Some(Call { callee, arguments: Some(arguments_object(list).unwrap_or(list)) })
    }

    fn shape<'t>(&self, node: Node<'t>) -> Shape<'t> {
        match node.kind() {
            "identifier" => Shape::Name,
            "attribute" => Shape::member(node.field("object"), node.field("attribute")),
            "parenthesized_expression" => Shape::wrapped(node.first_child()),
            "string" => Shape::literal(string(node)),
            "integer" | "float" | "unary_operator" => Shape::literal(Literal::number(node.text())),
            "true" | "false" => Shape::Literal(Literal::Bool(node.kind() == "true")),
            "none" => Shape::Literal(Literal::Null),
            // `dict(base, key=value)` lets a keyword override, as braces do.
            "argument_list" if is_dict_call(node) => Shape::Object(Object::bracketed(node, Style::Braces, content)),
            "argument_list" => Shape::Object(Object::bracketed(node, Style::Arguments, content)),
            "dictionary" => Shape::Object(Object::bracketed(node, Style::Braces, content)),
            "call" if node.field("function").is_some_and(is_arguments_class) => Shape::wrapped(node.field("arguments")),
            "call" | "named_expression" => Shape::Call,
            _ => Shape::Other,
        }
    }

    /// Pulumi's own rule: a word starts at a capital, and an acronym keeps its digits and a plural `s`.
    fn spell(&self, property: &str) -> String {
        let chars: Vec<_> = property.chars().collect();
        let mut name = String::new();
        for (index, &letter) in chars.iter().enumerate() {
            let starts_word = match (&chars[..index], &chars[index + 1..]) {
                ([] | [.., '_'], _) => false,
                ([.., before], after) if before.is_uppercase() => {
                    after.first().is_some_and(|next| next.is_lowercase() && *next != 's')
                }
                _ => true,
            };
            if letter.is_uppercase() && starts_word {
                name.push('_');
            }
            name.extend(letter.to_lowercase());
        }
        if KEYWORDS.split(' ').any(|keyword| keyword == name) {
            name.push('_');
        }
        name
    }

    fn write(&self, literal: &Literal, setting: &Setting) -> String {
        match literal {
            Literal::Bool(true) => "True".into(),
            Literal::Bool(false) => "False".into(),
            Literal::Null => "None".into(),
            _ => literal.code(setting.quote),
        }
    }

    fn entry(&self, object: Option<&Object>, key: &str, value: &str) -> String {
        match object {
            Some(object) if object.node.kind() == "dictionary" => format!("\"{key}\": {value}"),
            _ => format!("{key}={value}"),
        }
    }
}

impl Python {
    fn declare_import<'t>(&self, statement: Node<'t>, names: &mut Names<'t>) {
        let from = statement.field("module_name");
        let module = from.map(segments).unwrap_or_default();
        let is_relative = from.is_some_and(|from| from.kind() == "relative_import");
        let origin = |path: &[&str]| self.library(&[&module, path].concat()).filter(|_| !is_relative);
        if statement.token("wildcard_import").is_some() {
            names.wildcards.extend(origin(&[]));
        }
        for import in statement.fields("name") {
            let (name, path) = match import.field("alias").zip(import.field("name")) {
                Some((alias, path)) => (alias, segments(path)),
                // `import a.b` declares `a`.
                None => match import.first_child() {
                    Some(first) => (first, vec![first.text()]),
                    None => continue,
                },
            };
            names.bind_after(name, statement, Meaning::import(origin(&path)));
        }
    }
}

fn declare_targets<'t>(target: Node<'t>, names: &mut Names<'t>) {
    let mut pending = vec![target];
    while let Some(part) = pending.pop() {
        match part.kind() {
            "identifier" => names.bind(part, target, Meaning::Unknown),
            "attribute" | "subscript" => {}
            "default_parameter" | "typed_parameter" | "typed_default_parameter" => pending.extend(part.first_child()),
            _ => pending.extend(part.children()),
        }
    }
}

/// The second argument of `Class("name", ClassArgs(…))`, the form that takes no property as a keyword.
fn arguments_object(list: Node<'_>) -> Option<Node<'_>> {
    let keyword = |argument: Node<'_>| argument.field("name").map(|name| name.text().to_owned());
    let is_property = |name: String| !matches!(name.as_str(), "resource_name" | "args" | "opts");
    if list.children().filter_map(keyword).any(is_property) || list.token("dictionary_splat").is_some() {
        return None;
    }
    let named = list.children().find(|argument| keyword(*argument).is_some_and(|name| name == "args"));
    let positional = || list.children().nth(1).filter(|argument| argument.kind() != "keyword_argument");
    let is_options = |call: &Node| call.field("function").is_some_and(|class| class.text().ends_with("Options"));
    named.and_then(|named| named.field("value")).or_else(positional).filter(|argument| !is_options(argument))
}

fn is_arguments_class(function: Node) -> bool {
    let name = function.field("attribute").unwrap_or(function).text();
    name == "dict" || name.starts_with(char::is_uppercase) && (name.ends_with("Args") || name.ends_with("ArgsDict"))
}

fn is_dict_call(arguments: Node) -> bool {
    arguments.parent().and_then(|call| call.field("function")).is_some_and(|function| function.text() == "dict")
}

fn content(entry: Node<'_>) -> Option<Content<'_>> {
    match entry.kind() {
        "keyword_argument" => match entry.field("name")? {
            name if name.text() == "opts" => Some(Content::Other),
            name => Some(Content::property(name, entry.field("value")?)),
        },
        "pair" => {
            let key = entry.field("key").filter(|key| key.kind() == "string" && key.text().starts_with(['"', '\'']))?;
            Some(Content::property(key, entry.field("value")?))
        }
        "dictionary_splat" => entry.first_child().map(Content::Spread),
        "list_splat" => None,
        // The resource's name is positional, but in `dict(base, key=value)` that argument supplies properties.
        _ => (!is_dict_call(entry.parent()?)).then_some(Content::Other),
    }
}

fn string(node: Node) -> Option<Literal> {
    let (open, close) = (node.token("string_start")?, node.token("string_end")?);
    let text = &node.source().text[open.extent().end..close.start()];
    let prefix = open.text().trim_end_matches(['"', '\'']).to_ascii_lowercase();
    match prefix.as_str() {
        "" | "u" => Literal::escaped(text),
        "f" if !text.contains(['{', '}']) => Literal::escaped(text),
        "r" => Some(Literal::String(text.into())),
        _ => None,
    }
}
