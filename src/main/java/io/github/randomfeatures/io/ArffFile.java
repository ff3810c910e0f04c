package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.internal.text.NumberParser;
import io.github.randomfeatures.io.ReadOptions.Task;
import io.github.randomfeatures.linalg.Parallel;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Weka's ARFF format: a table with dense or sparse rows, or series in one relational attribute with a row for each channel. */
final class ArffFile {
    private static final Pattern ATTRIBUTE = Pattern.compile(
            "(?i)@attribute\\s+('(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\"|[^\\s{]++)\\s*(\\{.*}|(?:numeric|real|integer|string|date|relational)\\b.*)");
    private static final Pattern SPARSE_ENTRY = Pattern.compile("(\\d{1,9})\\s+(.*)");
    private static final int CELLS_PER_BLOCK = 1 << 15;

    /** @param classes the declared values of a nominal attribute; empty for any other */
    private record Attribute(String name, String type, List<String> classes, Set<String> classSet) {
        boolean isNominal() {
            return type.startsWith("{");
        }

        boolean isNumeric() {
            return type.matches("(numeric|real|integer).*");
        }
    }

    private final InputPath input;
    private final ReadRequest request;
    private final MissingValueMarkers markers;
    private final List<Attribute> attributes = new ArrayList<>();
    private final boolean[] isNumeric;
    private final long dataLineNumber;
    /** The number of attributes inside the relational one. */
    private int stepCount;

    ArffFile(InputPath input, ReadRequest request) {
        this.input = input;
        this.request = request;
        markers = new MissingValueMarkers(Stream.concat(Stream.of("?"), request.getMissingMarkers().stream())
                .toList());
        List<TextLine> header = TextLine.readHeader(input, request.options());
        dataLineNumber = header.get(header.size() - 1).number();
        boolean isNested = false;
        for (TextLine line : header) {
            isNested &= !line.text().regionMatches(true, 0, "@end", 0, 4);
            if (line.text().regionMatches(true, 0, "@attribute", 0, 10)) {
                Attribute attribute = parseAttribute(line);
                if (isNested) {
                    stepCount++;
                } else {
                    attributes.add(attribute);
                    isNested = attribute.type.equals("relational");
                }
            }
        }
        Checks.require(!attributes.isEmpty(), "%s declares no @attribute", input.getName());
        Checks.require(
                attributes.size() <= Limits.MAX_COLUMN_COUNT,
                "%s has more than %,d columns",
                input.getName(),
                Limits.MAX_COLUMN_COUNT);
        isNumeric = new boolean[attributes.size()];
        IntStream.range(0, isNumeric.length)
                .forEach(index -> isNumeric[index] = attributes.get(index).isNumeric());
    }

    static boolean hasSignature(InputPath input) {
        return !input.isDirectory()
                && input.readHead()
                        .text()
                        .lines()
                        .map(String::strip)
                        .filter(line -> !line.isEmpty() && !line.startsWith("%"))
                        .findFirst()
                        .orElse("")
                        .regionMatches(true, 0, "@relation", 0, 9);
    }

    boolean isRelational() {
        return stepCount > 0;
    }

    /** Returns whether all attributes but the last are numeric. */
    boolean hasOnlyNumericInputs() {
        return attributes.subList(0, attributes.size() - 1).stream().allMatch(Attribute::isNumeric);
    }

    /** Returns the request with what the declarations imply: the categorical columns, and the task unless it has one. */
    ReadRequest applyDeclarations() {
        ReadOptions options = request.options();
        if (request.schema() != null) {
            return request;
        }
        TableColumns columns = new TableColumns(createTable());
        BitSet labels = columns.findIndexSet(
                options.labels.isEmpty() ? List.of(columns.getNames().get(attributes.size() - 1)) : options.labels);
        BitSet exceptions = columns.findIndexSet(options.numeric);
        exceptions.or(labels);
        options = options.categorical(Stream.concat(
                        options.categorical.stream(),
                        IntStream.range(0, attributes.size())
                                .filter(index -> attributes.get(index).isNominal() && !exceptions.get(index))
                                .mapToObj(columns.getNames()::get))
                .toArray(String[]::new));
        return new ReadRequest(
                options.task != null
                        ? options
                        : options.task(isNumeric[labels.nextSetBit(0)] ? Task.REGRESS : Task.CLASSIFY),
                null,
                request.labelled());
    }

