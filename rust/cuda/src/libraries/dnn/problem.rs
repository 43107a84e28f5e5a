//! One pass of a convolution in cuDNN's terms, and the algorithm for it.

use std::collections::HashMap;
use std::ffi::{c_int, c_void};
use std::sync::{LazyLock, Mutex};

use nd4rs_core::device::DeviceAddress;
use nd4rs_core::{DType, ErrorKind, Result};

use super::api::{Candidate, Cudnn, Descriptor, HANDLE, Raw};
use crate::driver::{Gpu, lock};
use crate::libraries::allows_tf32;

// From cudnn_graph.h.
const CROSS_CORRELATION: c_int = 1;
const DEFAULT_MATH: c_int = 0;
const TENSOR_OP_MATH: c_int = 1;
const FMA_MATH: c_int = 3;

const MOST_CANDIDATES: usize = 16;
const MOST_WORKSPACE_BYTES: usize = 1 << 30;
/// The choices are forgotten past this many, so that ever-changing shapes do not grow memory.
const MOST_CHOICES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pass {
    Forward,
    BackwardData,
    BackwardWeights,
}

impl Pass {
    /// From the image's, the weights' and the result's to the two that are read and the one written.
    pub fn in_call_order<T>(self, [image, weights, result]: [T; 3]) -> [T; 3] {
        match self {
            Self::Forward => [image, weights, result],
            Self::BackwardData => [weights, result, image],
            Self::BackwardWeights => [image, result, weights],
        }
    }

    /// cuDNN's numbers for its algorithms that are plain sums of products. The others, FFT and
    /// Winograd's, round worse and spread a NaN beyond its windows.
    fn plain_algorithms(self) -> &'static [c_int] {
        match self {
            Self::Forward => &[0, 1, 2],
            Self::BackwardData => &[0, 1],
            Self::BackwardWeights => &[0, 1, 3],
        }
    }
}

/// Shapes have two or three sides after the two axes of examples, channels or filters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub pass: Pass,
    pub dtype: DType,
    pub is_channels_last: bool,
    pub groups: c_int,
    /// Of the image, the weights and the result. None has 2^31 elements.
    pub shapes: [Vec<c_int>; 3],
    pub padding: Vec<c_int>,
    pub strides: Vec<c_int>,
    pub dilation: Vec<c_int>,
}

#[derive(Clone, Copy)]
struct Choice {
    algorithm: c_int,
    workspace_bytes: usize,
}

/// By the kind of GPU too.
type Choices = HashMap<((i32, i32), Problem), Option<Choice>>;

static CHOICES: LazyLock<Mutex<Choices>> = LazyLock::new(Mutex::default);

/// A problem that cuDNN can do.
pub struct Plan {
    cudnn: &'static Cudnn,
    pass: Pass,
    dtype: DType,
    /// In the order of the call.
    arrays: [Descriptor; 3],
    convolution: Descriptor,
    choice: Choice,
}

fn type_code(dtype: DType) -> c_int {
    match dtype {
        DType::F32 => 0,
        DType::F64 => 1,
        DType::F16 => 2,
        _ => 9,
    }
}

impl Problem {
    /// There is none unless cuDNN has a plain algorithm whose results repeat.
    pub fn plan(self, cudnn: &'static Cudnn, gpu: &Gpu) -> Result<Option<Plan>> {
        let key = (gpu.generation, self);
        let (problem, known) = (&key.1, lock(&CHOICES).get(&key).copied());
        if matches!(known, Some(None)) {
            return Ok(None);
        }
        let attempt = || {
            let (arrays, convolution) = problem.describe(cudnn)?;
            let choose = |handle| problem.choose(cudnn, handle, &arrays, &convolution);
            let choice = known.map_or_else(|| HANDLE.with(gpu, choose), Ok)?;
            let (pass, dtype) = (problem.pass, problem.dtype);
            Ok(choice.map(|choice| Plan { cudnn, pass, dtype, arrays, convolution, choice }))
        };
        let outcome: Result<Option<Plan>> = attempt();
        let plan = match outcome {
            Err(error) if error.kind() != ErrorKind::DeviceFull => {
                log::debug!("cuDNN declines {problem:?}: {error}");
                None
            }
            outcome => outcome?,
        };
        if known.is_none() {
            let mut choices = lock(&CHOICES);
            if choices.len() >= MOST_CHOICES {
                choices.clear();
            }
            choices.insert(key, plan.as_ref().map(|plan| plan.choice));
        }
        Ok(plan)
    }

    fn dense_strides(&self, shape: &[c_int]) -> Vec<c_int> {
        let (mut strides, mut stride) = (vec![0; shape.len()], 1);
        for axis in super::innermost_first(shape.len(), self.is_channels_last) {
            strides[axis] = stride;
            stride *= shape[axis];
        }
        strides
    }

