//! From paths to folders, in parallel, and the screen that skips what no recipe can match.

mod need;
mod screen;
mod walk;

pub use screen::{Candidate, Screen};
pub use walk::{CONFIG_FILE, Folder, Listed, Tree, search_root};
