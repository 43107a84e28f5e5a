//! Tells the linker what each system needs.

fn main() {
    let argument = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        // Keeps the library mapped after the JVM unloads it. Threads that have run an op hold
        // destructors of its thread-local values, and call them when they end.
        Ok("linux" | "android") => Some("-z,nodelete"),
        // The default is the path at which it was built.
        Ok("macos") => Some("-install_name,@rpath/libnd4rs.dylib"),
        _ => None,
    };
    if let Some(argument) = argument {
        println!("cargo::rustc-link-arg-cdylib=-Wl,{argument}");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
