//! The calls that run Java code, made on the bare JNI table.
//!
//! Any of them can meet a `StackOverflowError`. The `jni` crate classifies an exception by looking
//! classes up, which then fails in the same way, and recurses until the process dies. Here the
//! exception just stays pending, and so reaches the caller as what it is.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, PoisonError};

use jni::EnvUnowned;
use jni::strings::JNIString;
use jni::sys::{self, jmethodID, jobject, jvalue};
use nd4rs_core::{Error, ErrorKind, Result};

/// Calls a function of the table behind a `JNIEnv` or a `JavaVM`.
macro_rules! call {
    ($table:expr, $function:ident $(, $argument:expr)*) => {
        ((**$table).v1_4.$function)($table $(, $argument)*)
    };
}

static VM: AtomicPtr<sys::JavaVM> = AtomicPtr::new(null_mut());

/// # Safety
/// This is the process's JVM.
pub unsafe fn remember(vm: *mut sys::JavaVM) {
    VM.store(vm, Release);
}

/// This thread's way into the JVM. Each method needs no exception to be pending, but for
/// [`Self::throw`] and those that ask.
#[derive(Clone, Copy)]
pub struct Jvm<'thread>(*mut sys::JNIEnv, PhantomData<&'thread ()>);

impl<'thread> Jvm<'thread> {
    pub fn of(env: &'thread EnvUnowned) -> Self {
        Self(env.as_raw(), PhantomData)
    }

    /// Runs an action on any thread, which is attached under this name meanwhile if it has to be.
    /// Returns nothing if the JVM refuses, or if this thread is already throwing.
    pub fn enter<T>(name: &CStr, action: impl FnOnce(Jvm) -> T) -> Option<T> {
        let vm = Some(VM.load(Acquire)).filter(|vm| !vm.is_null())?;
        let (mut env, version) = (null_mut(), sys::JNI_VERSION_1_6);
        let mut thread =
            sys::JavaVMAttachArgs { version, name: name.as_ptr().cast_mut(), group: null_mut() };
        // SAFETY: `vm` is the JVM, and `env` is used only on this thread while it is attached.
        unsafe {
            let was_attached = call!(vm, GetEnv, &mut env, version) == sys::JNI_OK;
            let mut attach =
                || call!(vm, AttachCurrentThreadAsDaemon, &mut env, (&raw mut thread).cast());
            if !was_attached && attach() != sys::JNI_OK {
                return None;
            }
            let jvm = Jvm(env.cast(), PhantomData);
            let outcome = (!jvm.is_throwing()).then(|| action(jvm));
            if !was_attached {
                call!(vm, DetachCurrentThread);
            }
            outcome
        }
    }

    pub fn env(self) -> EnvUnowned<'thread> {
        // SAFETY: the type's invariant.
        unsafe { EnvUnowned::from_raw(self.0) }
    }

    pub fn is_throwing(self) -> bool {
        // SAFETY: the type's invariant: the pointer is this thread's `JNIEnv`.
        unsafe { call!(self.0, ExceptionCheck) }
    }

    /// For an exception that has no caller to go to.
    pub fn drop_exception(self) {
        // SAFETY: the type's invariant.
        unsafe { call!(self.0, ExceptionClear) }
    }

    /// Java never sees the error, since its own exception comes first.
    fn unless_throwing<T>(self, value: T) -> Result<T> {
        if self.is_throwing() {
            return Err(Error::new(ErrorKind::Internal, "a call into Java failed"));
        }
        Ok(value)
    }

    /// Afterwards an exception is pending. One that was pending already is the true cause, and stays.
    pub fn throw(self, class: &CStr, message: &str) {
        if self.is_throwing() {
            return;
        }
        // SAFETY: the type's invariant. Both strings end with a zero, and the class is a `Throwable`.
        unsafe {
            let class = call!(self.0, FindClass, class.as_ptr());
            if !self.is_throwing() {
                call!(self.0, ThrowNew, class, JNIString::new(message).as_ptr());
            }
        }
    }

    pub fn new_string(self, text: &str) -> Result<jobject> {
        // SAFETY: the type's invariant, and the string is modified UTF-8 that ends with a zero.
        self.unless_throwing(unsafe { call!(self.0, NewStringUTF, JNIString::new(text).as_ptr()) })
    }

    /// # Safety
    /// Java touches only the parts of the range that are mapped.
    pub unsafe fn direct_buffer(self, address: *mut c_void, bytes: i64) -> Result<jobject> {
        // SAFETY: the type's invariant, and the caller's guarantee.
        self.unless_throwing(unsafe { call!(self.0, NewDirectByteBuffer, address, bytes) })
    }

    /// # Safety
    /// `local` is a local reference that is not used again.
    pub unsafe fn delete(self, local: jobject) {
        // SAFETY: the type's invariant, and the caller's guarantee.
        unsafe { call!(self.0, DeleteLocalRef, local) }
    }

    /// Finds a method of one of the JDK's classes. Those are never unloaded, so it stays valid.
    pub fn jdk_method(self, class: &CStr, name: &CStr, signature: &CStr) -> Result<Method> {
        // SAFETY: the type's invariant, and the strings end with a zero.
        unsafe {
            let class = self.unless_throwing(call!(self.0, FindClass, class.as_ptr()))?;
            let id = call!(self.0, GetMethodID, class, name.as_ptr(), signature.as_ptr());
            self.delete(class);
            self.unless_throwing(Method(id))
        }
    }

    /// Reads a static field of one of the JDK's classes, into a local reference.
    pub fn jdk_constant(self, class: &CStr, name: &CStr, signature: &CStr) -> Result<jobject> {
        // SAFETY: the type's invariant, and the strings end with a zero. A field that is found by the
        // signature of a class holds an object.
        unsafe {
            assert!(signature.to_bytes().starts_with(b"L"));
            let class = self.unless_throwing(call!(self.0, FindClass, class.as_ptr()))?;
            let field = call!(self.0, GetStaticFieldID, class, name.as_ptr(), signature.as_ptr());
            Ok(call!(self.0, GetStaticObjectField, class, self.unless_throwing(field)?))
        }
    }

    /// The method of an `ObjIntConsumer`.
    pub fn accept_object_and_int(self) -> Result<Method> {
        self.jdk_method(c"java/util/function/ObjIntConsumer", c"accept", c"(Ljava/lang/Object;I)V")
    }

    /// # Safety
    /// The object has the method, which takes these arguments and returns a `T`.
    pub unsafe fn call<T: Returned>(
        self,
        object: jobject,
        method: Method,
        arguments: &[jvalue],
    ) -> Result<T> {
        // SAFETY: the type's invariant, and the caller's guarantee.
        self.unless_throwing(unsafe { T::call(self.0, object, method.0, arguments.as_ptr()) })
    }
}

