//! The encodings. Their namesakes in `nd4rs_codec` have the contracts.

mod messages;

use nd4rs_codec::{Copier, Format, Packed, bitmap, flexible, lossy, threshold};
use nd4rs_core::{DType, Order, Output, Result, Tensor, View};
use nd4rs_host::Host;

use crate::Context;

impl Copier for Context {
    fn row_major_copy(&self, source: View, dtype: DType) -> Result<Tensor> {
        self.duplicate(source, dtype, Order::RowMajor)
    }

    fn copy_back(&self, source: View, target: Output) -> Result<()> {
        self.copy(source, target)
    }
}

impl Context {
    /// See [`threshold::mark`].
    pub fn threshold_mark(&self, values: View, threshold: f32, marks: Output) -> Result<usize> {
        match messages::mark(self, values, threshold, marks)? {
            Some(count) => Ok(count),
            None => threshold::mark(self.on_host(&[values], &[marks])?, values, threshold, marks),
        }
    }

    /// See [`threshold::take`].
    pub fn threshold_take(
        &self,
        values: Output,
        threshold: f32,
        marks: View,
        words: Output,
    ) -> Result<()> {
        if messages::take(self, values, threshold, marks, words)?.is_some() {
            return Ok(());
        }
        threshold::take(self.on_host(&[marks], &[values, words])?, values, threshold, marks, words)
    }

    /// See [`bitmap::encode`].
    pub fn encode_bitmap(&self, values: Output, threshold: f32, words: Output) -> Result<usize> {
        match messages::encode_bitmap(self, values, threshold, words)? {
            Some(count) => Ok(count),
            None => bitmap::encode(self.on_host(&[], &[values, words])?, values, threshold, words),
        }
    }

    /// Checks a message as [`Self::decode`] would, without decoding it.
    pub fn check_message(&self, format: Format, words: View, target: View) -> Result<()> {
        let host = self.on_host(&[words], &[])?;
        match format {
            Format::Threshold => threshold::check(host, words, target),
            Format::Bitmap => bitmap::check(host, words, target),
        }
    }

    /// Adds a message to `target`.
    pub fn decode(&self, format: Format, words: View, target: Output) -> Result<()> {
        if messages::decode(self, format, words, target)?.is_some() {
            return Ok(());
        }
        let host = self.on_host(&[words], &[target])?;
        match format {
            Format::Threshold => threshold::decode(host, words, target),
            Format::Bitmap => bitmap::decode(host, words, target),
        }
    }

    /// See [`flexible::cut`].
    pub fn flexible_cut(&self, values: View, fraction: f64) -> Result<f32> {
        let packed = Packed::new(self, values)?;
        flexible::cut(self.on_host(&[packed.vector()], &[])?, packed.vector(), fraction)
    }

    /// See [`lossy::saturate`].
    pub fn saturate(&self, values: View, codes: Output) -> Result<()> {
        lossy::check_saturated(values, codes.view())?;
        self.through_float(values, codes, lossy::saturate)
    }

    /// IEEE binary16, rounded to nearest.
    pub fn encode_float16(&self, values: View, codes: Output) -> Result<()> {
        lossy::check_float16(values, codes.view())?;
        self.copy(values, codes)?;
        lossy::canonicalise_nans(self.on_host(&[], &[codes])?, codes)
    }

    pub fn encode_float8(&self, values: View, codes: Output) -> Result<()> {
        lossy::check_encode_float8(values, codes.view())?;
        self.through_float(values, codes, lossy::encode_float8)
    }

    pub fn decode_float8(&self, codes: View, values: Output) -> Result<()> {
        lossy::check_decode_float8(codes, values.view())?;
        self.through_float(codes, values, lossy::decode_float8)
    }

    /// Runs a lossy conversion that has passed its check. The floating side becomes FLOAT first, on
    /// the device that has it.
    fn through_float(
        &self,
        source: View,
        target: Output,
        convert: fn(&Host, View, Output) -> Result<()>,
    ) -> Result<()> {
        let working = |dtype: DType| if dtype.is_float() { DType::F32 } else { dtype };
        let source = Packed::converted(self, source, working(source.dtype()))?;
        let target = Packed::converted(self, target, working(target.dtype()))?;
        let (from, to) = (source.vector(), target.vector());
        convert(self.on_cpu(&[from], &[to])?, from, to)?;
        target.write_back(self)
    }
}
