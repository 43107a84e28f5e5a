package io.nd4rs.conformance;

import io.nd4rs.conformance.WalkRule.Treatment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The calls of {@link ApiWalk} in which nd4j-native is no oracle. The first rule that covers a call judges it. */
final class WalkDifferences {
    static final String ANY = ".*";
    static final String LINES = "MATRIX_AND_(ROWS|COLUMNS)";
    private static final String UNEQUAL = "MATRIX_AND_(ROWS|COLUMNS|INDICES|EMPTIES)|MISFITS";
    static final String MISSING_AXES = "MATRICES_AND_A_SHAPE|COLUMNS|MISFITS|FAR_INDICES";

    /** The choices whose integer is 0. */
    static final String ZERO = "MATRIX_AND_(ROWS|EMPTIES)|COLUMNS|VECTORS|SCALARS|EMPTIES|HYPERCUBES";

    static final String MAKERS = "(Nd4j|NDArrayFactory).";

    private final List<WalkRule> rules = new ArrayList<>();

    WalkDifferences() {
        WalkReferences.addTo(this);
        addRefusals();
        addWithoutOracle();
        addUnspecified();
    }

    List<WalkRule> rules() {
        return rules;
    }

    WalkRule ruleFor(String subject) {
        return rules.stream().filter(rule -> rule.covers(subject)).findFirst().orElse(WalkRule.USUAL);
    }

    void expect(String methods, String choices, Function<ApiCall, Object> reference) {
        rules.add(new WalkRule(Treatment.REFERENCE, methods, choices, reference));
    }

    private void refuse(String methods, String choices) {
        rules.add(new WalkRule(Treatment.REFUSED, methods, choices, null));
    }

    private void skip(String methods, String choices) {
        rules.add(new WalkRule(Treatment.NO_ORACLE, methods, choices, null));
    }

    /** nd4j-native reads or writes outside an array in these, makes nonsense, or crashes. */
    private void addRefusals() {
        // Operands and outputs that do not fit each other.
        refuse("INDArray.(r?(add|sub|mul|div)i?|fmod|remainder)<Number,INDArray>", UNEQUAL);
        refuse(
                "INDArray.(distance[12]|squaredDistance)|Transforms.((?!all)\\w+Distance|cosineSim|dot)|" + MAKERS
                        + "copy",
                "MATRIX_AND_INDICES|MISFITS|" + LINES);
        refuse("Transforms.all\\w+", "MATRIX_AND_(ROWS|INDICES)");
        refuse(
                "INDArray.(assign|eps|fmodi?|remainderi?|getWhere|put)<INDArray(,(INDArray|Condition))?>|Transforms.(and|or|xor|pow)<INDArray,INDArray.*>|BooleanIndexing.chooseFrom",
                "MISFITS");
        refuse(
                "INDArray.(assign|remainderi)<INDArray>|INDArray.put(Row|Column)|Transforms.pow<INDArray,INDArray.*>|"
                        + MAKERS + "average\\w*",
                "MATRIX_AND_INDICES");
        refuse("INDArray.put<INDArrayIndex[],INDArray>", UNEQUAL + "|COLUMNS");
        refuse("INDArray.remainder<INDArray,INDArray>", LINES);
        refuse("INDArray.broadcast<long[]>", "COLUMNS");
        refuse(MAKERS + "appendBias", "BOOLEANS|INTEGERS|MATRICES.*|MISFITS|VECTORS|FAR_INDICES|" + LINES);
        // Indices and axes that do not exist.
        refuse("INDArray.(get<INDArrayIndex[]>|put<INDArrayIndex[],Number>)", "COLUMNS");
        refuse("INDArray.get(Double|Float|Int|Long|Number|Scalar)<(int|long)[]>", "CUBES");
        refuse("INDArray.getScalar<(.*[]|long,long)>", "MATRICES_AND_A_SHAPE");
        refuse("INDArray.slice<long,int>", "SCALARS");
        refuse("INDArray.(median|percentile|amean)<.*int[]>|NDArrayFactory.(sort<.*int[]>|tear)", MISSING_AXES);
        refuse("Nd4j.(sort<INDArray,int,boolean>|tear)|INDArray.repeat", "MATRICES_AND_A_SHAPE|MISFITS|FAR_INDICES");
        refuse("Nd4j.tensorMmul<INDArray,INDArray,int[][]>", "FAR_INDICES");
        refuse("NDArrayFactory.pullRows<INDArray,int.*>", "COLUMNS");
        refuse("(INDArray|Nd4j).(argMax|argMin)|Nd4j.tile", "EMPTIES");
        // Shapes, strides and offsets that do not fit the data.
        refuse(MAKERS + "create<DataBuffer,.*([],.*[]|long,int[]),.*long.*>", "MISFITS");
        refuse(
                "NDArrayFactory.create<(double|int)[],int[],int[],(char,long|long|long,char)>|NDArrayFactory.create<double[],int[],long>",
                "MISFITS|FAR_INDICES|MATRICES_AND_A_SHAPE");
        refuse(
                "NDArrayFactory.create<(double[],long[],long[],long,char|float[],(int[],int[],char,long|long[],long[],long,char|long[],long,Character))>",
                "MISFITS|FAR_INDICES|MATRICES_AND_A_SHAPE");
        refuse("NDArrayFactory.create<float[],long,long,int[],long,char>", "MISFITS|MATRICES_AND_A_SHAPE");
        refuse("NDArrayFactory.create<int[],int[],int[],(char,)?long>", "MATRICES|BOOLEANS|INTEGERS");
        refuse("Nd4j.create<double[],(int|long)[],long,char>", "MATRICES_AND_A_SHAPE");
        refuse(MAKERS + "create<Collection,long[].*>", "(?!MATRICES_AND_A_SHAPE|COLUMNS).*");
        refuse("Nd4j.createBuffer<byte[],int,long>", "MATRICES_AND_A_SHAPE|MISFITS|FAR_INDICES");
        refuse("Nd4j.choice", "MATRICES|(HYPER)?CUBES|FAR_INDICES");
        refuse("Nd4j.choice<INDArray,INDArray,INDArray.*>", "COLUMNS|VECTORS");
        refuse("NDArrayFactory.createFromNpyFile", "MISFITS");
        refuse("NDArrayFactory.scalar<double,long>", "MATRICES|MATRIX_AND_(COLUMNS|INDICES)|BOOLEANS|CUBES|INTEGERS");
        // The target has the source's type, and not the one that is asked for.
        refuse("NDArrayFactory.convertDataEx<.*,DataTypeEx,DataBuffer>", ANY);
        // These have several faults, and nd4j-native names another.
        refuse("INDArray.put<INDArray,INDArray>", "MATRIX_AND_EMPTIES");
        refuse("INDArray.put<INDArrayIndex.*>", "VECTORS|SCALARS|EMPTIES");
        refuse("INDArray.putWhere<\\w+,INDArray,Condition>", "MATRIX_AND_(INDICES|EMPTIES)|MISFITS");
        refuse("NDArrayFactory.pullRows", "VECTORS|SCALARS|EMPTIES|(HYPER)?CUBES");
    }

