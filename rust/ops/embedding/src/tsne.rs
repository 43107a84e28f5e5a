//! Affinities come as three vectors in compressed-row form. The integer argument is the number of
//! rows.

use nd4rs_core::{Bool, DType, Result, ensure};
use nd4rs_dispatch::elements_of;
use nd4rs_dispatch::tsne::Affinities;
use nd4rs_op::arguments::{count, ensure_fits};
use nd4rs_op::plan::{Planned, PlannedInPlace};
use nd4rs_op::{Call, Op, Plan, Reshaped, Spec};
use nd4rs_spec::Params;
use nd4rs_spec::formulas::uncommon::NEXT_GAIN;

pub static OPS: &[Op] = &[
    Op::custom("barnes_symmetrized", &Planned(symmetrised))
        .inputs(3)
        .outputs(3)
        .ints(Op::VARIABLE)
        .costly_plan(),
    Op::custom("barnes_edge_forces", &Planned(edge_forces)).inputs(4).ints(1),
    Op::custom("barnes_gains", &PlannedInPlace(gains)).inputs(3).in_place(),
    Op::custom("cell_contains", &Planned(cell_contains)).inputs(3).ints(1),
];

/// Without a number of columns the matrix is square.
fn affinities(call: Call, column_count: Option<usize>) -> Result<Affinities> {
    let [starts, columns, values] = call.first_inputs()?;
    let rows = count(call.int_or(0, starts.len() as i64 - 1))?;
    ensure!(rows < starts.len(), "{rows} rows need {} starts", rows + 1);
    let mut starts: Vec<i64> = elements_of(starts)?;
    starts.truncate(rows + 1);
    ensure!(
        starts[0] >= 0 && starts.is_sorted(),
        "the starts of the rows must rise from 0 or above"
    );
    let entries = starts[0] as usize..starts[rows] as usize;
    ensure!(
        entries.end <= columns.len().min(values.len()),
        "the rows need {} columns and values",
        entries.end
    );
    let columns: Vec<i64> = elements_of(columns)?;
    let side = column_count.unwrap_or(rows);
    for column in &columns[entries] {
        ensure!((0..side as i64).contains(column), "point {column} is not among {side} points");
    }
    Ok(Affinities { starts, columns, values: elements_of(values)? })
}

fn symmetrised(call: Call) -> Result<Plan> {
    let Affinities { starts, columns, values } = affinities(call, None)?.symmetrised()?;
    let row = |like: usize, len| Spec::new(call.inputs[like].dtype(), &[1, len]);
    Plan::listing(row(0, starts.len()), starts)?
        .and(Plan::listing(row(0, columns.len()), columns)?)?
        .and(Plan::listing(row(2, values.len()), values)?)
}

fn edge_forces(call: Call) -> Result<Plan> {
    let points = call.inputs[3];
    ensure!(points.rank() == 2, "the points must be the rows of a matrix");
    let (count, width) = (points.shape()[0], points.shape()[1]);
    let affinities = affinities(call, Some(count))?;
    ensure!(affinities.starts.len() <= count + 1, "there are more rows than the {count} points");
    Plan::one(Spec::like(points), move |cx, output| {
        let points = elements_of(points)?;
        let forces = affinities.forces(cx.on_host(&[], &[])?, &points, width)?;
        cx.write_values(&forces, output)
    })
}

fn gains(call: Call) -> Result<Plan> {
    let [gains, gradient, step] = call.first_inputs()?;
    ensure_fits(gradient, gains.shape())?;
    ensure_fits(step, gains.shape())?;
    Plan::one(Spec::like(gains), move |cx, output| {
        let gradient = Reshaped::new(cx, gradient, gains.shape())?;
        let step = Reshaped::new(cx, step, gains.shape())?;
        cx.map(&NEXT_GAIN, &[gains, gradient.view(), step.view()], &[output], &Params::default())
    })
}

/// Whether a point is within a width of a centre, in as many dimensions as the integer argument
/// says.
fn cell_contains(call: Call) -> Result<Plan> {
    let dimensions = count(call.ints[0])?;
    let [centre, width, point] = call.first_inputs()?;
    let centre: Vec<f64> = elements_of(centre)?;
    let width: Vec<f64> = elements_of(width)?;
    let point: Vec<f64> = elements_of(point)?;
    ensure!(
        [&centre, &width, &point].iter().all(|x| x.len() >= dimensions),
        "each input needs {dimensions} elements"
    );
    let is_outside =
        (0..dimensions).any(|i| point[i] < centre[i] - width[i] || point[i] > centre[i] + width[i]);
    Plan::listing(Spec::new(DType::Bool, &[]), vec![Bool::from(!is_outside)])
}
