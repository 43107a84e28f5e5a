//! The formulas that have a twin in `kernels/generated/formulas.cuh`.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::driver::Kernel;

#[derive(Clone, Copy)]
pub struct Twin {
    pub number: i64,
    /// A kernel of its own for dense FLOAT arrays.
    pub packed: Option<Kernel>,
    /// Whether it can be the last step of a reduction.
    pub finishes: bool,
}

pub const COPY: Twin =
    Twin { number: 0, packed: Some(Kernel { module: "packed_arithmetic", name: ["packed", "copy"] }), finishes: true };

/// By module and name.
static TWINS: LazyLock<HashMap<(&str, &str), Twin>> = LazyLock::new(|| {
    let twin = |(line, number): (&'static str, i64)| {
        let (module, name) = line.split_once('_').expect("a line names a module");
        let file = match module {
            "arithmetic" | "updater" => Some("packed_arithmetic"),
            "activation" | "math" => Some("packed_functions"),
            _ => None,
        };
        let packed = file.map(|module| Kernel { module, name: ["packed", line] });
        ((module, name), Twin { number, packed, finishes: module == "totals" })
    };
    include_str!("../../../../kernels/generated/formulas.txt").lines().zip(1..).map(twin).collect()
});

/// `path` is that of a type declared in the formula's static, such as `…::formulas::math::EXP::This`.
pub fn twin(path: Option<&'static str>) -> Option<Twin> {
    let Some(path) = path else { return Some(COPY) };
    let mut parts = path.rsplit("::").skip(1);
    let (name, module) = (parts.next()?, parts.next()?);
    TWINS.get(&(module, name)).copied()
}