    fn describe(&self, cudnn: &'static Cudnn) -> Result<([Descriptor; 3], Descriptor)> {
        let (code, rank) = (type_code(self.dtype), self.shapes[0].len() as c_int);
        let [image, weights, result] =
            [Descriptor::tensor(cudnn)?, Descriptor::filter(cudnn)?, Descriptor::tensor(cudnn)?];
        let convolution = Descriptor::convolution(cudnn)?;
        let math = match self.dtype {
            DType::F32 if !allows_tf32() => FMA_MATH,
            DType::F32 | DType::F64 => DEFAULT_MATH,
            _ => TENSOR_OP_MATH,
        };
        // SAFETY: the descriptors are live, and each list is as long as its rank says.
        unsafe {
            for (tensor, shape) in [(&image, &self.shapes[0]), (&result, &self.shapes[2])] {
                let strides = self.dense_strides(shape);
                cudnn.cudnnSetTensorNdDescriptor(
                    tensor.raw,
                    code,
                    rank,
                    shape.as_ptr(),
                    strides.as_ptr(),
                )?;
            }
            let format = self.is_channels_last.into();
            cudnn.cudnnSetFilterNdDescriptor(
                weights.raw,
                code,
                format,
                rank,
                self.shapes[1].as_ptr(),
            )?;
            cudnn.cudnnSetConvolutionNdDescriptor(
                convolution.raw,
                rank - 2,
                self.padding.as_ptr(),
                self.strides.as_ptr(),
                self.dilation.as_ptr(),
                CROSS_CORRELATION,
                type_code(self.dtype.real()),
            )?;
            cudnn.cudnnSetConvolutionGroupCount(convolution.raw, self.groups)?;
            cudnn.cudnnSetConvolutionMathType(convolution.raw, math)?;
        }
        Ok((self.pass.in_call_order([image, weights, result]), convolution))
    }

    /// Goes by cuDNN's estimates, since a choice by timing would differ from run to run.
    fn choose(
        &self,
        cudnn: &Cudnn,
        handle: Raw,
        arrays: &[Descriptor; 3],
        convolution: &Descriptor,
    ) -> Result<Option<Choice>> {
        let rank = match self.pass {
            Pass::Forward => Cudnn::cudnnGetConvolutionForwardAlgorithm_v7,
            Pass::BackwardData => Cudnn::cudnnGetConvolutionBackwardDataAlgorithm_v7,
            Pass::BackwardWeights => Cudnn::cudnnGetConvolutionBackwardFilterAlgorithm_v7,
        };
        let size = match self.pass {
            Pass::Forward => Cudnn::cudnnGetConvolutionForwardWorkspaceSize,
            Pass::BackwardData => Cudnn::cudnnGetConvolutionBackwardDataWorkspaceSize,
            Pass::BackwardWeights => Cudnn::cudnnGetConvolutionBackwardFilterWorkspaceSize,
        };
        let ([a, b, c], conv) = (arrays.each_ref().map(|array| array.raw), convolution.raw);
        let (mut ranked, mut count) = ([Candidate::default(); MOST_CANDIDATES], 0);
        let most = MOST_CANDIDATES as c_int;
        // SAFETY: the descriptors are set, and there is room for that many candidates.
        unsafe { rank(cudnn, handle, a, b, conv, c, most, &raw mut count, ranked.as_mut_ptr()) }?;
        let is_fit = |it: &&Candidate| {
            it.status == 0
                && it.is_deterministic != 0
                && self.pass.plain_algorithms().contains(&it.algorithm)
        };
        Ok(ranked.iter().take(count as usize).filter(is_fit).find_map(
            |&Candidate { algorithm, .. }| {
                let mut workspace_bytes = 0;
                // SAFETY: as above, and the call writes the size.
                unsafe { size(cudnn, handle, a, b, conv, c, algorithm, &raw mut workspace_bytes) }
                    .ok()?;
                (workspace_bytes <= MOST_WORKSPACE_BYTES)
                    .then_some(Choice { algorithm, workspace_bytes })
            },
        ))
    }
}

impl Plan {
    pub fn workspace_bytes(&self) -> usize {
        self.choice.workspace_bytes
    }

    /// # Safety
    /// The arrays, in the order of the call, are on the GPU and as the problem describes them. The
    /// workspace has its size.
    pub unsafe fn run(
        &self,
        gpu: &Gpu,
        [a_at, b_at, c_at]: [DeviceAddress; 3],
        work: DeviceAddress,
    ) -> Result<()> {
        let run = match self.pass {
            Pass::Forward => Cudnn::cudnnConvolutionForward,
            Pass::BackwardData => Cudnn::cudnnConvolutionBackwardData,
            Pass::BackwardWeights => Cudnn::cudnnConvolutionBackwardFilter,
        };
        let [one, zero]: [*const c_void; 2] = if self.dtype == DType::F64 {
            [&1_f64, &0_f64].map(|scale| std::ptr::from_ref(scale).cast())
        } else {
            [&1_f32, &0_f32].map(|scale| std::ptr::from_ref(scale).cast())
        };
        let ([a, b, c], conv) =
            (self.arrays.each_ref().map(|array| array.raw), self.convolution.raw);
        let Choice { algorithm, workspace_bytes: bytes } = self.choice;
        // SAFETY: the caller's guarantee.
        HANDLE.with(gpu, |handle| unsafe {
            run(
                self.cudnn, handle, one, a, a_at, b, b_at, conv, algorithm, work, bytes, zero, c,
                c_at,
            )
        })
    }
}
