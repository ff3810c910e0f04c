package io.github.randomfeatures.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.randomfeatures.cli.CommandRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.nd4j.shade.jackson.databind.JsonNode;

/** Checks that each command still prints every {@code --json} key that a released version printed. */
class JsonKeysTest {
    static List<Arguments> listCommands() throws IOException {
        List<Arguments> commands = new ArrayList<>();
        Fixtures.readJson(Fixtures.DIRECTORY.resolve("json-keys.json"))
                .fields()
                .forEachRemaining(entry -> commands.add(Arguments.of(entry.getKey(), entry.getValue())));
        return commands;
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("listCommands")
    void printsReleasedKeys(String command, JsonNode expectedKeys, @TempDir Path outputDirectory) throws IOException {
        Object[] arguments = Arrays.stream((command + " --json").split(" "))
                .map(word ->
                        word.replace("{in}", Fixtures.FORMAT_1.toString()).replace("{out}", outputDirectory.toString()))
                .toArray();
        Set<String> actualKeys = new TreeSet<>();
        collectKeyPaths(CommandRun.execute(arguments).parseJson(), "", actualKeys);
        assertThat(expectedKeys).extracting(JsonNode::asText).isNotEmpty().isSubsetOf(actualKeys);
    }

    private static void collectKeyPaths(JsonNode node, String parentPath, Set<String> keyPaths) {
        if (node.isArray()) {
            node.forEach(element -> collectKeyPaths(element, parentPath, keyPaths));
        }
        node.fields().forEachRemaining(entry -> {
            String keyPath = parentPath + "/" + entry.getKey();
            keyPaths.add(keyPath);
            collectKeyPaths(entry.getValue(), keyPath, keyPaths);
        });
    }
}
