//! Factorisations of one matrix, on cuSOLVER. They have the contracts of their namesakes in rust/linalg, and decline
//! batches, empty matrices, and those whose elements are not finite or are extreme enough to need scaling.

use std::ffi::{c_int, c_void};

use nd4rs_core::device::DeviceAddress;
use nd4rs_core::{DType, Order, Result, Tensor, View};

use super::{HandleKind, Statuses, libraries, library};
use crate::driver::Gpu;
use crate::kernels::Params;
use crate::kernels::launcher::{Launcher, fetch, offload, or_decline};
use crate::kernels::reduce::{Fold, Reduction};

// From cusolver_common.h and cublas_api.h.
const STATUSES: Statuses = Statuses { out_of_memory: 2 };
const LOWER: c_int = 0;

/// The largest magnitude must lie in this range, so that sums of squares neither overflow nor vanish.
const TAME: std::ops::Range<f64> = 1e-100..1e100;

type Context = *mut c_void;
type At = DeviceAddress;

library! { Cusolver, STATUSES;
    fn cusolverDnCreate(handle: *mut Context);
    fn cusolverDnSetStream(handle: Context, stream: *mut c_void);
    fn cusolverDnSgetrf_bufferSize(handle: Context, m: c_int, n: c_int, a: At, lda: c_int, room: *mut c_int);
    fn cusolverDnDgetrf_bufferSize(handle: Context, m: c_int, n: c_int, a: At, lda: c_int, room: *mut c_int);
    fn cusolverDnSgetrf(handle: Context, m: c_int, n: c_int, a: At, lda: c_int, work: At, swaps: At, info: At);
    fn cusolverDnDgetrf(handle: Context, m: c_int, n: c_int, a: At, lda: c_int, work: At, swaps: At, info: At);
    fn cusolverDnSpotrf_bufferSize(handle: Context, half: c_int, n: c_int, a: At, lda: c_int, room: *mut c_int);
    fn cusolverDnDpotrf_bufferSize(handle: Context, half: c_int, n: c_int, a: At, lda: c_int, room: *mut c_int);
    fn cusolverDnSpotrf(handle: Context, half: c_int, n: c_int, a: At, lda: c_int, work: At, room: c_int, info: At);
    fn cusolverDnDpotrf(handle: Context, half: c_int, n: c_int, a: At, lda: c_int, work: At, room: c_int, info: At);
    fn cusolverDnDgeqrf_bufferSize(handle: Context, m: c_int, n: c_int, a: At, lda: c_int, room: *mut c_int);
    fn cusolverDnDgeqrf(handle: Context, m: c_int, n: c_int, a: At, lda: c_int, tau: At, work: At, room: c_int, info: At);
    fn cusolverDnDorgqr_bufferSize(
        handle: Context, m: c_int, n: c_int, k: c_int, a: At, lda: c_int, tau: At, room: *mut c_int
    );
    fn cusolverDnDorgqr(
        handle: Context, m: c_int, n: c_int, k: c_int, a: At, lda: c_int, tau: At, work: At, room: c_int, info: At
    );
    fn cusolverDnDgesvd_bufferSize(handle: Context, m: c_int, n: c_int, room: *mut c_int);
    fn cusolverDnDgesvd(
        handle: Context, u_job: i8, vt_job: i8, m: c_int, n: c_int, a: At, lda: c_int, values: At, u: At, ldu: c_int,
        vt: At, ldvt: c_int, work: At, room: c_int, unconverged: At, info: At
    );
    fn cusolverDnDsyevd_bufferSize(
        handle: Context, job: c_int, half: c_int, n: c_int, a: At, lda: c_int, values: At, room: *mut c_int
    );
    fn cusolverDnDsyevd(
        handle: Context, job: c_int, half: c_int, n: c_int, a: At, lda: c_int, values: At, work: At, room: c_int, info: At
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
    at: At,
    rows: c_int,
    columns: c_int,
}

impl Matrix {
    fn new(launcher: &Launcher, dtype: DType, rows: c_int, columns: c_int) -> Result<Self> {
        let tensor = Tensor::new(dtype, &[rows.max(1) as usize, columns.max(1) as usize], Order::ColumnMajor)?;
        Ok(Self { at: launcher.output(tensor.view())?.first, tensor, rows, columns })
    }

    /// There is none if the matrix is of a kind that is declined.
    fn copy_of(launcher: &Launcher, a: View, dtype: DType) -> Result<Option<Self>> {
        // cuSOLVER's 32-bit interface counts elements in an int, and Q may be square.
        let fits = |side: &usize| (1..=c_int::MAX.isqrt() as usize).contains(side);
        or_decline!((a.rank() == 2 && a.shape().iter().all(fits)).then_some(()));
        let matrix = Self::new(launcher, dtype, a.shape()[0] as c_int, a.shape()[1] as c_int)?;
        or_decline!(launcher.copy(a, matrix.view())?);
        let (largest, params) = (Tensor::new(DType::F64, &[], Order::RowMajor)?, &Params::default());
        let farthest = Reduction {
            map: Some("arithmetic::ABS::This"),
            fold: Fold::Max,
            finish: None,
            rescue: None,
            computed: dtype,
            params,
        };
        or_decline!(launcher.reduce(farthest, &[matrix.view()], &[true, true], largest.view())?);
        Ok(TAME.contains(&fetch::<f64>(largest.view())?[0]).then_some(matrix))
    }

    fn view(&self) -> View<'_> {
        self.tensor.view()
    }

    /// Fills a matrix from our top left corner, or a vector from our first column.
    fn write_to(&self, launcher: &Launcher, target: View) -> Result<Option<()>> {
        let corner = nd4rs_core::Layout::new(target.shape(), &self.view().strides()[..target.rank()])?;
        launcher.copy(self.view().relaid(&corner), target)
    }

    /// Runs a routine with the work space that `size` asks for, and returns LAPACK's INFO.
    fn solve(
        &self,
        launcher: &Launcher,
        size: impl FnOnce(&Cusolver, Context, *mut c_int) -> Result<()>,
        run: impl FnOnce(&Cusolver, Context, At, c_int, At) -> Result<()>,
    ) -> Result<c_int> {
        let (solver, mut room) = (&libraries().solver, 0);
        HANDLE.with(launcher.gpu, |handle| size(solver, handle, &raw mut room))?;
        let (work, info) = (Self::new(launcher, self.view().dtype(), room, 1)?, Self::new(launcher, DType::I32, 1, 1)?);
        HANDLE.with(launcher.gpu, |handle| run(solver, handle, work.at, room, info.at))?;
        Ok(fetch(info.view())?[0])
    }
}

