//! Factorisations of one matrix, on cuSOLVER. They have the contracts of their namesakes in
//! rust/linalg, and decline batches, empty matrices, and those whose elements are not finite or are
//! extreme enough to need scaling.

use std::ffi::{c_int, c_void};

use nd4rs_core::device::DeviceAddress;
use nd4rs_core::{DType, Layout, Order, Output, Result, Tensor, View};
use nd4rs_spec::formulas::arithmetic::ABS;
use nd4rs_spec::{Fold, Reduction};

use super::{HandleKind, Statuses, libraries, library};
use crate::driver::Gpu;
use crate::kernels::launcher::{Launcher, fetch, or_decline};

// From cusolver_common.h and cublas_api.h.
const STATUSES: Statuses = Statuses { out_of_memory: 2 };
const LOWER: c_int = 0;

/// The largest magnitude must lie in this range, so that sums of squares neither overflow nor
/// vanish.
const SAFE_MAGNITUDES: std::ops::Range<f64> = 1e-100..1e100;

type RawHandle = *mut c_void;
type Address = DeviceAddress;

library! { Cusolver, STATUSES;
    fn cusolverDnCreate(handle: *mut RawHandle);
    fn cusolverDnSetStream(handle: RawHandle, stream: *mut c_void);
    fn cusolverDnSgetrf_bufferSize(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, lwork: *mut c_int
    );
    fn cusolverDnDgetrf_bufferSize(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, lwork: *mut c_int
    );
    fn cusolverDnSgetrf(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, work: Address,
        swaps: Address, info: Address
    );
    fn cusolverDnDgetrf(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, work: Address,
        swaps: Address, info: Address
    );
    fn cusolverDnSpotrf_bufferSize(
        handle: RawHandle, uplo: c_int, n: c_int, a: Address, lda: c_int, lwork: *mut c_int
    );
    fn cusolverDnDpotrf_bufferSize(
        handle: RawHandle, uplo: c_int, n: c_int, a: Address, lda: c_int, lwork: *mut c_int
    );
    fn cusolverDnSpotrf(
        handle: RawHandle, uplo: c_int, n: c_int, a: Address, lda: c_int, work: Address,
        lwork: c_int, info: Address
    );
    fn cusolverDnDpotrf(
        handle: RawHandle, uplo: c_int, n: c_int, a: Address, lda: c_int, work: Address,
        lwork: c_int, info: Address
    );
    fn cusolverDnDgeqrf_bufferSize(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, lwork: *mut c_int
    );
    fn cusolverDnDgeqrf(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, tau: Address, work: Address,
        lwork: c_int, info: Address
    );
    fn cusolverDnDorgqr_bufferSize(
        handle: RawHandle, m: c_int, n: c_int, k: c_int, a: Address, lda: c_int, tau: Address,
        lwork: *mut c_int
    );
    fn cusolverDnDorgqr(
        handle: RawHandle, m: c_int, n: c_int, k: c_int, a: Address, lda: c_int, tau: Address,
        work: Address, lwork: c_int, info: Address
    );
    fn cusolverDnDgesvd_bufferSize(handle: RawHandle, m: c_int, n: c_int, lwork: *mut c_int);
    fn cusolverDnDgesvd(
        handle: RawHandle, u_job: i8, vt_job: i8, m: c_int, n: c_int, a: Address, lda: c_int,
        values: Address, u: Address, ldu: c_int, vt: Address, ldvt: c_int, work: Address,
        lwork: c_int, unconverged: Address, info: Address
    );
    fn cusolverDnDsyevd_bufferSize(
        handle: RawHandle, job: c_int, uplo: c_int, n: c_int, a: Address, lda: c_int,
        values: Address, lwork: *mut c_int
    );
    fn cusolverDnDsyevd(
        handle: RawHandle, job: c_int, uplo: c_int, n: c_int, a: Address, lda: c_int,
        values: Address, work: Address, lwork: c_int, info: Address
    );
}

