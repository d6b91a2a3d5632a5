//! What a file's text must have for a rule to match, derived from the rule. It may ask too little, never too much.

use std::borrow::Cow;

use super::outline::{Outline, Region, Written};
use crate::module::Tables;
use crate::recipe::{Glob, Names, Path, Rule, Step, Subject, Verb, Wanted};
use crate::syntax::{Expr, Kind, pattern};

pub enum Need {
    All(Vec<Need>),
    Any(Vec<Need>),
    /// In the block.
    Word(String),
    WordInFile(String),
    WordInModule(String),
    /// In the block, or in a local if the block reads any.
    Source(String),
    /// An argument or block of that name, whose value starts so.
    Item {
        name: String,
        starts: Vec<String>,
    },
    /// No such argument directly in the block.
    NoItem(String),
    /// As `Item`, for a path that a table has for the type.
    Listed {
        table: String,
        tag: Glob,
        starts: Vec<String>,
    },
    /// Somewhere in the module, a read of such an attribute from the type.
    Reference(Names),
}

const NOTHING: Need = Need::All(Vec::new());

pub struct Text<'a, 't> {
    pub tables: &'a Tables,
    pub module: &'a [Outline<'t>],
    pub file: &'a Outline<'t>,
    /// The block, or the whole file for a rule that selects by other than type.
    pub region: &'a Region<'t>,
}

impl Need {
    pub fn of(rule: &Rule, is_named: bool) -> Self {
        let mut all = Vec::new();
        all.extend(
            rule.marker
                .iter()
                .filter(|(_, wanted)| *wanted && !is_named)
                .map(|(text, _)| Self::WordInFile(text.clone())),
        );
        if rule.selector.subject == Subject::Provider {
            all.push(Self::Any(
                rule.selector
                    .names
                    .wanted
                    .iter()
                    .map(|glob| glob.exact().map_or(NOTHING, |name| Self::Word(name.into())))
                    .collect(),
            ));
        }
        all.extend(rule.when.iter().map(Self::of_condition));

        let of_paths = |paths: &[Path], from: Option<&Expr>| {
            Self::Any(paths.iter().map(|path| Self::of_path(path, from)).collect())
        };
        all.extend(rule.inside.iter().map(|paths| of_paths(paths, None)));
        for (path, wanted) in &rule.arguments {
            match wanted {
                Wanted::Present => all.push(Self::of_path(path, None)),
                Wanted::Pattern(form) => all.push(Self::of_path(path, Some(form))),
                Wanted::Absent => match path {
                    Path::Dotted(name) if rule.inside.is_none() => all.push(Self::NoItem(name.clone())),
                    _ => {}
                },
            }
        }
        let of_step = |step: &Step| match (&step.places, &step.verb) {
            (_, Verb::Variable { .. }) => NOTHING,
            (Some(places), _) if places.anywhere => {
                Self::All(vec![of_paths(&places.paths, None), Self::of_word(places.from.as_ref())])
            }
            (Some(places), _) => of_paths(&places.paths, places.from.as_ref()),
            (_, Verb::Extract(it)) if it.items.is_none() => {
                Self::Any(it.names.iter().map(|name| Self::item(name, None)).collect())
            }
            (_, Verb::Share { resource, .. }) => Self::Word(resource.clone()),
            (_, Verb::Index(paths)) => {
                Self::Reference(Names::new(paths.iter().filter_map(|path| path.split('.').next())))
            }
            _ => NOTHING,
        };
        let of_step =
            |step: &Step| Self::All(step.when.iter().map(Self::of_condition).chain([of_step(step)]).collect());
        all.push(match rule.references() {
            Some(names) => Self::Reference(names.clone()),
            None => Self::Any(rule.steps.iter().map(of_step).collect()),
        });
        all.extend(rule.with.iter().map(|(_, companion)| Self::WordInModule(companion.resource.clone())));
        Self::All(all)
    }

    fn of_condition(condition: &Expr) -> Self {
        use crate::syntax::Operator::{And, Or};
        match (condition.kind, condition.children()) {
            (Kind::Binary(And), both) => Self::All(both.iter().map(Self::of_condition).collect()),
            (Kind::Binary(Or), both) => Self::Any(both.iter().map(Self::of_condition).collect()),
            (_, [code, prefixes @ ..]) if condition.is_call("derives_from") && code.kind == Kind::Capture => {
                Self::Any(prefixes.iter().map(|prefix| prefix.string().map_or(NOTHING, Self::Source)).collect())
            }
            (_, [inner]) if condition.is_call("surely") => Self::of_condition(inner),
            (_, names) if condition.is_call("referenced") => names
                .iter()
                .map(Expr::string)
                .collect::<Option<Vec<_>>>()
                .map_or(NOTHING, |names| Self::Reference(Names::new(names))),
            (_, [read])
                if condition.is_call("has")
                    && read.kind == Kind::Attribute
                    && matches!(read.steps()[0].text(), "$SELF" | "$BLOCK") =>
            {
                Self::item(read.name(), None)
            }
            _ => NOTHING,
        }
    }

    fn of_word(form: Option<&Expr>) -> Self {
        let is_interpolation = form.is_some_and(|form| form.sole_interpolation().is_some());
        form.and_then(pattern::required_word)
            .or(is_interpolation.then_some("\"${"))
            .map_or(NOTHING, |word| Self::Word(word.into()))
    }

