package io.github.randomfeatures.report;

import io.github.randomfeatures.internal.Checks;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.geom.Rectangle2D;
import java.math.BigDecimal;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jfree.chart.axis.AxisState;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTick;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.NumberTickUnitSource;
import org.jfree.chart.axis.SymbolAxis;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.chart.ui.TextAnchor;
import org.jfree.data.Range;
import org.jspecify.annotations.Nullable;

/** The label, scale and range of one axis of a chart. */
final class AxisSettings {
    static final Color TEXT_COLOUR = new Color(0x3c4654);
    private static final double MARGIN_FRACTION = 0.04;
    private static final int MAX_LOG_TICKS = 7;

    private final String label;
    private final List<String> categories;
    private boolean logarithmic;
    private boolean percent;
    private boolean integerTicks;
    private @Nullable Range fixedRange;
    private @Nullable Range dataRange;

    AxisSettings(String label) {
        this.label = label;
        this.categories = List.of();
    }

    AxisSettings(List<String> categories) {
        this.label = "";
        this.categories = List.copyOf(categories);
    }

    String getLabel() {
        return Text.replaceUnprintable(label);
    }

    /** Returns the number of categories, or 0 for a numeric axis. */
    int getCategoryCount() {
        return categories.size();
    }

    void useLogScale() {
        Checks.require(dataRange == null, "the log scale of axis \"%s\" must be set before a series is added", label);
        logarithmic = true;
    }

    void usePercentLabels() {
        percent = true;
    }

    void useIntegerTicks() {
        integerTicks = true;
    }

    void setRange(double lower, double upper) {
        Checks.require(
                lower < upper && canPlot(lower) && canPlot(upper),
                "the range of axis \"%s\" must be increasing and plottable, but is %s to %s",
                label,
                lower,
                upper);
        fixedRange = new Range(lower, upper);
    }

    boolean canPlot(double value) {
        return Double.isFinite(value) && (value > 0 || !logarithmic);
    }

    void expandRange(double value) {
        if (canPlot(value)) {
            dataRange = Range.expandToInclude(dataRange, value);
        }
    }

    void expandRange(@Nullable Range range) {
        if (range != null) {
            expandRange(range.getLowerBound());
            expandRange(range.getUpperBound());
        }
    }

    ValueAxis createAxis() {
        ValueAxis axis =
                !categories.isEmpty() ? createCategoryAxis() : logarithmic ? new PlainLogAxis() : createLinearAxis();
        axis.setRange(fixedRange != null ? fixedRange : computeRange());
        axis.setTickLabelFont(SvgCanvas.FONT);
        axis.setTickLabelPaint(TEXT_COLOUR);
        axis.setLabelFont(SvgCanvas.FONT);
        axis.setLabelPaint(TEXT_COLOUR);
        axis.setAxisLineVisible(false);
        axis.setTickMarksVisible(false);
        axis.setTickLabelInsets(new RectangleInsets(4, 6, 4, 6));
        return axis;
    }

    private Range computeRange() {
        if (!categories.isEmpty()) {
            return new Range(-0.5, categories.size() - 0.5);
        }
        double lower = dataRange == null ? 1 : dataRange.getLowerBound();
        double upper = dataRange == null ? 1 : dataRange.getUpperBound();
        boolean isSingleValue = upper - lower <= 1e-9 * Math.abs(upper);
        if (logarithmic) {
            double factor = isSingleValue ? 2 : Math.pow(upper / lower, MARGIN_FRACTION);
            return new Range(lower / factor, upper * factor);
        }
        double margin = isSingleValue ? (upper == 0 ? 1 : Math.abs(upper) / 10) : MARGIN_FRACTION * (upper - lower);
        return new Range(lower == 0 ? 0 : lower - margin, upper + margin);
    }

    private ValueAxis createCategoryAxis() {
        SymbolAxis axis = new SymbolAxis(
                null, categories.stream().map(Text::truncateLabel).toArray(String[]::new));
        axis.setGridBandsVisible(false);
        axis.setInverted(true);
        return axis;
    }

    private ValueAxis createLinearAxis() {
        NumberAxis axis = new NumberAxis();
        Range range = fixedRange != null ? fixedRange : computeRange();
        double magnitude = Math.max(-range.getLowerBound(), range.getUpperBound());
        String pattern = percent ? "0.###%" : magnitude < 1e-3 || magnitude >= 1e7 ? "0.###E0" : "#,##0.#########";
        DecimalFormat format = new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(Locale.ROOT));
        NumberTickUnitSource units = new NumberTickUnitSource(integerTicks, format);
        axis.setNumberFormatOverride(format);
        axis.setTickUnit((NumberTickUnit) units.getCeilingTickUnit(range.getLength() / 7));
        return axis;
    }

    /** A logarithmic axis with plain string labels. JFreeChart's attributed labels require an installed font. */
    private final class PlainLogAxis extends LogAxis {
        @Override
        public List<NumberTick> refreshTicks(Graphics2D g2, AxisState state, Rectangle2D area, RectangleEdge edge) {
            List<Double> values = listTicks(1, 1, 2, 3, 4, 5, 6, 7, 8, 9);
            if (values.size() > MAX_LOG_TICKS) {
                values = listTicks(1, 1, 2, 5);
            }
            for (int step = 1; values.size() > MAX_LOG_TICKS; step++) {
                values = listTicks(step, 1);
            }
            if (values.size() < 2) {
                values = List.of(getLowerBound(), getUpperBound());
            }
            TextAnchor anchor = RectangleEdge.isTopOrBottom(edge) ? TextAnchor.TOP_CENTER : TextAnchor.CENTER_RIGHT;
            return values.stream()
                    .map(v -> new NumberTick(
                            v, percent ? Text.formatNumber(100 * v) + "%" : Text.formatNumber(v), anchor, anchor, 0))
                    .toList();
        }

        /** Returns the {@code multiples} of every {@code step}-th power of ten that lie within the axis range. */
        private List<Double> listTicks(int step, int... multiples) {
            List<Double> values = new ArrayList<>();
            int firstExponent = step * (int) Math.floor(Math.log10(getLowerBound()) / step);
            for (int exponent = firstExponent; exponent <= Math.log10(getUpperBound()); exponent += step) {
                for (int multiple : multiples) {
                    double value = BigDecimal.valueOf(multiple, -exponent).doubleValue();
                    if (getRange().contains(value)) {
                        values.add(value);
                    }
                }
            }
            return values;
        }
    }
}
