package io.nd4rs.internal.blas;

/** Reads the letters that BLAS and LAPACK take for options, in either case. */
final class Letters {
    private Letters() {}

    static boolean isLower(char uplo) {
        return choose("uplo", uplo, "L", "U");
    }

    static boolean isLeft(char side) {
        return choose("side", side, "L", "R");
    }

    static boolean isUnit(char diag) {
        return choose("diag", diag, "U", "N");
    }

    /** The conjugate transpose of real numbers is the transpose. */
    static boolean isTransposed(char trans) {
        return choose("trans", trans, "TC", "N");
    }

    static boolean wantsVectors(char jobz) {
        return choose("jobz", jobz, "V", "N");
    }

    private static boolean choose(String option, char letter, String yes, String no) {
        char upper = Character.toUpperCase(letter);
        if ((yes + no).indexOf(upper) < 0) {
            throw new IllegalArgumentException(
                    option + " must be one of the letters " + yes + no + ", but is '" + letter + "'");
        }
        return yes.indexOf(upper) >= 0;
    }
}
