package io.github.randomfeatures.limits;

import io.github.randomfeatures.random.RandomStream;
import java.util.Arrays;

/** Enumerates and samples the vertices of {1, −1}ⁿ. */
final class BooleanHypercube {
    private BooleanHypercube() {}

    /** Returns the first {@code vertexCount} vertices. Coordinate j of vertex i is −1 if bit j of i is set. */
    static double[][] enumerateVertices(int bitCount, int vertexCount) {
        double[][] vertices = new double[vertexCount][bitCount];
        for (int i = 0; i < vertexCount; i++) {
            for (int j = 0; j < bitCount; j++) {
                vertices[i][j] = 1 - 2 * ((i >> j) & 1);
            }
        }
        return vertices;
    }

    static double[] sampleVertex(int bitCount, RandomStream random) {
        double[] vertex = new double[bitCount];
        Arrays.setAll(vertex, j -> 1 - 2 * random.nextInt(2));
        return vertex;
    }
}