    private void addUnspecified() {
        // These count arrays, seed from the clock, or leave memory as it was.
        String methods = "INDArray.(getId|ulike)|NDArrayFactory.randn?<(int[]|long[]|long,long)>|" + MAKERS
                + "createUninitialized\\w*";
        rules.add(new WalkRule(Treatment.FORM, methods, ANY, ApiCall::invoke));
        rules.add(new WalkRule(Treatment.FORM, "Nd4j.shuffle<\\w+,int[]>", ANY, ApiCall::invoke));
        // Binomials of several trials are our own numbers, whose distribution the backend's tests check.
        rules.add(new WalkRule(
                Treatment.FORM, "Nd4j.randomBinomial", "MATRICES_AND_A_SHAPE|MISFITS|FAR_INDICES", ApiCall::invoke));
        // nd4j-native takes the seed 0 for the clock.
        String seeded = MAKERS + "randn?<((int[]|long[]|INDArray),long|long,(int|long)[])>";
        rules.add(new WalkRule(Treatment.FORM, seeded, ZERO, ApiCall::invoke));
    }

    private void addWithoutOracle() {
        // nd4j-native lacks these types, or has no answer for a scalar or for nothing.
        skip(
                "BooleanIndexing.chooseFrom|INDArray.(getWhere|putWhere\\w*)|Nd4j.(gemm|matmul|tensorMmul|triu)|Transforms.(cross|elu\\w*|log<INDArray,double.*>)",
                "BOOLEANS|INTEGERS");
        skip("Broadcast.r?div|INDArray.match<Number,Condition>|" + MAKERS + "average\\w*", "BOOLEANS");
        skip(
                "Broadcast.(eq|neq|gte?|lte?)|Nd4j.pad|NDArrayFactory.rot|" + MAKERS + "create<List,.*>",
                "SCALARS|EMPTIES");
        skip(
                "INDArray.(putWhere\\w*|repeat)|Transforms.isMax<INDArray,DataType>|" + MAKERS
                        + "(average\\w*|shuffle|matmul|tensorMmul|where|randomExponential)",
                "EMPTIES");
        skip("INDArray.get<INDArray>|" + MAKERS + "(concat|specialConcat|vstack)", "MATRIX_AND_EMPTIES");
        // It does not broadcast here, and takes no count of 0.
        skip("Transforms.eluDerivative|Nd4j.gemm<INDArray,INDArray,INDArray.*>", LINES);
        skip("Nd4j.diag", "MISFITS");
        skip("Nd4j.tile", "MATRIX_AND_ROWS|VECTORS");
        skip("Nd4j.createBuffer<(ByteBuffer,.*|DataBuffer,long,long|byte[],int,long|int,long)>", ZERO);
        // The arguments mean nothing: fractions or too many for indices, and one list for both shape and strides.
        skip("INDArray.(get<INDArray(Index[])?>|put<INDArray,INDArray>)", "VECTORS|FAR_INDICES");
        skip("Nd4j.(create|zeros)<int,int,int[](,char)?>", ZERO);
        skip(
                "Nd4j.(create|zeros)<int[],int[](,char)?>|NDArrayFactory.create<(float[],int[]|int[],int[],long),char>",
                "MATRIX_AND_(ROWS|COLUMNS|EMPTIES)|VECTORS|SCALARS|CUBES|EMPTIES");
        skip("Nd4j.create<int([]){3,4}>", "SCALARS|EMPTIES");
        // nd4j-native writes what it cannot read back.
        skip("Nd4j.write<OutputStream,INDArray>", "EMPTIES");
        // nd4j-native has not built these.
        skip(MAKERS + "(create|zeros)<(int,int|long,long),int[],long>", "(?!" + ZERO + ").*");
        skip("NDArrayFactory.create<long,long,int[],long>", ZERO);
    }
}
