//! Builds `recipes/` into the binary, with an index that spares a run from parsing all of it.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

#[path = "src/recipe/header.rs"]
mod header;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=recipes");
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("recipes");
    let (mut recipes, mut tables) = (String::new(), String::new());
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry?.into_path();
        let name = path.strip_prefix(&root)?.with_extension("").display().to_string().replace('\\', "/");
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("table") => writeln!(tables, "({name:?}, include_str!({path:?})),")?,
            Some("toml") => {
                let text = fs::read_to_string(&path)?;
                let header: header::Header = toml::from_str(&text).map_err(|error| format!("{name}: {error}"))?;
                assert_eq!(header.id, name, "a recipe's id is its path");
                let (opt_in, triggers) = (header.opt_in, header.triggers());
                writeln!(recipes, "({name:?}, {opt_in}, &{triggers:?}, include_str!({path:?})),")?;
            }
            _ => {}
        }
    }
    let index = format!(
        "static RECIPES: &[(&str, bool, &[&str], &str)] = &[{recipes}];\nstatic TABLES: &[(&str, &str)] = &[{tables}];\n"
    );
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("built_in.rs"), index)?)
}
