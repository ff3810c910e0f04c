package io.github.randomfeatures.report;

import static io.github.randomfeatures.internal.Formats.format;
import static io.github.randomfeatures.report.Text.formatNumber;

import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.theory.DistancePreservation;
import io.github.randomfeatures.theory.LayerHypotheses;
import java.util.List;
import java.util.function.Supplier;

/** Renders the single-layer results of Dirksen et al., and compares each with the layer only if its hypotheses hold. */
final class TheoremTable {
    private static final String NOT_COMPARED = "Not compared";

    private TheoremTable() {}

    static void addSection(Page page, SeparationStudy study) {
        RandomReluLayer layer = study.layers().get(0);
        page.addHeading("The theory against measurement")
                .addParagraph(format(
                        "The table lists results of Dirksen et al., The Separation Capacity of Random Neural Networks, "
                                + "for the same rows and one layer of width %,d with λ = %s. R is the maximum norm of "
                                + "a row. The hypotheses are checked for a failure probability of %s, with the paper's "
                                + "unknown constants set to 1 (sqrt(3/2) for λ in Corollary 20), so a result whose "
                                + "hypotheses hold is still not guaranteed. The measured values are exact.",
                        layer.getNOut(), formatNumber(layer.getMaxBias()), formatNumber(SeparationStudy.FAILURE_RATE)))
                .addTable(List.of("Result", "Hypotheses", "Comparison"), createRows(study));
    }

    private static List<List<String>> createRows(SeparationStudy study) {
        LayerHypotheses hypotheses = study.hypotheses();
        // Every result requires λ > 0, so this is present whenever a comparison is evaluated.
        Supplier<DistancePreservation> preservation = study.preservation()::orElseThrow;
        return List.of(
                createRow(
                        "Theorem 19. Squared distances, squared norms and inner products are within ε of a formula",
                        hypotheses.findTheorem19Violations(),
                        () -> format(
                                "errors of %s, %s and %s; the theorem gives ε = %s",
                                formatNumber(preservation.get().squaredDistanceError()),
                                formatNumber(preservation.get().squaredNormError()),
                                formatNumber(preservation.get().productError()),
                                formatNumber(
                                        hypotheses.computeTheorem19Epsilon().orElseThrow()))),
                createRow(
                        "Corollary 20. The features lie within λ of the origin",
                        hypotheses.findCorollary20Violations(),
                        () -> "within " + formatNumber(preservation.get().featureRadius())),
                createRow(
                        "Corollary 21. The classes remain at least δ/2 apart",
                        hypotheses.findCorollary21Violations(),
                        () -> format(
                                "%s apart; δ = %s",
                                formatNumber(preservation.get().featureDelta()),
                                formatNumber(preservation.get().delta()))),
                createSilentNeuronRow(study),
                createRow(
                        "Theorem 26. The sum of the neurons that are inactive on one row separates it from the other class",
                        hypotheses.findTheorem26Violations(),
                        () -> format(
                                "true for %s of the rows",
                                Text.formatPercent(study.satellites().computeSeparatedFraction()))));
    }

    private static List<String> createRow(String result, List<String> violations, Supplier<String> comparison) {
        return violations.isEmpty()
                ? List.of(result, "Hold", comparison.get())
                : List.of(result, "Fail: " + String.join("; ", violations), NOT_COMPARED);
    }

    private static List<String> createSilentNeuronRow(SeparationStudy study) {
        String result =
                "Lemma 24, Corollary 25. The sum of the neurons that are inactive on a whole class separates the classes";
        return study.silentNeurons()
                .map(separator -> List.of(
                        result,
                        "Hold",
                        format(
                                "margin %s from %,d neurons; the corollary gives at least %s",
                                formatNumber(separator.margin()),
                                separator.neurons(),
                                formatNumber(separator.corollaryMargin()))))
                .orElse(List.of(
                        result, "Fail: a row of the other class activates none of these neurons", NOT_COMPARED));
    }
}
