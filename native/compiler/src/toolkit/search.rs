//! The order in which NVRTC is looked for.

use super::layout::{self, LIBRARY_FOLDERS};
use super::{MAJOR_VERSIONS, entries_named};
use crate::{Error, Result, os};
use std::env;
use std::path::{Path, PathBuf};

const INSTALL: &str = "Install it, with CUDA's headers, by\n  \
    python3 -m pip install --target DIR 'nvidia-cuda-nvrtc==13.0.*' 'nvidia-cuda-runtime==13.0.*' \
    'nvidia-cuda-cccl==13.0.*' 'nvidia-cuda-crt==13.0.*' 'nvidia-nvjitlink==13.0.*'\n\
    and set the variable CUDA4J_TOOLKIT or the property cuda4j.toolkit to DIR.";

pub struct Found {
    pub library: PathBuf,
    pub major: u32,
    pub origin: &'static str,
}

#[derive(Default)]
struct Search {
    tried: Vec<String>,
}

pub fn find(setting: Option<&Path>) -> Result<Found> {
    let mut search = Search::default();
    // Quietly using another compiler than the one asked for would hide the mistake.
    let found = match setting {
        Some(root) => search.under("the cuda4j.toolkit setting", [root.to_owned()]),
        None => search.unaided(),
    };
    found.ok_or_else(|| {
        let tried = search.tried.join("\n  ");
        let names = MAJOR_VERSIONS.map(layout::nvrtc).join(" or ");
        Error::Toolkit(format!("NVRTC ({names}) was not found. Tried:\n  {tried}\n{INSTALL}"))
    })
}

impl Search {
    fn unaided(&mut self) -> Option<Found> {
        self.by_loader("a copy already loaded", os::loaded_path)
            .or_else(|| self.under("CUDA_HOME", variable("CUDA_HOME")))
            .or_else(|| self.under("CUDA_PATH", variable("CUDA_PATH")))
            .or_else(|| self.under("the conda environment", variable("CONDA_PREFIX")))
            .or_else(|| self.under("Python's packages", python_package_folders()))
            .or_else(|| self.by_loader("the system's loader", os::system_compiler_path))
            .or_else(|| self.under("the usual toolkit folders", usual_folders()))
    }

    fn by_loader(&mut self, origin: &'static str, path_of: fn(&str, &str) -> Option<PathBuf>) -> Option<Found> {
        self.tried.push(origin.to_owned());
        MAJOR_VERSIONS
            .into_iter()
            .find_map(|major| Some(Found { library: path_of(&layout::nvrtc(major), "nvrtcVersion")?, major, origin }))
    }

    fn under(&mut self, origin: &'static str, roots: impl IntoIterator<Item = PathBuf>) -> Option<Found> {
        let mut names = Vec::new();
        for root in roots {
            for major in MAJOR_VERSIONS {
                let mut candidates = LIBRARY_FOLDERS.iter().map(|folder| root.join(folder).join(layout::nvrtc(major)));
                if let Some(library) = candidates.find(|path| path.is_file()) {
                    return Some(Found { library, major, origin });
                }
            }
            names.push(root.display().to_string());
        }
        self.tried.push(format!("{origin}: {}", if names.is_empty() { "none".into() } else { names.join(", ") }));
        None
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The package folders of the active environments, of the user, and of the `python3` on the path.
fn python_package_folders() -> Vec<PathBuf> {
    if cfg!(windows) {
        let prefixes = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable);
        return prefixes.map(|prefix| prefix.join("Lib/site-packages")).collect();
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let python = env::split_paths(&path).find(|folder| folder.is_absolute() && folder.join("python3").is_file());
    let prefixes = [
        variable("VIRTUAL_ENV"),
        variable("CONDA_PREFIX"),
        variable("HOME").map(|home| home.join(".local")),
        python.and_then(|bin| Some(bin.parent()?.to_owned())),
        Some("/usr/local".into()),
    ];
    let mut folders = Vec::new();
    for version in prefixes.into_iter().flatten().flat_map(|prefix| entries_named(&prefix.join("lib"), "python3")) {
        for folder in ["site-packages", "dist-packages"].map(|name| version.join(name)) {
            if folder.is_dir() && !folders.contains(&folder) {
                folders.push(folder);
            }
        }
    }
    folders
}

fn usual_folders() -> Vec<PathBuf> {
    if cfg!(windows) {
        let toolkits = variable("ProgramFiles").map(|programs| programs.join("NVIDIA GPU Computing Toolkit/CUDA"));
        return toolkits.map(|folder| entries_named(&folder, "v")).unwrap_or_default();
    }
    let mut folders = vec!["/usr/local/cuda".into(), "/opt/cuda".into()];
    folders.extend(entries_named(Path::new("/usr/local"), "cuda-"));
    folders
}
