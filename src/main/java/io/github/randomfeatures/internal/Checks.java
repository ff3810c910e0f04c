package io.github.randomfeatures.internal;

import io.github.randomfeatures.InvalidInputException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Argument checks. Comparisons are written so that NaN fails them. */
public final class Checks {
    private Checks() {}

    public static void require(boolean condition, String format, @Nullable Object... arguments) {
        if (!condition) {
            throw createException(format, arguments);
        }
    }

    /** The arguments may be untrusted text: control characters in the message are escaped. */
    public static InvalidInputException createException(String format, @Nullable Object... arguments) {
        return new InvalidInputException(Formats.escapeControlCharacters(Formats.format(format, arguments)));
    }

    /** Returns an exception whose message is that of {@code e}, prefixed with {@code location}. */
    public static InvalidInputException addLocation(String location, InvalidInputException e) {
        return new InvalidInputException(Formats.escapeControlCharacters(location + ": " + e.getMessage()), e);
    }

    public static int requirePositive(String name, int value) {
        require(value > 0, "%s must be at least 1, but is %d", name, value);
        return value;
    }

    public static double requirePositive(String name, double value) {
        require(value > 0 && Double.isFinite(value), "%s must be positive and finite, but is %s", name, value);
        return value;
    }

    public static double requireNonNegative(String name, double value) {
        require(value >= 0 && Double.isFinite(value), "%s must be finite and not negative, but is %s", name, value);
        return value;
    }

    /** Requires {@code value} to be strictly between 0 and 1. */
    public static double requireFraction(String name, double value) {
        require(value > 0 && value < 1, "%s must lie between 0 and 1, but is %s", name, value);
        return value;
    }

    /** Long loops call this, so that {@link Thread#interrupt()} cancels them. The flag stays set. */
    public static void throwIfInterrupted() {
        if (Thread.currentThread().isInterrupted()) {
            throw new CancellationException("interrupted");
        }
    }
}
