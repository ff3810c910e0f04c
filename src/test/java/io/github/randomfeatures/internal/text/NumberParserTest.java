package io.github.randomfeatures.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class NumberParserTest {
    @Property(tries = 2_000, seed = "1")
    void matchesJdkRounding(
            @ForAll long digits,
            @ForAll @IntRange(max = 62) int shift,
            @ForAll @IntRange(min = -3, max = 22) int scale) {
        BigDecimal number = BigDecimal.valueOf(digits >> shift, scale);
        for (String text : new String[] {number.toPlainString(), number.toString()}) {
            assertThat(NumberParser.PLAIN.parse(text)).isEqualTo(Double.parseDouble(text));
            assertThat(NumberParser.COMMA.parse(text.replace('.', ','))).isEqualTo(Double.parseDouble(text));
        }
    }
}
