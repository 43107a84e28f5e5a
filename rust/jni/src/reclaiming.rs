//! The thread that frees what the JVM has collected and ages the pool, and the way to ask the JVM
//! for room.
//!
//! The thread is Rust's because a Java thread that runs our code would keep our class loader alive.
//! Between two references it holds only the JDK's queue.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use jni::EnvUnowned;
use jni::exceptions::JOutOfMemoryError;
use jni::objects::JObject;
use jni::refs::{LoaderContext, Reference};
use jni::sys::{jobject, jvalue};
use nd4rs_core::memory::{self, AGING_PERIOD};
use nd4rs_core::{Error, ErrorKind, Result};

use crate::boundary::{natives, with_env};
use crate::jvm::{Callback, Global, Jvm, Method};

/// A `LongPredicate`.
static ROOM_MAKER: Callback = Callback::new();

static THREAD: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);
static IS_STOPPING: AtomicBool = AtomicBool::new(false);

/// A `ReferenceQueue` whose references are `Runnable`.
struct Queue {
    queue: Global,
    remove: Method,
    run: Method,
}

impl Queue {
    /// Waits up to the deadline for a reference, and runs it.
    fn run_next(&self, jvm: Jvm, deadline: Instant) -> Result<()> {
        // A timeout of zero would mean none.
        let millis = deadline.saturating_duration_since(Instant::now()).as_millis() as i64 + 1;
        // SAFETY: the type's invariant, and the reference is not used after its deletion.
        unsafe {
            let next: jobject =
                jvm.call(self.queue.object(), self.remove, &[jvalue { j: millis }])?;
            if next.is_null() {
                return Ok(());
            }
            let outcome = jvm.call(next, self.run, &[]);
            jvm.delete(next);
            outcome
        }
    }

    fn serve(&self, jvm: Jvm) {
        while !IS_STOPPING.load(Relaxed) {
            let deadline = Instant::now() + AGING_PERIOD;
            while Instant::now() < deadline {
                if self.run_next(jvm, deadline).is_err() {
                    // An interrupt or a full heap must not end the only thread that does this.
                    jvm.drop_exception();
                }
            }
            memory::age_pool();
        }
    }
}

fn make_room(bytes: usize) -> bool {
    let ask = |jvm: Jvm| {
        // SAFETY: the receiver is a `LongPredicate`.
        let answer =
            unsafe { ROOM_MAKER.call(jvm, &[jvalue { j: bytes.try_into().unwrap_or(i64::MAX) }]) };
        // The refusal that follows says more.
        jvm.drop_exception();
        answer
    };
    Jvm::enter(c"nd4rs", ask).flatten().unwrap_or(false)
}

/// The `jni` crate looks this class up when it first meets a full heap. Near the end of a stack that
/// would kill the process, as [`crate::jvm`] explains, so it is done here on a fresh one.
fn look_up_heap_error(mut env: EnvUnowned) {
    _ = with_env(&mut env, |env| {
        JOutOfMemoryError::lookup_class(env, &LoaderContext::None).map(drop)
    });
}

/// Ends the thread, and waits for it.
pub fn stop() {
    IS_STOPPING.store(true, Relaxed);
    if let Some(thread) = THREAD.lock().unwrap_or_else(PoisonError::into_inner).take() {
        _ = thread.join();
    }
    IS_STOPPING.store(false, Relaxed);
}

natives! {
    /// Starts the thread that runs each reference of a ReferenceQueue, all of which are Runnable.
    fn startReclaiming(env, queue: JObject<'local>) -> () {
        let jvm = Jvm::of(env);
        let (class, signature) = (c"java/lang/ref/ReferenceQueue", c"(J)Ljava/lang/ref/Reference;");
        let queue = Queue {
            // SAFETY: an argument is a live reference.
            queue: unsafe { Global::strong(jvm, queue.as_raw()) }?,
            remove: jvm.jdk_method(class, c"remove", signature)?,
            run: jvm.jdk_method(c"java/lang/Runnable", c"run", c"()V")?,
        };
        let serve = move |jvm: Jvm| {
            look_up_heap_error(jvm.env());
            queue.serve(jvm);
        };
        let thread = thread::Builder::new()
            .name("nd4rs-reclaimer".to_owned())
            .spawn(|| _ = Jvm::enter(c"nd4rs-reclaimer", serve))
            .map_err(|cause| {
                Error::new(ErrorKind::OutOfMemory, format_args!("cannot start a thread: {cause}"))
            })?;
        *THREAD.lock().unwrap_or_else(PoisonError::into_inner) = Some(thread);
        Ok(())
    }

    /// Names the LongPredicate that is asked to make room for so many bytes before they are refused.
    /// It is held weakly, and called on any thread, in the middle of any native method.
    fn setRoomMaker(env, maker: JObject<'local>) -> () {
        let jvm = Jvm::of(env);
        let test = jvm.jdk_method(c"java/util/function/LongPredicate", c"test", c"(J)Z")?;
        // SAFETY: this method's contract.
        unsafe { ROOM_MAKER.set(jvm, maker.as_raw(), test) }?;
        memory::set_room_maker(make_room);
        Ok(())
    }
}
