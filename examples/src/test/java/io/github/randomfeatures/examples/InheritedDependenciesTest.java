package io.github.randomfeatures.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.spi.SLF4JServiceProvider;

/** This project has the class path of a library user. */
class InheritedDependenciesTest {
    @Test
    void inheritsNoOptionalLibrary() {
        List<String> inherited = Stream.of(
                        "picocli",
                        "me/tongfei",
                        "org/jline",
                        "org/jfree",
                        "org/apache/batik",
                        "com/drew",
                        "com/twelvemonkeys",
                        "org/tukaani")
                .filter(packagePath -> ClassLoader.getSystemResource(packagePath + "/") != null)
                .toList();
        assertEquals(List.of(), inherited);
    }

    @Test
    void inheritsNoLoggingBackend() {
        List<String> providers = ServiceLoader.load(SLF4JServiceProvider.class).stream()
                .map(provider -> provider.type().getName())
                .toList();
        assertEquals(List.of("org.slf4j.nop.NOPServiceProvider"), providers);
    }
}
