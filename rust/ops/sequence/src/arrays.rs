//! Steps on whole arrays that several families share.

use nd4rs_core::{Dims, Result, View};
use nd4rs_op::array::Array;
use nd4rs_spec::formulas::selection::SELECT;
use nd4rs_spec::{Epilogue, Gemm};

/// x·weights + bias, for a matrix of weights, in the type that the bare product has.
pub fn affine<'a>(x: &Array<'a>, weights: &Array, bias: Option<&Array>) -> Result<Array<'a>> {
    let mut shape = Dims::from_slice(x.shape());
    shape[x.shape().len() - 1] = weights.shape()[1];
    let result = Array::new(x.cx(), Array::real_type(&[x, weights]), &shape)?;
    let (x_rows, result_rows) = (x.rows()?, result.rows()?);
    let epilogue = &Epilogue { bias: bias.map(Array::view), ..Epilogue::default() };
    let gemm = Gemm { epilogue, ..Gemm::new(x_rows.view(), weights.view()) };
    x.cx().gemm(&gemm, result_rows.output())?;
    Ok(result)
}

/// Zero wherever `mask` is, whatever the values hold. A product would not cancel NaN or infinity.
pub fn zeroed_unless<'a>(mask: Option<&Array<'a>>, values: &Array<'a>) -> Result<Array<'a>> {
    let Some(mask) = mask else { return Ok(values.clone()) };
    let zero = Array::of(values.cx(), View::scalar(&0_u8));
    Array::map(&SELECT, &[mask, values, &zero], &[])
}

/// Arrays that differ in shape along `axis` alone, end to end.
pub fn concat<'a>(axis: usize, parts: &[Array<'a>]) -> Result<Array<'a>> {
    if let [only] = parts {
        return Ok(only.clone());
    }
    let mut shape = parts[0].shape().to_vec();
    shape[axis] = parts.iter().map(|part| part.shape()[axis]).sum();
    let dtype = Array::real_type(&parts.iter().collect::<Vec<_>>());
    let whole = Array::new(parts[0].cx(), dtype, &shape)?;
    let mut start = 0;
    for part in parts {
        let len = part.shape()[axis];
        whole.range(axis, start, len)?.assign(part)?;
        start += len;
    }
    Ok(whole)
}

/// Arrays of one shape, along a new first axis.
pub fn stack<'a: 'b, 'b>(parts: impl IntoIterator<Item = &'b Array<'a>>) -> Result<Array<'a>> {
    concat(0, &parts.into_iter().map(|part| part.with_axis(0)).collect::<Result<Vec<_>>>()?)
}
