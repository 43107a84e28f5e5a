//! Factorisations of one matrix, on cuSOLVER. They have the contracts of their namesakes in
//! rust/linalg, and decline batches, empty matrices, and those whose elements are not finite or are
//! extreme enough to need scaling.

use std::ffi::{c_int, c_void};
use std::ops::Range;

use nd4rs_core::device::DeviceAddress;
use nd4rs_core::{DType, Layout, Order, Output, Result, Tensor, View};
use nd4rs_spec::formulas::arithmetic::ABS;
use nd4rs_spec::{Fold, Reduction};

use super::orthonormal::has_orthonormal_columns;
use super::{HandleKind, Statuses, libraries, library};
use crate::driver::Gpu;
use crate::kernels::launcher::{Launcher, fetch, or_decline};

// From cusolver_common.h and cublas_api.h.
const STATUSES: Statuses = Statuses { out_of_memory: 2 };
const LOWER: c_int = 0;

/// The largest magnitude must lie in this range, so that sums of squares neither overflow nor
/// vanish.
const SAFE_MAGNITUDES: Range<f64> = 1e-100..1e100;
/// The same, for an orthogonal factorisation in FLOAT.
const SAFE_FLOAT_MAGNITUDES: Range<f64> = 1e-12..1e12;

/// cuSOLVER's 32-bit interface counts elements in an int, and Q may be square.
const LONGEST_SIDE: usize = c_int::MAX.isqrt() as usize;
/// It counts syevd's workspace, which is between three and four matrices, in one too.
const LONGEST_SYEV_SIDE: usize = LONGEST_SIDE / 2;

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
    fn cusolverDnSgeqrf_bufferSize(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, lwork: *mut c_int
    );
    fn cusolverDnDgeqrf_bufferSize(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, lwork: *mut c_int
    );
    fn cusolverDnSgeqrf(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, tau: Address, work: Address,
        lwork: c_int, info: Address
    );
    fn cusolverDnDgeqrf(
        handle: RawHandle, m: c_int, n: c_int, a: Address, lda: c_int, tau: Address, work: Address,
        lwork: c_int, info: Address
    );
    fn cusolverDnSorgqr_bufferSize(
        handle: RawHandle, m: c_int, n: c_int, k: c_int, a: Address, lda: c_int, tau: Address,
        lwork: *mut c_int
    );
    fn cusolverDnDorgqr_bufferSize(
        handle: RawHandle, m: c_int, n: c_int, k: c_int, a: Address, lda: c_int, tau: Address,
        lwork: *mut c_int
    );
    fn cusolverDnSorgqr(
        handle: RawHandle, m: c_int, n: c_int, k: c_int, a: Address, lda: c_int, tau: Address,
        work: Address, lwork: c_int, info: Address
    );
    fn cusolverDnDorgqr(
        handle: RawHandle, m: c_int, n: c_int, k: c_int, a: Address, lda: c_int, tau: Address,
        work: Address, lwork: c_int, info: Address
    );
    fn cusolverDnSgesvd_bufferSize(handle: RawHandle, m: c_int, n: c_int, lwork: *mut c_int);
    fn cusolverDnDgesvd_bufferSize(handle: RawHandle, m: c_int, n: c_int, lwork: *mut c_int);
    fn cusolverDnSgesvd(
        handle: RawHandle, u_job: i8, vt_job: i8, m: c_int, n: c_int, a: Address, lda: c_int,
        values: Address, u: Address, ldu: c_int, vt: Address, ldvt: c_int, work: Address,
        lwork: c_int, unconverged: Address, info: Address
    );
    fn cusolverDnDgesvd(
        handle: RawHandle, u_job: i8, vt_job: i8, m: c_int, n: c_int, a: Address, lda: c_int,
        values: Address, u: Address, ldu: c_int, vt: Address, ldvt: c_int, work: Address,
        lwork: c_int, unconverged: Address, info: Address
    );
    fn cusolverDnSsyevd_bufferSize(
        handle: RawHandle, job: c_int, uplo: c_int, n: c_int, a: Address, lda: c_int,
        values: Address, lwork: *mut c_int
    );
    fn cusolverDnDsyevd_bufferSize(
        handle: RawHandle, job: c_int, uplo: c_int, n: c_int, a: Address, lda: c_int,
        values: Address, lwork: *mut c_int
    );
    fn cusolverDnSsyevd(
        handle: RawHandle, job: c_int, uplo: c_int, n: c_int, a: Address, lda: c_int,
        values: Address, work: Address, lwork: c_int, info: Address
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

/// Picks a routine for a matrix's type.
macro_rules! routine {
    ($matrix:expr, $float:ident, $double:ident) => {
        if $matrix.dtype() == DType::F32 { Cusolver::$float } else { Cusolver::$double }
    };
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

    /// A copy in `a`'s real type, and its largest magnitude. There is none if the matrix is of a
    /// kind that is declined.
    fn measured_copy_of(launcher: &Launcher, a: View) -> Result<Option<(Self, f64)>> {
        let fits = |side: &usize| (1..=LONGEST_SIDE).contains(side);
        or_decline!((a.rank() == 2 && a.shape().iter().all(fits)).then_some(()));
        let matrix = or_decline!(Self::converted(launcher, a, a.dtype().real())?);
        let largest = Tensor::mirrored(DType::F64, &[], Order::RowMajor)?;
        let inputs = [matrix.view()];
        let peak = Reduction { map: Some(&ABS), fold: Fold::Max, finish: None };
        let peak = peak.of(&inputs, &[true, true], &[0.0; _]);
        or_decline!(launcher.reduce(&peak, largest.output())?);
        let largest = fetch::<f64>(largest.view())?[0];
        Ok(SAFE_MAGNITUDES.contains(&largest).then_some((matrix, largest)))
    }

    fn converted(launcher: &Launcher, a: View, dtype: DType) -> Result<Option<Self>> {
        let matrix = Self::new(launcher, dtype, a.shape()[0] as c_int, a.shape()[1] as c_int)?;
        Ok(launcher.copy(a, matrix.output())?.map(|()| matrix))
    }

    fn copy_of(launcher: &Launcher, a: View) -> Result<Option<Self>> {
        Ok(Self::measured_copy_of(launcher, a)?.map(|(matrix, _)| matrix))
    }

    /// For a routine that sums squares. It is in DOUBLE if FLOAT could not hold those.
    fn copy_for_squares(launcher: &Launcher, a: View) -> Result<Option<Self>> {
        let (matrix, largest) = or_decline!(Self::measured_copy_of(launcher, a)?);
        if matrix.dtype() == DType::F64 || SAFE_FLOAT_MAGNITUDES.contains(&largest) {
            return Ok(Some(matrix));
        }
        Self::converted(launcher, a, DType::F64)
    }

    fn dtype(&self) -> DType {
        self.view().dtype()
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

    /// Runs a routine with the workspace that `size` asks for, and returns LAPACK's INFO. It
    /// declines if that size has overflowed.
    fn solve(
        &self,
        launcher: &Launcher,
        size: impl FnOnce(&Cusolver, RawHandle, *mut c_int) -> Result<()>,
        run: impl FnOnce(&Cusolver, RawHandle, Address, c_int, Address) -> Result<()>,
    ) -> Result<Option<c_int>> {
        let (solver, mut lwork) = (&libraries().solver, 0);
        HANDLE.with(launcher.gpu, |handle| size(solver, handle, &raw mut lwork))?;
        or_decline!((lwork >= 0).then_some(()));
        let work = Self::new(launcher, self.dtype(), lwork, 1)?;
        let info = Self::new(launcher, DType::I32, 1, 1)?;
        HANDLE.with(launcher.gpu, |handle| run(solver, handle, work.at, lwork, info.at))?;
        Ok(Some(fetch(info.view())?[0]))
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
    let work = or_decline!(Matrix::copy_of(launcher, a)?);
    let (m, n) = (work.rows, work.columns);
    let pivots = Matrix::new(launcher, DType::I32, 1, m.min(n))?;
    let size = routine!(work, cusolverDnSgetrf_bufferSize, cusolverDnDgetrf_bufferSize);
    let run = routine!(work, cusolverDnSgetrf, cusolverDnDgetrf);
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
    let info = or_decline!(info);
    let written = work.write_to(launcher, factors)?.and(pivots.write_to(launcher, swaps)?);
    Ok(written.map(|()| row_at_fault(info)))
}

/// Writes nothing, and gives the last row of the minor, if that is not positive definite.
pub fn potrf(launcher: &Launcher, a: View, factor: Output) -> Result<Option<Option<usize>>> {
    let work = or_decline!(Matrix::copy_of(launcher, a)?);
    let n = work.rows;
    assert_eq!(n, work.columns);
    let size = routine!(work, cusolverDnSpotrf_bufferSize, cusolverDnDpotrf_bufferSize);
    let run = routine!(work, cusolverDnSpotrf, cusolverDnDpotrf);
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
    let info = or_decline!(info);
    if info == 0 {
        launcher.clear_triangle(work.output(), true)?;
        work.write_to(launcher, factor)?;
    }
    Ok(Some(row_at_fault(info)))
}

/// `q` has as many columns as `r` has rows: either all of `a`'s rows, or the shorter of its sides.
pub fn qr(launcher: &Launcher, a: View, q: Output, r: Output) -> Result<Option<()>> {
    let work = or_decline!(Matrix::copy_for_squares(launcher, a)?);
    let (m, n, inner) = (work.rows, work.columns, q.shape()[1] as c_int);
    let (k, full) = (m.min(n), Matrix::new(launcher, work.dtype(), m, inner)?);
    let tau = Matrix::new(launcher, work.dtype(), k, 1)?;
    let reflectors = full.view().shortened(1, k as usize)?;
    let factor_size = routine!(work, cusolverDnSgeqrf_bufferSize, cusolverDnDgeqrf_bufferSize);
    let factor = routine!(work, cusolverDnSgeqrf, cusolverDnDgeqrf);
    let form_size = routine!(work, cusolverDnSorgqr_bufferSize, cusolverDnDorgqr_bufferSize);
    let form_q = routine!(work, cusolverDnSorgqr, cusolverDnDorgqr);
    // SAFETY: the matrices and the workspaces have the sizes that the routines need, and m ≥
    // inner ≥ k.
    unsafe {
        let info = work.solve(
            launcher,
            |solver, handle, lwork| factor_size(solver, handle, m, n, work.at, m, lwork),
            |solver, handle, workspace, lwork, info| {
                factor(solver, handle, m, n, work.at, m, tau.at, workspace, lwork, info)
            },
        )?;
        or_decline!(info);
        launcher.copy(View::scalar(&0.0), full.output())?;
        work.write_to(launcher, full.output().relaid(&reflectors))?;
        let info = full.solve(
            launcher,
            |solver, handle, lwork| {
                form_size(solver, handle, m, inner, k, full.at, m, tau.at, lwork)
            },
            |solver, handle, workspace, lwork, info| {
                form_q(solver, handle, m, inner, k, full.at, m, tau.at, workspace, lwork, info)
            },
        )?;
        or_decline!(info);
    }
    launcher.clear_triangle(work.output(), false)?;
    or_decline!(has_orthonormal_columns(launcher, full.view())?.then_some(()));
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
    let work = or_decline!(Matrix::copy_for_squares(launcher, a)?);
    let (m, n) = (work.rows, work.columns);
    let u_columns = u.map_or(0, |u| u.shape()[1] as c_int);
    let u_job = u.map_or(b'N', |_| if u_columns == m { b'A' } else { b'S' }).cast_signed();
    let vt_job = v.map_or(b'N', |_| b'A').cast_signed();
    let matrix = |rows, columns| Matrix::new(launcher, work.dtype(), rows, columns);
    let s = matrix(n, 1)?;
    let unconverged = matrix(n, 1)?;
    let left = matrix(m, u_columns)?;
    let right = matrix(n, v.map_or(0, |_| n))?;
    let size = routine!(work, cusolverDnSgesvd_bufferSize, cusolverDnDgesvd_bufferSize);
    let run = routine!(work, cusolverDnSgesvd, cusolverDnDgesvd);
    // SAFETY: the matrices and the workspace have the sizes that the routine needs for
    // these jobs.
    let info = unsafe {
        work.solve(
            launcher,
            |solver, handle, lwork| size(solver, handle, m, n, lwork),
            |solver, handle, workspace, lwork, info| {
                run(
                    solver,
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
    or_decline!(info.filter(|&info| info == 0));
    for factor in [u.and(Some(&left)), v.and(Some(&right))].into_iter().flatten() {
        or_decline!(has_orthonormal_columns(launcher, factor.view())?.then_some(()));
    }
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
    or_decline!(a.shape().iter().all(|&side| side <= LONGEST_SYEV_SIDE).then_some(()));
    let work = or_decline!(Matrix::copy_for_squares(launcher, a)?);
    let (n, job) = (work.rows, c_int::from(vectors.is_some()));
    assert_eq!(n, work.columns);
    let own = Matrix::new(launcher, work.dtype(), n, 1)?;
    let size = routine!(work, cusolverDnSsyevd_bufferSize, cusolverDnDsyevd_bufferSize);
    let run = routine!(work, cusolverDnSsyevd, cusolverDnDsyevd);
    // SAFETY: the matrix, the values and the workspace have the sizes that the routine needs.
    let info = unsafe {
        work.solve(
            launcher,
            |solver, handle, lwork| size(solver, handle, job, LOWER, n, work.at, n, own.at, lwork),
            |solver, handle, workspace, lwork, info| {
                run(solver, handle, job, LOWER, n, work.at, n, own.at, workspace, lwork, info)
            },
        )
    }?;
    or_decline!(info.filter(|&info| info == 0));
    if vectors.is_some() && !has_orthonormal_columns(launcher, work.view())? {
        return Ok(None);
    }
    vectors.map(|vectors| work.write_to(launcher, vectors)).transpose()?;
    own.write_to(launcher, values)
}
