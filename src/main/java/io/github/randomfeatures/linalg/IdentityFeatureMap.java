package io.github.randomfeatures.linalg;

/** Copies its input. */
record IdentityFeatureMap(int columnCount) implements FeatureMap {
    @Override
    public int getInputCount() {
        return columnCount;
    }

    @Override
    public int getOutputCount() {
        return columnCount;
    }

    @Override
    public void forward(Matrix inputs, Matrix outputs) {
        outputs.assign(inputs);
    }

    @Override
    public ColumnFunction getColumnFunction() {
        return (columnIndex, value) -> value;
    }

    @Override
    public void backward(Matrix inputs, Matrix outputGradient, Matrix inputGradient) {
        inputGradient.assign(outputGradient);
    }
}
