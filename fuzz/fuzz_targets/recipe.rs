//! Any text as a recipe, whose examples then run.
#![no_main]

use tffix::recipe::Catalogue;
use tffix::run::examples;
use tffix::syntax::Source;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut catalogue = Catalogue::built_in(false);
    if catalogue.add_recipe(&Source::new("recipe.toml", text)).is_err() {
        return;
    }
    let recipe = catalogue.recipe(catalogue.entries.iter().find(|entry| !entry.is_built_in()).unwrap());
    for example in &recipe.examples {
        if let Ok(settings) = examples::settings_for(catalogue.clone(), &recipe.id, example) {
            let _ = examples::run(&settings, example);
        }
    }
});