    Table createTable() {
        return new Table(
                input.getName(),
                "line",
                attributes.stream().map(Attribute::name).toList(),
                true,
                ".",
                List.of(),
                /* retainsAllText= */ true,
                textColumns -> {
                    BatchPass<CellBlock> blocks = TextLine.openPass(input, request.options(), dataLineNumber)
                            .mapBatches(this::parseBlocks);
                    return new Table.Pass() {
                        @Override
                        public List<CellBlock> readBlocks() {
                            return blocks.readBatch();
                        }

                        @Override
                        public void close() {
                            blocks.close();
                        }
                    };
                });
    }

    /** Returns the series of the relational attribute. The last attribute, if it is another, is the label. */
    SeriesInput createSeriesInput() {
        int seriesIndex = attributes.stream().map(Attribute::type).toList().indexOf("relational");
        int labelIndex = attributes.size() - 1;
        return new SeriesInput(
                input.getName(),
                isNumeric[labelIndex] ? Task.REGRESS : Task.CLASSIFY,
                null,
                List.of(),
                () -> TextLine.openPass(input, request.options(), dataLineNumber)
                        .mapInParallel(line -> {
                            List<String> fields = parseFields(line);
                            double[][] channels = fields.get(seriesIndex)
                                    .lines()
                                    .map(channel -> line.parseValues(channel, ',', NumberParser.PLAIN, markers))
                                    .toArray(double[][]::new);
                            for (double[] channel : channels) {
                                if (channel.length != stepCount) {
                                    throw line.createException(
                                            "a channel has %d values, but the relational attribute declares %d",
                                            channel.length, stepCount);
                                }
                            }
                            boolean hasLabel = request.labelled() && labelIndex != seriesIndex;
                            return new SeriesRecord(
                                    channels,
                                    hasLabel ? List.of(parseCell(line, labelIndex, fields.get(labelIndex))) : List.of(),
                                    line.getLocation());
                        }));
    }

    private static Attribute parseAttribute(TextLine line) {
        Matcher matcher = ATTRIBUTE.matcher(line.text());
        if (!matcher.matches()) {
            throw line.createException(
                    "expected @attribute, a name, and one of numeric, string, date, relational or {values}");
        }
        String type = matcher.group(2);
        List<String> classes = type.startsWith("{")
                ? splitFields(line, type.substring(1, type.length() - 1)).stream()
                        .map(ArffFile::unquote)
                        .toList()
                : List.of();
        return new Attribute(unquote(matcher.group(1)), type.toLowerCase(Locale.ROOT), classes, Set.copyOf(classes));
    }

    private List<CellBlock> parseBlocks(List<TextLine> lines) {
        int rowCapacity = Math.max(1, CELLS_PER_BLOCK / attributes.size());
        return Parallel.map((lines.size() + rowCapacity - 1) / rowCapacity, blockIndex -> {
            List<TextLine> blockLines =
                    lines.subList(blockIndex * rowCapacity, Math.min(lines.size(), (blockIndex + 1) * rowCapacity));
            CellBlock block = new CellBlock(attributes.size(), blockLines.size());
            Map<String, Long> codeByNominal = new HashMap<>();
            for (TextLine line : blockLines) {
                List<String> fields = parseFields(line);
                for (int index = 0; index < fields.size(); index++) {
                    Cell cell = parseCell(line, index, fields.get(index));
                    block.setCode(
                            index,
                            isNumeric[index] && cell.isNumber()
                                    ? CellBlock.encodeNumber(cell.getNumber())
                                    : codeByNominal.computeIfAbsent(
                                            cell.isMissing() + cell.getText(), key -> block.addToDictionary(cell)));
                }
                block.endRow(line.number());
            }
            return block;
        });
    }

