use nd4rs_core::{DType, Dims, Order, Result, View};
use smallvec::SmallVec;

use crate::Call;

macro_rules! families {
    ($($variant:ident = $constant:literal,)+) => {
        /// ND4J's older ops have no unique names: a family and a number identify them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Family { $($variant),+ }

        impl Family {
            /// Each family with its name as a Java constant.
            pub const ALL: &[(Family, &str)] = &[$((Family::$variant, $constant)),+];
        }
    };
}

families! {
    Broadcast = "BROADCAST",
    BroadcastBool = "BROADCAST_BOOL",
    IndexReduce = "INDEX_REDUCE",
    Pairwise = "PAIRWISE",
    PairwiseBool = "PAIRWISE_BOOL",
    Random = "RANDOM",
    Reduce3 = "REDUCE3",
    ReduceBool = "REDUCE_BOOL",
    ReduceFloat = "REDUCE_FLOAT",
    ReduceLong = "REDUCE_LONG",
    ReduceSame = "REDUCE_SAME",
    Scalar = "SCALAR",
    ScalarBool = "SCALAR_BOOL",
    SummaryStats = "SUMMARY_STATS",
    TransformAny = "TRANSFORM_ANY",
    TransformBool = "TRANSFORM_BOOL",
    TransformFloat = "TRANSFORM_FLOAT",
    TransformSame = "TRANSFORM_SAME",
    TransformStrict = "TRANSFORM_STRICT",
}

/// What `getCustomOperations()` reports. A count is the least that a call needs; a negative one sets no bound.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub inputs: i8,
    pub outputs: i8,
    pub floats: i8,
    pub ints: i8,
    pub allows_in_place: bool,
    /// Whether a call may have one input fewer than is reported.
    pub has_optional_input: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Identity {
    Legacy(Family, u16),
    Custom(Signature),
    /// Called by name from our own Java, and not reported to ND4J.
    Internal,
}

pub struct Op {
    pub name: &'static str,
    pub synonyms: &'static [&'static str],
    pub identity: Identity,
    pub behaviour: &'static dyn Behaviour,
    /// How many of the first inputs the kernel writes.
    pub changed_inputs: usize,
}

impl Op {
    pub const fn legacy(family: Family, number: u16, name: &'static str, behaviour: &'static dyn Behaviour) -> Self {
        Self { identity: Identity::Legacy(family, number), ..Self::internal(name, behaviour) }
    }

    /// The counts are of inputs, outputs, floating-point arguments and integer arguments.
    pub const fn custom(name: &'static str, counts: [i8; 4], behaviour: &'static dyn Behaviour) -> Self {
        let [inputs, outputs, floats, ints] = counts;
        let signature = Signature { inputs, outputs, floats, ints, allows_in_place: false, has_optional_input: false };
        Self { identity: Identity::Custom(signature), ..Self::internal(name, behaviour) }
    }

    pub const fn internal(name: &'static str, behaviour: &'static dyn Behaviour) -> Self {
        Self { name, synonyms: &[], identity: Identity::Internal, behaviour, changed_inputs: 0 }
    }

    /// Lets a custom op be called in place, with its first inputs as its outputs.
    #[must_use]
    pub const fn in_place(mut self) -> Self {
        if let Identity::Custom(signature) = &mut self.identity {
            signature.allows_in_place = true;
        }
        self
    }

    /// For a custom op whose reported count of inputs includes one that may be left out.
    #[must_use]
    pub const fn with_optional_input(mut self) -> Self {
        if let Identity::Custom(signature) = &mut self.identity {
            signature.has_optional_input = true;
        }
        self
    }

    /// Declares that the kernel writes its first input, whatever the outputs are, so a device's copy of it goes stale.
    #[must_use]
    pub const fn changing_first_input(self) -> Self {
        self.changing_inputs(1)
    }

    /// As [`Self::changing_first_input`], for up to this many.
    #[must_use]
    pub const fn changing_inputs(self, count: usize) -> Self {
        Self { changed_inputs: count, ..self }
    }

    #[must_use]
    pub const fn also(self, synonyms: &'static [&'static str]) -> Self {
        Self { synonyms, ..self }
    }
}

/// The shape of one output, and the type and order that it gets if ND4J has to allocate it.
#[derive(Debug)]
pub struct Spec {
    pub shape: Dims,
    pub dtype: DType,
    pub order: Order,
}

pub type Specs = SmallVec<[Spec; 1]>;

impl Spec {
    #[inline]
    pub fn new(dtype: DType, shape: &[usize]) -> Self {
        Self { shape: Dims::from_slice(shape), dtype, order: Order::RowMajor }
    }

    #[inline]
    pub fn like(view: View) -> Self {
        Self { order: view.order(), ..Self::new(view.dtype(), view.shape()) }
    }

    /// This as an op's only output.
    #[inline]
    pub fn alone(self) -> Result<Specs> {
        Ok(Specs::from_buf([self]))
    }
}

/// How a kernel treats its outputs.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// An output may be the very elements of an input. Otherwise such an input is copied first.
    pub works_in_place: bool,
    /// The old values of the outputs matter.
    pub reads_outputs: bool,
}

impl Traits {
    pub const IN_PLACE: Self = Self { works_in_place: true, reads_outputs: false };
}

pub trait Behaviour: Sync {
    /// Checks everything about the call but its outputs, which may be absent, and says what they must be. It runs no
    /// kernel that writes, so every device shares it and a refused call changes nothing.
    fn shapes(&self, call: &Call) -> Result<Specs>;

    /// Runs a call that [`Self::shapes`] accepted. The outputs have the shapes that it gave, but any type and strides,
    /// and overlap no input except as [`Traits::works_in_place`] allows.
    fn run_kernels(&self, call: &Call) -> Result<()>;

    /// Whether [`Self::shapes`] would plainly accept the call and ask for the outputs that it has. Building the specs
    /// costs as much as a small kernel, so this shortcut pays for ops that are called on tiny arrays.
    fn fits_plainly(&self, _call: &Call) -> bool {
        false
    }

    /// False if the first input gives only a shape, as the target of an assignment does. A GPU then needs no copy of it.
    fn reads_first_input(&self, _call: &Call) -> bool {
        true
    }

    fn traits(&self, _call: &Call) -> Traits {
        Traits::default()
    }
}
