package io.github.randomfeatures.report;

import io.github.randomfeatures.internal.AtomicFiles;
import io.github.randomfeatures.internal.BuildInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.nd4j.shade.guava.io.Resources;

/** Builds an HTML page from top to bottom. Every string argument is escaped as plain text. */
final class Page {
    private static final Pattern NUMERIC_CELL = Pattern.compile("[-+−–<>≤≥≈~±\\[ ]*([0-9∞].*)?");

    private final String title;
    private final StringBuilder body = new StringBuilder();
    private int chartCount;

    /** The CSS class that sets the colour of a verdict. */
    enum VerdictStyle {
        GOOD,
        NEUTRAL,
        BAD
    }

    /** A prominent number, with its label and a short explanation. */
    record KeyFigure(String label, String value, String note) {}

    Page(String title, String subtitle) {
        this.title = title;
        openTag("header")
                .appendElement("h1", title)
                .appendElement("p", subtitle)
                .closeTag("header");
    }

    /** Adds the report's conclusion in a coloured box. */
    Page addVerdict(VerdictStyle tone, String headline, String detail) {
        openTag("div class=\"verdict " + tone.name().toLowerCase(Locale.ROOT) + '"');
        return appendElement("strong", headline).appendElement("p", detail).closeTag("div");
    }

    Page addKeyFigures(List<KeyFigure> figures) {
        openTag("div class=\"figures\"");
        for (KeyFigure figure : figures) {
            openTag("div").appendElement("span", figure.label()).appendElement("strong", figure.value());
            appendElement("small", figure.note()).closeTag("div");
        }
        return closeTag("div");
    }

    Page addHeading(String heading) {
        return appendElement("h2", heading);
    }

    Page addParagraph(String text) {
        return appendElement("p", text);
    }

    Page addList(List<String> items) {
        openTag("ul");
        items.forEach(item -> appendElement("li", item));
        return closeTag("ul");
    }

    /** Adds a table that scrolls horizontally on a narrow screen. Numeric columns are right-aligned. */
    Page addTable(List<String> header, List<List<String>> rows) {
        String[] classAttributes = new String[header.size()];
        for (int j = 0; j < classAttributes.length; j++) {
            int column = j;
            boolean isNumeric = column > 0
                    && rows.stream()
                            .allMatch(
                                    row -> NUMERIC_CELL.matcher(row.get(column)).matches());
            classAttributes[j] = isNumeric ? " class=\"number\"" : "";
        }
        openTag("div class=\"table\"").openTag("table").openTag("thead");
        appendRow("th", header, classAttributes).closeTag("thead").openTag("tbody");
        rows.forEach(row -> appendRow("td", row, classAttributes));
        return closeTag("tbody").closeTag("table").closeTag("div");
    }

    /** Adds the names and values in {@code definitions}, in iteration order. */
    Page addDefinitionList(Map<String, String> definitions) {
        openTag("dl");
        definitions.forEach((name, value) -> appendElement("dt", name).appendElement("dd", value));
        return closeTag("dl");
    }

    /** Adds charts in a grid whose column count depends on the screen width. */
    Page addCharts(List<Chart> row) {
        openTag("div class=\"charts\"");
        for (Chart chart : row) {
            openTag("figure").openTag("figcaption").appendElement("h3", chart.getTitle());
            appendElement("p", chart.getCaption()).closeTag("figcaption");
            body.append(ChartSvg.renderInline(chart, "chart" + ++chartCount));
            closeTag("figure");
        }
        return closeTag("div");
    }

    Page addCharts(Chart... charts) {
        return addCharts(List.of(charts));
    }

    String renderHtml() {
        return """
                <!DOCTYPE html>
                <html lang="en">
                <head>
                <meta charset="utf-8">
                <meta name="viewport" content="width=device-width, initial-scale=1">
                <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
                <title>%s</title>
                <style>
                %s</style>
                </head>
                <body>
                <main>
                %s<footer>dl4j-random-features %s</footer>
                </main>
                </body>
                </html>
                """.formatted(Text.escapeHtml(title), readStylesheet(), body, Text.escapeHtml(BuildInfo.getVersion()));
    }

    /** Writes the page to {@code file} atomically. */
    void write(Path file) throws IOException {
        byte[] bytes = renderHtml().getBytes(StandardCharsets.UTF_8);
        AtomicFiles.write(file, out -> out.write(bytes));
    }

    private static String readStylesheet() {
        try {
            return Resources.toString(Resources.getResource(Page.class, "page.css"), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Page appendRow(String cellTag, List<String> cells, String[] classAttributes) {
        openTag("tr");
        for (int j = 0; j < cells.size(); j++) {
            openTag(cellTag + classAttributes[j]).appendText(cells.get(j)).closeTag(cellTag);
        }
        return closeTag("tr");
    }

    private Page appendElement(String tag, String text) {
        return text.isEmpty() ? this : openTag(tag).appendText(text).closeTag(tag);
    }

    private Page appendText(String text) {
        body.append(Text.escapeHtml(text));
        return this;
    }

    private Page openTag(String tag) {
        body.append('<').append(tag).append('>');
        return this;
    }

    private Page closeTag(String tag) {
        body.append("</").append(tag).append(">\n");
        return this;
    }
}
