package io.github.randomfeatures.examples;

import io.github.randomfeatures.compare.ArmResult;
import io.github.randomfeatures.compare.Comparison;
import io.github.randomfeatures.compare.ComparisonResult;
import io.github.randomfeatures.limits.HardClass;
import org.nd4j.linalg.dataset.DataSet;

/** Compares random with learned features on a parity of 3 out of 24 bits, which favours learned features. */
public final class RandomOrLearned {
    private RandomOrLearned() {}

    public static void main(String[] args) {
        DataSet parity = HardClass.sparseParities(/* bits= */ 24, /* size= */ 3).sample(3_000, /* seed= */ 1);

        // One width, one seed and few steps keep this short. The defaults are more thorough.
        ComparisonResult result =
                Comparison.on(parity).widths(48).seeds(1).steps(300).run();

        for (ArmResult arm : result.arms()) {
            System.out.printf("%-22s %.3f%n", arm.name(), arm.score().value());
        }
        System.out.println(result.verdict().headline());
        System.out.println(result.verdict().advice());
    }
}
