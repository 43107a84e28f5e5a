//! Models from ONNX files.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use jni::objects::{JByteArray, JLongArray, JString};
use nd4rs_core::{Order, Output, Result, View, invalid};
use nd4rs_dispatch::Context;
use nd4rs_formats::Bytes;
use nd4rs_graph::{Model, Originals, Port, Side, cpu_fallbacks};
use nd4rs_onnx::Contents;

use crate::boundary::{natives, size, with_env};
use crate::devices::context;
use crate::files::loaded::{Loaded, Named};
use crate::files::reading::reading;
use crate::files::string;
use crate::handle::{Handle, Released, into_handle};
use crate::held::Held;

/// A model, and what it takes to give the file's graph back.
struct Imported {
    model: Model,
    outline: Vec<u8>,
    originals: Originals,
}

impl Imported {
    fn new(Contents { graph, outline }: Contents) -> Result<Self> {
        Originals::with_model(graph).map(|(originals, model)| Self { model, outline, originals })
    }
}

impl std::ops::Deref for Imported {
    type Target = Model;

    fn deref(&self) -> &Model {
        &self.model
    }
}

/// Each run holds the model too, so one that is under way outlasts a close.
struct Closable(Mutex<Option<Arc<Imported>>>);

impl Closable {
    fn handle_of(model: Imported) -> i64 {
        into_handle(Self(Mutex::new(Some(Arc::new(model)))))
    }

    fn model(&self) -> Result<Arc<Imported>> {
        let model = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        model.ok_or_else(|| invalid!("The model is closed"))
    }
}

fn ports(model: &Model, are_outputs: bool) -> &[Port] {
    if are_outputs { model.outputs() } else { model.inputs() }
}

fn run_on_host(model: &Model, cx: &Context, held: &[Held]) -> Result<i64> {
    let inputs: Vec<View> = held.iter().map(Held::numbers).collect::<Result<_>>()?;
    let outputs = model.outputs().iter().zip(model.run(cx, &inputs)?);
    Named::handle_of(outputs.map(|(port, output)| {
        Ok((port.name.clone(), Loaded::copy_of(output.view(), Order::RowMajor)?))
    }))
}

/// Inputs move only when a kernel needs them, and outputs stay where they were made.
fn run_on_gpu(model: &Model, cx: &Context, held: &[Held]) -> Result<i64> {
    let placed: Vec<_> = held.iter().map(Held::numbers_with_residence).collect::<Result<_>>()?;
    let inputs: Vec<View> = placed.iter().map(|(view, home)| view.residing(home)).collect();
    let outputs = model.outputs().iter().zip(model.run(cx, &inputs)?);
    let named: Vec<_> = outputs
        .map(|(port, output)| {
            let fill = |target: Output| Model::deliver(&output, target);
            Ok((port.name.clone(), Loaded::placed_like(output.view(), fill)?))
        })
        .collect();
    placed.iter().try_for_each(|(_, home)| home.settle())?;
    Named::handle_of(named.into_iter())
}

natives! {
    /// Loads an ONNX file. Returns a handle to a model, which must go back through modelRelease.
    fn modelReadFile(env, path: JString<'local>) -> i64 {
        let load = |path: &str| Imported::new(nd4rs_onnx::read_file(Path::new(path))?);
        reading(&string(env, &path)?, load).map(Closable::handle_of)
    }

    /// As modelReadFile, for the bytes of a file.
    fn modelReadBytes(env, file: JByteArray<'local>) -> i64 {
        let mut bytes = Bytes::new(with_env(env, |env| file.len(env))?)?;
        // SAFETY: the two types of byte differ only in how they are read.
        let signed = unsafe { std::slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), bytes.len()) };
        with_env(env, |env| file.get_region(env, 0, signed))?;
        let load = |_: &str| Imported::new(nd4rs_onnx::read_bytes(&bytes)?);
        reading("an ONNX file in memory", load).map(Closable::handle_of)
    }

    /// Returns the number of a model's outputs, or else of its inputs.
    fn modelPortCount(_, model: Handle<'local, Closable>, isOutput: bool) -> i32 {
        Ok(ports(&model.model()?.model, isOutput).len() as i32)
    }

    /// Returns the name of one of those, and after a zero character its type and shape in words.
    fn modelPortText(env, model: Handle<'local, Closable>, isOutput: bool, index: i32) -> JString<'local> {
        let model = model.model()?;
        let port = &ports(&model, isOutput)[size(index)?];
        with_env(env, |env| env.new_string(format!("{}\0{}", port.name, port.to_string().replace('\0', ""))))
    }

    /// Returns its type, its rank and its sides. Each is -1 if the model does not fix it.
    fn modelPortForm(env, model: Handle<'local, Closable>, isOutput: bool, index: i32) -> JLongArray<'local> {
        let model = model.model()?;
        let Port { dtype, shape, .. } = &ports(&model, isOutput)[size(index)?];
        let mut words = vec![dtype.map_or(-1, |it| it.code()), shape.as_ref().map_or(-1, |it| it.len() as i64)];
        words.extend(shape.iter().flatten().map(|side| match side {
            Side::Fixed(size) => *size as i64,
            Side::Named(_) => -1,
        }));
        with_env(env, |env| {
            let form = JLongArray::new(env, words.len())?;
            form.set_region(env, 0, &words).map(|()| form)
        })
    }

    /// Returns the outline of a model's file, which rust/onnx/src/outline.rs describes.
    fn modelOutline(env, model: Handle<'local, Closable>) -> JByteArray<'local> {
        let model = model.model()?;
        with_env(env, |env| env.byte_array_from_slice(&model.outline))
    }

    /// Returns a handle to one named array, which must go back through namedClose: a copy of the
    /// constant that has this id in the outline.
    fn modelConstant(_, model: Handle<'local, Closable>, id: i32) -> i64 {
        let (model, cx) = (model.model()?, Context::default());
        let constant = model.originals.get(&model, &cx, size(id)?)?;
        let copy = Loaded::copy_of(constant.view(), Order::RowMajor)?;
        Named::handle_of(std::iter::once(Ok((String::new(), copy))))
    }

    /// Runs a model, on the GPU with this id if there are any. Its inputs are in order, as for
    /// npzWrite. Returns a handle to named arrays, which must go back through namedClose.
    fn modelRun(env, model: Handle<'local, Closable>, id: i32, inputs: JLongArray<'local>) -> i64 {
        // SAFETY: this method's contract.
        let held = unsafe { Held::all(env, &inputs) }?;
        let (model, cx) = (model.model()?, context(id.into())?);
        if cx.is_on_gpu() { run_on_gpu(&model, &cx, &held) } else { run_on_host(&model, &cx, &held) }
    }

    /// Returns a line for each operator that was for a GPU and ran on the CPU: its name, a space,
    /// and how often.
    fn modelFallbacks(env) -> JString<'local> {
        let lines = cpu_fallbacks().into_iter().map(|(name, count)| format!("{name} {count}\n"));
        with_env(env, |env| env.new_string(lines.collect::<String>()))
    }

    /// Frees a model's memory, once the runs that are under way have ended.
    fn modelClose(_, model: Handle<'local, Closable>) -> () {
        *model.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
        Ok(())
    }

    /// Frees a model's handle.
    fn modelRelease(_, model: Released<Closable>) -> () {
        model.free();
        Ok(())
    }
}
