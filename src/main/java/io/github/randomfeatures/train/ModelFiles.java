package io.github.randomfeatures.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.deeplearning4j.util.ModelSerializer.COEFFICIENTS_BIN;
import static org.deeplearning4j.util.ModelSerializer.CONFIGURATION_JSON;
import static org.deeplearning4j.util.ModelSerializer.NORMALIZER_BIN;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.internal.AtomicFiles;
import io.github.randomfeatures.internal.Checks;
import io.github.randomfeatures.internal.dl4j.ConfigurationMapper;
import io.github.randomfeatures.layer.ModelFormat;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.concurrent.CancellationException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipOutputStream;
import org.deeplearning4j.nn.conf.MultiLayerConfiguration;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.common.primitives.Triple;
import org.nd4j.linalg.api.buffer.BaseDataBuffer;
import org.nd4j.linalg.api.buffer.DataBuffer.AllocationMode;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.shade.jackson.core.JsonParser;
import org.nd4j.shade.jackson.core.JsonProcessingException;
import org.nd4j.shade.jackson.core.JsonToken;
import org.nd4j.shade.jackson.core.json.JsonWriteFeature;
import org.nd4j.shade.jackson.databind.ObjectMapper;

/**
 * Saves and loads networks as plain DL4J model zips, which {@code MultiLayerNetwork.load} reads too.
 *
 * <p>Unlike DL4J's own calls, these write atomically and reproducibly, preserve non-ASCII names under any default
 * charset, bound decompression, and initialise only the kinds of class that a configuration may contain. The updater's
 * state is not saved.
 */
public final class ModelFiles {
    /** A larger configuration must be at most {@link #MAX_COMPRESSION_RATIO} times the size of the zip. */
    private static final long MIN_CONFIGURATION_LIMIT = 256 << 20;

    private static final long MAX_COMPRESSION_RATIO = 100;
    private static final long MAX_HEADER_BYTES = 4096;
    private static final LocalDateTime FIXED_ENTRY_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

    private ModelFiles() {}

    /** Saves {@code net}, and replaces an existing {@code file} atomically. */
    public static void save(MultiLayerNetwork net, Path file) throws IOException {
        AtomicFiles.write(file, out -> save(net, out));
    }

    /** Writes {@code net} to {@code out} and closes it. */
    public static void save(MultiLayerNetwork net, OutputStream out) throws IOException {
        Checks.require(net.isInitCalled(), "cannot save a network before init() has been called on it");
        // DL4J decodes the JSON in the reader's default charset, and only ASCII means the same in all of them.
        ObjectMapper mapper = NeuralNetConfiguration.mapper();
        byte[] configuration = mapper.writer()
                .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                .writeValueAsBytes(
                        mapper.readTree(net.getLayerWiseConfigurations().toJson()));
        ByteArrayOutputStream parameters = new ByteArrayOutputStream();
        Nd4j.write(net.params(), new DataOutputStream(parameters));
        try (ZipOutputStream zip = new ZipOutputStream(out)) {
            writeEntry(zip, CONFIGURATION_JSON, configuration);
            writeEntry(zip, COEFFICIENTS_BIN, parameters.toByteArray());
        }
    }

