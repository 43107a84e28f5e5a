//! The arguments of `lstmLayer` and of its cell.

use nd4rs_core::{Result, ensure, invalid};
use nd4rs_op::Call;

use super::activation::Activation;
use super::cell::{Config, clip_limit};
use super::direction::DirectionMode;
use crate::format::Format;

pub struct Settings {
    pub format: Format,
    pub mode: DirectionMode,
    pub config: Config,
    /// Whether the inputs have a bias, lengths, a first hidden state, a first cell state and
    /// peepholes.
    pub has_inputs: [bool; 5],
    /// Whether the outputs have the whole sequence, the last hidden state and the last cell state.
    pub has_outputs: [bool; 3],
}

impl Settings {
    pub fn of_layer(call: Call) -> Result<Self> {
        let mode = DirectionMode::numbered(call.ints[1])?;
        let format = match call.ints[0] {
            0 => Format::TIME_FIRST,
            1 => Format::TIME_SECOND,
            2 => Format::TIME_LAST,
            3 if mode == DirectionMode::Stack => Format::TIME_FIRST,
            other => {
                return Err(invalid!(
                    "the data format is {other}, but must be 0 to 2, or 3 with direction mode 4"
                ));
            }
        };
        let has_inputs = flags(call, 0)?;
        let has_outputs = flags(call, has_inputs.len())?;
        ensure!(has_outputs.contains(&true), "the flags ask for no output");
        let config = config(&call.ints[2..], call.floats)?;
        Ok(Self { format, mode, config, has_inputs, has_outputs })
    }

    pub fn of_cell(call: Call) -> Result<Self> {
        let [has_bias, has_peepholes] = flags(call, 0)?;
        let (has_lengths, has_sequence, has_state) = (false, false, true);
        Ok(Self {
            format: Format::TIME_FIRST,
            mode: DirectionMode::Forward,
            config: config(call.ints, call.floats)?,
            has_inputs: [has_bias, has_lengths, has_state, has_state, has_peepholes],
            has_outputs: [has_sequence, has_state, has_state],
        })
    }

    /// A cell's gradient op is given no gradient at the cell state.
    pub fn of_cell_gradients(call: Call) -> Result<Self> {
        let mut settings = Self::of_cell(call)?;
        let [_, _, has_cell_state] = &mut settings.has_outputs;
        *has_cell_state = false;
        Ok(settings)
    }
}

/// The floating-point arguments are the clip, and then the activations' constants.
fn config(activations: &[i64], floats: &[f64]) -> Result<Config> {
    let (clip, mut constants) = (floats[0], &floats[1..]);
    ensure!(clip >= 0.0, "the memory cannot be clipped to {clip}");
    Ok(Config {
        gate_activation: Activation::numbered(activations[0], &mut constants)?,
        candidate_activation: Activation::numbered(activations[1], &mut constants)?,
        output_activation: Activation::numbered(activations[2], &mut constants)?,
        cell_clip: clip_limit(clip),
        ..Config::STANDARD
    })
}

fn flags<const N: usize>(call: Call, start: usize) -> Result<[bool; N]> {
    ensure!(call.flags.len() >= start + N, "{} boolean arguments are needed", start + N);
    Ok(std::array::from_fn(|i| call.flags[start + i] != 0))
}
