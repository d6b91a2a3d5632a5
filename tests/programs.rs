//! Rules on Pulumi and CDK for Terraform programs. The recipes in `programs/` hold the cases of each language.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use tffix::recipe::{Catalogue, Example};
use tffix::run::examples::{self, Files, fix_files, settings_for, split};
use tffix::run::{Options, Outcome, Settings};
use tffix::syntax::Source;

const BROKEN: &str = "new aws.acm.Certificate(\"a\", { domainName: \"a\", validationMethod: \"NONE\" });\n";
const FIXED: &str = "new aws.acm.Certificate(\"a\", { domainName: \"a\" });\n";

fn each_example(check: impl Fn(&Settings, &Example, &str)) {
    let mut catalogue = Catalogue::built_in(false);
    let errors = catalogue.add_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs"));
    assert!(errors.is_empty(), "{errors:?}");
    let own: Vec<_> = catalogue.entries.iter().filter(|entry| !entry.is_built_in()).collect();
    assert!(!own.is_empty());
    for entry in own {
        for example in &catalogue.recipe(entry).examples {
            let settings = settings_for(catalogue.clone(), &entry.id, example).unwrap();
            check(&settings, example, &format!("{}: {}", entry.id, example.about.as_deref().unwrap_or_default()));
        }
    }
}

#[test]
fn examples_hold() {
    each_example(|settings, example, name| {
        examples::run(settings, example).unwrap_or_else(|failure| panic!("{name}: {failure:#?}"));
    });
}

#[test]
fn line_ends_marks_and_tabs_stay() {
    let disguises: [fn(&Path, &str) -> String; 4] = [
        |_, text| text.replace('\n', "\r\n"),
        |_, text| format!("\u{feff}{text}"),
        |_, text| text.trim_end().to_owned(),
        // YAML forbids tabs, and Go has them already.
        |path, text| match path.extension().and_then(|ending| ending.to_str()) {
            Some("yaml" | "yml" | "go") => text.to_owned(),
            _ => text.replace("    ", "\t"),
        },
    ];
    each_example(|settings, example, name| {
        for disguise in disguises {
            let files = |text| -> Files {
                split(text).iter().map(|(path, text)| (path.clone(), disguise(path, text))).collect()
            };
            let (fixed, diagnostics) = fix_files(settings, &files(&example.before));
            assert!(diagnostics.iter().all(|it| it.outcome != Outcome::Error), "{name}: {diagnostics:?}");
            assert_eq!(fixed, files(example.after.as_ref().unwrap_or(&example.before)), "{name}");
        }
    });
}

/// Whatever the layout, a removal leaves code that parses, with all other entries and every comment.
#[test]
fn random_layouts_lose_only_the_property() {
    let languages = [
        ("a.ts", "//", "new aws.acm.Certificate('a', {", "validationMethod: 'NONE'", ": 1", "})"),
        ("a.py", "#", "aws.acm.Certificate('a',", "validation_method='NONE'", "=1", ")"),
        ("a.cs", "//", "new Aws.Acm.Certificate(\"a\", new() {", "ValidationMethod = \"NONE\"", " = 1", "});"),
        ("a.yaml", "#", "type: aws:acm:Certificate\nproperties: {", "validationMethod: NONE", ": 1", "}"),
    ];
    let settings = Settings::new(Catalogue::built_in(false), Options::default());
    let words = |text: &str| {
        let found = text.split(|next: char| !next.is_alphanumeric());
        found.filter(|word| word.starts_with("kept")).map(String::from).collect::<Vec<_>>()
    };
    let mut random = fastrand::Rng::with_seed(7);
    for (name, comment, open, property, value, close) in languages.into_iter().cycle().take(400) {
        let mut entries: Vec<_> = (0..random.usize(..4)).map(|number| format!("kept{number}{value}")).collect();
        entries.insert(random.usize(..=entries.len()), property.to_owned());
        let ends_with_comma = random.bool();
        let remark = format!(" {comment} keptRemark\n  ");
        let mut gap = || random.choice([" ", " ", "\n  ", "\n\n  ", &remark]).unwrap();
        let list: Vec<_> =
            entries.iter().map(|entry| format!("{}{entry}{}", gap(), gap().trim_start_matches(' '))).collect();
        let list = list.join(",").replace(comment, &format!(" {comment}"));
        let before = format!("{open}{list}{}{}{close}\n", if ends_with_comma { "," } else { "" }, gap());

        let (fixed, diagnostics) = fix_files(&settings, &Files::from([(Path::new("/").join(name), before.clone())]));
        let after = fixed.values().next().unwrap();
        assert!(
            matches!(&diagnostics[..], [only] if matches!(only.outcome, Outcome::Fix(_))),
            "{before}\n{diagnostics:?}"
        );
        assert!(!after.contains("NONE"), "{before}\n{after}");
        assert_eq!(words(after), words(&before), "{before}\n{after}");
    }
}

