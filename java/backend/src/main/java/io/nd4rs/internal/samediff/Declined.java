package io.nd4rs.internal.samediff;

/** Ends a run that the engine cannot honour. Nothing has changed by then, so SameDiff's session can start afresh. */
final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The reason is about the op or the variable that is named. It is thrown on each call of some graphs, so it has no trace. */
    Declined(String name, String reason) {
        super(name + " " + reason, null, false, false);
    }
}
