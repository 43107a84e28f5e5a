//! Writes each formula again in CUDA C++, so that the two devices cannot drift apart.

use std::collections::HashSet;
use std::fmt::Write;

use syn::{Expr, GenericArgument, Ident, Item, ItemStatic, Lit, Pat, PathArguments, Type};

use crate::expression::{Library, Translator};
use crate::{Result, Source};

/// The subject whose formulas are not worth a place in the kernels.
const CPU_ONLY: &str = "uncommon";

pub struct Twins {
    pub header: String,
    /// A line for each formula, in the order of their ids: its name, or `-` if it has no twin.
    pub names: String,
}

/// A static of `formulas!`.
struct Formula {
    is_real: bool,
    outputs: usize,
    inputs: Vec<Ident>,
    params: Option<Ident>,
    body: Expr,
}

fn name_in(pattern: &Pat) -> Option<Ident> {
    if let Pat::Ident(binding) = pattern { Some(binding.ident.clone()) } else { None }
}

fn parse_formula(item: ItemStatic) -> Option<Formula> {
    let (Type::Path(kind), Expr::Closure(closure)) = (item.ty.as_ref(), *item.expr) else {
        return None;
    };
    let (domain, Pat::Slice(inputs)) = (kind.path.segments.last()?, closure.inputs.first()?) else {
        return None;
    };
    let mut outputs = 1;
    if let PathArguments::AngleBracketed(arguments) = &domain.arguments
        && let GenericArgument::Const(Expr::Lit(count)) = arguments.args.first()?
        && let Lit::Int(count) = &count.lit
    {
        outputs = count.base10_parse().ok()?;
    }
    Some(Formula {
        is_real: domain.ident == "Real",
        outputs,
        inputs: inputs.elems.iter().map(name_in).collect::<Option<_>>()?,
        params: closure.inputs.get(1).and_then(name_in),
        body: *closure.body,
    })
}

/// The statics inside a module's `formulas!`.
fn statics_of(items: &[Item]) -> syn::Result<Vec<ItemStatic>> {
    let mut statics = Vec::new();
    for item in items {
        if let Item::Macro(call) = item
            && call.mac.path.is_ident("formulas")
        {
            for item in call.mac.parse_body::<syn::File>()?.items {
                if let Item::Static(formula) = item {
                    statics.push(formula);
                }
            }
        }
    }
    Ok(statics)
}

fn twin(
    translator: &mut Translator,
    name: &str,
    number: usize,
    formula: &Formula,
) -> Result<String, String> {
    let mut text = format!("struct {name} {{\n    static constexpr int NUMBER = {number}, ");
    _ = writeln!(text, "INPUTS = {}, OUTPUTS = {};", formula.inputs.len(), formula.outputs);
    let params = formula.params.as_ref().map(|params| translator.bind(params)).unwrap_or_default();
    _ = writeln!(
        text,
        "    template <class T> static auto at(const Values<T>& values, const Params& {params}) {{"
    );
    for (i, input) in formula.inputs.iter().enumerate() {
        _ = writeln!(
            text,
            "        [[maybe_unused]] const T {} = values[{i}];",
            translator.bind(input)
        );
    }
    Ok(format!("{text}        {}\n    }}\n}};\n", translator.body(&formula.body)?))
}

/// `by_id` has the names of all formulas. `vocabulary` is the header that defines what a twin may
/// call.
pub fn generate(modules: &[Source], by_id: &[String], vocabulary: &str) -> Result<Twins> {
    let code = vocabulary.lines().filter(|line| !line.trim_start().starts_with("//"));
    let known: HashSet<&str> =
        code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let parse = |(module, text): &Source| Ok((module.clone(), syn::parse_file(text)?.items));
    let parsed: Vec<(String, Vec<Item>)> = modules
        .iter()
        .map(parse)
        .collect::<Result<_, syn::Error>>()
        .map_err(|error| error.to_string())?;
    let mut library = Library::new(&parsed, known);
    let (mut twins, mut lists) = (String::new(), String::new());
    let mut names = vec!["-"; by_id.len()];
    let mut by_domain = [String::new(), String::new()];
    for (module, items) in &parsed {
        let mut own = String::new();
        for item in statics_of(items)? {
            let name = format!("{module}_{}", item.ident);
            let index =
                by_id.iter().position(|known| *known == name).ok_or(format!("{name} has no id"))?;
            let number = index + 1;
            let formula = parse_formula(item).ok_or(format!("{name} is not a formula"))?;
            if module == CPU_ONLY {
                continue;
            }
            match twin(&mut Translator::new(&mut library, module), &name, number, &formula) {
                Ok(text) => {
                    _ = writeln!(twins, "{text}");
                    names[index] = &by_id[index];
                    for list in [&mut own, &mut by_domain[usize::from(formula.is_real)]] {
                        _ = write!(list, " \\\n    X({number}, {name})");
                    }
                }
                Err(cause) => _ = writeln!(twins, "// {name} runs on the CPU: {cause}.\n"),
            }
        }
        _ = writeln!(lists, "#define FORMULAS_OF_{module}(X){own}\n");
    }
    let [number, real] = by_domain;
    let header = format!(
        "// Generated from rust/spec/src/formulas by `./dev generateKernels`. Do not edit.\n\
         #pragma once\n\n#include \"number.cuh\"\n\n{}{twins}{lists}\
         #define NUMBER_FORMULAS(X){number}\n\n#define REAL_FORMULAS(X){real}\n",
        library.definitions
    );
    Ok(Twins { header, names: names.join("\n") + "\n" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_with_an_unknown_function_gets_no_twin_and_the_others_keep_their_meaning() {
        let rust = "formulas!(
            static ODD: Real = |[x]| x.bessel();
            static HALF: Real = |[x], p| { let x = x - T::of(p[0]); x * (x + x) };
        );";
        let by_id = ["some_ODD", "some_HALF"].map(String::from);
        let twins = generate(&[("some".to_owned(), rust.to_owned())], &by_id, "of").unwrap();
        assert_eq!(twins.names, "-\nsome_HALF\n");
        assert!(twins.header.contains("NUMBER = 2,"));
        assert!(twins.header.contains("some_ODD runs on the CPU: number.cuh has no bessel"));
        assert!(
            twins
                .header
                .contains("const auto x2 = (x1 - rust::of<T>(p0[0])); return (x2 * (x2 + x2));")
        );
    }
}
