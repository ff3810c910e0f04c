package io.github.randomfeatures.zoo;

import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.train.ModelFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.Adler32;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;

/**
 * The fitted networks in the jar. Each takes grey images of 28 × 28 pixels from 0 to 1, light on a dark background, and
 * has the classes 0 to 9 of its data set.
 */
public enum Pretrained {
    MNIST_CONV(0x8f05dfacL),
    MNIST_RELU(0x8d199bfaL),
    FASHION_MNIST_CONV(0x2c7e3081L),
    FASHION_MNIST_RELU(0x964a9c9fL);

    private final long checksum;

    Pretrained(long checksum) {
        this.checksum = checksum;
    }

    /** Returns the model with a name such as {@code fashion-mnist-conv}. */
    public static Optional<Pretrained> named(String name) {
        return Arrays.stream(values())
                .filter(model -> model.toString().equals(name))
                .findAny();
    }

    /** Returns a new copy of the network. It needs no connection and writes no file. */
    public MultiLayerNetwork load() throws IOException {
        try (InputStream in = getUrl().openStream()) {
            return load(in.readAllBytes());
        }
    }

    MultiLayerNetwork load(byte[] zip) throws IOException {
        Adler32 actual = new Adler32();
        actual.update(zip);
        Checks.require(
                actual.getValue() == checksum,
                "the pretrained model %s is corrupt: its checksum is %x, not %x; reinstall dl4j-random-features",
                this,
                actual.getValue(),
                checksum);
        return ModelFiles.load(new ByteArrayInputStream(zip), toString());
    }

    URL getUrl() {
        return Objects.requireNonNull(
                Pretrained.class.getResource(this + ".zip"), () -> "the jar lacks " + this + ".zip");
    }

    /** Returns the Adler-32 checksum, as DL4J's zoo uses it. */
    long getChecksum() {
        return checksum;
    }

    /** Returns the name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
