package io.github.randomfeatures.cli;

import static io.github.randomfeatures.internal.Formats.format;

import io.github.randomfeatures.geometry.AngularSeparation;
import io.github.randomfeatures.geometry.ClosestPair;
import io.github.randomfeatures.geometry.Estimate;
import io.github.randomfeatures.geometry.MutualComplexity;
import io.github.randomfeatures.geometry.PairGeometry;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.geometry.Separation;
import io.github.randomfeatures.internal.Formats;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.layer.FixedLayer;
import io.github.randomfeatures.layer.RandomLayer;
import io.github.randomfeatures.linalg.Matrix;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Prints the results of {@code separate} as text and as JSON. Row numbers are one-based and refer to the input file.
 */
final class SeparationSummary {
    private static final int BOUND_DIGIT_COUNT = 8;

    private final Output output;
    private final List<String> classNames;
    private final int[] sourceRows;
    private final Map<String, Object> json = new LinkedHashMap<>();

    SeparationSummary(Output output, List<String> classNames, int[] sourceRows) {
        this.output = output;
        this.classNames = classNames;
        this.sourceRows = sourceRows;
    }

    void addInput(Matrix features, List<FixedLayer> layers) {
        long randomLayerCount =
                layers.stream().filter(RandomLayer.class::isInstance).count();
        printField(
                "data",
                "%,d rows, %,d %s; %s",
                features.getRowCount(),
                features.getColumnCount(),
                randomLayerCount == 0
                        ? "columns as read"
                        : "features after " + randomLayerCount + " random layer" + (randomLayerCount > 1 ? "s" : ""),
                classNames.size() == 2
                        ? quoteClassName(0) + " against " + quoteClassName(1)
                        : classNames.size() + " classes, each against the rest");
        json.put("rows", features.getRowCount());
        json.put("columns", features.getColumnCount());
        json.put("classes", classNames);
    }

    void addSeparation(Separation separation, boolean includeCertificates) {
        ClosestPair pair = separation.closestPair();
        int[] closestRows = toRowNumbers(pair.first(), pair.second());
        printField("verdict", "%s", describeVerdict(separation));
        printField("margin", "%s (certified)", formatBounds(separation.marginLower(), separation.marginUpper()));
        printField(
                "delta",
                "%.8g (exact), between rows %d and %d%s",
                separation.delta(),
                closestRows[0],
                closestRows[1],
                separation.delta() == 0 ? ", which are equal but differ in class" : "");
        printField(
                "radius",
                "%.6g about the centroid, %.6g about the origin (exact)",
                separation.centroidRadius(),
                separation.radius());
        if (separation.marginLower() > 0) {
            printField(
                    "margin / radius",
                    "%s or more",
                    Formats.formatLowerBound(separation.relativeMarginLower(), BOUND_DIGIT_COUNT));
        }
        if (separation.verdicts().size() > 1) {
            output.printLine("");
            for (Separability verdict : separation.verdicts()) {
                String margin = verdict instanceof Separability.Overlapping
                        ? ""
                        : ", margin " + formatBounds(verdict.marginLower(), verdict.marginUpper());
                printField(quoteClassName(verdict.positiveClass()), "%s%s", verdict.verdict(), margin);
            }
        }
        if (!separation.converged()) {
            output.printNote(
                    "The bounds are valid, but did not converge within the --budget or the limits of double precision.");
        }
        json.put("verdict", separation.verdict());
        json.put("margin_lower", separation.marginLower());
        json.put("margin_upper", separation.marginUpper());
        json.put("converged", separation.converged());
        json.put("delta", separation.delta());
        json.put("closest_rows", closestRows);
        json.put("radius", separation.radius());
        json.put("centroid_radius", separation.centroidRadius());
        json.put("relative_margin_lower", separation.relativeMarginLower());
        json.put(
                "one_vs_rest",
                separation.verdicts().stream()
                        .map(verdict -> toJson(verdict, includeCertificates))
                        .toList());
    }

