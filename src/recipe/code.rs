//! Parses the HCL in a recipe, and checks its captures, functions and tables.

use std::collections::BTreeSet;

use super::{Conditions, Glob, Path};
use crate::module::{Tables, eval::is_function};
use crate::syntax::text::closest;
use crate::syntax::{Body, Dialect, Expr, Kind, Source, Span, parse_body, parse_expr};

/// The functions that ask the engine, with their least and greatest number of arguments.
pub const ENGINE_FUNCTIONS: &[(&str, usize, usize)] = &[
    ("attribute_read", 1, 1),
    ("canonical_cidr", 1, 1),
    ("code", 1, 1),
    ("crossing", 2, 2),
    ("depends_on", 2, 2),
    ("derives_from", 2, usize::MAX),
    ("empty", 1, 1),
    ("has", 1, 1),
    ("imported", 1, usize::MAX),
    ("included", 1, usize::MAX),
    ("is", 2, 2),
    ("is_list", 1, 1),
    ("kind_of", 1, 1),
    ("linked", 2, 2),
    ("literal", 1, 1),
    ("matches", 2, 2),
    ("may_be_empty", 1, 1),
    ("optional", 1, 1),
    ("only", 1, usize::MAX),
    ("origin", 1, 1),
    ("pairs", 1, 1),
    ("provider", 0, 0),
    ("referenced", 1, usize::MAX),
    ("root", 0, 0),
    ("surely", 1, 1),
    ("table", 2, 2),
    ("terragrunt", 0, 0),
    ("type_of", 1, 1),
    ("unquote", 1, 1),
    ("version", 2, 2),
    ("was_legacy", 0, 0),
    ("written", 1, 1),
];

/// What is wrong, and the text in the recipe that it is about.
pub struct Fault {
    pub near: String,
    pub cause: String,
}

pub fn fault<T>(near: &str, cause: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { near: near.to_owned(), cause: cause.into() })
}

/// Text with `${TEMPLATE}` in it.
pub struct Message {
    text: Span,
    interpolations: Vec<Expr>,
}

impl Message {
    pub fn render<E>(&self, mut fill: impl FnMut(&Expr) -> Result<String, E>) -> Result<String, E> {
        let parts = self.interpolations.iter().map(|part| Ok((part.span.range(), fill(&part.children()[0])?)));
        Ok(self.text.spliced(parts.collect::<Result<Vec<_>, E>>()?).trim().replace("$${", "${"))
    }
}

pub struct Checker<'a> {
    pub tables: &'a Tables,
    pub bound: Vec<String>,
    pub reads: BTreeSet<String>,
}

