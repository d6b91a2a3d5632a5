//! A rule for programs, as a recipe gives it.

use super::class::Class;
use super::language::Language;
use super::literal::Literal;

/// Names in Pulumi's camel case, from the resource's arguments inwards.
pub type PropertyPath = Vec<String>;

#[derive(Clone, Debug)]
pub struct Rule {
    pub classes: Vec<Class>,
    pub conditions: Vec<(PropertyPath, Test)>,
    pub verbs: Vec<Verb>,
    /// What to do when the fix is declined.
    pub help: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Test {
    /// Whether the property is written and not null.
    Present(bool),
    Equals(Literal),
}

#[derive(Clone, Debug)]
pub enum Verb {
    Remove(PropertyPath),
    Rename {
        path: PropertyPath,
        to: String,
    },
    Set(PropertyPath, Literal),
    /// A finding at the first of these properties that is written and not empty, or at the class if there are none.
    Report {
        message: String,
        help: Option<String>,
        at: Vec<PropertyPath>,
    },
}

impl Verb {
    /// The property that it changes.
    pub fn target(&self) -> Option<&PropertyPath> {
        match self {
            Self::Remove(path) | Self::Rename { path, .. } | Self::Set(path, _) => Some(path),
            Self::Report { .. } => None,
        }
    }

    /// Where a renamed property ends up.
    pub fn new_path(&self) -> Option<PropertyPath> {
        let Self::Rename { path, to } = self else { return None };
        Some([path.split_last()?.1, std::slice::from_ref(to)].concat())
    }
}

impl Rule {
    pub fn only_reports(&self) -> bool {
        self.verbs.iter().all(|verb| verb.target().is_none())
    }

    /// False if the file lacks a word that any match must have. It costs a few scans of the bytes.
    pub fn may_match(&self, language: Language, text: &[u8]) -> bool {
        let has = |word: &str| memchr::memmem::find(text, word.as_bytes()).is_some();
        let has_path = |path: &PropertyPath| path.iter().all(|name| has(&language.dialect().spell(name)));
        let may_hold = |(path, test): &(PropertyPath, Test)| match test {
            Test::Present(false) | Test::Equals(Literal::Null) => true,
            // What lies between the words may be escaped.
            Test::Equals(Literal::String(value)) => {
                has_path(path) && value.split(|c: char| !c.is_ascii_alphanumeric()).all(has)
            }
            _ => has_path(path),
        };
        let may_act = |verb: &Verb| match verb {
            Verb::Remove(path) | Verb::Rename { path, .. } => has_path(path),
            Verb::Set(..) => true,
            Verb::Report { at, .. } => at.is_empty() || at.iter().any(has_path),
        };
        self.classes.iter().any(|class| language.supports(class.framework()) && has(class.name()))
            && self.conditions.iter().all(may_hold)
            && self.verbs.iter().any(may_act)
    }
}
