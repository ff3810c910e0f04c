package io.github.randomfeatures.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.data.Column.Kind;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowMetadataReaderTest extends ReaderFixture {
    private static final String VISITS = """
            patient,visited,x,y
            4611686018427387905,25/01/1970,1,p
            4611686018427387906,01/02/1970,2,q
            7,02/02/1970,3,
            ,02/01/1970,4,p
            ,03/01/1970,5,q
            4611686018427387905,04/01/1970,6,q
            """;

    @Test
    void equalCellsShareGroupKeyAndMissingCellsDoNot() {
        DataSource source = open(VISITS, DEFAULTS.group("patient"));
        List<Long> keys =
                Arrays.stream(source.getMetadata().groupKeys()).boxed().toList();
        assertThat(keys.stream().map(keys::indexOf)).containsExactly(0, 1, 2, 3, 0);
        assertThat(source.schema().columnNames(Kind.LEFT_OUT)).containsExactly("patient");
        assertThat(openUnlabelled("x,visited\n1,1970-01-01\n", source.schema()).rows())
                .isEqualTo(1);
    }

    @Test
    void timestampsAreDatesOrNumbers() {
        DataSource source = open(VISITS, DEFAULTS.time("visited"));
        assertThat(source.getMetadata().timestamps()).containsExactly(24, 31, 1, 2, 3);
        assertThat(source.schema().columnNames(Kind.DATE)).containsExactly("visited");
        assertThat(open(VISITS, DEFAULTS.time("3").ignored("x")).getMetadata().timestamps())
                .containsExactly(1, 2, 4, 5, 6);
    }

    @Test
    void invalidColumnsAreRejected() {
        assertRejected(() -> open(VISITS, DEFAULTS.time("patient")), "line 5", "the time is missing");
        assertRejected(() -> open("t,y\nearly,p\nlate,q\n", DEFAULTS.time("t")), "line 2", "not a date or a number");
        assertRejected(() -> open(VISITS, DEFAULTS.group("person")), "no column \"person\"");
        assertRejected(() -> open(VISITS, DEFAULTS.group("y")), "--group", "is the label");
        assertRejected(() -> open("1 1:1\n2 2:1\n", DEFAULTS.time("1")), "not a table", "--time");
    }
}
