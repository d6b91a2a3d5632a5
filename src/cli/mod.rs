//! Arguments, configuration and exit codes.

mod arguments;
mod config;
mod fix;
mod recipes;

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::report::{self, Report};
use crate::run::{Diagnostic, Location, imports};
use crate::syntax::text::quote;
use arguments::{Arguments, Command};

#[derive(Clone, Copy)]
enum Status {
    Success,
    Findings,
    Error,
}

/// What ends a run before it has done anything.
enum Failure {
    Message(String),
    Located(Vec<Diagnostic>),
}

impl<E: std::fmt::Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Message(error.to_string())
    }
}

pub fn main() -> ExitCode {
    let status = run(&Arguments::parse()).unwrap_or_else(|failure| {
        let report = Report {
            plans: Vec::new(),
            is_written: false,
            looks_upwards: false,
            working: std::env::current_dir().unwrap_or_default(),
        };
        let style = anstyle::AnsiColor::BrightRed.on_default().bold();
        say(&match failure {
            Failure::Message(message) => format!("{style}error{style:#}: {message}\n"),
            Failure::Located(all) => all.iter().map(|diagnostic| report::text::render(&report, diagnostic)).collect(),
        });
        Status::Error
    });
    ExitCode::from(status as u8)
}

fn run(arguments: &Arguments) -> Result<Status, Failure> {
    match &arguments.command {
        None => return fix::run(arguments),
        Some(Command::Recipe(command)) => return recipes::run(arguments, command),
        Some(Command::Imports { plan, commands }) => print_imports(arguments, plan, *commands)?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut Arguments::command(), "tffix", &mut script);
            print(script)?;
        }
        Some(Command::Man) => {
            let mut page = Vec::new();
            clap_mangen::Man::new(Arguments::command()).render(&mut page)?;
            print(page)?;
        }
    }
    Ok(Status::Success)
}

fn print_imports(arguments: &Arguments, plan: &Path, as_commands: bool) -> Result<(), Failure> {
    let unreadable = |error: io::Error| {
        Failure::Located(vec![Diagnostic::error(Location::file(plan), format!("cannot read it: {error}"))])
    };
    let json = if plan == Path::new("-") { read_input() } else { std::fs::read(plan) }.map_err(unreadable)?;
    let found = imports::find(&config::catalogue_here(arguments, false)?, &json)?;
    let render = |import: &imports::Import| {
        if as_commands {
            shlex::try_join(["terraform", "import", "--", &import.address, &import.id]).map(|line| line + "\n")
        } else {
            Ok(format!("import {{\n  to = {}\n  id = {}\n}}\n", import.address, quote(&import.id)))
        }
    };
    print(found.iter().map(render).collect::<Result<Vec<_>, _>>()?.join(if as_commands { "" } else { "\n" }))?;
    say(&format!("{} to import.\n", if found.is_empty() { "Nothing".to_owned() } else { found.len().to_string() }));
    Ok(())
}

fn read_input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map(|_| bytes)
}

fn is_coloured() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Writes bytes as they are to standard output. A reader that has left is no error.
fn print(bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(bytes.as_ref()).and_then(|()| output.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// As [`print`], with colours only where they are wanted.
fn print_styled(text: &str) -> io::Result<()> {
    if is_coloured() { print(text) } else { print(anstream::adapter::strip_str(text).to_string()) }
}

/// Writes to standard error.
fn say(text: &str) {
    let is_coloured = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    let text = if is_coloured { text.to_owned() } else { anstream::adapter::strip_str(text).to_string() };
    let _ = io::stderr().write_all(text.as_bytes());
}
