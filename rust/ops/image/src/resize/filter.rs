//! The weights with which each place along a side of the output samples the image.
//!
//! Positions are worked out in FLOAT, as TensorFlow's are: more digits would pick other pixels at a
//! tie.

use std::f64::consts::PI;

use nd4rs_core::Result;
use nd4rs_core::memory::scratch;
use nd4rs_spec::resample::{Tap, Taps};

/// TensorFlow looks up its cubic's weights in a table with this many steps between two pixels.
const CUBIC_STEPS: f32 = 1024.0;

/// Where the output's pixels lie in the image.
#[derive(Clone, Copy, PartialEq)]
pub enum Grid {
    /// The first pixels coincide.
    Origins,
    /// The first pixels coincide, and so do the last.
    Corners,
    /// The outer edges coincide.
    Centres,
    /// As [`Self::Centres`], but counted from the image's edge and not from the middle of its first
    /// pixel.
    CentresFromEdge,
}

#[derive(Clone, Copy)]
pub struct Side {
    pub input: usize,
    pub output: usize,
    pub grid: Grid,
}

impl Side {
    fn scale(self) -> f32 {
        let shortening = usize::from(self.grid == Grid::Corners && self.output > 1);
        (self.input - shortening) as f32 / (self.output - shortening) as f32
    }

    pub fn position(self, place: usize) -> f32 {
        match self.grid {
            Grid::Origins | Grid::Corners => place as f32 * self.scale(),
            Grid::Centres => (place as f32 + 0.5) * self.scale() - 0.5,
            Grid::CentresFromEdge => (place as f32 + 0.5) * self.scale(),
        }
    }
}

/// The place that is nearest to `place` on a side of `len` pixels.
pub fn clamped(place: f32, len: usize) -> usize {
    (place as usize).min(len - 1)
}

pub fn linear_taps(position: f32, len: usize) -> Vec<Tap> {
    let (below, above) = (clamped(position.floor(), len), clamped(position.ceil(), len));
    let share = if below == above { 0.0 } else { f64::from(position) - below as f64 };
    vec![(below, 1.0 - share), (above, share)]
}

#[derive(Clone, Copy)]
pub enum Kernel {
    Triangle,
    /// Keys's, with its slope at distance 1.
    Cubic(f64),
    /// With its number of lobes.
    Lanczos(f64),
    Gaussian,
    Mitchell,
}

impl Kernel {
    fn radius(self) -> f64 {
        match self {
            Self::Triangle => 1.0,
            Self::Gaussian => 1.5,
            Self::Cubic(_) | Self::Mitchell => 2.0,
            Self::Lanczos(lobes) => lobes,
        }
    }

    fn at(self, offset: f64) -> f64 {
        let x = offset.abs();
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        match self {
            _ if x >= self.radius() => 0.0,
            Self::Triangle => 1.0 - x,
            Self::Cubic(slope) if x < 1.0 => (x - 1.0) * ((slope + 2.0) * x * x - x - 1.0),
            Self::Cubic(slope) => slope * (x - 1.0) * (x - 2.0).powi(2),
            Self::Lanczos(lobes) => sinc(x) * sinc(x / lobes),
            Self::Gaussian => (-2.0 * x * x).exp(),
            Self::Mitchell if x < 1.0 => (21.0 * x.powi(3) - 36.0 * x * x + 16.0) / 18.0,
            Self::Mitchell => (x - 2.0).powi(2) * (8.0 - 7.0 * x) / 18.0,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Filter {
    Linear,
    /// Four taps. Those outside the image are dropped, or else repeat its edge.
    Cubic {
        slope: f64,
        drops_outside: bool,
    },
    /// The mean of what each pixel of the output covers.
    Area,
    /// Always on [`Grid::Centres`]. To avoid aliasing, the kernel widens as the image shrinks.
    Windowed {
        kernel: Kernel,
        antialiases: bool,
    },
}

impl Filter {
    pub fn taps(self, side: Side) -> Result<Taps> {
        Taps::of(side.output, |place| match self {
            Self::Linear => Ok(linear_taps(side.position(place), side.input)),
            Self::Cubic { slope, drops_outside } => {
                Ok(cubic_taps(slope, drops_outside, side.position(place), side.input))
            }
            Self::Area => area_taps(side.position(place), side.position(place + 1), side.input),
            Self::Windowed { kernel, antialiases } => {
                windowed_taps(kernel, antialiases, side, place)
            }
        })
    }
}

fn normalised(mut taps: Vec<Tap>) -> Vec<Tap> {
    let total: f64 = taps.iter().map(|tap| tap.1).sum();
    if total != 0.0 {
        taps.iter_mut().for_each(|tap| tap.1 /= total);
    }
    taps
}

fn cubic_taps(slope: f64, drops_outside: bool, position: f32, len: usize) -> Vec<Tap> {
    let below = position.floor();
    let fraction = ((position - below) * CUBIC_STEPS).round() / CUBIC_STEPS;
    let steps = [-1.0, 0.0, 1.0, 2.0].into_iter();
    let kept = steps.filter(|step| !drops_outside || (0.0..len as f32).contains(&(below + step)));
    let weight = |step: f32| Kernel::Cubic(slope).at((step - fraction).into());
    normalised(kept.map(|step| (clamped(below + step, len), weight(step))).collect())
}

fn area_taps(start: f32, end: f32, len: usize) -> Result<Vec<Tap>> {
    if start == end {
        return Ok(vec![(clamped(start, len), 1.0)]);
    }
    let covered =
        |place: usize| f64::from(end).min(place as f64 + 1.0) - f64::from(start).max(place as f64);
    let places = start as usize..end.ceil() as usize;
    scratch::collect(places.map(|place| (place.min(len - 1), covered(place)))).map(normalised)
}

fn windowed_taps(kernel: Kernel, antialiases: bool, side: Side, place: usize) -> Result<Vec<Tap>> {
    let scale = (side.output as f32 / side.input as f32).recip();
    let centre = (place as f32 + 0.5) * scale;
    let width = if antialiases { scale.max(1.0) } else { 1.0 };
    let reach = kernel.radius() as f32 * width;
    let places =
        clamped(centre - reach - 0.5, side.input)..=clamped(centre + reach - 0.5, side.input);
    let weight = |source: usize| kernel.at(((source as f32 + 0.5 - centre) * width.recip()).into());
    scratch::collect(places.map(|source| (source, weight(source)))).map(normalised)
}
