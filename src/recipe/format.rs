//! A recipe as it is written. The doc comments here are the descriptions in the JSON schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Spanned;

/// A tffix recipe: what to match in infrastructure code, and how to rewrite it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "tffix recipe")]
pub struct RecipeFile {
    /// `group/name`.
    pub id: String,
    /// One line that says what the fix does.
    pub summary: String,
    /// Whether the plan stays the same.
    pub safety: Safety,
    /// What goes wrong, and why the fix is right.
    #[serde(default)]
    pub explanation: String,
    /// The error messages that it cures.
    #[serde(default)]
    pub errors: Vec<String>,
    /// Off unless selected by name.
    #[serde(default)]
    pub opt_in: bool,
    /// What to match and what to do.
    #[schemars(with = "Vec<RuleFile>")]
    pub rule: Vec<Spanned<RuleFile>>,
    /// Tests, shown as documentation.
    #[serde(default)]
    pub example: Vec<Example>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    /// Code that planned plans the same, and code that failed now works.
    Safe,
    /// The plan needs a look. Applied only with `--migrate`.
    Migration,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Strings {
    One(String),
    Many(Vec<String>),
}

/// None, one or many, as a slice.
pub fn listed(strings: &Option<Strings>) -> &[String] {
    match strings {
        None => &[],
        Some(Strings::One(one)) => std::slice::from_ref(one),
        Some(Strings::Many(many)) => many,
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a pattern in a string, true or false")]
pub enum Wanted {
    /// Whether it is written and not `null`.
    Present(bool),
    /// An HCL pattern.
    Pattern(String),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a path, a list of paths, or a table of old and new names")]
pub enum Renaming {
    Paths(Strings),
    Names(IndexMap<String, String>),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct RuleFile {
    /// Globs of resource types.
    pub resource: Option<Strings>,
    /// Globs of data source types.
    pub data: Option<Strings>,
    /// Globs of module sources.
    pub module: Option<Strings>,
    /// Globs of provider names.
    pub provider: Option<Strings>,
    /// Globs of top-level keywords.
    pub block: Option<Strings>,
    /// Pulumi type tokens, for programs in any language.
    pub pulumi: Option<Strings>,
    /// Resource types, for their CDK for Terraform classes in TypeScript.
    pub construct: Option<Strings>,
    /// Paths of nested blocks to match instead.
    pub inside: Option<Strings>,
    /// What arguments must look like.
    #[serde(default, rename = "where")]
    #[schemars(skip_serializing_if = "IndexMap::is_empty")]
    pub arguments: IndexMap<String, Wanted>,
    /// Conditions that must all be true.
    pub when: Option<Strings>,
    /// Templates, by the name of the capture that stands for each.
    #[serde(default, rename = "let")]
    pub names: IndexMap<String, String>,
    /// The range that every allowed version must be in, for `terraform`, a provider or `module`.
    #[serde(default)]
    pub versions: IndexMap<String, String>,
    /// The version that `--target` must take the module across.
    #[serde(default)]
    pub crossing: IndexMap<String, String>,
    /// Text that the file's opening comment or the block's own must have.
    pub marker: Option<String>,
    /// Text that neither may have.
    pub no_marker: Option<String>,
    /// Resources that refer to the matched one, by the name of the capture that stands for each.
    #[serde(default)]
    pub with: IndexMap<String, Companion>,
    /// Conditions without which the fix is declined.
    #[serde(default)]
    pub require: Vec<Requirement>,
    /// Where a declined fix is reported.
    pub evidence: Option<Strings>,
    /// What to do when the fix is declined.
    pub help: Option<String>,
    /// Where the code is known to fail without this migration.
    pub broken: Option<Strings>,
    /// The verbs.
    pub edit: Vec<EditFile>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Companion {
    /// Its type.
    pub resource: String,
    /// Its argument that refers to the matched resource.
    pub link: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    /// The condition.
    pub that: String,
    /// The reason to give where it is not true.
    #[serde(rename = "else")]
    pub otherwise: String,
}

/// One verb, with its options.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct EditFile {
    /// Verb: removes the arguments or blocks at these paths.
    pub remove: Option<Strings>,
    /// Verb: replaces the values at these paths by `to`.
    pub rewrite: Option<Strings>,
    /// Verb: renames what is at these paths. Beside `nest` or `extract`, a table of old and new names.
    pub rename: Option<Renaming>,
    /// Verb: sets or adds arguments. Beside `extract`, those of the new resource.
    pub set: Option<IndexMap<String, String>>,
    /// Verb: adds the arguments and blocks of this body.
    pub insert: Option<String>,
    /// Verb: puts `body` in the place of what is at these paths.
    pub replace: Option<Strings>,
    /// Verb: moves these arguments or blocks into the nested block `into`.
    pub nest: Option<Strings>,
    /// Verb: turns lists of objects into blocks.
    pub as_blocks: Option<Strings>,
    /// Verb: turns a block into an argument with an object.
    pub as_argument: Option<Strings>,
    /// Verb: refers to a new required variable at these paths.
    pub variable: Option<Strings>,
    /// Verb: changes the block's type, and all references.
    pub retype: Option<String>,
    /// Verb: replaces each reference to these attributes of the matched block.
    pub references: Option<Strings>,
    /// Verb: puts `[0]` after these paths in references to the matched block.
    pub index: Option<Strings>,
    /// Verb: gives the block and another resource the value of `TYPE.ARGUMENT` from one local.
    pub share: Option<String>,
    /// Verb: removes this address from the `depends_on` of the block that refers.
    pub drop_dependency: Option<String>,
    /// Verb: adds these top-level blocks after the matched one.
    pub append: Option<String>,
    /// Verb: moves these arguments or blocks to resources of the type `into`.
    pub extract: Option<Strings>,
    /// Verb: raises the module's constraints to the targets. Only the built-in recipe needs it.
    pub raise_constraints: Option<bool>,
    /// Verb: a finding with this message.
    pub report: Option<String>,

    /// Conditions for this verb alone.
    pub when: Option<Strings>,
    /// The pattern that a value must match.
    pub from: Option<String>,
    /// The new value, or for `rename` the new name.
    pub to: Option<String>,
    /// Also try `from` on the parts of a value.
    pub anywhere: Option<bool>,
    /// For `rename`: the template of the new value.
    pub value: Option<String>,
    /// For `rename`: new values by old literal.
    pub map: Option<IndexMap<String, String>>,
    /// HCL whose values are templates.
    pub body: Option<String>,
    /// The nested block, or the new resource's type.
    pub into: Option<String>,
    /// Arguments of the source that are left behind on purpose.
    pub drop: Option<Strings>,
    /// For `variable`: its type constraint.
    #[serde(rename = "type")]
    pub constraint: Option<String>,
    /// For `variable`: whether it is sensitive.
    pub sensitive: Option<bool>,
    /// For `report`: the paths to report.
    pub at: Option<Strings>,
    /// For `report`: what to do.
    pub help: Option<String>,
    /// The new block's name.
    pub name: Option<String>,
    /// What tells the items apart.
    pub key: Option<String>,
    /// Which items move.
    pub only: Option<Strings>,
    /// The items, where they are not the extracted argument's.
    pub items: Option<String>,
    /// Where the new resource exists.
    pub enabled: Option<String>,
    /// Arguments copied from the parent.
    pub carry: Option<Strings>,
    /// Leave the source where it is.
    pub keep: Option<bool>,
    /// Depend on the resources that earlier verbs of the rule wrote.
    pub waits: Option<bool>,
    /// An item's old address.
    pub moved_from: Option<String>,
    /// The id to import, with `{argument}` for the new resource's arguments.
    pub import_id: Option<String>,
    /// Where the object surely exists.
    pub import_when: Option<Strings>,
    /// For `tffix imports`: whether the object exists, given `$PARENT` and `$NEW`.
    pub exists: Option<String>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Example {
    /// What it shows.
    pub about: Option<String>,
    /// Targets, such as `terraform=1.9`.
    #[serde(default)]
    pub target: Vec<String>,
    /// The code. A line `#--- PATH` starts another file.
    pub before: String,
    /// All files afterwards. Left out if nothing changes.
    pub after: Option<String>,
    /// Words that the findings must have.
    pub reports: Option<Strings>,
}
