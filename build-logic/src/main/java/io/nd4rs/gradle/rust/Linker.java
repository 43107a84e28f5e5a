package io.nd4rs.gradle.rust;

import java.io.File;
import org.gradle.api.tasks.Exec;

/** Links a library for another platform. */
interface Linker {
    /** Completes a task of `cargo rustc` that makes this file. */
    void link(Exec task, File library);
}
