//! Matrix products, on cuBLAS.

use std::ffi::{c_int, c_void};

use nd4rs_core::device::DeviceAddress;
use nd4rs_core::{DType, Order, Result, Tensor, View};

use super::{HandleKind, Statuses, libraries, library};
use crate::driver::Gpu;
use crate::kernels::launcher::{Launcher, offload, or_decline};
use crate::kernels::space::Space;

// From cublas_api.h and library_types.h.
const STATUSES: Statuses = Statuses { out_of_memory: 3 };
const COMPUTE_32F: c_int = 68;
const COMPUTE_64F: c_int = 70;
const GEMM_DEFAULT: c_int = -1;
const DISALLOW_REDUCED_PRECISION_REDUCTION: c_int = 16;
/// The first generation that multiplies BFLOAT16.
const AMPERE: i32 = 8;

fn type_code(dtype: DType) -> c_int {
    match dtype {
        DType::F32 => 0,
        DType::F64 => 1,
        DType::F16 => 2,
        _ => 14,
    }
}

library! { Cublas, STATUSES;
    fn cublasCreate_v2(handle: *mut *mut c_void);
    fn cublasSetStream_v2(handle: *mut c_void, stream: *mut c_void);
    fn cublasSetMathMode(handle: *mut c_void, mode: c_int);
    fn cublasGemmEx(
        handle: *mut c_void, a_turned: c_int, b_turned: c_int, m: c_int, n: c_int, k: c_int, alpha: *const c_void,
        a: DeviceAddress, a_type: c_int, a_leading: c_int, b: DeviceAddress, b_type: c_int, b_leading: c_int,
        beta: *const c_void, c: DeviceAddress, c_type: c_int, c_leading: c_int, compute: c_int, algorithm: c_int
    );
    fn cublasGemmStridedBatchedEx(
        handle: *mut c_void, a_turned: c_int, b_turned: c_int, m: c_int, n: c_int, k: c_int, alpha: *const c_void,
        a: DeviceAddress, a_type: c_int, a_leading: c_int, a_step: i64,
        b: DeviceAddress, b_type: c_int, b_leading: c_int, b_step: i64, beta: *const c_void,
        c: DeviceAddress, c_type: c_int, c_leading: c_int, c_step: i64, count: c_int, compute: c_int, algorithm: c_int
    );
}

const HANDLE: HandleKind = HandleKind {
    slot: |handles| &mut handles.blas,
    // SAFETY: the first call writes the handle that the others take.
    create: |handle, stream| unsafe {
        let blas = &libraries().blas;
        blas.cublasCreate_v2(handle)?;
        blas.cublasSetStream_v2(*handle, stream)?;
        blas.cublasSetMathMode(*handle, DISALLOW_REDUCED_PRECISION_REDUCTION)
    },
};

/// The calling thread's `cublasHandle_t`, which queues on its stream.
pub fn raw_handle(gpu: &Gpu) -> Result<*mut c_void> {
    HANDLE.with(gpu, Ok)
}

/// How a batch of matrices lies, in cuBLAS's terms.
#[derive(Clone, Copy)]
struct Lie {
    is_row_major: bool,
    leading: c_int,
    step: i64,
}

impl Lie {
    /// There is none unless one axis is dense, the other leaves no overlap, and the matrices are evenly spaced.
    fn of(view: View, dtype: DType, batch: &[usize]) -> Option<Self> {
        let (&[rows, columns], &[down, across]) = (view.shape().last_chunk()?, view.strides().last_chunk()?);
        let axes = batch.iter().enumerate().map(|(axis, &side)| (side, [view.broadcast_stride(axis, batch.len() + 2)]));
        let step = Space::in_order(axes).filter(|space| space.rank <= 1 && view.dtype() == dtype)?.strides[0][0];
        let leading = |(inner, inner_stride): (usize, isize), (outer, outer_stride): (usize, isize)| {
            let leading = if outer == 1 { inner as isize } else { outer_stride };
            c_int::try_from(leading)
                .ok()
                .filter(|_| (inner == 1 || inner_stride == 1) && leading >= inner as isize && step >= 0)
        };
        let lie = |is_row_major| move |leading| Self { is_row_major, leading, step: step as i64 };
        let by_columns = leading((rows, down), (columns, across)).map(lie(false));
        by_columns.or_else(|| leading((columns, across), (rows, down)).map(lie(true)))
    }
}

/// One operand as cuBLAS can take it: the view itself, or a dense copy.
struct Matrices<'a> {
    given: View<'a>,
    copy: Option<Tensor>,
    lie: Lie,
}

