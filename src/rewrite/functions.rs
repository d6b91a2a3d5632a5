//! The functions with which a recipe asks the engine.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::{LazyLock, Mutex, PoisonError};

use regex_lite::Regex;
use rustc_hash::FxHashMap;

use super::site::Site;
use super::term::{Address, Nested, Term};
use super::{Decline, decline};
use crate::module::eval::{Scope, may_be_null};
use crate::module::{
    Module, Range, Reference, Value, Version, address_of, call_version, implied_provider, remote_state, terragrunt,
};
use crate::recipe::Names;
use crate::syntax::{Expr, Item, Kind, pattern};

const UNKNOWN: Term = Term::Value(Value::UNKNOWN);

impl Site<'_> {
    pub(super) fn call(&self, name: &str, arguments: &[Expr], scope: &mut Scope) -> Result<Term, Decline> {
        // These look at the module even from a template.
        if !scope.sees_module() && matches!(name, "type_of" | "surely" | "empty" | "only") {
            return self.in_scope(true, |scope| self.call(name, arguments, scope));
        }
        let text = |at: usize, scope: &mut Scope| scope.eval(&arguments[at]).text();
        let texts = |from: usize, scope: &mut Scope| {
            arguments[from..].iter().filter_map(|it| scope.eval(it).text()).collect::<Vec<_>>()
        };
        let (module, versions) = (self.module(), self.cx.versions);
        Ok(match name {
            "has" => self.has(&arguments[0], scope)?,
            "included" => Term::truth(terragrunt::may_include(self.cx.world, module, &texts(0, scope))),
            "is" => {
                let captures = self
                    .argument(&arguments[0], scope)?
                    .code()?
                    .and_then(|code| pattern::matches(&arguments[1], &code));
                captures.iter().flatten().for_each(|(name, code)| self.bind(name, Term::Code(code.clone())));
                Term::truth(captures.is_some())
            }
            "is_list" => Term::truth(
                self.argument(&arguments[0], scope)?.code()?.is_some_and(|code| code.bare().kind == Kind::Tuple),
            ),
            "literal" => {
                let term = self.argument(&arguments[0], scope)?;
                Term::truth(!term.is_absent() && self.in_scope(false, |scope| self.value_of(&term, scope)).is_known())
            }
            "surely" => Term::truth(scope.eval(&arguments[0]).truth() == Some(true)),
            "matches" => match scope.eval(&arguments[0]) {
                Value::Unknown(_) => Term::truth(None),
                value => Term::truth(
                    value
                        .text()
                        .map(|it| is_match(&text(1, scope).unwrap_or_default(), &it))
                        .transpose()?
                        .unwrap_or(false),
                ),
            },
            "empty" => Term::truth(is_empty(&scope.eval(&arguments[0]), true)),
            "may_be_empty" => {
                let code = self.argument(&arguments[0], scope)?.code()?;
                Term::truth(code.is_none_or(|code| may_be_null(module, &code, true, 0)))
            }
            "optional" => {
                let code = self.argument(&arguments[0], scope)?.code()?;
                Term::truth(code.is_none_or(|code| is_optional(module, &self.origin(module, code, 0))))
            }
            "only" => Term::truth(has_only(&scope.eval(&arguments[0]), &texts(1, scope))),
            "type_of" => match scope.eval(&arguments[0]) {
                Value::Absent | Value::Null => Term::text("null"),
                value => value.type_of().name().map_or(UNKNOWN, Term::text),
            },
            "origin" => self
                .argument(&arguments[0], scope)?
                .code()?
                .map_or(Term::Absent, |code| Term::Code(self.origin(module, code, 0))),
            "derives_from" => {
                let (term, prefixes) = (self.argument(&arguments[0], scope)?, texts(1, scope));
                let codes = match &term {
                    Term::Block(block) => block.body.items().iter().flat_map(Item::values).cloned().collect(),
                    _ => Vec::from_iter(term.code()?),
                };
                Term::truth(codes.iter().any(|code| derives_from(module, code, &prefixes, &mut BTreeSet::new())))
            }
            "written" => {
                let block = self.declared(&arguments[0], scope)?.map(|address| address.block);
                block
                    .and_then(|block| Some(Term::Block(Nested::new(&block.span, block.body()?))))
                    .unwrap_or(Term::Absent)
            }
            "kind_of" => self
                .declared(&arguments[0], scope)?
                .map_or(Term::Absent, |address| Term::text(&kind_of(&address.block))),
            "depends_on" => match (self.declared(&arguments[0], scope)?, self.declared(&arguments[1], scope)?) {
                (Some(from), Some(to)) if module.whole().is_ok() => {
                    Term::truth(self.cx.graph().borrow().waits(&from.node, &to.node))
                }
                _ => Term::truth(None),
            },
            "referenced" => {
                let names = texts(0, scope);
                Term::truth(
                    self.if_whole(
                        module.attribute_uses(&self.address()).iter().any(|found| names.contains(&found.name)),
                    ),
                )
            }
            "linked" => {
                let [resource, argument] = [0, 1].map(|at| text(at, scope).unwrap_or_default());
                Term::truth(self.if_whole(!self.links(&resource, &argument).is_empty()))
            }
            "attribute_read" => Term::truth(text(0, scope).and_then(|name| self.if_whole(module.reads_name(&name)))),
            "imported" => {
                text(0, scope).map_or(Ok(Term::Absent), |id| self.imported(&id, &Names::new(texts(1, scope))))?
            }
            "provider" => {
                let implied = implied_provider(self.block.label(0));
                let block = module.sure_declaration(&format!(
                    "provider.{}",
                    self.block.argument("provider").map_or(implied, Expr::text)
                ));
                block
                    .and_then(|block| Some(Term::Block(Nested::new(&block.span, block.body()?))))
                    .unwrap_or(Term::Absent)
            }
            "version" => {
                let range = Range::parse(&text(1, scope).unwrap_or_default()).map_err(Decline)?;
                Term::truth(self.version_within(&text(0, scope).unwrap_or_default(), range))
            }
            "crossing" => {
                let (version, _) = Version::parse(&text(1, scope).unwrap_or_default()).map_err(Decline)?;
                Term::truth(versions.crosses(&text(0, scope).unwrap_or_default(), version))
            }
            "was_legacy" => Term::truth(versions.was_legacy()),
            "root" => Term::truth(self.cx.is_root()),
            "terragrunt" => Term::truth(module.is_terragrunt()),
            "table" => match (text(0, scope), scope.eval(&arguments[1])) {
                (_, Value::Unknown(_)) => UNKNOWN,
                (table, key) => {
                    let row = table.zip(key.text()).and_then(|(table, key)| self.cx.world.tables.row(&table, &key));
                    row.map_or(Term::Absent, |row| Term::Value(Value::list(row.words().map(Value::from))))
                }
            },
            "canonical_cidr" => {
                text(0, scope).map_or(UNKNOWN, |range| Term::text(&canonical_cidr(&range).unwrap_or(range)))
            }
            "code" => self.argument(&arguments[0], scope)?.code()?.map_or(Term::Absent, |code| Term::text(code.text())),
            "unquote" => text(0, scope).map_or(Ok(UNKNOWN), |code| Expr::parse(code).map(Term::Code))?,
            "pairs" => self.argument(&arguments[0], scope)?.code()?.map_or(Ok(Term::Absent), |list| pairs(&list))?,
            _ => unreachable!("functions are checked at load"),
        })
    }

    pub fn version_within(&self, name: &str, range: Range) -> Option<bool> {
        if name == "module" {
            call_version(self.module(), self.block)?.within(range)
        } else {
            self.cx.versions.within(name, range)
        }
    }

    fn has(&self, argument: &Expr, scope: &mut Scope) -> Result<Term, Decline> {
        let is_written_out = self.locate(argument, scope)?.is_some() || argument.base().is_none();
        Ok(match (self.argument(argument, scope)?, is_written_out) {
            (Term::Value(Value::Unknown(_)), _) => Term::truth(None),
            // A key of an object that is not written out may be missing.
            (Term::Code(code), false) => Term::Code(Expr::parse(format!("try({}, null) != null", code.text()))?),
            (term, _) => Term::truth(!term.is_absent()),
        })
    }

    /// A search that found nothing proves nothing if a file cannot be read.
    fn if_whole(&self, found: bool) -> Option<bool> {
        (found || self.module().whole().is_ok()).then_some(found)
    }

    fn argument(&self, argument: &Expr, scope: &mut Scope) -> Result<Term, Decline> {
        match self.locate(argument, scope)? {
            Some(Term::Template(_)) => self.term(argument),
            Some(term) => Ok(term),
            // It may be a variable of a `for` in the condition.
            None if argument.steps()[0].kind == Kind::Variable
                && Reference::of(argument).is_none_or(|it| self.module().declaration(&it.address).is_none()) =>
            {
                Ok(Term::Value(scope.eval(argument)))
            }
            None => self.term(argument),
        }
    }

    /// The block that an address or a reference stands for.
    fn declared(&self, argument: &Expr, scope: &mut Scope) -> Result<Option<Address>, Decline> {
        Ok(match self.argument(argument, scope)? {
            Term::Address(address) => Some(address),
            Term::Code(code) => Reference::of(code.bare()).and_then(|reference| {
                let block = self.module().sure_declaration(&reference.address)?.clone();
                Some(Address { node: reference.address, block, code: code.clone() })
            }),
            _ => None,
        })
    }

    fn origin(&self, module: &Module, code: Expr, depth: usize) -> Expr {
        let behind = || {
            let reference = Reference::of(code.bare()).filter(|_| depth < 16)?;
            let declaration = module.sure_declaration(&reference.address)?;
            if let Some(local) = declaration.value().filter(|_| reference.rest.is_empty()) {
                return Some(self.origin(module, local.clone(), depth + 1));
            }
            let (source, output, used) = remote_state::output_behind(self.cx.world, module, declaration, &reference)?;
            (used == reference.rest.len()).then(|| self.origin(&source, output, depth + 1))
        };
        behind().unwrap_or_else(|| code.bare().clone())
    }

    fn imported(&self, id: &str, types: &Names) -> Result<Term, Decline> {
        let imports = self
            .module()
            .blocks_near("import", id)
            .filter(|it| it.argument("id").and_then(Expr::string).is_some_and(|it| it == id));
        let has_type = |to: &&Expr| types.wanted.is_empty() || types.accepts(to.steps()[0].text());
        let targets: Vec<_> = imports.filter_map(|import| import.argument("to")).filter(has_type).collect();
        let [code] = targets[..] else { return Ok(Term::Absent) };
        let found = Reference::of(code).filter(|it| it.address != self.address()).and_then(|reference| {
            let block = self.module().sure_declaration(&reference.address)?.clone();
            Some(Term::Address(Address { code: code.clone(), block, node: reference.address }))
        });
        Ok(found.unwrap_or(Term::Absent))
    }
}

