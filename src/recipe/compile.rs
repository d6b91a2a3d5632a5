//! Checks a recipe file and turns it into rules.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::code::{Checker, Fault, fault};
use super::format::{self, RecipeFile, RuleFile, listed};
use super::{Names, Recipe, Rule, Selector, Subject, Verb, Wanted, programs, verbs};
use crate::module::{Range, Tables, Version};
use crate::syntax::{Source, SyntaxError};

impl Recipe {
    pub fn load(source: &Arc<Source>, tables: &Tables) -> Result<Self, SyntaxError> {
        let file: RecipeFile = SyntaxError::from_toml(source)?;
        let locate = |from: usize, fault: Fault| {
            let near = fault.near.trim().lines().next().unwrap_or_default();
            let range = source.text[from..].find(near).map_or(from..from, |at| from + at..from + at + near.len());
            SyntaxError { span: source.span(range), cause: fault.cause }
        };
        let is_word = |part: &str| {
            !part.is_empty() && part.chars().all(|next| next.is_ascii_alphanumeric() || "-_.".contains(next))
        };
        if !file.id.split('/').all(is_word) {
            return Err(locate(
                0,
                Fault { near: file.id, cause: "an id is `group/name`, in letters, digits and `-`".into() },
            ));
        }
        let (mut rules, mut program_rules) = (Vec::new(), Vec::new());
        for rule in file.rule {
            let (start, rule) = (rule.span().start, rule.into_inner());
            if rule.pulumi.is_some() || rule.construct.is_some() {
                program_rules.push(programs::compile(rule).map_err(|fault| locate(start, fault))?);
            } else {
                rules.push(compile(rule, tables).map_err(|fault| locate(start, fault))?);
            }
        }
        Ok(Self {
            rules,
            program_rules,
            id: file.id,
            summary: file.summary,
            explanation: file.explanation.trim().to_owned(),
            errors: file.errors,
            safety: file.safety,
            opt_in: file.opt_in,
            examples: file.example,
        })
    }
}

fn selector(rule: &RuleFile) -> Result<Selector, Fault> {
    let keys = [
        (Subject::Resource, &rule.resource),
        (Subject::Data, &rule.data),
        (Subject::Module, &rule.module),
        (Subject::Provider, &rule.provider),
        (Subject::Block, &rule.block),
    ];
    match keys.into_iter().filter(|(_, globs)| globs.is_some()).collect::<Vec<_>>()[..] {
        [(subject, globs)] => Ok(Selector { subject, names: Names::new(listed(globs)) }),
        _ => fault(
            "[[rule]]",
            "a rule has exactly one of `resource`, `data`, `module`, `provider`, `block`, `pulumi` and `construct`",
        ),
    }
}

fn compile(file: RuleFile, tables: &Tables) -> Result<Rule, Fault> {
    let selector = selector(&file)?;
    let mut checker =
        Checker { tables, bound: file.with.keys().chain(file.names.keys()).cloned().collect(), reads: BTreeSet::new() };
    checker.bind(&["SELF", "BLOCK", "PARENT", "TYPE", "NAME"]);
    if file.edit.first().is_some_and(|edit| edit.references.is_some()) {
        checker.bind(&["MATCH", "KEY", "USER"]);
    }
    let inside = file.inside.is_some().then(|| checker.paths(listed(&file.inside))).transpose()?;
    let mut arguments = Vec::new();
    for (path, wanted) in file.arguments {
        let wanted = match wanted {
            format::Wanted::Present(true) => Wanted::Present,
            format::Wanted::Present(false) => Wanted::Absent,
            format::Wanted::Pattern(pattern) => Wanted::Pattern(checker.pattern(&pattern)?),
        };
        arguments.push((checker.paths(&[path])?.remove(0), wanted));
    }
    let when = checker.conditions(listed(&file.when))?;
    let require = file.require.iter().map(|it| Ok((checker.template(&it.that)?, checker.message(&it.otherwise)?)));
    let require = require.collect::<Result<_, _>>()?;
    let evidence = checker.conditions(listed(&file.evidence))?;
    let help = checker.optional_message(file.help.as_ref())?;
    let broken = file.broken.is_some().then(|| checker.conditions(listed(&file.broken))).transpose()?;
    let steps: Vec<_> =
        file.edit.into_iter().map(|edit| verbs::compile(edit, &mut checker)).collect::<Result<_, _>>()?;
    if steps.is_empty() {
        return fault("edit", "a rule needs at least one verb");
    }
    if steps[1..].iter().any(|step| matches!(step.verb, Verb::References { .. })) {
        return fault("references", "`references` is a rule's first verb; give each its own rule");
    }
    // A `let` is worked out where it is used, so it may read whatever the verbs bind.
    let names =
        file.names.iter().map(|(name, code)| Ok((name.clone(), checker.template(code)?))).collect::<Result<_, _>>()?;
    let versions = file
        .versions
        .iter()
        .map(|(name, range)| Ok((name.clone(), Range::parse(range).or_else(|cause| fault(range, cause))?)));
    if file.crossing.len() > 1 {
        return fault("crossing", "a rule crosses one version");
    }
    let crossing = file
        .crossing
        .iter()
        .map(|(name, version)| Ok((name.clone(), Version::parse(version).or_else(|cause| fault(version, cause))?.0)))
        .next();
    Ok(Rule {
        selector,
        inside,
        arguments,
        when,
        names,
        versions: versions.collect::<Result<_, _>>()?,
        crossing: crossing.transpose()?,
        marker: file.marker.map(|text| (text, true)).or(file.no_marker.map(|text| (text, false))),
        with: file.with.into_iter().collect(),
        require,
        evidence,
        help,
        broken,
        steps,
        reads: checker.reads,
    })
}