#[test]
fn rules_that_programs_cannot_follow_are_refused() {
    let cases = [
        ("pulumi = 'Thing'\nedit = [{ remove = 'a' }]", "is not a Pulumi type token"),
        ("pulumi = 'acme:*:Thing'\nedit = [{ remove = 'a' }]", "is not a Pulumi type token"),
        ("construct = 'Thing'\nedit = [{ remove = 'a' }]", "is not a Terraform resource type"),
        ("pulumi = 'acme:Thing'\nresource = 'acme_thing'\nedit = [{ remove = 'a' }]", "`resource` does not go with"),
        ("pulumi = 'acme:Thing'\nwhen = 'true'\nedit = [{ remove = 'a' }]", "`when` does not go with"),
        ("pulumi = 'acme:Thing'\nedit = [{ remove = 'max_size' }]", "is not a property in camel case"),
        ("pulumi = 'acme:Thing'\nedit = [{ set = { a = 'var.a' } }]", "takes only a quoted string"),
        ("pulumi = 'acme:Thing'\nedit = [{ rewrite = 'a', to = '1' }]", "`rewrite` does not go here"),
        ("pulumi = 'acme:Thing'\nedit = [{ remove = 'a', when = 'true' }]", "`when` does not go here"),
        ("pulumi = 'acme:Thing'\nedit = [{ rename = 'a', to = 'b' }, { remove = 'b.c' }]", "two verbs change"),
        ("pulumi = 'acme:Thing'\nedit = []", "at least one verb"),
    ];
    for (rule, words) in cases {
        let recipe = format!("id = 'test/rule'\nsummary = ''\nsafety = 'safe'\n[[rule]]\n{rule}\n");
        let error = Catalogue::built_in(false).add_recipe(&Source::new("rule.toml", recipe)).unwrap_err();
        assert!(error.cause.contains(words), "{rule}: {error}");
    }
}

struct Project(TempDir);

struct Run {
    code: Option<i32>,
    output: String,
    asides: String,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self(folder)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn run(&self, arguments: &[&str], input: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tffix"));
        command
            .args(arguments)
            .current_dir(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let done = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: done.status.code(), output: text(done.stdout), asides: text(done.stderr) }
    }
}

#[test]
fn dependencies_ignored_and_excluded_files_stay() {
    let left = ["node_modules/a.ts", "env/a.ts", "lib/site-packages/a.ts", "vendor/a.ts", "dist/a.ts", "old/a.ts"];
    let fixed = ["a.ts", "certificates/vendor/a.ts"];
    let markers =
        [("env/pyvenv.cfg", ""), ("go.mod", ""), (".gitignore", "dist/a.ts\n"), ("tffix.toml", "exclude = ['old']\n")];
    let programs = left.iter().chain(&fixed).map(|name| (*name, BROKEN));
    let project = Project::new(&Vec::from_iter(programs.chain(markers)));
    assert_eq!(project.run(&[], "").code, Some(0));
    fixed.iter().for_each(|name| assert_eq!(project.read(name), FIXED, "{name}"));
    left.iter().for_each(|name| assert_eq!(project.read(name), BROKEN, "{name}"));
}