/// Whether the code is written to be null at times. A variable that merely could be does not count.
fn is_optional(module: &Module, code: &Expr) -> bool {
    let variable = Reference::of(code).filter(|it| it.rest.is_empty() && it.address.starts_with("var."));
    match variable.and_then(|it| module.sure_declaration(&it.address)) {
        Some(variable) => variable.argument("default").is_some_and(|default| default.bare().kind == Kind::Null),
        None => may_be_null(module, code, false, 0),
    }
}

fn kind_of(block: &Item) -> String {
    match block.keyword() {
        _ if block.value().is_some() => "local".to_owned(),
        "locals" => "local".to_owned(),
        keyword @ ("resource" | "data") if address_of(block).is_some() => format!("{keyword}.{}", block.label(0)),
        keyword => keyword.to_owned(),
    }
}

fn is_match(pattern: &str, text: &str) -> Result<bool, Decline> {
    static COMPILED: LazyLock<Mutex<FxHashMap<String, Regex>>> = LazyLock::new(Mutex::default);
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    if !compiled.contains_key(pattern) {
        compiled.insert(
            pattern.to_owned(),
            Regex::new(pattern)
                .map_err(|error| Decline(format!("the recipe's regular expression is wrong: {error}")))?,
        );
    }
    Ok(compiled[pattern].is_match(text))
}

