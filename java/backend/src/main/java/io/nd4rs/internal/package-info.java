/** Nothing in this package or below it is API. Classes are public only because ND4J or a sibling package needs them. */
package io.nd4rs.internal;
