//! What happens when the JVM loads this library, and when its class loader has been collected.
//!
//! The library may outlast that, and be loaded again with its statics as they were left.

use std::ffi::c_void;

use jni::sys::{JNI_VERSION_1_6, JavaVM, jint};
use nd4rs_core::{memory, shape_cache};

use crate::{handle, jvm, reclaiming};

#[unsafe(no_mangle)]
unsafe extern "system" fn JNI_OnLoad(vm: *mut JavaVM, _: *mut c_void) -> jint {
    // SAFETY: the JVM passes itself.
    unsafe { jvm::remember(vm) };
    JNI_VERSION_1_6
}

/// The phantom references went with the class loader, so nothing else will free what they watched.
#[unsafe(no_mangle)]
unsafe extern "system" fn JNI_OnUnload(_: *mut JavaVM, _: *mut c_void) {
    _ = std::panic::catch_unwind(|| {
        reclaiming::stop();
        nd4rs_host::parallel::stop_helpers();
        nd4rs_ops_sparse::handles::release_all();
        // SAFETY: no class of ours is left to use or release a handle.
        unsafe {
            handle::free_all();
            shape_cache::release_all();
        }
        memory::trim_pool();
        nd4rs_cuda::gpus().iter().for_each(|gpu| _ = gpu.trim());
    });
}