/// The zero-based row that a positive INFO names.
fn row_at_fault(info: c_int) -> Option<usize> {
    usize::try_from(info - 1).ok()
}

/// Also gives the index of the first zero on U's diagonal. `swaps` is one row.
pub fn getrf(a: View, factors: View, swaps: View) -> Option<Option<usize>> {
    let mut outcome = None;
    offload(&[factors, swaps], |launcher| {
        let work = or_decline!(Matrix::copy_of(launcher, a, a.dtype().real())?);
        let (m, n, is_single) = (work.rows, work.columns, a.dtype().real() == DType::F32);
        let pivots = Matrix::new(launcher, DType::I32, 1, m.min(n))?;
        let size =
            if is_single { Cusolver::cusolverDnSgetrf_bufferSize } else { Cusolver::cusolverDnDgetrf_bufferSize };
        let run = if is_single { Cusolver::cusolverDnSgetrf } else { Cusolver::cusolverDnDgetrf };
        // SAFETY: the matrix, the pivots and the work space have the sizes and the type that the routine needs.
        let info = unsafe {
            work.solve(
                launcher,
                |solver, handle, room| size(solver, handle, m, n, work.at, m, room),
                |solver, handle, space, _, info| run(solver, handle, m, n, work.at, m, space, pivots.at, info),
            )
        }?;
        outcome = Some(row_at_fault(info));
        Ok(work.write_to(launcher, factors)?.and(pivots.write_to(launcher, swaps)?))
    });
    outcome
}

/// Writes nothing, and gives the last row of the minor, if that is not positive definite.
pub fn potrf(a: View, factor: View) -> Option<Option<usize>> {
    let mut outcome = None;
    offload(&[factor], |launcher| {
        let work = or_decline!(Matrix::copy_of(launcher, a, a.dtype().real())?);
        let (n, is_single) = (work.rows, a.dtype().real() == DType::F32);
        assert_eq!(n, work.columns);
        let size =
            if is_single { Cusolver::cusolverDnSpotrf_bufferSize } else { Cusolver::cusolverDnDpotrf_bufferSize };
        let run = if is_single { Cusolver::cusolverDnSpotrf } else { Cusolver::cusolverDnDpotrf };
        // SAFETY: the matrix and the work space have the sizes and the type that the routine needs.
        let info = unsafe {
            work.solve(
                launcher,
                |solver, handle, room| size(solver, handle, LOWER, n, work.at, n, room),
                |solver, handle, space, room, info| run(solver, handle, LOWER, n, work.at, n, space, room, info),
            )
        }?;
        outcome = Some(row_at_fault(info));
        if info == 0 {
            launcher.clear_triangle(work.view(), true)?;
            work.write_to(launcher, factor)?;
        }
        Ok(Some(()))
    });
    outcome
}

