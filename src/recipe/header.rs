//! What must be known of a recipe before it is loaded. The build script reads this of the built-in ones, so that
//! a run loads only those that its files can match.

use serde::Deserialize;

/// The trigger of a recipe that has rules for programs. No type is called so.
pub const PROGRAM_TRIGGER: &str = "(program)";

/// Starts a trigger that counts only in a run that may cross a version.
pub const CROSSING: &str = "^";

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Header {
    pub id: String,
    #[serde(default)]
    pub opt_in: bool,
    #[serde(default)]
    rule: Vec<toml::Table>,
}

impl Header {
    /// A file can match only if it has one of these: a whole type's name, or any text that ends in `*`.
    pub fn triggers(&self) -> Vec<String> {
        let marked = |rule: &toml::Table| {
            let mark = if rule.contains_key("crossing") { CROSSING } else { "" };
            triggers_of(rule).into_iter().map(move |trigger| format!("{mark}{trigger}"))
        };
        let mut triggers: Vec<String> = self.rule.iter().flat_map(marked).collect();
        triggers.sort();
        triggers.dedup();
        triggers
    }
}

fn triggers_of(rule: &toml::Table) -> Vec<String> {
    if rule.contains_key("pulumi") || rule.contains_key("construct") {
        return vec![PROGRAM_TRIGGER.to_owned()];
    }
    let globs = |key: &str| match rule.get(key) {
        Some(toml::Value::Array(all)) => all.iter().filter_map(toml::Value::as_str).collect(),
        one => Vec::from_iter(one.and_then(toml::Value::as_str)),
    };
    let start = |glob: &str| format!("{}*", glob.split(['*', '?']).next().unwrap_or_default());
    let types = ["resource", "data"].into_iter().flat_map(globs);
    let types =
        types.map(|glob| if glob.contains(['*', '?']) || !glob.contains('_') { start(glob) } else { glob.to_owned() });
    if let Some(marker) = rule.get("marker").and_then(toml::Value::as_str) {
        // Few files have the marker. The types only tell the screen which words start one.
        let starts = types.filter_map(|kind| Some(format!("{}_", kind.split_once('_')?.0)));
        return starts.chain([format!("{marker}*")]).collect();
    }
    let sources = globs("module").into_iter().map(|glob| format!("{}*", longest_word(glob)));
    let providers = globs("provider").into_iter().map(|_| "provider*".to_owned());
    types.chain(sources).chain(providers).chain(globs("block").into_iter().map(start)).collect()
}

/// The longest part of a module source's glob that every spelling of the source has.
pub fn longest_word(glob: &str) -> &str {
    glob.split(['*', '?', '/']).max_by_key(|word| word.len()).unwrap_or_default()
}