const HANDLE: HandleKind = HandleKind {
    slot: |handles| &mut handles.solver,
    // SAFETY: the first call writes the handle that the second takes.
    create: |handle, stream| unsafe {
        libraries().solver.cusolverDnCreate(handle)?;
        libraries().solver.cusolverDnSetStream(*handle, stream)
    },
};

/// The calling thread's `cusolverDnHandle_t`, which queues on its stream.
pub fn raw_handle(gpu: &Gpu) -> Result<*mut c_void> {
    HANDLE.with(gpu, Ok)
}

/// A column-major temporary on the GPU.
struct Matrix {
    tensor: Tensor,
    at: Address,
    rows: c_int,
    columns: c_int,
}

impl Matrix {
    fn new(launcher: &Launcher, dtype: DType, rows: c_int, columns: c_int) -> Result<Self> {
        let tensor = Tensor::mirrored(
            dtype,
            &[rows.max(1) as usize, columns.max(1) as usize],
            Order::ColumnMajor,
        )?;
        Ok(Self { at: launcher.output(tensor.output())?.first, tensor, rows, columns })
    }

    /// There is none if the matrix is of a kind that is declined.
    fn copy_of(launcher: &Launcher, a: View, dtype: DType) -> Result<Option<Self>> {
        // cuSOLVER's 32-bit interface counts elements in an int, and Q may be square.
        let fits = |side: &usize| (1..=c_int::MAX.isqrt() as usize).contains(side);
        or_decline!((a.rank() == 2 && a.shape().iter().all(fits)).then_some(()));
        let matrix = Self::new(launcher, dtype, a.shape()[0] as c_int, a.shape()[1] as c_int)?;
        or_decline!(launcher.copy(a, matrix.output())?);
        let largest = Tensor::mirrored(DType::F64, &[], Order::RowMajor)?;
        let inputs = [matrix.view()];
        let peak = Reduction { map: Some(&ABS), fold: Fold::Max, finish: None };
        let peak = peak.of(&inputs, &[true, true], &[0.0; _]);
        or_decline!(launcher.reduce(&peak, largest.output())?);
        Ok(SAFE_MAGNITUDES.contains(&fetch::<f64>(largest.view())?[0]).then_some(matrix))
    }

    fn view(&self) -> View<'_> {
        self.tensor.view()
    }

    fn output(&self) -> Output<'_> {
        self.tensor.output()
    }

    /// Fills a matrix from our top left corner, or a vector from our first column.
    fn write_to(&self, launcher: &Launcher, target: Output) -> Result<Option<()>> {
        let corner = Layout::new(target.shape(), &self.view().strides()[..target.rank()])?;
        launcher.copy(self.view().relaid(&corner), target)
    }

    /// Runs a routine with the workspace that `size` asks for, and returns LAPACK's INFO.
    fn solve(
        &self,
        launcher: &Launcher,
        size: impl FnOnce(&Cusolver, RawHandle, *mut c_int) -> Result<()>,
        run: impl FnOnce(&Cusolver, RawHandle, Address, c_int, Address) -> Result<()>,
    ) -> Result<c_int> {
        let (solver, mut lwork) = (&libraries().solver, 0);
        HANDLE.with(launcher.gpu, |handle| size(solver, handle, &raw mut lwork))?;
        let work = Self::new(launcher, self.view().dtype(), lwork, 1)?;
        let info = Self::new(launcher, DType::I32, 1, 1)?;
        HANDLE.with(launcher.gpu, |handle| run(solver, handle, work.at, lwork, info.at))?;
        Ok(fetch(info.view())?[0])
    }
}

/// The zero-based row that a positive INFO names.
fn row_at_fault(info: c_int) -> Option<usize> {
    usize::try_from(info - 1).ok()
}

