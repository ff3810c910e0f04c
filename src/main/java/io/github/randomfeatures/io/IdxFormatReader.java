package io.github.randomfeatures.io;

import io.github.randomfeatures.data.Schema;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.Cell;
import io.github.randomfeatures.io.ReadOptions.Format;
import io.github.randomfeatures.io.ReadOptions.Task;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/** Reads an IDX file of images or vectors and the label file in its directory. Only the labels are held in memory. */
final class IdxFormatReader implements FormatReader {
    private static final int MAX_LEVEL = 255;
    private static final int MAX_CHANNELS = 4;
    /** A QMNIST label is the class followed by seven metadata columns. */
    private static final int QMNIST_COLUMNS = 8;

    @Override
    public Format getFormat() {
        return Format.IDX;
    }

    @Override
    public boolean canRead(InputPath input, ReadRequest request) {
        Path path = input.getPath();
        return input.isDirectory()
                ? IdxNames.containsIdxFiles(path)
                : IdxNames.isIdxFile(path)
                        || (Files.isRegularFile(path)
                                && !ImageFile.isImage(path)
                                && IdxFile.hasMagicNumber(path, input.getName()));
    }

    @Override
    public Splits findSplits(Path directory) {
        return new Splits(IdxNames.findSplit(directory, false), IdxNames.findSplit(directory, true));
    }

    @Override
    public DataSource open(InputPath input, ReadRequest request) {
        Path file = input.getPath();
        String name = input.getName();
        Checks.require(!Files.isDirectory(file), "%s has no file named like train-images-idx3-ubyte", name);
        int[] shape;
        int inputCount;
        try (IdxFile images = IdxFile.open(file, name, MAX_LEVEL)) {
            shape = images.getShape();
            inputCount = images.getValueCount();
        }
        Checks.require(
                shape.length > 1 && (!IdxNames.isIdxFile(file) || IdxNames.isImageFile(file)),
                "%s contains labels; specify the image file or the directory",
                name);
        int[] imageShape = toImageShape(shape);
        Schema modelSchema = request.schema();
        if (modelSchema != null) {
            requireCompatible(modelSchema, inputCount, imageShape, name);
        }
        EncodedLabels labels = request.labelled()
                ? readLabels(IdxNames.findLabelFile(file, name), name, shape[0], inputCount, request)
                : new EncodedLabels(Objects.requireNonNull(modelSchema), new double[0]);
        Schema schema = modelSchema != null || imageShape == null
                ? labels.schema()
                : labels.schema().withImageShape(imageShape[0], imageShape[1], imageShape[2]);
        boolean isTransposed = shape.length == 3 && shape[1] == shape[2] && IdxNames.isEmnist(file);
        // The last axis becomes the first: the channels of an interleaved image, or the rows of a transposed one.
        int lastAxisLength = isTransposed ? shape[2] : hasChannelsLast(shape) ? shape[3] : 1;
        return new DataSource(
                name,
                schema,
                shape[0],
                request.labelled(),
                isTransposed ? List.of(name + ": EMNIST's transposed images are read upright") : List.of(),
                List.of(),
                () -> new IdxCursor(IdxFile.open(file, name, MAX_LEVEL), name, shape, lastAxisLength, labels.codes()));
    }

    private record EncodedLabels(Schema schema, double[] codes) {}

    private static EncodedLabels readLabels(
            Path file, String imageFileName, int imageCount, int inputCount, ReadRequest request) {
        String name = file.toString();
        try (IdxFile labels = IdxFile.open(file, name, 1)) {
            Checks.require(
                    labels.getItemCount() == imageCount,
                    "%s has %,d labels, but %s has %,d images",
                    name,
                    labels.getItemCount(),
                    imageFileName,
                    imageCount);
            Checks.require(
                    labels.getValueCount() == 1
                            || (labels.getValueCount() == QMNIST_COLUMNS && labels.hasIntegerElements()),
                    "%s has %d values for each image, but a label is one value",
                    name,
                    labels.getValueCount());
            LabelScan scan = new LabelScan(request, labels.hasIntegerElements() ? Task.CLASSIFY : null);
            DoubleStream.Builder values = DoubleStream.builder();
            double[] item = new double[labels.getValueCount()];
            for (int i = 1; labels.readItem(item); i++) {
                int itemNumber = i;
                scan.add(Cell.fromNumber(item[0]), () -> name + ", item " + itemNumber);
                values.add(item[0]);
            }
            Schema schema = scan.createSchema(inputCount, List.of("target"), name);
            LabelScan.Encoder labelEncoder = new LabelScan.Encoder(schema, name);
            return new EncodedLabels(
                    schema,
                    values.build()
                            .map(value -> labelEncoder.encode(Cell.fromNumber(value)))
                            .toArray());
        }
    }

    private static void requireCompatible(Schema schema, int inputCount, int @Nullable [] imageShape, String name) {
        int[] expected = schema.imageShape();
        Checks.require(schema.table() == null, "%s is an IDX file, but the model was trained on a table", name);
        Checks.require(
                expected == null || imageShape == null || Arrays.equals(expected, imageShape),
                "%s contains images of shape %s, but the model takes %s",
                name,
                Arrays.toString(imageShape),
                Arrays.toString(expected));
        Checks.require(
                schema.inputs() == inputCount,
                "%s has %d values a row, but the model takes %d",
                name,
                inputCount,
                schema.inputs());
        Checks.require(
                !schema.isRegression() || schema.labelNames().size() == 1,
                "%s is an IDX file, which cannot hold the model's several targets",
                name);
    }

    private static int @Nullable [] toImageShape(int[] shape) {
        if (shape.length == 3) {
            return new int[] {1, shape[1], shape[2]};
        } else if (hasChannelsLast(shape)) {
            return new int[] {shape[3], shape[1], shape[2]};
        }
        return shape.length == 4 ? Arrays.copyOfRange(shape, 1, 4) : null;
    }

    private static boolean hasChannelsLast(int[] shape) {
        return shape.length == 4 && shape[3] <= MAX_CHANNELS && shape[3] < shape[1];
    }

    private static final class IdxCursor implements Cursor {
        private final IdxFile images;
        private final double[] labels;
        private final int lastAxisLength;
        private final double[] item;
        private int rowIndex;

        IdxCursor(IdxFile images, String name, int[] shape, int lastAxisLength, double[] labels) {
            if (!Arrays.equals(shape, images.getShape())) {
                images.close();
                throw InputStreams.createChangedException(name);
            }
            this.images = images;
            this.labels = labels;
            this.lastAxisLength = lastAxisLength;
            item = new double[images.getValueCount()];
        }

        @Override
        public boolean next(double[] inputs, double[] label) {
            if (!images.readItem(lastAxisLength == 1 ? inputs : item)) {
                return false;
            }
            for (int j = 0; lastAxisLength > 1 && j < item.length; j++) {
                inputs[j % lastAxisLength * (item.length / lastAxisLength) + j / lastAxisLength] = item[j];
            }
            if (labels.length > 0) {
                label[0] = labels[rowIndex++];
            }
            return true;
        }

        @Override
        public void close() {
            images.close();
        }
    }
}
