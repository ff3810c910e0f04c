package io.github.randomfeatures.bench;

import io.github.randomfeatures.internal.Formats;
import io.github.randomfeatures.io.DataFiles;
import io.github.randomfeatures.linalg.Parallel;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferByte;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageInputStream;
import org.apache.commons.io.FileUtils;
import org.datavec.api.conf.Configuration;
import org.datavec.api.records.reader.RecordReader;
import org.datavec.api.records.reader.impl.csv.CSVRecordReader;
import org.datavec.api.records.reader.impl.misc.LibSvmRecordReader;
import org.datavec.api.split.FileSplit;
import org.deeplearning4j.datasets.datavec.RecordReaderDataSetIterator;
import org.jspecify.annotations.Nullable;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.iterator.DataSetIterator;
import org.nd4j.linalg.factory.Nd4j;

/**
 * Times reading generated files into FLOAT arrays with {@link DataFiles} and with a baseline: DataVec for tables, and
 * ImageIO decoding on all cores for images. The arguments are a directory, in which the files remain for other
 * baselines, and the names of the cases to run (by default all).
 */
public final class ReadingBenchmark {
    private static final int ROUND_COUNT = 3;
    private static final int BASELINE_BATCH_SIZE = 1_024;

    private static final List<Case> CASES = List.of(
            createNumericCase("10mb", 10_600, 100),
            createNumericCase("100mb", 106_000, 100),
            createTextCase("400mb.csv", 424_000, random -> generateNumericRow(100, random), null),
            createNumericCase("tall", 1_000_000, 2),
            createNumericCase("wide", 300, 20_000),
            createTextCase(
                    "sparse.svm",
                    20_000,
                    ReadingBenchmark::generateSparseRow,
                    file -> readWithDataVec(new LibSvmRecordReader(), file, 2_000)),
            createTextCase("mixed.csv", 1_000_000, ReadingBenchmark::generateMixedRow, null),
            createTextCase("log.csv", 1_000_000, ReadingBenchmark::generateLogRow, null),
            createImageCase("grey", 10_000, "png", 28, 28, BufferedImage.TYPE_BYTE_GRAY),
            createImageCase("colour", 10_000, "png", 32, 32, BufferedImage.TYPE_3BYTE_BGR),
            createImageCase("jpeg", 600, "jpg", 500, 375, BufferedImage.TYPE_3BYTE_BGR));

    /** Writes or reads the data at a path, and returns the number of rows. */
    private interface Job {
        int run(Path path) throws Exception;
    }

    /** @param baseline null if DataVec's iterator cannot read the file, or would take minutes */
    private record Case(
            String name, int rowCount, Job writer, @Nullable Job baseline) {}

    private ReadingBenchmark() {}

    public static void main(String[] args) throws Exception {
        Nd4j.zeros(1).close();
        System.out.println("case            rows    MB  library baseline  ratio");
        for (Case job : CASES) {
            if (args.length == 1 || List.of(args).contains(job.name())) {
                Path path = Path.of(args[0], job.name());
                if (!Files.exists(path)) {
                    job.writer().run(path);
                }
                compareWithBaseline(job, path);
            }
        }
    }

    private static void compareWithBaseline(Case job, Path path) throws Exception {
        double librarySeconds = Double.POSITIVE_INFINITY;
        double baselineSeconds = job.baseline() == null ? Double.NaN : Double.POSITIVE_INFINITY;
        for (int round = 0; round < ROUND_COUNT; round++) {
            librarySeconds = Math.min(
                    librarySeconds,
                    measureSeconds(job, () -> consumeBatch(DataFiles.read(path).rows())));
            if (job.baseline() != null) {
                baselineSeconds = Math.min(
                        baselineSeconds,
                        measureSeconds(job, () -> job.baseline().run(path)));
            }
        }
        double megabytes = (double) FileUtils.sizeOf(path.toFile()) / 1e6;
        System.out.println(Formats.format(
                "%-10s %9d %5.0f %8.3f %8.3f %6.1f",
                job.name(),
                job.rowCount(),
                megabytes,
                librarySeconds,
                baselineSeconds,
                baselineSeconds / librarySeconds));
    }

    private static double measureSeconds(Case job, Callable<Integer> read) throws Exception {
        long startNanos = System.nanoTime();
        int rowCount = read.call();
        double seconds = (double) (System.nanoTime() - startNanos) / 1e9;
        if (rowCount != job.rowCount()) {
            throw new IllegalStateException("read " + rowCount + " rows of " + job.rowCount());
        }
        return seconds;
    }

