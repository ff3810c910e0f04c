package io.github.randomfeatures.linalg;

import java.util.Arrays;

/** Arithmetic on heap vectors of equal length, in double precision. */
public final class Vectors {
    private Vectors() {}

    public static double[] createFilled(int length, double value) {
        double[] values = new double[length];
        Arrays.fill(values, value);
        return values;
    }

    public static double dot(double[] a, double[] b) {
        return dot(a, b, a.length);
    }

    /** Returns the inner product of the first {@code length} elements. */
    public static double dot(double[] a, double[] b, int length) {
        return dot(a, b, 0, length);
    }

    /** Returns the inner product of elements {@code startIndex} (inclusive) to {@code endIndex} (exclusive). */
    public static double dot(double[] a, double[] b, int startIndex, int endIndex) {
        // The JIT compiler cannot reorder a floating-point sum, so four accumulators provide instruction-level
        // parallelism.
        double s0 = 0;
        double s1 = 0;
        double s2 = 0;
        double s3 = 0;
        int i = startIndex;
        for (; i < endIndex - 3; i += 4) {
            s0 += a[i] * b[i];
            s1 += a[i + 1] * b[i + 1];
            s2 += a[i + 2] * b[i + 2];
            s3 += a[i + 3] * b[i + 3];
        }
        for (; i < endIndex; i++) {
            s0 += a[i] * b[i];
        }
        return (s0 + s1) + (s2 + s3);
    }

    /** Returns the uncompensated sum, which is several times faster than {@code DoubleStream.sum}. */
    public static double sum(double[] values) {
        double sum = 0;
        for (double value : values) {
            sum += value;
        }
        return sum;
    }

    public static double norm(double[] a) {
        return Math.sqrt(dot(a, a));
    }

    public static double distance(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += (a[i] - b[i]) * (a[i] - b[i]);
        }
        return Math.sqrt(sum);
    }

    /** Returns the index of the first maximum of {@code values}. */
    public static int argmax(double[] values) {
        int maxIndex = 0;
        for (int i = 1; i < values.length; i++) {
            maxIndex = values[i] > values[maxIndex] ? i : maxIndex;
        }
        return maxIndex;
    }

    /** Adds {@code factor} times a to b. */
    public static void add(double factor, double[] a, double[] b) {
        for (int i = 0; i < a.length; i++) {
            b[i] += factor * a[i];
        }
    }

    /** Returns factor · a in a new array. */
    public static double[] scale(double factor, double[] a) {
        double[] result = new double[a.length];
        add(factor, a, result);
        return result;
    }
}