/// All true, any false, or unknown.
fn all(truths: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let truths: Vec<_> = truths.collect();
    if truths.contains(&Some(false)) { Some(false) } else { (!truths.contains(&None)).then_some(true) }
}

fn is_empty(value: &Value, is_outermost: bool) -> Option<bool> {
    match (value, value.entries()) {
        (Value::Unknown(_), _) => None,
        (_, Some(entries)) => all(entries.iter().map(|(_, inner)| is_empty(inner, false))),
        _ => Some(matches!(value, Value::Absent | Value::Null) || (is_outermost && *value == "".into())),
    }
}

fn has_only(value: &Value, names: &[String]) -> Option<bool> {
    match value {
        Value::Map(entries) => {
            all(entries.iter().filter(|(name, _)| !names.contains(name)).map(|(_, inner)| is_empty(inner, false)))
        }
        Value::List(blocks) => all(blocks.iter().map(|block| has_only(block, names))),
        other => is_empty(other, false),
    }
}

fn derives_from(module: &Module, code: &Expr, prefixes: &[String], seen: &mut BTreeSet<String>) -> bool {
    code.traversals().into_iter().filter_map(Reference::of).any(|Reference { address, .. }| {
        let local = || module.declaration(&address).and_then(Item::value);
        prefixes.iter().any(|prefix| address.starts_with(prefix))
            || (address.starts_with("local.")
                && seen.insert(address.clone())
                && local().is_some_and(|it| derives_from(module, it, prefixes, seen)))
    })
}

fn canonical_cidr(range: &str) -> Option<String> {
    let (address, length) = range.split_once('/')?;
    Some(format!("{}/{}", address.parse::<IpAddr>().ok()?, length.parse::<u8>().ok()?))
}

/// A list of keys and values in turn, as an object.
fn pairs(list: &Expr) -> Result<Term, Decline> {
    if list.kind != Kind::Tuple || list.children().len() % 2 == 1 {
        return decline("keys and values do not pair up");
    }
    let object = Expr::parse("{}")?;
    let entry = |pair: &[Expr]| format!("{} = {}", pair[0].text_within(&object, 0), pair[1].value_text());
    let entries: Vec<_> = list.children().chunks(2).map(entry).collect();
    Ok(Term::Code(match &entries[..] {
        [] => object,
        [one] if !one.contains('\n') => Expr::parse(format!("{{ {one} }}"))?,
        _ => Expr::parse(format!("{{\n{}\n}}", entries.join("\n")))?,
    }))
}
