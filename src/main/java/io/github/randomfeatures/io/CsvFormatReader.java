package io.github.randomfeatures.io;

import io.github.randomfeatures.io.ReadOptions.Format;

/** Reads delimited text as a table. */
final class CsvFormatReader implements FormatReader {
    @Override
    public Format getFormat() {
        return Format.CSV;
    }

    @Override
    public boolean canRead(InputPath input, ReadRequest request) {
        return !input.isDirectory();
    }

    @Override
    public DataSource open(InputPath input, ReadRequest request) {
        return TableData.open(openTable(input, request), request);
    }

    @Override
    public boolean hasNamedColumns() {
        return true;
    }

    static Table openTable(InputPath input, ReadRequest request) {
        return CsvTable.create(input.getPath(), input.getName(), input.readHead(), request);
    }
}
