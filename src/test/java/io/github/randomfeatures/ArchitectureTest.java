package io.github.randomfeatures;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Enforces the dependency rules of docs/architecture.md. */
class ArchitectureTest {
    private static final String ROOT = "io.github.randomfeatures.";

    /** A package, with its subpackages that are not listed, may depend only on the packages before it. */
    private static final List<String> PACKAGE_ORDER = List.of(
            "internal",
            "internal.text",
            "linalg",
            "random",
            "internal.dl4j",
            "data",
            "io",
            "validation",
            "solver",
            "solver.internal",
            "geometry",
            "layer",
            "pipeline",
            "training",
            "inference",
            "train",
            "tuning",
            "family",
            "zoo",
            "theory",
            "limits",
            "compare",
            "report",
            "cli");

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importUrl(Progress.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void packagesDependOnlyOnEarlierPackages() {
        assertThat(CLASSES.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(dependency ->
                                getRank(dependency.getTargetClass()) > getRank(dependency.getOriginClass())))
                .isEmpty();
    }

    @Test
    void everyPackageHasARank() {
        assertThat(CLASSES.stream().filter(type -> type.getPackageName().startsWith(ROOT)))
                .isNotEmpty()
                .allMatch(type -> getRank(type) >= 0);
    }

    @Test
    void packagesHaveNoCycles() {
        SlicesRuleDefinition.slices()
                .matching(ROOT + "(**)")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void nativeCallsAndOptionalLibrariesStayInTheirPackages() {
        assertUsedOnlyIn(ROOT + "linalg", "org.bytedeco.openblas..");
        assertUsedOnlyIn(ROOT + "report", "org.jfree..", "org.apache.batik..");
        assertUsedOnlyIn(ROOT + "cli", "picocli..", "me.tongfei..");
    }

    @Test
    void onlyTheCommandLinePrintsOrExits() {
        noClasses()
                .that()
                .resideOutsideOfPackage(ROOT + "cli")
                .should()
                .accessField(System.class, "out")
                .orShould()
                .callMethod(System.class, "exit", int.class)
                .check(CLASSES);
    }

    private static void assertUsedOnlyIn(String allowedPackage, String... libraryPackages) {
        noClasses()
                .that()
                .resideOutsideOfPackage(allowedPackage)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(libraryPackages)
                .check(CLASSES);
    }

    /** Returns the index of the most specific entry of PACKAGE_ORDER that contains {@code type}, or -1. */
    private static int getRank(JavaClass type) {
        return IntStream.range(0, PACKAGE_ORDER.size())
                .filter(rank -> type.getName().startsWith(ROOT + PACKAGE_ORDER.get(rank) + "."))
                .max()
                .orElse(-1);
    }
}
