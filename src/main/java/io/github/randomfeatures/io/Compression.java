package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.text.CellParser;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.tukaani.xz.XZInputStream;

/** The compression of a data file, which its signature identifies. */
enum Compression {
    GZIP("\\x1f\\x8b", 1032),
    BZIP2("BZh[1-9](1AY&SY|\\x17rE8P\\x90)", Double.POSITIVE_INFINITY),
    XZ("\\xfd7zXZ\\x00", Double.POSITIVE_INFINITY),
    /** An archive with one data file. */
    ZIP("PK(\\x03\\x04|\\x05\\x06)", 1032),
    NONE("", 1);

    /** A regular expression for the suffixes of compressed files. */
    static final String SUFFIX_PATTERN = "\\.(?:gz|bz2|xz|zip)";

    private static final int SIGNATURE_BYTES = 10;
    private static final int BUFFER_BYTES = 1 << 16;
    /** Four times what the highest preset of xz needs. */
    private static final int MAX_XZ_MEMORY_KIB = 256 << 10;

    private static final Pattern UNSUPPORTED_SIGNATURE =
            Pattern.compile("\\x28\\xb5\\x2f\\xfd|\\x04\\x22\\x4d\\x18|7z\\xbc\\xaf|Rar!\\x1a\\x07|\\x1f\\x9d");
    private static final Pattern METADATA_ENTRY =
            Pattern.compile("(?is)(.*/)?(__MACOSX/.*|\\.[^/]*|(readme|licen[cs]e)(\\.\\w+)?|thumbs\\.db)");

    private final Pattern signature;
    private final double maxRatio;

    Compression(String signature, double maxRatio) {
        this.signature = Pattern.compile(signature);
        this.maxRatio = maxRatio;
    }

    static Compression detect(Path file) throws IOException {
        String prefix;
        try (InputStream input = Files.newInputStream(file)) {
            prefix = new String(input.readNBytes(SIGNATURE_BYTES), StandardCharsets.ISO_8859_1);
        }
        Checks.require(
                !UNSUPPORTED_SIGNATURE.matcher(prefix).lookingAt(),
                "%s is compressed in an unsupported format; decompress it, or use gzip, bzip2, xz or zip",
                file);
        return Stream.of(values())
                .filter(compression -> compression.signature.matcher(prefix).lookingAt())
                .findFirst()
                .orElseThrow();
    }

    /** Returns an upper bound on the decompressed size divided by the file size. */
    double getMaxRatio() {
        return maxRatio;
    }

    /** Returns the buffered, decompressed content. Corrupt content causes a ZipException or an EOFException. */
    InputStream open(Path file) throws IOException {
        if (this == ZIP) {
            return new BufferedInputStream(openZipEntry(file), BUFFER_BYTES);
        }
        InputStream raw = new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES);
        try {
            return switch (this) {
                case GZIP -> new GZIPInputStream(raw, BUFFER_BYTES);
                case BZIP2 -> translateErrors(OptionalLibrary.COMMONS_COMPRESS.call(file, () -> Bzip2.open(raw)));
                case XZ -> translateErrors(OptionalLibrary.XZ.call(file, () -> Xz.open(raw)));
                default -> raw;
            };
        } catch (IOException e) {
            raw.close();
            throw toZipException(e);
        } catch (RuntimeException e) {
            raw.close();
            throw e;
        }
    }

    private static InputStream translateErrors(InputStream decompressed) {
        return new ProxyInputStream(new BufferedInputStream(decompressed, BUFFER_BYTES)) {
            @Override
            protected void handleIOException(IOException e) throws IOException {
                throw toZipException(e);
            }
        };
    }

    private static IOException toZipException(IOException e) {
        return e instanceof EOFException ? e : (IOException) new ZipException(e.getMessage()).initCause(e);
    }

    private static InputStream openZipEntry(Path file) throws IOException {
        // Names without the UTF-8 flag may be in any code page, and every byte sequence is valid ISO 8859-1.
        ZipFile archive = new ZipFile(file.toFile(), StandardCharsets.ISO_8859_1);
        try {
            ZipEntry entry = findDataEntry(archive, file);
            CRC32 checksum = new CRC32();
            return new ProxyInputStream(new CheckedInputStream(archive.getInputStream(entry), checksum)) {
                @Override
                protected void afterRead(int byteCount) throws IOException {
                    // ZipFile does not verify checksums.
                    if (byteCount < 0 && checksum.getValue() != entry.getCrc()) {
                        throw new ZipException("the CRC-32 of " + entry.getName() + " does not match");
                    }
                }

                @Override
                public void close() throws IOException {
                    archive.close();
                }
            };
        } catch (IOException | RuntimeException e) {
            archive.close();
            throw e;
        }
    }

    private static ZipEntry findDataEntry(ZipFile archive, Path file) {
        Checks.require(
                archive.getEntry("[Content_Types].xml") == null && archive.getEntry("mimetype") == null,
                "%s is a spreadsheet or another office document; save its table as CSV",
                file);
        List<String> entryNames = archive.stream()
                .map(ZipEntry::getName)
                .filter(name ->
                        !name.endsWith("/") && !METADATA_ENTRY.matcher(name).matches())
                .toList();
        Checks.require(!entryNames.isEmpty(), "%s is a zip archive without a data file", file);
        Checks.require(
                entryNames.size() == 1,
                "%s is a zip archive of %,d files (%s); extract it, and specify a file or the directory",
                file,
                entryNames.size(),
                CellParser.quoteAll(entryNames));
        return archive.getEntry(entryNames.get(0));
    }

    /** A separate class, so that the JVM loads the optional library only on use. */
    private static final class Bzip2 {
        static InputStream open(InputStream raw) throws IOException {
            return new BZip2CompressorInputStream(raw, /* decompressConcatenated= */ true);
        }
    }

    private static final class Xz {
        static InputStream open(InputStream raw) throws IOException {
            return new XZInputStream(raw, MAX_XZ_MEMORY_KIB);
        }
    }
}