#[test]
fn a_syntax_error_is_reported_and_the_rest_goes_on() {
    let python = "aws.acm.Certificate('a', validation_method='NONE')\n";
    let yaml = "type: aws:acm:Certificate\nproperties:\n  validationMethod: NONE\n";
    let cases = [
        ("faulty.ts", format!("{BROKEN}const = (;\n"), 2),
        ("empty_block.py", format!("def make():\n{python}"), 1),
        ("indented.py", format!("name = 1\n    {python}"), 2),
        ("Pulumi.yaml", format!("{yaml} tags: {{}}\n"), 4),
    ];
    for (name, faulty, line) in cases {
        let project = Project::new(&[(name, &faulty), ("good.ts", BROKEN)]);
        let run = project.run(&[], "");
        assert_eq!(run.code, Some(2));
        assert!(run.asides.contains(&format!("{name}:{line}:")), "{}", run.asides);
        assert_eq!((project.read(name), project.read("good.ts")), (faulty, FIXED.to_owned()));
    }
}

#[test]
fn deep_yaml_is_an_error_and_no_crash() {
    let resource = "type: aws:acm:Certificate\nproperties:\n  validationMethod: NONE\n";
    let mappings: String = (0..700).map(|depth| format!("{}a:\n", " ".repeat(depth))).collect();
    for deep in [mappings, format!("a:\n{}b\n", "- ".repeat(700))] {
        let run = Project::new(&[("Pulumi.yaml", &format!("{resource}{deep}"))]).run(&[], "");
        assert_eq!(run.code, Some(2));
        assert!(run.asides.contains("nested too deeply"), "{}", run.asides);
    }
}

#[test]
fn a_file_without_the_words_of_a_rule_is_not_parsed() {
    let project = Project::new(&[("chart.yaml", "{{- if .Values.Certificate }}\na: [\n")]);
    fs::write(project.0.path().join("latin.py"), b"# caf\xe9\nCertificate(validation_method='DNS'").unwrap();
    for arguments in [&["--check"][..], &["--check", "chart.yaml", "latin.py"]] {
        assert_eq!(project.run(arguments, "").code, Some(0));
    }
}

#[test]
fn naming_a_file_selects_it_alone() {
    let project = Project::new(&[("a.ts", BROKEN), ("b.ts", BROKEN)]);
    let run = project.run(&["--check", "a.ts"], "");
    assert_eq!(run.code, Some(1));
    assert!(run.output.contains("a.ts:1:49") && !run.output.contains("b.ts"), "{}", run.output);
    assert_eq!(project.run(&["--migrate", "--target", "aws=6", "a.ts"], "").code, Some(0));
    assert_eq!((project.read("a.ts"), project.read("b.ts")), (FIXED.to_owned(), BROKEN.to_owned()));
}

#[test]
fn standard_input_takes_its_language_from_its_name() {
    let project = Project::new(&[("other.ts", BROKEN)]);
    assert_eq!(project.run(&["--stdin-filename", "index.ts", "-"], BROKEN).output, FIXED);
    assert_eq!(project.read("other.ts"), BROKEN);
}

#[test]
fn inline_rules_of_a_construct_are_reported_only_on_request() {
    let project = Project::new(&[("main.ts", "new aws.networkAcl.NetworkAcl(this, \"a\", { ingress: rules });\n")]);
    assert_eq!(project.run(&["--check"], "").code, Some(0));
    let run = project.run(&["--check", "--migrate"], "");
    assert_eq!(run.code, Some(1));
    assert!(run.output.contains("NetworkAclRule"), "{}", run.output);
}
