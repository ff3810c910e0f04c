package io.github.randomfeatures.examples;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.theory.LeastWidths;
import io.github.randomfeatures.theory.WidthSearch;
import org.nd4j.linalg.dataset.DataSet;

/** Finds how many random neurons it takes to separate points whose labels are random. */
public final class MemoriseRandomLabels {
    private MemoriseRandomLabels() {}

    public static void main(String[] args) {
        for (int rowCount : new int[] {50, 100, 200}) {
            DataSet noise = Synthetic.randomLabels(/* dimension= */ 10).sample(rowCount, /* seed= */ 1);
            LeastWidths.Width width =
                    WidthSearch.oneLayer(/* maxBias= */ 1).run(noise).forFailureRate(0.1);
            System.out.printf(
                    "For 90%% of seeds, %d rows need a width of %d (95%% interval: %d to %d)%n",
                    rowCount, width.estimate(), width.lower(), width.upper());
        }
    }
}
