//! The formulas that have a twin in `kernels/generated/formulas.cuh`.

use std::sync::LazyLock;

use nd4rs_spec::Formula;
use nd4rs_spec::formulas::{self, Subject};

use crate::driver::Kernel;

#[derive(Clone, Copy)]
pub struct Twin {
    /// The formula's id.
    pub number: i64,
    /// A kernel of its own for dense FLOAT arrays.
    pub packed: Option<Kernel>,
    pub subject: Subject,
}

pub const COPY: Twin = Twin {
    number: 0,
    packed: Some(Kernel { module: "packed_arithmetic", name: ["packed", "copy"] }),
    subject: Subject::Arithmetic,
};

/// A line for each formula, in the order of their ids: its twin's name, or `-` if it has none.
const NAMES: &str = include_str!("../../../../kernels/generated/formulas.txt");

static TWINS: LazyLock<Vec<Option<Twin>>> = LazyLock::new(|| {
    let twin = |(formula, name): (&Formula, &'static str)| {
        let module = match formula.subject() {
            Subject::Arithmetic | Subject::Updater => Some("packed_arithmetic"),
            Subject::Activation | Subject::Math => Some("packed_functions"),
            _ => None,
        };
        let packed = module.map(|module| Kernel { module, name: ["packed", name] });
        let subject = formula.subject();
        (name != "-").then_some(Twin { number: formula.id() as i64, packed, subject })
    };
    formulas::all().zip(NAMES.lines()).map(twin).collect()
});

/// No formula means a copy.
pub fn twin(formula: Option<&Formula>) -> Option<Twin> {
    formula.map_or(Some(COPY), |formula| TWINS[formula.id() - 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernels_were_made_with_todays_ids() {
        assert_eq!(NAMES.lines().count(), formulas::all().count(), "run ./dev generateKernels");
        for (formula, name) in formulas::all().zip(NAMES.lines()).filter(|pair| pair.1 != "-") {
            assert_eq!(name, format!("{}_{}", formula.subject().module(), formula.name()));
        }
    }
}
