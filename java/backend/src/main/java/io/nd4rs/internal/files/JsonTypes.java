package io.nd4rs.internal.files;

import java.lang.reflect.Field;
import java.util.Map;
import org.nd4j.linalg.api.buffer.DataType;
import org.slf4j.LoggerFactory;

/**
 * Gives ND4J's JSON writer and reader the four types that they lack, whose values the writer would leave out in silence.
 *
 * <p>Each has one switch on the type, which the compiler made into a table from the type to a case. This points the
 * missing types at cases that serve them. It loads those tables alone, and not Jackson.
 */
public final class JsonTypes {
    private static final String PACKAGE = "org.nd4j.serde.jackson.shaded.";
    private static final String TABLE = "$SwitchMap$org$nd4j$linalg$api$buffer$DataType";

    /** No case of the reader can return a UINT64, so that takes the writer's refusal. */
    private static final Map<DataType, DataType> WRITTEN_AS = Map.of(
            DataType.BFLOAT16, DataType.FLOAT,
            DataType.UINT16, DataType.INT32,
            DataType.UINT32, DataType.INT64,
            DataType.UINT64, DataType.UNKNOWN);

    /** These cases end in a cast to the type that the text names, which wraps an INT back to a UINT32. */
    private static final Map<DataType, DataType> READ_AS = Map.of(
            DataType.BFLOAT16, DataType.FLOAT,
            DataType.UINT16, DataType.INT32,
            DataType.UINT32, DataType.INT32);

    private JsonTypes() {}

    public static void addMissing() {
        try {
            addCases("NDArrayTextSerializer$1", WRITTEN_AS);
            addCases("NDArrayTextDeSerializer$1", READ_AS);
        } catch (ReflectiveOperationException | RuntimeException e) {
            LoggerFactory.getLogger(JsonTypes.class)
                    .warn("NDArrayTextSerializer will drop the values of BFLOAT16, UINT16, UINT32 and UINT64", e);
        }
    }

    @SuppressWarnings("EnumOrdinal") // The table is indexed so.
    private static void addCases(String owner, Map<DataType, DataType> standIns) throws ReflectiveOperationException {
        Field field = Class.forName(PACKAGE + owner).getDeclaredField(TABLE);
        field.setAccessible(true);
        int[] cases = (int[]) field.get(null);
        for (Map.Entry<DataType, DataType> standIn : standIns.entrySet()) {
            cases[standIn.getKey().ordinal()] = cases[standIn.getValue().ordinal()];
        }
    }
}
