//! Functions of real numbers.

use crate::elementwise::{Formula, formula};

pub static EXP: Formula = formula!(Real, |x| x.exponential());
pub static LOG: Formula = formula!(Real, |x| x.ln());
pub static SQRT: Formula = formula!(Real, |x| x.sqrt());
pub static POWER: Formula = formula!(Real, |x, y| x.powf(y));
