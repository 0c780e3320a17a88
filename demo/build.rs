//! The release page is stripped of names, but wasm-bindgen still needs to know its target features.

fn main() {
    if std::env::var("TARGET").is_ok_and(|target| target.starts_with("wasm32")) {
        println!("cargo::rustc-link-arg=--keep-section=target_features");
    }
}
