//! `cargo bench --bench speed [-- FOLDER]` times tffix beside the peers that are on the PATH.
//!
//! Without a folder it generates one. The folder is only read: work in place is done on copies.

mod generate;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;
use walkdir::WalkDir;

const TFFIX: &str = env!("CARGO_BIN_EXE_tffix");
const AST_GREP: [&str; 5] = ["run", "-l", "hcl", "-p", "validation_method = \"NONE\""];
const UPGRADE: [&str; 4] = ["--dry-run", "--migrate", "--target", "aws=6"];

#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    megabytes: f64,
}

/// The median run. `None` if the program is not installed.
fn measure(runs: usize, folder: &Path, program: &str, arguments: &[&str]) -> Option<Cost> {
    let once = |_| {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder).env("CHECKPOINT_DISABLE", "1");
        let start = Instant::now();
        let usage =
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()?.wait4().ok()?;
        assert!(program != TFFIX || matches!(usage.status.code(), Some(0..=2)), "tffix {arguments:?} crashed");
        Some(Cost { milliseconds: start.elapsed().as_secs_f64() * 1e3, megabytes: usage.rusage.maxrss as f64 / 1e6 })
    };
    let mut costs: Vec<_> = (0..runs).map(once).collect::<Option<_>>()?;
    costs.sort_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
    Some(costs[runs / 2])
}

fn tffix(runs: usize, folder: &Path, arguments: &[&str]) -> Cost {
    measure(runs, folder, TFFIX, arguments).unwrap()
}

fn row(work: &str, cost: Option<Cost>, ratio: impl Fn(f64) -> Option<String>) {
    match cost {
        Some(Cost { milliseconds, megabytes }) => {
            println!("| {work} | {milliseconds:.1} | {megabytes:.0} | {} |", ratio(milliseconds).unwrap_or_default())
        }
        None => println!("| {work} | not installed | | |"),
    }
}

fn files(root: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| entry.file_name() != ".git");
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

fn copy(from: &Path, to: &Path) {
    files(from).for_each(|path| generate::write(&to.join(path.strip_prefix(from).unwrap()), fs::read(&path).unwrap()));
}

fn whole_tree(root: &Path, scratch: &Path) {
    let peer = measure(5, root, "ast-grep", &AST_GREP);
    let faster = |time: f64| peer.map(|peer| format!("{:.1} times as fast as ast-grep", peer.milliseconds / time));
    row("`ast-grep`, one rule", peer, |_| None);
    row("`rg -c validation_method`", measure(11, root, "rg", &["-c", "validation_method", "."]), faster);
    row("`terraform fmt -check -recursive`", measure(1, root, "terraform", &["fmt", "-check", "-recursive"]), faster);
    row("`tflint --recursive`", measure(1, root, "tflint", &["--recursive"]), faster);
    let formats = ["json", "sarif", "github"].map(|format| vec!["--check", "--format", format]);
    let language = [&UPGRADE[..], &["--target", "terraform=1"]].concat();
    for arguments in [vec!["--check"], vec!["--dry-run"]].into_iter().chain(formats).chain([UPGRADE.to_vec(), language])
    {
        row(&format!("`tffix {}`", arguments.join(" ")), Some(tffix(11, root, &arguments)), faster);
    }
    for (at, arguments) in [&[][..], &UPGRADE[1..]].into_iter().enumerate() {
        let folder = scratch.join(format!("written{at}"));
        copy(root, &folder);
        row(
            &format!("`{}`, in place", [&["tffix"], arguments].concat().join(" ")),
            Some(tffix(1, &folder, arguments)),
            faster,
        );
    }
    let tenfold = scratch.join("tenfold");
    (0..10).for_each(|at| copy(root, &tenfold.join(at.to_string())));
    let once = tffix(11, &tenfold.join("0"), &["--check"]).milliseconds;
    row("`tffix --check`, ten times the files", Some(tffix(5, &tenfold, &["--check"])), |time| {
        Some(format!("{:.1} times the time", time / once))
    });
}

/// Files drawn at random, each run from its top-level folder, as a hook runs from its repository.
fn hook(root: &Path) {
    let mut paths: Vec<_> = files(root).filter(|path| path.extension().is_some_and(|ending| ending == "tf")).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut paths);
    let pair = |path: &PathBuf| {
        let top = root.join(path.strip_prefix(root).ok()?.components().next()?);
        let (folder, name) = (if top.is_dir() { &top } else { root }, path.to_str()?);
        let (ours, peer) =
            (tffix(5, folder, &["--check", name]), measure(5, folder, "ast-grep", &[&AST_GREP[..], &[name]].concat()));
        Some((peer.map(|peer| ours.milliseconds / peer.milliseconds), ours))
    };
    let mut pairs: Vec<_> = paths.iter().take(100).filter_map(pair).collect();
    pairs.sort_by(|a, b| a.0.unwrap_or(a.1.milliseconds).total_cmp(&b.0.unwrap_or(b.1.milliseconds)));
    for (name, percent) in [("median", 50), ("90th percentile", 90), ("worst", 100)] {
        let (ratio, cost) = pairs[(pairs.len() - 1) * percent / 100];
        row(&format!("One file as a hook, {name} of {}", pairs.len()), Some(cost), |_| {
            ratio.map(|ratio| format!("{ratio:.2} of ast-grep's time"))
        });
    }
}

fn generated(scratch: &Path) {
    for (name, per_file) in [("one file", None), ("files of 50", Some(50))] {
        let cost = |fixes: usize| {
            let folder = scratch.join(format!("{name} {fixes}"));
            generate::module(&folder, fixes, per_file.map_or(1, |per_file| fixes / per_file));
            tffix(5, &folder, &["--dry-run", "--migrate"])
        };
        let small = cost(500).milliseconds;
        row(&format!("5,000 fixes in {name}"), Some(cost(5000)), |time| {
            Some(format!("{:.1} times the time of 500", time / small))
        });
    }
    let programs = scratch.join("programs");
    generate::programs(&programs, 5000);
    let peer = measure(3, &programs, "ast-grep", &["run", "-l", "ts", "-p", "\"NONE\""]);
    let faster = |time: f64| peer.map(|peer| format!("{:.1} times as fast as ast-grep", peer.milliseconds / time));
    row("5,000 TypeScript files, 50 of them Pulumi programs", Some(tffix(11, &programs, &["--dry-run"])), faster);
    generate::plan(&scratch.join("plan.json"), 50_000_000);
    row("`tffix imports`, 50 MB and 12,500 imports", Some(tffix(5, scratch, &["imports", "plan.json"])), |_| None);
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let root = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
        .map(|folder| fs::canonicalize(folder).unwrap());
    let root = root.unwrap_or_else(|| {
        generate::tree(&scratch.path().join("tree"), 2000);
        scratch.path().join("tree")
    });
    println!("| Work | ms | Peak MB | Ratio |\n|---|--:|--:|---|");
    whole_tree(&root, scratch.path());
    hook(&root);
    generated(scratch.path());
}
