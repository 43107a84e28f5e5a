use nd4rs_core::{Layout, Order, Result, View, ensure, invalid};
use nd4rs_cpu::copy::copy;
use nd4rs_op::plan::Plan;
use nd4rs_op::window::Window;
use nd4rs_op::{Call, Spec, elements_of};

/// TensorFlow's colours, as opaque RGBA.
const USUAL_COLOURS: [[f64; 4]; 10] = [
    [1.0, 1.0, 0.0, 1.0],
    [0.0, 0.0, 1.0, 1.0],
    [1.0, 0.0, 0.0, 1.0],
    [0.0, 1.0, 0.0, 1.0],
    [0.5, 0.0, 0.5, 1.0],
    [0.5, 0.5, 0.0, 1.0],
    [0.5, 0.0, 0.0, 1.0],
    [0.0, 0.0, 0.5, 1.0],
    [0.0, 1.0, 1.0, 1.0],
    [1.0, 0.0, 1.0, 1.0],
];

/// Inputs: images, each one's boxes in fractions of its sides, and a row for each colour, which the boxes take in turn.
pub fn draw(call: Call) -> Result<Plan> {
    let [images, boxes, colours] = call.first_inputs()?;
    let [examples, _, _, channels] = *images.shape() else { return Err(invalid!("the images must have rank 4")) };
    ensure!(
        matches!(*boxes.shape(), [each, _, 4] if each == examples),
        "the boxes must have shape [{examples}, boxes, 4]"
    );
    let mut palette = palette(colours, channels)?;
    let edges: Vec<f32> = elements_of(boxes)?;
    Plan::one(Spec::like(images), move |output| {
        copy(images, output);
        if output.is_empty() {
            return Ok(());
        }
        let (pixel, per_image, colours) =
            (Layout::dense(&[channels], Order::RowMajor)?, boxes.shape()[1], palette.len());
        edges.as_chunks().0.iter().enumerate().try_for_each(|(number, &edges)| {
            let colour = View::of_slice(&mut palette[number % per_image % colours], &pixel);
            outline(&Window::new(output).at(0, number / per_image)?, edges, colour)
        })
    })
}

fn palette(colours: View, channels: usize) -> Result<Vec<Vec<f64>>> {
    if colours.is_empty() {
        ensure!(channels <= 4, "an image of {channels} channels needs its own colours");
        return Ok(if channels == 1 { vec![vec![1.0]] } else { USUAL_COLOURS.map(Vec::from).into() });
    }
    ensure!(colours.rank() == 2 && colours.shape()[1] >= channels, "each colour must be a row of {channels} channels");
    Ok(elements_of(colours)?.chunks(colours.shape()[1]).map(Vec::from).collect())
}

/// Draws the parts of the four edges that are inside the image. A box that is inside out has none.
fn outline(image: &Window, edges: [f32; 4], colour: View) -> Result<()> {
    let last = [0, 1].map(|axis| image.shape()[axis] as i64 - 1);
    let ends = [0, 1].map(|axis| [edges[axis], edges[2 + axis]].map(|edge| (last[axis] as f32 * edge) as i64));
    let visible = [0, 1].map(|axis| [ends[axis][0].max(0), ends[axis][1].min(last[axis])]);
    if visible.iter().any(|[first, last]| first > last) {
        return Ok(());
    }
    for (axis, other) in [(0, 1), (1, 0)] {
        let [start, end] = visible[other].map(|place| place as usize);
        for place in ends[axis].into_iter().filter(|place| (0..=last[axis]).contains(place)) {
            copy(colour, image.range(other, start, end - start + 1)?.at(axis, place as usize)?.view());
        }
    }
    Ok(())
}
