//! Translates the part of Rust that formulas are written in to C++: expressions, `let`, and helper
//! functions.

use std::collections::HashSet;

use syn::{BinOp, Block, Expr, FnArg, Ident, Item, ItemFn, Lit, Pat, Stmt, Type, UnOp};

/// An error says why there is no translation.
type Text = Result<String, String>;

/// The items that formulas can refer to, and the C++ of the functions that they have used.
pub struct Library<'a> {
    modules: &'a [(String, Vec<Item>)],
    vocabulary: HashSet<&'a str>,
    defined: HashSet<String>,
    pub definitions: String,
}

impl<'a> Library<'a> {
    pub fn new(modules: &'a [(String, Vec<Item>)], vocabulary: HashSet<&'a str>) -> Self {
        Self { modules, vocabulary, defined: HashSet::new(), definitions: String::new() }
    }

    /// A function or a constant, and its module. One of `home` hides the others.
    fn find(&self, home: &str, name: &str) -> Option<(&'a str, &'a Item)> {
        let items = self
            .modules
            .iter()
            .flat_map(|(module, items)| items.iter().map(move |item| (module.as_str(), item)));
        let is_named = |item: &Item| match item {
            Item::Fn(function) => function.sig.ident == name,
            Item::Const(constant) => constant.ident == name,
            _ => false,
        };
        items.filter(|found| is_named(found.1)).min_by_key(|found| found.0 != home)
    }

    fn builtin(&self, name: &str) -> Text {
        if self.vocabulary.contains(name) {
            Ok(format!("rust::{name}"))
        } else {
            Err(format!("number.cuh has no {name}"))
        }
    }

    fn define(&mut self, module: &'a str, function: &ItemFn) -> Text {
        let name = format!("{module}_{}", function.sig.ident);
        if !self.defined.contains(&name) {
            let mut translator = Translator::new(self, module);
            let (mut parameters, mut unpacking) = (Vec::new(), String::new());
            for (i, input) in function.sig.inputs.iter().enumerate() {
                let FnArg::Typed(input) = input else {
                    return Err("a method is not translated".to_owned());
                };
                parameters.push(format!("{} argument{i}", type_name(&input.ty)?));
                unpacking += &translator.destructure(&input.pat, &format!("argument{i}"))?;
            }
            let body = translator.statements(&function.block)?;
            let template =
                if function.sig.generics.params.is_empty() { "" } else { "template <class T> " };
            self.definitions += &format!(
                "{template}inline auto {name}({}) {{\n    {unpacking}{body}\n}}\n\n",
                parameters.join(", ")
            );
            self.defined.insert(name.clone());
        }
        Ok(name)
    }
}

fn type_name(rust: &Type) -> Text {
    match rust {
        Type::Reference(reference) => Ok(format!("const {}&", type_name(&reference.elem)?)),
        Type::Path(path) => match path.path.get_ident().map(Ident::to_string).as_deref() {
            Some("f64") => Ok("double".to_owned()),
            Some(same @ ("T" | "bool" | "i32" | "i64" | "u64" | "Params")) => Ok(same.to_owned()),
            _ => Err("a type is not translated".to_owned()),
        },
        _ => Err("a type is not translated".to_owned()),
    }
}

fn operator(rust: &BinOp) -> Result<&'static str, String> {
    Ok(match rust {
        BinOp::Add(_) => "+",
        BinOp::Sub(_) => "-",
        BinOp::Mul(_) => "*",
        BinOp::Div(_) => "/",
        BinOp::And(_) => "&&",
        BinOp::Or(_) => "||",
        BinOp::BitAnd(_) => "&",
        BinOp::BitOr(_) => "|",
        BinOp::BitXor(_) => "^",
        BinOp::Eq(_) => "==",
        BinOp::Ne(_) => "!=",
        BinOp::Lt(_) => "<",
        BinOp::Le(_) => "<=",
        BinOp::Gt(_) => ">",
        BinOp::Ge(_) => ">=",
        _ => return Err("an operator is not translated".to_owned()),
    })
}

/// Translates one formula or function.
pub struct Translator<'l, 'a> {
    library: &'l mut Library<'a>,
    module: &'a str,
    /// Each variable in scope, innermost last, with a C++ name of its own, since C++ cannot shadow
    /// as Rust does.
    scope: Vec<(Ident, String)>,
    bound: usize,
}

impl<'l, 'a> Translator<'l, 'a> {
    pub fn new(library: &'l mut Library<'a>, module: &'a str) -> Self {
        Self { library, module, scope: Vec::new(), bound: 0 }
    }

    pub fn bind(&mut self, variable: &Ident) -> String {
        let name = format!("{variable}{}", self.bound);
        self.bound += 1;
        self.scope.push((variable.clone(), name.clone()));
        name
    }

    /// Statements that return the value of `expression`.
    pub fn body(&mut self, expression: &Expr) -> Text {
        match expression {
            Expr::Block(block) => self.statements(&block.block),
            other => Ok(format!("return {};", self.value(other)?)),
        }
    }