    private Cell parseCell(TextLine line, int index, String text) {
        Attribute attribute = attributes.get(index);
        if (attribute.classSet.contains(text)) {
            return Cell.fromText(text);
        }
        double number = NumberParser.PLAIN.parse(text);
        Cell cell = isNumeric[index] && !Double.isNaN(number) && !markers.isCode(number)
                ? Cell.fromNumber(number)
                : Cell.create(text, number, markers);
        if (!cell.isMissing() && (attribute.isNominal() || (isNumeric[index] && !cell.isNumber()))) {
            throw line.createException(
                    "%s is not a %s of the attribute %s",
                    CellParser.quote(text),
                    isNumeric[index] ? "valid number" : "declared value",
                    CellParser.quote(attribute.name));
        }
        return cell;
    }

    /** Returns the unquoted text of each attribute. A sparse row omits zeros, which for a nominal attribute is its first value. */
    private List<String> parseFields(TextLine line) {
        String text = line.text().strip();
        if (!text.startsWith("{") || !text.endsWith("}")) {
            List<String> fields = splitFields(line, text);
            if (fields.size() != attributes.size()) {
                throw line.createException(
                        "the row has %d values, but %d attributes are declared", fields.size(), attributes.size());
            }
            fields.replaceAll(ArffFile::unquote);
            return fields;
        }
        List<String> fields = new ArrayList<>(attributes.size());
        attributes.forEach(attribute -> fields.add(attribute.classes.isEmpty() ? "0" : attribute.classes.get(0)));
        String entries = text.substring(1, text.length() - 1);
        for (String entry : entries.isBlank() ? List.<String>of() : splitFields(line, entries)) {
            Matcher matcher = SPARSE_ENTRY.matcher(entry);
            if (!matcher.matches() || Integer.parseInt(matcher.group(1)) >= fields.size()) {
                throw line.createException(
                        "the sparse entry %s is not an index from 0 to %d and a value",
                        CellParser.quote(entry), fields.size() - 1);
            }
            fields.set(Integer.parseInt(matcher.group(1)), unquote(matcher.group(2)));
        }
        return fields;
    }

    /** Splits at the commas and tabs outside quotes, up to any comment. The fields retain their quotes. */
    private static List<String> splitFields(TextLine line, String text) {
        List<String> fields = new ArrayList<>();
        char separator = text.indexOf(',') < 0 ? '\t' : ',';
        char quote = 0;
        int start = 0;
        int end = 0;
        for (; end < text.length(); end++) {
            char character = text.charAt(end);
            boolean startsToken = end == start || text.charAt(end - 1) <= ' ';
            if (quote != 0) {
                end += character == '\\' ? 1 : 0;
                quote = character == quote ? 0 : quote;
            } else if (character == separator) {
                fields.add(text.substring(start, end).strip());
                start = end + 1;
            } else if (startsToken && (character == '\'' || character == '"')) {
                quote = character;
            } else if (startsToken && character == '%' && end > start) {
                break;
            }
        }
        if (quote != 0) {
            throw line.createException("a quote is not closed; the line may be truncated");
        }
        fields.add(text.substring(start, end).strip());
        return fields;
    }

    private static String unquote(String field) {
        if (field.length() < 2
                || (field.charAt(0) != '\'' && field.charAt(0) != '"')
                || field.charAt(field.length() - 1) != field.charAt(0)) {
            return CellParser.clean(field);
        }
        StringBuilder text = new StringBuilder(field.length());
        for (int index = 1; index < field.length() - 1; index++) {
            char character = field.charAt(index);
            if (character == '\\') {
                character = switch (field.charAt(++index)) {
                    case 'n' -> '\n';
                    case 'r' -> '\r';
                    case 't' -> '\t';
                    default -> field.charAt(index);
                };
            }
            text.append(character);
        }
        return CellParser.clean(text.toString());
    }
}
