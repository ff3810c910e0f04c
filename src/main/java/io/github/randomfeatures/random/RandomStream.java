package io.github.randomfeatures.random;

import java.util.Arrays;

/**
 * Random numbers that depend on a seed alone, to the last bit, on every JVM and processor.
 *
 * <p>Saved models hold seeds instead of weights, so this sequence is part of the model format and must never change.
 * Bits come from SplitMix64 (Steele, Lea and Flood, 2014), normal numbers from a 256-strip ziggurat (Marsaglia and
 * Tsang, 2000) on {@link StrictMath}. A stream is for one thread; give each task its own with {@link #of(long, long)}.
 */
public final class RandomStream {
    private static final long GOLDEN_GAMMA = 0x9e3779b97f4a7c15L;
    private static final int STRIP_COUNT = 256;
    private static final double TAIL_START = 3.654152885361009;
    private static final double STRIP_AREA = 4.928673233974655e-3;
    /** Strip i spans 0 to EDGE[i], between the heights HEIGHT[i] and HEIGHT[i + 1]. Strip 0 includes the tail. */
    private static final double[] STRIP_EDGES = new double[STRIP_COUNT + 1];

    private static final double[] STRIP_HEIGHTS = new double[STRIP_COUNT + 1];

    static {
        STRIP_EDGES[0] = STRIP_AREA / computeDensity(TAIL_START);
        STRIP_EDGES[1] = TAIL_START;
        for (int i = 2; i < STRIP_COUNT; i++) {
            STRIP_EDGES[i] = StrictMath.sqrt(
                    -2 * StrictMath.log(STRIP_AREA / STRIP_EDGES[i - 1] + computeDensity(STRIP_EDGES[i - 1])));
        }
        for (int i = 1; i <= STRIP_COUNT; i++) {
            STRIP_HEIGHTS[i] = computeDensity(STRIP_EDGES[i]);
        }
    }

    private long state;

    private RandomStream(long state) {
        this.state = state;
    }

    public static RandomStream of(long seed) {
        return new RandomStream(seed);
    }

    /** The stream numbered {@code index} of a family of independent ones. */
    public static RandomStream of(long seed, long index) {
        return new RandomStream(deriveSeed(seed, index));
    }

    /** A seed for part {@code index} of a job. Two indices never give the same one. */
    public static long deriveSeed(long seed, long index) {
        return mixBits(mixBits(seed + GOLDEN_GAMMA) + index * GOLDEN_GAMMA);
    }

    public long nextLong() {
        state += GOLDEN_GAMMA;
        return mixBits(state);
    }

    /** Uniform on [0, 1). */
    public double nextDouble() {
        return (nextLong() >>> 11) * 0x1p-53;
    }

    /** Uniform on [low, high). */
    public double nextDouble(double low, double high) {
        return low + (high - low) * nextDouble();
    }

    /** Uniform on 0 to {@code bound - 1}, with a bias below 2⁻³². */
    public int nextInt(int bound) {
        return (int) Math.multiplyHigh(nextLong() >>> 1, 2L * bound);
    }

    /** Standard normal. */
    public double nextGaussian() {
        while (true) {
            long bits = nextLong();
            int strip = (int) bits & (STRIP_COUNT - 1);
            double x = (bits >> 11) * 0x1p-52 * STRIP_EDGES[strip];
            if (Math.abs(x) < STRIP_EDGES[strip + 1]) {
                return x;
            }
            if (strip == 0) {
                return Math.copySign(nextGaussianTail(), x);
            }
            if (nextDouble(STRIP_HEIGHTS[strip], STRIP_HEIGHTS[strip + 1]) < computeDensity(x)) {
                return x;
            }
        }
    }

    /** Fills the array with standard normal numbers, and returns it. */
    public double[] fillGaussian(double[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] = nextGaussian();
        }
        return values;
    }

    /** The numbers 0 to {@code size - 1} in random order. */
    public int[] nextPermutation(int size) {
        int[] order = new int[size];
        for (int i = 0; i < size; i++) {
            int j = nextInt(i + 1);
            order[i] = order[j];
            order[j] = i;
        }
        return order;
    }

    /**
     * The indices of {@code classes} in random order. One of each class leads, and after those any range has the classes
     * in their proportions.
     */
    public int[] nextStratifiedPermutation(int[] classes) {
        int[] classSizes = new int[Arrays.stream(classes).max().orElse(0) + 1];
        Arrays.stream(classes).forEach(k -> classSizes[k]++);
        int[] visitedCounts = new int[classSizes.length];
        long[] sortKeys = new long[classes.length];
        for (int row : nextPermutation(sortKeys.length)) {
            int k = classes[row];
            double position = visitedCounts[k] == 0 ? -1 : (visitedCounts[k] - 1 + nextDouble()) / (classSizes[k] - 1);
            sortKeys[row] = ((long) (position * Integer.MAX_VALUE) << Integer.SIZE) | row;
            visitedCounts[k]++;
        }
        Arrays.sort(sortKeys);
        return Arrays.stream(sortKeys).mapToInt(key -> (int) key).toArray();
    }

    private double nextGaussianTail() {
        while (true) {
            double x = -StrictMath.log(1 - nextDouble()) / TAIL_START;
            if (-2 * StrictMath.log(1 - nextDouble()) > x * x) {
                return TAIL_START + x;
            }
        }
    }

    private static double computeDensity(double x) {
        return StrictMath.exp(-x * x / 2);
    }

    private static long mixBits(long z) {
        z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }
}
