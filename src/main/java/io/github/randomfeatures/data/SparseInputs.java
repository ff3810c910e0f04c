package io.github.randomfeatures.data;

import io.github.randomfeatures.linalg.FeatureMap;
import io.github.randomfeatures.linalg.Matrix;
import io.github.randomfeatures.linalg.Moments;
import io.github.randomfeatures.linalg.Precision;
import io.github.randomfeatures.linalg.SparseRows;

/** Inputs that are stored by their entries. Whoever builds the entries has checked that they are finite. */
public record SparseInputs(SparseRows rows) implements InputBlock {
    @Override
    public int getRowCount() {
        return rows.getRowCount();
    }

    @Override
    public int getColumnCount() {
        return rows.getColumnCount();
    }

    @Override
    public long[] getShape() {
        return new long[] {getRowCount(), getColumnCount()};
    }

    @Override
    public Precision getPrecision() {
        return Precision.DOUBLE;
    }

    @Override
    public SparseInputs sliceRows(int startIndex, int endIndex) {
        return new SparseInputs(rows.sliceRows(startIndex, endIndex));
    }

    @Override
    public SparseInputs selectRows(int[] rowIndices) {
        return new SparseInputs(rows.selectRows(rowIndices));
    }

    @Override
    public SparseRows getSparseRows() {
        return rows;
    }

    @Override
    public void readRow(int rowIndex, double[] values) {
        rows.readRow(rowIndex, values);
    }

    @Override
    public void copyTo(Matrix destination) {
        rows.writeTo(destination);
    }

    @Override
    public void computeFeatures(FeatureMap map, Matrix features) {
        map.forward(rows, features);
    }

    @Override
    public void addTo(Moments moments) {
        moments.add(rows);
    }

    @Override
    public void requireFinite(String name) {}

    @Override
    public void close() {}
}
