//! Cuts a compiled program into its start and the parts that load later, and binds it to JavaScript.

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, anyhow};
use wasm_bindgen_cli_support::Bindgen;
use wasm_split_cli_support::{Options, transform};

/// Writes `NAME.js`, `NAME_bg.wasm`, and a folder with the rest.
///
/// Parts of two builds must never meet, whatever a cache holds. So the folder is named after the build, and so is
/// a module that `NAME_bg.wasm` imports.
pub fn split(wasm: &Path, name: &str, output: &Path) -> Result<()> {
    let input = fs::read(wasm).with_context(|| format!("reading {}", wasm.display()))?;
    let mut hasher = DefaultHasher::new();
    hasher.write(&input);
    let build = format!("{name}-{:016x}", hasher.finish());
    let (parts, entry) = (output.join(&build), output.join(format!("{name}.js")));
    let bindings = format!("'./{build}/{name}.js'");
    let entry_text = format!("export * from {bindings}\nexport {{ default }} from {bindings}\n");
    if fs::read_to_string(&entry).is_ok_and(|text| text == entry_text) {
        return Ok(());
    }
    remove_parts(name, output, |_| true)?;

    let main = wasm.with_extension("main.wasm");
    let [link_module, main_module] = [&build, name].map(|module| format!("./{module}.js"));
    let mut options = Options::new(&input);
    options.output_dir = &parts;
    options.main_out_path = &main;
    options.link_name = &link_module;
    options.main_module = &main_module;
    for part in transform(options).map_err(|error| anyhow!(error))?.split_modules {
        shrink(&part)?;
    }
    bind(&main, name, &parts)?;
    let start = format!("{name}_bg.wasm");
    fs::rename(parts.join(&start), output.join(&start))?;
    Ok(fs::write(entry, entry_text)?)
}

/// Removes those folders of parts whose names `is_old` picks.
pub fn remove_parts(name: &str, output: &Path, is_old: impl Fn(&str) -> bool) -> io::Result<()> {
    fs::create_dir_all(output)?;
    for entry in fs::read_dir(output)? {
        let folder = entry?.file_name().to_string_lossy().into_owned();
        let build = folder.strip_prefix(name).and_then(|rest| rest.strip_prefix('-'));
        let is_of_parts = build.is_some_and(|build| build.len() == 16 && u64::from_str_radix(build, 16).is_ok());
        if is_of_parts && is_old(&folder) {
            fs::remove_dir_all(output.join(folder))?;
        }
    }
    Ok(())
}

/// Writing it again drops the names, and the padding that the linker leaves in each index.
fn shrink(wasm: &Path) -> Result<()> {
    let mut config = walrus::ModuleConfig::new();
    config.generate_name_section(false).generate_producers_section(false);
    config.parse_file(wasm)?.emit_wasm_file(wasm)
}

fn bind(wasm: &Path, name: &str, folder: &Path) -> Result<()> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name(name).web(true)?.typescript(false);
    bindgen.keep_lld_exports(true).remove_name_section(true).remove_producers_section(true);
    bindgen
        .generate(folder)
        .context("install this tool again with --locked, from the version of the library that the project uses")
}
