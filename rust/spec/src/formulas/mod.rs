//! Every elementwise function, by subject.

use crate::{Formula, Visitor};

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
pub mod uncommon;
pub mod updater;

macro_rules! subjects {
    ($($variant:ident in $module:ident,)+) => {
        /// The module of a formula.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Subject { $($variant),+ }

        impl Subject {
            pub fn module(self) -> &'static str {
                [$(stringify!($module)),+][self as usize]
            }
        }

        /// The number of formulas in each subject.
        const COUNTS: &[u16] = &[$($module::COUNT),+];

        /// Every formula, in the order of their ids.
        pub fn all() -> impl Iterator<Item = &'static Formula> {
            [$($module::ALL),+].into_iter().flatten().copied()
        }

        /// Shows the definition of every formula to a device, in the order of their ids.
        pub fn visit(visitor: &mut impl Visitor) {
            $($module::visit(visitor);)+
        }
    };
}

subjects! {
    Activation in activation,
    Arithmetic in arithmetic,
    Colour in colour,
    Comparison in comparison,
    Distance in distance,
    Division in division,
    Gamma in gamma,
    Gate in gate,
    Gradient in gradient,
    Layer in layer,
    Levels in levels,
    Logic in logic,
    Loss in loss,
    Math in math,
    Norm in norm,
    Selection in selection,
    Shift in shift,
    Special in special,
    Totals in totals,
    Uncommon in uncommon,
    Updater in updater,
}

impl Subject {
    /// Ids start at 1, since a GPU's kernels take 0 for a plain copy.
    pub(crate) const fn first_id(self) -> u16 {
        let (mut id, mut earlier) = (1, 0);
        while earlier < self as usize {
            id += COUNTS[earlier];
            earlier += 1;
        }
        id
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn ids_count_up_from_one() {
        for (formula, id) in super::all().zip(1..) {
            assert_eq!(formula.id(), id, "{formula:?}");
        }
    }
}
