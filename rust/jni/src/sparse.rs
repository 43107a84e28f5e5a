//! Whatever sparse arrays do without a dense operand. The rest are ops. A method that makes an
//! array returns a handle, which must go back through sparseRelease.

use std::path::PathBuf;
use std::sync::Arc;

use jni::EnvUnowned;
use jni::objects::{JLongArray, JString};
use nd4rs_core::{DType, Result};
use nd4rs_host::Host;
use nd4rs_ops_sparse::handles::{self, array, hold_new};
use nd4rs_sparse::files::{self, ValueType, libsvm, matrix_market, scipy};
use nd4rs_sparse::{Entries, Format, Pick, level1};

use crate::boundary::{natives, with_env};

fn longs(env: &mut EnvUnowned, array: &JLongArray) -> Result<Vec<i64>> {
    with_env(env, |env| {
        let mut words = vec![0; array.len(env)?];
        array.get_region(env, 0, &mut words).map(|()| words)
    })
}

fn java_longs<'local>(env: &mut EnvUnowned<'local>, words: &[i64]) -> Result<JLongArray<'local>> {
    with_env(env, |env| {
        let array = JLongArray::new(env, words.len())?;
        array.set_region(env, 0, words).map(|()| array)
    })
}

fn path_of(env: &mut EnvUnowned, path: &JString) -> Result<PathBuf> {
    with_env(env, |env| path.try_to_string(env)).map(PathBuf::from)
}

fn entries(handle: i64) -> Result<Arc<Entries>> {
    handles::entries(&Host::default(), handle)
}

fn value_type(code: i32, is_named: bool) -> Result<ValueType> {
    DType::from_code(code.into()).map(if is_named { ValueType::Named } else { ValueType::Default })
}

