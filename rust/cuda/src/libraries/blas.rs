//! Matrix products, on cuBLAS.

use std::ffi::{c_int, c_void};

use nd4rs_core::device::DeviceAddress;
use nd4rs_core::{Access, DType, Order, Output, Result, Strided, Tensor, View};
use nd4rs_spec::Gemm;

use super::{HandleKind, Statuses, allows_tf32, libraries, library};
use crate::driver::Gpu;
use crate::kernels::launcher::{Launcher, or_decline};
use crate::kernels::space::Space;

// From cublas_api.h and library_types.h.
const STATUSES: Statuses = Statuses { out_of_memory: 3 };
const COMPUTE_32F: c_int = 68;
const COMPUTE_32F_FAST_TF32: c_int = 77;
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
        handle: *mut c_void, a_transposed: c_int, b_transposed: c_int, m: c_int, n: c_int, k: c_int,
        alpha: *const c_void, a: DeviceAddress, a_type: c_int, a_leading: c_int, b: DeviceAddress,
        b_type: c_int, b_leading: c_int, beta: *const c_void, c: DeviceAddress, c_type: c_int,
        c_leading: c_int, compute: c_int, algorithm: c_int
    );
    fn cublasGemmStridedBatchedEx(
        handle: *mut c_void, a_transposed: c_int, b_transposed: c_int, m: c_int, n: c_int, k: c_int,
        alpha: *const c_void, a: DeviceAddress, a_type: c_int, a_leading: c_int, a_step: i64,
        b: DeviceAddress, b_type: c_int, b_leading: c_int, b_step: i64, beta: *const c_void,
        c: DeviceAddress, c_type: c_int, c_leading: c_int, c_step: i64, count: c_int,
        compute: c_int, algorithm: c_int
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
struct MatrixLayout {
    is_row_major: bool,
    leading: c_int,
    step: i64,
}

impl MatrixLayout {
    /// There is none unless one axis is dense, the other leaves no overlap, and the matrices are
    /// evenly spaced.
    fn of(view: View, dtype: DType, batch: &[usize]) -> Option<Self> {
        let &[rows, columns] = view.shape().last_chunk()?;
        let &[down, across] = view.strides().last_chunk()?;
        let axes = batch
            .iter()
            .enumerate()
            .map(|(axis, &side)| (side, [view.broadcast_stride(axis, batch.len() + 2)]));
        let space =
            Space::in_order(axes).filter(|space| space.rank <= 1 && view.dtype() == dtype)?;
        let step = space.strides[0][0];
        let leading = |(inner, inner_stride): (usize, isize),
                       (outer, outer_stride): (usize, isize)| {
            let leading = if outer == 1 { inner as isize } else { outer_stride };
            c_int::try_from(leading).ok().filter(|_| {
                (inner == 1 || inner_stride == 1) && leading >= inner as isize && step >= 0
            })
        };
        let layout =
            |is_row_major| move |leading| Self { is_row_major, leading, step: step as i64 };
        let by_columns = leading((rows, down), (columns, across)).map(layout(false));
        by_columns.or_else(|| leading((columns, across), (rows, down)).map(layout(true)))
    }
}

/// One operand as cuBLAS can take it: the view itself, or a dense copy.
struct Matrices<'a, A: Access> {
    given: Strided<'a, A>,
    copy: Option<Tensor>,
    layout: MatrixLayout,
}

impl<'a, A: Access> Matrices<'a, A> {
    fn new(
        launcher: &Launcher,
        given: Strided<'a, A>,
        dtype: DType,
        batch: &[usize],
        is_read: bool,
    ) -> Result<Option<Self>> {
        if let Some(layout) = MatrixLayout::of(given.view(), dtype, batch) {
            return Ok(Some(Self { given, copy: None, layout }));
        }
        let copy = Tensor::mirrored(
            dtype,
            &[batch, &given.shape()[given.rank() - 2..]].concat(),
            Order::RowMajor,
        )?;
        if is_read {
            or_decline!(launcher.copy(given.view(), copy.output())?);
        }
        Ok(MatrixLayout::of(copy.view(), dtype, batch).map(|layout| Self {
            given,
            copy: Some(copy),
            layout,
        }))
    }

