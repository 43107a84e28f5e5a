//! The GPUs, and what has run on them.

use jni::objects::JString;
use nd4rs_cuda::{blas, gpu, gpus, solver};

use crate::boundary::{natives, size, with_env};

natives! {
    /// Makes the GPUs the devices. Returns what is missing for that, or else an empty string.
    fn attachGpus(env) -> JString<'local> {
        let missing = nd4rs_cuda::attach().err().map(|error| error.to_string());
        with_env(env, |env| env.new_string(missing.unwrap_or_default()))
    }

    /// Sets whether a GPU may use TF32 and cuDNN.
    fn setGpuAllows(_, tf32: bool, cudnn: bool) -> () {
        nd4rs_cuda::allow_tf32(tf32);
        nd4rs_cuda::dnn::allow(cudnn);
        Ok(())
    }

    /// Says which GPUs could be attached, or else what is missing, and attaches none.
    fn surveyGpus(env) -> JString<'local> {
        let finding = match nd4rs_cuda::usable_gpus() {
            Ok(found) => {
                let names: Vec<&str> = found.iter().map(|gpu| gpu.name.as_str()).collect();
                format!("{} could be used", names.join(", "))
            }
            Err(missing) => missing.to_string(),
        };
        with_env(env, |env| env.new_string(finding))
    }

    /// Returns the number of GPUs that are attached.
    fn gpuCount(_) -> i32 {
        Ok(gpus().len() as i32)
    }

    /// Returns a GPU's model.
    fn gpuName(env, id: i32) -> JString<'local> {
        let name = &gpu(size(id)?)?.name;
        with_env(env, |env| env.new_string(name))
    }

    /// Returns a GPU's major compute capability, or else its minor.
    fn gpuGeneration(_, id: i32, major: bool) -> i32 {
        gpu(size(id)?).map(|gpu| if major { gpu.generation.0 } else { gpu.generation.1 })
    }

    /// Returns a GPU's free bytes, or else all that it has.
    fn gpuMemory(_, id: i32, free: bool) -> i64 {
        gpu(size(id)?)?.memory().map(|bytes| if free { bytes.0 } else { bytes.1 } as i64)
    }

    /// Returns the bytes that arrays hold on a GPU.
    fn gpuBytesInUse(_, id: i32) -> i64 {
        Ok(gpu(size(id)?)?.bytes_in_use() as i64)
    }

    /// Waits for all that this thread has queued on a GPU.
    fn gpuSynchronize(_, id: i32) -> () {
        gpu(size(id)?)?.synchronize()
    }

    /// Returns this thread's CUstream on a GPU, whose context becomes the current one.
    fn gpuStream(_, id: i32) -> i64 {
        Ok(gpu(size(id)?)?.raw_stream()? as i64)
    }

    /// Returns the cuBLAS handle that queues on gpuStream.
    fn gpuBlasHandle(_, id: i32) -> i64 {
        Ok(blas::raw_handle(gpu(size(id)?)?)? as i64)
    }

    /// Returns the cuSOLVER handle that queues on gpuStream.
    fn gpuSolverHandle(_, id: i32) -> i64 {
        Ok(solver::raw_handle(gpu(size(id)?)?)? as i64)
    }

    /// Returns one of six counts over all GPUs: uploads, their bytes, downloads, their bytes,
    /// kernel launches, and waits.
    fn gpuTraffic(_, which: i32) -> i64 {
        Ok(nd4rs_cuda::traffic()[size(which)?] as i64)
    }

    /// Returns the number of calls of the op with this id that were for a GPU and ran on the CPU.
    fn fallbacksOf(_, op: i32) -> i64 {
        Ok(nd4rs_ops::census::fallbacks(size(op)?) as i64)
    }
}
