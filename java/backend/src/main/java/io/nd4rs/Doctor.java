package io.nd4rs;

import io.nd4rs.internal.doctor.Examination;

/**
 * Prints the platform, the instruction set, the threads, the limits, the state of the GPUs and any conflicts on the class
 * path, and runs a self-test. Run it with the class path and the flags of the program in question.
 */
public final class Doctor {
    private Doctor() {}

    /** Exits with status 1 if it finds a problem. Warnings alone do not count. */
    public static void main(String[] args) {
        if (!new Examination(System.out).passes()) {
            System.exit(1);
        }
    }
}
