package io.github.randomfeatures.limits;

import io.github.randomfeatures.random.RandomStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parameterised functions that define a {@link HardClass}.
 *
 * @param <M> the parameters of one member
 */
interface FunctionFamily<M> {
    int inputCount();

    /**
     * Returns true for ±1 functions on the uniform hypercube, and false for real functions of a standard normal point.
     */
    boolean isBoolean();

    /** Returns every member if there are at most {@code maxCount}, and otherwise {@code maxCount} random members. */
    List<M> listMembers(int maxCount, RandomStream random);

    /** Returns the member that labels the data of {@link HardClass#sample}. */
    default M selectTargetMember(RandomStream random) {
        return listMembers(1, random).get(0);
    }

    double evaluateMember(M member, double[] point);

    /**
     * Returns E[first(x) · second(x)] over the whole domain, or the value of a kernel that is smaller in the positive
     * semidefinite order.
     */
    double computeInnerProduct(M first, M second);

    /** Returns the number of members, which may be infinite. */
    double countMembers();

    /** Returns a lower bound for the whole class at a squared loss of {@code epsilon}, or null if none is known. */
    default LowerBound.@Nullable Route computeClosedFormBound(double epsilon) {
        return null;
    }
}
