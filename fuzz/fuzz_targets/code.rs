//! Any text as a module, through the masking scan and every built-in recipe.
#![no_main]

use std::sync::LazyLock;

use tffix::recipe::Catalogue;
use tffix::run::examples::{fix_files, split};
use tffix::run::{Options, Settings, parse_target};

static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let targets = ["aws=6", "terraform=1"].into_iter().flat_map(|target| parse_target(target).unwrap()).collect();
    Settings::new(Catalogue::built_in(false), Options { migrate: true, targets, ..Options::default() })
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (_, diagnostics) = fix_files(&SETTINGS, &split(text));
    let failure = diagnostics.iter().find(|it| it.message.contains("nothing in this module is changed"));
    assert!(failure.is_none(), "{failure:?}");
});
