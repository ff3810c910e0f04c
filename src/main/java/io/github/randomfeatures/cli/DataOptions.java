package io.github.randomfeatures.cli;

import io.github.randomfeatures.data.Column.DateOrder;
import io.github.randomfeatures.data.LabelledData;
import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.io.DataSource;
import io.github.randomfeatures.io.NamedData;
import io.github.randomfeatures.io.ReadOptions;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of every command that reads DATA, which is a path, a public set's name or a built-in set's name. */
final class DataOptions {
    static final String DATA =
            "A CSV, ARFF, LIBSVM or .ts file, a directory of IDX files or images, mnist, fashion-mnist, or a built-in set such as spirals.";
    private static final int SECONDARY_OPTION_ORDER = 100;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    @Option(
            names = "--label",
            split = ",",
            paramLabel = "COLUMN",
            description = "The label's name or position; by default the last column. Several are regression targets.")
    private String[] labels = {};

    @Option(
            names = "--task",
            paramLabel = "classify|regress",
            description = "Required if a numeric label has fractions or over 20 values.")
    private ReadOptions.@Nullable Task task;

    @Option(
            names = "--group",
            paramLabel = "COLUMN",
            description =
                    "Identifies related rows, such as a patient's, which validation keeps on one side of a split.")
    private @Nullable String groupColumn;

    @Option(
            names = "--time",
            paramLabel = "COLUMN",
            description = "Dates or numbers that order the rows, so that validation uses the latest rows.")
    private @Nullable String timeColumn;

    @Option(
            names = "--series-id",
            paramLabel = "COLUMN",
            order = SECONDARY_OPTION_ORDER,
            description =
                    "Read time series: rows with the same value are the steps of one series, in the order of --time.")
    private @Nullable String seriesId;

    @Option(
            names = "--seed",
            paramLabel = "S",
            description = "The seed of every random choice (default: ${DEFAULT-VALUE}).")
    private long seed = 1;

    @Option(
            names = "--ignore",
            split = ",",
            paramLabel = "COLUMN",
            order = SECONDARY_OPTION_ORDER,
            description = "Columns to leave out.")
    private String[] ignored = {};

    @Option(
            names = "--categorical",
            split = ",",
            paramLabel = "COLUMN",
            order = SECONDARY_OPTION_ORDER,
            description = "Columns to read as categories, whatever they contain.")
    private String[] categorical = {};

    @Option(
            names = "--numeric",
            split = ",",
            paramLabel = "COLUMN",
            order = SECONDARY_OPTION_ORDER,
            description = "Columns to read as numbers, even if they resemble identifiers or dates.")
    private String[] numeric = {};

    @Option(
            names = "--text",
            split = ",",
            paramLabel = "COLUMN",
            order = SECONDARY_OPTION_ORDER,
            description = "Columns to read as free text, besides those that are detected.")
    private String[] text = {};

    @Option(
            names = "--missing",
            split = ",",
            paramLabel = "WORD",
            order = SECONDARY_OPTION_ORDER,
            description = "Words or codes that denote a missing value, in addition to NA, NaN, ?, null and others.")
    private String[] missing = {};

    @Option(
            names = "--no-default-missing",
            order = SECONDARY_OPTION_ORDER,
            description = "Treat NA, NaN, ?, null and the other default markers as ordinary words.")
    private boolean disablesDefaultMissing;

    @Option(
            names = "--header",
            negatable = true,
            order = SECONDARY_OPTION_ORDER,
            description = "Whether the first row names the columns.")
    private @Nullable Boolean header;

    @Option(
            names = "--separator",
            paramLabel = "CHAR",
            order = SECONDARY_OPTION_ORDER,
            description = "The cell separator: a character, or tab.")
    private @Nullable String separator;

    @Option(names = "--decimal", paramLabel = ".|,", order = SECONDARY_OPTION_ORDER, description = "The decimal mark.")
    private @Nullable Character decimal;

