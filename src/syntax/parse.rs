//! From text to the tree, through hcl-edit.

use std::ops::Range;
use std::sync::Arc;

use hcl_edit::expr::{Expression, ForExpr, Traversal, TraversalOperator, UnaryOperator};
use hcl_edit::structure::{self, Structure};
use hcl_edit::template::{Directive, Element, Template};
use hcl_edit::{Decorated, Ident, parser};

use super::item::Content;
use super::mask::mask;
use super::{Body, Expr, Item, Kind, Source, Span};

const MAX_STEPS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Terraform,
    /// With `$NAME` captures.
    Recipe,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct SyntaxError {
    pub span: Span,
    pub cause: String,
}

impl SyntaxError {
    pub fn new(source: &Arc<Source>, offset: usize, cause: impl Into<String>) -> Self {
        let start = source.text.floor_char_boundary(offset);
        Self { span: source.span(start..source.text.ceil_char_boundary(start + 1)), cause: cause.into() }
    }

    /// Reads TOML, with its errors in the same form as those of HCL.
    pub fn from_toml<T: serde::de::DeserializeOwned>(source: &Arc<Source>) -> Result<T, Self> {
        toml::from_str(&source.text).map_err(|error| {
            let mut quoted = error.message().split('`').skip(1).step_by(2);
            let cause = match quoted.next().filter(|_| error.message().starts_with("unknown field")) {
                Some(key) => format!("unknown key `{key}`{}", super::text::closest(key, quoted)),
                None => error.message().to_owned(),
            };
            Self { span: source.span(error.span().unwrap_or_default()), cause }
        })
    }
}

pub fn parse_body(source: &Arc<Source>, dialect: Dialect) -> Result<Body, SyntaxError> {
    let parsed = parse_masked(source, 0..source.text.len(), dialect, false, parser::parse_body)?;
    Converter { source, offset: 0 }.body(&parsed, 0..source.text.len())
}

/// Parses some of a file's top-level blocks.
pub(super) fn parse_part(source: &Arc<Source>, part: Range<usize>) -> Result<Body, SyntaxError> {
    let parsed = parse_masked(source, part.clone(), Dialect::Terraform, false, parser::parse_body)?;
    Converter { source, offset: part.start }.body(&parsed, part)
}

pub fn parse_expr(source: &Arc<Source>, dialect: Dialect) -> Result<Expr, SyntaxError> {
    Converter { source, offset: 0 }.expr(&parse_masked(
        source,
        0..source.text.len(),
        dialect,
        true,
        parser::parse_expr,
    )?)
}

fn parse_masked<T>(
    source: &Arc<Source>,
    part: Range<usize>,
    dialect: Dialect,
    is_expression: bool,
    parse: fn(&str) -> Result<T, parser::Error>,
) -> Result<T, SyntaxError> {
    let masked = mask(&source.text[part.clone()], dialect, is_expression)
        .map_err(|(at, cause)| SyntaxError::new(source, part.start + at, cause))?;
    parse(&masked).map_err(|error| {
        // The list that hcl-edit speaks of may be an object in the original.

        let cause = match error.message() {
            message if message.contains("expected `]`") => "expected a value, a comma or a closing bracket",
            message if message.contains("redefined attribute") => "this argument is set twice",
            "expected newline or eof" => "expected the end of the line",
            message => message,
        };
        SyntaxError::new(source, part.start + error.location().offset(), cause)
    })
}

struct Converter<'a> {
    source: &'a Arc<Source>,
    /// Where the parsed text starts in the source.
    offset: usize,
}

