use nd4rs_core::{Layout, Order, Result, Subview, View, Write, ensure, invalid};
use nd4rs_dispatch::{Context, elements_of};
use nd4rs_op::{Call, Plan, Spec};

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

/// Inputs: images, each one's boxes in fractions of its sides, and a row for each colour, which the
/// boxes take in turn.
pub fn draw(call: Call) -> Result<Plan> {
    let [images, boxes, colours] = call.first_inputs()?;
    let [examples, _, _, channels] = *images.shape() else {
        return Err(invalid!("the images must have rank 4"));
    };
    ensure!(
        matches!(*boxes.shape(), [each, _, 4] if each == examples),
        "the boxes must have shape [{examples}, boxes, 4]"
    );
    let (palette, width) = palette(colours, channels)?;
    let edges: Vec<f32> = elements_of(boxes)?;
    Plan::one(Spec::like(images), move |cx, output| {
        cx.copy(images, output)?;
        if output.is_empty() {
            return Ok(());
        }
        let pixel = Layout::dense(&[channels], Order::RowMajor)?;
        let per_image = boxes.shape()[1];
        for (number, &edges) in edges.as_chunks().0.iter().enumerate() {
            let image = Subview::new(output).at(0, number / per_image)?;
            let row = number % per_image % (palette.len() / width);
            let colour = View::of_slice(&palette[row * width..], &pixel);
            outline(cx, &image, edges, colour)?;
        }
        Ok(())
    })
}

/// The colours one after another, and the length of each.
fn palette(colours: View, channels: usize) -> Result<(Vec<f64>, usize)> {
    if colours.is_empty() {
        ensure!(channels <= 4, "an image of {channels} channels needs its own colours");
        return Ok(if channels == 1 { (vec![1.0], 1) } else { (USUAL_COLOURS.concat(), 4) });
    }
    ensure!(
        colours.rank() == 2 && colours.shape()[1] >= channels,
        "each colour must be a row of {channels} channels"
    );
    Ok((elements_of(colours)?, colours.shape()[1]))
}

/// Draws the parts of the four edges that are inside the image. A box that is inside out has none.
fn outline(cx: &Context, image: &Subview<Write>, edges: [f32; 4], colour: View) -> Result<()> {
    let last = [0, 1].map(|axis| image.shape()[axis] as i64 - 1);
    let pixel_at = |axis: usize, edge: f32| (last[axis] as f32 * edge) as i64;
    let ends = [0, 1].map(|axis| [pixel_at(axis, edges[axis]), pixel_at(axis, edges[2 + axis])]);
    let visible = [0, 1].map(|axis| [ends[axis][0].max(0), ends[axis][1].min(last[axis])]);
    if visible.iter().any(|[first, last]| first > last) {
        return Ok(());
    }
    for (axis, other) in [(0, 1), (1, 0)] {
        let [start, end] = visible[other].map(|place| place as usize);
        for place in ends[axis].into_iter().filter(|place| (0..=last[axis]).contains(place)) {
            let line = image.range(other, start, end - start + 1)?.at(axis, place as usize)?;
            cx.copy(colour, line.output())?;
        }
    }
    Ok(())
}
