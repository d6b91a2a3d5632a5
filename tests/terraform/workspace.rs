//! A configuration under test, with its own state and its own emulated account.
//!
//! tffix works on the code as a user wrote it. Terraform runs on a copy, in which providers point at the emulator
//! and registry modules are replaced by the stand-ins beside this file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use regex::Regex;
use serde_json::Value;
use tempfile::TempDir;

use crate::lab::{AWS_6, Cli, Emulator, Provider, TERRAFORM};
use crate::plan::Plan;

/// Text by relative path.
pub type Files = BTreeMap<PathBuf, String>;

pub struct Workspace {
    pub emulator: Emulator,
    folder: TempDir,
    root: PathBuf,
    cli: Cli,
    provider: Provider,
    /// What the copy holds, once `init` has run on it.
    initialised: Option<Files>,
}

impl Workspace {
    /// An empty workspace on the newest Terraform and provider.
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        // tffix looks for callers and remote-state producers under the git root.
        fs::create_dir_all(folder.path().join("code/.git")).unwrap();
        let (root, emulator) = (PathBuf::new(), Emulator::start());
        Self { emulator, folder, root, cli: TERRAFORM, provider: AWS_6, initialised: None }
    }

    /// A workspace with the code of `fixtures/NAME`.
    pub fn of(fixture: &str) -> Self {
        let workspace = Self::empty();
        for (path, text) in read_tree(&suite_folder().join("fixtures").join(fixture), "tf") {
            workspace.write(path, &text);
        }
        workspace
    }

    /// Switches versions, as `init -upgrade` would. The state stays.
    pub fn using(&mut self, cli: Cli, provider: Provider) -> &mut Self {
        (self.cli, self.provider, self.initialised) = (cli, provider, None);
        self
    }

    /// Chooses the folder where Terraform runs. tffix always runs at the top.
    pub fn in_root(&mut self, root: &str) -> &mut Self {
        (self.root, self.initialised) = (root.into(), None);
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.code().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn write(&self, path: impl AsRef<Path>, text: &str) {
        write_file(&self.code().join(path), text);
    }

    /// Edits a file as its owner would.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no {old:?}");
        self.write(path, &text.replace(old, new));
    }

    /// Runs tffix on the code, which must succeed.
    #[track_caller]
    pub fn tffix(&self, args: &[&str]) -> Printed {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tffix"));
        Printed::from(command.args(args).current_dir(self.code()).output().unwrap()).succeeded()
    }

    /// Fixes the code, checks that a second run is idle, and returns all that the first one said.
    #[track_caller]
    pub fn fix(&self, args: &[&str]) -> String {
        let first = self.tffix(args);
        let fixed = read_tree(&self.code(), "tf");
        self.tffix(args);
        assert_eq!(read_tree(&self.code(), "tf"), fixed, "a second run changed the code");
        first.stdout + &first.stderr
    }

    /// Plans, and returns what `tffix imports` prints for that plan.
    #[track_caller]
    pub fn imports(&mut self, flags: &[&str]) -> String {
        let path = self.folder.path().join("plan.json");
        fs::write(&path, self.plan().json.to_string()).unwrap();
        self.tffix(&[&["imports", path.to_str().unwrap()], flags].concat()).stdout
    }

    /// Adds the import blocks that `tffix imports` prints to the root.
    #[track_caller]
    pub fn adopt(&mut self) {
        let blocks = self.imports(&[]);
        self.write(self.root.join("adopted.tf"), &blocks);
    }

    #[track_caller]
    pub fn apply(&mut self) {
        self.terraform(&["apply", "-auto-approve"]).succeeded();
    }

    #[track_caller]
    pub fn plan(&mut self) -> Plan {
        let text = self.terraform(&["plan", "-out=saved.plan"]).succeeded().stdout;
        let json = self.terraform(&["show", "-json", "saved.plan"]).succeeded().stdout;
        Plan { json: serde_json::from_str(&json).unwrap(), text }
    }

    /// Applies the last plan, and asserts that the next one is empty.
    #[track_caller]
    pub fn settle(&mut self) {
        self.terraform(&["apply", "saved.plan"]).succeeded();
        self.terraform(&["plan", "-detailed-exitcode"]).succeeded();
    }

    /// The errors and warnings of `validate -json`.
    pub fn validate(&mut self) -> Vec<Value> {
        let printed = self.terraform(&["validate", "-json"]);
        let mut report: Value = serde_json::from_str(&printed.stdout).expect(&printed.stderr);
        serde_json::from_value(report["diagnostics"].take()).unwrap()
    }

    /// Runs a Terraform command on the current code, after `init` if that is due.
    pub fn terraform(&mut self, args: &[&str]) -> Printed {
        let init = self.initialise();
        if let Some(failed) = init.filter(|init| !init.success) { failed } else { self.run(args) }
    }

    /// The folder where Terraform runs, for the files that it writes.
    pub fn working_folder(&self) -> PathBuf {
        self.folder.path().join("copy").join(&self.root)
    }

    fn code(&self) -> PathBuf {
        self.folder.path().join("code")
    }

    fn initialise(&mut self) -> Option<Printed> {
        let files = read_tree(&self.code(), "tf");
        if self.initialised.as_ref() == Some(&files) {
            return None;
        }
        let copy = self.folder.path().join("copy");
        fs::create_dir_all(&copy).unwrap();
        for stale in read_tree(&copy, "tf").keys() {
            fs::remove_file(copy.join(stale)).unwrap();
        }
        for (path, text) in &files {
            write_file(&copy.join(path), &self.adapted(text));
        }
        let _ = fs::remove_file(self.working_folder().join(".terraform.lock.hcl"));
        let init = self.run(&["init", &format!("-plugin-dir={}", self.provider.plugin_dir().display())]);
        self.initialised = init.success.then_some(files);
        Some(init)
    }

    fn adapted(&self, text: &str) -> String {
        let provider = Regex::new(r#"(?m)^provider "aws" \{$"#).unwrap();
        let module = Regex::new(r#""terraform-aws-modules/([\w-]+)/aws"\s+version\b"#).unwrap();
        let text = provider.replace_all(text, format!("$0\n{}", self.provider.settings(&self.emulator)));
        // An absolute path is a package of its own, as a registry module is.
        module.replace_all(&text, format!("\"{}/stand-ins/$1\"\nrelease", suite_folder().display())).into()
    }

    fn run(&self, args: &[&str]) -> Printed {
        let mut command = self.cli.command(&self.emulator, self.folder.path());
        command.env("TF_CLI_ARGS", "-no-color").args(args).current_dir(self.working_folder());
        command.output().unwrap().into()
    }
}

/// How a command ended.
pub struct Printed {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Printed {
    fn from(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Self { success: output.status.success(), stdout, stderr }
    }
}

impl Printed {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.success, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn failed_with(&self, message: &str) {
        // Terraform wraps its messages.
        let said = self.stderr.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(!self.success && said.contains(message), "no failure with {message:?}:\n{}{said}", self.stdout);
    }
}

fn suite_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/terraform")
}

/// The files with that extension, outside hidden folders.
pub fn read_tree(folder: &Path, extension: &str) -> Files {
    let paths = ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).build();
    paths
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .map(|path| (path.strip_prefix(folder).unwrap().into(), fs::read_to_string(&path).unwrap()))
        .collect()
}

fn write_file(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
