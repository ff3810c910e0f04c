package io.github.randomfeatures.data;

import java.io.Serializable;

/** The closed interval from {@code min} to {@code max}. */
public record Interval(double min, double max) implements Serializable {
    public boolean contains(double value) {
        return value >= min && value <= max;
    }

    public double clip(double value) {
        return Math.max(min, Math.min(max, value));
    }
}
