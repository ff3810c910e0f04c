package io.github.randomfeatures.examples;

import io.github.randomfeatures.limits.HardClass;
import io.github.randomfeatures.limits.Limits;
import io.github.randomfeatures.limits.LimitsResult;

/** Shows that parities need exponentially many fixed features: each additional bit doubles the required count. */
public final class WhereRandomFeaturesFail {
    private WhereRandomFeaturesFail() {}

    public static void main(String[] args) {
        for (int bits = 4; bits <= 8; bits += 2) {
            LimitsResult result =
                    Limits.of(HardClass.parities(bits)).epsilon(0.1).run();
            System.out.println(result.headline());
            System.out.println("  " + result.measurement());
        }
    }
}