    fn statements(&mut self, block: &Block) -> Text {
        let (outer, mut text) = (self.scope.len(), String::new());
        for statement in &block.stmts {
            text += &match statement {
                Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                    self.assignment(pat, &init.expr)?
                }
                Stmt::Expr(last, None) => format!("return {};", self.value(last)?),
                _ => return Err("a statement is not translated".to_owned()),
            };
        }
        self.scope.truncate(outer);
        Ok(text)
    }

    fn assignment(&mut self, pattern: &Pat, expression: &Expr) -> Text {
        let (Pat::Tuple(patterns), Expr::Tuple(parts)) = (pattern, expression) else {
            let value = self.value(expression)?;
            return self.destructure(pattern, &value);
        };
        let values =
            parts.elems.iter().map(|part| self.value(part)).collect::<Result<Vec<_>, _>>()?;
        patterns
            .elems
            .iter()
            .zip(values)
            .map(|(pattern, value)| self.destructure(pattern, &value))
            .collect()
    }

    fn destructure(&mut self, pattern: &Pat, value: &str) -> Text {
        match pattern {
            Pat::Ident(name) if name.mutability.is_none() => {
                Ok(format!("const auto {} = {value}; ", self.bind(&name.ident)))
            }
            Pat::Wild(_) => Ok(String::new()),
            Pat::Reference(reference) => self.destructure(&reference.pat, value),
            Pat::Slice(slice) => slice
                .elems
                .iter()
                .enumerate()
                .map(|(i, part)| self.destructure(part, &format!("{value}[{i}]")))
                .collect(),
            _ => Err("a pattern is not translated".to_owned()),
        }
    }

    fn block(&mut self, block: &Block) -> Text {
        match block.stmts.as_slice() {
            [Stmt::Expr(only, None)] => self.value(only),
            _ => Ok(format!("[&] {{ {} }}()", self.statements(block)?)),
        }
    }

    fn list<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr>) -> Text {
        Ok(values
            .into_iter()
            .map(|value| self.value(value))
            .collect::<Result<Vec<_>, _>>()?
            .join(", "))
    }

    fn value(&mut self, expression: &Expr) -> Text {
        Ok(match expression {
            Expr::Paren(inner) => self.value(&inner.expr)?,
            Expr::Block(block) => self.block(&block.block)?,
            Expr::Lit(literal) => match &literal.lit {
                Lit::Float(float) if float.suffix() != "f32" => float.base10_digits().to_owned(),
                Lit::Int(int) if int.suffix().is_empty() => int.base10_digits().to_owned(),
                Lit::Bool(truth) => truth.value.to_string(),
                _ => return Err("a literal is not translated".to_owned()),
            },
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                format!("(-{})", self.value(&unary.expr)?)
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
                format!("rust::inverted({})", self.value(&unary.expr)?)
            }
            Expr::Binary(both) => {
                format!(
                    "({} {} {})",
                    self.value(&both.left)?,
                    operator(&both.op)?,
                    self.value(&both.right)?
                )
            }
            Expr::Index(index) => {
                format!("{}[{}]", self.value(&index.expr)?, self.value(&index.index)?)
            }
            Expr::Array(array) => format!("rust::array({})", self.list(&array.elems)?),
            Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, other)), .. }) => {
                format!(
                    "({} ? {} : {})",
                    self.value(cond)?,
                    self.block(then_branch)?,
                    self.value(other)?
                )
            }
            Expr::Closure(closure) if closure.inputs.len() == 1 => {
                let outer = self.scope.len();
                let text = self.destructure(&closure.inputs[0], "argument")?
                    + &self.body(&closure.body)?;
                self.scope.truncate(outer);
                format!("[&](double argument) {{ {text} }}")
            }
            Expr::Path(path) => self.named(&segments(path))?,
            Expr::Call(syn::ExprCall { func, args, .. }) => {
                let Expr::Path(path) = func.as_ref() else {
                    return Err("a call is not translated".to_owned());
                };
                format!("{}({})", self.function(&segments(path))?, self.list(args)?)
            }
            Expr::MethodCall(call) if call.method == "is_float" => "IS_REAL<T>".to_owned(),
            Expr::MethodCall(call) => {
                let function = self.library.builtin(&call.method.to_string())?;
                format!(
                    "{function}({})",
                    self.list([call.receiver.as_ref()].into_iter().chain(&call.args))?
                )
            }
            _ => return Err("an expression is not translated".to_owned()),
        })
    }

    fn function(&mut self, path: &[String]) -> Text {
        let name = path.last().expect("a path has a segment");
        match (path[0].as_str(), self.library.find(self.module, name)) {
            ("T", _) => Ok(format!("{}<T>", self.library.builtin(name)?)),
            ("f64", _) if name == "from" => Ok("double".to_owned()),
            (_, Some((module, Item::Fn(function)))) if path.len() == 1 => {
                // One that calls into a Rust library may have a twin that is written by hand.
                self.library
                    .define(module, function)
                    .or_else(|cause| self.library.builtin(name).or(Err(cause)))
            }
            _ => self.library.builtin(name),
        }
    }

    fn named(&mut self, path: &[String]) -> Text {
        let name = path.last().expect("a path has a segment");
        if let Some(variable) =
            self.scope.iter().rev().find(|variable| path.len() == 1 && variable.0 == name)
        {
            return Ok(variable.1.clone());
        }
        Ok(match (path[0].as_str(), name.as_str(), self.library.find(self.module, name)) {
            ("T", "ZERO", _) => "T(0)".to_owned(),
            ("T", "ONE", _) => "T(1)".to_owned(),
            ("T", "LOWEST", _) => "rust::lowest<T>()".to_owned(),
            ("T", "HIGHEST", _) => "rust::highest<T>()".to_owned(),
            ("f64", "INFINITY", _) => "infinity()".to_owned(),
            ("f64", "NAN", _) => "not_a_number()".to_owned(),
            (_, _, Some((module, Item::Const(constant)))) => {
                Translator::new(self.library, module).value(&constant.expr)?
            }
            _ if name.starts_with(char::is_uppercase) => self.library.builtin(name)?,
            // A function that is passed to another takes one DOUBLE.
            _ => format!("[](double x) {{ return {}(x); }}", self.function(path)?),
        })
    }
}

fn segments(path: &syn::ExprPath) -> Vec<String> {
    path.path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}
