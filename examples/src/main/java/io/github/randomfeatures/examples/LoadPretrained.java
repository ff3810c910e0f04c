package io.github.randomfeatures.examples;

import io.github.randomfeatures.train.Predictor;
import io.github.randomfeatures.zoo.Pretrained;
import java.io.IOException;
import java.util.Arrays;

/** Loads a pretrained MNIST model from the jar, and classifies a digit. */
public final class LoadPretrained {
    private LoadPretrained() {}

    public static void main(String[] args) throws IOException {
        Predictor predictor = Predictor.of(Pretrained.MNIST_CONV.load());

        // The model takes 28 x 28 pixels, row by row, from 0 for the background to 1 for the stroke.
        double[] pixels = new double[28 * 28];
        for (int step = 0; step < 16; step++) {
            drawDot(pixels, 6, 5 + step);
            drawDot(pixels, 6 + step, 20 - step / 2);
        }
        for (int row = 4; row < 24; row += 2) {
            for (int column = 0; column < 28; column++) {
                System.out.print(pixels[28 * row + column] > 0 ? '#' : '.');
            }
            System.out.println();
        }
        System.out.println("Predicted digit: " + predictor.predict(pixels).label());
    }

    private static void drawDot(double[] pixels, int row, int column) {
        Arrays.fill(pixels, 28 * row + column, 28 * row + column + 2, 1);
        Arrays.fill(pixels, 28 * (row + 1) + column, 28 * (row + 1) + column + 2, 1);
    }
}
