//! Splitting the page takes the linker's relocations.

fn main() {
    if cfg!(feature = "split") && std::env::var("TARGET").is_ok_and(|target| target.starts_with("wasm32")) {
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
}