    private static int readWithDataVec(RecordReader reader, Path file, int columnCount) throws Exception {
        Configuration settings = new Configuration();
        settings.setInt(LibSvmRecordReader.NUM_FEATURES, columnCount);
        settings.setBoolean(LibSvmRecordReader.ZERO_BASED_INDEXING, false);
        try (reader) {
            reader.initialize(settings, new FileSplit(file.toFile()));
            DataSetIterator batches = new RecordReaderDataSetIterator(reader, BASELINE_BATCH_SIZE, columnCount, 2);
            int rowCount = 0;
            while (batches.hasNext()) {
                rowCount += consumeBatch(batches.next());
            }
            return rowCount;
        }
    }

    private static int consumeBatch(DataSet batch) {
        int rowCount = batch.numExamples();
        if (batch.getFeatures().closeable()) {
            batch.getFeatures().close();
        }
        return rowCount;
    }

    private static Case createTextCase(
            String name, int rowCount, Function<SplittableRandom, String> row, @Nullable Job baseline) {
        Job write = file -> {
            SplittableRandom random = new SplittableRandom(1);
            Files.write(
                    file,
                    Stream.generate(() -> row.apply(random)).limit(rowCount).toList());
            return rowCount;
        };
        return new Case(name, rowCount, write, baseline);
    }

    private static Case createImageCase(String name, int imageCount, String format, int width, int height, int type) {
        Job write = directory -> {
            SplittableRandom random = new SplittableRandom(1);
            BufferedImage image = new BufferedImage(width, height, type);
            for (int i = 0; i < imageCount; i++) {
                byte[] samples = ((DataBufferByte) image.getRaster().getDataBuffer()).getData();
                for (int j = 0; j < samples.length; j++) {
                    samples[j] = (byte) (i + j / width + random.nextInt(16));
                }
                Path file = Files.createDirectories(directory.resolve("class" + i % 2))
                        .resolve(i + "." + format);
                ImageIO.write(image, format, file.toFile());
            }
            return imageCount;
        };
        return new Case(name, imageCount, write, ReadingBenchmark::decodeImages);
    }

    private static int decodeImages(Path directory) {
        List<File> files = List.copyOf(FileUtils.listFiles(directory.toFile(), null, true));
        return Parallel.map(files.size(), i -> {
                    try {
                        byte[] bytes = Files.readAllBytes(files.get(i).toPath());
                        return ImageIO.read(new MemoryCacheImageInputStream(new ByteArrayInputStream(bytes)))
                                .getWidth();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                })
                .size();
    }

    private static Case createNumericCase(String name, int rowCount, int columnCount) {
        return createTextCase(
                name + ".csv",
                rowCount,
                random -> generateNumericRow(columnCount, random),
                file -> readWithDataVec(new CSVRecordReader(), file, columnCount));
    }

    private static String generateNumericRow(int columnCount, SplittableRandom random) {
        StringJoiner cells = new StringJoiner(",");
        for (int j = 0; j < columnCount; j++) {
            cells.add(generateDecimal(random));
        }
        return cells + "," + random.nextInt(2);
    }

    /** About 5% of the values are nonzero. */
    private static String generateSparseRow(SplittableRandom random) {
        StringJoiner pairs = new StringJoiner(" ").add("" + random.nextInt(2));
        for (int index = 1 + random.nextInt(39); index <= 2_000; index += 1 + random.nextInt(39)) {
            pairs.add(index + ":" + generateDecimal(random));
        }
        return pairs.toString();
    }

    private static String generateMixedRow(SplittableRandom random) {
        return String.join(
                ",",
                generateDecimal(random),
                random.nextInt(10) == 0 ? "NA" : "" + random.nextInt(90),
                "town" + random.nextInt(20),
                "" + random.nextBoolean(),
                LocalDate.ofEpochDay(random.nextInt(18_000, 20_000)).toString(),
                random.nextBoolean() ? "stayed" : "left");
    }

    /** Returns an identifier, a timestamp and a price. All values are unique, and none is a plain number. */
    private static String generateLogRow(SplittableRandom random) {
        return Formats.format(
                "u%x,%s,\"$%,.2f\",%d",
                random.nextLong(1L << 40),
                Instant.ofEpochSecond(random.nextInt(1_600_000_000, 1_700_000_000)),
                random.nextDouble(9_000),
                random.nextInt(2));
    }

    private static String generateDecimal(SplittableRandom random) {
        return BigDecimal.valueOf(random.nextInt(-9_999_999, 10_000_000), 6).toPlainString();
    }
}
