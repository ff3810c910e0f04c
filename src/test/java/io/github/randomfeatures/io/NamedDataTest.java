package io.github.randomfeatures.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.Progress;
import io.github.randomfeatures.TestData;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every connection goes to a server that the test starts on the loopback interface. */
class NamedDataTest extends ReaderFixture {
    private static final byte[] BODY = gzip("abc".getBytes(UTF_8));
    private static final String SHA_256_OF_ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    private final AtomicInteger requestCount = new AtomicInteger();
    private HttpServer server;

    @BeforeEach
    void startServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.start();
        serve("good", BODY, BODY.length);
        serve("altered", gzip("abd".getBytes(UTF_8)), BODY.length);
        serve("cut", Arrays.copyOf(BODY, 15), BODY.length);
        serve("portal", "<html>Log in</html>".getBytes(UTF_8), 0);
    }

    @AfterEach
    void stopServer() {
        server.stop(0);
    }

    private void serve(String path, byte[] body, int contentLength) {
        server.createContext("/" + path, exchange -> {
            requestCount.incrementAndGet();
            try (exchange) {
                exchange.sendResponseHeaders(200, contentLength);
                exchange.getResponseBody().write(body);
            }
        });
    }

    private List<URI> createMirrorUris(String... names) {
        return Arrays.stream(names)
                .map(name ->
                        URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/" + name + "/"))
                .toList();
    }

    private void download(Map<String, String> environment, Progress progress, List<URI> mirrorUris) {
        new Download(mirrorUris, new ProxySettings(environment), progress)
                .fetchFile(directory.resolve("set.gz"), SHA_256_OF_ABC);
    }

    @Test
    void usesFirstValidMirror() {
        List<Double> fractions = new ArrayList<>();
        download(
                Map.of(),
                (stage, fraction) -> fractions.add(fraction),
                createMirrorUris("absent", "altered", "good", "cut"));
        assertThat(directory.resolve("set.gz")).hasBinaryContent(BODY);
        assertThat(requestCount).hasValue(2);
        assertThat(fractions).endsWith(1.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"absent", "altered", "cut", "portal"})
    void writesNothingAfterFailure(String mirror) {
        assertThatThrownBy(() -> download(Map.of(), Progress.NONE, createMirrorUris(mirror)))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContainingAll("set.gz", "put it in " + directory);
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void writesNothingAfterCancellation() {
        Progress cancel = (stage, fraction) -> {
            throw new CancellationException();
        };
        assertThatThrownBy(() -> download(Map.of(), cancel, createMirrorUris("good")))
                .isInstanceOf(CancellationException.class);
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void followsRedirects() {
        server.createContext("/moved", exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().set("Location", "/good/set.gz");
                exchange.sendResponseHeaders(302, -1);
            }
        });
        download(Map.of(), Progress.NONE, createMirrorUris("moved"));
        assertThat(directory.resolve("set.gz")).hasBinaryContent(BODY);
    }

    /** The server is also the proxy: a proxied request has an absolute URI. */
    @ParameterizedTest
    @CsvSource({
        "HTTP_PROXY, '', true",
        "all_proxy, localhost, true",
        "HTTPS_PROXY, '', false",
        "http_proxy, 127.0.0.1, false"
    })
    void appliesProxyVariables(String variable, String noProxy, boolean isProxied) {
        server.createContext("/proxied", exchange -> {
            try (exchange) {
                exchange.sendResponseHeaders(exchange.getRequestURI().isAbsolute() == isProxied ? 200 : 403, 0);
                exchange.getResponseBody().write(BODY);
            }
        });
        String proxy = "127.0.0.1:" + server.getAddress().getPort();
        download(Map.of(variable, proxy, "NO_PROXY", noProxy), Progress.NONE, createMirrorUris("proxied"));
        assertThat(directory.resolve("set.gz")).hasBinaryContent(BODY);
    }

    @Test
    void sendsCredentialsWhenProxyRequiresThem() {
        server.createContext("/proxied", exchange -> {
            try (exchange) {
                // The Base64 encoding of "ann:p@ss".
                boolean isAuthorised =
                        "Basic YW5uOnBAc3M=".equals(exchange.getRequestHeaders().getFirst("Proxy-Authorization"));
                exchange.getResponseHeaders().set("Proxy-Authenticate", "Basic realm=\"test\"");
                exchange.sendResponseHeaders(isAuthorised ? 200 : 407, 0);
                exchange.getResponseBody().write(BODY);
            }
        });
        String proxy = "http://ann:p%40ss@127.0.0.1:" + server.getAddress().getPort();
        download(Map.of("HTTP_PROXY", proxy), Progress.NONE, createMirrorUris("proxied"));
        assertThat(directory.resolve("set.gz")).hasBinaryContent(BODY);
    }

    @Test
    @Timeout(20)
    void tunnelsHttpsThroughProxy() throws Exception {
        try (ServerSocket proxy = new ServerSocket(0, 1, server.getAddress().getAddress())) {
            FutureTask<String> requestLine = new FutureTask<>(() -> {
                try (Socket client = proxy.accept()) {
                    String line = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8)).readLine();
                    client.getOutputStream().write("HTTP/1.1 403 Forbidden\r\n\r\n".getBytes(UTF_8));
                    return line;
                }
            });
            new Thread(requestLine).start();
            String authority = "127.0.0.1:" + server.getAddress().getPort();
            Map<String, String> environment = Map.of("HTTPS_PROXY", "http://127.0.0.1:" + proxy.getLocalPort());
            assertThatThrownBy(() ->
                            download(environment, Progress.NONE, List.of(URI.create("https://" + authority + "/"))))
                    .hasMessageContaining("403");
            assertThat(requestLine.get()).isEqualTo("CONNECT " + authority + " HTTP/1.1");
        }
    }

    /** Only compares strings. */
    @ParameterizedTest
    @CsvSource({
        "*, true",
        "'a.test, .example.test', true",
        "EXAMPLE.test:443, true",
        "example.test:80, false",
        "ample.test, false",
        "'', false"
    })
    void matchesNoProxyEntries(String noProxy, boolean expected) {
        assertThat(new ProxySettings(Map.of("no_proxy", noProxy)).isExcluded(URI.create("https://data.example.test/")))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"system", "cache"})
    void usesLocalCopyWithoutRequests(String location) {
        for (String split : List.of("train", "t10k")) {
            write(location + "/mnist/" + split + "-images-idx3-ubyte.gz", BODY);
            write(location + "/mnist/" + split + "-labels-idx1-ubyte", BODY);
        }
        assertThat(resolveMnist("good")).isEqualTo(directory.resolve(location).resolve("mnist"));
        assertThat(requestCount).hasValue(0);
    }

    @Test
    void verifiesPublishedMnistAndDownloadsItOnce() throws IOException {
        for (Path file : InputStreams.listEntries(TestData.path("mnist"))) {
            serve("real/" + file.getFileName(), Files.readAllBytes(file), 0);
        }
        assertThat(DataFiles.open(resolveMnist("real"), DEFAULTS).rows()).isEqualTo(60_000);
        assertThat(InputStreams.listEntries(resolveMnist("real"))).hasSize(4);
        assertThat(requestCount).hasValue(4);
    }

    private Path resolveMnist(String mirror) {
        return NamedData.MNIST.resolveDirectory(
                directory.resolve("system"),
                directory.resolve("cache"),
                new Download(createMirrorUris(mirror), new ProxySettings(Map.of()), Progress.NONE));
    }
}