impl Checker<'_> {
    pub fn bind(&mut self, names: &[&str]) {
        self.bound.extend(names.iter().map(|name| (*name).to_owned()));
    }

    fn parse(code: &str) -> Result<Expr, Fault> {
        parse_expr(&Source::new("", code.trim()), Dialect::Recipe)
            .or_else(|error| fault(code, format!("this is not HCL: {error}")))
    }

    pub fn pattern(&mut self, code: &str) -> Result<Expr, Fault> {
        let pattern = Self::parse(code)?;
        self.bind_captures(&pattern);
        Ok(pattern)
    }

    fn bind_captures(&mut self, pattern: &Expr) {
        self.bound
            .extend(pattern.descendants().filter(|node| node.kind == Kind::Capture).map(|node| node.name().to_owned()));
    }

    pub fn template(&mut self, code: &str) -> Result<Expr, Fault> {
        let template = Self::parse(code)?;
        self.check(&template).map(|()| template)
    }

    pub fn optional(&mut self, code: Option<&String>) -> Result<Option<Expr>, Fault> {
        code.map(|code| self.template(code)).transpose()
    }

    pub fn conditions(&mut self, codes: &[String]) -> Result<Conditions, Fault> {
        codes.iter().map(|code| self.template(code)).collect()
    }

    pub fn message(&mut self, text: &str) -> Result<Message, Fault> {
        const DELIMITER: &str = "END_OF_MESSAGE";
        if !text.contains("${") {
            return Ok(Message { text: Source::new("", text).span(0..text.len()), interpolations: Vec::new() });
        }
        let heredoc = Self::parse(&format!("<<{DELIMITER}\n{text}\n{DELIMITER}"));
        let heredoc = heredoc.map_err(|fault| Fault { near: text.to_owned(), ..fault })?;
        if heredoc.kind != Kind::Heredoc || heredoc.children().iter().any(|part| part.kind != Kind::Interpolation) {
            return fault(text, "a message is text with `${…}` in it");
        }
        self.check(&heredoc)?;
        let inside = heredoc.span.start + DELIMITER.len() + 2..heredoc.span.end - DELIMITER.len();
        Ok(Message { text: heredoc.span.at(inside), interpolations: heredoc.children().to_vec() })
    }

    pub fn optional_message(&mut self, text: Option<&String>) -> Result<Option<Message>, Fault> {
        text.map(|text| self.message(text)).transpose()
    }

    pub fn body(&mut self, code: &str) -> Result<Body, Fault> {
        let body = parse_body(&Source::new("", code), Dialect::Recipe).or_else(|error| {
            let source = &error.span.source;
            fault(code[source.line_start(error.span.start)..].trim_start(), format!("this is not HCL: {error}"))
        })?;
        self.check_body(&body).map(|()| body)
    }

    fn check_body(&mut self, body: &Body) -> Result<(), Fault> {
        for item in body.items() {
            if item.name().starts_with('$') && !matches!(item.name(), "$EACH" | "$IF" | "$REST") {
                return fault(item.name(), "the arguments that steer a body are `$EACH`, `$IF` and `$REST`");
            }
            item.value().map(|value| self.check(value)).transpose()?;
            if item.argument("$EACH").is_some() {
                let name = item.name().to_uppercase();
                self.bound.extend([format!("{name}_KEY"), format!("{name}_INDEX"), name]);
            }
            item.body().map(|inner| self.check_body(inner)).transpose()?;
        }
        Ok(())
    }

    pub fn paths(&mut self, paths: &[String]) -> Result<Vec<Path>, Fault> {
        let path = |path: &String| {
            let Some(table) = path.strip_prefix('@') else {
                self.reads.extend(path.split('.').map(str::to_owned));
                return Ok(Path::Dotted(path.clone()));
            };
            let (name, tag) = table.split_once('=').unwrap_or((table, "*"));
            self.check_table(name).map(|()| Path::Table { name: name.to_owned(), tag: Glob::new(tag) })
        };
        paths.iter().map(path).collect()
    }

    fn check_table(&self, name: &str) -> Result<(), Fault> {
        if self.tables.has(name) { Ok(()) } else { fault(name, format!("there is no table `{name}`")) }
    }

    fn check(&mut self, expr: &Expr) -> Result<(), Fault> {
        let (name, children) = (expr.name(), expr.children());
        match expr.kind {
            Kind::Capture if !self.bound.iter().any(|bound| bound == name) => {
                let hint = closest(name, self.bound.iter().map(String::as_str));
                return fault(expr.text(), format!("nothing binds the capture `${name}`{hint}"));
            }
            Kind::Call { .. } => match ENGINE_FUNCTIONS.iter().find(|(known, ..)| *known == name) {
                None if !is_function(name) => {
                    let hint = closest(name, ENGINE_FUNCTIONS.iter().map(|(known, ..)| *known));
                    return fault(&format!("{name}("), format!("there is no function `{name}`{hint}"));
                }
                Some((_, least, most)) if !(*least..=*most).contains(&children.len()) => {
                    return fault(expr.text(), format!("`{name}` takes {least} argument(s)"));
                }
                Some(("is", ..)) => {
                    self.check(&children[0])?;
                    self.bind_captures(&children[1]);
                    return Ok(());
                }
                Some(("table", ..)) => drop(children[0].string().map(|table| self.check_table(&table)).transpose()?),
                _ => {}
            },
            _ => self.reads.extend(expr.member()),
        }
        children.iter().try_for_each(|child| self.check(child))
    }
}
