//! Writes the folder that `leptos-parquet-inspector` loads at run time: worker, stylesheet, chart and sample.
//!
//! Run it in a project that depends on the library. It builds the worker from the very source that the
//! project resolved, so the two cannot differ in version.

mod split;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let (profile, output) = match &arguments[..] {
        [folder] if !folder.to_string_lossy().starts_with('-') => ("worker", Path::new(folder)),
        [flag, folder] if flag == "--quick" => ("quick-worker", Path::new(folder)),
        [flag, wasm, site] if flag == "--split-page" => return split_page(Path::new(wasm), Path::new(site)),
        _ => bail!("usage: parquet-inspector-assets [--quick] FOLDER | --split-page WASM SITE"),
    };
    let (source, target) = locate()?;
    let build = target.join("parquet-inspector").join(profile);
    compile(&source, &build, profile)?;
    let bound = build.join("split");
    split::split(&build.join(TARGET).join(profile).join("worker.wasm"), "worker", &bound)?;
    let copy = || -> io::Result<()> {
        // Pages that are open may still ask for the parts of the build that is replaced.
        let replaced = fs::read_to_string(output.join("worker.js")).unwrap_or_default();
        if replaced != fs::read_to_string(bound.join("worker.js"))? {
            split::remove_parts("worker", output, |folder| !replaced.contains(folder))?;
        }
        copy_changed(&bound, output)?;
        copy_changed(&source.join("public"), output)?;
        let styles = files_in(&source.join("style"))?.iter().map(fs::read).collect::<io::Result<Vec<_>>>()?;
        write_changed(&output.join("inspector.css"), &styles.join(&b'\n'))
    };
    copy().with_context(|| format!("writing to {}", output.display()))
}

/// Replaces the page that Trunk has bound from `wasm` by its parts.
fn split_page(wasm: &Path, site: &Path) -> Result<()> {
    let files = files_in(site).with_context(|| format!("reading {}", site.display()))?;
    let names: Vec<_> = files.iter().filter_map(|file| file.file_name()?.to_str()?.strip_suffix("_bg.wasm")).collect();
    let [name] = names[..] else { bail!("{} must hold exactly one NAME_bg.wasm", site.display()) };
    split::split(wasm, name, site)
}

fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| OsString::from("cargo")));
    cargo.stderr(Stdio::inherit());
    cargo
}

/// The folder of the `parquet-inspector` package that this project uses, and the project's target folder.
fn locate() -> Result<(PathBuf, PathBuf)> {
    let output =
        cargo().args(["metadata", "--format-version=1", "--all-features"]).output().context("running cargo")?;
    ensure!(output.status.success(), "run this in a Cargo project that depends on leptos-parquet-inspector");
    let metadata: Value = serde_json::from_slice(&output.stdout)?;
    let package =
        metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == "parquet-inspector");
    let folder = package.and_then(|package| Path::new(package["manifest_path"].as_str()?).parent());
    let folder = folder.context("this project does not depend on leptos-parquet-inspector")?;
    Ok((folder.to_owned(), metadata["target_directory"].as_str().context("cargo named no target folder")?.into()))
}

fn compile(source: &Path, build: &Path, profile: &str) -> Result<()> {
    let for_worker = |verb| {
        let mut command = cargo();
        command.args([verb, "--locked", "--package=parquet-inspector", "--profile", profile, "--target", TARGET]);
        command.arg("--manifest-path").arg(source.join("Cargo.toml")).arg("--target-dir").arg(build);
        command
    };
    // Cargo takes downloaded sources never to change, and would keep the build of another commit.
    let (stamp, name) = (build.join("source"), source.as_os_str().as_encoded_bytes());
    if build.exists() && fs::read(&stamp).ok().as_deref() != Some(name) {
        ensure!(for_worker("clean").status()?.success(), "the last build could not be removed");
    }
    let mut command = for_worker("build");
    command.args(["--bins", "--features=worker"]);
    // These replace the host's own flags. Panic messages then name no folder of the machine that built them.
    let home = env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cargo")))
        .unwrap_or_default();
    let remap = format!("--remap-path-prefix={}=", home.display());
    let flags = ["-Ctarget-feature=+simd128", "-Clink-arg=--emit-relocs", &remap].join("\x1f");
    let status = command.env("CARGO_ENCODED_RUSTFLAGS", flags).status()?;
    ensure!(status.success(), "the worker did not build; is the target there (rustup target add {TARGET})?");
    Ok(fs::write(stamp, name)?)
}

/// Copies a folder's files and folders.
fn copy_changed(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    files_in(from)?.iter().try_for_each(|file| {
        let copy = to.join(file.file_name().unwrap_or_default());
        if file.is_dir() { copy_changed(file, &copy) } else { write_changed(&copy, &fs::read(file)?) }
    })
}

/// In order of name.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}

/// Leaves an equal file alone, so that a watcher of the folder does not rebuild.
fn write_changed(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == bytes) { Ok(()) } else { fs::write(path, bytes) }
}
