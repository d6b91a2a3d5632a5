//! What a file's text must have for a rule to match, derived from the rule. It may ask too little, never too much.

use memchr::memmem;

use crate::module::{Module, Tables};
use crate::recipe::{Glob, Names, Path, Rule, Step, Subject, Verb, Wanted};
use crate::syntax::lexer::is_word_byte;
use crate::syntax::{Expr, Kind, pattern};

pub enum Need {
    All(Vec<Need>),
    Any(Vec<Need>),
    Word(String),
    /// In any file of the module.
    WordInModule(String),
    /// An argument or block of that name, whose value starts so.
    Item {
        name: String,
        start: String,
    },
    /// The same for a path that a table has for the type.
    Listed {
        table: String,
        tag: Glob,
        start: String,
        prefix: &'static str,
    },
    /// Somewhere in the module, a read of that attribute from the type.
    Reference(Names),
}

const NOTHING: Need = Need::All(Vec::new());

pub struct Text<'a> {
    pub module: &'a Module,
    pub tables: &'a Tables,
    pub text: &'a str,
    /// The type that the rule would match, if the screen can tell.
    pub subject: Option<&'a str>,
}

impl Need {
    pub fn of(rule: &Rule, is_named: bool) -> Self {
        let mut all = Vec::new();
        all.extend(
            rule.marker.iter().filter(|(_, wanted)| *wanted && !is_named).map(|(text, _)| Self::Word(text.clone())),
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
        let prefix = if rule.selector.subject == Subject::Data { "data." } else { "" };
        let of_paths = |paths: &[Path], from: Option<&Expr>| {
            Self::Any(paths.iter().map(|path| Self::of_path(path, from, prefix)).collect())
        };
        all.extend(rule.inside.iter().map(|paths| of_paths(paths, None)));
        for (path, wanted) in &rule.arguments {
            match wanted {
                Wanted::Present => all.push(Self::of_path(path, None, prefix)),
                Wanted::Pattern(form) => all.push(Self::of_path(path, Some(form), prefix)),
                Wanted::Absent => {}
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
            (_, [_, prefixes @ ..]) if condition.is_call("draws_on") => {
                Self::Any(prefixes.iter().map(|prefix| prefix.string().map_or(NOTHING, Self::WordInModule)).collect())
            }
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
        Self::Item { name: name.to_owned(), start: start_of(form) }
    }

    fn of_path(path: &Path, form: Option<&Expr>, prefix: &'static str) -> Self {
        let mut all = vec![Self::of_word(form)];
        match path {
            Path::Table { name, tag } => {
                all.push(Self::Listed { table: name.clone(), tag: tag.clone(), start: start_of(form), prefix })
            }
            Path::Dotted(path) => {
                let names = path.rsplit('.').enumerate().filter(|(_, name)| !name.starts_with('*'));
                all.extend(names.map(|(at, name)| Self::item(name, form.filter(|_| at == 0))));
            }
        }
        Self::All(all)
    }

    pub fn is_met(&self, text: &Text) -> bool {
        match self {
            Self::All(needs) => needs.iter().all(|need| need.is_met(text)),
            Self::Any(needs) => needs.iter().any(|need| need.is_met(text)),
            Self::Word(word) => text.text.contains(word),
            Self::WordInModule(word) => text.module.mentions(word),
            Self::Item { name, start } => has_item(text.text, name, start),
            Self::Listed { table, tag, start, prefix } => text.subject.is_none_or(|subject| {
                let row = text.tables.row(table, &format!("{prefix}{subject}")).unwrap_or_default();
                row.tagged().any(|(path, it)| {
                    tag.matches(it) && has_item(text.text, path.rsplit('.').next().unwrap_or(path), start)
                })
            }),
            Self::Reference(names) => text.subject.is_none_or(|subject| reads(text.module, subject, names)),
        }
    }
}

/// How the text of a match starts, where the pattern tells.
fn start_of(form: Option<&Expr>) -> String {
    let Some(form) = form else { return String::new() };
    match form.kind {
        Kind::Template if form.sole_interpolation().is_some() => "\"${",
        Kind::Tuple => &form.text()[..if form.children().is_empty() { 2 } else { 1 }],
        Kind::String if form.text() == "\"\"" => form.text(),
        Kind::Number if form.text() == "0" => "0",
        Kind::Bool | Kind::Null | Kind::Call { .. } => form.name(),
        _ => "",
    }
    .to_owned()
}

fn occurrences<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = &'a str> {
    // The quick test spares most calls from building a searcher.
    let found = text.contains(word).then(|| memmem::find_iter(text.as_bytes(), word)).into_iter().flatten();
    let is_edge = |byte: Option<&u8>| byte.is_none_or(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_');
    found
        .filter(move |&at| is_edge(text.as_bytes()[..at].last()) && is_edge(text.as_bytes().get(at + word.len())))
        .map(|at| &text[at + word.len()..])
}

fn has_item(text: &str, name: &str, start: &str) -> bool {
    occurrences(text, name).any(|rest| {
        let rest = rest.strip_prefix('"').unwrap_or(rest).trim_ascii_start();
        let Some(value) = rest.strip_prefix(['=', ':']).map(str::trim_ascii_start) else {
            return rest.starts_with('/') || (start.is_empty() && rest.starts_with(['{', '"']));
        };
        let is_wrapped = value.starts_with(['(', '/'])
            || value.strip_prefix("\"${").is_some_and(|inner| {
                inner.trim_start_matches([' ', '~']).starts_with(start)
                    || inner.starts_with(['(', '"', '\n', '\r', '/'])
            });
        let is_spread_list = start == "[]"
            && value.strip_prefix('[').is_some_and(|inner| inner.trim_ascii_start().starts_with([']', '#', '/']));
        value.starts_with(start) || is_wrapped || is_spread_list
    })
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len()))
}

/// The attribute that a plain reference reads, given the text after its type: `.NAME[KEY].attribute`.
fn attribute_after(rest: &str) -> Option<&str> {
    let rest = split_word(rest.strip_prefix('.')?).1;
    let rest = match rest.strip_prefix('[').and_then(|inside| inside.split_once(']')) {
        Some((key, rest)) if !key.contains('[') => rest,
        _ => rest.strip_prefix(".*").or(rest.strip_prefix(".0")).unwrap_or(rest),
    };
    Some(split_word(rest.strip_prefix('.')?).0).filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

/// Whether the module may read one of the attributes from a block of the type.
fn reads(module: &Module, subject: &str, names: &Names) -> bool {
    let mut is_indirect = module.mentions("self.");
    for rest in module
        .files
        .iter()
        .flat_map(|file| occurrences(&file.source.text, subject))
        .filter(|rest| !rest.starts_with('"'))
    {
        match attribute_after(rest) {
            Some(attribute) if names.accepts(attribute) => return true,
            Some(_) => {}
            None => is_indirect = true,
        }
    }
    let is_read = |name: &str| module.mentions(&format!(".{name}")) || module.mentions(&format!("[\"{name}\""));
    is_indirect && names.wanted.iter().any(|glob| glob.exact().is_none_or(is_read))
}