    fn get(&self) -> Strided<'_, A> {
        self.copy.as_ref().map_or(self.given, Tensor::strided)
    }
}

/// Declines integers, and any epilogue.
pub fn gemm(launcher: &Launcher, gemm: &Gemm, c: Output) -> Result<Option<()>> {
    multiply(launcher, gemm, c, allows_tf32())
}

pub(super) fn multiply(
    launcher: &Launcher,
    gemm: &Gemm,
    c: Output,
    uses_tf32: bool,
) -> Result<Option<()>> {
    let Gemm { a, b, alpha, beta, epilogue } = *gemm;
    let ((batch, [m, n, k]), computed) = (gemm.sides(c.layout()), gemm.computed());
    if !computed.is_float() || !epilogue.is_empty() {
        return Ok(None);
    }
    let sizes = [m, n, k, batch.iter().product()].map(c_int::try_from);
    let [Ok(m), Ok(n), Ok(k @ 1..), Ok(count)] = sizes else { return Ok(None) };
    let is_supported = c.dtype() != DType::BF16 || launcher.gpu.generation.0 >= AMPERE;
    let dtype = if a.dtype() == c.dtype() && b.dtype() == c.dtype() && is_supported {
        c.dtype()
    } else {
        computed
    };
    let prepare = |view| Matrices::new(launcher, view, dtype, batch, true);
    let (mut a, mut b) = (or_decline!(prepare(a)?), or_decline!(prepare(b)?));
    let product = or_decline!(Matrices::new(launcher, c, dtype, batch, beta != 0.0)?);
    // cuBLAS writes by columns, so a product that lies by rows is computed as its transpose,
    // bᵀ·aᵀ.
    let is_transposed = product.layout.is_row_major;
    let (m, n) = if is_transposed { (n, m) } else { (m, n) };
    if is_transposed {
        std::mem::swap(&mut a, &mut b);
    }
    let [a_transposed, b_transposed] =
        [&a, &b].map(|operand| c_int::from(operand.layout.is_row_major != is_transposed));
    let a_at = launcher.address(a.get())?;
    let b_at = launcher.address(b.get())?;
    let c_at = launcher.output(product.get())?.first;
    let (singles, doubles) = ([alpha as f32, beta as f32], [alpha, beta]);
    let (compute, [alpha, beta]) = if dtype == DType::F64 {
        (COMPUTE_64F, doubles.each_ref().map(|scale| std::ptr::from_ref(scale).cast()))
    } else {
        let compute =
            if uses_tf32 && dtype == DType::F32 { COMPUTE_32F_FAST_TF32 } else { COMPUTE_32F };
        (compute, singles.each_ref().map(|scale| std::ptr::from_ref(scale).cast()))
    };
    let blas = &libraries().blas;
    let code = type_code(dtype);
    let [a_layout, b_layout, c_layout] = [a.layout, b.layout, product.layout];
    // SAFETY: the three layouts describe views that are on the GPU, and the scales are read before
    // the call returns.
    HANDLE.with(launcher.gpu, |handle| unsafe {
        if count == 1 {
            blas.cublasGemmEx(
                handle,
                a_transposed,
                b_transposed,
                m,
                n,
                k,
                alpha,
                a_at,
                code,
                a_layout.leading,
                b_at,
                code,
                b_layout.leading,
                beta,
                c_at,
                code,
                c_layout.leading,
                compute,
                GEMM_DEFAULT,
            )
        } else {
            blas.cublasGemmStridedBatchedEx(
                handle,
                a_transposed,
                b_transposed,
                m,
                n,
                k,
                alpha,
                a_at,
                code,
                a_layout.leading,
                a_layout.step,
                b_at,
                code,
                b_layout.leading,
                b_layout.step,
                beta,
                c_at,
                code,
                c_layout.leading,
                c_layout.step,
                count,
                compute,
                GEMM_DEFAULT,
            )
        }
    })?;
    product.copy.as_ref().map_or(Ok(Some(())), |copy| launcher.copy(copy.view(), c))
}
