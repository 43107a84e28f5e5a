//! Keeps the library mapped after the JVM unloads it. Threads that have run an op hold destructors
//! of its thread-local values, and call them when they end.

fn main() {
    if matches!(std::env::var("CARGO_CFG_TARGET_OS").as_deref(), Ok("linux" | "android")) {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
