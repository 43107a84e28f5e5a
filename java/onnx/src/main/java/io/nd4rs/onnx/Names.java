package io.nd4rs.onnx;

import java.util.Collection;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** Shares out the new graph's names. SameDiff has one space for those of its variables and its ops. */
final class Names {
    private final NavigableSet<String> all;
    private final Set<String> taken = new HashSet<>();
    private int copies;

    Names(Collection<String> ofFile) {
        all = new TreeSet<>(ofFile);
    }

    /** Returns the file's name to the first who asks, and then others like it. */
    String take(String wanted) {
        String name = wanted;
        while (name.isEmpty() || !taken.add(name)) {
            do {
                name = wanted + "#" + ++copies;
            } while (all.contains(name));
        }
        return name;
    }

    /** Returns a name scope under which no other name lies. To SameDiff, a colon starts the number of an output. */
    String scopeLike(String wanted) {
        String scope = wanted.isEmpty() ? "node" : wanted.replace(':', '_');
        while (String.valueOf(all.ceiling(scope + "/")).startsWith(scope + "/")) {
            scope += "_";
        }
        return scope;
    }
}
