//! Conditions and templates.
//!
//! A condition is evaluated in the module, through its locals. A template is evaluated with literals alone, and
//! what they do not decide is written out, with the user's code in the place of each capture.

use super::site::Site;
use super::term::{Element, Nested, Renames, Term};
use super::{Decline, decline};
use crate::module::eval::{Scope, may_be_null};
use crate::module::{Type, Value};
use crate::recipe::{ENGINE_FUNCTIONS, Message};
use crate::syntax::{Expr, Kind, Operator, text};

const MAX_DEPTH: usize = 16;

fn is_engine_call(expr: &Expr) -> bool {
    matches!(expr.kind, Kind::Call { .. }) && ENGINE_FUNCTIONS.iter().any(|(name, ..)| *name == expr.name())
}

impl Site<'_> {
    pub fn in_scope<T>(&self, sees_module: bool, work: impl FnOnce(&mut Scope) -> T) -> T {
        let hook = |expr: &Expr, scope: &mut Scope| self.hook(expr, scope);
        let mut scope = Scope::new(self.cx.world, sees_module.then_some(self.module()));
        scope.hook = Some(&hook);
        scope.versions = Some(self.cx.versions);
        work(&mut scope)
    }

    /// The first condition that is not true, and whether it is false rather than unknown.
    pub fn failing<'e>(&self, conditions: &'e [Expr]) -> Option<(&'e Expr, bool)> {
        let truth = |condition: &'e Expr| (condition, self.in_scope(true, |scope| scope.eval(condition)).truth());
        conditions
            .iter()
            .map(truth)
            .find(|(_, truth)| *truth != Some(true))
            .map(|(condition, truth)| (condition, truth.is_some()))
    }

    pub fn holds(&self, conditions: &[Expr]) -> bool {
        self.failing(conditions).is_none()
    }

    /// The value that literals alone give a template.
    pub fn constant(&self, template: &Expr) -> Value {
        self.in_scope(false, |scope| scope.eval(template))
    }

    pub fn code(&self, template: &Expr) -> Result<Option<Expr>, Decline> {
        self.term(template)?.code()
    }

    pub fn message(&self, message: &Message) -> Result<String, Decline> {
        message.render(|part| {
            let code = || Ok(self.code(part)?.map_or("null".to_owned(), |code| code.text().to_owned()));
            self.constant(part).text().map_or_else(code, Ok)
        })
    }

    fn hook(&self, expr: &Expr, scope: &mut Scope) -> Option<Value> {
        if let (Kind::Binary(operator @ (Operator::Eq | Operator::NotEq)), [left, right]) = (expr.kind, expr.children())
            && right.kind == Kind::Null
            && let Ok(Some(term)) = self.locate(left, scope)
            && match &term {
                Term::Code(code) => !may_be_null(self.module(), code, false, 0),
                other => matches!(other, Term::Block(_) | Term::Blocks(_) | Term::Address(_)),
            }
        {
            return Some(Value::Bool(operator == Operator::NotEq));
        }
        match self.locate(expr, scope) {
            Ok(term) => term.map(|term| self.value_of(&term, scope)),
            Err(_) => Some(Value::UNKNOWN),
        }
    }

    pub fn value_of(&self, term: &Term, scope: &mut Scope) -> Value {
        match term {
            Term::Absent => Value::Absent,
            Term::Value(value) => value.clone(),
            Term::Code(code) => scope.eval_apart(code),
            Term::Address(address) => scope.eval_apart(&address.code),
            Term::Template(template) => self.deeper(|| Ok(scope.eval(template))).unwrap_or(Value::UNKNOWN),
            Term::Blocks(blocks) if blocks.iter().any(|block| block.repeat.is_some()) => {
                Value::Unknown(Type::list(Type::Map))
            }
            Term::Blocks(blocks) => {
                Value::list(blocks.iter().map(|it| self.value_of(&Term::Block(it.clone()), scope)).collect::<Vec<_>>())
            }
            Term::Block(block) => {
                let field = |name: &str, scope: &mut Scope| match block.field(name) {
                    Ok(Term::Absent) => Value::Null,
                    term => term.map_or(Value::UNKNOWN, |term| self.value_of(&term, scope)),
                };
                Value::map(
                    block
                        .body
                        .items()
                        .iter()
                        .map(|item| (item.name().to_owned(), field(item.name(), scope)))
                        .collect::<Vec<_>>(),
                )
            }
        }
    }

    fn deeper<T>(&self, work: impl FnOnce() -> Result<T, Decline>) -> Result<T, Decline> {
        let depth = self.depth.replace(self.depth.get() + 1);
        let result = if depth < MAX_DEPTH { work() } else { decline("a `let` of the recipe uses itself") };
        self.depth.set(depth);
        result
    }

    /// What a capture, a path from one or a function of the engine stands for. `None` for all other code.
    pub fn locate(&self, expr: &Expr, scope: &mut Scope) -> Result<Option<Term>, Decline> {
        let children = expr.children();
        Ok(match expr.kind {
            Kind::Capture => match self.capture(expr.name())? {
                Term::Template(template) => {
                    self.deeper(|| self.locate(&template, scope))?.or(Some(Term::Template(template)))
                }
                term => Some(term),
            },
            Kind::Variable => self.bound(expr.text()),
            Kind::Parentheses => self.locate(&children[0], scope)?,
            Kind::Attribute | Kind::Index => match self.locate(&children[0], scope)? {
                Some(base) => {
                    self.member(base, &children.get(1).map_or_else(|| expr.name().into(), |key| scope.eval(key)))?
                }
                None => None,
            },
            _ if is_engine_call(expr) => Some(self.call(expr.name(), children, scope)?),
            _ if expr.is_call("try") => {
                let mut located = children.iter().map(|child| self.locate(child, scope));
                located
                    .find(|it| !matches!(it, Ok(Some(Term::Absent | Term::Value(Value::Absent)))))
                    .unwrap_or(Ok(Some(Term::Absent)))?
            }
            _ => None,
        })
    }

    fn member(&self, base: Term, key: &Value) -> Result<Option<Term>, Decline> {
        let position = if let Value::Number(position) = key { Some(*position as usize) } else { None };
        Ok(match (&base, position, key.text()) {
            (Term::Absent, ..) => Some(Term::Absent),
            (Term::Value(value), ..) => Some(value.get(key)).filter(Value::is_known).map(Term::Value),
            (Term::Blocks(blocks), Some(at), _) if blocks.len() == 1 || blocks.iter().all(|it| it.repeat.is_none()) => {
                Some(blocks.get(at).cloned().map_or(Term::Absent, Term::Block))
            }
            (Term::Code(code), Some(at), _) if code.bare().kind == Kind::Tuple => {
                Some(code.bare().children().get(at).cloned().map_or(Term::Absent, Term::Code))
            }
            (_, None, Some(name)) if base.nested().is_some() => {
                base.nested().map(|block| self.field(&block, &name)).transpose()?
            }
            (Term::Block(_) | Term::Blocks(_), ..) => {
                return decline("the recipe expects one block where there may be several");
            }
            _ => None,
        })
    }

    fn field(&self, block: &Nested, name: &str) -> Result<Term, Decline> {
        self.reads.borrow_mut().extend(block.body.named(name).map(|item| item.span.clone()));
        let (block, presence) = block.only()?;
        match (block.field(name)?, presence) {
            (Term::Code(code), Some(presence)) => {
                Ok(Term::Code(Expr::parse(format!("{} ? {} : null", presence.operand(), code.operand()))?))
            }
            (Term::Blocks(_), Some(_)) => decline(format!("`{name}` is inside a `dynamic` block")),
            (term, _) => Ok(term),
        }
    }

    /// A template, simplified.
    pub fn term(&self, template: &Expr) -> Result<Term, Decline> {
        match self.in_scope(false, |scope| self.locate(template, scope))? {
            Some(Term::Template(inner)) => return self.deeper(|| self.term(&inner)),
            Some(term) => return Ok(term),
            None => {}
        }
        let is_live = |node: &Expr| {
            node.kind == Kind::Capture
                || is_engine_call(node)
                || (node.kind == Kind::Variable && self.bound(node.text()).is_some())
        };
        if !template.descendants().any(is_live) {
            return Ok(Term::Code(template.clone()));
        }
        let children = template.children();
        match template.kind {
            Kind::Parentheses => return self.term(&children[0]),
            Kind::Conditional => return self.conditional(template),
            Kind::Tuple | Kind::Object => return self.written_out(template),
            Kind::For { keyed: false, .. } if self.only_filters(template) => return self.unrolled(template),
            Kind::Call { expands: false } if template.name() == "concat" => {
                let lists = children.iter().map(|it| self.code(it)).collect::<Result<Option<Vec<_>>, _>>()?;
                return lists.map_or(Ok(Term::Absent), |lists| Ok(Term::Code(Expr::parse(joined_lists(&lists))?)));
            }
            _ if template.is_call("try") => return self.first_that_works(children),
            _ => {}
        }
        let value = self.constant(template);
        if value.is_known() {
            return Ok(if value == Value::Absent { Term::Absent } else { Term::Value(value) });
        }
        match template.kind {
            Kind::Binary(operator @ (Operator::And | Operator::Or)) => {
                let neutral = Some(operator == Operator::And);
                match children.iter().position(|child| self.constant(child).truth() == neutral) {
                    Some(at) => self.term(&children[1 - at]),
                    None => self.written_out(template),
                }
            }
            Kind::Not => self
                .code(&children[0])?
                .map_or(Ok(Term::truth(true)), |inner| Ok(Term::Code(Expr::parse(inner.negation())?))),
            Kind::Template => self.string(children),
            Kind::For { keyed: false, .. } => self.unrolled(template),
            Kind::Call { expands: false } if template.name() == "flatten" && children.len() == 1 => {
                let is_flat =
                    |list: &Expr| list.kind == Kind::Tuple && list.children().iter().all(|it| it.kind == Kind::Object);
                match self.code(&children[0])? {
                    Some(lists) if lists.kind == Kind::Tuple && lists.children().iter().all(is_flat) => {
                        Ok(Term::Code(Expr::parse(joined_lists(lists.children()))?))
                    }
                    _ => self.written_out(template),
                }
            }
            Kind::Index => match (self.code(&children[0])?, self.constant(&children[1])) {
                (Some(base), Value::String(key)) if text::is_identifier(&key) && children[1].kind == Kind::Capture => {
                    Ok(Term::Code(Expr::parse(format!("{}.{key}", base.atom()))?))
                }
                _ => self.written_out(template),
            },
            _ => self.written_out(template),
        }
    }

    /// The template's own text around its simplified parts.
    fn written_out(&self, template: &Expr) -> Result<Term, Decline> {
        let mut parts = Vec::new();
        for (position, child) in template.children().iter().enumerate().filter(|(_, child)| child.kind != Kind::Name) {
            let code = match (self.code(child)?, template.kind) {
                (Some(code), _) => code,
                (None, Kind::Conditional | Kind::Binary(Operator::Eq | Operator::NotEq)) => Expr::parse("null")?,
                (None, _) => return Ok(Term::Absent),
            };
            let is_own = code.span == child.span;
            let code = code.sole_interpolation().filter(|_| template.kind != Kind::Tuple).unwrap_or(&code);
            parts.extend((!is_own).then(|| (child.span.range(), code.text_within(template, position))));
        }
        Ok(Term::Code(Expr::parse(template.span.spliced(parts))?))
    }

    fn conditional(&self, template: &Expr) -> Result<Term, Decline> {
        let [condition, yes, no] = template.children() else { unreachable!("a conditional has three parts") };
        let decided = self.constant(condition);
        if decided == Value::Absent {
            return Ok(Term::Absent);
        }
        if let Some(truth) = decided.truth() {
            return self.term(if truth { yes } else { no });
        }
        let (first, second) = (self.term(yes)?, self.term(no)?);
        let is_same = first.code()?.map(|it| it.text().to_owned()) == second.code()?.map(|it| it.text().to_owned());
        if is_same || (first.is_absent() && second.is_absent()) { Ok(first) } else { self.written_out(template) }
    }

    fn first_that_works(&self, alternatives: &[Expr]) -> Result<Term, Decline> {
        let mut possible = Vec::new();
        for alternative in alternatives {
            let term = self.term(alternative)?;
            let Some(code) = term.code()? else { continue };
            // Only what reads into a value can fail; the user's own code did not.
            let reads_into = |node: &Expr| {
                node.base().is_some() && !matches!(self.in_scope(false, |scope| self.locate(node, scope)), Ok(Some(_)))
            };
            let can_fail = !matches!(term, Term::Value(_))
                && alternative.descendants().any(|node| {
                    reads_into(node) || matches!(self.let_of(node), Some(inner) if inner.descendants().any(reads_into))
                });
            if !can_fail && possible.is_empty() {
                return Ok(term);
            }
            possible.push(code);
            if !can_fail {
                break;
            }
        }
        Ok(match &possible[..] {
            [] => Term::Absent,
            [only] => Term::Code(only.clone()),
            all => Term::Code(Expr::parse(format!(
                "try({})",
                all.iter().map(Expr::standalone_text).collect::<Vec<_>>().join(", ")
            ))?),
        })
    }

    fn let_of(&self, node: &Expr) -> Option<&Expr> {
        self.rule
            .names
            .iter()
            .find(|(name, _)| node.kind == Kind::Capture && name == node.name())
            .map(|(_, template)| template)
    }

    fn string(&self, parts: &[Expr]) -> Result<Term, Decline> {
        let mut inside = String::new();
        for part in parts {
            inside += &match (part.kind, part.children()) {
                (Kind::Interpolation, [inner]) => match self.code(inner)? {
                    Some(code) if parts.len() == 1 => return Ok(Term::Code(code)),
                    Some(code) => code.interpolated(),
                    None => return Ok(Term::Absent),
                },
                _ => part.text().to_owned(),
            };
        }
        Ok(Term::Code(Expr::parse(format!("\"{inside}\""))?))
    }

    /// Whether a `for` picks elements and changes none, so that they can stay as they are written.
    fn only_filters(&self, template: &Expr) -> bool {
        matches!(template.loop_parts(), Some(([name], _, [result, _])) if name.text() == result.text())
    }

    /// A `for` over blocks or a literal list, as a list with what it gives for each.
    fn unrolled(&self, template: &Expr) -> Result<Term, Decline> {
        let Some(([name], collection, [result, condition @ ..])) = template.loop_parts() else {
            return self.written_out(template);
        };
        let blocks = self.term(collection)?;
        if !matches!(&blocks, Term::Blocks(_)) && !matches!(&blocks, Term::Code(list) if list.kind == Kind::Tuple) {
            return self.written_out(template);
        }
        let mut lists = Vec::new();
        for element in blocks.elements(name.text())? {
            let (code, condition) = self.scoped(|| {
                self.bind(name.text(), element.term.clone());
                Ok::<_, Decline>((self.code(result)?, condition.first().map(|it| self.code(it)).transpose()?))
            })?;
            let condition = condition.unwrap_or(Some(Expr::parse("true")?)).filter(|it| it.text() != "false");
            if let (Some(code), Some(condition)) = (code, condition) {
                lists.push(self.list_of(&element, &code, Some(&condition).filter(|it| it.text() != "true"))?);
            }
        }
        Ok(Term::Code(Expr::parse(joined_lists(&lists))?))
    }

    /// A list with `code` once, or once for each that a repeated element stands for.
    pub fn list_of(&self, element: &Element, code: &Expr, condition: Option<&Expr>) -> Result<Expr, Decline> {
        let Some(repeat) = &element.repeat else {
            let list = format!("[{}]", code.standalone_text());
            return Ok(Expr::parse(
                condition.map_or(list.clone(), |condition| format!("{} ? {list} : []", condition.operand())),
            )?);
        };
        let (key, value) = (self.fresh_variable("key"), self.fresh_variable("value"));
        let renames = Renames::default().with_iterator(&repeat.iterator, &key, &value)?;
        let (code, condition) = (renames.apply(code)?, condition.map(|it| renames.apply(it)).transpose()?);
        let names = if code.mentions(&key) || condition.as_ref().is_some_and(|it| it.mentions(&key)) {
            format!("{key}, {value}")
        } else {
            value
        };
        let filter = condition.map_or(String::new(), |condition| format!(" if {}", condition.text()));
        let line = if code.text().contains('\n') { "\n" } else { "" };
        Ok(Expr::parse(format!(
            "[{line}for {names} in {} : {}{filter}{line}]",
            repeat.collection.operand(),
            code.standalone_text()
        ))?)
    }
}

/// Lists one after the other, with neighbouring literal ones made one.
pub fn joined_lists(lists: &[Expr]) -> String {
    let listed = |parts: Vec<String>| {
        if parts.iter().any(|part| part.contains('\n') || part.starts_with('{')) {
            format!("\n{},\n", parts.join(",\n"))
        } else {
            parts.join(", ")
        }
    };
    let run = |run: &[Expr]| match run {
        [one] if one.kind != Kind::Tuple => one.text().to_owned(),
        _ => format!("[{}]", listed(run.iter().flat_map(Expr::children).map(Expr::standalone_text).collect())),
    };
    let mut runs: Vec<_> = lists.chunk_by(|a, b| a.kind == Kind::Tuple && b.kind == Kind::Tuple).map(run).collect();
    if runs.len() > 1 { format!("concat({})", listed(runs)) } else { runs.pop().unwrap_or("[]".into()) }
}
