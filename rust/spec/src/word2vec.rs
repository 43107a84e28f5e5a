//! Rounds of word2vec. Each predicts one word from the mean of some vectors, and descends the
//! gradient at once. Skip-gram is the case of a single vector.

use nd4rs_core::{Output, View};

/// The matrices have a row for each word, and one width. Whatever the rounds do not use may be
/// empty.
pub struct Model<'a> {
    pub words: Output<'a>,
    /// For the inner nodes of the Huffman tree.
    pub nodes: Output<'a>,
    /// For the words as negative sampling predicts them.
    pub predicted: Output<'a>,
    /// Unless it is empty, it joins every context, and is all that learns.
    pub inferred: Output<'a>,
    pub sigmoids: View<'a>,
    /// Words, each as often as it should be drawn.
    pub unigrams: View<'a>,
}

/// Each list has the same number of entries for every round. A negative row is padding.
pub struct Rounds {
    /// The most threads that may share them.
    pub workers: usize,
    pub rates: Vec<f64>,
    pub contexts: Vec<i64>,
    /// For each entry of `contexts`.
    pub learns: Vec<bool>,
    pub paths: Vec<i64>,
    /// For each entry of `paths`, the branch that leads to the word.
    pub branches: Vec<i64>,
    /// How many wrong words each round draws. Only then does it need an answer and a seed.
    pub negatives: usize,
    pub answers: Vec<i64>,
    pub seeds: Vec<i64>,
    /// nd4j-native draws from a signed state in a single round, and from an unsigned one in a
    /// batch.
    pub has_signed_seeds: bool,
}
