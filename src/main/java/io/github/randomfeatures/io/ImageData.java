package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.Formats;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.io.ImageFile.CorruptImageException;
import io.github.randomfeatures.io.ImageFile.Size;
import io.github.randomfeatures.io.ReadOptions.Task;
import io.github.randomfeatures.linalg.MemoryBudget;
import io.github.randomfeatures.linalg.Parallel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decodes a list of image files into memory, in parallel. */
final class ImageData {
    private static final int MAX_DEFAULT_SIDE = 64;
    private static final int SIZE_SAMPLE_COUNT = 200;
    private static final int MAX_LISTED_FAILURES = 20;
    /** More corrupt files than this indicate a systematic fault, and skipping them would bias the data. */
    private static final double MAX_CORRUPT_FRACTION = 0.1;

    private ImageData() {}

    /** @param label the class name; empty if labels are not read, and null outside a class directory */
    record LabelledFile(Path path, @Nullable String label) {}

    /** Either {@code pixels} or {@code failure} is null. */
    private record Decoded(
            LabelledFile file,
            @Nullable ImagePixels pixels,
            @Nullable String failure) {
        ImagePixels getPixels() {
            return Objects.requireNonNull(pixels);
        }

        String getLabel() {
            return Objects.requireNonNull(file.label());
        }
    }

    static DataSource open(List<LabelledFile> files, String name, List<String> initialNotes, ReadRequest request) {
        Schema modelSchema = request.schema();
        int[] shape = modelSchema == null ? null : modelSchema.imageShape();
        Checks.require(
                modelSchema == null || shape != null,
                "%s contains images, but the model was not trained on images",
                name);
        int modelChannelCount = shape == null ? 1 : shape[0];
        Checks.require(
                modelChannelCount == 1 || modelChannelCount == 3,
                "image files have 1 or 3 channels, but the model has %d",
                modelChannelCount);
        Size size = shape != null ? new Size(shape[1], shape[2]) : selectSize(files, request.options());
        List<String> notes = new ArrayList<>(initialNotes);
        List<Decoded> images = dropCorrupt(decodeAll(files, size), name, request, notes);

        int channelCount = shape != null
                ? modelChannelCount
                : images.stream().allMatch(image -> image.getPixels().channelCount() == 1) ? 1 : 3;
        LabelScan scan = new LabelScan(request, Task.CLASSIFY);
        for (Decoded image : request.labelled() ? images : List.<Decoded>of()) {
            String label = image.getLabel();
            scan.add(Cell.fromText(label), image.file().path()::toString);
        }
        Schema schema = request.labelled()
                ? scan.createSchema(channelCount * size.height() * size.width(), List.of("target"), name)
                        .withImageShape(channelCount, size.height(), size.width())
                : Objects.requireNonNull(modelSchema);
        if (modelSchema == null) {
            notes.add(0, name + ": images are read as " + size + (channelCount == 1 ? ", grey" : ", colour"));
        }

        LabelScan.Encoder labelEncoder = new LabelScan.Encoder(schema, name);
        Cursor.RandomAccessSupplier cursors = firstRow -> new Cursor() {
            private int rowIndex = (int) firstRow;

            @Override
            public boolean next(double[] inputs, double[] label) {
                if (rowIndex == images.size()) {
                    return false;
                }
                Decoded image = images.get(rowIndex++);
                if (request.labelled()) {
                    label[0] = labelEncoder.encode(Cell.fromText(image.getLabel()));
                }
                image.getPixels().copyTo(inputs, channelCount);
                return true;
            }
        };
        List<String> paths =
                images.stream().map(image -> image.file().path().toString()).toList();
        return new DataSource(name, schema, images.size(), request.labelled(), notes, paths, cursors);
    }

    private static List<Decoded> decodeAll(List<LabelledFile> files, Size size) {
        requireHeap(3.0 * size.height() * size.width() * files.size(), files.size(), size);
        AtomicLong byteCount = new AtomicLong();
        return Parallel.map(files.size(), index -> {
            LabelledFile file = files.get(index);
            try {
                ImagePixels pixels = ImageFile.read(file.path(), size);
                // 16-bit colour exceeds the estimate above.
                requireHeap((double) byteCount.addAndGet(pixels.samples().length), files.size(), size);
                return new Decoded(file, pixels, null);
            } catch (CorruptImageException e) {
                return new Decoded(file, null, e.getMessage());
            }
        });
    }

    private static void requireHeap(double byteCount, int fileCount, Size size) {
        long maxBytes = Runtime.getRuntime().maxMemory() / 2;
        if (byteCount > maxBytes) {
            MemoryBudget.require(
                    byteCount, maxBytes, fileCount + " images of " + size, "use fewer, or a smaller --image-size");
        }
    }

    /** Prediction must return one row for each file, so only labelled data may skip a corrupt one. */
    private static List<Decoded> dropCorrupt(List<Decoded> all, String name, ReadRequest request, List<String> notes) {
        List<Decoded> corrupt =
                all.stream().filter(image -> image.pixels() == null).toList();
        if (corrupt.isEmpty()) {
            return all;
        }
        String firstFailure = corrupt.get(0).failure();
        Checks.require(request.labelled(), "%s", firstFailure);
        List<Decoded> valid =
                all.stream().filter(image -> image.pixels() != null).toList();
        Set<String> validLabels = valid.stream().map(Decoded::getLabel).collect(Collectors.toSet());
        for (Decoded image : corrupt) {
            Checks.require(
                    validLabels.contains(image.getLabel()), "%s, and its class has no readable image", image.failure());
        }
        Checks.require(
                corrupt.size() <= Math.max(1, MAX_CORRUPT_FRACTION * all.size()),
                "%s: %,d of %,d images are unreadable, which is too many to skip; for example, %s",
                name,
                corrupt.size(),
                all.size(),
                firstFailure);
        notes.add(Formats.format("%s: skipped %,d unreadable of %,d images", name, corrupt.size(), all.size()));
        corrupt.stream().limit(MAX_LISTED_FAILURES).forEach(image -> notes.add("  " + image.failure()));
        return valid;
    }

    /** Returns the specified size, or the most frequent size of a sample, reduced to {@link #MAX_DEFAULT_SIDE}. */
    private static Size selectSize(List<LabelledFile> files, ReadOptions options) {
        if (options.imageSize != null) {
            return new Size(options.imageSize[0], options.imageSize[1]);
        }
        Map<Size, Integer> counts = new LinkedHashMap<>();
        String failure = "";
        for (int index = 0; index < files.size(); index += 1 + files.size() / SIZE_SAMPLE_COUNT) {
            try {
                counts.merge(ImageFile.readSize(files.get(index).path()), 1, Integer::sum);
            } catch (CorruptImageException e) {
                failure = String.valueOf(e.getMessage());
            }
        }
        Checks.require(!counts.isEmpty(), "%s", failure);
        Size mode =
                Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
        double scale = Math.min(1, (double) MAX_DEFAULT_SIDE / Math.max(mode.height(), mode.width()));
        int height = (int) Math.max(1, Math.round(scale * mode.height()));
        int width = (int) Math.max(1, Math.round(scale * mode.width()));
        return new Size(height, width);
    }
}
