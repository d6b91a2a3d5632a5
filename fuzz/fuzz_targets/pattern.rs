//! Any text as a version constraint, and as a pattern and the code to match, split by a semicolon.
#![no_main]

use tffix::module::Range;
use tffix::syntax::{Dialect, Expr, Source, parse_expr, pattern};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = (Range::parse(text), Range::series(text));
    let (form, code) = text.split_once(';').unwrap_or((text, text));
    if let (Ok(form), Ok(code)) = (parse_expr(&Source::new("", form), Dialect::Recipe), Expr::parse(code)) {
        let word = pattern::required_word(&form).filter(|_| pattern::matches(&form, &code).is_some());
        assert!(word.is_none_or(|word| code.text().contains(word) || code.text().contains('\\')));
    }
});
