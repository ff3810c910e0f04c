package io.github.randomfeatures.io;

import io.github.randomfeatures.io.ReadOptions.Format;

/** Reads text whose lines are a label followed by {@code index:value} pairs. */
final class LibsvmFormatReader implements FormatReader {
    @Override
    public Format getFormat() {
        return Format.LIBSVM;
    }

    @Override
    public boolean canRead(InputPath input, ReadRequest request) {
        return !input.isDirectory() && LibsvmParser.isLibsvm(input.readHead().text(), request);
    }

    @Override
    public DataSource open(InputPath input, ReadRequest request) {
        // Rejects binary content, also when the format was specified and canRead was not called.
        input.readHead();
        return LibsvmData.open(input.getPath(), input.getName(), request);
    }
}
