package io.github.randomfeatures.linalg;

import java.nio.Buffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.util.Arrays;

/**
 * A FLOAT or DOUBLE vector on the Java heap, for element-wise operations between BLAS calls. All operands must have the
 * same precision and length.
 *
 * <p>Each method is a single loop that uses one index for all arrays, which the JIT compiler requires for
 * vectorisation. A vector should have several hundred elements, because the loop's prologue and epilogue are scalar.
 */
public abstract sealed class HeapVector {
    public static HeapVector createZeros(Precision precision, int length) {
        return precision == Precision.FLOAT ? new FloatVector(length) : new DoubleVector(length);
    }

    /**
     * Returns a buffer view of a contiguous {@code matrix}, which the caller must keep reachable. Copies through the
     * view avoid native calls.
     */
    public static Buffer asBuffer(Matrix matrix) {
        long length = (long) matrix.getRowCount() * matrix.getColumnCount();
        return matrix.getPrecision() == Precision.FLOAT
                ? matrix.getFloatPointer(0).capacity(length).asBuffer()
                : matrix.getDoublePointer(0).capacity(length).asBuffer();
    }

    public abstract void readFrom(Buffer buffer, int offset);

    public abstract void writeTo(Buffer buffer, int offset);

    public abstract void fill(double value);

    /**
     * Copies segment i of {@code segmentLength} elements to index {@code offset} of {@code destinations[i]}, for each
     * i.
     */
    public abstract void scatterSegments(int segmentLength, HeapVector[] destinations, int offset);

    /** Adds factor · x. */
    public abstract void add(double factor, HeapVector x);

    /** Subtracts {@code mean}, and adds the square of each result to {@code squares}. */
    public abstract void centreAndAddSquares(HeapVector mean, HeapVector squares);

    public abstract void divide(HeapVector x);

    /** Replaces each element x by sqrt(factor · x + offset). */
    public abstract void applyAffineSqrt(double factor, double offset);

    /** With r = ReLU(sign · this − threshold), adds a · r to {@code first} and b · r to {@code second}. */
    public abstract void addRectified(
            double sign, double threshold, double a, HeapVector first, double b, HeapVector second);

    private static final class FloatVector extends HeapVector {
        private final float[] values;

        FloatVector(int length) {
            values = new float[length];
        }

        @Override
        public void readFrom(Buffer buffer, int offset) {
            ((FloatBuffer) buffer).get(offset, values);
        }

        @Override
        public void writeTo(Buffer buffer, int offset) {
            ((FloatBuffer) buffer).put(offset, values);
        }

        @Override
        public void fill(double value) {
            Arrays.fill(values, (float) value);
        }

        @Override
        public void scatterSegments(int length, HeapVector[] destinations, int offset) {
            for (int i = 0; i < destinations.length; i++) {
                System.arraycopy(values, i * length, ((FloatVector) destinations[i]).values, offset, length);
            }
        }

        @Override
        public void add(double factor, HeapVector x) {
            float[] terms = ((FloatVector) x).values;
            float a = (float) factor;
            for (int j = 0; j < values.length; j++) {
                values[j] += a * terms[j];
            }
        }

        @Override
        public void centreAndAddSquares(HeapVector mean, HeapVector squares) {
            float[] means = ((FloatVector) mean).values;
            float[] sums = ((FloatVector) squares).values;
            for (int j = 0; j < values.length; j++) {
                float centred = values[j] - means[j];
                values[j] = centred;
                sums[j] += centred * centred;
            }
        }

        @Override
        public void divide(HeapVector x) {
            float[] divisors = ((FloatVector) x).values;
            for (int j = 0; j < values.length; j++) {
                values[j] /= divisors[j];
            }
        }

        @Override
        public void applyAffineSqrt(double factor, double offset) {
            float a = (float) factor;
            float b = (float) offset;
            for (int j = 0; j < values.length; j++) {
                values[j] = (float) Math.sqrt(a * values[j] + b);
            }
        }

        @Override
        public void addRectified(
                double sign, double threshold, double a, HeapVector first, double b, HeapVector second) {
            float[] firstSums = ((FloatVector) first).values;
            float[] secondSums = ((FloatVector) second).values;
            float halfSign = (float) (sign / 2);
            float halfThreshold = (float) (threshold / 2);
            float firstWeight = (float) a;
            float secondWeight = (float) b;
            for (int j = 0; j < values.length; j++) {
                // Math.max is slower, because it handles NaN and −0.
                float half = halfSign * values[j] - halfThreshold;
                float rectified = half + Math.abs(half);
                firstSums[j] += firstWeight * rectified;
                secondSums[j] += secondWeight * rectified;
            }
        }
    }

    private static final class DoubleVector extends HeapVector {
        private final double[] values;

        DoubleVector(int length) {
            values = new double[length];
        }

        @Override
        public void readFrom(Buffer buffer, int offset) {
            ((DoubleBuffer) buffer).get(offset, values);
        }

        @Override
        public void writeTo(Buffer buffer, int offset) {
            ((DoubleBuffer) buffer).put(offset, values);
        }

        @Override
        public void fill(double value) {
            Arrays.fill(values, value);
        }

        @Override
        public void scatterSegments(int length, HeapVector[] destinations, int offset) {
            for (int i = 0; i < destinations.length; i++) {
                System.arraycopy(values, i * length, ((DoubleVector) destinations[i]).values, offset, length);
            }
        }

        @Override
        public void add(double factor, HeapVector x) {
            Vectors.add(factor, ((DoubleVector) x).values, values);
        }

        @Override
        public void centreAndAddSquares(HeapVector mean, HeapVector squares) {
            double[] means = ((DoubleVector) mean).values;
            double[] sums = ((DoubleVector) squares).values;
            for (int j = 0; j < values.length; j++) {
                double centred = values[j] - means[j];
                values[j] = centred;
                sums[j] += centred * centred;
            }
        }

        @Override
        public void divide(HeapVector x) {
            double[] divisors = ((DoubleVector) x).values;
            for (int j = 0; j < values.length; j++) {
                values[j] /= divisors[j];
            }
        }

        @Override
        public void applyAffineSqrt(double factor, double offset) {
            for (int j = 0; j < values.length; j++) {
                values[j] = Math.sqrt(factor * values[j] + offset);
            }
        }

        @Override
        public void addRectified(
                double sign, double threshold, double a, HeapVector first, double b, HeapVector second) {
            double[] firstSums = ((DoubleVector) first).values;
            double[] secondSums = ((DoubleVector) second).values;
            double halfSign = sign / 2;
            double halfThreshold = threshold / 2;
            for (int j = 0; j < values.length; j++) {
                double half = halfSign * values[j] - halfThreshold;
                double rectified = half + Math.abs(half);
                firstSums[j] += a * rectified;
                secondSums[j] += b * rectified;
            }
        }
    }
}
