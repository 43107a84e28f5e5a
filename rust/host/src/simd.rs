//! The instruction set, chosen once at run time.

use std::sync::LazyLock;

use pulp::Arch;

static ARCH: LazyLock<Arch> = LazyLock::new(choose);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Level {
    Baseline,
    Neon,
    Avx2,
    Avx512,
}

impl Level {
    pub fn name(self) -> &'static str {
        ["baseline", "NEON", "AVX2", "AVX-512"][self as usize]
    }
}

/// The best that the processor has, unless `ND4RS_SIMD` names a lower level.
fn choose() -> Arch {
    match std::env::var("ND4RS_SIMD").unwrap_or_default().to_ascii_lowercase().as_str() {
        "" => Arch::new(),
        "baseline" => Arch::Scalar,
        #[cfg(target_arch = "x86_64")]
        "avx2" => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
        other => {
            log::warn!(
                "ND4RS_SIMD is ignored, because '{other}' is neither baseline nor, on x86, avx2"
            );
            Arch::new()
        }
    }
}

/// Runs `kernel` compiled for this processor. Only what is inlined into it benefits, so mark the
/// closure and all that it calls `#[inline(always)]`.
#[inline(always)]
pub fn dispatch<R>(kernel: impl FnOnce() -> R) -> R {
    ARCH.dispatch(kernel)
}

/// As [`dispatch`]. The kernel learns whether it is compiled with fused multiply-adds, as a
/// constant. Without them, `mul_add` is a slow call.
#[inline(always)]
pub fn dispatch_with_fma<R>(kernel: impl FnOnce(bool) -> R) -> R {
    struct Kernel<F>(F);

    impl<R, F: FnOnce(bool) -> R> pulp::WithSimd for Kernel<F> {
        type Output = R;

        #[inline(always)]
        fn with_simd<S: pulp::Simd>(self, _: S) -> R {
            self.0(!S::IS_SCALAR)
        }
    }
    ARCH.dispatch(Kernel(kernel))
}

#[inline]
pub fn level() -> Level {
    match *ARCH {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => Level::Avx512,
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => Level::Avx2,
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => Level::Neon,
        _ => Level::Baseline,
    }
}

/// Costs nothing, and stops a compiler from vectorising a loop of groups across the groups, which
/// takes gathers.
#[inline(always)]
pub fn keep_loop_whole() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}

/// Elements that [`map`] works on at once.
pub const GROUP: usize = 16;

/// Writes `function` of the inputs at each index. A compiler's own loop does not vectorise if an
/// output is also an input, and ends with a long scalar tail. This reads a group before it writes
/// it, and ends with a group that overlaps.
///
/// # Safety
/// Each pointer is valid for `len` elements, and any two runs are the same or apart.
#[inline(always)]
// Iterators' closures would not be compiled for the caller's instruction set.
#[allow(clippy::needless_range_loop)]
pub unsafe fn map<I: Copy + Default, O: Copy + Default, const IN: usize, const OUT: usize>(
    inputs: [*const I; IN],
    outputs: [*mut O; OUT],
    len: usize,
    function: impl Fn([I; IN]) -> [O; OUT],
) {
    /// # Safety
    /// The group is inside each run.
    #[inline(always)]
    unsafe fn read<I: Copy + Default, const IN: usize, const N: usize>(
        inputs: [*const I; IN],
        at: usize,
    ) -> [[I; N]; IN] {
        let mut groups = [[I::default(); N]; IN];
        for operand in 0..IN {
            // SAFETY: the caller's guarantee.
            groups[operand] = unsafe { *inputs[operand].add(at).cast() };
        }
        groups
    }
    /// # Safety
    /// The group is inside each run.
    #[inline(always)]
    unsafe fn write<
        I: Copy + Default,
        O: Copy + Default,
        const IN: usize,
        const OUT: usize,
        const N: usize,
    >(
        function: &impl Fn([I; IN]) -> [O; OUT],
        groups: [[I; N]; IN],
        outputs: [*mut O; OUT],
        at: usize,
    ) {
        let mut results = [[O::default(); N]; OUT];
        for lane in 0..N {
            let mut arguments = [I::default(); IN];
            for operand in 0..IN {
                arguments[operand] = groups[operand][lane];
            }
            let values = function(arguments);
            for operand in 0..OUT {
                results[operand][lane] = values[operand];
            }
        }
        for operand in 0..OUT {
            // SAFETY: the caller's guarantee.
            unsafe { *outputs[operand].add(at).cast() = results[operand] };
        }
    }
    // SAFETY: each group ends within `len`.
    unsafe {
        if len < GROUP {
            for at in 0..len {
                keep_loop_whole();
                write(&function, read::<I, IN, 1>(inputs, at), outputs, at);
            }
            return;
        }
        let ends = [len - GROUP, 0];
        let old_ends =
            [read::<I, IN, GROUP>(inputs, ends[0]), read::<I, IN, GROUP>(inputs, ends[1])];
        // A store that straddles two cache lines costs double, so a long run starts with an
        // overlapping group too.
        let start = if len < 8 * GROUP {
            0
        } else {
            (outputs[0].addr() / size_of::<O>()).wrapping_neg() % GROUP
        };
        let mut at = start;
        while at + GROUP < len {
            keep_loop_whole();
            write(&function, read::<I, IN, GROUP>(inputs, at), outputs, at);
            at += GROUP;
        }
        for end in 0..1 + usize::from(start > 0) {
            keep_loop_whole();
            write(&function, old_ends[end], outputs, ends[end]);
        }
    }
}

/// [`map`] from one slice into another, or into itself if `source` is `None`.
#[inline(always)]
pub fn map_slice<T: Copy + Default>(
    source: Option<&[T]>,
    target: &mut [T],
    function: impl Fn(T) -> T,
) {
    let (len, target) = (target.len(), target.as_mut_ptr());
    let source = source.map_or(target.cast_const(), |source| source[..len].as_ptr());
    // SAFETY: both have this length, and the target is exclusive.
    unsafe {
        map(
            [source],
            [target],
            len,
            #[inline(always)]
            |[x]| [function(x)],
        )
    }
}

/// [`map`] of a slice and another into the first.
#[inline(always)]
pub fn update_slice<T: Copy + Default>(
    target: &mut [T],
    other: &[T],
    function: impl Fn(T, T) -> T,
) {
    let (len, target) = (target.len(), target.as_mut_ptr());
    // SAFETY: both have this length, and the target is exclusive.
    unsafe {
        map(
            [target.cast_const(), other[..len].as_ptr()],
            [target],
            len,
            #[inline(always)]
            |[x, y]| [function(x, y)],
        )
    }
}

/// Asks for the cache line at any address, valid or not.
#[inline(always)]
pub fn prefetch<T>(element: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(element.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = element;
}
