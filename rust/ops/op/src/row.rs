//! A row of an op table.

use crate::Behaviour;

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

/// The least number of operands or arguments that a call needs. A negative one sets no bound.
pub type Count = i8;

/// What `getCustomOperations()` reports.
#[derive(Clone, Copy, Debug)]
pub struct Signature {
    pub inputs: Count,
    pub outputs: Count,
    pub floats: Count,
    pub ints: Count,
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

/// What an op does with inputs that are strings. Its behaviour sees only numbers that stand in for
/// them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Text {
    Refused,
    /// It only moves or matches the elements of the inputs at these places, which must all be
    /// strings if any is. Each distinct string arrives as one UINT64, the empty one as zero, and
    /// the outputs of that type are strings.
    Elements(&'static [usize]),
    /// As `Elements`, for any inputs. The op itself must insist that elements have one type.
    AnyInputs,
    /// Inputs after the first are messages. Each arrives as UTF-8 bytes, its strings joined by
    /// spaces.
    Messages,
    /// It takes strings and a delimiter. It gets the number of pieces in each string, and then all
    /// the pieces, numbered as for `Elements`.
    Pieces,
    /// It asks only whether its input is numeric, and gets a BOOL, the other type that is not.
    NotNumeric,
}

impl Text {
    pub const FIRST_INPUT: Self = Self::Elements(&[0]);
    pub const FIRST_TWO_INPUTS: Self = Self::Elements(&[0, 1]);
    /// The indices lie between them.
    pub const TARGET_AND_UPDATES: Self = Self::Elements(&[0, 2]);
    /// The two inputs that follow a mask.
    pub const CHOICES: Self = Self::Elements(&[1, 2]);
    /// They follow the coordinates and the shape.
    pub const VALUES_AND_DEFAULT: Self = Self::Elements(&[2, 3]);
}

pub struct Op {
    pub name: &'static str,
    pub synonyms: &'static [&'static str],
    pub identity: Identity,
    pub behaviour: &'static dyn Behaviour,
    /// How many of the first inputs the op writes, through `Call::changed`.
    pub changed_inputs: usize,
    /// Planning is much of the work of a call that has at most this many inputs. Its new outputs
    /// are then made while the plan waits, which costs more than making a light plan twice.
    pub costly_plan_inputs: u32,
    pub text: Text,
}

impl Op {
    pub const fn legacy(
        family: Family,
        number: u16,
        name: &'static str,
        behaviour: &'static dyn Behaviour,
    ) -> Self {
        Self { identity: Identity::Legacy(family, number), ..Self::internal(name, behaviour) }
    }

    /// ND4J's count for a list of any length.
    pub const VARIABLE: Count = -1;
    /// ND4J's count for arguments that may be left out.
    pub const OPTIONAL: Count = -2;

    /// It has one input, one output and no arguments, unless the row goes on to say otherwise.
    pub const fn custom(name: &'static str, behaviour: &'static dyn Behaviour) -> Self {
        let signature = Signature {
            inputs: 1,
            outputs: 1,
            floats: 0,
            ints: 0,
            allows_in_place: false,
            has_optional_input: false,
        };
        Self { identity: Identity::Custom(signature), ..Self::internal(name, behaviour) }
    }

    pub const fn internal(name: &'static str, behaviour: &'static dyn Behaviour) -> Self {
        Self {
            name,
            synonyms: &[],
            identity: Identity::Internal,
            behaviour,
            changed_inputs: 0,
            costly_plan_inputs: 0,
            text: Text::Refused,
        }
    }

    const fn signature(&mut self) -> &mut Signature {
        match &mut self.identity {
            Identity::Custom(signature) => signature,
            _ => panic!("only a custom op has a signature"),
        }
    }

    #[must_use]
    pub const fn inputs(mut self, count: Count) -> Self {
        self.signature().inputs = count;
        self
    }

    #[must_use]
    pub const fn outputs(mut self, count: Count) -> Self {
        self.signature().outputs = count;
        self
    }

    /// The count of floating-point arguments.
    #[must_use]
    pub const fn floats(mut self, count: Count) -> Self {
        self.signature().floats = count;
        self
    }

    /// The count of integer arguments.
    #[must_use]
    pub const fn ints(mut self, count: Count) -> Self {
        self.signature().ints = count;
        self
    }

    /// Lets a custom op be called in place, with its first inputs as its outputs.
    #[must_use]
    pub const fn in_place(mut self) -> Self {
        self.signature().allows_in_place = true;
        self
    }

    /// For a custom op whose reported count of inputs includes one that may be left out.
    #[must_use]
    pub const fn with_optional_input(mut self) -> Self {
        self.signature().has_optional_input = true;
        self
    }

    /// Declares that the kernel writes its first input, whatever the outputs are, so a device's
    /// copy of it goes stale.
    #[must_use]
    pub const fn changing_first_input(self) -> Self {
        self.changing_inputs(1)
    }

    /// As [`Self::changing_first_input`], for up to this many.
    #[must_use]
    pub const fn changing_inputs(self, count: usize) -> Self {
        Self { changed_inputs: count, ..self }
    }

    /// For an op that reads its inputs' values to plan. It must draw no random numbers.
    #[must_use]
    pub const fn costly_plan(self) -> Self {
        Self { costly_plan_inputs: u32::MAX, ..self }
    }

    /// As [`Self::costly_plan`], for an op whose plan is light if it has more inputs.
    #[must_use]
    pub const fn costly_plan_of_one_input(self) -> Self {
        Self { costly_plan_inputs: 1, ..self }
    }

    /// Lets the op take strings.
    #[must_use]
    pub const fn text(self, text: Text) -> Self {
        Self { text, ..self }
    }

    #[must_use]
    pub const fn also(self, synonyms: &'static [&'static str]) -> Self {
        Self { synonyms, ..self }
    }
}
