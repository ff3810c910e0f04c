package io.github.randomfeatures.report;

import io.github.randomfeatures.internal.AtomicFiles;
import io.github.randomfeatures.internal.Checks;
import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Shape;
import java.awt.Stroke;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Line2D;
import java.awt.geom.Rectangle2D;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jfree.chart.LegendItem;
import org.jfree.chart.LegendItemCollection;
import org.jfree.chart.annotations.XYShapeAnnotation;
import org.jfree.chart.plot.DatasetRenderingOrder;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.DeviationRenderer;
import org.jfree.chart.renderer.xy.StandardXYBarPainter;
import org.jfree.chart.renderer.xy.XYBarRenderer;
import org.jfree.chart.renderer.xy.XYErrorRenderer;
import org.jfree.chart.renderer.xy.XYItemRenderer;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.chart.ui.Layer;
import org.jfree.data.statistics.HistogramDataset;
import org.jfree.data.xy.DefaultIntervalXYDataset;
import org.jfree.data.xy.XYDataset;

/**
 * A chart that JFreeChart renders as SVG with text elements. Rendering needs no display and no installed font.
 *
 * <p>Configure the axes before adding series. Series with the same name share a colour and a legend item, and an empty
 * name has no legend item. Points that an axis cannot plot, such as NaN, or zero on a logarithmic axis, are omitted.
 */
final class Chart {
    /** Based on the Okabe–Ito palette, whose colours remain distinct with colour vision deficiencies. */
    private static final int[] PALETTE = {
        0x0b6fb8, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x6a4c93, 0x7a7a28, 0x8c564b, 0x333333
    };

    private static final Color REFERENCE_COLOUR = new Color(0x3c4654);
    private static final Stroke SOLID_STROKE = new BasicStroke(1.8f, BasicStroke.CAP_ROUND, BasicStroke.JOIN_ROUND);
    private static final Stroke THIN_STROKE = new BasicStroke(0.8f);
    private static final float[][] DASH_PATTERNS = {{6, 4}, {1.5f, 3}, {9, 3, 2, 3}};
    private static final int BIN_COUNT = 40;

    private final String title;
    private final AxisSettings xAxis;
    private final AxisSettings yAxis;
    private final XYPlot plot = new XYPlot();
    private final List<String> seriesNames = new ArrayList<>();
    private final Map<String, LegendItem> legendItems = new LinkedHashMap<>();
    private String caption = "";
    private int seriesCount;
    private int referenceCount;

    private Chart(String title, AxisSettings xAxis, AxisSettings yAxis) {
        this.title = title;
        this.xAxis = xAxis;
        this.yAxis = yAxis;
        plot.setDatasetRenderingOrder(DatasetRenderingOrder.FORWARD);
    }

    static Chart create(String title, String xLabel, String yLabel) {
        return new Chart(title, new AxisSettings(xLabel), new AxisSettings(yLabel));
    }

    /**
     * Creates a chart with one horizontal bar for each of {@code names}, from top to bottom. The y axis is the value
     * axis.
     */
    static Chart createBarChart(String title, String valueLabel, List<String> names) {
        Chart chart = new Chart(title, new AxisSettings(names), new AxisSettings(valueLabel));
        chart.plot.setOrientation(PlotOrientation.HORIZONTAL);
        return chart;
    }

    static <T> double[] extractColumn(List<T> rows, ToDoubleFunction<T> value) {
        return rows.stream().mapToDouble(value).toArray();
    }

    /** Sets the text that a report displays below the chart's title. */
    Chart setCaption(String text) {
        caption = text;
        return this;
    }

    Chart useLogScaleX() {
        xAxis.useLogScale();
        return this;
    }

    Chart useLogScaleY() {
        yAxis.useLogScale();
        return this;
    }

    /** Formats the y axis labels as percentages. The plotted values remain fractions. */
    Chart usePercentLabelsY() {
        yAxis.usePercentLabels();
        return this;
    }

    Chart setRangeX(double lower, double upper) {
        xAxis.setRange(lower, upper);
        return this;
    }

    Chart setRangeY(double lower, double upper) {
        yAxis.setRange(lower, upper);
        return this;
    }

    /** Adds points that are connected in array order. */
    Chart addLine(String name, double[] xValues, double[] yValues) {
        return addLine(name, xValues, yValues, yValues, yValues);
    }

    /** Adds connected points with a shaded band from {@code lower} to {@code upper}. */
    Chart addLine(String name, double[] xValues, double[] yValues, double[] lower, double[] upper) {
        DeviationRenderer renderer = new DeviationRenderer(true, true);
        renderer.setAlpha(0.16f);
        renderer.setSeriesFillPaint(0, getSeriesColour(name));
        renderer.setSeriesStroke(0, SOLID_STROKE);
        return addPointSeries(name, createDataset(xValues, 0, yValues, lower, upper), renderer, 5, 1);
    }

