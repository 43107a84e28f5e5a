//! Writes each formula again in CUDA C++, so that the two devices cannot drift apart.

use std::collections::HashSet;
use std::fmt::Write;

use syn::parse::ParseStream;
use syn::{Expr, Ident, Item, LitInt, Token};

use crate::expression::{Library, Translator};
use crate::{Result, Source};

pub struct Twins {
    pub header: String,
    /// A line for each twin, in the order of their numbers, which start at 1.
    pub names: String,
}

/// The arguments of `formula!`.
struct Formula {
    is_real: bool,
    outputs: usize,
    inputs: Vec<Ident>,
    params: Option<Ident>,
    body: Expr,
}

fn parse_formula(input: ParseStream) -> syn::Result<Formula> {
    let (is_real, mut outputs) = (input.parse::<Ident>()? == "Real", 1);
    if input.parse::<Option<Token![->]>>()?.is_some() && input.parse::<Option<Ident>>()?.is_none() {
        let count;
        syn::bracketed!(count in input);
        outputs = count.parse::<LitInt>()?.base10_parse()?;
    }
    input.parse::<Token![,]>()?;
    input.parse::<Token![|]>()?;
    let inputs =
        syn::punctuated::Punctuated::<Ident, Token![,]>::parse_separated_nonempty(input)?.into_iter().collect();
    let params = input.parse::<Option<Token![;]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Token![|]>()?;
    Ok(Formula { is_real, outputs, inputs, params, body: input.parse()? })
}

fn twin(translator: &mut Translator, name: &str, number: usize, formula: &Formula) -> Result<String, String> {
    let mut text = format!("struct {name} {{\n    static constexpr int NUMBER = {number}, ");
    _ = writeln!(text, "INPUTS = {}, OUTPUTS = {};", formula.inputs.len(), formula.outputs);
    let params = formula.params.as_ref().map(|params| translator.bind(params)).unwrap_or_default();
    _ = writeln!(text, "    template <class T> static auto at(const Values<T>& values, const Params& {params}) {{");
    for (i, input) in formula.inputs.iter().enumerate() {
        _ = writeln!(text, "        [[maybe_unused]] const T {} = values[{i}];", translator.bind(input));
    }
    Ok(format!("{text}        {}\n    }}\n}};\n", translator.body(&formula.body)?))
}

/// `vocabulary` is the header that defines what a twin may call.
pub fn generate(modules: &[Source], vocabulary: &str) -> Result<Twins> {
    let code = vocabulary.lines().filter(|line| !line.trim_start().starts_with("//"));
    let known: HashSet<&str> = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
    let parse = |(module, text): &Source| Ok((module.clone(), syn::parse_file(text)?.items));
    let parsed: Vec<(String, Vec<Item>)> =
        modules.iter().map(parse).collect::<Result<_, syn::Error>>().map_err(|error| error.to_string())?;
    let mut library = Library::new(&parsed, known);
    let (mut twins, mut names, mut lists) = (String::new(), String::new(), String::new());
    let mut by_domain = [String::new(), String::new()];
    for (module, items) in &parsed {
        let mut own = String::new();
        for item in items {
            let Item::Static(item) = item else { continue };
            let Expr::Macro(call) = item.expr.as_ref() else { continue };
            let (name, number) = (format!("{module}_{}", item.ident), names.lines().count() + 1);
            let formula = call.mac.parse_body_with(parse_formula).map_err(|error| format!("{name}: {error}"))?;
            match twin(&mut Translator::new(&mut library, module), &name, number, &formula) {
                Ok(text) => {
                    _ = writeln!(twins, "{text}");
                    _ = writeln!(names, "{name}");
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
        "// Generated from rust/cpu/src/formulas by `./dev generateKernels`. Do not edit.\n#pragma once\n\n\
         #include \"number.cuh\"\n\n{}{twins}{lists}#define NUMBER_FORMULAS(X){number}\n\n#define REAL_FORMULAS(X){real}\n",
        library.definitions
    );
    Ok(Twins { header, names })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_with_an_unknown_function_gets_no_twin_and_the_others_keep_their_meaning() {
        let rust = "static ODD: Formula = formula!(Real, |x| x.bessel());
                    static HALF: Formula = formula!(Real, |x; p| { let x = x - T::of(p[0]); x * (x + x) });";
        let twins = generate(&[("some".to_owned(), rust.to_owned())], "of").unwrap();
        assert_eq!(twins.names, "some_HALF\n");
        assert!(twins.header.contains("some_ODD runs on the CPU: number.cuh has no bessel"));
        assert!(twins.header.contains("const auto x2 = (x1 - rust::of<T>(p0[0])); return (x2 * (x2 + x2));"));
    }
}
