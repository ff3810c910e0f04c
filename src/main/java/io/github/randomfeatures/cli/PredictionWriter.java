package io.github.randomfeatures.cli;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import io.github.randomfeatures.internal.text.NumberParser;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.linalg.Parallel;
import io.github.randomfeatures.train.Prediction;
import io.github.randomfeatures.train.Predictor;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.shade.guava.collect.Iterators;
import org.nd4j.shade.jackson.core.JsonFactory;
import org.nd4j.shade.jackson.core.JsonGenerator;

/** Writes predictions as they are made, so that memory does not grow with the number of rows. */
final class PredictionWriter {
    private static final Pattern FORMULA = Pattern.compile("[\\s\\h]*[-+=@].+|[\t\r].*", Pattern.DOTALL);
    private static final long PROBABILITY_SCALE = 100_000_000;
    private static final int CELLS_PER_TASK = 1 << 12;
    private static final int TASKS_PER_ROUND = 32;

    /** Some spreadsheets split at semicolons and tabs, and would start a new cell there. */
    private static final QuoteStrategy OTHER_SEPARATORS = new QuoteStrategy() {
        @Override
        public boolean quoteValue(int line, int column, String value) {
            return value.indexOf(';') >= 0 || value.indexOf('\t') >= 0;
        }
    };

    private final Predictor predictor;
    private final List<DataSource> sources;
    private final List<String> labelNames;
    private final boolean isRegression;
    private final boolean withScores;
    private final OutlierSummary outliers = new OutlierSummary();

    /** @param file the row's image file or the identifier of its series, or empty */
    private record Row(Prediction prediction, String file) {}

    private interface RowsWriter {
        void write(List<Row> rows, Writer out) throws IOException;
    }

    PredictionWriter(Predictor predictor, List<DataSource> sources, boolean withScores) {
        this.predictor = predictor;
        this.sources = sources;
        labelNames = predictor.schema().labelNames();
        isRegression = predictor.schema().isRegression();
        this.withScores = withScores && !isRegression;
    }

    OutlierSummary getOutliers() {
        return outliers;
    }

    void writeCsv(Writer out) throws IOException {
        boolean withFiles = sources.stream().anyMatch(source -> !source.files().isEmpty());
        List<String> labels =
                labelNames.stream().map(PredictionWriter::escapeFormula).toList();
        createCsvWriter(out).writeRecord(createHeader(withFiles)).flush();
        writeRows(out, "", (rows, text) -> {
            CsvWriter csv = createCsvWriter(text);
            rows.forEach(row -> csv.writeRecord(formatCells(row, labels, withFiles)));
            csv.flush();
        });
        out.flush();
    }

    private static CsvWriter createCsvWriter(Writer out) {
        return CsvWriter.builder()
                .lineDelimiter(LineDelimiter.LF)
                .quoteStrategy(OTHER_SEPARATORS)
                .build(out);
    }

    private List<String> formatCells(Row row, List<String> labels, boolean withFiles) {
        List<String> cells = new ArrayList<>();
        if (!isRegression) {
            cells.add(labels.get(row.prediction().classIndex()));
        }
        if (predictor.isCalibrated()) {
            for (double probability : row.prediction().probabilities()) {
                cells.add(formatProbability(probability));
            }
        }
        if (isRegression || withScores) {
            for (double score : row.prediction().scores()) {
                cells.add(predictor.dataType() == DataType.FLOAT ? Float.toString((float) score) : "" + score);
            }
        }
        if (withFiles) {
            cells.add(escapeFormula(row.file()));
        }
        return cells;
    }

    /** With many classes, a general formatter would take longer than the network. */
    private static String formatProbability(double probability) {
        long scaledValue = Math.round(probability * PROBABILITY_SCALE);
        return scaledValue / PROBABILITY_SCALE + "."
                + Long.toString(PROBABILITY_SCALE + scaledValue % PROBABILITY_SCALE)
                        .substring(1);
    }

    private String getIdentifierTitle() {
        return escapeFormula(sources.get(0).getIdentifierTitle());
    }

