package io.github.randomfeatures.io;

import io.github.randomfeatures.data.SeriesColumns;
import io.github.randomfeatures.data.SeriesColumns.Layout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.io.ReadOptions.Format;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads time series: .ts files, the UCR archive's text and ARFF files, wide and long tables, and directories with one file for each series. */
final class SeriesFormatReader implements FormatReader {
    /** The extensions of the archives' files, in the order of preference. */
    private static final List<String> ARCHIVE_EXTENSIONS = List.of("ts", "tsv", "arff", "txt");

    private static final Pattern ARCHIVE_NAME = Pattern.compile(".+_(TRAIN|TEST)(\\..*)?");
    private static final Pattern TS_DECLARATION = Pattern.compile(
            "(?i)@(problemName|timeStamps|missing|univariate|dimensions?|equalLength|seriesLength|classLabel|targetLabel)\\s.*");

    @Override
    public Format getFormat() {
        return Format.SERIES;
    }

    @Override
    public boolean canRead(InputPath input, ReadRequest request) {
        if (input.isDirectory()) {
            return request.schema() == null && SeriesFiles.containsClasses(input.getPath());
        } else if (ImageFile.isImage(input.getPath())) {
            return false;
        } else if (isTsFile(input)) {
            return true;
        } else if (request.schema() != null || request.options().refersToColumns()) {
            return false;
        }
        return ArffFile.hasSignature(input)
                ? hasArchiveName(input) && new ArffFile(input, request).hasOnlyNumericInputs()
                : new SeriesLines(input, request).resemblesSeries(hasArchiveName(input));
    }

    @Override
    public DataSource open(InputPath input, ReadRequest request) {
        if (input.isDirectory()) {
            return SeriesData.open(SeriesFiles.open(input, request), request);
        } else if (isTsFile(input)) {
            requireNoColumnOptions(input, request);
            return SeriesData.open(TsFile.open(input, request), request);
        } else if (ArffFile.hasSignature(input)) {
            ArffFile file = new ArffFile(input, request);
            if (file.isRelational()) {
                requireNoColumnOptions(input, request);
                return SeriesData.open(file.createSeriesInput(), request);
            }
            ReadRequest declared = file.applyDeclarations();
            return SeriesData.open(SeriesTable.open(file.createTable(), declared), declared);
        }
        return SeriesData.open(openDelimited(input, request), request);
    }

    private static SeriesInput openDelimited(InputPath input, ReadRequest request) {
        SeriesColumns model = request.seriesColumns();
        Layout layout = model == null ? null : model.layout();
        if (layout == Layout.FILE) {
            return SeriesFiles.open(input, request);
        }
        SeriesLines lines = new SeriesLines(input, request);
        boolean hasPositionalModel =
                model != null && model.labels().stream().anyMatch(name -> name.startsWith("column "));
        if (layout != Layout.LONG && !hasPositionalModel && lines.isHeaderless() && lines.supportsOptions()) {
            return lines.open();
        }
        ReadOptions options = request.options().header == null && lines.hasNumericHeader()
                ? request.options().header(true)
                : request.options();
        // The number of columns may differ from the model's, so the layout is detected as for training data.
        ReadRequest tableRequest = new ReadRequest(
                options.missingWords(request.getMissingMarkers().toArray(String[]::new)), null, request.labelled());
        return SeriesTable.open(CsvFormatReader.openTable(input, tableRequest), request);
    }

    @Override
    public Splits findSplits(Path directory) {
        for (String extension : ARCHIVE_EXTENSIONS) {
            Optional<Path> training = findSplit(directory, "TRAIN", extension);
            if (training.isPresent()) {
                return new Splits(training, findSplit(directory, "TEST", extension));
            }
        }
        return Splits.NONE;
    }

    /** A multivariate set also has a file for each channel, whose names extend that of the whole set. */
    private static Optional<Path> findSplit(Path directory, String split, String extension) {
        List<Path> files = InputStreams.listEntries(directory).stream()
                .filter(file -> InputStreams.getFileName(file).contains("_" + split + ".")
                        && InputPath.getExtension(file).equals(extension)
                        && !InputStreams.getFileName(file).matches(".*Dimension\\d+_.*"))
                .toList();
        Checks.require(files.size() <= 1, "%s contains several data sets; specify one of %s", directory, files);
        return files.stream().findFirst();
    }

    @Override
    public boolean hasNamedColumns() {
        return true;
    }

    /** Returns whether the file is named like a split of the UCR and UEA archives, as GunPoint_TRAIN.tsv is. */
    static boolean hasArchiveName(InputPath input) {
        return ARCHIVE_NAME.matcher(InputStreams.getFileName(input.getPath())).matches();
    }

    private static boolean isTsFile(InputPath input) {
        return input.getExtension().equals("ts")
                || input.readHead()
                        .text()
                        .lines()
                        .map(String::strip)
                        .filter(line -> !line.isEmpty() && !line.startsWith("#") && !line.startsWith("%"))
                        .limit(1)
                        .anyMatch(TS_DECLARATION.asMatchPredicate());
    }

    private static void requireNoColumnOptions(InputPath input, ReadRequest request) {
        Checks.require(
                request.schema() != null
                        || (!request.options().refersToColumns() && request.options().seriesId == null),
                "%s is not a table, so it has no columns for options such as --label to name",
                input.getName());
    }
}
