//! Einstein's notation, as products of two operands at a time, from left to right.

use nd4rs_core::{Dims, Result, ensure, invalid};
use nd4rs_op::array::Array;
use nd4rs_spec::Reduction;

use super::Operator;
use super::products::product;
use crate::arrays::{Arrays, marks};
use crate::call::Call;
use crate::node::missing;

pub static OPERATORS: &[Operator] =
    &[Operator::one("Einsum", einsum).variadic().attributes("equation")];

/// A letter, or for an axis of an ellipsis a negative number that counts from its end.
type Label = i32;

/// An array with a different label for each axis.
struct Term<'a> {
    array: Array<'a>,
    labels: Vec<Label>,
}

/// An ellipsis stands for so many axes.
fn labels_of(subscripts: &str, ellipsis_rank: usize) -> Result<Vec<Label>> {
    let letters = |text: &str| -> Result<Vec<Label>> {
        ensure!(
            text.bytes().all(|it| it.is_ascii_alphabetic()),
            "'{subscripts}' are no subscripts"
        );
        Ok(text.bytes().map(Label::from).collect())
    };
    match subscripts.split_once("...") {
        Some((before, after)) => {
            Ok([letters(before)?, (-(ellipsis_rank as Label)..0).collect(), letters(after)?]
                .concat())
        }
        None => letters(subscripts),
    }
}

impl<'a> Term<'a> {
    fn new(array: &Array<'a>, labels: Vec<Label>) -> Result<Self> {
        ensure!(labels.len() == array.rank(), "the subscripts do not fit {:?}", array.view());
        let mut term = Self { array: array.clone(), labels };
        for later in (0..array.rank()).rev() {
            let earlier = term.axis_of(term.labels[later]).expect("the label is its own");
            if earlier < later {
                let shape = term.array.shape();
                ensure!(shape[earlier] == shape[later], "a diagonal's sides differ");
                term.array = term.array.subview(|all| all.diagonal(earlier, later))?;
                term.labels.remove(later);
            }
        }
        Ok(term)
    }

    fn axis_of(&self, label: Label) -> Option<usize> {
        self.labels.iter().position(|&own| own == label)
    }

    fn side_of(&self, label: Label) -> Option<usize> {
        self.axis_of(label).map(|axis| self.array.shape()[axis])
    }

    /// Has these of its labels in this order, and is summed along the rest.
    fn arranged(&self, labels: &[Label]) -> Result<Array<'a>> {
        let axes: Option<Dims> = labels.iter().map(|&label| self.axis_of(label)).collect();
        let axes =
            axes.ok_or_else(|| invalid!("the result has a subscript that no operand has"))?;
        if axes.len() == self.labels.len() {
            return self.array.permuted(&axes);
        }
        let summed = marks(self.labels.len(), |axis| !axes.contains(&axis));
        self.array.reduced(Reduction::SUM, &summed, self.array.dtype())?.permuted(&axes)
    }

    /// Sums along the labels that are not needed later.
    fn times(&self, other: &Self, is_needed: impl Fn(Label) -> bool) -> Result<Self> {
        let choose = |from: &Self, is_shared: bool, is_kept: bool| -> Vec<Label> {
            let in_both = |label| self.axis_of(label).and(other.axis_of(label)).is_some();
            let labels = from.labels.iter().copied();
            labels.filter(|&it| in_both(it) == is_shared && is_needed(it) == is_kept).collect()
        };
        let (batch, inner) = (choose(self, true, true), choose(self, true, false));
        let (rows, columns) = (choose(self, false, true), choose(other, false, true));
        let sides_of = |labels: &[Label]| -> Dims {
            let side = |label| self.side_of(label).filter(|&it| it != 1).or(other.side_of(label));
            labels.iter().map(|&label| side(label).unwrap_or(1)).collect()
        };
        let matrices = |term: &Self, groups: [&[Label]; 3]| {
            let labels = groups.concat();
            let whole = term.arranged(&labels)?.stretched(&sides_of(&labels))?;
            whole.shaped(&groups.map(|group| sides_of(group).iter().product()))
        };
        let left = matrices(self, [&batch, &rows, &inner])?;
        let right = matrices(other, [&batch, &inner, &columns])?;
        let labels = [batch, rows, columns].concat();
        Ok(Self {
            array: product(&left, &right, left.dtype())?.shaped(&sides_of(&labels))?,
            labels,
        })
    }
}

fn einsum<'a>(call: &Call<'a>) -> Result<Array<'a>> {
    let equation = call.text("equation")?.ok_or_else(|| missing("equation"))?.replace(' ', "");
    let (given, asked) =
        equation.split_once("->").map_or((&*equation, None), |it| (it.0, Some(it.1)));
    let operands = call.rest(0)?;
    ensure!(given.split(',').count() == operands.len(), "'{equation}' does not fit the inputs");
    let (mut terms, mut all_labels, mut widest) = (Vec::new(), Vec::new(), 0);
    for (subscripts, operand) in given.split(',').zip(operands) {
        let ellipsis_rank = operand.rank().saturating_sub(labels_of(subscripts, 0)?.len());
        let labels = labels_of(subscripts, ellipsis_rank)?;
        widest = widest.max(ellipsis_rank);
        all_labels.extend(&labels);
        terms.push(Term::new(operand, labels)?);
    }
    let is_single = |labels: &[Label], label| labels.iter().filter(|&&it| it == label).count() == 1;
    let result_labels = match asked {
        Some(subscripts) => labels_of(subscripts, widest)?,
        None => {
            (-(widest as Label)..128).filter(|&it| it < 0 || is_single(&all_labels, it)).collect()
        }
    };
    ensure!(result_labels.iter().all(|&it| is_single(&result_labels, it)), "a subscript repeats");
    let mut so_far = terms.remove(0);
    for (place, term) in terms.iter().enumerate() {
        let is_used_later = |label| terms[place + 1..].iter().any(|it| it.axis_of(label).is_some());
        so_far =
            so_far.times(term, |label| result_labels.contains(&label) || is_used_later(label))?;
    }
    so_far.arranged(&result_labels)
}