    /** @throws InvalidInputException if the file is missing, corrupt, not a model, or from a newer format */
    public static MultiLayerNetwork load(Path file) throws IOException {
        Checks.require(Files.exists(file), "there is no model file %s", file);
        Checks.require(!Files.isDirectory(file), "%s is a directory, not a model file", file);
        try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
            return load(in, file.toString());
        }
    }

    /**
     * Loads a network from {@code in} and closes it.
     *
     * @param name the name of the model in error messages
     */
    public static MultiLayerNetwork load(InputStream in, String name) throws IOException {
        try {
            return restoreNetwork(new ModelArchive(in));
        } catch (InvalidInputException e) {
            throw Checks.addLocation("cannot load " + name, e);
        } catch (CancellationException e) {
            throw e;
        } catch (ZipException | EOFException | JsonProcessingException | RuntimeException e) {
            // Jackson and DL4J wrap every failure, including an InvalidInputException.
            throw Checks.addLocation("cannot load " + name, new InvalidInputException(describeFailure(e), e));
        }
    }

    private static MultiLayerNetwork restoreNetwork(ModelArchive archive) throws IOException {
        Checks.require(
                archive.containsEntry(CONFIGURATION_JSON),
                "it is not a model file, which is a zip that contains %s",
                CONFIGURATION_JSON);
        long maxConfigurationBytes =
                Math.max(MIN_CONFIGURATION_LIMIT, MAX_COMPRESSION_RATIO * archive.getCompressedSize());
        String json = new String(archive.readEntry(CONFIGURATION_JSON, maxConfigurationBytes), UTF_8);
        validateConfiguration(json);
        Checks.require(
                !archive.containsEntry(NORMALIZER_BIN),
                "its inputs need a separate normaliser; open it with ModelSerializer.restoreMultiLayerNetworkAndNormalizer");
        MultiLayerConfiguration configuration = ConfigurationMapper.getReader().readValue(json);
        long parameterCount = configuration.getConfs().stream()
                .mapToLong(layer -> layer.getLayer().initializer().numParams(layer))
                .sum();
        INDArray parameters =
                readParameters(archive.readEntry(COEFFICIENTS_BIN, MAX_HEADER_BYTES + parameterCount * Double.BYTES));
        configuration.setDataType(parameters.dataType());
        MultiLayerNetwork net = new MultiLayerNetwork(configuration);
        net.init(parameters, false);
        return net;
    }

    /** Scans the tokens first, because a newer format may not deserialise into the current classes. */
    private static void validateConfiguration(String json) throws IOException {
        try (JsonParser parser = NeuralNetConfiguration.mapper().createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                switch (token == JsonToken.FIELD_NAME ? parser.currentName() : "") {
                    case "formatVersion" -> ModelFormat.checkVersion(parser.nextIntValue(0));
                    case "vertices" ->
                        Checks.require(
                                !parser.getParsingContext().getParent().inRoot(),
                                "it is a ComputationGraph; open it with ComputationGraph.load");
                    // DL4J deserialises this legacy form with its own mapper, which would initialise any class.
                    case "weightInit" ->
                        Checks.require(
                                !"DISTRIBUTION".equals(parser.nextTextValue()),
                                "its weightInit has the format of a DL4J beta; open it with MultiLayerNetwork.load");
                    default -> {}
                }
            }
        }
    }

    /** ND4J allocates the lengths that the headers of the shape and data buffers declare, so they are checked first. */
    private static INDArray readParameters(byte[] content) throws IOException {
        DataInputStream input = new DataInputStream(new ByteArrayInputStream(content));
        long length = 0;
        for (int bufferIndex = 0; bufferIndex < 2; bufferIndex++) {
            Triple<AllocationMode, Long, DataType> header = BaseDataBuffer.readHeader(input);
            length = header.getSecond();
            Checks.require(
                    length >= 0
                            && length <= input.available() / header.getThird().width(),
                    "the model is corrupt: %s declares %,d values, but has %,d bytes",
                    COEFFICIENTS_BIN,
                    length,
                    content.length);
            input.skipNBytes(length * header.getThird().width());
        }
        INDArray parameters = Nd4j.read(new DataInputStream(new ByteArrayInputStream(content)));
        Checks.require(
                parameters.length() == length,
                "the model is corrupt: the shape in %s has %,d values, but its data has %,d",
                COEFFICIENTS_BIN,
                parameters.length(),
                length);
        return parameters;
    }

    private static String describeFailure(Throwable failure) {
        Throwable cause = failure;
        while (cause.getCause() != null && !(cause instanceof InvalidInputException)) {
            cause = cause.getCause();
        }
        if (cause instanceof InvalidInputException) {
            return String.valueOf(cause.getMessage());
        } else if (cause instanceof EOFException) {
            return "the model is corrupt: the file is truncated";
        }
        String detail = cause instanceof JsonProcessingException json ? json.getOriginalMessage() : cause.getMessage();
        return "the model is corrupt ("
                + String.valueOf(detail).lines().findFirst().orElse("") + ")";
    }

    private static void writeEntry(ZipOutputStream zip, String name, byte[] content) throws IOException {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(FIXED_ENTRY_TIME);
        zip.putNextEntry(entry);
        zip.write(content);
    }
}
