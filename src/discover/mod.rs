//! From paths to folders, in parallel, and the screen that skips what no recipe can match.

mod need;
mod outline;
mod screen;
mod walk;

pub use screen::{Candidate, Hit, Screen};
pub use walk::{CONFIG_FILE, Folder, Listed, Tree, search_root};
