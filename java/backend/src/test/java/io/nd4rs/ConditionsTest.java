package io.nd4rs;

import static io.nd4rs.NamedOps.doubles;
import static io.nd4rs.NamedOps.longs;
import static io.nd4rs.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.nd4j.linalg.indexing.conditions.Conditions.greaterThan;
import static org.nd4j.linalg.indexing.conditions.Conditions.lessThan;

import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.controlflow.WhereNumpy;
import org.nd4j.linalg.api.ops.impl.indexaccum.FirstIndex;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.factory.ops.NDBase;
import org.nd4j.linalg.indexing.conditions.And;
import org.nd4j.linalg.indexing.conditions.Condition;
import org.nd4j.linalg.indexing.conditions.ConditionEquals;
import org.nd4j.linalg.indexing.conditions.Conditions;
import org.nd4j.linalg.indexing.conditions.GreaterThan;
import org.nd4j.linalg.indexing.conditions.Not;
import org.nd4j.linalg.indexing.conditions.Or;

/** Masks select, and every kind of condition makes one. */
@Tag("anyDevice")
class ConditionsTest {
    private static final double[] VALUES = {-9, 0, 1, 9, 4, -3};

    /** Its mode is that of its base class, and so says something else than it does. */
    private static final class Odd extends GreaterThan {
        @Override
        public Boolean apply(Number input) {
            return input.longValue() % 2 != 0;
        }
    }

    static Stream<Condition> conditions() {
        return Stream.of(
                new And(greaterThan(0), lessThan(5)),
                new Not(greaterThan(0)),
                new Or(lessThan(-5), new And(new Odd(), greaterThan(2))),
                new ConditionEquals(greaterThan(0), lessThan(5)),
                new Odd());
    }

    private static INDArray where(Condition condition, double marked, boolean keepsOthers) {
        return doubles(Arrays.stream(VALUES)
                .map(x -> condition.apply(x) ? marked : keepsOthers ? x : 0)
                .toArray());
    }

    @ParameterizedTest
    @MethodSource("conditions")
    void anArrayTakesAnyCondition(Condition condition) {
        INDArray x = doubles(VALUES).reshape(2, 3).dup('f');
        INDArray mask = where(condition, 1, false).reshape(2, 3).castTo(DataType.BOOL);
        INDArray replaced = where(condition, 7, true).reshape(2, 3);
        INDArray sevens = x.like().assign(7);
        double[] matching = Arrays.stream(VALUES).filter(condition::apply).toArray();
        assertEquals(mask, x.cond(condition));
        assertEquals(mask, x.castTo(DataType.INT32).cond(condition));
        assertEquals(mask, x.match(0, condition));
        assertEquals(matching.length, x.scan(condition).intValue());
        assertEquals(doubles(matching), x.getWhere(0, condition));
        assertEquals(replaced, x.putWhere(0, 7, condition));
        assertEquals(replaced, x.dup().replaceWhere(sevens, condition));
        assertEquals(x.mul(mask.castTo(DataType.DOUBLE)), x.like().assignIf(x, condition));
    }

    @ParameterizedTest
    @MethodSource("conditions")
    void soDoTheOpsThatKeepIt(Condition condition) {
        SameDiff graph = SameDiff.create();
        SDVariable x = graph.constant(doubles(VALUES));
        INDArray marks = where(condition, 1, false);
        assertEquals(
                marks.castTo(DataType.BOOL), graph.matchCondition(x, condition).eval());
        assertEquals(
                where(condition, 7, true), graph.replaceWhere(x, 7, condition).eval());
        assertEquals(
                where(condition, 7, true),
                graph.replaceWhere(x, x.mul(0).add(7), condition).eval());
        assertEquals(marks.argMax(), Nd4j.exec(new FirstIndex(doubles(VALUES), condition)));
    }

    @Test
    void anOpThatDropsACompoundConditionSaysSo() {
        assertRefused("INDArray.cond", () -> new NDBase().matchCondition(doubles(VALUES), new Not(greaterThan(0))));
    }

    @Test
    void theComparandTakesThePlaceOfTheValue() {
        INDArray x = doubles(1, 2, 3, 4);
        assertEquals(Nd4j.createFromArray(false, false, true, true), x.match(2, greaterThan()));
        assertEquals(doubles(1, 3), x.getWhere(doubles(1, 1, 5, 1), new Not(greaterThan())));
        assertEquals(doubles(1, 2, 30, 40), x.putWhere(2, x.mul(10), greaterThan()));
        assertEquals(doubles(10, 2, 3, 40), x.putWhere(doubles(0, 2, 9, 3), x.mul(10), greaterThan()));
        assertEquals(Nd4j.createFromArray(false, true, true, false), x.cond(Conditions.epsEquals(2.5, 0.6)));
    }

    @Test
    void masksSelect() {
        INDArray x = doubles(1, 2, 3, 4);
        INDArray mask = Nd4j.createFromArray(false, false, true, true);
        assertEquals(doubles(1, 20, 30, 4), Nd4j.where(doubles(1, 0, 0, 1), x, x.mul(10))[0]);
        assertEquals(
                doubles(0.5, 0.5, 3, 4),
                Nd4j.where(mask, longs(1, 2, 3, 4), x.like().assign(0.5))[0]);
        assertEquals(doubles(1, 2, 30, 40), x.putWhereWithMask(mask, x.mul(10)));
        assertEquals(
                doubles(1, 2, 30, 40),
                Nd4j.exec(new WhereNumpy(new INDArray[] {mask, x, x.mul(10)}, new INDArray[] {x.like()}))[0]);
        assertEquals(doubles(1, 20, 30, 4), new NDBase().whereNumpy(x, x.mul(10), doubles(1, 0, 0, 1)));
        assertEquals(doubles(1, 2, 9, 9), x.putWhereWithMask(mask, 9));
        assertEquals(doubles(1, 2, 9, 9), doubles(1, 2, Double.NaN, 1e300).putWhereWithMask(mask, 9));
        assertRefused("broadcast", () -> x.putWhereWithMask(mask, doubles(30, 40)));
        assertEquals(doubles(1, 2, 3, 4), x);
    }
}