/// `q` has as many columns as `r` has rows: either all of `a`'s rows, or the shorter of its sides.
pub fn qr(a: View, q: View, r: View) -> bool {
    offload(&[q, r], |launcher| {
        let work = or_decline!(Matrix::copy_of(launcher, a, DType::F64)?);
        let (m, n, inner) = (work.rows, work.columns, q.shape()[1] as c_int);
        let (k, full) = (m.min(n), Matrix::new(launcher, DType::F64, m, inner)?);
        let (tau, reflectors) = (Matrix::new(launcher, DType::F64, k, 1)?, full.view().shortened(1, k as usize)?);
        // SAFETY: the matrices and the work spaces have the sizes that the routines need, and m ≥ inner ≥ k.
        unsafe {
            work.solve(
                launcher,
                |solver, handle, room| solver.cusolverDnDgeqrf_bufferSize(handle, m, n, work.at, m, room),
                |solver, handle, space, room, info| {
                    solver.cusolverDnDgeqrf(handle, m, n, work.at, m, tau.at, space, room, info)
                },
            )?;
            launcher.copy(View::scalar(&0.0), full.view())?;
            work.write_to(launcher, full.view().relaid(&reflectors))?;
            full.solve(
                launcher,
                |solver, handle, room| {
                    solver.cusolverDnDorgqr_bufferSize(handle, m, inner, k, full.at, m, tau.at, room)
                },
                |solver, handle, space, room, info| {
                    solver.cusolverDnDorgqr(handle, m, inner, k, full.at, m, tau.at, space, room, info)
                },
            )?;
        }
        launcher.clear_triangle(work.view(), false)?;
        Ok(full.write_to(launcher, q)?.and(work.write_to(launcher, r)?))
    })
}

/// Each of `u` and `v` is square, or has a column for each value.
pub fn svd(a: View, values: View, u: Option<View>, v: Option<View>) -> bool {
    let outputs: Vec<View> = [Some(values), u, v].into_iter().flatten().collect();
    a.rank() == 2
        && offload(&outputs, |launcher| {
            // cuSOLVER takes only a matrix that is not wide, and the transpose has the same factors the other way round.
            let (turned, is_wide) = (a.select([1, 0])?, a.shape()[0] < a.shape()[1]);
            let (a, u, v) = if is_wide { (a.relaid(&turned), v, u) } else { (a, u, v) };
            let work = or_decline!(Matrix::copy_of(launcher, a, DType::F64)?);
            let (m, n, u_columns) = (work.rows, work.columns, u.map_or(0, |u| u.shape()[1] as c_int));
            let u_job = u.map_or(b'N', |_| if u_columns == m { b'A' } else { b'S' }).cast_signed();
            let vt_job = v.map_or(b'N', |_| b'A').cast_signed();
            let matrix = |rows, columns| Matrix::new(launcher, DType::F64, rows, columns);
            let (s, spare, left, right) =
                (matrix(n, 1)?, matrix(n, 1)?, matrix(m, u_columns)?, matrix(n, v.map_or(0, |_| n))?);
            // SAFETY: the matrices and the work space have the sizes that the routine needs for these jobs.
            let info = unsafe {
                work.solve(
                    launcher,
                    |solver, handle, room| solver.cusolverDnDgesvd_bufferSize(handle, m, n, room),
                    |solver, handle, space, room, info| {
                        solver.cusolverDnDgesvd(
                            handle, u_job, vt_job, m, n, work.at, m, s.at, left.at, m, right.at, n, space, room,
                            spare.at, info,
                        )
                    },
                )
            }?;
            or_decline!((info == 0).then_some(()));
            u.map(|u| left.write_to(launcher, u)).transpose()?;
            v.map(|v| right.write_to(launcher, v.relaid(&v.select([1, 0])?))).transpose()?;
            s.write_to(launcher, values)
        })
}

/// Reads the lower triangle.
pub fn syev(a: View, values: View, vectors: Option<View>) -> bool {
    offload(&[values, vectors.unwrap_or(values)], |launcher| {
        let work = or_decline!(Matrix::copy_of(launcher, a, DType::F64)?);
        let (n, job) = (work.rows, c_int::from(vectors.is_some()));
        assert_eq!(n, work.columns);
        let own = Matrix::new(launcher, DType::F64, n, 1)?;
        // SAFETY: the matrix, the values and the work space have the sizes that the routine needs.
        let info = unsafe {
            work.solve(
                launcher,
                |solver, handle, room| {
                    solver.cusolverDnDsyevd_bufferSize(handle, job, LOWER, n, work.at, n, own.at, room)
                },
                |solver, handle, space, room, info| {
                    solver.cusolverDnDsyevd(handle, job, LOWER, n, work.at, n, own.at, space, room, info)
                },
            )
        }?;
        or_decline!((info == 0).then_some(()));
        vectors.map(|vectors| work.write_to(launcher, vectors)).transpose()?;
        own.write_to(launcher, values)
    })
}
