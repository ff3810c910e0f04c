package io.github.randomfeatures.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.github.randomfeatures.InvalidInputException;
import io.github.randomfeatures.layer.RandomReluLayer;
import io.github.randomfeatures.layer.SvmOutputLayer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import org.deeplearning4j.nn.conf.NeuralNetConfiguration;
import org.deeplearning4j.nn.conf.distribution.NormalDistribution;
import org.deeplearning4j.nn.conf.inputs.InputType;
import org.deeplearning4j.nn.conf.layers.ActivationLayer;
import org.deeplearning4j.nn.conf.layers.BatchNormalization;
import org.deeplearning4j.nn.conf.layers.DenseLayer;
import org.deeplearning4j.nn.conf.layers.OutputLayer;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.nd4j.linalg.activations.Activation;
import org.nd4j.linalg.activations.impl.ActivationTanH;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.dataset.api.preprocessor.NormalizerStandardize;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.learning.config.Adam;
import org.nd4j.linalg.schedule.ScheduleType;
import org.nd4j.linalg.schedule.StepSchedule;

class ModelFilesTest {
    private static final AtomicBoolean FOREIGN_CLASS_INITIALISED = new AtomicBoolean();
    private static final String NAME = "Größe 尺寸 🙂";

    private final INDArray inputs = Nd4j.createFromArray(new double[][] {{1, -2, 0.5}, {0, 0.25, 3}});
    private final MultiLayerNetwork net = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
            .seed(3)
            .dataType(DataType.DOUBLE)
            .list()
            .layer(new RandomReluLayer.Builder().name(NAME).nOut(7).seed(77).build())
            .layer(new SvmOutputLayer.Builder().nOut(2).build())
            .setInputType(InputType.feedForward(3))
            .build());

    private Path file;

    @BeforeEach
    void saveNetwork(@TempDir Path directory) throws IOException {
        net.init();
        net.setParams(Nd4j.linspace(-1, 1, 16, DataType.DOUBLE).reshape(1, 16));
        file = directory.resolve("model.zip");
        ModelFiles.save(net, file);
    }

    @Test
    void bothLoadersRestoreOutputsAndNames() throws IOException {
        for (MultiLayerNetwork loaded : List.of(ModelFiles.load(file), MultiLayerNetwork.load(file.toFile(), true))) {
            assertSameOutputs(loaded);
            assertThat(loaded.getLayerNames()).contains(NAME);
        }
    }

    @Test
    void loadsWhatDl4jSaves() throws IOException {
        net.save(file.toFile());
        assertSameOutputs(ModelFiles.load(file));
    }

    @Test
    void savingALoadedModelGivesTheSameBytes() throws IOException {
        Path resavedFile = file.resolveSibling("resaved.zip");
        ModelFiles.save(ModelFiles.load(file), resavedFile);
        assertThat(resavedFile).hasSameBinaryContentAs(file);
    }

    @Test
    void neverMisreadsFlippedOrTruncatedFile() throws IOException {
        byte[] content = Files.readAllBytes(file);
        int rejectedCount = 0;
        for (int offset = 0; offset < content.length; offset += 7) {
            byte[] flipped = content.clone();
            flipped[offset] = (byte) (flipped[offset] ^ (1 << (offset % 8)));
            for (byte[] corrupt : List.of(flipped, Arrays.copyOf(content, offset))) {
                try {
                    assertSameOutputs(ModelFiles.load(new ByteArrayInputStream(corrupt), "it"));
                } catch (InvalidInputException e) {
                    assertThat(e).hasMessageMatching("cannot load it: .*(corrupt|not a model file).*");
                    rejectedCount++;
                }
            }
        }
        assertThat(rejectedCount).isGreaterThan(content.length / 7);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"formatVersion\" : 2 | \"formatVersion\" : 99, \"nout\" : [] | format 99",
                "\"seed\" : 77 | \"seed\" : 78 | the model is",
                "RandomReluLayer | RandomSineLayer | not on the class path",
                "\"confs\" | \"confs | corrupt"
            })
    void rejectsEditedConfiguration(String original, String replacement, String message) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(file)) {
            Path json = zip.getPath("configuration.json");
            Files.writeString(json, Files.readString(json, UTF_8).replace(original, replacement), UTF_8);
        }
        assertRejected(file, message);
    }

    /** It has the saved classes that the pretrained models lack: columns, their encodings and guided neurons. */
    @ParameterizedTest
    @CsvSource({
        "2.5, blå, false, 03/11/2024, keep, 2.7597, 0.9995",
        "NA, red, true, 13/02/2024, drop, -0.9056, 0.0190",
        "0.4, green, true, 01/07/2024, drop, -0.6448, 0.0387",
    })
    void aTableModelOfFormat1GivesItsPinnedOutputs(
            String size, String colour, String member, String joined, String label, double score, double probability)
            throws IOException {
        MultiLayerNetwork table = ModelFiles.load(getClass().getResourceAsStream("table-format-1.zip"), "fixture");
        Prediction prediction = Predictor.of(table).predict(List.of(size, colour, member, joined));
        assertThat(prediction.label()).isEqualTo(label);
        assertThat(prediction.scores()[1]).isCloseTo(score, within(1e-3));
        assertThat(prediction.probabilities()[1]).isCloseTo(probability, within(1e-3));
    }

    /** Not a layer. Its static initialiser records that it ran. */
    static final class ForeignClass {
        static {
            FOREIGN_CLASS_INITIALISED.set(true);
        }
    }

    /** A layer of a library user, with a field that holds a class name as plain text. */
    public static final class CustomLayer extends ActivationLayer {
        private static final long serialVersionUID = 1;
        public List<String> tags = List.of(ForeignClass.class.getName());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [a-z.]+SvmOutputLayer | FOREIGN                                               | not a subtype
            [a-z.]+SvmLoss        | FOREIGN                                               | not a subtype
            "layer" : .           | "layer" : {"@class" : "FOREIGN",                      | not a subtype
            "layer" : .           | "layer" : ["FOREIGN", {}], "unused" : {               | not a subtype
            SvmOutputLayer        | SvmOutputLayer<FOREIGN>                               | generic type
            "weightInitFn"        | "weightInit" : "DISTRIBUTION", "dist" : {"type" : "FOREIGN"}, "unused" | weightInit
            """)
    void rejectsForeignClassWithoutInitialisingIt(String pattern, String replacement, String message)
            throws IOException {
        String text = Matcher.quoteReplacement(replacement.replace("FOREIGN", ForeignClass.class.getName()));
        try (FileSystem zip = FileSystems.newFileSystem(file)) {
            Path json = zip.getPath("configuration.json");
            Files.writeString(json, Files.readString(json).replaceAll(pattern, text));
        }
        assertRejected(file, message);
        assertThat(FOREIGN_CLASS_INITIALISED).isFalse();
    }

    @Test
    void loadsCustomAndStandardLayers() throws IOException {
        CustomLayer customLayer = new CustomLayer();
        customLayer.setActivationFn(new ActivationTanH());
        MultiLayerNetwork custom = new MultiLayerNetwork(new NeuralNetConfiguration.Builder()
                .dataType(DataType.DOUBLE)
                .weightInit(new NormalDistribution(0, 1))
                .updater(new Adam(new StepSchedule(ScheduleType.EPOCH, 0.1, 0.5, 2)))
                .l2(0.1)
                .list()
                .layer(new DenseLayer.Builder().nIn(3).nOut(4).dropOut(0.5).build())
                .layer(new BatchNormalization.Builder().nIn(4).nOut(4).build())
                .layer(customLayer)
                .layer(new OutputLayer.Builder()
                        .nIn(4)
                        .nOut(2)
                        .activation(Activation.SOFTMAX)
                        .build())
                .build());
        custom.init();
        ModelFiles.save(custom, file);
        MultiLayerNetwork loaded = ModelFiles.load(file);
        assertThat(loaded.getLayer(2).conf().getLayer()).isInstanceOf(CustomLayer.class);
        assertThat(loaded.output(inputs)).isEqualTo(custom.output(inputs));
        assertThat(FOREIGN_CLASS_INITIALISED).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"configuration.json, 257", "coefficients.bin, 1"})
    void rejectsOversizedEntry(String entryName, int mebibytes) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(file);
                OutputStream output = Files.newOutputStream(zip.getPath(entryName))) {
            byte[] zeros = new byte[1 << 20];
            for (int i = 0; i < mebibytes; i++) {
                output.write(zeros);
            }
        }
        assertRejected(file, entryName + " has");
    }

    @Test
    void rejectsDeclaredLengthBeyondTheContent() throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(file)) {
            Path entry = zip.getPath("coefficients.bin");
            ByteBuffer content = ByteBuffer.wrap(Files.readAllBytes(entry));
            Files.write(
                    entry,
                    content.putLong(Short.BYTES + content.getShort(0), 2_000_000_000)
                            .array());
        }
        assertRejected(file, "declares 2,000,000,000 values");
    }

    @Test
    void identifiesOtherKindsOfFile() throws IOException {
        assertRejected(file.resolveSibling("absent.zip"), "no model file");
        assertRejected(file.getParent(), "directory");
        assertRejected(Files.writeString(file, "a,b\n1,2\n"), "not a model file");

        net.toComputationGraph().save(file.toFile());
        assertRejected(file, "ComputationGraph");

        NormalizerStandardize normaliser = new NormalizerStandardize();
        normaliser.fit(new DataSet(inputs, inputs));
        net.save(file.toFile());
        ModelSerializer.addNormalizerToModel(file.toFile(), normaliser);
        assertRejected(file, "normaliser");
    }

    private void assertSameOutputs(MultiLayerNetwork loaded) {
        assertThat(loaded.output(inputs).toDoubleMatrix())
                .isDeepEqualTo(net.output(inputs).toDoubleMatrix());
    }

    private static void assertRejected(Path path, String message) {
        assertThatThrownBy(() -> ModelFiles.load(path))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining(path.toString())
                .hasMessageContaining(message);
    }
}
