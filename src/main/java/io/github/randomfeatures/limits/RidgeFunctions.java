package io.github.randomfeatures.limits;

import io.github.randomfeatures.linalg.Vectors;
import io.github.randomfeatures.random.RandomStream;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.math3.special.Erf;

/**
 * The functions g(⟨u, x⟩) of a standard normal x, where u is a unit vector and the profile g is a sum of ReLUs
 * (Appendix E).
 *
 * <p>If two profiles have Hermite coefficients aₖ and bₖ, the inner product is Σ aₖ bₖ ⟨u, v⟩ᵏ. Every term is a
 * positive semidefinite kernel, so lower bounds remain valid when the series is truncated.
 */
record RidgeFunctions(
        int inputCount, Function<RandomStream, Profile> profileSampler, DoubleFunction<Series> seriesByEpsilon)
        implements FunctionFamily<RidgeFunctions.Member> {
    private static final int TERM_COUNT = 400;
    private static final int MAX_TERM_COUNT = 131_072;

    record Profile(DoubleUnaryOperator function, double[] hermite) {}

    record Member(double[] direction, Profile profile) {}

    /** The truncated Hermite series of the profile that the closed-form bound uses, and its untruncated squared norm. */
    record Series(double[] hermite, double squaredNorm) {}

    static RidgeFunctions createReluNeurons(int inputCount) {
        return new RidgeFunctions(
                inputCount,
                random -> {
                    double shift = random.nextDouble(-1, 1);
                    double[] hermite = new double[TERM_COUNT];
                    addReluCoefficients(inputCount, shift, hermite);
                    return new Profile(z -> inputCount * Math.max(0, z + shift), hermite);
                },
                epsilon -> computeReluSeries(inputCount, epsilon));
    }

    /** Returns the series of the neuron without a bias, which has the largest coefficients of high degree. */
    private static Series computeReluSeries(int inputCount, double epsilon) {
        double squaredNorm = inputCount * inputCount / 2.0;
        // Truncation after K terms omits a loss of about 0.042 squaredNorm / K^1.5, here set to epsilon / 1,000.
        double termCount = TERM_COUNT + Math.pow(42 * squaredNorm / Math.abs(epsilon), 2.0 / 3);
        double[] hermite = new double[(int) Math.min(MAX_TERM_COUNT, termCount)];
        addReluCoefficients(inputCount, 0, hermite);
        return new Series(hermite, squaredNorm);
    }

    static RidgeFunctions createZigzags(int inputCount) {
        int a = 6 * inputCount * inputCount + 1;
        // The third harmonic, of frequency 3πn/2, lies near degree 22 n².
        double[] hermite = new double[TERM_COUNT + 30 * inputCount * inputCount];
        // The normal density underflows beyond 40 standard deviations, so the wave is truncated there.
        int supportRadius = Math.min(a, 40 * inputCount + 1);
        hermite[0] = evaluateZigzag(a, -supportRadius);
        int slope = evaluateZigzag(a, 1 - supportRadius) > hermite[0] ? 1 : -1;
        for (int i = 0; i <= supportRadius; i++) {
            double slopeChange = (i == 0 || i == supportRadius ? 1 : 2) * (i % 2 == 0 ? slope : -slope);
            addReluCoefficients(slopeChange * inputCount, (supportRadius - 2.0 * i) / inputCount, hermite);
        }
        double scale = 1 / Vectors.norm(hermite);
        Profile profile = new Profile(z -> scale * evaluateZigzag(a, inputCount * z), Vectors.scale(scale, hermite));
        // The first two terms of the Fourier series of ψ² give its mean with an error below 1e-9.
        double squaredNorm = 1.0 / 3 - 4 / (Math.PI * Math.PI) * Math.exp(-Math.pow(Math.PI * inputCount, 2) / 2);
        Series series = new Series(profile.hermite(), scale * scale * squaredNorm);
        return new RidgeFunctions(inputCount, random -> profile, epsilon -> series);
    }

    /** Returns ψ_a(z) for an odd {@code a}: −1 for z ≤ −a, 1 for z ≥ a, and a triangle wave of slope ±1 in between. */
    static double evaluateZigzag(int a, double z) {
        double phase = (Math.max(-a, Math.min(a, z)) + a) % 4;
        return 1 - Math.abs(phase - 2);
    }

    @Override
    public boolean isBoolean() {
        return false;
    }

    @Override
    public List<Member> listMembers(int maxCount, RandomStream random) {
        return Stream.generate(() -> {
                    double[] direction = random.fillGaussian(new double[inputCount]);
                    return new Member(
                            Vectors.scale(1 / Vectors.norm(direction), direction), profileSampler.apply(random));
                })
                .limit(maxCount)
                .toList();
    }

    @Override
    public double evaluateMember(Member member, double[] point) {
        return member.profile().function().applyAsDouble(Vectors.dot(member.direction(), point));
    }

    @Override
    public double computeInnerProduct(Member a, Member b) {
        double cosine = Vectors.dot(a.direction(), b.direction());
        double[] first = a.profile().hermite();
        double[] second = b.profile().hermite();
        double sum = 0;
        double power = 1;
        for (int k = 0; k < first.length && Math.abs(power) > 1e-20; k++) {
            sum += first[k] * second[k] * power;
            power *= cosine;
        }
        return sum;
    }

    @Override
    public double countMembers() {
        return Double.POSITIVE_INFINITY;
    }

    @Override
    public LowerBound.Route computeClosedFormBound(double epsilon) {
        Series series = seriesByEpsilon.apply(epsilon);
        double omittedLoss = (series.squaredNorm() - Vectors.dot(series.hermite(), series.hermite())) / 2;
        return new LowerBound.Route(
                "eigenvalues over all weight directions (Theorem 21)",
                SphericalSpectrum.computeLowerBound(inputCount, series.hermite(), epsilon),
                omittedLoss > epsilon / 10);
    }

    /** Adds to {@code hermite} the coefficients of weight · [z + shift]₊ in the orthonormal Hermite basis. */
    private static void addReluCoefficients(double weight, double shift, double[] hermite) {
        double activeProbability = Erf.erfc(-shift / Math.sqrt(2)) / 2;
        double density = Math.exp(-shift * shift / 2) / Math.sqrt(2 * Math.PI);
        hermite[0] += weight * (shift * activeProbability + density);
        hermite[1] += weight * activeProbability;
        // The second derivative is a point mass at −shift, so coefficient k + 2 follows from polynomial k there.
        double previous = 0;
        double current = density;
        for (int k = 0; k + 2 < hermite.length; k++) {
            hermite[k + 2] += weight * current / Math.sqrt((k + 1.0) * (k + 2));
            double next = (-shift * current - Math.sqrt(k) * previous) / Math.sqrt(k + 1.0);
            previous = current;
            current = next;
        }
    }
}
