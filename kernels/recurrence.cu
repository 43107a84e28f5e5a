// One step of a recurrent cell, forward or backward, as in rust/cpu/src/recurrence, whose trace it shares. A thread
// takes one unit of one example.
#include "formulas.cuh"

// The numbers of a formula and of its gradient.
struct Activation {
    i64 function, gradient;
    Params params;
};

enum Masking : i64 { UNMASKED, SKIPS, SCALES };

// Numbers that lie `step` apart. It may be absent.
template <class T> struct Spaced {
    const T* first;
    i64 step;

    T operator[](u32 at) const { return first[at * step]; }
};

// Arrays are those of one step. `gates` and `products` are [example, gate × unit], and the others [example, unit].
template <class T> struct CellArguments {
    i64 count, units;
    T* gates;
    // Forward, the product of the state. Backward, the gradient there.
    T* products;
    // The states before the step, which those after it follow.
    T *hidden, *memory;
    T *d_hidden, *d_memory;
    Spaced<T> d_outputs;
    i64 d_outputs_example_step;
    Spaced<T> bias, peepholes[3], mask;
    Masking masking;
    Activation gate, candidate, output;
    Params clip;
    i64 places[4];
};

// The launcher has the same list.
#define ACTIVATIONS(X) \
    X(activation_SIGMOID) X(activation_TANH) X(gate_LEAKY) X(arithmetic_AFFINE) X(activation_THRESHOLDED_RELU) \
    X(activation_SCALED_TANH) X(activation_HARD_SIGMOID) X(activation_ELU) X(activation_SOFTSIGN) \
    X(activation_SOFTPLUS) X(activation_RELU_GRADIENT) X(gate_AFFINE_GRADIENT) X(activation_LEAKY_RELU_GRADIENT) \
    X(gate_SCALED_TANH_GRADIENT) X(activation_HARD_SIGMOID_GRADIENT) X(activation_ELU_GRADIENT) \
    X(activation_SOFTSIGN_GRADIENT) X(activation_SOFTPLUS_GRADIENT)

#define ACTIVATION_CASE(Formula) \
    case Formula::NUMBER: return Formula::at(values, params);

template <class T> __noinline__ T apply_numbered(int formula, T x, T gradient, const Params& params) {
    const Values<T> values = {{x, gradient}};
    switch (formula) { ACTIVATIONS(ACTIVATION_CASE) }
    return x;
}

template <class Formula, class T, class... Rest> inline auto apply(T first, Rest... rest) {
    return Formula::at(Values<T>{{first, rest...}}, Params{});
}

// If so, the trace has the result, and else the logit.
inline bool result_gives_slope(const Activation& activation) {
    return activation.function == activation_SIGMOID::NUMBER || activation.function == activation_TANH::NUMBER;
}

template <class T> inline T activate(const Activation& activation, T logit) {
    return apply_numbered(activation.function, logit, T(0), activation.params);
}

// The gradient at the logit, from what a trace would have.
template <class T> inline T through(const Activation& activation, T kept, T d_value) {
    if (activation.function == activation_SIGMOID::NUMBER) return apply<gate_SIGMOID_BACKWARD>(kept, d_value);
    if (activation.function == activation_TANH::NUMBER) return apply<gate_TANH_BACKWARD>(kept, d_value);
    return apply_numbered(activation.gradient, kept, d_value, activation.params);
}

template <class T, int GATES> struct Unit {
    const CellArguments<T>& all;
    // Its place among the states, and that place's two indices.
    u32 at, example, unit;

    Unit(const CellArguments<T>& all, u32 at)
        : all(all), at(at), example(at / u32(all.units)), unit(at - example * u32(all.units)) {}

    u32 column(u32 place) const { return place * u32(all.units) + unit; }
    u32 of_gate(u32 place) const { return example * GATES * u32(all.units) + column(place); }
    u32 after() const { return at + u32(all.count); }

    T input_share(u32 place) const {
        const T bare = all.gates[of_gate(place)];
        return all.bias.first ? bare + all.bias[column(place)] : bare;
    }

    T d_output() const { return all.d_outputs.first[example * all.d_outputs_example_step + unit * all.d_outputs.step]; }
};

