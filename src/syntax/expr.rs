//! Expressions. A node is a kind, a span and children; names and values are read from the source.

use std::sync::Arc;

pub use hcl_edit::expr::BinaryOperator as Operator;

use super::{Dialect, Source, Span, SyntaxError, parse_expr, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    Number,
    /// A quoted string without interpolation.
    String,
    /// A quoted string of `Text`, `Interpolation` and directives.
    Template,
    /// Holds only interpolations and directives: its text is never evaluated.
    Heredoc,
    Text,
    Interpolation,
    IfDirective,
    /// Names, the collection, then the parts.
    ForDirective,
    Variable,
    /// An object's bare key, or a name that a `for` declares.
    Name,
    /// `$NAME` in a recipe.
    Capture,
    Attribute,
    Index,
    Splat,
    Tuple,
    /// Keys and values in turn.
    Object,
    Call {
        expands: bool,
    },
    Not,
    Negate,
    Binary(Operator),
    Conditional,
    /// Names, the collection, the key if `keyed`, the value, and a condition if there is one.
    For {
        keyed: bool,
        groups: bool,
    },
    Parentheses,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: Kind,
    pub span: Span,
    children: Option<Arc<[Expr]>>,
}

impl Expr {
    pub(super) fn new(kind: Kind, span: Span, children: Vec<Expr>) -> Self {
        Self { kind, span, children: (!children.is_empty()).then(|| children.into()) }
    }

    /// Parses code that tffix put together.
    pub fn parse(code: impl Into<String>) -> Result<Self, SyntaxError> {
        parse_expr(&Source::new("", code), Dialect::Terraform)
    }

    pub fn text(&self) -> &str {
        self.span.text()
    }

    pub fn children(&self) -> &[Expr] {
        self.children.as_deref().unwrap_or_default()
    }

    /// The name of a variable, capture, attribute or called function.
    pub fn name(&self) -> &str {
        let text = self.text();
        match self.kind {
            Kind::Attribute => text.rsplit(['.', ' ', '\t', '\n', '/']).next().unwrap_or(text),
            Kind::Call { .. } => text.split('(').next().unwrap_or(text).trim_end(),
            Kind::Capture => &text[1..],
            _ => text,
        }
    }

    pub fn is_call(&self, function: &str) -> bool {
        matches!(self.kind, Kind::Call { .. }) && self.name() == function
    }

    /// The one expression of a string that holds nothing else.
    pub fn sole_interpolation(&self) -> Option<&Expr> {
        match (self.kind, self.children()) {
            (Kind::Template, [part]) if part.kind == Kind::Interpolation => part.children().first(),
            _ => None,
        }
    }

    /// Without the parentheses or `"${…}"` around it, which change no value.
    pub fn bare(&self) -> &Expr {
        match self.kind {
            Kind::Parentheses => self.children()[0].bare(),
            _ => self.sole_interpolation().map_or(self, Expr::bare),
        }
    }

    /// The value of a string literal or a bare key.
    pub fn string(&self) -> Option<String> {
        let source = self.text();
        match self.kind {
            Kind::String => text::unescape(&source[1..source.len() - 1]),
            Kind::Text => text::unescape(source),
            Kind::Name => Some(source.to_owned()),
            _ => None,
        }
    }

    /// What an attribute, index or splat is taken from.
    pub fn base(&self) -> Option<&Expr> {
        matches!(self.kind, Kind::Attribute | Kind::Index | Kind::Splat).then(|| &self.children()[0])
    }

    /// The prefixes of a traversal, from its root to itself.
    pub fn steps(&self) -> Vec<&Expr> {
        let mut steps: Vec<_> = std::iter::successors(Some(self), |step| step.base()).collect();
        steps.reverse();
        steps
    }

    /// The attribute or literal key that this step reads.
    pub fn member(&self) -> Option<String> {
        match self.kind {
            Kind::Attribute => Some(self.name().to_owned()),
            Kind::Index => self.children()[1].string(),
            _ => None,
        }
    }

    /// For a loop: the names that it declares, its collection, and what is in their scope.
    pub fn loop_parts(&self) -> Option<(&[Expr], &Expr, &[Expr])> {
        matches!(self.kind, Kind::For { .. } | Kind::ForDirective).then(|| {
            let children = self.children();
            let names = children.iter().take_while(|child| child.kind == Kind::Name).count();
            (&children[..names], &children[names], &children[names + 1..])
        })
    }

