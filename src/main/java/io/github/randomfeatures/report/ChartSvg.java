package io.github.randomfeatures.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.geom.Rectangle2D;
import org.jfree.chart.axis.AxisLocation;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.block.FlowArrangement;
import org.jfree.chart.block.RectangleConstraint;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.title.LegendTitle;
import org.jfree.chart.ui.HorizontalAlignment;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.chart.ui.Size2D;
import org.jfree.chart.ui.VerticalAlignment;
import org.jfree.data.Range;

/** Renders a chart as SVG. From top to bottom, the layout is the title, the y axis label, the plot and the legend. */
final class ChartSvg {
    private static final Color GRID_COLOUR = new Color(0xe4e8ee);
    private static final int LINE_HEIGHT = 20;
    private static final int BAR_HEIGHT = 26;
    private static final int PADDING = 8;

    private ChartSvg() {}

    /** Renders {@code chart} without its title for embedding in a page, at a width that fits a phone screen. */
    static String renderInline(Chart chart, String id) {
        return renderChart(chart, new SvgCanvas(id), 420, 260, false);
    }

    static String renderStandalone(Chart chart) {
        return renderChart(chart, new SvgCanvas("chart"), 720, 380, true) + "\n";
    }

    private static String renderChart(
            Chart chart, SvgCanvas canvas, int width, int defaultPlotHeight, boolean includeTitle) {
        boolean isBarChart = chart.getXAxis().getCategoryCount() > 0;
        LegendTitle legend = createLegend(chart);
        Size2D legendSize = legend.arrange(
                canvas, new RectangleConstraint(new Range(0, width - 2 * PADDING), new Range(0, Integer.MAX_VALUE)));
        int top = (includeTitle ? PADDING + LINE_HEIGHT : 0) + (isBarChart ? 0 : LINE_HEIGHT);
        int bottom = top
                + (isBarChart ? BAR_HEIGHT * chart.getXAxis().getCategoryCount() + 3 * LINE_HEIGHT : defaultPlotHeight);
        int height = bottom + (int) Math.ceil(legendSize.height) + (includeTitle ? PADDING : 0);

        canvas.setColor(Color.WHITE);
        canvas.fillRect(0, 0, width, height);
        canvas.setColor(AxisSettings.TEXT_COLOUR);
        if (includeTitle) {
            canvas.setFont(SvgCanvas.HEADING_FONT);
            canvas.drawString(Text.replaceUnprintable(chart.getTitle()), PADDING, LINE_HEIGHT);
        }
        if (!isBarChart) {
            canvas.setFont(SvgCanvas.FONT);
            canvas.drawString(chart.getYAxis().getLabel(), PADDING, top - 5);
        }
        configurePlot(chart, isBarChart)
                .draw(canvas, new Rectangle2D.Double(0, top, width, bottom - top), null, null, null);
        legend.draw(canvas, new Rectangle2D.Double(PADDING, bottom, legendSize.width, legendSize.height));
        return canvas.toSvg(width, height, chart.getTitle());
    }

    private static XYPlot configurePlot(Chart chart, boolean isBarChart) {
        XYPlot plot = chart.getPlot();
        plot.setDomainAxis(chart.getXAxis().createAxis());
        plot.setRangeAxis(chart.getYAxis().createAxis());
        plot.setRangeAxisLocation(AxisLocation.BOTTOM_OR_LEFT);
        ValueAxis horizontalAxis = isBarChart ? plot.getRangeAxis() : plot.getDomainAxis();
        horizontalAxis.setLabel((isBarChart ? chart.getYAxis() : chart.getXAxis()).getLabel());
        plot.setInsets(new RectangleInsets(PADDING, 2, 2, LINE_HEIGHT));
        plot.setAxisOffset(RectangleInsets.ZERO_INSETS);
        plot.setBackgroundPaint(null);
        plot.setOutlinePaint(GRID_COLOUR);
        plot.setDomainGridlinesVisible(!isBarChart);
        plot.setDomainGridlinePaint(GRID_COLOUR);
        plot.setRangeGridlinePaint(GRID_COLOUR);
        plot.setDomainGridlineStroke(new BasicStroke(1));
        plot.setRangeGridlineStroke(new BasicStroke(1));
        return plot;
    }

    private static LegendTitle createLegend(Chart chart) {
        FlowArrangement arrangement = new FlowArrangement(HorizontalAlignment.LEFT, VerticalAlignment.CENTER, 10, 0);
        LegendTitle legend = new LegendTitle(chart::getLegendItems, arrangement, arrangement);
        legend.setItemFont(SvgCanvas.FONT);
        legend.setItemPaint(AxisSettings.TEXT_COLOUR);
        return legend;
    }
}