impl Converter<'_> {
    fn range(&self, node: &impl hcl_edit::Span) -> Range<usize> {
        let span = node.span().expect("parsed nodes have spans");
        self.offset + span.start..self.offset + span.end
    }

    fn node(&self, kind: Kind, range: Range<usize>, children: Vec<Expr>) -> Expr {
        Expr::new(kind, self.source.span(range), children)
    }

    fn body(&self, body: &structure::Body, span: Range<usize>) -> Result<Body, SyntaxError> {
        let items = body.iter().map(|item| self.item(item)).collect::<Result<_, _>>()?;
        Ok(Body::new(self.source.span(span), false, items))
    }

    fn item(&self, item: &Structure) -> Result<Item, SyntaxError> {
        let (key, end, content) = match item {
            Structure::Attribute(attribute) => {
                let value = self.expr(&attribute.value)?;
                (self.range(&attribute.key), value.span.end, Content::Value(value))
            }
            Structure::Block(block) => {
                let (key, end) = (self.range(&block.ident), self.range(block).end);
                let labels: Arc<[Span]> =
                    block.labels.iter().map(|label| self.source.span(self.range(label))).collect();
                let heading_end = labels.last().map_or(key.end, |label| label.end);
                let open = heading_end + self.source.text[heading_end..].find('{').unwrap_or_default();
                (key, end, Content::Block { labels, body: self.body(&block.body, open..end)? })
            }
        };
        Ok(Item { span: self.source.span(key.start..end), key: self.source.span(key), content })
    }

    fn exprs<'e>(&self, exprs: impl IntoIterator<Item = &'e Expression>) -> Result<Vec<Expr>, SyntaxError> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr(&self, expr: &Expression) -> Result<Expr, SyntaxError> {
        let span = self.range(expr);
        let first = self.source.text.as_bytes()[span.start];
        let (kind, children) = match expr {
            Expression::Null(_) => (Kind::Null, vec![]),
            Expression::Bool(_) => (Kind::Bool, vec![]),
            Expression::Number(_) => (Kind::Number, vec![]),
            Expression::Variable(_) => (if first == b'$' { Kind::Capture } else { Kind::Variable }, vec![]),
            Expression::String(_) => (if first == b'<' { Kind::Heredoc } else { Kind::String }, vec![]),
            Expression::StringTemplate(template) if first == b'<' => {
                (Kind::Heredoc, self.parts(template)?.into_iter().filter(|part| part.kind != Kind::Text).collect())
            }
            Expression::StringTemplate(template) => (Kind::Template, self.parts(template)?),
            Expression::Array(entries) if first == b'{' => (Kind::Object, self.entries(entries, span.end)?),
            Expression::Array(elements) => (Kind::Tuple, self.exprs(elements)?),
            Expression::Parenthesis(inner) => (Kind::Parentheses, self.exprs([inner.inner()])?),
            Expression::Conditional(it) => {
                (Kind::Conditional, self.exprs([&it.cond_expr, &it.true_expr, &it.false_expr])?)
            }
            Expression::FuncCall(call) => (Kind::Call { expands: call.args.expand_final() }, self.exprs(&call.args)?),
            Expression::UnaryOp(it) => {
                (if *it.operator == UnaryOperator::Not { Kind::Not } else { Kind::Negate }, self.exprs([&it.expr])?)
            }
            Expression::BinaryOp(it) => (Kind::Binary(*it.operator), self.exprs([&it.lhs_expr, &it.rhs_expr])?),
            Expression::ForExpr(it) => {
                (Kind::For { keyed: it.key_expr.is_some(), groups: it.grouping }, self.for_parts(it)?)
            }
            Expression::Traversal(traversal) => return self.traversal(traversal),
            Expression::Object(_) | Expression::HeredocTemplate(_) => unreachable!("masking leaves none"),
        };
        Ok(self.node(kind, span, children))
    }

    fn entries(&self, entries: &hcl_edit::expr::Array, end: usize) -> Result<Vec<Expr>, SyntaxError> {
        let mut entries = self.exprs(entries)?;
        if entries.len() % 2 == 1 {
            return Err(SyntaxError::new(self.source, end - 1, "expected a value"));
        }
        for key in
            entries.iter_mut().step_by(2).filter(|key| matches!(key.kind, Kind::Variable | Kind::Bool | Kind::Null))
        {
            key.kind = Kind::Name;
        }
        Ok(entries)
    }

    fn names(&self, key: Option<&Decorated<Ident>>, value: &Decorated<Ident>) -> Vec<Expr> {
        key.into_iter().chain([value]).map(|name| self.node(Kind::Name, self.range(name), vec![])).collect()
    }

    fn for_parts(&self, it: &ForExpr) -> Result<Vec<Expr>, SyntaxError> {
        let mut parts = self.names(it.intro.key_var.as_ref(), &it.intro.value_var);
        let condition = it.cond.as_ref().map(|condition| &condition.expr);
        let rest = [Some(&it.intro.collection_expr), it.key_expr.as_ref(), Some(&it.value_expr), condition];
        parts.extend(self.exprs(rest.into_iter().flatten())?);
        Ok(parts)
    }

    fn parts(&self, template: &Template) -> Result<Vec<Expr>, SyntaxError> {
        template.iter().map(|element| self.part(element)).collect()
    }

    fn part(&self, element: &Element) -> Result<Expr, SyntaxError> {
        let (kind, children) = match element {
            Element::Literal(_) => (Kind::Text, vec![]),
            Element::Interpolation(it) => (Kind::Interpolation, self.exprs([&it.expr])?),
            Element::Directive(directive) => match &**directive {
                Directive::If(it) => {
                    let mut children = self.exprs([&it.if_expr.cond_expr])?;
                    children.extend(self.parts(&it.if_expr.template)?);
                    if let Some(otherwise) = &it.else_expr {
                        children.extend(self.parts(&otherwise.template)?);
                    }
                    (Kind::IfDirective, children)
                }
                Directive::For(it) => {
                    let mut children = self.names(it.for_expr.key_var.as_ref(), &it.for_expr.value_var);
                    children.push(self.expr(&it.for_expr.collection_expr)?);
                    children.extend(self.parts(&it.for_expr.template)?);
                    (Kind::ForDirective, children)
                }
            },
        };
        Ok(self.node(kind, self.range(element), children))
    }

    fn traversal(&self, traversal: &Traversal) -> Result<Expr, SyntaxError> {
        let mut result = self.expr(&traversal.expr)?;
        let start = result.span.start;
        if traversal.operators.len() > MAX_STEPS {
            return Err(SyntaxError::new(
                self.source,
                start,
                format!("a reference may have at most {MAX_STEPS} steps"),
            ));
        }
        for operator in &traversal.operators {
            let end = self.range(operator).end;
            let (kind, children) = match &**operator {
                TraversalOperator::GetAttr(_) => (Kind::Attribute, vec![result]),
                TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => (Kind::Splat, vec![result]),
                TraversalOperator::Index(index) => (Kind::Index, vec![result, self.expr(index)?]),
                TraversalOperator::LegacyIndex(_) => {
                    let digits = self.source.text[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len();
                    (Kind::Index, vec![result, self.node(Kind::Number, digits..end, vec![])])
                }
            };
            result = self.node(kind, start..end, children);
        }
        Ok(result)
    }
}
