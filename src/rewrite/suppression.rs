//! `# tffix:ignore ID` and `# tffix:ignore-file`.

use crate::module::Module;
use crate::recipe::Glob;
use crate::syntax::Span;

const DIRECTIVE: &str = "tffix:ignore";

/// Whether a comment is the directive, for the whole file or not, and names the recipe or none.
pub fn silences(comment: &str, id: &str, whole_file: bool) -> bool {
    let Some((_, rest)) = comment.split_once(DIRECTIVE) else { return false };
    if rest.starts_with("-file") != whole_file {
        return false;
    }
    let words =
        rest.trim_start_matches("-file").trim_end_matches("*/").split([' ', '\t', ',']).filter(|word| !word.is_empty());
    // What follows the ids is the reason.
    let mut globs = words.take_while(|word| word.contains(['/', '*']) || *word == id).peekable();
    globs.peek().is_none() || globs.any(|glob| Glob::new(glob).matches(id))
}

/// Whether a directive is on or above the span or anything that holds it.
pub fn is_suppressed(module: &Module, span: &Span, id: &str) -> bool {
    let source = &span.source;
    if !source.has_directives() {
        return false;
    }
    let marks = |span: &Span| {
        let line = span.at(source.line_start(span.start)..source.line_end(span.start));
        let indent = line.text().len() - line.text().trim_start().len();
        let above = span.at(line.start + indent..line.end).leading_comments();
        above
            .into_iter()
            .chain(line.comments_within())
            .chain(span.trailing_comments())
            .any(|comment| silences(comment.text(), id, false))
    };
    let mut holders =
        module.items_at(span).map(|item| &item.span).chain(module.exprs_at(span).into_iter().map(|expr| &expr.span));
    marks(span)
        || holders.any(marks)
        || source.comments().iter().any(|comment| silences(&source.text[comment.clone()], id, true))
}

/// Whether an edit would move or remove something that is marked.
pub fn covers_directive(span: &Span, id: &str) -> bool {
    span.text().contains(DIRECTIVE) && span.comments_within().any(|comment| silences(comment.text(), id, false))
}
