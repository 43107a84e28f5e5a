//! Every elementwise function, by subject.

pub mod activation;
pub mod arithmetic;
pub mod colour;
pub mod comparison;
pub mod distance;
pub mod division;
pub mod gamma;
pub mod gate;
pub mod gradient;
pub mod layer;
pub mod levels;
pub mod logic;
pub mod loss;
pub mod math;
pub mod norm;
pub mod selection;
pub mod shift;
pub mod special;
pub mod totals;
pub mod updater;
