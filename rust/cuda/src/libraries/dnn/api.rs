//! cuDNN 9's functions for convolutions, and its descriptors.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use libloading::Library;
use nd4rs_core::device::DeviceAddress as Address;
use nd4rs_core::{Result, invalid};

use crate::driver::made;
use crate::libraries::loading::{open, reason};
use crate::libraries::{HandleKind, Statuses, library};

// From cudnn_graph.h.
const STATUSES: Statuses = Statuses { out_of_memory: 4004 };
const VERSION: u32 = 9;

pub type Raw = *mut c_void;
type Ints = *const c_int;
type Scale = *const c_void;

/// `cudnnConvolutionFwdAlgoPerf_t`, and its two namesakes for the gradients.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Candidate {
    pub algorithm: c_int,
    pub status: c_int,
    time: f32,
    memory: usize,
    pub is_deterministic: c_int,
    math: c_int,
    reserved: [c_int; 3],
}

// The three passes' functions have the same parameters: the two arrays that are read are a and b.
library! { Cudnn, STATUSES;
    fn cudnnCreate(handle: *mut Raw);
    fn cudnnSetStream(handle: Raw, stream: Raw);
    fn cudnnCreateTensorDescriptor(descriptor: *mut Raw);
    fn cudnnCreateFilterDescriptor(descriptor: *mut Raw);
    fn cudnnCreateConvolutionDescriptor(descriptor: *mut Raw);
    fn cudnnDestroyTensorDescriptor(descriptor: Raw);
    fn cudnnDestroyFilterDescriptor(descriptor: Raw);
    fn cudnnDestroyConvolutionDescriptor(descriptor: Raw);
    fn cudnnSetTensorNdDescriptor(descriptor: Raw, dtype: c_int, rank: c_int, sides: Ints, strides: Ints);
    fn cudnnSetFilterNdDescriptor(descriptor: Raw, dtype: c_int, format: c_int, rank: c_int, sides: Ints);
    fn cudnnSetConvolutionNdDescriptor(
        descriptor: Raw, rank: c_int, padding: Ints, strides: Ints, dilation: Ints, mode: c_int,
        computed: c_int
    );
    fn cudnnSetConvolutionGroupCount(descriptor: Raw, groups: c_int);
    fn cudnnSetConvolutionMathType(descriptor: Raw, math: c_int);
    fn cudnnGetConvolutionForwardAlgorithm_v7(
        handle: Raw, a: Raw, b: Raw, conv: Raw, c: Raw, most: c_int, count: *mut c_int,
        found: *mut Candidate
    );
    fn cudnnGetConvolutionBackwardDataAlgorithm_v7(
        handle: Raw, a: Raw, b: Raw, conv: Raw, c: Raw, most: c_int, count: *mut c_int,
        found: *mut Candidate
    );
    fn cudnnGetConvolutionBackwardFilterAlgorithm_v7(
        handle: Raw, a: Raw, b: Raw, conv: Raw, c: Raw, most: c_int, count: *mut c_int,
        found: *mut Candidate
    );
    fn cudnnGetConvolutionForwardWorkspaceSize(
        handle: Raw, a: Raw, b: Raw, conv: Raw, c: Raw, algorithm: c_int, bytes: *mut usize
    );
    fn cudnnGetConvolutionBackwardDataWorkspaceSize(
        handle: Raw, a: Raw, b: Raw, conv: Raw, c: Raw, algorithm: c_int, bytes: *mut usize
    );
    fn cudnnGetConvolutionBackwardFilterWorkspaceSize(
        handle: Raw, a: Raw, b: Raw, conv: Raw, c: Raw, algorithm: c_int, bytes: *mut usize
    );
    fn cudnnConvolutionForward(
        handle: Raw, alpha: Scale, a: Raw, a_at: Address, b: Raw, b_at: Address, conv: Raw,
        algorithm: c_int, work: Address, bytes: usize, beta: Scale, c: Raw, c_at: Address
    );
    fn cudnnConvolutionBackwardData(
        handle: Raw, alpha: Scale, a: Raw, a_at: Address, b: Raw, b_at: Address, conv: Raw,
        algorithm: c_int, work: Address, bytes: usize, beta: Scale, c: Raw, c_at: Address
    );
    fn cudnnConvolutionBackwardFilter(
        handle: Raw, alpha: Scale, a: Raw, a_at: Address, b: Raw, b_at: Address, conv: Raw,
        algorithm: c_int, work: Address, bytes: usize, beta: Scale, c: Raw, c_at: Address
    );
}

static LOADED: OnceLock<Option<(Cudnn, Vec<Library>)>> = OnceLock::new();

fn load() -> Result<(Cudnn, Vec<Library>)> {
    let main = open("cudnn", VERSION)?;
    // cuDNN loads these as it needs them, and ends the process if it cannot.
    let parts =
        ["cudnn_graph", "cudnn_ops", "cudnn_cnn"].into_iter().map(|part| open(part, VERSION));
    let parts = parts.collect::<Result<_>>()?;
    Ok((Cudnn::bind(main).map_err(|error| invalid!("cuDNN ({})", reason(&error)))?, parts))
}

/// Loads it on the first call, if it is installed.
pub fn cudnn() -> Option<&'static Cudnn> {
    let load_or_say = || {
        load()
            .inspect_err(|file| log::info!("Convolutions do without cuDNN: cannot load {file}"))
            .ok()
    };
    LOADED.get_or_init(load_or_say).as_ref().map(|loaded| &loaded.0)
}

pub const HANDLE: HandleKind = HandleKind {
    slot: |handles| &mut handles.dnn,
    // SAFETY: the first call writes the handle that the second takes.
    create: |handle, stream| unsafe {
        let cudnn = cudnn().expect("a handle is asked for only if cuDNN is loaded");
        cudnn.cudnnCreate(handle)?;
        cudnn.cudnnSetStream(*handle, stream)
    },
};

pub struct Descriptor {
    pub raw: Raw,
    cudnn: &'static Cudnn,
    destroy: unsafe fn(&Cudnn, Raw) -> Result<()>,
}

impl Descriptor {
    pub fn tensor(cudnn: &'static Cudnn) -> Result<Self> {
        // SAFETY: the call writes the descriptor.
        let raw = unsafe { made(|raw| cudnn.cudnnCreateTensorDescriptor(raw)) }?;
        Ok(Self { raw, cudnn, destroy: Cudnn::cudnnDestroyTensorDescriptor })
    }

    pub fn filter(cudnn: &'static Cudnn) -> Result<Self> {
        // SAFETY: the call writes the descriptor.
        let raw = unsafe { made(|raw| cudnn.cudnnCreateFilterDescriptor(raw)) }?;
        Ok(Self { raw, cudnn, destroy: Cudnn::cudnnDestroyFilterDescriptor })
    }

    pub fn convolution(cudnn: &'static Cudnn) -> Result<Self> {
        // SAFETY: the call writes the descriptor.
        let raw = unsafe { made(|raw| cudnn.cudnnCreateConvolutionDescriptor(raw)) }?;
        Ok(Self { raw, cudnn, destroy: Cudnn::cudnnDestroyConvolutionDescriptor })
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: it is live, and of the kind that `destroy` takes.
        _ = unsafe { (self.destroy)(self.cudnn, self.raw) };
    }
}
