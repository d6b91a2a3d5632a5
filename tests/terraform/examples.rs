//! The result of every recipe example is valid on the real provider.
//!
//! The provider starts slowly, so the examples for one version are the child modules of a single root.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use regex::Regex;
use toml::Value;

use crate::lab::{AWS_2, AWS_3, AWS_4, AWS_5, AWS_6, Provider, TERRAFORM};
use crate::workspace::{Files, Workspace, read_tree};

struct Example {
    /// The recipe's id and the example's number, as a folder name.
    name: String,
    files: Files,
    targets: String,
    reports: bool,
}

impl Example {
    fn all() -> Vec<Self> {
        let mut examples = Vec::new();
        for text in read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("recipes"), "toml").values() {
            let recipe: Value = toml::from_str(text).unwrap();
            let id = recipe["id"].as_str().unwrap();
            for (number, example) in (1..).zip(recipe.get("example").and_then(Value::as_array).into_iter().flatten()) {
                examples.push(Self {
                    name: format!("{}-{number}", id.replace(['/', '.'], "-")),
                    files: example.get("after").and_then(Value::as_str).map(split_files).unwrap_or_default(),
                    targets: example.get("target").map(Value::to_string).unwrap_or_default(),
                    reports: example.get("reports").is_some(),
                });
            }
        }
        examples
    }

    fn reason_to_skip(&self) -> Option<&'static str> {
        if self.files.is_empty() {
            Some("changes nothing")
        } else if self.reports {
            Some("leaves a finding for a person")
        } else if self.files.keys().any(|path| path.ends_with("terragrunt.hcl")) || self.modules().is_empty() {
            Some("is not Terraform")
        } else if self.find(r#"(terraform=|required_version *= *"(?:~>|=)? *)0\.11"#).is_some() {
            Some("is for Terraform 0.11")
        } else {
            None
        }
    }

    /// The target's major version, else the one that the code is pinned to, else the newest.
    fn provider(&self) -> Provider {
        let pinned = || self.find(r#"hashicorp/aws"\s+version *= *"(?:~>|=)? *(\d)"#);
        let major = self.find(r"aws=(\d)").or_else(pinned).and_then(|major| major.parse().ok());
        [AWS_2, AWS_3, AWS_4, AWS_5].into_iter().find(|provider| Some(provider.major) == major).unwrap_or(AWS_6)
    }

    /// The pattern's first group, in the targets or the code.
    fn find(&self, pattern: &str) -> Option<&str> {
        let pattern = Regex::new(pattern).unwrap();
        let mut texts = [&self.targets].into_iter().chain(self.files.values());
        texts.find_map(|text| Some(pattern.captures(text)?.get(1)?.as_str()))
    }

    /// The names of the variables in each folder that has Terraform code.
    fn modules(&self) -> BTreeMap<&Path, Vec<&str>> {
        let variable = Regex::new(r#"(?m)^variable "([^"]+)""#).unwrap();
        let mut modules = BTreeMap::<_, Vec<_>>::new();
        for (path, text) in self.files.iter().filter(|(path, _)| path.extension().is_some_and(|found| found == "tf")) {
            let names = variable.captures_iter(text).map(|found| found.extract::<1>().1[0]);
            modules.entry(path.parent().unwrap()).or_default().extend(names);
        }
        modules
    }

    /// Adds the example's files, and calls each of its folders with unknown values.
    fn add_to(&self, workspace: &Workspace) {
        for (path, text) in &self.files {
            workspace.write(Path::new(&self.name).join(path), &as_child_module(text));
        }
        for (number, (folder, variables)) in self.modules().into_iter().enumerate() {
            let name = format!("{}-{number}", self.name);
            let inputs: String = variables.iter().map(|variable| format!("{variable} = var.unknown\n")).collect();
            let source = format!("./{}/{}", self.name, folder.display());
            workspace.write(format!("{name}.tf"), &format!("module {name:?} {{\nsource = {source:?}\n{inputs}}}\n"));
        }
    }
}

fn split_files(text: &str) -> Files {
    let mut files = Files::new();
    let mut path = PathBuf::from("main.tf");
    for line in text.split_inclusive('\n') {
        match line.strip_prefix("#--- ") {
            Some(next) => path = next.trim().into(),
            None => files.entry(path.clone()).or_default().push_str(line),
        }
    }
    files
}

fn as_child_module(text: &str) -> String {
    // Only a root may import, and one example's version constraints must not bind the others.
    let root_only = r#"(?ms)^import \{.*?^\}$|^ *required_version *=.*?$|(hashicorp/aws")\s+version *= *".*?""#;
    let text = Regex::new(root_only).unwrap().replace_all(text, "$1");
    // With a bare label the block keeps its own settings, and gets none of the emulator's.
    text.replace("provider \"aws\" {", "provider aws {")
}

#[test]
#[ignore = "run .ci/terraform"]
fn every_result_validates() {
    let mut by_provider = BTreeMap::<_, Vec<_>>::new();
    let mut skipped = BTreeMap::<_, usize>::new();
    for example in Example::all() {
        match example.reason_to_skip() {
            Some(reason) => *skipped.entry(reason).or_default() += 1,
            None => by_provider.entry(example.provider()).or_default().push(example),
        }
    }
    println!("skipped: {skipped:?}");
    assert!(by_provider.contains_key(&AWS_6), "no example was found");

    let mut errors = Vec::new();
    for (provider, examples) in by_provider {
        println!("provider {}: {} examples", provider.major, examples.len());
        let mut workspace = Workspace::empty();
        workspace.write("main.tf", "variable \"unknown\" {}\n");
        for example in examples {
            example.add_to(&workspace);
        }
        let diagnostics = workspace.using(TERRAFORM, provider).validate();
        errors.extend(diagnostics.into_iter().filter(|found| found["severity"] == "error").map(|found| {
            format!(
                "{}:{}: {}: {}",
                found["range"]["filename"], found["range"]["start"]["line"], found["summary"], found["detail"]
            )
        }));
    }
    assert!(errors.is_empty(), "{}", errors.join("\n"));
}
