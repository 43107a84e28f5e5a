package io.nd4rs.internal.exec;

import io.nd4rs.internal.jni.Native;
import io.nd4rs.internal.unbuilt.Unbuilt;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import org.nd4j.linalg.api.ops.CustomOpDescriptor;
import org.nd4j.linalg.util.HashUtil;

/** The ids of the rows of Rust's op tables, read once from Rust itself. */
public final class OpTable {
    /** What {@link #legacyOrAbsent} returns for an op that is not built. */
    static final int ABSENT = -1;

    private static final int MOST_IN_A_FAMILY = 128;
    private static final int CUSTOM_FIELDS = 7;

    private static final List<String> NAMES = new ArrayList<>();
    private static final Map<String, Integer> BY_NAME = new HashMap<>();
    private static final Map<String, CustomOpDescriptor> DESCRIPTORS = new HashMap<>();
    private static final Integer[][] BY_NUMBER = new Integer[Native.FAMILIES][MOST_IN_A_FAMILY];

    private static final BitSet RANDOM = new BitSet();

    private static final long[] COSTLY_PLAN_INPUTS;

    static {
        Native.opTable().lines().forEach(line -> add(line.split(" ", 0)));
        COSTLY_PLAN_INPUTS = new long[NAMES.size()];
        for (int id = 0; id < NAMES.size(); id++) {
            COSTLY_PLAN_INPUTS[id] = Native.costlyPlanInputs(id);
        }
    }

    private OpTable() {}

    private static void add(String[] fields) {
        int id = NAMES.size();
        NAMES.add(fields[0]);
        if (fields[1].equals("legacy")) {
            int family = Integer.parseInt(fields[2]);
            BY_NUMBER[family][Integer.parseInt(fields[3])] = id;
            RANDOM.set(id, family == Native.FAMILY_RANDOM);
            return;
        }
        RANDOM.set(id, fields[0].startsWith("random") || fields[0].endsWith("_seed"));
        BY_NAME.put(fields[0], id);
        if (fields[1].equals("custom")) {
            CustomOpDescriptor descriptor = CustomOpDescriptor.builder()
                    .hash(HashUtil.getLongHash(fields[0]))
                    .numInputs(Integer.parseInt(fields[2]))
                    .numOutputs(Integer.parseInt(fields[3]))
                    .numTArgs(Integer.parseInt(fields[4]))
                    .numIArgs(Integer.parseInt(fields[5]))
                    .allowsInplace(Boolean.parseBoolean(fields[6]))
                    .build();
            DESCRIPTORS.put(fields[0], descriptor);
            for (int synonym = CUSTOM_FIELDS; synonym < fields.length; synonym++) {
                BY_NAME.put(fields[synonym], id);
                DESCRIPTORS.put(fields[synonym], descriptor);
            }
        }
    }

    /** Returns the id of a custom or internal op. */
    public static int named(String name) {
        Integer id = BY_NAME.get(name);
        if (id == null) {
            throw Unbuilt.feature("the op " + name);
        }
        return id;
    }

    /** Returns the id of a legacy op that is known to be built. The family is one of {@link Native}'s constants. */
    public static int legacy(int family, int number) {
        return BY_NUMBER[family][number];
    }

    static int legacyOrAbsent(int family, int number) {
        return number < 0 || number >= MOST_IN_A_FAMILY || BY_NUMBER[family][number] == null
                ? ABSENT
                : legacy(family, number);
    }

    /** Sums a count that each id has by the ops' names, and leaves out the zeros. */
    public static Map<String, Long> countsByName(IntToLongFunction count) {
        Map<String, Long> counts = new TreeMap<>();
        for (int id = 0; id < NAMES.size(); id++) {
            counts.merge(name(id), count.applyAsLong(id), Long::sum);
        }
        counts.values().removeIf(sum -> sum == 0);
        return counts;
    }

    /** Returns how often each op, and each operator of a graph, was for a GPU and ran on the CPU. */
    public static Map<String, Long> cpuFallbacks() {
        Map<String, Long> counts = countsByName(Native::fallbacksOf);
        Native.modelFallbacks().lines().forEach(line -> {
            int space = line.indexOf(' ');
            counts.merge(line.substring(0, space), Long.parseLong(line.substring(space + 1)), Long::sum);
        });
        return counts;
    }

    /** Returns whether an op uses its caller's generator. */
    static boolean isRandom(int id) {
        return RANDOM.get(id);
    }

    /** Returns whether the op of this name only gives results, and those from its inputs and arguments alone. */
    static boolean isPure(String name) {
        Integer id = BY_NAME.get(name);
        if (id == null || isRandom(id)) {
            return false;
        }
        String own = name(id);
        return !own.contains("dropout") && !own.startsWith("print_") && !own.startsWith("encode_");
    }

    /** Returns whether planning is much of the work of a call with this many inputs. */
    static boolean hasCostlyPlan(int id, int inputs) {
        return inputs > 0 && inputs <= COSTLY_PLAN_INPUTS[id];
    }

    static String name(int id) {
        return NAMES.get(id);
    }

    static Map<String, CustomOpDescriptor> customOps() {
        return Collections.unmodifiableMap(DESCRIPTORS);
    }
}
