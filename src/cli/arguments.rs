//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

use crate::run::parse_target;

/// Fixes Terraform, OpenTofu and Pulumi code from declarative recipes.
#[derive(Parser)]
#[command(name = "tffix", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 for success, 1 for findings under --check, 2 for an error.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Files and folders to fix; - is standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,

    /// Write nothing; print a diff that `git apply` takes
    #[arg(long)]
    pub dry_run: bool,

    /// Write nothing; list findings, and exit 1 if there are any
    #[arg(long)]
    pub check: bool,

    /// Also apply migrations, whose plan needs a look
    #[arg(long)]
    pub migrate: bool,

    /// Run only these recipes; an exact id also turns a migration on
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    pub select: Vec<String>,

    /// Do not run these recipes
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    pub ignore: Vec<String>,

    /// The version to write for, such as terraform=1.9, opentofu=1.10 or aws=6
    #[arg(long, value_name = "NAME=VERSION", value_parser = checked_target)]
    pub target: Vec<String>,

    /// Add the recipes in this folder
    #[arg(long, value_name = "DIR", global = true)]
    pub recipes: Vec<PathBuf>,

    /// The form of the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,

    /// The path that standard input stands for
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<PathBuf>,

    /// Say why each rule that selects a block did not apply
    #[arg(long, short)]
    pub verbose: bool,
}

fn checked_target(target: &str) -> Result<String, String> {
    parse_target(target).map(|_| target.to_owned())
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Subcommand)]
pub enum Command {
    /// List, explain and test recipes
    #[command(subcommand)]
    Recipe(RecipeCommand),

    /// Print import blocks for what a migration split off
    Imports {
        /// The output of `terraform show -json PLAN`; - is standard input
        #[arg(value_name = "PLAN.json")]
        plan: PathBuf,

        /// Print `terraform import` commands, for versions before 1.5
        #[arg(long)]
        commands: bool,
    },

    /// Print a completion script
    Completions { shell: clap_complete::Shell },

    /// Print the man page
    Man,
}

#[derive(Subcommand)]
pub enum RecipeCommand {
    /// List the recipes
    List {
        /// As a page, with explanations and examples
        #[arg(long)]
        markdown: bool,
    },

    /// Say what a recipe does and why
    Explain { id: String },

    /// Run the examples of the recipes in a folder; without one, of yours, or else of the built-in ones
    Test {
        #[arg(value_name = "DIR")]
        folder: Option<PathBuf>,
    },

    /// Print the JSON schema of a recipe
    Schema,
}
