//! The tests that need nothing but Rust.

mod adoption;
mod bad_input;
mod catalogue;
mod command_line;
mod configuration;
mod decisions;
mod layout;
mod project;
mod promises;
mod syntax;
mod versions;
#[cfg(unix)]
mod writing;
