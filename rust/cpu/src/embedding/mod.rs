//! Kernels that move points so that related ones come close.

pub mod tsne;
pub mod word2vec;
