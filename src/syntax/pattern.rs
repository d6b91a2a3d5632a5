//! Matches code against a pattern with `$NAME` captures, on the tree.

use super::{Expr, Kind};

pub type Captures = Vec<(String, Expr)>;

/// The captures, if the code matches. A capture that appears twice must match the same code both times.
pub fn matches(pattern: &Expr, code: &Expr) -> Option<Captures> {
    let mut captures = Vec::new();
    unify(pattern, code, &mut captures).then_some(captures)
}

/// Whether two expressions differ at most in spacing, comments and parentheses.
pub fn same(one: &Expr, other: &Expr) -> bool {
    unify(one.bare(), other, &mut Vec::new())
}

/// The part of `code` that a match stands for: inside `"${…}"` and parentheses, unless the pattern spells them.
pub fn matched_part<'a>(pattern: &Expr, code: &'a Expr) -> &'a Expr {
    if pattern.kind == Kind::Capture || pattern.sole_interpolation().is_some() { code } else { code.bare() }
}

/// The forms that a pattern allows: the arguments of `one_of(…)`, or itself.
pub fn alternatives(pattern: &Expr) -> &[Expr] {
    if pattern.is_call("one_of") { pattern.children() } else { std::slice::from_ref(pattern) }
}

/// A word that every match has in its text.
pub fn required_word(pattern: &Expr) -> Option<&str> {
    if pattern.descendants().any(|node| node.is_call("one_of")) {
        return None;
    }
    let words = pattern.descendants().filter_map(|node| match node.kind {
        Kind::Call { .. } | Kind::Variable | Kind::Bool | Kind::Null => Some(node.name()),
        Kind::String => {
            Some(node.text()).filter(|text| text.chars().all(|next| next.is_ascii_alphanumeric() || next == '"'))
        }
        _ => None,
    });
    words.max_by_key(|word| word.len())
}

fn unify(pattern: &Expr, code: &Expr, captures: &mut Captures) -> bool {
    if pattern.kind == Kind::Capture {
        return capture(pattern.name(), code, captures);
    }
    if pattern.is_call("one_of") {
        let known = captures.len();
        return pattern.children().iter().any(|form| {
            captures.truncate(known);
            unify(form, code, captures)
        });
    }
    if pattern.kind == Kind::Parentheses {
        return unify(&pattern.children()[0], code, captures);
    }
    let code = matched_part(pattern, code);
    if let (Kind::Call { expands: true }, [fixed @ .., rest]) = (pattern.kind, pattern.children())
        && rest.kind == Kind::Capture
    {
        let Some((given, more)) = code.children().split_at_checked(fixed.len()) else { return false };
        return code.kind == Kind::Call { expands: false }
            && code.name() == pattern.name()
            && unify_all(fixed, given, captures)
            && as_tuple(code, more).is_some_and(|tuple| capture(rest.name(), &tuple, captures));
    }
    let agrees = match pattern.kind {
        Kind::Name | Kind::String | Kind::Text => {
            return pattern.string().is_some() && pattern.string() == code.string();
        }
        Kind::Number => pattern.text().parse::<f64>() == code.text().parse(),
        Kind::Bool | Kind::Variable | Kind::Attribute | Kind::Call { .. } => pattern.name() == code.name(),
        Kind::Heredoc | Kind::IfDirective | Kind::ForDirective => pattern.text() == code.text(),
        _ => true,
    };
    pattern.kind == code.kind && agrees && unify_all(pattern.children(), code.children(), captures)
}

fn unify_all(patterns: &[Expr], codes: &[Expr], captures: &mut Captures) -> bool {
    patterns.len() == codes.len() && patterns.iter().zip(codes).all(|(pattern, code)| unify(pattern, code, captures))
}

fn capture(name: &str, code: &Expr, captures: &mut Captures) -> bool {
    if let Some((_, earlier)) = captures.iter().find(|(bound, _)| bound == name) {
        return same(earlier, code);
    }
    if name != "_" {
        captures.push((name.to_owned(), code.clone()));
    }
    true
}

/// A call's last arguments as a list, with the lines and comments between them.
fn as_tuple(call: &Expr, arguments: &[Expr]) -> Option<Expr> {
    let inside = match arguments.first() {
        Some(first) if arguments.len() < call.children().len() => {
            &call.span.source.text[first.span.start..call.span.end - 1]
        }
        Some(_) => &call.text()[call.text().find('(')? + 1..call.text().len() - 1],
        None => "",
    };
    Expr::parse(format!("[{inside}]")).ok()
}
