/**
 * A backend for ND4J, written in Rust. ND4J finds it on the class path, so a program needs nothing from this package. What
 * is here describes the running backend, and reads and writes the files that ND4J's own API does not.
 */
package io.nd4rs;
