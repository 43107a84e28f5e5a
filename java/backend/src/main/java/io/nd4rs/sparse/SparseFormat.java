package io.nd4rs.sparse;

/** How a {@link SparseArray} stores its entries. Every operation takes both formats. */
public enum SparseFormat {
    /** Coordinates for each entry. It has any rank, and its memory does not depend on its shape. */
    COO,

    /** Compressed sparse rows: a column for each entry, and a pointer for each row. Products are fastest in it. */
    CSR
}
