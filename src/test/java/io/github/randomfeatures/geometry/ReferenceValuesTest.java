package io.github.randomfeatures.geometry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.TestData;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Labels;
import io.github.randomfeatures.geometry.Separability.Verdict;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.ReadOptions;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.dataset.DataSet;

/** Compares results on real data with rounded values from the Clarabel interior-point solver and scikit-learn. */
class ReferenceValuesTest {
    @ParameterizedTest
    @CsvSource({
        "sonar, M, R, 0.0060614532, 0.5072954859",
        "optdigits, 0, 1, 5.606519602, 31.38470965",
        "optdigits, 3, 8, 3.661741609, 20.68816087",
        "optdigits, 1, 8, 0.741299135, 15.45962483",
        "letter, A, B, 0.172455164, 3.605551275"
    })
    void matchesReferenceOnSeparableTables(
            String table, String firstClass, String secondClass, String margin, String delta) {
        assertSeparable(
                selectClassPair(readData("tabular/" + table + "-train.csv"), firstClass, secondClass), margin, delta);
    }

    @Test
    void matchesReferenceOnFullSonar() {
        DataSet merged = DataSet.merge(List.of(
                readData("tabular/sonar-train.csv").rows(),
                readData("tabular/sonar-test.csv").rows()));
        assertSeparable(merged, "0.0010804531", "0.5072954859");
    }

    @Test
    void matchesReferenceOnOverlappingTables() {
        DataSet letters = selectClassPair(readData("tabular/letter-train.csv"), "H", "K");
        assertThat(measureAndVerify(letters).verdict()).isEqualTo(Verdict.OVERLAPPING);
        assertRoundsTo(ClosestPair.of(letters).distance(), "1.414213562");
        assertThat(measureAndVerify(readData("libsvm/heart_scale").rows()).verdict())
                .isEqualTo(Verdict.OVERLAPPING);
    }

    @Test
    void matchesReferenceOnMnist() {
        LabelledData digits = readData("mnist");
        assertSeparable(selectClassPair(digits, "0", "1"), "0.424519188", "3.960586289");
        assertRoundsTo(ClosestPair.of(digits.rows()).distance(), "2.398708482");
        digits.rows().getFeatures().close();
    }

    private static void assertSeparable(DataSet data, String margin, String delta) {
        Separation separation = measureAndVerify(data);
        assertThat(separation.marginUpper() - separation.marginLower())
                .isLessThanOrEqualTo(1e-6 * separation.marginUpper());
        assertThat(Double.parseDouble(margin))
                .isBetween(
                        separation.marginLower() - computeRoundingError(margin),
                        separation.marginUpper() + computeRoundingError(margin));
        assertRoundsTo(separation.delta(), delta);
    }

    private static Separation measureAndVerify(DataSet data) {
        Separation separation = Separation.measure(data);
        assertThat(separation.holdsFor(data)).isTrue();
        return separation;
    }

    private static void assertRoundsTo(double value, String reference) {
        assertThat(value).isCloseTo(Double.parseDouble(reference), within(computeRoundingError(reference)));
    }

    private static double computeRoundingError(String number) {
        return new BigDecimal(number).ulp().doubleValue() / 2;
    }

    private static LabelledData readData(String name) {
        return DataFiles.read(TestData.path(name), ReadOptions.defaults().dataType(DataType.DOUBLE));
    }

    private static DataSet selectClassPair(LabelledData data, String firstClass, String secondClass) {
        List<String> names = data.schema().labelNames();
        return Labels.pair(data.rows(), names.indexOf(firstClass), names.indexOf(secondClass));
    }
}
