//! The built-in recipes, and the documents that are made from them.

use std::fs;

use crate::project::{Project, repository, run_in};

#[test]
fn every_example_holds() {
    let run = Project::new(&[]).run("recipe test").exits(0).says(" 0 failed");
    assert!(!run.err.contains("has no example"), "{}", run.err);
}

#[test]
fn the_recipes_load_as_a_users_would() {
    let loaded = run_in(repository(), "recipe list --recipes recipes", "").exits(0);
    assert_eq!(loaded.out, Project::new(&[]).run("recipe list").out);
}

#[test]
fn generated_documents_are_current() {
    for (arguments, path) in
        [("recipe list --markdown", "docs/recipes.md"), ("recipe schema", "docs/recipe.schema.json")]
    {
        let is_current =
            Project::new(&[]).run(arguments).exits(0).out == fs::read_to_string(repository().join(path)).unwrap();
        assert!(is_current, "run `cargo run -- {arguments} > {path}`");
    }
}

#[test]
fn the_reference_has_every_function_and_key() {
    let reference = fs::read_to_string(repository().join("docs/recipe-reference.md")).unwrap();
    let schema: serde_json::Value = serde_json::from_str(&Project::new(&[]).run("recipe schema").out).unwrap();
    let keys = ["RuleFile", "EditFile", "Example"]
        .into_iter()
        .flat_map(|name| schema["$defs"][name]["properties"].as_object().unwrap().keys());
    let words = keys
        .map(|key| format!("`{key}"))
        .chain(tffix::recipe::ENGINE_FUNCTIONS.iter().map(|(name, ..)| format!("`{name}(")));
    let missing: Vec<_> = words.filter(|word| !reference.contains(word)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn the_tutorials_recipes_pass_their_examples() {
    let tutorial = fs::read_to_string(repository().join("docs/recipe-tutorial.md")).unwrap();
    let blocks = tutorial.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let project = Project::new(&[]);
    let mut recipes: Vec<String> = Vec::new();
    for block in blocks.filter(|block| !block.starts_with("recipes =")) {
        match recipes.last_mut().filter(|_| !block.starts_with("id =")) {
            Some(recipe) => recipe.push_str(block),
            None => recipes.push(block.to_owned()),
        }
    }
    recipes.iter().enumerate().for_each(|(at, recipe)| project.write(&format!("recipes/{at}.toml"), recipe));
    project.run("recipe test recipes").exits(0).says("3 passed, 0 failed");
}

#[test]
fn a_failing_example_is_shown_as_a_diff() {
    let recipe = "id = \"my/drop\"\nsummary = \"Drop\"\nsafety = \"safe\"\n[[rule]]\nresource = \"my_thing\"\nedit = [{ remove = \"old\" }]\n";
    let thing = |body: &str| format!("'''\nresource \"my_thing\" \"a\" {{\n{body}}}\n'''");
    let examples = [
        format!("before = {}\nafter = {}", thing("  old = 1\n"), thing("  new = 1\n")),
        format!("before = {}", thing("  old = 1\n")),
        format!("before = {}\nafter = {}", thing("  other = 1\n"), thing("")),
    ];
    let project =
        Project::new(&[("recipes/drop.toml", &format!("{recipe}[[example]]\n{}\n", examples.join("\n[[example]]\n")))]);
    crate::project::assert_snapshot("recipe_test_failures", &project.run("recipe test recipes").exits(1).out);
}
