//! What a capture stands for.

use super::{Decline, decline};
use crate::module::Value;
use crate::syntax::{Body, Expr, Item, Kind, Span, text};

#[derive(Clone)]
pub enum Term {
    /// Not written.
    Absent,
    Value(Value),
    Code(Expr),
    Block(Nested),
    /// The blocks of one name.
    Blocks(Vec<Nested>),
    Address(Address),
    /// A `let`, worked out where it is used.
    Template(Expr),
}

#[derive(Clone)]
pub struct Address {
    /// With the instance's key, if it has one.
    pub code: Expr,
    pub block: Item,
    /// Its node in the dependency graph.
    pub node: String,
}

/// A block's body or an object, in the user's code.
#[derive(Clone)]
pub struct Nested {
    pub span: Span,
    pub body: Body,
    /// For a `dynamic` block.
    pub repeat: Option<Repeat>,
    /// Applied to all code that is taken out of it.
    pub renames: Renames,
}

#[derive(Clone)]
pub struct Repeat {
    pub collection: Expr,
    pub iterator: String,
}

/// New code for variables such as `count.index`. A later entry hides an earlier one.
#[derive(Clone, Default)]
pub struct Renames(Vec<(String, Expr)>);

impl Renames {
    pub fn with(mut self, variable: &str, code: &str) -> Result<Self, Decline> {
        self.0.push((variable.to_owned(), Expr::parse(code)?));
        Ok(self)
    }

    /// For `each`, or the variable of a `dynamic` block.
    pub fn with_iterator(self, iterator: &str, key: &str, value: &str) -> Result<Self, Decline> {
        let whole = format!("{{ key = {key}, value = {value} }}");
        self.with(iterator, &whole)?.with(&format!("{iterator}.key"), key)?.with(&format!("{iterator}.value"), value)
    }

    fn without(mut self, iterator: &str) -> Self {
        self.0.retain(|(variable, _)| variable.split('.').next() != Some(iterator));
        self
    }

    fn replacement(&self, traversal: &Expr) -> Option<(std::ops::Range<usize>, String)> {
        let steps = traversal.steps();
        let find =
            |variable: &str| self.0.iter().rev().find(|(known, _)| known == variable).map(|(_, code)| code.clone());
        let dotted = steps.get(1).and_then(|step| find(&format!("{}.{}", steps[0].text(), step.member()?)));
        let (mut at, mut code) = dotted.map(|code| (1, code)).or_else(|| Some((0, find(steps[0].text())?)))?;
        while let Some(field) =
            steps.get(at + 1).and_then(|next| Body::of_object(&code)?.value(&next.member()?).cloned())
        {
            (at, code) = (at + 1, field);
        }
        Some((steps[at].span.range(), code.atom()))
    }

    fn spliced(&self, span: &Span, traversals: Vec<&Expr>) -> String {
        let mut parts: Vec<_> = traversals.into_iter().filter_map(|it| self.replacement(it)).collect();
        parts.sort_by_key(|(range, _)| range.start);
        span.spliced(parts)
    }

    pub fn apply(&self, expr: &Expr) -> Result<Expr, Decline> {
        let code =
            if self.0.is_empty() { return Ok(expr.clone()) } else { self.spliced(&expr.span, expr.traversals()) };
        if code == expr.text() {
            return Ok(expr.clone());
        }
        let renamed = Expr::parse(code)?;
        Ok(if renamed.kind == Kind::Parentheses && expr.kind != Kind::Parentheses {
            renamed.children()[0].clone()
        } else {
            renamed
        })
    }

    pub fn apply_to_item(&self, item: &Item) -> String {
        self.spliced(&item.span, item.traversals())
    }
}

/// One of the things that `$EACH` or `extract` goes through.
#[derive(Clone)]
pub struct Element {
    pub term: Term,
    pub key: Term,
    /// Where it stands for many.
    pub repeat: Option<Repeat>,
    /// Where it is written.
    pub span: Option<Span>,
}

impl Nested {
    pub fn new(span: &Span, body: &Body) -> Self {
        Self { span: span.clone(), body: body.clone(), repeat: None, renames: Renames::default() }
    }

    pub fn of_object(object: &Expr) -> Option<Self> {
        Body::of_object(object).map(|body| Self::new(&object.span, &body))
    }

    /// One of its nested blocks.
    pub fn child(&self, item: &Item) -> Result<Self, Decline> {
        let Some(body) = item.content() else { return decline(format!("`{}` has no content", item.name())) };
        let mut child = Self { renames: self.renames.clone(), ..Self::new(&item.span, body) };
        if let (Some(iterator), Some(collection)) = (item.iterator(), item.argument("for_each")) {
            child.repeat = Some(Repeat { collection: self.renames.apply(collection)?, iterator: iterator.to_owned() });
            child.renames = child.renames.without(iterator);
        }
        Ok(child)
    }

    pub fn field(&self, name: &str) -> Result<Term, Decline> {
        match self.body.get(name).map(Item::value) {
            None => Ok(Term::Absent),
            Some(Some(value)) if value.bare().kind == Kind::Null => Ok(Term::Absent),
            Some(Some(value)) => self.renames.apply(value).map(Term::Code),
            Some(None) => {
                self.body.named(name).map(|item| self.child(item)).collect::<Result<_, _>>().map(Term::Blocks)
            }
        }
    }

