package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.data.SeriesColumns;
import io.github.randomfeatures.data.SeriesColumns.Layout;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.internal.text.CellParser;
import io.github.randomfeatures.internal.text.MissingValueMarkers;
import io.github.randomfeatures.io.ReadOptions.Task;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.datavec.api.records.SequenceRecord;
import org.datavec.api.records.reader.RecordReader;
import org.datavec.api.records.reader.SequenceRecordReader;
import org.datavec.api.records.reader.impl.collection.CollectionRecordReader;
import org.datavec.api.writable.Writable;
import org.jspecify.annotations.Nullable;

/** Series that are each a table of their own: a file in a directory, or a sequence of a DataVec reader. */
final class SeriesFiles {
    private static final Set<String> EXTENSIONS = Set.of("csv", "tsv", "txt");
    private static final int FILES_PER_BATCH = 64;
    private static final int MAX_DEPTH = 16;

    private SeriesFiles() {}

    /** Returns the delimited files in {@code path} and its subdirectories, sorted by name, or {@code path} if it is a file. */
    static List<Path> listFiles(Path path) {
        return Files.isDirectory(path)
                ? walk(path, 0).filter(SeriesFiles::isDelimited).toList()
                : List.of(path);
    }

    /** Returns whether {@code directory} has subdirectories of delimited files, and no images. */
    static boolean containsClasses(Path directory) {
        return walk(directory, 0).noneMatch(ImageFile::isImage)
                && listFiles(directory).stream()
                                .map(Path::getParent)
                                .filter(parent -> !directory.equals(parent))
                                .distinct()
                                .count()
                        > 1;
    }

    private static boolean isDelimited(Path file) {
        return EXTENSIONS.contains(InputPath.getExtension(file));
    }

    private static Stream<Path> walk(Path path, int depth) {
        Checks.require(
                depth <= MAX_DEPTH, "%s is nested more than %d levels deep; check for a cyclic link", path, MAX_DEPTH);
        return Files.isDirectory(path)
                ? InputStreams.listEntries(path).stream().flatMap(entry -> walk(entry, depth + 1))
                : Stream.of(path);
    }

    /** The label of a file without a label column is the name of the subdirectory of {@code input} that contains it. */
    static SeriesInput open(InputPath input, ReadRequest request) {
        Path root = input.getPath();
        List<Path> files = input.isDirectory() ? listFiles(root) : List.of(root);
        Checks.require(!files.isEmpty(), "%s contains no .csv, .tsv or .txt files", input.getName());
        // A model's header and label column say nothing about the separator and the width of one of these tables.
        ReadRequest tableRequest = new ReadRequest(request.options(), null, false);
        Function<Path, Table> tables = file -> CsvFormatReader.openTable(
                file.equals(root) ? input : InputPath.create(file, request.options()), tableRequest);
        SeriesColumns columns = createColumns(tables.apply(files.get(0)), request);
        return new SeriesInput(
                input.getName(),
                columns.labels().isEmpty() ? Task.CLASSIFY : null,
                columns,
                List.of(),
                () -> BatchPass.partition(files, FILES_PER_BATCH).mapInParallel(file -> {
                    Path relative = root.relativize(file);
                    List<Cell> labels = relative.getNameCount() > 1
                            ? List.of(Cell.fromText(
                                    CellParser.clean(relative.getName(0).toString())))
                            : List.of();
                    Table table = tables.apply(file);
                    return readSeries(table, withColumns(request, columns), table.name(), labels);
                }));
    }