enum LstmGate { INPUT, FORGET, CANDIDATE, OUTPUT };

template <class T> struct LstmUnit : Unit<T, 4> {
    using Unit<T, 4>::Unit;
    using Unit<T, 4>::all;

    const Activation& activation(LstmGate gate) const { return gate == CANDIDATE ? all.candidate : all.gate; }
    T& trace(LstmGate gate) const { return all.gates[this->of_gate(all.places[gate])]; }
    T mask() const { return all.masking == UNMASKED ? 1 : all.mask[this->example]; }

    T logit(LstmGate gate) const {
        return this->input_share(all.places[gate]) + all.products[this->of_gate(all.places[gate])];
    }

    T plus_through_peephole(LstmGate gate, T term, T total) const {
        const Spaced<T>& peephole = all.peepholes[gate == OUTPUT ? 2 : gate];
        return gate != CANDIDATE && peephole.first ? term * peephole[this->unit] + total : total;
    }

    // Returns the gate's value, and fills its trace. A peephole looks at `memory`.
    T open(LstmGate gate, T logit, T memory) const {
        logit = plus_through_peephole(gate, memory, logit);
        const T value = activate(activation(gate), logit);
        trace(gate) = result_gives_slope(activation(gate)) ? value : logit;
        return value;
    }

    T value_of(LstmGate gate, T kept) const {
        return result_gives_slope(activation(gate)) ? kept : activate(activation(gate), kept);
    }

    // Returns the gradient at the gate's logit, which takes the place of its trace.
    T close(LstmGate gate, T kept, T d_value) const { return trace(gate) = through(activation(gate), kept, d_value); }

    T cell_state(T forget, T before, T input, T candidate) const {
        return gate_CELL_STATE::at(Values<T>{{forget, before, input, candidate}}, all.clip);
    }
};

// Each cell loads all that it can before its first store, so that the loads are under way together.
template <class T> inline void lstm_forward(const CellArguments<T>& all) {
    FOR_EACH_INDEX(index, all.count) {
        const LstmUnit<T> own(all, index);
        const T logits[] = {own.logit(INPUT), own.logit(FORGET), own.logit(CANDIDATE), own.logit(OUTPUT)};
        const T before = all.memory[own.at], mask = own.mask();
        const T input = own.open(INPUT, logits[INPUT], before), forget = own.open(FORGET, logits[FORGET], before);
        T memory = own.cell_state(forget, before, input, own.open(CANDIDATE, logits[CANDIDATE], before));
        T hidden = own.open(OUTPUT, logits[OUTPUT], memory) * activate(all.output, memory);
        if (all.masking == SCALES) hidden *= mask, memory *= mask;
        if (all.masking == SKIPS && mask == 0) hidden = all.hidden[own.at], memory = before;
        all.hidden[own.after()] = hidden;
        all.memory[own.after()] = memory;
    }
}

// `d_hidden` comes with what reaches it through the next step's product.
template <class T> inline void lstm_backward(const CellArguments<T>& all) {
    FOR_EACH_INDEX(index, all.count) {
        const LstmUnit<T> own(all, index);
        const T kept[] = {own.trace(INPUT), own.trace(FORGET), own.trace(CANDIDATE), own.trace(OUTPUT)};
        const T before = all.memory[own.at], mask = own.mask();
        T after = all.memory[own.after()];
        T d_hidden = all.d_hidden[own.at] + own.d_output(), d_after = all.d_memory[own.at];
        const bool is_skipped = all.masking == SKIPS && mask == 0;
        if (is_skipped) d_hidden = d_after = 0;

        const T input = own.value_of(INPUT, kept[INPUT]), forget = own.value_of(FORGET, kept[FORGET]);
        const T candidate = own.value_of(CANDIDATE, kept[CANDIDATE]), output = own.value_of(OUTPUT, kept[OUTPUT]);
        if (all.masking == SCALES) {
            d_hidden *= mask, d_after *= mask;
            // The output came from the cell state as it was before the mask scaled it.
            after = own.cell_state(forget, before, input, candidate);
        }
        const T shown = activate(all.output, after);
        const T d_through_output = through(all.output, result_gives_slope(all.output) ? shown : after, d_hidden * output);
        const T d_output_logit = own.close(OUTPUT, kept[OUTPUT], d_hidden * shown);
        T d_memory = own.plus_through_peephole(OUTPUT, d_output_logit, d_through_output + d_after);
        if (rust::is_finite(all.clip[0])) d_memory = gate_CLIPPED_GRADIENT::at(Values<T>{{after, d_memory}}, all.clip);

        own.close(CANDIDATE, kept[CANDIDATE], d_memory * input);
        T d_before = d_memory * forget;
        d_before = own.plus_through_peephole(INPUT, own.close(INPUT, kept[INPUT], d_memory * candidate), d_before);
        d_before = own.plus_through_peephole(FORGET, own.close(FORGET, kept[FORGET], d_memory * before), d_before);
        if (!is_skipped) all.d_hidden[own.at] = 0, all.d_memory[own.at] = d_before;
    }
}

