//! Forwards the `log` crate to SLF4J or, with the feature `logcat`, to Android's log.

use jni::sys::{jobject, jvalue};
use log::{LevelFilter, Log, Metadata, Record};
use nd4rs_core::Result;

use crate::jvm::{Callback, Jvm};

/// An `ObjIntConsumer`, which takes a message and its level.
static RECEIVER: Callback = Callback::new();

struct Slf4j;

impl Log for Slf4j {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= log::max_level() && metadata.target().starts_with("nd4rs")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        Jvm::enter(c"nd4rs", |jvm| {
            if let Ok(message) = jvm.new_string(&record.args().to_string()) {
                let arguments = [jvalue { l: message }, jvalue { i: record.level() as i32 }];
                // SAFETY: the receiver takes these, and the message is not used again.
                unsafe {
                    RECEIVER.call::<()>(jvm, &arguments);
                    jvm.delete(message);
                }
            }
            // A failure to log has nowhere to be reported.
            jvm.drop_exception();
        });
    }

    fn flush(&self) {}
}

/// `level` counts from 0 for nothing to 5 for trace.
///
/// # Safety
/// `receiver` is a live `ObjIntConsumer<String>`.
pub unsafe fn install(jvm: Jvm, receiver: jobject, level: usize) -> Result<()> {
    // The first logger to be set stays.
    #[cfg(all(target_os = "android", feature = "logcat"))]
    android_logger::init_once(android_logger::Config::default().with_tag("nd4rs"));
    // SAFETY: the caller's guarantee.
    unsafe { RECEIVER.set(jvm, receiver, jvm.accept_object_and_int()?) }?;
    let _ = log::set_logger(&Slf4j);
    // A panic reaches Java as an exception. Where it happened goes to the log instead of to
    // standard error.
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    log::set_max_level(LevelFilter::iter().nth(level).unwrap_or(LevelFilter::Trace));
    Ok(())
}
