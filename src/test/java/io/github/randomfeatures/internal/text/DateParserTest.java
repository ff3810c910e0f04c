package io.github.randomfeatures.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DateParserTest {
    private static final List<String> DAY_FIRST = List.of(
            "uuuu-MM-dd'T'HH:mm:ss.SSSXXX",
            "uuuu/M/d H:mm:ss.SSS Z",
            "dd.MM.uu, HH:mm:ss.SSSSSS 'GMT'xxx",
            "d/M/uuuu h:mm:ss.SSS a xx",
            "MMMM d, uuuu HH:mm:ss.SSSx",
            "dd-MMM-uu hh:mm:ss.SSSaXX");

    private final DateParser parser = new DateParser();

    @Property(tries = 300, seed = "1")
    void parsesFormattedTimestamps(
            @ForAll @LongRange(max = 3_000_000_000_000L) long millis,
            @ForAll @IntRange(min = -24, max = 24) int halfHours) {
        OffsetDateTime time = Instant.ofEpochMilli(millis).atOffset(ZoneOffset.ofTotalSeconds(1_800 * halfHours));
        for (String pattern : DAY_FIRST) {
            String text = DateTimeFormatter.ofPattern(pattern, Locale.US).format(time);
            assertThat(parser.parse(text).daysIfDayFirst()).as(text).isCloseTo((double) millis / 864e5, within(1e-9));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2023-02-29",
                "1.2.10",
                "10.0.0.1",
                "Mar Apr 2024",
                "1 Ma 2024",
                "2024-02/01",
                "2024-02-01 25:00",
                "2024-02-01 10:60",
                "2024-02-01 10",
                "2024-02-01 10:00+1",
                "2024-02-01 10:00 CET",
                "555-12-1234",
                "2024-02-01 10:00+25:00",
                "2024-13",
                "1234-05",
                "2024-015",
                "12:60",
                "1:5",
                "20240230",
                "2024-02 10:00"
            })
    void rejectsInvalidDates(String text) {
        assertThat(parser.parse(text).isValid()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            20240201            | 2024-02-01T00:00
            20240201T134530     | 2024-02-01T13:45:30
            20240201T134530+01  | 2024-02-01T12:45:30
            202402011345        | 2024-02-01T13:45
            01FEB2024:13:45:30  | 2024-02-01T13:45:30
            Sept. 3, 2024       | 2024-09-03T00:00
            3 Sept 2024 1:05 pm | 2024-09-03T13:05
            2024-02             | 2024-02-01T00:00
            2/2024              | 2024-02-01T00:00
            Feb 2024            | 2024-02-01T00:00
            2024M02             | 2024-02-01T00:00
            2024-Q3             | 2024-07-01T00:00
            13:45               | 1970-01-01T13:45
            1:45:30 PM          | 1970-01-01T13:45:30
            12:05 AM            | 1970-01-01T00:05
            36:15               | 1970-01-02T12:15
            """)
    void parsesBasicAndPartialFormats(String text, LocalDateTime expected) {
        assertThat(parser.parse(text).getDays())
                .isCloseTo((double) expected.toEpochSecond(ZoneOffset.UTC) / 86_400, within(1e-9));
    }
}