    /** Adds a scatter plot. More than 30 points are drawn smaller and translucent. */
    Chart addPoints(String name, double[] xValues, double[] yValues) {
        boolean isDense = xValues.length > 30;
        XYItemRenderer renderer = new XYLineAndShapeRenderer(false, true);
        return addPointSeries(
                name,
                createDataset(xValues, 0, yValues, yValues, yValues),
                renderer,
                isDense ? 3.6 : 7,
                isDense ? 0.7 : 1);
    }

    /** Adds points with error bars from {@code lower} to {@code upper}. */
    Chart addPoints(String name, double[] xValues, double[] yValues, double[] lower, double[] upper) {
        return addPointSeries(
                name, createDataset(xValues, 0, yValues, lower, upper), createErrorBarRenderer(true), 7, 1);
    }

    /** Adds a dashed curve without point markers, for a theoretical prediction. */
    Chart addReferenceCurve(String name, double[] xValues, double[] yValues) {
        XYLineAndShapeRenderer renderer = new XYLineAndShapeRenderer(true, false);
        renderer.setDrawSeriesLineAsPath(true);
        renderer.setSeriesStroke(0, createReferenceStroke(name));
        return addSeries(createDataset(xValues, 0, yValues, yValues, yValues), renderer, REFERENCE_COLOUR);
    }

    /** Adds a dashed line at y = {@code value}. */
    Chart addHorizontalMarker(String name, double value) {
        if (yAxis.canPlot(value)) {
            yAxis.expandRange(value);
            plot.addRangeMarker(createMarker(name, value));
        }
        return this;
    }

    /** Adds a dashed line at x = {@code value}. */
    Chart addVerticalMarker(String name, double value) {
        if (xAxis.canPlot(value)) {
            xAxis.expandRange(value);
            plot.addDomainMarker(createMarker(name, value));
        }
        return this;
    }

    /** Adds one bar for each category of a {@linkplain #createBarChart bar chart}. */
    Chart addBars(double[] values) {
        return addBars(values, values, values);
    }

    /** Adds one bar for each category, with an error bar from {@code lower} to {@code upper}. */
    Chart addBars(double[] values, double[] lower, double[] upper) {
        double[] positions = IntStream.range(0, values.length).asDoubleStream().toArray();
        yAxis.expandRange(0);
        addSeries(
                createDataset(positions, 0.32, values, values, values),
                createBarRenderer(),
                applyOpacity(getSeriesColour(""), 0.8));
        return Arrays.equals(lower, upper)
                ? this
                : addSeries(
                        createDataset(positions, 0, values, lower, upper),
                        createErrorBarRenderer(false),
                        REFERENCE_COLOUR);
    }

    /** Adds one histogram for each entry of {@code samples}, in iteration order and with shared bins. */
    Chart addHistograms(Map<String, double[]> samples) {
        DoubleSummaryStatistics statistics = samples.values().stream()
                .flatMapToDouble(Arrays::stream)
                .filter(xAxis::canPlot)
                .summaryStatistics();
        double padding = statistics.getMax() > statistics.getMin() ? 0 : Math.max(1, Math.abs(statistics.getMax())) / 2;
        yAxis.useIntegerTicks();
        samples.forEach((name, sample) -> {
            double[] plottable = Arrays.stream(sample).filter(xAxis::canPlot).toArray();
            if (plottable.length > 0) {
                HistogramDataset bins = new HistogramDataset();
                bins.addSeries("", plottable, BIN_COUNT, statistics.getMin() - padding, statistics.getMax() + padding);
                Color colour = applyOpacity(getSeriesColour(name), samples.size() > 1 ? 0.6 : 0.8);
                addLegendItem(name, new LegendItem(Text.truncateLabel(name), null, null, null, createSquare(), colour));
                addSeries(bins, createBarRenderer(), colour);
            }
        });
        return this;
    }

    /** Fills {@code area}, in data coordinates, with the colour of the series {@code name}, behind all series. */
    Chart addRegion(String name, Shape area) {
        return addBackground(new XYShapeAnnotation(area, null, null, applyOpacity(getSeriesColour(name), 0.15)));
    }

    /** Draws {@code lines}, in data coordinates, with a thin stroke behind all series. */
    Chart addHairlines(String name, Shape lines) {
        Color colour = applyOpacity(REFERENCE_COLOUR, 0.3);
        addLegendItem(
                name,
                new LegendItem(Text.truncateLabel(name), null, null, null, createLineSegment(), THIN_STROKE, colour));
        return addBackground(new XYShapeAnnotation(lines, THIN_STROKE, colour));
    }

    /** Atomically writes the chart and its title as a standalone SVG file. */
    void writeSvg(Path file) throws IOException {
        byte[] bytes = ChartSvg.renderStandalone(this).getBytes(StandardCharsets.UTF_8);
        AtomicFiles.write(file, out -> out.write(bytes));
    }

    String getTitle() {
        return title;
    }

    String getCaption() {
        return caption;
    }

    AxisSettings getXAxis() {
        return xAxis;
    }

    AxisSettings getYAxis() {
        return yAxis;
    }

    XYPlot getPlot() {
        return plot;
    }

