fn main() {
    let boards = concat!(env!("CARGO_MANIFEST_DIR"), "/../boards");
    println!("cargo::rerun-if-changed={boards}");
    println!("cargo::rustc-link-search={boards}");
    println!("cargo::rustc-link-arg=-T{boards}/cortex-m/memory.ld");
}
