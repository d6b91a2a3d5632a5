//! One place where a rule is tried, with what its captures stand for.

use std::cell::{Cell, OnceCell, RefCell};

use super::repetition::Repetition;
use super::term::{Address, Nested, Term};
use super::{Context, Decline, suppression};
use crate::module::{AttributeUse, Module, TERRAFORM, address_of};
use crate::recipe::Rule;
use crate::syntax::{Expr, Item, Kind, Span, SyntaxError};

pub struct Site<'a> {
    pub cx: &'a Context<'a>,
    pub id: &'a str,
    pub rule: &'a Rule,
    /// The top-level block.
    pub block: &'a Item,
    /// The matched block: the top-level one, or one `inside` it.
    pub here: Nested,
    /// Under `references`.
    pub reference: Option<&'a AttributeUse>,
    /// The address of the top-level block's instance.
    instance: OnceCell<Result<Expr, SyntaxError>>,
    bindings: RefCell<Vec<(String, Term)>>,
    /// The user's items that templates have read, whose comments go with the result.
    pub reads: RefCell<Vec<Span>>,
    /// How deep `let`s are nested, so that one that uses itself ends.
    pub depth: Cell<usize>,
}

impl<'a> Site<'a> {
    pub fn new(cx: &'a Context<'a>, id: &'a str, rule: &'a Rule, block: &'a Item, here: Nested) -> Self {
        Self {
            cx,
            id,
            rule,
            block,
            here,
            reference: None,
            instance: OnceCell::new(),
            bindings: RefCell::default(),
            reads: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    pub fn module(&self) -> &'a Module {
        self.cx.module
    }

    pub fn address(&self) -> String {
        address_of(self.block).unwrap_or_else(|| self.block.keyword().to_owned())
    }

    /// The last label.
    pub fn name(&self) -> &str {
        self.block.label(self.block.labels().len().saturating_sub(1))
    }

    pub fn is_top_level(&self) -> bool {
        self.here.span == self.block.span
    }

    /// Where to point at the match as a whole.
    pub fn location(&self) -> Span {
        match (self.reference, self.module().items_at(&self.here.span).last()) {
            (Some(reference), _) => reference.expr.span.clone(),
            (None, Some(item)) if item.span == self.here.span => item.heading(),
            (None, _) if self.is_top_level() => self.block.heading(),
            (None, _) => self.here.span.clone(),
        }
    }

    pub fn is_suppressed(&self, span: &Span) -> bool {
        suppression::is_suppressed(self.module(), span, self.id)
    }

    pub fn bind(&self, name: &str, term: Term) {
        self.bindings.borrow_mut().push((name.to_owned(), term));
    }

    /// Runs `work`, and forgets what it bound.
    pub fn scoped<T>(&self, work: impl FnOnce() -> T) -> T {
        let length = self.bindings.borrow().len();
        let result = work();
        self.bindings.borrow_mut().truncate(length);
        result
    }

    pub fn bound(&self, name: &str) -> Option<Term> {
        self.bindings.borrow().iter().rev().find(|(bound, _)| bound == name).map(|(_, term)| term.clone())
    }

    pub fn capture(&self, name: &str) -> Result<Term, Decline> {
        if let Some(term) = self.bound(name) {
            return Ok(term);
        }
        Ok(match name {
            "SELF" => Term::Block(Nested { repeat: None, ..self.here.clone() }),
            "BLOCK" => self.block.body().map_or(Term::Absent, |body| Term::Block(Nested::new(&self.block.span, body))),
            "TYPE" => Term::text(self.block.label(0)),
            "NAME" => Term::text(self.name()),
            "PARENT" => match self.reference {
                Some(reference) => self.parent(reference.expr.children()[0].clone()),
                None => {
                    let instance =
                        self.instance.get_or_init(|| Expr::parse(Repetition::of(self.block).instance(&self.address())));
                    self.parent(instance.clone()?)
                }
            },
            _ => self
                .rule
                .names
                .iter()
                .find(|(known, _)| known == name)
                .map_or(Term::Absent, |(_, it)| Term::Template(it.clone())),
        })
    }

    /// Code as an argument's whole value. There `terraform fmt` takes away a `"${…}"` that it allows elsewhere.
    pub fn as_argument(&self, code: Expr) -> Expr {
        let is_modern = || self.cx.versions.is_modern() || self.cx.versions.target(TERRAFORM).is_some();
        if code.sole_interpolation().is_some() && is_modern() { code.bare().clone() } else { code }
    }

    /// The top-level block, spelt with this code.
    pub fn parent(&self, code: Expr) -> Term {
        Term::Address(Address { code, block: self.block.clone(), node: self.address() })
    }

    /// A name like `wanted` for a loop's variable, which no code in the block uses.
    pub fn fresh_variable(&self, wanted: &str) -> String {
        let declared: Vec<&Expr> = self
            .block
            .values()
            .into_iter()
            .flat_map(Expr::descendants)
            .filter_map(|node| node.loop_parts())
            .flat_map(|(names, ..)| names)
            .collect();
        let is_used = |name: &str| declared.iter().any(|node| node.kind == Kind::Name && node.text() == name);
        std::iter::successors(Some(wanted.to_owned()), |name| Some(format!("{name}_")))
            .find(|name| !is_used(name))
            .expect("names do not end")
    }
}
