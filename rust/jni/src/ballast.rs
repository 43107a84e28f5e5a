//! Garbage that fills the JVM's young generation without touching it.
//!
//! Zeroing a young generation of gigabytes takes a large part of a second, and makes all of it
//! resident. The JDK has one method that allocates without zeroing, which it does not export, but
//! JNI may call. Nothing reads the arrays, so nothing depends on whether the JVM zeroes them.

use jni::objects::JObject;
use jni::sys::{jobject, jvalue};
use nd4rs_core::Result;

use crate::boundary::natives;
use crate::jvm::{Jvm, Method};

const UNSAFE: &std::ffi::CStr = c"jdk/internal/misc/Unsafe";

fn allocator(jvm: Jvm) -> Result<(jobject, Method)> {
    let signature = c"(Ljava/lang/Class;I)Ljava/lang/Object;";
    let method = jvm.jdk_method(UNSAFE, c"allocateUninitializedArray", signature)?;
    Ok((jvm.jdk_constant(UNSAFE, c"theUnsafe", c"Ljdk/internal/misc/Unsafe;")?, method))
}

natives! {
    /// Makes and drops arrays of a primitive class. Their elements are left untouched once HotSpot
    /// has compiled the method that does it. Returns false if this JVM has no such method.
    fn dropUntouchedArrays(env, elementClass: JObject<'local>, length: i32, count: i32) -> bool {
        let jvm = Jvm::of(env);
        let Ok((receiver, method)) = allocator(jvm) else {
            jvm.drop_exception();
            return Ok(false);
        };
        let arguments = [jvalue { l: elementClass.as_raw() }, jvalue { i: length }];
        for _ in 0..count {
            // SAFETY: the method takes a class and an int, and returns a new reference.
            unsafe { jvm.delete(jvm.call(receiver, method, &arguments)?) };
        }
        Ok(true)
    }
}
