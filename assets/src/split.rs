//! Cuts the compiled worker into the part for a first preview and those that load later, and binds it to JavaScript.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

/// Writes `worker.js`, `worker_bg.wasm`, and a folder with the rest.
///
/// Parts of two builds must never meet, whatever a cache holds. So the folder is named after the build, and so is
/// a module that `worker_bg.wasm` imports.
pub fn split(wasm: &Path, output: &Path) -> Result<()> {
    let input = fs::read(wasm)?;
    let mut hasher = DefaultHasher::new();
    hasher.write(&input);
    let name = format!("worker-{:016x}", hasher.finish());
    let (parts, entry) = (output.join(&name), output.join("worker.js"));
    if parts.exists() && entry.exists() {
        return Ok(());
    }
    empty(output)?;

    let (main, link) = (wasm.with_extension("main.wasm"), format!("./{name}.js"));
    let mut options = Options::new(&input);
    options.output_dir = &parts;
    options.main_out_path = &main;
    options.link_name = &link;
    options.main_module = "./worker.js";
    for part in transform(options).map_err(|error| anyhow!(error))?.split_modules {
        shrink(&part)?;
    }
    bind(&main, &parts)?;
    fs::rename(parts.join("worker_bg.wasm"), output.join("worker_bg.wasm"))?;
    let bindings = format!("'./{name}/worker.js'");
    Ok(fs::write(entry, format!("export * from {bindings}\nexport {{ default }} from {bindings}\n"))?)
}

fn empty(folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)
}

/// Writing it again drops the names, and the padding that the linker leaves in each index.
fn shrink(wasm: &Path) -> Result<()> {
    let mut config = walrus::ModuleConfig::new();
    config.generate_name_section(false).generate_producers_section(false);
    config.parse_file(wasm)?.emit_wasm_file(wasm)
}

fn bind(wasm: &Path, folder: &Path) -> Result<()> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name("worker").web(true)?.typescript(false);
    bindgen.keep_lld_exports(true).remove_name_section(true).remove_producers_section(true);
    bindgen
        .generate(folder)
        .context("install this tool again with --locked, from the version of the library that the project uses")
}
