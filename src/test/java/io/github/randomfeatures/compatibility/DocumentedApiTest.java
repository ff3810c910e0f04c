package io.github.randomfeatures.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Checks that every class and member in the manual of a released version is still public, with the same types. */
class DocumentedApiTest {
    /** A line of the list is a class name relative to the root package, optionally followed by one member. */
    @Test
    void retainsEveryDocumentedSignature() throws IOException, ClassNotFoundException {
        List<String> missingSignatures = new ArrayList<>();
        for (String line : Files.readAllLines(Fixtures.DIRECTORY.resolve("documented-api.txt"))) {
            String[] fields = line.split(" ", 2);
            Class<?> type = Class.forName("io.github.randomfeatures." + fields[0]);
            if (!Modifier.isPublic(type.getModifiers())
                    || (fields.length > 1 && listPublicMembers(type).noneMatch(fields[1]::equals))) {
                missingSignatures.add(line);
            }
        }
        assertThat(missingSignatures).isEmpty();
    }

    private static Stream<String> listPublicMembers(Class<?> type) {
        Stream<String> fields = Arrays.stream(type.getFields()).map(Field::getName);
        Stream<String> constructors =
                Arrays.stream(type.getConstructors()).map(constructor -> "new" + formatParameters(constructor));
        Stream<String> methods = Arrays.stream(type.getMethods())
                .map(method ->
                        method.getReturnType().getSimpleName() + " " + method.getName() + formatParameters(method));
        return Stream.concat(fields, Stream.concat(constructors, methods));
    }

    private static String formatParameters(Executable executable) {
        return Arrays.stream(executable.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(Collectors.joining(",", "(", ")"));
    }
}