    pub fn descendants(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().iter().rev());
            Some(next)
        })
    }

    /// Calls `found` with each whole traversal whose root is a variable that nothing in `bound` or here declares.
    pub fn free_traversals<'a>(&'a self, bound: &mut Vec<&'a str>, found: &mut impl FnMut(&'a Expr)) {
        if let Some((names, collection, scoped)) = self.loop_parts() {
            collection.free_traversals(bound, found);
            bound.extend(names.iter().map(Expr::text));
            scoped.iter().for_each(|child| child.free_traversals(bound, found));
            bound.truncate(bound.len() - names.len());
            return;
        }
        let mut root = self;
        while let Some(base) = root.base() {
            root.children()[1..].iter().for_each(|index| index.free_traversals(bound, found));
            root = base;
        }
        match root.kind {
            Kind::Variable if !bound.contains(&root.text()) => found(self),
            _ if root.loop_parts().is_some() => root.free_traversals(bound, found),
            _ => root.children().iter().for_each(|child| child.free_traversals(bound, found)),
        }
    }

    pub fn traversals(&self) -> Vec<&Expr> {
        let mut all = Vec::new();
        self.free_traversals(&mut Vec::new(), &mut |traversal| all.push(traversal));
        all
    }

    /// Whether it reads the variable.
    pub fn mentions(&self, variable: &str) -> bool {
        self.text().contains(variable) && self.traversals().iter().any(|found| found.steps()[0].text() == variable)
    }

    /// Its text, in parentheses if it would otherwise bind wrongly as that child of `parent`.
    pub fn text_within(&self, parent: &Expr, position: usize) -> String {
        let needed = match parent.kind {
            Kind::Attribute | Kind::Index | Kind::Splat if position == 0 => 8,
            Kind::Not | Kind::Negate => 7,
            Kind::Binary(operator) => precedence(operator) + u8::from(position == 1),
            Kind::Conditional => 1,
            _ => 0,
        };
        // An index after a splat would apply to each element.
        let splats =
            parent.kind == Kind::Index && position == 0 && self.steps().iter().any(|step| step.kind == Kind::Splat);
        let is_key = parent.kind == Kind::Object
            && position.is_multiple_of(2)
            && !matches!(self.kind, Kind::String | Kind::Template | Kind::Name | Kind::Parentheses);
        let text = self.standalone_text();
        if self.precedence() < needed
            || splats
            || is_key
            || text::breaks_outside_brackets(self.text())
            || self.kind == Kind::Heredoc
        {
            format!("({text})")
        } else {
            text
        }
    }

    /// Its text, fit to have more code follow it.
    pub fn standalone_text(&self) -> String {
        if self.kind == Kind::Heredoc { format!("{}\n", self.text()) } else { self.text().to_owned() }
    }

    /// Its text, fit to be an operand of `&&` or the condition of `? :`.
    pub fn operand(&self) -> String {
        if self.precedence() < precedence(Operator::And) {
            format!("({})", self.text())
        } else {
            self.text().to_owned()
        }
    }

    /// Its text, fit to stand anywhere.
    pub fn atom(&self) -> String {
        if self.precedence() < 8 { format!("({})", self.text()) } else { self.standalone_text() }
    }

    /// The opposite condition.
    pub fn negation(&self) -> String {
        match (self.bare().kind, self.bare().children()) {
            (Kind::Not, [inner]) => inner.bare().text().to_owned(),
            (Kind::Binary(Operator::Eq), [left, right]) => format!("{} != {}", left.text(), right.text()),
            (Kind::Binary(Operator::NotEq), [left, right]) => format!("{} == {}", left.text(), right.text()),
            _ => format!("!{}", self.bare().atom()),
        }
    }

    /// Its text, fit to be a part of a quoted string.
    pub fn interpolated(&self) -> String {
        match self.kind {
            Kind::String | Kind::Template if !self.text().ends_with("$\"") => {
                self.text()[1..self.text().len() - 1].to_owned()
            }
            Kind::Number | Kind::Bool => self.text().to_owned(),
            _ => format!("${{{}}}", self.standalone_text()),
        }
    }

    /// Its text, fit to be an argument's value: a line break outside brackets would end the argument.
    pub fn value_text(&self) -> String {
        if text::breaks_outside_brackets(self.text()) { format!("({})", self.text()) } else { self.text().to_owned() }
    }

    fn precedence(&self) -> u8 {
        match self.kind {
            Kind::Conditional => 0,
            Kind::Binary(operator) => precedence(operator),
            Kind::Not | Kind::Negate => 7,
            _ => 8,
        }
    }
}

fn precedence(operator: Operator) -> u8 {
    match operator {
        Operator::Or => 1,
        Operator::And => 2,
        Operator::Eq | Operator::NotEq => 3,
        Operator::Less | Operator::LessEq | Operator::Greater | Operator::GreaterEq => 4,
        Operator::Plus | Operator::Minus => 5,
        Operator::Mul | Operator::Div | Operator::Mod => 6,
    }
}
