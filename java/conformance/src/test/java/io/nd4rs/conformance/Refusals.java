package io.nd4rs.conformance;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;

final class Refusals {
    private Refusals() {}

    /** Checks that a call throws, with a message that names the cause. */
    static void check(String cause, Executable call) {
        String message = assertThrows(RuntimeException.class, call).getMessage();
        assertTrue(message.contains(cause), message);
    }
}
