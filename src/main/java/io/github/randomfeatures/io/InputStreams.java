package io.github.randomfeatures.io;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.internal.Checks;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.apache.commons.io.IOUtils;

/** Opens data files as bytes or text, and translates I/O errors into messages. */
final class InputStreams {
    /** A noncharacter that replaces undecodable bytes, so that the parser can report their line. */
    static final char UNDECODABLE = '\uffff';

    private static final int BUFFER_CHARACTERS = 1 << 16;
    private static final int MIN_HEAD_CHARACTERS = 1 << 17;
    private static final int MIN_HEAD_LINES = 16;

    private InputStreams() {}

    /** Opens {@code file}, and decompresses it if it is compressed. */
    static InputStream openBytes(Path file) throws IOException {
        return Compression.detect(file).open(file);
    }

    /** Opens the text after any byte order mark. {@code file} may be a directory of {@link PartFiles}. */
    static Reader openText(Path file, String name, ReadOptions options) {
        if (Files.isDirectory(file)) {
            return PartFiles.concatenate(PartFiles.listParts(file), part -> openText(part, part.toString(), options));
        }
        CharsetDecoder decoder = Charset.forName(options.encoding)
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(String.valueOf(UNDECODABLE));
        PushbackReader text = null;
        try {
            text = new PushbackReader(new InputStreamReader(openBytes(file), decoder));
            int first = text.read();
            if (first >= 0 && first != '\ufeff') {
                text.unread(first);
            }
            return text;
        } catch (IOException e) {
            IOUtils.closeQuietly(text, e::addSuppressed);
            throw translateException(name, e);
        }
    }

    /** A prefix of a text file for format detection. Unless {@code isComplete}, its last line may be incomplete. */
    record Head(String text, boolean isComplete) {}

    static Head readHead(Path file, String name, ReadOptions options) {
        try (Reader in = openText(file, name, options)) {
            StringBuilder text = new StringBuilder();
            char[] buffer = new char[BUFFER_CHARACTERS];
            int lines = 0;
            int read = 0;
            while ((text.length() < MIN_HEAD_CHARACTERS
                            || (lines < MIN_HEAD_LINES && text.length() < Limits.MAX_ROW_LENGTH))
                    && (read = in.read(buffer)) >= 0) {
                for (int i = 0; i < read; i++) {
                    lines += buffer[i] == '\n' || buffer[i] == '\r' ? 1 : 0;
                    if (buffer[i] == 0) {
                        throw Checks.createException(
                                "%s is not %s text; save a spreadsheet or an archive's table as CSV, or give the"
                                        + " file's --encoding, such as UTF-16",
                                name, options.encoding);
                    }
                }
                text.append(buffer, 0, read);
            }
            return new Head(text.toString(), read < 0);
        } catch (IOException e) {
            throw translateException(name, e);
        }
    }

    static InvalidInputException createEncodingException(String location, ReadOptions options) {
        return Checks.createException(
                "%s is not %s text; give the file's --encoding, such as windows-1252", location, options.encoding);
    }

    /** Returns the entries of {@code directory}, sorted by name, without hidden ones. */
    static List<Path> listEntries(Path directory) {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry -> !getFileName(entry).startsWith(".")
                            && !getFileName(entry).equals("__MACOSX"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw translateException(directory.toString(), e);
        }
    }

    static String getFileName(Path path) {
        return String.valueOf(path.getFileName());
    }

    static void close(Closeable input) {
        try {
            input.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static RuntimeException translateException(String name, IOException e) {
        Checks.throwIfInterrupted();
        if (e instanceof EOFException) {
            return Checks.addLocation(name, new InvalidInputException("the file is truncated", e));
        } else if (e instanceof ZipException) {
            return Checks.addLocation(
                    name, new InvalidInputException("the compressed content is corrupt: " + e.getMessage(), e));
        } else if (e instanceof AccessDeniedException) {
            return Checks.addLocation(name, new InvalidInputException("the file cannot be read: permission denied", e));
        }
        return new UncheckedIOException(name + " cannot be read", e);
    }

    static InvalidInputException createNoRowsException(String name) {
        return Checks.createException("%s has no rows", name);
    }

    static InvalidInputException createChangedException(String name) {
        return Checks.createException("%s changed while it was being read", name);
    }
}