    LegendItemCollection getLegendItems() {
        LegendItemCollection items = new LegendItemCollection();
        legendItems.values().forEach(items::add);
        return items;
    }

    private XYDataset createDataset(
            double[] xValues, double halfWidth, double[] yValues, double[] lower, double[] upper) {
        Checks.require(
                xValues.length == yValues.length && yValues.length == lower.length && yValues.length == upper.length,
                "a series of chart \"%s\" has %d x values, %d y values, %d lower and %d upper bounds; the lengths must be equal",
                title,
                xValues.length,
                yValues.length,
                lower.length,
                upper.length);
        int[] plottable = IntStream.range(0, xValues.length)
                .filter(i -> xAxis.canPlot(xValues[i]) && yAxis.canPlot(yValues[i]))
                .toArray();
        double[][] columns = new double[6][plottable.length];
        for (int k = 0; k < plottable.length; k++) {
            int i = plottable[k];
            columns[0][k] = xValues[i];
            columns[1][k] = xValues[i] - halfWidth;
            columns[2][k] = xValues[i] + halfWidth;
            columns[3][k] = yValues[i];
            columns[4][k] = yAxis.canPlot(lower[i]) ? lower[i] : yValues[i];
            columns[5][k] = yAxis.canPlot(upper[i]) ? upper[i] : yValues[i];
        }
        DefaultIntervalXYDataset dataset = new DefaultIntervalXYDataset();
        dataset.addSeries("", columns);
        return dataset;
    }

    private Chart addPointSeries(
            String name, XYDataset dataset, XYItemRenderer renderer, double diameter, double opacity) {
        renderer.setSeriesShape(0, createCircle(diameter));
        if (renderer instanceof XYLineAndShapeRenderer shapeRenderer) {
            shapeRenderer.setDrawOutlines(false);
        }
        addLegendItem(
                name,
                new LegendItem(Text.truncateLabel(name), null, null, null, createCircle(8), getSeriesColour(name)));
        return addSeries(dataset, renderer, applyOpacity(getSeriesColour(name), opacity));
    }

    private Chart addSeries(XYDataset dataset, XYItemRenderer renderer, Color colour) {
        renderer.setSeriesPaint(0, colour);
        xAxis.expandRange(renderer.findDomainBounds(dataset));
        yAxis.expandRange(renderer.findRangeBounds(dataset));
        plot.setDataset(seriesCount, dataset);
        plot.setRenderer(seriesCount++, renderer);
        return this;
    }

    private Chart addBackground(XYShapeAnnotation annotation) {
        XYItemRenderer renderer = new XYLineAndShapeRenderer();
        renderer.addAnnotation(annotation, Layer.BACKGROUND);
        return addSeries(new DefaultIntervalXYDataset(), renderer, REFERENCE_COLOUR);
    }

    private ValueMarker createMarker(String name, double value) {
        ValueMarker marker = new ValueMarker(value, REFERENCE_COLOUR, createReferenceStroke(name));
        marker.setAlpha(1);
        return marker;
    }

    /** Returns a stroke with the next dash pattern, and adds it to the legend as {@code name}. */
    private Stroke createReferenceStroke(String name) {
        float[] dashes = DASH_PATTERNS[referenceCount++ % DASH_PATTERNS.length];
        Stroke stroke = new BasicStroke(1.4f, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 1, dashes, 0);
        addLegendItem(
                name,
                new LegendItem(
                        Text.truncateLabel(name), null, null, null, createLineSegment(), stroke, REFERENCE_COLOUR));
        return stroke;
    }

    private void addLegendItem(String name, LegendItem item) {
        if (!name.isEmpty()) {
            legendItems.putIfAbsent(name, item);
        }
    }

    private Color getSeriesColour(String name) {
        if (!seriesNames.contains(name)) {
            seriesNames.add(name);
        }
        return new Color(PALETTE[seriesNames.indexOf(name) % PALETTE.length]);
    }

    private static XYItemRenderer createBarRenderer() {
        XYBarRenderer renderer = new XYBarRenderer();
        renderer.setBarPainter(new StandardXYBarPainter());
        renderer.setShadowVisible(false);
        return renderer;
    }

    private static XYItemRenderer createErrorBarRenderer(boolean withPoints) {
        XYErrorRenderer renderer = new XYErrorRenderer();
        renderer.setDrawXError(false);
        renderer.setDefaultShapesVisible(withPoints);
        renderer.setCapLength(6);
        return renderer;
    }

    private static Color applyOpacity(Color colour, double opacity) {
        return new Color(colour.getRed(), colour.getGreen(), colour.getBlue(), (int) (255 * opacity));
    }

    private static Shape createCircle(double diameter) {
        return new Ellipse2D.Double(-diameter / 2, -diameter / 2, diameter, diameter);
    }

    private static Shape createSquare() {
        return new Rectangle2D.Double(-4.5, -4.5, 9, 9);
    }

    private static Shape createLineSegment() {
        return new Line2D.Double(-9, 0, 9, 0);
    }
}