    /// A block of which there is at most one, and for a `dynamic` block the condition that there is one.
    pub fn only(&self) -> Result<(Nested, Option<Expr>), Decline> {
        let Some(Repeat { collection, iterator }) = &self.repeat else { return Ok((self.clone(), None)) };
        let sole = |list: &Expr| {
            Some(list.bare()).filter(|list| list.kind == Kind::Tuple).map(|list| list.children().to_vec())
        };
        let branches = match collection.bare().children() {
            [condition, yes, no] if collection.bare().kind == Kind::Conditional => {
                Some((condition, sole(yes), sole(no)))
            }
            _ => None,
        };
        let (presence, key, value) =
            match branches.as_ref().map(|(condition, yes, no)| (condition, yes.as_deref(), no.as_deref())) {
                Some((condition, Some([value]), Some([]))) => {
                    (condition.text().to_owned(), "0".to_owned(), value.text().to_owned())
                }
                Some((condition, Some([]), Some([value]))) => {
                    (condition.negation(), "0".to_owned(), value.text().to_owned())
                }
                _ => {
                    let all = collection.text();
                    (
                        format!("length({all}) > 0"),
                        format!("[for key, value in {all} : key][0]"),
                        format!("[for value in {all} : value][0]"),
                    )
                }
            };
        let renames = self.renames.clone().with_iterator(iterator, &key, &value)?;
        Ok((Nested { repeat: None, renames, ..self.clone() }, Some(Expr::parse(presence)?)))
    }

    /// As an object literal.
    fn object(&self) -> Result<String, Decline> {
        if self.repeat.is_some() {
            return decline("a `dynamic` block cannot be written as a value");
        }
        let mut entries = String::new();
        for item in self
            .body
            .items()
            .iter()
            .filter(|item| self.body.get(item.name()).is_some_and(|last| last.span == item.span))
        {
            if let Some(code) = self.field(item.name())?.code()? {
                entries += &format!("{} = {}\n", text::object_key(item.name()), code.value_text());
            }
        }
        Ok(format!("{{\n{entries}}}"))
    }
}

impl Term {
    pub fn text(text: &str) -> Self {
        Self::Value(text.into())
    }

    pub fn truth(truth: impl Into<Option<bool>>) -> Self {
        Self::Value(Value::from_truth(truth.into()))
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent | Self::Value(Value::Absent | Value::Null))
            || matches!(self, Self::Code(code) if code.kind == Kind::Null)
    }

    /// As an expression; `None` if it is not written.
    pub fn code(&self) -> Result<Option<Expr>, Decline> {
        let text = match self {
            Self::Absent | Self::Value(Value::Absent) => return Ok(None),
            Self::Code(code) | Self::Template(code) | Self::Address(Address { code, .. }) => {
                return Ok(Some(code.clone()));
            }
            Self::Value(value) => value.code().ok_or(Decline("a value that the fix needs is not known".into()))?,
            Self::Block(block) => block.object()?,
            Self::Blocks(blocks) => {
                format!("[{}]", blocks.iter().map(Nested::object).collect::<Result<Vec<_>, _>>()?.join(", "))
            }
        };
        Ok(Some(Expr::parse(text)?))
    }

    /// As one block, where it is a block or an object literal.
    pub fn nested(&self) -> Option<Nested> {
        match self {
            Self::Block(block) => Some(block.clone()),
            Self::Blocks(blocks) if blocks.len() == 1 => Some(blocks[0].clone()),
            Self::Code(code) => Nested::of_object(code),
            _ => None,
        }
    }

    /// Its blocks or elements. What stands for many does so through the variable `iterator`, if that name is free.
    pub fn elements(&self, iterator: &str) -> Result<Vec<Element>, Decline> {
        let position = |at: usize| Term::Value(Value::Number(at as f64));
        let written =
            |key: Term, term: Term, span: &Span| Element { term, key, repeat: None, span: Some(span.clone()) };
        let variable = |iterator: &str, part: &str| Expr::parse(format!("{iterator}.{part}")).map(Term::Code);
        let code = match self {
            Self::Block(block) => return Self::Blocks(vec![block.clone()]).elements(iterator),
            Self::Blocks(blocks) => {
                let element = |(at, block): (usize, &Nested)| {
                    let mut block = block.clone();
                    let Some(mut repeat) = block.repeat.take() else {
                        return Ok(written(position(at), Term::Block(block.clone()), &block.span));
                    };
                    let is_taken = |item: &Item| {
                        item.values().iter().any(|value| value.descendants().any(|node| node.text() == iterator))
                    };
                    if repeat.iterator != iterator && !block.body.items().iter().any(is_taken) {
                        block.renames = block.renames.with(&repeat.iterator, iterator)?;
                        repeat.iterator = iterator.to_owned();
                    }
                    Ok(Element {
                        key: variable(&repeat.iterator, "key")?,
                        repeat: Some(repeat),
                        span: Some(block.span.clone()),
                        term: Term::Block(block),
                    })
                };
                return blocks.iter().enumerate().map(element).collect();
            }
            _ if self.is_absent() => return Ok(Vec::new()),
            _ => self.code()?.expect("it is not absent"),
        };
        if code.bare().kind == Kind::Tuple {
            let element =
                |(at, element): (usize, &Expr)| written(position(at), Term::Code(element.clone()), &element.span);
            return Ok(code.bare().children().iter().enumerate().map(element).collect());
        }
        if let Some(object) = Body::of_object(&code) {
            let entry =
                |item: &Item| Some(written(Term::text(item.name()), Term::Code(item.value()?.clone()), &item.span));
            return Ok(object.items().iter().filter_map(entry).collect());
        }
        let repeat = Repeat { collection: code.bare().clone(), iterator: iterator.to_owned() };
        Ok(vec![Element {
            term: variable(iterator, "value")?,
            key: variable(iterator, "key")?,
            repeat: Some(repeat),
            span: None,
        }])
    }
}
