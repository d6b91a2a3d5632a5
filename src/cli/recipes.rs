//! `tffix recipe`.

use super::arguments::{Arguments, RecipeCommand};
use super::{Failure, Status, config, is_coloured, print, say};
use crate::recipe::format::RecipeFile;
use crate::recipe::{Catalogue, Example};
use crate::report::catalogue;
use crate::run::examples::{self, split};

pub fn run(arguments: &Arguments, command: &RecipeCommand) -> Result<Status, Failure> {
    let here = || config::catalogue_here(arguments, true);
    print(match command {
        RecipeCommand::List { markdown: false } => catalogue::list(&here()?),
        RecipeCommand::List { markdown: true } => catalogue::markdown(&here()?),
        RecipeCommand::Explain { id } => {
            here().and_then(|all| Ok(catalogue::explain(all.recipe(all.find(id)?), is_coloured())))?
        }
        RecipeCommand::Schema => format!("{:#}\n", schemars::schema_for!(RecipeFile).as_value()),
        RecipeCommand::Test { folder } => {
            let folders =
                folder.clone().map_or_else(|| config::recipe_folders_here(arguments), |folder| Ok(vec![folder]))?;
            return test(&config::catalogue(&folders, true)?, folders.is_empty());
        }
    })?;
    Ok(Status::Success)
}

fn test(catalogue: &Catalogue, built_in: bool) -> Result<Status, Failure> {
    let (mut passed, mut failed) = (0, 0);
    for recipe in
        catalogue.entries.iter().filter(|entry| entry.is_built_in() == built_in).map(|entry| catalogue.recipe(entry))
    {
        if recipe.examples.is_empty() {
            say(&format!("{} has no example\n", recipe.id));
        }
        for (number, example) in (1..).zip(&recipe.examples) {
            let Err(failure) = examples::run(&examples::settings_for(catalogue.clone(), &recipe.id, example)?, example)
            else {
                passed += 1;
                continue;
            };
            let about = example.about.as_ref().map_or(String::new(), |about| format!(" ({about})"));
            print(format!(
                "FAIL {}, example {number}{about}: {failure}\n{}\n",
                recipe.id,
                difference(example, &failure)
            ))?;
            failed += 1;
        }
    }
    if passed + failed == 0 {
        return Err("there is no recipe with an example to test".into());
    }
    say(&format!("{passed} passed, {failed} failed\n"));
    Ok(if failed == 0 { Status::Success } else { Status::Findings })
}

/// From what the example expects to what came out.
fn difference(example: &Example, failure: &examples::Failure) -> String {
    use examples::Failure::{Missed, Noisy, Other, Unstable, Wrong};
    match failure {
        Missed(actual) | Noisy(actual) | Wrong(actual) | Unstable(actual) => {
            let expected = split(example.after.as_ref().unwrap_or(&example.before));
            format!("(- expected, + actual)\n{}", catalogue::files_diff(&expected, actual, is_coloured()))
        }
        Other(_) => String::new(),
    }
}