/// Also gives the index of the first zero on U's diagonal. `swaps` is one row.
pub fn getrf(
    launcher: &Launcher,
    a: View,
    factors: Output,
    swaps: Output,
) -> Result<Option<Option<usize>>> {
    let work = or_decline!(Matrix::copy_of(launcher, a, a.dtype().real())?);
    let (m, n) = (work.rows, work.columns);
    let is_single = a.dtype().real() == DType::F32;
    let pivots = Matrix::new(launcher, DType::I32, 1, m.min(n))?;
    let size = if is_single {
        Cusolver::cusolverDnSgetrf_bufferSize
    } else {
        Cusolver::cusolverDnDgetrf_bufferSize
    };
    let run = if is_single { Cusolver::cusolverDnSgetrf } else { Cusolver::cusolverDnDgetrf };
    // SAFETY: the matrix, the pivots and the workspace have the sizes and the type that the
    // routine needs.
    let info = unsafe {
        work.solve(
            launcher,
            |solver, handle, lwork| size(solver, handle, m, n, work.at, m, lwork),
            |solver, handle, workspace, _, info| {
                run(solver, handle, m, n, work.at, m, workspace, pivots.at, info)
            },
        )
    }?;
    let written = work.write_to(launcher, factors)?.and(pivots.write_to(launcher, swaps)?);
    Ok(written.map(|()| row_at_fault(info)))
}

/// Writes nothing, and gives the last row of the minor, if that is not positive definite.
pub fn potrf(launcher: &Launcher, a: View, factor: Output) -> Result<Option<Option<usize>>> {
    let work = or_decline!(Matrix::copy_of(launcher, a, a.dtype().real())?);
    let (n, is_single) = (work.rows, a.dtype().real() == DType::F32);
    assert_eq!(n, work.columns);
    let size = if is_single {
        Cusolver::cusolverDnSpotrf_bufferSize
    } else {
        Cusolver::cusolverDnDpotrf_bufferSize
    };
    let run = if is_single { Cusolver::cusolverDnSpotrf } else { Cusolver::cusolverDnDpotrf };
    // SAFETY: the matrix and the workspace have the sizes and the type that the routine needs.
    let info = unsafe {
        work.solve(
            launcher,
            |solver, handle, lwork| size(solver, handle, LOWER, n, work.at, n, lwork),
            |solver, handle, workspace, lwork, info| {
                run(solver, handle, LOWER, n, work.at, n, workspace, lwork, info)
            },
        )
    }?;
    if info == 0 {
        launcher.clear_triangle(work.output(), true)?;
        work.write_to(launcher, factor)?;
    }
    Ok(Some(row_at_fault(info)))
}

/// `q` has as many columns as `r` has rows: either all of `a`'s rows, or the shorter of its sides.
pub fn qr(launcher: &Launcher, a: View, q: Output, r: Output) -> Result<Option<()>> {
    let work = or_decline!(Matrix::copy_of(launcher, a, DType::F64)?);
    let (m, n, inner) = (work.rows, work.columns, q.shape()[1] as c_int);
    let (k, full) = (m.min(n), Matrix::new(launcher, DType::F64, m, inner)?);
    let tau = Matrix::new(launcher, DType::F64, k, 1)?;
    let reflectors = full.view().shortened(1, k as usize)?;
    // SAFETY: the matrices and the workspaces have the sizes that the routines need, and m ≥
    // inner ≥ k.
    unsafe {
        work.solve(
            launcher,
            |solver, handle, lwork| {
                solver.cusolverDnDgeqrf_bufferSize(handle, m, n, work.at, m, lwork)
            },
            |solver, handle, workspace, lwork, info| {
                solver.cusolverDnDgeqrf(handle, m, n, work.at, m, tau.at, workspace, lwork, info)
            },
        )?;
        launcher.copy(View::scalar(&0.0), full.output())?;
        work.write_to(launcher, full.output().relaid(&reflectors))?;
        full.solve(
            launcher,
            |solver, handle, lwork| {
                solver.cusolverDnDorgqr_bufferSize(handle, m, inner, k, full.at, m, tau.at, lwork)
            },
            |solver, handle, workspace, lwork, info| {
                solver.cusolverDnDorgqr(
                    handle, m, inner, k, full.at, m, tau.at, workspace, lwork, info,
                )
            },
        )?;
    }
    launcher.clear_triangle(work.output(), false)?;
    Ok(full.write_to(launcher, q)?.and(work.write_to(launcher, r)?))
}

