//! The promises, for every example of every recipe, in seeded layouts. The examples use every verb.

use std::collections::BTreeMap;

use tffix::edit::layout::format;
use tffix::recipe::Catalogue;
use tffix::run::examples::{Files, fix_files, settings_for, split};
use tffix::run::{Outcome, Settings};
use tffix::syntax::lexer::{Lexer, Token};
use tffix::syntax::text::comments_in;

fn each_example(mut check: impl FnMut(&str, &mut Settings, &Files, &Files)) {
    let catalogue = Catalogue::built_in(true);
    for recipe in catalogue.recipes() {
        for example in &recipe.examples {
            let before = split(&example.before);
            if before.keys().all(|path| path.extension().is_some_and(|ending| ending == "tf" || ending == "hcl")) {
                let after = example.after.as_deref().map_or(before.clone(), split);
                check(&recipe.id, &mut settings_for(catalogue.clone(), &recipe.id, example).unwrap(), &before, &after);
            }
        }
    }
}

fn mapped(files: &Files, mut change: impl FnMut(&str) -> String) -> Files {
    files.iter().map(|(path, text)| (path.clone(), change(text))).collect()
}

/// The text with something put at each line break in code, and so not in a heredoc.
fn at_line_ends(text: &str, mut replacement: impl FnMut(Token) -> String) -> String {
    let (mut result, mut done, mut previous) = (String::new(), 0, Token::Newline);
    for (token, range) in Lexer::new(text) {
        if token == Token::Newline {
            result += &(text[done..range.start].to_owned() + &replacement(previous));
            done = range.end;
        }
        previous = token;
    }
    result + &text[done..]
}

fn code(files: &Files) -> BTreeMap<&std::path::PathBuf, Vec<&str>> {
    let is_code = |token: Token| !matches!(token, Token::Comment | Token::Newline | Token::Mark(b','));
    files
        .iter()
        .map(|(path, text)| {
            (path, Lexer::new(text).filter(|(token, _)| is_code(*token)).map(|(_, range)| text[range].trim()).collect())
        })
        .collect()
}

#[test]
fn line_ends_marks_and_a_missing_final_newline_stay() {
    let saves: [fn(&str) -> String; 3] =
        [|text| text.replace('\n', "\r\n"), |text| format!("\u{feff}{text}"), |text| text.trim_end().to_owned()];
    each_example(|id, settings, before, after| {
        for (at, save) in saves.iter().enumerate() {
            let expected = after.iter().map(|(path, text)| {
                (path.clone(), if at == 0 || before.contains_key(path) { save(text) } else { text.clone() })
            });
            assert_eq!(fix_files(settings, &mapped(before, save)).0, expected.collect(), "{id}, saved in way {at}");
        }
    });
}

#[test]
fn in_any_layout_the_code_is_the_same_no_comment_is_lost_and_a_second_run_is_idle() {
    let (mut random, mut number) = (fastrand::Rng::with_seed(3), 0);
    each_example(|id, settings, before, after| {
        for is_formatted in [true, false, true] {
            let mut decorate = |previous: Token| {
                number += 1;
                match random.u8(..8) {
                    0 if !matches!(previous, Token::HeredocClose | Token::Comment) => format!(" # beside {number}\n"),
                    1 => format!("\n# above {number}\n"),
                    2 => format!("\n/* alone {number} */\n\n"),
                    3 if !is_formatted => "\n\t ".to_owned(),
                    _ => "\n".to_owned(),
                }
            };
            let laid_out = mapped(before, |text| at_line_ends(text, &mut decorate).trim_end().to_owned() + "\n");
            let laid_out = if is_formatted { mapped(&laid_out, format) } else { laid_out };
            let (fixed, diagnostics) = fix_files(settings, &laid_out);
            let context = format!(
                "{id}\n{}\n{}",
                laid_out.values().cloned().collect::<String>(),
                fixed.values().cloned().collect::<String>()
            );
            assert!(diagnostics.iter().all(|it| it.outcome != Outcome::Error), "{diagnostics:?} {context}");
            assert!(code(&fixed) == code(after), "other code: {context}");
            let kept: Vec<_> = fixed.values().flat_map(|text| comments_in(text)).collect();
            let lost: Vec<_> = laid_out
                .values()
                .flat_map(|text| comments_in(text))
                .filter(|it| !kept.contains(it) && *it != "# sensitive")
                .collect();
            assert!(lost.is_empty(), "lost {lost:?}: {context}");
            assert!(!is_formatted || mapped(&fixed, format) == fixed, "not formatted: {context}");
            assert!(fix_files(settings, &fixed).0 == fixed, "not idle: {context}");
        }
    });
}

#[test]
fn skipping_files_changes_no_fix() {
    each_example(|id, alone, before, _| {
        let options =
            tffix::run::Options { migrate: true, targets: alone.options.targets.clone(), ..Default::default() };
        let mut all = Settings::new(alone.catalogue.clone(), options);
        for files in [before.clone(), mapped(before, |text| text.replace(" = ", "\t=  /**/ "))] {
            all.options.skips_nothing = false;
            let screened = fix_files(&all, &files).0;
            all.options.skips_nothing = true;
            assert_eq!(screened, fix_files(&all, &files).0, "{id}");
        }
    });
}
