//! Forwards the `log` crate to SLF4J or, with the feature `logcat`, to Android's log.

use jni::objects::{JClass, JValue};
use jni::refs::Global;
use jni::{Env, JavaVM, jni_sig, jni_str};
use log::{LevelFilter, Log, Metadata, Record};

struct Slf4j {
    vm: JavaVM,
    /// Found at start-up, because a thread that Rust started cannot see the application's class
    /// loader.
    receiver: Global<JClass<'static>>,
}

impl Log for Slf4j {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= log::max_level() && metadata.target().starts_with("nd4rs")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        // A failure to log has nowhere to be reported.
        let _ = self.vm.attach_current_thread_for_scope(|env| {
            let message = env.new_string(record.args().to_string())?;
            let arguments = [JValue::Int(record.level() as i32), JValue::Object(&message)];
            env.call_static_method(
                &self.receiver,
                jni_str!("log"),
                jni_sig!("(ILjava/lang/String;)V"),
                &arguments,
            )
            .map(drop)
        });
    }

    fn flush(&self) {}
}

/// `level` counts from 0 for nothing to 5 for trace.
pub fn install(env: &mut Env, level: usize) -> jni::errors::Result<()> {
    // The first logger to be set stays.
    #[cfg(all(target_os = "android", feature = "logcat"))]
    android_logger::init_once(android_logger::Config::default().with_tag("nd4rs"));
    let receiver = env.find_class(jni_str!("io/nd4rs/internal/jni/RustLog"))?;
    let logger = Slf4j { vm: env.get_java_vm()?, receiver: env.new_global_ref(receiver)? };
    let _ = log::set_logger(Box::leak(Box::new(logger)));
    // A panic reaches Java as an exception. Where it happened goes to the log instead of to
    // standard error.
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    log::set_max_level(LevelFilter::iter().nth(level).unwrap_or(LevelFilter::Trace));
    Ok(())
}