enum GruGate { RESET, UPDATE, PROPOSAL };

// The trace's memory has the state's share of the candidate, before the reset gate.
template <class T> inline void gru_forward(const CellArguments<T>& all) {
    FOR_EACH_INDEX(index, all.count) {
        const Unit<T, 3> own(all, index);
        const u32 at[] = {own.of_gate(RESET), own.of_gate(UPDATE), own.of_gate(PROPOSAL)};
        const T reset = apply<gate_SIGMOID_OF_SUM>(own.input_share(RESET), all.products[at[RESET]]);
        const T update = apply<gate_SIGMOID_OF_SUM>(own.input_share(UPDATE), all.products[at[UPDATE]]);
        const T recalled = all.products[at[PROPOSAL]];
        const T candidate = apply<activation_TANH>(reset * recalled + own.input_share(PROPOSAL));
        all.hidden[own.after()] = apply<gate_LERP>(update, all.hidden[own.at], candidate);
        all.memory[own.after()] = recalled;
        all.gates[at[RESET]] = reset, all.gates[at[UPDATE]] = update, all.gates[at[PROPOSAL]] = candidate;
    }
}

template <class T> inline void gru_backward(const CellArguments<T>& all) {
    FOR_EACH_INDEX(index, all.count) {
        const Unit<T, 3> own(all, index);
        const u32 at[] = {own.of_gate(RESET), own.of_gate(UPDATE), own.of_gate(PROPOSAL)};
        const T reset = all.gates[at[RESET]], update = all.gates[at[UPDATE]], candidate = all.gates[at[PROPOSAL]];
        const T recalled = all.memory[own.after()], d_after = all.d_hidden[own.at] + own.d_output();
        // At the update gate, the old state and the candidate.
        const auto d_blended = apply<gate_LERP_GRADIENTS>(update, all.hidden[own.at], candidate, d_after);
        const T d_logit = apply<gate_TANH_BACKWARD>(candidate, d_blended[2]);
        all.d_hidden[own.at] = d_blended[1];
        all.gates[at[PROPOSAL]] = d_logit;
        all.products[at[PROPOSAL]] = d_logit * reset;
        all.gates[at[RESET]] = all.products[at[RESET]] = apply<gate_SIGMOID_BACKWARD>(reset, d_logit * recalled);
        all.gates[at[UPDATE]] = all.products[at[UPDATE]] = apply<gate_SIGMOID_BACKWARD>(update, d_blended[0]);
    }
}

KERNEL(lstm_forward_f32, CellArguments<float>, lstm_forward)
KERNEL(lstm_forward_f64, CellArguments<double>, lstm_forward)
KERNEL(lstm_backward_f32, CellArguments<float>, lstm_backward)
KERNEL(lstm_backward_f64, CellArguments<double>, lstm_backward)
KERNEL(gru_forward_f32, CellArguments<float>, gru_forward)
KERNEL(gru_forward_f64, CellArguments<double>, gru_forward)
KERNEL(gru_backward_f32, CellArguments<float>, gru_backward)
KERNEL(gru_backward_f64, CellArguments<double>, gru_backward)
