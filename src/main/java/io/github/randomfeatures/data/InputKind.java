package io.github.randomfeatures.data;

import io.github.randomfeatures.internal.Checks;
import java.util.Arrays;
import java.util.Objects;
import org.deeplearning4j.nn.conf.RNNFormat;
import org.deeplearning4j.nn.conf.inputs.InputType;

/**
 * What the values of an input row mean. Each {@link Schema} has one kind, and model families declare those they accept.
 */
public enum InputKind {
    /** Independent columns, each with its own unit. */
    TABLE {
        @Override
        public long[] getExampleShape(Schema schema) {
            return new long[] {schema.inputs()};
        }

        @Override
        public InputType getInputType(Schema schema) {
            return InputType.feedForward(schema.inputs());
        }
    },

    /** Pixels in the order channel, row, column. */
    IMAGE {
        @Override
        public long[] getExampleShape(Schema schema) {
            return Arrays.stream(Objects.requireNonNull(schema.imageShape()))
                    .asLongStream()
                    .toArray();
        }

        @Override
        public InputType getInputType(Schema schema) {
            long[] shape = getExampleShape(schema);
            return InputType.convolutional(shape[1], shape[2], shape[0]);
        }
    },

    /** Time series of any length, as {@link SeriesRow} describes them. The schema has the length of the longest. */
    SEQUENCE {
        @Override
        public long[] getExampleShape(Schema schema) {
            int channelCount = Objects.requireNonNull(schema.getSeries()).channels();
            return new long[] {channelCount, schema.inputs() / channelCount};
        }

        @Override
        public InputType getInputType(Schema schema) {
            long[] shape = getExampleShape(schema);
            return InputType.recurrent(shape[0], shape[1]);
        }

        @Override
        public InputBlock validateInputs(InputBlock inputs, Schema schema) {
            return new SeriesLayout((int) getExampleShape(schema)[0], RNNFormat.NCW).toSeries(inputs);
        }
    };

    /** Returns the shape of one example as a layer for this kind receives it. */
    public abstract long[] getExampleShape(Schema schema);

    /** Returns the input type of a network whose first layer is made for this kind. */
    public abstract InputType getInputType(Schema schema);

    /** Returns {@code inputs} in the form that training and prediction take, and rejects them if they do not fit {@code schema}. */
    public InputBlock validateInputs(InputBlock inputs, Schema schema) {
        if (inputs.getColumnCount() != schema.inputs()) {
            throw Checks.createException(
                    "a row has %d numbers, but the model takes %d", inputs.getColumnCount(), schema.inputs());
        }
        return inputs;
    }

    /** Returns whether columns may differ in unit and offset, so that they need scaling and may need DOUBLE. */
    public boolean hasColumnUnits() {
        return this == TABLE;
    }
}
