package io.nd4rs;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.function.Executable;

public final class Refusals {
    private Refusals() {}

    /** Asserts an unchecked exception, and not an error, whose message has these words. */
    public static void assertRefused(String cause, Executable action) {
        String message = assertThrows(RuntimeException.class, action).getMessage();
        assertTrue(message.contains(cause), message + " lacks " + cause);
    }
}