natives! {
    /// Returns a sparse array's type, 1 for CSR or 0 for COO, and its sides.
    fn sparseDescribe(env, handle: i64) -> JLongArray<'local> {
        let array = array(handle)?;
        let sides = array.shape().iter().map(|&side| side as i64);
        let mut words = vec![array.dtype().code(), (array.format() == Format::Csr).into()];
        words.extend(sides);
        java_longs(env, &words)
    }

    /// Returns the words of a sparse information buffer.
    fn sparseInformation(env, handle: i64) -> JLongArray<'local> {
        java_longs(env, &array(handle)?.information())
    }

    /// Gives up a handle. The entries go with the last of their array and its views.
    fn sparseRelease(_, handle: i64) -> () {
        handles::release(handle);
        Ok(())
    }

    /// Gives up a handle, and unless it is a view's, frees the entries. It may be called again.
    fn sparseClose(_, handle: i64) -> () {
        handles::release(handle).inspect(|array| array.close());
        Ok(())
    }

    /// Returns the number of stored entries.
    fn sparseCount(_, handle: i64) -> i64 {
        Ok(entries(handle)?.nnz() as i64)
    }

    /// Returns how many entries the underlying buffers have room for.
    fn sparseCapacity(_, handle: i64) -> i64 {
        Ok(array(handle)?.capacity()? as i64)
    }

    /// Returns an element.
    fn sparseGet(env, handle: i64, index: JLongArray<'local>) -> f64 {
        array(handle)?.get(&longs(env, &index)?)
    }

    /// Sets an element.
    fn sparsePut(env, handle: i64, index: JLongArray<'local>, value: f64) -> () {
        array(handle)?.put(&longs(env, &index)?, value)
    }

    /// Makes a view. Each index is four words: 0 for a point, 1 for an interval or 2 for a new
    /// axis; begin; end; step.
    fn sparseView(env, handle: i64, indices: JLongArray<'local>) -> i64 {
        let pick = |&[kind, begin, end, step]: &[i64; 4]| match kind {
            0 => Pick::Point(begin),
            1 => Pick::Interval { begin, end, step },
            _ => Pick::NewAxis,
        };
        let array = array(handle)?;
        let picks: Vec<Pick> = longs(env, &indices)?.as_chunks().0.iter().map(pick).collect();
        array.view(&picks).map(handles::hold)
    }

    /// Makes a copy in any type and format.
    fn sparseConvert(_, handle: i64, dataType: i32, csr: bool) -> i64 {
        let entries = entries(handle)?;
        let dtype = DType::from_code(dataType.into())?;
        entries.converted(&Host::default(), dtype, Format::csr_if(csr)).map(hold_new)
    }

    /// Makes a copy with the axes reversed.
    fn sparseTranspose(_, handle: i64) -> i64 {
        entries(handle)?.transposed(&Host::default()).map(hold_new)
    }

    /// Makes the sum of two sparse arrays.
    fn sparsePlus(_, left: i64, right: i64) -> i64 {
        entries(left)?.plus(&Host::default(), &*entries(right)?).map(hold_new)
    }

    /// Makes the elementwise product of two sparse arrays.
    fn sparseTimes(_, left: i64, right: i64) -> i64 {
        entries(left)?.times(&Host::default(), &*entries(right)?).map(hold_new)
    }

    /// Multiplies the values.
    fn sparseScal(_, handle: i64, alpha: f64) -> () {
        array(handle)?.change_values(&Host::default(), |x| {
            level1::scal(alpha, x);
            Ok(())
        })
    }

    /// Returns the Euclidean norm.
    fn sparseNrm2(_, handle: i64) -> f64 {
        Ok(level1::nrm2(&*entries(handle)?))
    }

    /// Returns the sum of the magnitudes.
    fn sparseAsum(_, handle: i64) -> f64 {
        Ok(level1::asum(&*entries(handle)?))
    }

    /// Returns the index of a vector's greatest magnitude.
    fn sparseIamax(_, handle: i64) -> i64 {
        level1::iamax(&Host::default(), &*entries(handle)?)
    }

    /// Makes a sparse array of a Matrix Market file. Integers are rounded only to a type that the
    /// caller named.
    fn sparseReadMatrixMarket(env, path: JString<'local>, dataType: i32, isNamed: bool) -> i64 {
        let text = files::open_text(&path_of(env, &path)?)?;
        matrix_market::read(&Host::default(), text, value_type(dataType, isNamed)?).map(hold_new)
    }

    /// Writes a Matrix Market file.
    fn sparseWriteMatrixMarket(env, handle: i64, path: JString<'local>) -> () {
        matrix_market::write(&Host::default(), &*entries(handle)?, &path_of(env, &path)?)
    }

    /// Makes the features of a LIBSVM file, and its labels as a sparse vector, whose handle goes in
    /// labels[0]. A negative number of columns leaves them to the file. The type and the base are
    /// mere defaults unless the caller named them.
    fn sparseReadLibSvm(
        env, path: JString<'local>, dataType: i32, columns: i64, zeroBased: bool, areNamed: bool,
        labels: JLongArray<'local>,
    ) -> i64 {
        let options = libsvm::Options {
            value_type: value_type(dataType, areNamed)?,
            columns: columns.try_into().ok(),
            is_zero_based: areNamed.then_some(zeroBased),
        };
        let text = files::open_text(&path_of(env, &path)?)?;
        let (features, label_vector) = libsvm::read(&Host::default(), text, options)?;
        with_env(env, |env| labels.set_region(env, 0, &[hold_new(label_vector)]))?;
        Ok(hold_new(features))
    }

    /// Writes a LIBSVM file. The labels are a sparse vector.
    fn sparseWriteLibSvm(env, features: i64, labels: i64, path: JString<'local>) -> () {
        let (features, labels) = (entries(features)?, entries(labels)?);
        libsvm::write(&Host::default(), &features, &labels, &path_of(env, &path)?)
    }

    /// Makes a sparse array of SciPy's npz file.
    fn sparseReadNpz(env, path: JString<'local>) -> i64 {
        scipy::read_file(&Host::default(), &path_of(env, &path)?).map(hold_new)
    }

    /// Writes SciPy's npz file.
    fn sparseWriteNpz(env, handle: i64, path: JString<'local>) -> () {
        scipy::write(&Host::default(), &*entries(handle)?, &path_of(env, &path)?)
    }
}
