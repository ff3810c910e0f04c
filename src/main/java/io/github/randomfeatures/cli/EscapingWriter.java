package io.github.randomfeatures.cli;

import io.github.randomfeatures.internal.Formats;
import java.io.IOException;
import java.io.Writer;

/** Escapes control characters, so that labels, column names and file names cannot send commands to a terminal. */
final class EscapingWriter extends Writer {
    private final Writer destination;

    EscapingWriter(Writer destination) {
        this.destination = destination;
    }

    @Override
    public void write(char[] buffer, int offset, int length) throws IOException {
        write(new String(buffer, offset, length));
    }

    @Override
    public void write(String text, int offset, int length) throws IOException {
        destination.write(Formats.escapeControlCharacters(text.substring(offset, offset + length)));
    }

    @Override
    public void flush() throws IOException {
        destination.flush();
    }

    @Override
    public void close() throws IOException {
        destination.close();
    }
}
