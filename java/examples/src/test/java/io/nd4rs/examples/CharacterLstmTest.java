package io.nd4rs.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

class CharacterLstmTest {
    /** What follows "the " depends on what came before it, so the text cannot be written without memory. */
    @Test
    void itLearnsATextByHeart() {
        String text = "the cat sat on the mat by the café. ".repeat(3);
        CharacterLstm model = new CharacterLstm(text, 32, 1);
        for (int batch = 0; batch < 60; batch++) {
            model.learn();
        }
        assertEquals(text.substring(0, 72), model.write(8, 72));
    }

    @Test
    void aTextShorterThanOneExampleIsRefused() {
        assertThrows(IllegalArgumentException.class, () -> new CharacterLstm("too short", 4, 1));
    }
}
