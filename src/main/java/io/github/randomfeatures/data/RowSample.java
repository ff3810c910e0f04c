package io.github.randomfeatures.data;

/**
 * Some rows of a data set in memory, in a stratified random order: one row of each class comes first, and any later
 * range has the classes in their proportions.
 *
 * @param sourceIndices the index of each row in the data set
 * @param classIndices the class of each row; all 0 for regression
 */
public record RowSample(RowBatch rows, int[] sourceIndices, int[] classIndices, RowMetadata metadata) {}
