//! A function of elements, defined once. The CPU compiles the definition into loops, and
//! `rust/tools/ptx` translates it into CUDA C++. Both find it by its id.

use std::fmt;

use nd4rs_core::{DType, Element};

use crate::formulas::Subject;

/// The constants of one call, such as a slope or a learning rate.
pub type Params = [f64; 6];

/// Params that start with `values`, and go on with zeros.
#[inline]
pub fn leading_params(values: &[f64]) -> Params {
    std::array::from_fn(|i| values.get(i).copied().unwrap_or_default())
}

pub struct Formula {
    pub(crate) id: u16,
    pub(crate) subject: Subject,
    pub(crate) name: &'static str,
    pub(crate) inputs: usize,
    pub(crate) outputs: usize,
    pub(crate) yields_bool: bool,
    /// Without this, integers are computed as DOUBLE.
    pub(crate) takes_integers: bool,
}

impl Formula {
    /// Its place in [`crate::formulas::all`], from 1. It is never stored.
    #[inline]
    pub const fn id(&self) -> usize {
        self.id as usize
    }

    pub fn subject(&self) -> Subject {
        self.subject
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    #[inline]
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    #[inline]
    pub fn outputs(&self) -> usize {
        self.outputs
    }

    #[inline]
    pub fn yields_bool(&self) -> bool {
        self.yields_bool
    }

    /// The type that this formula works in, given the type that its operands share.
    #[inline]
    pub fn computed(&self, shared: DType) -> DType {
        match shared {
            DType::F32 => shared,
            DType::I32 | DType::I64 | DType::U64 if self.takes_integers => shared,
            _ => DType::F64,
        }
    }

    /// The type of its results, when it works in `computed`.
    #[inline]
    pub fn yielded(&self, computed: DType) -> DType {
        if self.yields_bool { DType::Bool } else { computed }
    }
}

impl PartialEq for Formula {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.subject.module(), self.name)
    }
}

/// A formula's value at one index.
pub trait Pointwise<T, const IN: usize, const OUT: usize> {
    /// See [`Formula::id`].
    const ID: usize;
    type Yield: Element;

    fn at(inputs: [T; IN], params: &Params) -> [Self::Yield; OUT];
}

/// Receives each formula's definition as a type, so that it can compile it into its own loops.
pub trait Visitor {
    fn real<F, const IN: usize, const OUT: usize>(&mut self)
    where
        F: Pointwise<f32, IN, OUT> + Pointwise<f64, IN, OUT>;

    fn number<F, const IN: usize, const OUT: usize>(&mut self)
    where
        F: Pointwise<f32, IN, OUT> + Pointwise<f64, IN, OUT>,
        F: Pointwise<i32, IN, OUT> + Pointwise<i64, IN, OUT> + Pointwise<u64, IN, OUT>;
}

/// Defines the formulas of the module's `SUBJECT`. In a body, `T` is the type being worked in.
///
/// A formula's type is `Number`, or `Real` for a function of floats only. `<bool>` marks a test,
/// and `<3>` three outputs. A name after the inputs receives the [`Params`].
macro_rules! formulas {
    ($(
        $(#[$doc:meta])*
        pub static $name:ident: $domain:ident $(<$kind:tt>)? =
            |[$($x:ident),+] $(, $params:ident)?| $body:expr;
    )+) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name),+ }

        pub(super) const COUNT: u16 = [$(Index::$name),+].len() as u16;
        pub(super) static ALL: &[&$crate::Formula] = &[$(&$name),+];

        $(
            $(#[$doc])*
            pub static $name: $crate::Formula = $crate::Formula {
                id: SUBJECT.first_id() + Index::$name as u16,
                subject: SUBJECT,
                name: stringify!($name),
                inputs: [$(stringify!($x)),+].len(),
                outputs: formulas!(@outputs $($kind)?),
                yields_bool: formulas!(@is_test $($kind)?),
                takes_integers: formulas!(@takes_integers $domain),
            };
        )+

        pub(super) fn visit(visitor: &mut impl $crate::Visitor) {$({
            const IN: usize = [$(stringify!($x)),+].len();
            const OUT: usize = formulas!(@outputs $($kind)?);
            struct This;
            impl<T: $crate::number::$domain> $crate::Pointwise<T, IN, OUT> for This {
                const ID: usize = $name.id();
                type Yield = formulas!(@yield $($kind)?);

                #[inline(always)]
                fn at([$($x),+]: [T; IN], _params: &$crate::Params) -> [Self::Yield; OUT] {
                    $(let $params = _params;)?
                    formulas!(@results $body, $($kind)?)
                }
            }
            formulas!(@visit $domain, visitor);
        })+}
    };
    (@outputs $(bool)?) => { 1 };
    (@outputs $count:literal) => { $count };
    (@is_test bool) => { true };
    (@is_test $($count:literal)?) => { false };
    (@yield bool) => { nd4rs_core::Bool };
    (@yield $($count:literal)?) => { T };
    (@results $body:expr,) => { [$body] };
    (@results $body:expr, bool) => { [nd4rs_core::Bool::from($body)] };
    (@results $body:expr, $count:literal) => { $body };
    (@takes_integers Real) => { false };
    (@takes_integers Number) => { true };
    (@visit Real, $visitor:ident) => { $visitor.real::<This, IN, OUT>() };
    (@visit Number, $visitor:ident) => { $visitor.number::<This, IN, OUT>() };
}

pub(crate) use formulas;
