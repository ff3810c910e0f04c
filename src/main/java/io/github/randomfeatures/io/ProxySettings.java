package io.github.randomfeatures.io;

import io.github.randomfeatures.internal.Checks;
import java.io.IOException;
import java.net.Authenticator;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY, in either case, which the JDK ignores. */
record ProxySettings(Map<String, String> environment) {
    private static final int DEFAULT_PORT = 80;

    /** Without a proxy variable for the scheme of {@code target}, the JVM's own proxy properties apply. */
    HttpURLConnection openConnection(URI target) throws IOException {
        Optional<String> variable = findVariable(target.getScheme() + "_proxy").or(() -> findVariable("all_proxy"));
        if (variable.isEmpty()) {
            return (HttpURLConnection) target.toURL().openConnection();
        }
        if (isExcluded(target)) {
            return (HttpURLConnection) target.toURL().openConnection(Proxy.NO_PROXY);
        }
        URI proxy = parseProxy(variable.get());
        InetSocketAddress address = InetSocketAddress.createUnresolved(
                proxy.getHost(), proxy.getPort() < 0 ? DEFAULT_PORT : proxy.getPort());
        Proxy.Type type = proxy.getScheme().startsWith("socks") ? Proxy.Type.SOCKS : Proxy.Type.HTTP;
        HttpURLConnection connection = (HttpURLConnection) target.toURL().openConnection(new Proxy(type, address));
        if (proxy.getUserInfo() != null) {
            String[] credentials = proxy.getUserInfo().split(":", 2);
            connection.setAuthenticator(new Authenticator() {
                @Override
                protected @Nullable PasswordAuthentication getPasswordAuthentication() {
                    return getRequestorType() == RequestorType.PROXY && credentials.length == 2
                            ? new PasswordAuthentication(credentials[0], credentials[1].toCharArray())
                            : null;
                }
            });
        }
        return connection;
    }

    /** Returns whether NO_PROXY lists "*", the host or a parent domain, optionally with the port. */
    boolean isExcluded(URI target) {
        String host = "." + target.getHost().toLowerCase(Locale.ROOT);
        int port = target.getPort() >= 0 ? target.getPort() : target.getScheme().equals("https") ? 443 : DEFAULT_PORT;
        String entries = findVariable("no_proxy").map(environment::get).orElse("");
        return Stream.of(entries.toLowerCase(Locale.ROOT).split("[,\\s]+", -1)).anyMatch(entry -> {
            String suffix = "." + entry.replaceFirst("^\\*?\\.", "");
            return entry.equals("*") || host.endsWith(suffix) || (host + ":" + port).endsWith(suffix);
        });
    }

    /** Returns the spelling of the variable that is set. Lower case takes precedence, as in curl. */
    private Optional<String> findVariable(String lowerCaseName) {
        return Stream.of(lowerCaseName, lowerCaseName.toUpperCase(Locale.ROOT))
                .filter(name -> !environment.getOrDefault(name, "").isBlank())
                .findFirst();
    }

    private URI parseProxy(String variable) {
        String value = environment.getOrDefault(variable, "").strip();
        try {
            URI proxy = new URI(value.contains("://") ? value : "http://" + value);
            if (proxy.getHost() != null && String.valueOf(proxy.getScheme()).matches("http|socks5?h?")) {
                return proxy;
            }
        } catch (URISyntaxException e) {
            // The exception is not the cause below, because its message would contain the password.
        }
        throw Checks.createException(
                "%s must have the form http://[user:password@]host:port or socks5://host:port", variable);
    }
}