    @Option(
            names = "--dates",
            paramLabel = "day-first|month-first",
            order = SECONDARY_OPTION_ORDER,
            description = "How to read 01/02/2024.")
    private @Nullable DateOrder dates;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            order = SECONDARY_OPTION_ORDER,
            description = "The encoding of text files (default: UTF-8).")
    private String encoding = "UTF-8";

    @Option(
            names = "--format",
            paramLabel = "csv|arff|libsvm|idx|images|series",
            order = SECONDARY_OPTION_ORDER,
            description = "The format (default: detected from the content).")
    private ReadOptions.@Nullable Format format;

    @Option(
            names = "--image-size",
            paramLabel = "H[xW]",
            order = SECONDARY_OPTION_ORDER,
            description =
                    "Resize image files to this size (default: their most frequent size, with sides of at most 64).")
    private @Nullable String imageSize;

    private final List<String> notes = new ArrayList<>();

    long getSeed() {
        return seed;
    }

    /** Returns whether {@code data} includes a test split, such as t10k-* files or a built-in set's second sample. */
    boolean hasTestSplit(String data) {
        return isBuiltIn(data)
                ? BuiltInSets.createTestSet(data, seed).isPresent()
                : DataFiles.testSplit(resolvePath(data)).isPresent();
    }

    /** Opens training data without loading it. */
    DataSource open(String data) {
        return open(data, createReadOptions());
    }

    /** Opens training data with {@code options}, which the caller has derived from {@link #createReadOptions}. */
    DataSource open(String data, ReadOptions options) {
        Checks.require(
                !isBuiltIn(data) || (groupColumn == null && timeColumn == null),
                "%s is a built-in set, so it has no columns for --group or --time to name",
                data);
        return collectNotes(
                isBuiltIn(data)
                        ? DataSource.of(BuiltInSets.createTrainingSet(data, seed))
                        : DataFiles.open(resolvePath(data), options));
    }

    /** Opens additional training rows for a model. They may have new classes. */
    DataSource openAdditionalTraining(String data, Schema schema) {
        Checks.require(!isBuiltIn(data), "%s is a built-in set; specify a file or directory", data);
        return collectNotes(
                DataFiles.open(resolvePath(data), schema, createReadOptions().newClasses(true)));
    }

    /**
     * Opens the test split of {@code data}, or all of it if it has no splits.
     *
     * @param newClasses whether classes that the schema lacks are added to it, instead of being rejected
     */
    DataSource openTest(String data, Schema schema, boolean newClasses) {
        return isBuiltIn(data)
                ? openBuiltInTest(data, schema, true)
                : collectNotes(DataFiles.open(
                        resolveTestPath(data), schema, createReadOptions().newClasses(newClasses)));
    }

    /** Opens data as {@link #openTest} does, but without labels. A list of image files becomes one source. */
    List<DataSource> openUnlabelled(List<String> data, Schema schema) {
        if (data.stream().allMatch(name -> exists(name) && DataFiles.isImage(Path.of(name)))) {
            return List.of(DataFiles.openImages(data.stream().map(Path::of).toList(), schema));
        }
        return data.stream()
                .map(name -> isBuiltIn(name)
                        ? openBuiltInTest(name, schema, false)
                        : collectNotes(DataFiles.openUnlabelled(resolveTestPath(name), schema, createReadOptions())))
                .toList();
    }

    /**
     * Prints the readers' pending notes, such as omitted columns and unseen categories. Call it after all input is
     * validated, so that an error is the only message for invalid input.
     */
    void printNotes(Output output) {
        notes.forEach(note -> output.printNote("%s", note));
        notes.clear();
    }

    /** Adds a note for {@link #printNotes} to print. */
    void addNote(String note) {
        notes.add(note);
    }

    /** Makes a table a table of time series. */
    void readAsSeries() {
        format = ReadOptions.Format.SERIES;
    }

    ReadOptions createReadOptions() {
        ReadOptions options = ReadOptions.defaults()
                .label(labels)
                .ignored(ignored)
                .categorical(categorical)
                .numeric(numeric)
                .text(text)
                .missingWords(missing)
                .defaultMissingWords(!disablesDefaultMissing)
                .encoding(parseCharset());
        options = task == null ? options : options.task(task);
        options = format == null ? options : options.format(format);
        options = header == null ? options : options.header(header);
        options = groupColumn == null ? options : options.group(groupColumn);
        options = timeColumn == null ? options : options.time(timeColumn);
        options = seriesId == null ? options : options.seriesId(seriesId);
        options = decimal == null ? options : options.decimalMark(decimal);
        options = dates == null ? options : options.dateOrder(dates);
        if (separator != null) {
            String character = separator.equals("tab") || separator.equals("\\t") ? "\t" : separator;
            Checks.require(character.length() == 1, "--separator must be one character or tab, but is %s", separator);
            options = options.separator(character.charAt(0));
        }

        if (imageSize != null) {
            Checks.require(
                    imageSize.matches("\\d{1,6}(x\\d{1,6})?"),
                    "--image-size must be like 32 or 32x48, but is %s",
                    imageSize);
            String[] sides = imageSize.split("x", -1);
            options = options.imageSize(Integer.parseInt(sides[0]), Integer.parseInt(sides[sides.length - 1]));
        }
        return options;
    }

    private Charset parseCharset() {
        try {
            return Charset.forName(encoding);
        } catch (IllegalArgumentException e) {
            throw Checks.createException("--encoding %s is unknown; try windows-1252 or UTF-16", encoding);
        }
    }

    private DataSource openBuiltInTest(String name, Schema schema, boolean labelled) {
        LabelledData rows =
                BuiltInSets.createTestSet(name, seed).orElseGet(() -> BuiltInSets.createTrainingSet(name, seed));
        Checks.require(
                rows.schema().inputs() == schema.inputs()
                        && (!labelled || rows.schema().toString().equals(schema.toString())),
                "%s has %s, but the model has %s",
                name,
                rows.schema(),
                schema);
        return DataSource.of(rows);
    }

    private DataSource collectNotes(DataSource source) {
        notes.addAll(source.notes());
        return source;
    }

    /** A file or directory with the same name takes precedence. */
    private static boolean isBuiltIn(String data) {
        return !exists(data) && BuiltInSets.contains(data);
    }

    /** Returns the name of {@code data} for a report. It omits the directories, which may be private. */
    static String getDisplayName(String data) {
        Path name = exists(data) ? Path.of(data).toAbsolutePath().normalize().getFileName() : null;
        return name == null ? data : name.toString();
    }

    static boolean exists(String data) {
        try {
            return !data.isEmpty() && Files.exists(Path.of(data));
        } catch (InvalidPathException e) {
            return false;
        }
    }

    private Path resolveTestPath(String data) {
        Path path = resolvePath(data);
        return DataFiles.testSplit(path).orElse(path);
    }

    private Path resolvePath(String data) {
        if (exists(data)) {
            return Path.of(data);
        } else if (data.equals("-")) {
            return Path.of("/dev/stdin");
        }
        NamedData named = NamedData.findByName(data)
                .orElseThrow(() -> Checks.createException(
                        "there is no file or directory %s%s",
                        data,
                        data.matches("[\\w-]*")
                                ? "; the named sets are mnist, fashion-mnist, "
                                        + String.join(", ", BuiltInSets.listNames())
                                : ""));
        try (TerminalProgress progress =
                new TerminalProgress(command.commandLine().getErr())) {
            return named.resolveDirectory(progress);
        }
    }
}
