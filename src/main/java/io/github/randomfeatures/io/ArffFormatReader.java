package io.github.randomfeatures.io;

import io.github.randomfeatures.io.ReadOptions.Format;

/** Reads an ARFF file as a table. {@link SeriesFormatReader} reads those that hold series. */
final class ArffFormatReader implements FormatReader {
    @Override
    public Format getFormat() {
        return Format.ARFF;
    }

    @Override
    public boolean canRead(InputPath input, ReadRequest request) {
        return ArffFile.hasSignature(input);
    }

    @Override
    public DataSource open(InputPath input, ReadRequest request) {
        ArffFile file = new ArffFile(input, request);
        return file.isRelational()
                ? SeriesData.open(file.createSeriesInput(), request)
                : TableData.open(file.createTable(), file.applyDeclarations());
    }

    @Override
    public boolean hasNamedColumns() {
        return true;
    }
}
