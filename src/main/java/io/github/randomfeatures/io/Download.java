package io.github.randomfeatures.io;

import io.github.randomfeatures.Progress;
import io.github.randomfeatures.internal.AtomicFiles;
import io.github.randomfeatures.internal.Checks;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.input.BoundedInputStream;

/** Downloads a gzip file from the first mirror whose copy has the expected checksum, and writes it only then. */
record Download(List<URI> mirrors, ProxySettings proxySettings, Progress progress) {
    private static final int TIMEOUT_MILLISECONDS = 30_000;
    private static final int MAX_BYTES = 64 << 20;
    private static final int MAX_REDIRECTS = 5;

    /** @param expectedSha256 the digest of the decompressed bytes, because mirrors compress differently */
    void fetchFile(Path target, String expectedSha256) {
        String fileName = InputStreams.getFileName(target);
        List<String> failures = new ArrayList<>();
        for (URI mirror : mirrors) {
            byte[] body;
            try {
                body = readBody(connect(mirror.resolve(fileName)), "downloading " + fileName);
                verifyChecksum(body, expectedSha256);
            } catch (IOException e) {
                failures.add(mirror + " (" + e + ")");
                continue;
            }
            try {
                Files.createDirectories(target.toAbsolutePath().getParent());
                AtomicFiles.write(target, output -> output.write(body));
                return;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        throw Checks.createException(
                "could not download %s from %s; if you have the file, put it in %s",
                fileName, String.join(" or ", failures), target.getParent());
    }

    /** Follows redirects here, because each host may need a different proxy. */
    private HttpURLConnection connect(URI uri) throws IOException {
        URI currentUri = uri;
        for (int redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
            HttpURLConnection connection = proxySettings.openConnection(currentUri);
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(TIMEOUT_MILLISECONDS);
            connection.setReadTimeout(TIMEOUT_MILLISECONDS);
            if (connection.getResponseCode() / 100 != 3) {
                return connection;
            }
            String location = String.valueOf(connection.getHeaderField("Location"));
            connection.disconnect();
            try {
                currentUri = currentUri.resolve(location);
            } catch (IllegalArgumentException e) {
                throw new IOException("invalid redirect to " + location, e);
            }
            if (currentUri.getHost() == null
                    || !List.of(uri.getScheme(), "https").contains(currentUri.getScheme())) {
                throw new IOException("invalid redirect to " + location);
            }
        }
        throw new IOException("more than " + MAX_REDIRECTS + " redirects");
    }

    private byte[] readBody(HttpURLConnection connection, String stage) throws IOException {
        try (InputStream input = connection.getInputStream()) {
            double expectedLength = (double) Math.max(1, connection.getContentLengthLong());
            ByteArrayOutputStream body = new ByteArrayOutputStream();
            byte[] buffer = new byte[1 << 16];
            for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
                Checks.throwIfInterrupted();
                body.write(buffer, 0, count);
                if (body.size() > MAX_BYTES) {
                    throw new IOException("the response exceeds " + MAX_BYTES + " bytes");
                }
                progress.update(stage, Math.min(1, body.size() / expectedLength));
            }
            return body.toByteArray();
        }
    }

    private static void verifyChecksum(byte[] body, String expectedSha256) throws IOException {
        try (InputStream input =
                new BoundedInputStream(new GZIPInputStream(new ByteArrayInputStream(body)), MAX_BYTES)) {
            String actualSha256 = DigestUtils.sha256Hex(input);
            if (!actualSha256.equals(expectedSha256)) {
                throw new IOException("the SHA-256 is " + actualSha256 + ", but " + expectedSha256 + " is expected");
            }
        }
    }
}
