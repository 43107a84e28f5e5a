//! Functions of a pixel's three channels. A hue is a fraction of a turn from red.

use super::Subject;
use crate::formula::formulas;
use crate::number::Real;

const SUBJECT: Subject = Subject::Colour;

formulas!(
    /// Params: the three weights.
    pub static MIX: Real = |[a, b, c], p| T::of(p[0]) * a + T::of(p[1]) * b + T::of(p[2]) * c;
    pub static RGB_TO_HSV: Real<3> =
        |[r, g, b]| [hue_of(r, g, b), saturation_of(r, g, b), value_of(r, g, b)];
    pub static HSV_TO_RGB: Real<3> =
        |[h, s, v]| [red_of(h, s, v), green_of(h, s, v), blue_of(h, s, v)];
    /// Params: what is added to the hue, the factor of the saturation, and the saturation's two
    /// bounds.
    pub static ADJUST: Real<3> = |[r, g, b], p| {
        let h = hue_of(r, g, b) + T::of(p[0]);
        let s = (saturation_of(r, g, b) * T::of(p[1])).larger(T::of(p[2])).smaller(T::of(p[3]));
        let v = value_of(r, g, b);
        [red_of(h, s, v), green_of(h, s, v), blue_of(h, s, v)]
    };
);

#[inline(always)]
fn value_of<T: Real>(r: T, g: T, b: T) -> T {
    r.larger(g).larger(b)
}

#[inline(always)]
fn chroma_of<T: Real>(r: T, g: T, b: T) -> T {
    value_of(r, g, b) - r.smaller(g).smaller(b)
}

#[inline(always)]
fn saturation_of<T: Real>(r: T, g: T, b: T) -> T {
    (chroma_of(r, g, b) / value_of(r, g, b)).only_if(value_of(r, g, b) != T::ZERO)
}

#[inline(always)]
fn hue_of<T: Real>(r: T, g: T, b: T) -> T {
    let value = value_of(r, g, b);
    let chroma = chroma_of(r, g, b);
    let unless_red =
        if value == g { T::of(2.0) + (b - r) / chroma } else { T::of(4.0) + (r - g) / chroma };
    let sixths = if value == r { T::of(6.0).only_if(g < b) + (g - b) / chroma } else { unless_red };
    (sixths / T::of(6.0)).only_if(chroma != T::ZERO)
}

/// A primary is full within a sixth of a turn of its own hue, and fades out over the next sixth.
#[inline(always)]
fn red_of<T: Real>(hue: T, saturation: T, value: T) -> T {
    let distance = (hue - (hue + T::of(0.5)).floor()).abs();
    value - value * saturation * (T::of(6.0) * distance - T::ONE).larger(T::ZERO).smaller(T::ONE)
}

#[inline(always)]
fn green_of<T: Real>(hue: T, saturation: T, value: T) -> T {
    red_of(hue - T::of(1.0 / 3.0), saturation, value)
}

#[inline(always)]
fn blue_of<T: Real>(hue: T, saturation: T, value: T) -> T {
    red_of(hue - T::of(2.0 / 3.0), saturation, value)
}