impl<'a> Matrices<'a> {
    fn new(launcher: &Launcher, given: View<'a>, dtype: DType, batch: &[usize], is_read: bool) -> Result<Option<Self>> {
        if let Some(lie) = Lie::of(given, dtype, batch) {
            return Ok(Some(Self { given, copy: None, lie }));
        }
        let copy = Tensor::new(dtype, &[batch, &given.shape()[given.rank() - 2..]].concat(), Order::RowMajor)?;
        if is_read {
            or_decline!(launcher.copy(given, copy.view())?);
        }
        Ok(Lie::of(copy.view(), dtype, batch).map(|lie| Self { given, copy: Some(copy), lie }))
    }

    fn view(&self) -> View<'_> {
        self.copy.as_ref().map_or(self.given, Tensor::view)
    }
}

/// c = alpha·a·b + beta·c over the last two axes, for floats. The other axes of `a` and `b` broadcast to those of `c`.
/// With beta 0, `c` is not read.
pub fn matmul(a: View, b: View, c: View, alpha: f64, beta: f64) -> bool {
    offload(&[c], |launcher| {
        let (batch, &[m, n]) = c.shape().split_last_chunk().expect("a matrix has two axes");
        let sizes = [m, n, a.shape()[a.rank() - 1], batch.iter().product()].map(c_int::try_from);
        let [Ok(m), Ok(n), Ok(k @ 1..), Ok(count)] = sizes else { return Ok(None) };
        let computed = or_decline!(Some(a.dtype().computed_with(b.dtype())).filter(|dtype| dtype.is_float()));
        let has_units = c.dtype() != DType::BF16 || launcher.gpu.generation.0 >= AMPERE;
        let dtype = if a.dtype() == c.dtype() && b.dtype() == c.dtype() && has_units { c.dtype() } else { computed };
        let prepare = |view, is_read| Matrices::new(launcher, view, dtype, batch, is_read);
        let (mut a, mut b) = (or_decline!(prepare(a, true)?), or_decline!(prepare(b, true)?));
        let product = or_decline!(prepare(c, beta != 0.0)?);
        // cuBLAS writes by columns, so a product that lies by rows is computed as its transpose, bᵀ·aᵀ.
        let is_turned = product.lie.is_row_major;
        let (m, n) = if is_turned { (n, m) } else { (m, n) };
        if is_turned {
            std::mem::swap(&mut a, &mut b);
        }
        let [a_turned, b_turned] = [&a, &b].map(|operand| c_int::from(operand.lie.is_row_major != is_turned));
        let (a_at, b_at, c_at) =
            (launcher.address(a.view())?, launcher.address(b.view())?, launcher.output(product.view())?.first);
        let (singles, doubles) = ([alpha as f32, beta as f32], [alpha, beta]);
        let (compute, [alpha, beta]) = if dtype == DType::F64 {
            (COMPUTE_64F, doubles.each_ref().map(|scale| std::ptr::from_ref(scale).cast()))
        } else {
            (COMPUTE_32F, singles.each_ref().map(|scale| std::ptr::from_ref(scale).cast()))
        };
        let (blas, code, [a_lie, b_lie, c_lie]) = (&libraries().blas, type_code(dtype), [a.lie, b.lie, product.lie]);
        // SAFETY: the three lies describe views that are on the GPU, and the scales are read before the call returns.
        HANDLE.with(launcher.gpu, |handle| unsafe {
            if count == 1 {
                blas.cublasGemmEx(
                    handle,
                    a_turned,
                    b_turned,
                    m,
                    n,
                    k,
                    alpha,
                    a_at,
                    code,
                    a_lie.leading,
                    b_at,
                    code,
                    b_lie.leading,
                    beta,
                    c_at,
                    code,
                    c_lie.leading,
                    compute,
                    GEMM_DEFAULT,
                )
            } else {
                blas.cublasGemmStridedBatchedEx(
                    handle,
                    a_turned,
                    b_turned,
                    m,
                    n,
                    k,
                    alpha,
                    a_at,
                    code,
                    a_lie.leading,
                    a_lie.step,
                    b_at,
                    code,
                    b_lie.leading,
                    b_lie.step,
                    beta,
                    c_at,
                    code,
                    c_lie.leading,
                    c_lie.step,
                    count,
                    compute,
                    GEMM_DEFAULT,
                )
            }
        })?;
        product.copy.as_ref().map_or(Ok(Some(())), |copy| launcher.copy(copy.view(), c))
    })
}
