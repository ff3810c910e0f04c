package io.github.randomfeatures.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringWriter;
import java.util.Arrays;
import org.nd4j.shade.jackson.databind.JsonNode;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/** The exit status and output of one run of the command line. */
public record CommandRun(int status, String out, String err) {
    public static CommandRun execute(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] strings = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
        int status = Randfeat.run(out, err, strings);
        return new CommandRun(status, out.toString(), err.toString());
    }

    public JsonNode parseJson() throws IOException {
        assertThat(status).as(err).isZero();
        return new ObjectMapper().readTree(out);
    }

    void assertRejected(String... messageParts) {
        assertThat(status).as(err).isEqualTo(2);
        assertThat(err.lines()).hasSize(1);
        assertThat(err).contains(messageParts);
    }
}