    private List<String> createHeader(boolean withFiles) {
        List<String> header = new ArrayList<>();
        header.addAll(isRegression && labelNames.size() > 1 ? prefixLabelNames("prediction_") : List.of("prediction"));
        header.addAll(predictor.isCalibrated() ? prefixLabelNames("probability_") : List.of());
        header.addAll(withScores ? prefixLabelNames("score_") : List.of());
        header.addAll(withFiles ? List.of(getIdentifierTitle()) : List.of());
        return header;
    }

    private List<String> prefixLabelNames(String prefix) {
        return labelNames.stream().map(name -> prefix + name).toList();
    }

    void writeJson(Writer out) throws IOException {
        JsonFactory factory = new JsonFactory().setRootValueSeparator(",");
        JsonGenerator json = factory.createGenerator(out);
        json.writeStartObject();
        json.writeFieldName(isRegression ? "targets" : "classes");
        json.writeArray(labelNames.toArray(String[]::new), 0, labelNames.size());
        json.writeArrayFieldStart("predictions");
        json.flush();
        writeRows(out, ",", (rows, text) -> {
            try (JsonGenerator objects = factory.createGenerator(text)) {
                for (Row row : rows) {
                    writeObject(objects, row.prediction(), row.file());
                }
            }
        });
        json.writeEndArray();
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
    }

    private void writeObject(JsonGenerator json, Prediction prediction, String file) throws IOException {
        json.writeStartObject();
        if (!isRegression) {
            json.writeStringField("prediction", prediction.label());
        } else if (labelNames.size() == 1) {
            json.writeNumberField("prediction", prediction.value());
        } else {
            writeArray(json, "prediction", prediction.scores());
        }
        if (predictor.isCalibrated()) {
            writeArray(json, "probabilities", prediction.probabilities());
        }
        if (withScores) {
            writeArray(json, "scores", prediction.scores());
        }
        if (!prediction.getOutlyingColumns().isEmpty()) {
            json.writeFieldName("outlying_columns");
            json.writeArray(
                    prediction.getOutlyingColumns().toArray(String[]::new),
                    0,
                    prediction.getOutlyingColumns().size());
        }
        if (!file.isEmpty()) {
            json.writeStringField(getIdentifierTitle(), file);
        }
        json.writeEndObject();
    }

    private static void writeArray(JsonGenerator json, String field, double[] values) throws IOException {
        json.writeFieldName(field);
        json.writeArray(values, 0, values.length);
    }

    /** Formats groups of rows in parallel, and writes them in order with {@code separator} between them. */
    private void writeRows(Writer out, String separator, RowsWriter writer) throws IOException {
        int groupSize = 1 + CELLS_PER_TASK / labelNames.size();
        String prefix = "";
        for (DataSource source : sources) {
            Iterator<String> files = source.files().iterator();
            try (Stream<Prediction> predictions = predictor.predict(source)) {
                Iterator<Row> rows = Iterators.transform(
                        predictions.peek(outliers::addPrediction).iterator(),
                        prediction -> new Row(prediction, Iterators.getNext(files, "")));
                for (var rounds = Iterators.partition(Iterators.partition(rows, groupSize), TASKS_PER_ROUND);
                        rounds.hasNext(); ) {
                    List<List<Row>> groups = rounds.next();
                    for (String text : Parallel.map(groups.size(), i -> formatRows(groups.get(i), writer))) {
                        out.append(prefix).append(text);
                        prefix = separator;
                    }
                    // A PrintWriter swallows write errors, so prediction would continue after the pipe was closed.
                    if (out instanceof PrintWriter pipe && pipe.checkError()) {
                        return;
                    }
                }
            }
        }
    }

    private static String formatRows(List<Row> rows, RowsWriter writer) {
        StringWriter text = new StringWriter();
        try {
            writer.write(rows, text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Prefixes an apostrophe to text that a spreadsheet would evaluate as a formula. Numbers are unchanged. */
    private static String escapeFormula(String text) {
        return !NumberParser.isNumber(text) && FORMULA.matcher(text).matches() ? "'" + text : text;
    }
}
