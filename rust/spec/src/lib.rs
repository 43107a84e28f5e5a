//! What a kernel is asked to do, as plain values that every device understands. A spec says what
//! the result is, and the kernel chooses the algorithm.

mod attention;
mod batch_norm;
mod conv;
mod epilogue;
mod formula;
pub mod formulas;
mod gemm;
mod lanes;
mod layer_norm;
mod lrn;
mod map;
pub mod number;
mod picks;
mod pooling;
pub mod random;
pub mod recurrence;
pub mod reduction;
pub mod resample;
mod window;
pub mod word2vec;

pub use attention::{Attention, UndefinedRows};
pub use batch_norm::{BatchNorm, BatchNormPass};
pub use conv::{Channels, Conv, ConvPass, Grouping};
pub use epilogue::Epilogue;
pub use formula::{Formula, Params, Pointwise, Visitor, leading_params};
pub use gemm::{Dense, Gemm};
pub use lanes::{Direction, IndexReduction, LEAST_PLAIN_SPREAD, Scan};
pub use layer_norm::LayerNorm;
pub use lrn::Lrn;
pub use map::{Map, shared_type};
pub use picks::{Combine, PickedSlices, Picks, offset_of};
pub use pooling::Pooling;
pub use reduction::{Fold, Reduction};
pub use window::{Slide, Window};
