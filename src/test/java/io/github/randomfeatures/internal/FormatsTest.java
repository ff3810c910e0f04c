package io.github.randomfeatures.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class FormatsTest {
    @Property(tries = 200, seed = "1")
    void roundsBoundsOutwards(@ForAll @IntRange(min = 1) int numerator, @ForAll @IntRange(max = 80) int shift) {
        double value = Math.scalb(numerator / 3.0, -shift);
        BigDecimal lower = new BigDecimal(Formats.formatLowerBound(value, 6).replace(",", ""));
        BigDecimal upper = new BigDecimal(Formats.formatUpperBound(value, 6).replace(",", ""));
        assertThat(new BigDecimal(value)).isBetween(lower, upper);
        assertThat(upper.subtract(lower).doubleValue()).isLessThanOrEqualTo(1.1e-5 * value);
    }
}
