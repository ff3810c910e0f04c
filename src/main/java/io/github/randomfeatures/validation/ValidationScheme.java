package io.github.randomfeatures.validation;

/**
 * How rows were split for validation.
 *
 * @param scheme {@code random}, {@code duplicates}, {@code group}, {@code time} or {@code group-time}
 * @param reason why that scheme was chosen, as a clause
 */
public record ValidationScheme(String scheme, String reason) {
    @Override
    public String toString() {
        return scheme + ", because " + reason;
    }
}