    /**
     * Both times start when the rows are in memory. {@code marginSeconds} ends at the verdicts, and
     * {@code totalSeconds} also includes δ, the radii and the verification.
     */
    void addSeconds(double marginSeconds, double totalSeconds) {
        json.put("margin_seconds", marginSeconds);
        json.put("seconds", totalSeconds);
    }

    void addGeometry(PairGeometry geometry) {
        MutualComplexity mutual = geometry.mutualComplexity();
        output.printLine("");
        printField("lambda", "%.6g; estimates come with their 95%% interval", geometry.lambda());
        List<PairGeometry.Side> sides = List.of(geometry.negative(), geometry.positive());
        for (int k = 0; k < 2; k++) {
            printField(
                    quoteClassName(k),
                    "mean width %s; %,d to %,d balls of radius %.3g cover it (certified)",
                    formatEstimate(sides.get(k).meanWidth()),
                    sides.get(k).coveringLower(),
                    sides.get(k).coveringUpper(),
                    geometry.coveringRadius());
        }
        printField("differences", "mean width %s", formatEstimate(geometry.differenceWidth()));
        printField("directions", "mean width %s", formatEstimate(geometry.directionWidth()));
        printField(
                "mutual covering",
                "%,d and %,d balls, of mean widths up to %s and %s",
                mutual.negativeCount(),
                mutual.positiveCount(),
                formatEstimate(mutual.negativeWidth()),
                formatEstimate(mutual.positiveWidth()));
        AngularSeparation angular = geometry.angular();
        if (angular != null) {
            printField("epsilon, gamma", "%.6g, %.6g along the normal (exact)", angular.epsilon(), angular.gamma());
        }
        printField("one neuron", "separates with probability %s", formatEstimate(geometry.hyperplaneChance()));
        json.put("geometry", geometry);
    }

    void printJson() {
        output.printJson(json);
    }

    private String describeVerdict(Separation separation) {
        long matchingCount = separation.verdicts().stream()
                .filter(verdict -> verdict.verdict() == separation.verdict())
                .count();
        if (separation.verdicts().size() > 1) {
            return separation.verdict() + ": " + matchingCount + " of the "
                    + separation.verdicts().size() + " classes";
        }
        Separability binaryVerdict = separation.verdicts().get(0);
        if (binaryVerdict instanceof Separability.Overlapping overlap) {
            return format(
                    "overlapping: the convex hulls meet, to within %.0e of each column's range", overlap.tolerance());
        }
        return binaryVerdict instanceof Separability.Separable
                ? format(
                        "separable, with %,d support vectors",
                        binaryVerdict.hullPoints().rows().length)
                : binaryVerdict.verdict().toString();
    }

    private Map<String, Object> toJson(Separability verdict, boolean includeCertificates) {
        Map<String, Object> entry = new LinkedHashMap<>();
        entry.put("class", classNames.get(verdict.positiveClass()));
        entry.put("verdict", verdict.verdict());
        entry.put("margin_lower", verdict.marginLower());
        entry.put("margin_upper", verdict.marginUpper());
        if (includeCertificates) {
            entry.put("hull_rows", toRowNumbers(verdict.hullPoints().rows()));
            entry.put("hull_weights", verdict.hullPoints().weights());
            if (verdict instanceof Separability.Separable separable) {
                entry.put("hyperplane", separable.hyperplane());
            }
        }
        return entry;
    }

    private int[] toRowNumbers(int... rows) {
        return Arrays.stream(rows).map(row -> sourceRows[row] + 1).toArray();
    }

    private String quoteClassName(int index) {
        return CellParser.quote(classNames.get(index));
    }

    private void printField(String label, String format, Object... arguments) {
        output.printLine("%-16s %s", label, format(format, arguments));
    }

    /** Formats {@code lower} rounded down and {@code upper} rounded up, so that the printed bounds remain valid. */
    static String formatBounds(double lower, double upper) {
        return Formats.formatLowerBound(lower, BOUND_DIGIT_COUNT) + " to "
                + Formats.formatUpperBound(upper, BOUND_DIGIT_COUNT);
    }

    private static String formatEstimate(Estimate estimate) {
        return format("%.4g [%.4g, %.4g]", estimate.value(), estimate.lower(), estimate.upper());
    }
}
