//! The ops that learn embeddings: word2vec and t-SNE.

mod tsne;
mod word2vec;

use nd4rs_op::Op;

pub static TABLES: &[&[Op]] = &[tsne::OPS, word2vec::OPS];
