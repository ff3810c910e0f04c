package io.github.randomfeatures.train;

import io.github.randomfeatures.internal.Checks;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.commons.io.IOUtils;

/** A model zip, held compressed. Its entries are measured and verified before any of them is decompressed to memory. */
final class ModelArchive {
    private static final int MAX_BYTES = 1 << 30;

    private final byte[] compressed;
    private final Map<String, Integer> sizesByName = new HashMap<>();

    /** Reads {@code input} to its end and closes it. */
    ModelArchive(InputStream input) throws IOException {
        try (input) {
            byte[] signature = input.readNBytes(2);
            boolean isZip = signature.length == 2 && signature[0] == 'P' && signature[1] == 'K';
            compressed = isZip
                    ? new SequenceInputStream(new ByteArrayInputStream(signature), input).readNBytes(MAX_BYTES + 1)
                    : signature;
        }
        long totalBytes = 0;
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(compressed))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                // Reading an entry to its end verifies its CRC-32.
                long size = IOUtils.copyLarge(zip, OutputStream.nullOutputStream(), 0, MAX_BYTES + 1 - totalBytes);
                totalBytes += size;
                Checks.require(totalBytes <= MAX_BYTES, "it decompresses to more than 1 GiB, the limit for a model");
                Checks.require(
                        sizesByName.put(entry.getName(), (int) size) == null,
                        "the model is corrupt: it has two entries named %s",
                        entry.getName());
            }
        }
    }

    int getCompressedSize() {
        return compressed.length;
    }

    boolean containsEntry(String name) {
        return sizesByName.containsKey(name);
    }

    /** Decompresses an entry, which must exist and have at most {@code maxBytes}. */
    byte[] readEntry(String name, long maxBytes) throws IOException {
        int size = sizesByName.getOrDefault(name, -1);
        Checks.require(size >= 0, "the model is corrupt: it has no %s", name);
        Checks.require(
                size <= maxBytes,
                "the model is corrupt: %s has %,d bytes, but at most %,d are expected",
                name,
                size,
                maxBytes);
        try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(compressed))) {
            while (!zip.getNextEntry().getName().equals(name)) {
                zip.closeEntry();
            }
            return IOUtils.readFully(zip, size);
        }
    }
}