    /** @param labels one record for each sequence; if null, a label column or the directory of each file gives the label */
    static SeriesInput open(SequenceRecordReader sequences, @Nullable RecordReader labels, ReadRequest request) {
        String name = "the " + sequences.getClass().getSimpleName();
        Checks.require(
                sequences.resetSupported() && (labels == null || labels.resetSupported()),
                "%s or its label reader cannot be reset",
                name);
        sequences.reset();
        if (!sequences.hasNext()) {
            throw InputStreams.createNoRowsException(name);
        }
        SeriesColumns columns = createColumns(createTable(sequences.sequenceRecord(), name, request), request);
        return new SeriesInput(
                name, labels == null && columns.labels().isEmpty() ? Task.CLASSIFY : null, columns, List.of(), () -> {
                    sequences.reset();
                    Optional.ofNullable(labels).ifPresent(RecordReader::reset);
                    int[] count = {0};
                    return () -> {
                        if (!sequences.hasNext()) {
                            Checks.require(
                                    labels == null || !labels.hasNext(),
                                    "there are more labels than the %d sequences",
                                    count[0]);
                            return List.of();
                        }
                        SequenceRecord sequence = sequences.nextSequence();
                        URI uri = sequence.getMetaData() == null
                                ? null
                                : sequence.getMetaData().getURI();
                        Path file = uri != null && "file".equals(uri.getScheme()) ? Path.of(uri) : null;
                        count[0]++;
                        String identifier = file == null ? "sequence " + count[0] : file.toString();
                        Path directory = file == null ? null : file.getParent();
                        List<Cell> defaultLabels = labels != null
                                ? readLabel(labels, identifier, request)
                                : directory == null
                                        ? List.of()
                                        : List.of(Cell.fromText(InputStreams.getFileName(directory)));
                        return List.of(readSeries(
                                createTable(sequence.getSequenceRecord(), identifier, request),
                                withColumns(request, columns),
                                identifier,
                                defaultLabels));
                    };
                });
    }

    /** A sequence of labels, as DL4J's iterators take it, gives its last one. */
    private static List<Cell> readLabel(RecordReader labels, String identifier, ReadRequest request) {
        Checks.require(labels.hasNext(), "there is no label for %s", identifier);
        List<List<Writable>> records =
                labels instanceof SequenceRecordReader sequences ? sequences.sequenceRecord() : List.of(labels.next());
        Checks.require(
                !records.isEmpty() && records.get(records.size() - 1).size() == 1,
                "the label of %s must be one value",
                identifier);
        return List.of(Cell.fromValue(
                records.get(records.size() - 1).get(0), new MissingValueMarkers(request.getMissingMarkers()), ""));
    }

    private static Table createTable(List<List<Writable>> steps, String name, ReadRequest request) {
        if (steps.isEmpty()) {
            throw InputStreams.createNoRowsException(name);
        }
        Table table = RecordTable.create(new CollectionRecordReader(steps), request);
        return new Table(
                name,
                table.positionUnit(),
                table.titles(),
                table.hasHeader(),
                table.decimalMark(),
                table.notes(),
                table.retainsAllText(),
                table.passFactory());
    }

    private static SeriesColumns createColumns(Table firstTable, ReadRequest request) {
        SeriesRoles roles = new SeriesRoles(firstTable, request, true);
        return roles.createColumns(Layout.FILE, roles.findChannels());
    }

    /** Returns a request whose model has {@code columns}, so that every table's channels match those of the first by name. */
    private static ReadRequest withColumns(ReadRequest request, SeriesColumns columns) {
        Schema schema = Schema.regression(1, 1)
                .withSeries(new Schema.Series(columns.values().size(), columns), 1);
        return new ReadRequest(request.options(), schema, request.labelled());
    }

    private static SeriesRecord readSeries(
            Table table, ReadRequest request, String identifier, List<Cell> defaultLabels) {
        SeriesRoles roles = new SeriesRoles(table, request, true);
        TimeColumnReader times = new TimeColumnReader(roles);
        TableRows rows = new TableRows(table);
        rows.scan(roles.getTextColumns(), block -> block, (blocks, sameBlocks) -> blocks.forEach(times::addBlock));
        times.finish(request.options());
        SeriesBuilder builder = new SeriesBuilder(roles, roles.findChannels(), identifier);
        rows.forEachBlock(block -> IntStream.range(0, block.getRowCount())
                .forEach(rowIndex -> builder.addRow(block, rowIndex, times.readTime(block, rowIndex))));
        return builder.build(defaultLabels);
    }
}