/// Each of `u` and `v` is square, or has a column for each value.
pub fn svd(
    launcher: &Launcher,
    a: View,
    values: Output,
    u: Option<Output>,
    v: Option<Output>,
) -> Result<Option<()>> {
    if a.rank() != 2 {
        return Ok(None);
    }
    // cuSOLVER takes only a matrix that is not wide, and the transpose has the same factors
    // the other way round.
    let (transposed, is_wide) = (a.select([1, 0])?, a.shape()[0] < a.shape()[1]);
    let (a, u, v) = if is_wide { (a.relaid(&transposed), v, u) } else { (a, u, v) };
    let work = or_decline!(Matrix::copy_of(launcher, a, DType::F64)?);
    let (m, n) = (work.rows, work.columns);
    let u_columns = u.map_or(0, |u| u.shape()[1] as c_int);
    let u_job = u.map_or(b'N', |_| if u_columns == m { b'A' } else { b'S' }).cast_signed();
    let vt_job = v.map_or(b'N', |_| b'A').cast_signed();
    let matrix = |rows, columns| Matrix::new(launcher, DType::F64, rows, columns);
    let s = matrix(n, 1)?;
    let unconverged = matrix(n, 1)?;
    let left = matrix(m, u_columns)?;
    let right = matrix(n, v.map_or(0, |_| n))?;
    // SAFETY: the matrices and the workspace have the sizes that the routine needs for
    // these jobs.
    let info = unsafe {
        work.solve(
            launcher,
            |solver, handle, lwork| solver.cusolverDnDgesvd_bufferSize(handle, m, n, lwork),
            |solver, handle, workspace, lwork, info| {
                solver.cusolverDnDgesvd(
                    handle,
                    u_job,
                    vt_job,
                    m,
                    n,
                    work.at,
                    m,
                    s.at,
                    left.at,
                    m,
                    right.at,
                    n,
                    workspace,
                    lwork,
                    unconverged.at,
                    info,
                )
            },
        )
    }?;
    or_decline!((info == 0).then_some(()));
    u.map(|u| left.write_to(launcher, u)).transpose()?;
    v.map(|v| right.write_to(launcher, v.relaid(&v.select([1, 0])?))).transpose()?;
    s.write_to(launcher, values)
}

/// Reads the lower triangle.
pub fn syev(
    launcher: &Launcher,
    a: View,
    values: Output,
    vectors: Option<Output>,
) -> Result<Option<()>> {
    let work = or_decline!(Matrix::copy_of(launcher, a, DType::F64)?);
    let (n, job) = (work.rows, c_int::from(vectors.is_some()));
    assert_eq!(n, work.columns);
    let own = Matrix::new(launcher, DType::F64, n, 1)?;
    // SAFETY: the matrix, the values and the workspace have the sizes that the routine needs.
    let info = unsafe {
        work.solve(
            launcher,
            |solver, handle, lwork| {
                solver.cusolverDnDsyevd_bufferSize(handle, job, LOWER, n, work.at, n, own.at, lwork)
            },
            |solver, handle, workspace, lwork, info| {
                solver.cusolverDnDsyevd(
                    handle, job, LOWER, n, work.at, n, own.at, workspace, lwork, info,
                )
            },
        )
    }?;
    or_decline!((info == 0).then_some(()));
    vectors.map(|vectors| work.write_to(launcher, vectors)).transpose()?;
    own.write_to(launcher, values)
}
