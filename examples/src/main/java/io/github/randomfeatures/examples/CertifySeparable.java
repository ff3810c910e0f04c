package io.github.randomfeatures.examples;

import io.github.randomfeatures.data.Synthetic;
import io.github.randomfeatures.geometry.HardMargin;
import io.github.randomfeatures.geometry.Separability;
import io.github.randomfeatures.theory.CertifiedAccuracy;
import io.github.randomfeatures.train.Readout;
import io.github.randomfeatures.zoo.RandomReluNet;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.dataset.DataSet;

/** Proves that two classes overlap in the input space, and that a random layer makes them separable. */
public final class CertifySeparable {
    private CertifySeparable() {}

    public static void main(String[] args) {
        DataSet spirals = Synthetic.named("spirals").train(1);
        certifySeparability("In the input space", spirals);

        MultiLayerNetwork net = RandomReluNet.builder().widths(512).build().fit(spirals);
        certifySeparability("After the random layer", Readout.features(net, spirals));

        CertifiedAccuracy certified = CertifiedAccuracy.of(net, spirals);
        System.out.printf("Half of the points can move by %.3f and keep their class%n", certified.radiusAt(0.5));
    }

    private static void certifySeparability(String stage, DataSet data) {
        Separability verdict = HardMargin.defaults().solve(data);
        // The certificate is verified by code that is independent of the solver.
        String proof = verdict.holdsFor(data) ? "holds" : "fails";
        System.out.printf("%s: %s, and the proof %s%n", stage, verdict.verdict(), proof);
        if (verdict instanceof Separability.Separable separable) {
            System.out.printf("The margin is about %.6f%n", separable.marginLower());
        }
    }
}