#[derive(Clone, Copy)]
pub struct Method(jmethodID);

// SAFETY: a method's id is valid on any thread.
unsafe impl Send for Method {}
// SAFETY: as for `Send`.
unsafe impl Sync for Method {}

/// What a Java method can return.
pub trait Returned {
    /// # Safety
    /// As for [`Jvm::call`].
    unsafe fn call(env: *mut sys::JNIEnv, on: jobject, id: jmethodID, with: *const jvalue) -> Self;
}

macro_rules! returned {
    ($($kind:ty: $function:ident),+) => {$(
        impl Returned for $kind {
            unsafe fn call(
                env: *mut sys::JNIEnv, on: jobject, id: jmethodID, with: *const jvalue,
            ) -> Self {
                // SAFETY: the caller's guarantee.
                unsafe { call!(env, $function, on, id, with) }
            }
        }
    )+};
}

returned!((): CallVoidMethodA, bool: CallBooleanMethodA, i64: CallLongMethodA);
returned!(jobject: CallObjectMethodA);

/// A reference to a Java object that any thread may use.
pub struct Global {
    object: jobject,
    is_weak: bool,
}

// SAFETY: global references are valid on any thread.
unsafe impl Send for Global {}
// SAFETY: as for `Send`.
unsafe impl Sync for Global {}

impl Global {
    /// # Safety
    /// `object` is a live reference.
    pub unsafe fn strong(jvm: Jvm, object: jobject) -> Result<Self> {
        // SAFETY: the invariant of `Jvm`, and the caller's guarantee.
        let object = unsafe { call!(jvm.0, NewGlobalRef, object) };
        nd4rs_core::ensure!(!object.is_null(), "the JVM cannot make a global reference");
        Ok(Self { object, is_weak: false })
    }

    pub fn object(&self) -> jobject {
        self.object
    }
}

impl Drop for Global {
    fn drop(&mut self) {
        // SAFETY: the reference is of this kind, and nothing uses it any more.
        Jvm::enter(c"nd4rs", |jvm| unsafe {
            if self.is_weak {
                call!(jvm.0, DeleteWeakGlobalRef, self.object)
            } else {
                call!(jvm.0, DeleteGlobalRef, self.object)
            }
        });
    }
}

/// A method of an object of ours, for any thread to call. It holds the object weakly, or our class
/// loader could never go.
pub struct Callback(Mutex<Option<Arc<(Global, Method)>>>);

impl Callback {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// # Safety
    /// `receiver` is a live reference to an object that has the method.
    pub unsafe fn set(&self, jvm: Jvm, receiver: jobject, method: Method) -> Result<()> {
        // SAFETY: the invariant of `Jvm`, and the caller's guarantee.
        let object = jvm.unless_throwing(unsafe { call!(jvm.0, NewWeakGlobalRef, receiver) })?;
        let target = Arc::new((Global { object, is_weak: true }, method));
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(target);
        Ok(())
    }

    /// Returns nothing if there is no receiver, or if it throws, and then an exception is pending.
    ///
    /// # Safety
    /// The method takes these arguments, and returns a `T`.
    pub unsafe fn call<T: Returned>(&self, jvm: Jvm, arguments: &[jvalue]) -> Option<T> {
        let target = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()?;
        let (weak, method) = &*target;
        // SAFETY: the caller's guarantee. The local reference keeps the receiver for the call.
        unsafe {
            let receiver = Some(call!(jvm.0, NewLocalRef, weak.object)).filter(|o| !o.is_null())?;
            let outcome = jvm.call(receiver, *method, arguments);
            jvm.delete(receiver);
            outcome.ok()
        }
    }
}
