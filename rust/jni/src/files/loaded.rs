//! New arrays on their way to Java. Each is described by a storage, a type's code, an order ('c' or
//! 'f'), and the sides.

use jni::EnvUnowned;
use jni::objects::{JLongArray, JString};
use nd4rs_core::memory::{Contents, Intent, Residence, Storage};
use nd4rs_core::{Dims, Layout, Order, Output, Result, View, invalid};
use nd4rs_formats::Bytes;
use nd4rs_host::Host;

use crate::boundary::{natives, size, with_env};
use crate::handle::{Handle, HandleMut, Released, into_handle};

pub struct Loaded {
    pub storage: Storage,
    pub code: i64,
    pub order: Order,
    pub shape: Dims,
}

impl Loaded {
    pub fn copy_of(array: View, order: Order) -> Result<Self> {
        let (dtype, layout) = (array.dtype(), Layout::dense(array.shape(), order)?);
        let storage = Bytes::new(layout.len() * dtype.width())?.into_storage();
        // SAFETY: the storage is new, aligned for any type, and as long as the dense layout.
        Host::default().copy(array, unsafe { Output::from_raw(storage.host(), dtype, &layout) });
        Ok(Self { storage, code: dtype.code(), order, shape: array.shape().into() })
    }

    /// A row-major array of the model's type and shape, which `fill` writes on any side.
    pub fn placed_like(model: View, fill: impl FnOnce(Output) -> Result<()>) -> Result<Self> {
        let (dtype, order) = (model.dtype(), Order::RowMajor);
        let layout = Layout::dense(model.shape(), order)?;
        let storage = Storage::allocate_blank(layout.len() * dtype.width(), Contents::Any)?;
        {
            let pin = storage.pin()?;
            // SAFETY: the output ends before the pin, and is written through its residence.
            let (output, bytes): (Output, _) = unsafe { pin.view(0, dtype, &layout) }?;
            fill(output.residing(&Residence::new(&storage, bytes, Intent::Overwrite)?))?;
        }
        Ok(Self { storage, code: dtype.code(), order, shape: model.shape().into() })
    }

    pub fn describe<'local>(self, env: &mut EnvUnowned<'local>) -> Result<JLongArray<'local>> {
        with_env(env, |env| {
            let description = JLongArray::new(env, 3 + self.shape.len())?;
            let order = if self.order == Order::RowMajor { b'c' } else { b'f' };
            let mut words = vec![into_handle(self.storage), self.code, order.into()];
            words.extend(self.shape.iter().map(|&side| side as i64));
            description.set_region(env, 0, &words).map(|()| description)
        })
    }
}

/// Makes a storage, and lends its bytes first.
pub fn filled(length: usize, fill: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<Storage> {
    let mut bytes = Bytes::new(length)?;
    fill(&mut bytes).map(|()| bytes.into_storage())
}

/// Arrays with names, which Java takes one by one.
pub struct Named(Vec<(String, Option<Loaded>)>);

impl Named {
    /// Returns a handle, which must go back through namedClose.
    pub fn handle_of(arrays: impl Iterator<Item = Result<(String, Loaded)>>) -> Result<i64> {
        let places = arrays.map(|named| named.map(|(name, array)| (name, Some(array))));
        Ok(into_handle(Self(places.collect::<Result<_>>()?)))
    }
}

natives! {
    /// Returns the number of named arrays.
    fn namedCount(_, arrays: Handle<'local, Named>) -> i32 {
        Ok(arrays.0.len() as i32)
    }

    /// Returns the name of one of them.
    fn namedName(env, arrays: Handle<'local, Named>, index: i32) -> JString<'local> {
        let name = &arrays.get().0[size(index)?].0;
        with_env(env, |env| env.new_string(name))
    }

    /// As npyReadFile, for one of them.
    fn namedTake(env, arrays: HandleMut<'local, Named>, index: i32) -> JLongArray<'local> {
        let array = arrays.get().0[size(index)?].1.take();
        array.ok_or_else(|| invalid!("that array has been taken"))?.describe(env)
    }

    /// Frees those that have not been taken.
    fn namedClose(_, arrays: Released<Named>) -> () {
        arrays.free();
        Ok(())
    }
}