    fn item(name: &str, form: Option<&Expr>) -> Self {
        Self::Item { name: name.to_owned(), starts: starts_of(form) }
    }

    fn of_path(path: &Path, form: Option<&Expr>) -> Self {
        let mut all = vec![Self::of_word(form)];
        match path {
            Path::Table { name, tag } => {
                all.push(Self::Listed { table: name.clone(), tag: tag.clone(), starts: starts_of(form) })
            }
            Path::Dotted(path) => {
                let names = path.rsplit('.').enumerate().filter(|(_, name)| !name.starts_with('*'));
                all.extend(names.map(|(at, name)| Self::item(name, form.filter(|_| at == 0))));
            }
        }
        Self::All(all)
    }

    pub fn is_met(&self, text: &Text) -> bool {
        let region = text.region;
        match self {
            Self::All(needs) => needs.iter().all(|need| need.is_met(text)),
            Self::Any(needs) => needs.iter().any(|need| need.is_met(text)),
            Self::Word(word) => region.text().contains(word),
            Self::WordInFile(word) => text.file.has(word),
            Self::WordInModule(word) => text.module.iter().any(|file| file.has(word)),
            Self::Source(word) => {
                let is_in_locals = |file: &Outline| file.has(word) && file.has("locals");
                (text.file.has(word) && region.text().contains(word))
                    || (text.module.iter().any(is_in_locals) && region.text().contains("local."))
            }
            Self::Item { name, starts } => {
                let fits = |item: &Written| item.name == name && starts.iter().any(|start| may_start(item, start));
                (region.kind.is_some() || region.text().contains(name)) && region.items().iter().any(fits)
            }
            Self::NoItem(name) => {
                let is_set = |item: &Written| {
                    item.name == name && item.depth == 1 && item.value.is_some() && !may_start(item, "null")
                };
                region.kind.is_none() || !region.items().iter().any(is_set)
            }
            Self::Listed { table, tag, starts } => region.kind.is_none_or(|kind| {
                let mut fitting =
                    region.items().iter().filter(|item| starts.iter().any(|start| may_start(item, start))).peekable();
                let key = if region.is_data { Cow::from(format!("data.{kind}")) } else { kind.into() };
                let Some(row) = fitting.peek().and_then(|_| text.tables.row(table, &key)) else { return false };
                fitting.any(|item| row.tags_of(item.name).any(|it| tag.matches(it)))
            }),
            Self::Reference(names) => region.kind.is_none_or(|kind| reads(text, kind, names)),
        }
    }
}

/// How the text of a match starts, where the pattern tells.
fn starts_of(form: Option<&Expr>) -> Vec<String> {
    form.map_or(vec![String::new()], |form| pattern::alternatives(form).iter().map(start_of).collect())
}

fn start_of(form: &Expr) -> String {
    match form.kind {
        Kind::Template if form.sole_interpolation().is_some() => "\"${",
        Kind::Tuple => &form.text()[..if form.children().is_empty() { 2 } else { 1 }],
        Kind::String => pattern::required_word(form).unwrap_or_default(),
        Kind::Number if form.text().len() == 1 => form.text(),
        Kind::Object => "{",
        Kind::Bool | Kind::Null | Kind::Call { .. } => form.name(),
        _ => "",
    }
    .to_owned()
}

/// Whether the item's value may start so, once parentheses, comments and `"${` are passed over.
fn may_start(item: &Written, start: &str) -> bool {
    let Some(value) = item.value.filter(|_| !start.is_empty()) else { return start.is_empty() };
    let inner = value.strip_prefix("\"${").map(|inner| inner.trim_start_matches('~').trim_ascii_start());
    let is_spread = start == "[]"
        && value.strip_prefix('[').is_some_and(|rest| rest.trim_ascii_start().starts_with([']', '#', '/']));
    // Only a string that ends where its interpolation does is one.
    if start == "\"${" && inner.is_some_and(|inner| !is_whole_interpolation(inner)) {
        return false;
    }
    is_spread
        || [Some(value), inner].into_iter().flatten().any(|it| it.starts_with(start) || it.starts_with(['(', '/', '#']))
        || inner.is_some_and(|inner| inner.starts_with("\"${"))
}

/// Given the text after `"${`. Where the interpolation holds quotes, braces or comments, it may be.
fn is_whole_interpolation(inner: &str) -> bool {
    let end = inner.bytes().position(|byte| matches!(byte, b'}' | b'{' | b'"' | b'#' | b'/' | b'<'));
    end.is_none_or(|end| !inner[end..].starts_with('}') || inner[end..].starts_with("}\""))
}

/// Whether the module may read one of the attributes from a block of the type.
fn reads(text: &Text, kind: &str, names: &Names) -> bool {
    let mut is_indirect = text.region.text().contains("self.");
    for (_, attribute) in text.module.iter().flat_map(|file| &file.references).filter(|(it, _)| *it == kind) {
        match attribute {
            Some(attribute) if names.accepts(attribute) => return true,
            Some(_) => {}
            None => is_indirect = true,
        }
    }
    let mentions = |word: String| text.module.iter().any(|file| file.has(&word));
    let is_read = |name: &str| mentions(format!(".{name}")) || mentions(format!("[\"{name}\""));
    is_indirect && names.wanted.iter().any(|glob| glob.exact().is_none_or(is_read))
}
